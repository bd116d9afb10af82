package dev.screed.paimon.postpone;

import static java.util.Objects.requireNonNull;

import dev.screed.error.Failure;
import dev.screed.memory.SpillFolder;
import dev.screed.model.FilePart;
import dev.screed.model.LiveFile;
import dev.screed.paimon.format.ExactFormats;
import dev.screed.paimon.format.StorableValues;
import dev.screed.paimon.io.CreatedFiles;
import dev.screed.paimon.io.PaimonFileSource;
import dev.screed.paimon.mergetree.BucketRoutes;
import dev.screed.paimon.mergetree.StagedRows;
import dev.screed.paimon.table.PaimonBucket;
import dev.screed.paimon.table.PaimonFileHandle;
import dev.screed.paimon.table.PaimonTableView;
import dev.screed.spi.WriterContext;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.commons.io.IOUtils;
import org.apache.paimon.CoreOptions;
import org.apache.paimon.KeyValue;
import org.apache.paimon.KeyValueFileStore;
import org.apache.paimon.codegen.CodeGenUtils;
import org.apache.paimon.data.GenericRow;
import org.apache.paimon.data.InternalRow;
import org.apache.paimon.data.JoinedRow;
import org.apache.paimon.deletionvectors.DeletionVector;
import org.apache.paimon.disk.IOManager;
import org.apache.paimon.fs.Path;
import org.apache.paimon.io.DataFileMeta;
import org.apache.paimon.io.KeyValueFileReaderFactory;
import org.apache.paimon.io.KeyValueFileWriterFactory;
import org.apache.paimon.io.RollingFileWriter;
import org.apache.paimon.manifest.FileSource;
import org.apache.paimon.memory.HeapMemorySegmentPool;
import org.apache.paimon.mergetree.SortBufferWriteBuffer;
import org.apache.paimon.options.MemorySize;
import org.apache.paimon.reader.RecordReader;
import org.apache.paimon.table.PrimaryKeyTableUtils;
import org.apache.paimon.types.DataField;
import org.apache.paimon.types.DataType;
import org.apache.paimon.types.DataTypes;
import org.apache.paimon.types.RowType;
import org.apache.paimon.utils.OffsetRow;
import org.apache.paimon.utils.UserDefinedSeqComparator;
import org.jspecify.annotations.Nullable;

/** Sorts and merges postponed rows with Paimon's own reader, write buffer and writers. */
final class LibraryStaging {
  private final Map<Integer, StagedRows> staged = new TreeMap<>();
  private final Map<Integer, Long> ignored = new HashMap<>();
  private final PaimonTableView view;
  private final PaimonBucket postponed;
  private final CreatedFiles created;
  private final WriterContext context;
  private final SortedMap<Integer, BucketOutput> outputs = new TreeMap<>();

  LibraryStaging(
      PaimonTableView view, PaimonBucket postponed, CreatedFiles created, WriterContext context) {
    this.view = view;
    this.postponed = postponed;
    this.created = created;
    this.context = context;
  }

  /** All buckets share the buffer, so each key has its bucket's number before it. */
  Map<Integer, StagedRows> run(List<LiveFile> files, BucketRoutes routes) throws IOException {
    CoreOptions options = view.options();
    List<DataType> types = new ArrayList<>(List.of(DataTypes.INT()));
    types.addAll(view.keyType().getFieldTypes());
    List<DataField> fields =
        new ArrayList<>(
            List.of(new DataField(Integer.MAX_VALUE / 2 - 1, "_BUCKET_OF_KEY", DataTypes.INT())));
    fields.addAll(view.keyType().getFields());
    try (IOManager spill = IOManager.create(SpillFolder.folder(view.settings()).toString())) {
      long memory = Math.max(context.memory().heldRowsBytes(), 64L * options.pageSize());
      SortBufferWriteBuffer buffer =
          new SortBufferWriteBuffer(
              new RowType(fields),
              view.valueType(),
              UserDefinedSeqComparator.create(view.valueType(), options),
              new HeapMemorySegmentPool(memory, options.pageSize()),
              /* spillable= */ true,
              MemorySize.MAX_VALUE,
              options.localSortMaxNumFileHandles(),
              options.spillCompressOptions(),
              spill);
      view.readAhead(files.stream().map(FilePart::whole).toList(), context.memory());
      for (int file = 0; file < files.size(); file++) {
        read(files.get(file), file, routes, buffer);
      }
      buffer.forEach(
          CodeGenUtils.newRecordComparator(types),
          PrimaryKeyTableUtils.createMergeFunctionFactory(view.table().schema()).create(),
          this::sorted,
          this::merged);
      buffer.clear();
      for (BucketOutput output : outputs.values()) {
        staged.put(output.bucket, output.finish());
      }
      ignored.forEach(
          (bucket, rows) -> {
            StagedRows rest = staged.getOrDefault(bucket, StagedRows.NONE);
            staged.put(
                bucket, new StagedRows(rest.files(), rest.changelog(), rest.rowsDropped() + rows));
          });
      return staged;
    } catch (IOException | RuntimeException e) {
      outputs.values().forEach(BucketOutput::abort);
      throw e;
    } catch (Exception e) {
      throw new IOException(e);
    }
  }

  private void read(LiveFile file, int index, BucketRoutes routes, SortBufferWriteBuffer buffer) {
    KeyValueFileReaderFactory readers =
        new ExactFormats(view.table(), view.outputFormat())
            .installIn(((KeyValueFileStore) view.table().store()).newReaderFactoryBuilder())
            .build(postponed.partition(), postponed.number(), DeletionVector.emptyFactory());
    StorableValues storable = new StorableValues(view, view.outputFormat(), file.location());
    boolean addsOnly = StagedRows.leaveOutRetractions(view);
    try {
      PaimonFileSource.checkSize(view.table().fileIO(), new Path(file.location()), file.bytes());
      long count = 0;
      try (RecordReader<KeyValue> reader =
          readers.createRecordReader(PaimonFileHandle.metaOf(file))) {
        for (var batch = reader.readBatch(); batch != null; batch = reader.readBatch()) {
          for (KeyValue row = batch.next(); row != null; row = batch.next(), count++) {
            int bucket = routes.route(index, row::key);
            if (bucket == BucketRoutes.ELSEWHERE) {
              continue;
            }
            if (addsOnly && !row.isAdd()) {
              // The buffer reuses its rows, so one that an engine skips would overwrite the winner.
              ignored.merge(bucket, 1L, Long::sum);
            } else {
              storable.check(row.value());
              if (!buffer.put(
                  routes.nextSequence(bucket),
                  row.valueKind(),
                  new JoinedRow(GenericRow.of(bucket), row.key()),
                  row.value())) {
                throw new Failure("a row is too large for this heap.");
              }
              context.meter().rowsRead(1);
            }
          }
          batch.releaseBatch();
        }
      }
      FilePart.whole(file).checkRows(count);
    } catch (IOException | RuntimeException | OutOfMemoryError e) {
      throw Failure.rewriting(file.location(), e);
    }
  }

  private void sorted(KeyValue row) throws IOException {
    BucketOutput output = outputs.computeIfAbsent(row.key().getInt(0), BucketOutput::new);
    output.rowsSorted++;
    if (output.changelog != null) {
      output.changelog.write(withoutBucket(row));
    }
  }

  /** The buffer looks one row ahead, so a bucket is done only when the next has a merged row. */
  private void merged(KeyValue row) throws IOException {
    int bucket = row.key().getInt(0);
    while (outputs.firstKey() < bucket) {
      BucketOutput done = requireNonNull(outputs.remove(outputs.firstKey()));
      staged.put(done.bucket, done.finish());
    }
    BucketOutput output = requireNonNull(outputs.get(bucket));
    output.rowsMerged++;
    output.data.write(withoutBucket(row));
  }

  private static KeyValue withoutBucket(KeyValue row) {
    InternalRow key = new OffsetRow(row.key().getFieldCount() - 1, 1).replace(row.key());
    return new KeyValue().replace(key, row.sequenceNumber(), row.valueKind(), row.value());
  }

  private final class BucketOutput {
    private final int bucket;
    private final RollingFileWriter<KeyValue, DataFileMeta> data;
    private final @Nullable RollingFileWriter<KeyValue, DataFileMeta> changelog;
    private long rowsSorted;
    private long rowsMerged;

    BucketOutput(int bucket) {
      this.bucket = bucket;
      Map<String, String> top = new HashMap<>(StagedRows.optionsOf(view).options().toMap());
      top.keySet().removeIf(key -> key.endsWith(".per.level"));
      this.data =
          writers(new CoreOptions(top)).createRollingMergeTreeFileWriter(0, FileSource.COMPACT);
      this.changelog =
          StagedRows.haveAChangelog(view)
              ? writers(view.options()).createRollingChangelogFileWriter(0)
              : null;
    }

    private KeyValueFileWriterFactory writers(CoreOptions options) {
      return view.keyValueWriters(postponed.numbered(bucket), options, created);
    }

    StagedRows finish() throws IOException {
      IOUtils.close(data, changelog);
      return new StagedRows(
          data.result(),
          changelog == null ? List.of() : changelog.result(),
          rowsSorted - rowsMerged);
    }

    void abort() {
      Stream.concat(Stream.of(data), Stream.ofNullable(changelog))
          .forEach(RollingFileWriter::abort);
    }
  }
}
