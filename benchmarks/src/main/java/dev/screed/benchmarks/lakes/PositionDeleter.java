package dev.screed.benchmarks.lakes;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toSet;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.FileMetadata;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.Metrics;
import org.apache.iceberg.RowDelta;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableUtil;
import org.apache.iceberg.data.BaseDeleteLoader;
import org.apache.iceberg.data.GenericFileWriterFactory;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.deletes.BaseDVFileWriter;
import org.apache.iceberg.deletes.PositionDelete;
import org.apache.iceberg.deletes.PositionDeleteIndex;
import org.apache.iceberg.deletes.PositionDeleteWriter;
import org.apache.iceberg.exceptions.ValidationException;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.io.DataWriter;
import org.apache.iceberg.io.OutputFileFactory;
import org.apache.iceberg.util.ContentFileUtil;
import org.jspecify.annotations.Nullable;

/**
 * Adds rows with negative ids to a table of ids and versions, and then deletes a few of them by
 * position every second. In version 2 its delete files have cut bounds on their paths.
 */
public final class PositionDeleter {
  private static final int LARGE_FILE = 150_000;
  private static final int SMALL_FILE = 500;
  private static final int MOST_PLANS = 5;

  private record Found(long id, String file, long position, @Nullable Long rowId) {}

  /** By id. A row's id is 0 in version 2. */
  private final Map<Long, Long> rowIds = new HashMap<>();

  private final Random random = new Random(0);
  private final Table table;
  private final boolean vectors;
  private long lowestId;
  private int commits;
  private int replans;

  /**
   * Its large file also has the ids from 0 to {@code keys}, with the version -1, for others to
   * upsert.
   */
  public PositionDeleter(Table table, int keys) throws IOException {
    this.table = table;
    this.vectors = TableUtil.formatVersion(table) >= 3;
    append(LARGE_FILE, keys);
  }

  /** Every fifth commit brings new rows, so that small files have rows to lose too. */
  public void commit() throws IOException {
    if (commits++ % 5 == 0) {
      append(SMALL_FILE, 0);
    }
    Set<Long> ids =
        LongStream.of(
                -1 - random.nextInt(LARGE_FILE),
                lowestId + random.nextInt(SMALL_FILE),
                lowestId + random.nextInt(4 * SMALL_FILE))
            .boxed()
            .filter(rowIds::containsKey)
            .collect(toSet());
    for (int plan = 1; !ids.isEmpty(); plan++) {
      try {
        delete(ids);
        rowIds.keySet().removeAll(ids);
        return;
      } catch (ValidationException e) {
        if (plan == MOST_PLANS) {
          throw e;
        }
        replans++;
      }
    }
  }

  public String summary() {
    return "%d deletes by position, of which %d were planned again".formatted(commits, replans);
  }

  /** Whether the table has just the rows that are left, with the row ids that they first had. */
  public boolean hasItsRows() throws IOException {
    List<Found> rows = find(Expressions.lessThan("id", 0));
    return rows.size() == rowIds.size()
        && rows.stream()
            .collect(Collectors.toMap(Found::id, row -> requireNonNullElse(row.rowId, 0L)))
            .equals(rowIds);
  }

  private void append(int count, int keys) throws IOException {
    DataWriter<Record> rows =
        writers().newDataWriter(names(FileFormat.PARQUET).newOutputFile(), table.spec(), null);
    long below = lowestId;
    try (rows) {
      LongStream.range(0, keys)
          .forEach(
              id ->
                  rows.write(GenericRecord.create(table.schema()).copy("id", id, "version", -1L)));
      for (int row = 0; row < count; row++) {
        rows.write(
            GenericRecord.create(table.schema())
                .copy("id", --lowestId, "version", random.nextLong()));
      }
    }
    table.newAppend().appendFile(rows.toDataFile()).commit();
    find(Expressions.lessThan("id", below))
        .forEach(row -> rowIds.put(row.id, requireNonNullElse(row.rowId, 0L)));
  }

  private void delete(Set<Long> ids) throws IOException {
    Map<String, List<Found>> byFile =
        find(Expressions.in("id", ids)).stream()
            .collect(groupingBy(Found::file, TreeMap::new, Collectors.toList()));
    RowDelta delta =
        table
            .newRowDelta()
            .validateFromSnapshot(table.currentSnapshot().snapshotId())
            .validateDataFilesExist(byFile.keySet());
    if (vectors) {
      addVectors(byFile, delta);
    } else {
      PositionDeleteWriter<Record> writer =
          writers()
              .newPositionDeleteWriter(
                  names(FileFormat.PARQUET).newOutputFile(), table.spec(), null);
      try (writer) {
        byFile
            .values()
            .forEach(
                rows ->
                    rows.forEach(
                        row ->
                            writer.write(
                                PositionDelete.<Record>create().set(row.file, row.position))));
      }
      DeleteFile file = writer.toDeleteFile();
      int path = MetadataColumns.DELETE_FILE_PATH.fieldId();
      Function<String, Map<Integer, ByteBuffer>> bound = text -> Map.of(path, UTF_8.encode(text));
      Metrics cut =
          new Metrics(
              file.recordCount(), null, null, null, null, bound.apply("/"), bound.apply("0"));
      delta.addDeletes(
          FileMetadata.deleteFileBuilder(table.spec())
              .copy(file)
              .withReferencedDataFile(null)
              .withMetrics(cut)
              .build());
    }
    delta.commit();
  }

  private void addVectors(Map<String, List<Found>> byFile, RowDelta delta) throws IOException {
    Map<String, PositionDeleteIndex> before = new HashMap<>();
    try (CloseableIterable<FileScanTask> tasks = table.newScan().planFiles()) {
      for (FileScanTask task : tasks) {
        String file = task.file().location();
        List<DeleteFile> old = task.deletes().stream().filter(ContentFileUtil::isDV).toList();
        if (byFile.containsKey(file) && !old.isEmpty()) {
          before.put(
              file, new BaseDeleteLoader(table.io()::newInputFile).loadPositionDeletes(old, file));
        }
      }
    }
    BaseDVFileWriter writer = new BaseDVFileWriter(names(FileFormat.PUFFIN), before::get);
    try (writer) {
      byFile
          .values()
          .forEach(
              rows ->
                  rows.forEach(row -> writer.delete(row.file, row.position, table.spec(), null)));
    }
    writer.result().deleteFiles().forEach(delta::addDeletes);
    writer.result().rewrittenDeleteFiles().forEach(delta::removeDeletes);
  }

  private List<Found> find(Expression filter) throws IOException {
    table.refresh();
    Schema place =
        new Schema(
            table.schema().findField("id"),
            MetadataColumns.FILE_PATH,
            MetadataColumns.ROW_POSITION);
    List<Found> found = new ArrayList<>();
    try (CloseableIterable<Record> rows =
        IcebergGenerics.read(table)
            .where(filter)
            .project(vectors ? MetadataColumns.schemaWithRowLineage(place) : place)
            .build()) {
      rows.forEach(
          row ->
              found.add(
                  new Found(
                      row.get(0, Long.class),
                      row.get(1).toString(),
                      row.get(2, Long.class),
                      vectors ? requireNonNull(row.get(3, Long.class)) : null)));
    }
    found.sort(Comparator.comparingLong(Found::position));
    return found;
  }

  private GenericFileWriterFactory writers() {
    return new GenericFileWriterFactory.Builder(table).build();
  }

  private OutputFileFactory names(FileFormat format) {
    return OutputFileFactory.builderFor(table, 0, 0).format(format).build();
  }
}
