package dev.screed.benchmarks.tables;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.paimon.CoreOptions;
import org.apache.paimon.KeyValue;
import org.apache.paimon.data.BinaryRow;
import org.apache.paimon.data.GenericRow;
import org.apache.paimon.format.FileFormat;
import org.apache.paimon.io.CompactIncrement;
import org.apache.paimon.io.DataFileMeta;
import org.apache.paimon.io.DataIncrement;
import org.apache.paimon.io.KeyValueFileWriterFactory;
import org.apache.paimon.io.RollingFileWriter;
import org.apache.paimon.manifest.FileSource;
import org.apache.paimon.schema.Schema;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.PrimaryKeyTableUtils;
import org.apache.paimon.table.sink.BatchTableCommit;
import org.apache.paimon.table.sink.CommitMessageImpl;
import org.apache.paimon.types.RowKind;
import org.apache.paimon.types.RowType;

/**
 * A primary-key table of one bucket, whose Parquet files at level 0 all span its whole range of
 * keys. Each file also updates a tenth of the keys of the one before.
 *
 * @param columns of an {@link Event}, starting with the key
 */
public record OverlappingRuns(int files, int keysPerFile, List<String> columns) {
  public static final OverlappingRuns MANY_KEYS =
      new OverlappingRuns(10, 10_000_000, List.of("id", "user_id", "type", "quantity"));

  /** Decoded, its rows take about 1.4 GB. */
  public static final OverlappingRuns MANY_RUNS =
      new OverlappingRuns(1500, 6000, PaimonEvents.COLUMNS);

  /** A file repeats so many rows under other keys, as drawing one costs more than writing it. */
  private static final int DISTINCT_ROWS = 200_000;

  public long keys() {
    return (long) files * keysPerFile;
  }

  /** The rows go straight to Paimon's file writer. They are in order, and need no sort buffer. */
  public void make(Path location) throws Exception {
    Schema events = PaimonEvents.schema().build();
    Schema.Builder schema =
        Schema.newBuilder().options(events.options()).option("bucket", "1").primaryKey("id");
    columns.forEach(name -> schema.column(name, events.rowType().getField(name).type()));
    FileStoreTable table = PaimonEvents.create(location, schema);
    KeyValueFileWriterFactory writers = writers(table);
    List<DataFileMeta> written = new ArrayList<>();
    for (int file = 0; file < files; file++) {
      written.addAll(write(writers, file));
    }
    try (BatchTableCommit commit = table.newBatchWriteBuilder().newCommit()) {
      commit.commit(
          List.of(
              new CommitMessageImpl(
                  BinaryRow.EMPTY_ROW,
                  0,
                  1,
                  new DataIncrement(written, List.of(), List.of()),
                  CompactIncrement.emptyIncrement())));
    }
  }

  private List<DataFileMeta> write(KeyValueFileWriterFactory writers, int file) throws IOException {
    List<GenericRow> rows = rows(file);
    RollingFileWriter<KeyValue, DataFileMeta> writer =
        writers.createRollingMergeTreeFileWriter(0, FileSource.APPEND);
    try (writer) {
      KeyValue entry = new KeyValue();
      long sequence = 2L * file * keysPerFile;
      for (long index = 0; index < keysPerFile; index++) {
        long newKey = index * files + file;
        boolean updates = file > 0 && index % 10 == file % 10;
        for (long id = updates ? newKey - 1 : newKey; id <= newKey; id++) {
          GenericRow row = rows.get((int) (sequence % rows.size()));
          row.setField(0, id);
          writer.write(entry.replace(GenericRow.of(id), sequence++, RowKind.INSERT, row));
        }
      }
    }
    return writer.result();
  }

  private List<GenericRow> rows(int file) {
    int[] chosen = columns.stream().mapToInt(PaimonEvents.COLUMNS::indexOf).toArray();
    int count = Math.min(DISTINCT_ROWS, keysPerFile + keysPerFile / 10);
    return Event.of(new FileShape(0, 0, file, file, count), user -> true)
        .map(PaimonEvents::row)
        .map(row -> GenericRow.of(IntStream.of(chosen).mapToObj(row::getField).toArray()))
        .toList();
  }

  private static KeyValueFileWriterFactory writers(FileStoreTable table) {
    CoreOptions options = table.coreOptions();
    return KeyValueFileWriterFactory.builder(
            table.fileIO(),
            table.schema().id(),
            new RowType(
                PrimaryKeyTableUtils.PrimaryKeyFieldsExtractor.EXTRACTOR.keyFields(table.schema())),
            table.rowType(),
            FileFormat.fileFormat(options),
            format -> table.store().pathFactory(),
            Long.MAX_VALUE)
        .build(BinaryRow.EMPTY_ROW, 0, options);
  }
}
