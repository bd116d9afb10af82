package dev.screed.paimon.merge;

import static java.util.Objects.requireNonNull;

import dev.screed.memory.SpillFolder;
import dev.screed.model.LiveDelete;
import dev.screed.paimon.format.ExactFormats;
import dev.screed.paimon.mergetree.KeyInterval;
import dev.screed.paimon.mergetree.MergePlan;
import dev.screed.paimon.table.DeletionVectors;
import dev.screed.paimon.table.PaimonFileHandle;
import dev.screed.paimon.table.PaimonTableView;
import java.io.IOException;
import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.paimon.CoreOptions;
import org.apache.paimon.KeyValue;
import org.apache.paimon.KeyValueFileStore;
import org.apache.paimon.compact.CompactResult;
import org.apache.paimon.data.BinaryRow;
import org.apache.paimon.data.InternalRow;
import org.apache.paimon.deletionvectors.BucketedDvMaintainer;
import org.apache.paimon.deletionvectors.DeletionVector;
import org.apache.paimon.disk.FileIOChannel;
import org.apache.paimon.disk.IOManager;
import org.apache.paimon.disk.IOManagerImpl;
import org.apache.paimon.io.DataFileMeta;
import org.apache.paimon.io.KeyValueFileReaderFactory;
import org.apache.paimon.mergetree.MergeSorter;
import org.apache.paimon.mergetree.compact.ChangelogResult;
import org.apache.paimon.mergetree.compact.CompactRewriter;
import org.apache.paimon.mergetree.compact.MergeFunctionWrapper;
import org.apache.paimon.mergetree.compact.MergeTreeCompactRewriter;
import org.apache.paimon.operation.KeyValueFileStoreWrite;
import org.apache.paimon.operation.RestoreFiles;
import org.apache.paimon.operation.WriteRestore;
import org.apache.paimon.reader.RecordReader;
import org.apache.paimon.reader.SizedReaderSupplier;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.utils.FieldsComparator;
import org.jspecify.annotations.Nullable;

/**
 * Carries out a merge with Paimon's own rewriter, a row at a time. Paimon offers no hook between
 * that and its readers or its sorter, so both fields are replaced.
 */
final class LibraryMerge {
  private final MergeOutcome outcome = new MergeOutcome();
  private final MergeJob job;
  private final PaimonTableView view;
  private final KeyInterval keys;

  LibraryMerge(MergeJob job, KeyInterval keys) {
    this.job = job;
    this.view = job.view();
    this.keys = keys;
  }

  MergeOutcome run() throws IOException {
    FileStoreTable table =
        view.tableWith(
            Map.of(
                CoreOptions.WRITE_ONLY.key(),
                "false",
                CoreOptions.NUM_LEVELS.key(),
                Integer.toString(job.topLevel() + 1),
                // A table with postponed buckets has no rewriter under its own setting.
                CoreOptions.BUCKET.key(),
                Integer.toString(view.postpones() ? totalBuckets() : view.options().bucket())),
            job.created());
    AtomicReference<CompactRewriter> rewriter = new AtomicReference<>();
    KeyValueFileStoreWrite write =
        (KeyValueFileStoreWrite) ((KeyValueFileStore) table.store()).newWrite("screed");
    try (IOManager spill = new LocalFiles(SpillFolder.folder(view.settings()).toString());
        AutoCloseable unusedWrite = write::close) {
      new ExactFormats(view.table(), view.outputFormat()).installIn(write);
      write
          .withIOManager(spill)
          .withCompactRewriterFactory(
              (partition, number, own) -> {
                rewriter.set(own);
                return own;
              })
          .withWriteRestore(new PlannedFiles());
      // A rescaled table's older partitions keep their number of buckets.
      write.withIgnoreNumBucketCheck(true);
      var writer = write.createWriterContainer(job.bucket().partition(), job.bucket().number());
      try (AutoCloseable unusedWriter = writer.writer::close) {
        merge(requireNonNull(rewriter.get()), writer.deletionVectorsMaintainer, spill);
        return outcome;
      }
    } catch (IOException | RuntimeException e) {
      throw e;
    } catch (Exception e) {
      throw new IOException(e);
    }
  }

  private void merge(
      CompactRewriter rewriter, @Nullable BucketedDvMaintainer vectors, IOManager spill)
      throws Exception {
    if (vectors != null) {
      job.files()
          .forEach(
              (name, file) ->
                  DeletionVectors.read(job.created(), file.live())
                      .ifPresent(old -> vectors.notifyNewDeletion(name, old)));
    }
    KeyValueFileReaderFactory readers = job.plainReaders();
    for (MergePlan.Step step : job.stepsThatRead()) {
      replace(
          rewriter,
          "readerFactory",
          new CheckedReads(job, step, keys, readers, DeletionVector.factory(vectors), outcome));
      replace(rewriter, "mergeSorter", new CountingSorter(step, spill));
      CompactResult result;
      if (step.rewrites()) {
        result = rewriter.rewrite(step.level(), step.dropsDeletes(), job.sections(step));
        outcome.files.addAll(result.after());
      } else {
        result = rewriter.upgrade(step.level(), job.file(step.files().get(0)).meta());
        result.after().forEach(file -> outcome.promoted.put(file.fileName(), file));
      }
      outcome.changelog.addAll(result.changelog());
    }
    if (vectors != null) {
      vectors.deletionVectors().forEach(this::noteIfChanged);
    }
  }

  private int totalBuckets() {
    return PaimonFileHandle.of(job.inputs().get(0).live()).totalBuckets();
  }

  private void noteIfChanged(String file, DeletionVector vector) {
    if (vector.getCardinality()
        != job.file(file).live().deletes().stream().mapToLong(LiveDelete::rows).sum()) {
      vector.forEachDeletedPosition(position -> outcome.marks.mark(file, position));
    }
  }

  private static void replace(CompactRewriter rewriter, String name, Object value)
      throws ReflectiveOperationException {
    Field field = MergeTreeCompactRewriter.class.getDeclaredField(name);
    field.setAccessible(true);
    field.set(rewriter, value);
  }

  /** Paimon would name a lookup's file after the partition's values, which may hold a slash. */
  private static final class LocalFiles extends IOManagerImpl {
    LocalFiles(String folder) {
      super(folder);
    }

    @Override
    public FileIOChannel.ID createChannel(String prefix) {
      return createChannel();
    }
  }

  /** Counts the rows of each key that do not reach the writer. */
  private final class CountingSorter extends MergeSorter {
    private final MergePlan.Step step;

    CountingSorter(MergePlan.Step step, IOManager spill) {
      super(view.options(), view.keyType(), view.valueType(), spill);
      this.step = step;
    }

    @Override
    public <T> RecordReader<T> mergeSort(
        List<SizedReaderSupplier<KeyValue>> readers,
        Comparator<InternalRow> keyOrder,
        @Nullable FieldsComparator sequenceOrder,
        MergeFunctionWrapper<T> engine)
        throws IOException {
      return super.mergeSort(
          readers, keyOrder, sequenceOrder, step.rewrites() ? counted(engine) : engine);
    }

    private <T> MergeFunctionWrapper<T> counted(MergeFunctionWrapper<T> engine) {
      return new MergeFunctionWrapper<>() {
        private int rows;

        @Override
        public void reset() {
          rows = 0;
          engine.reset();
        }

        @Override
        public void add(KeyValue row) {
          rows++;
          engine.add(row);
        }

        @Override
        public @Nullable T getResult() {
          T result = engine.getResult();
          KeyValue row =
              result instanceof ChangelogResult logged ? logged.result() : (KeyValue) result;
          outcome.rowsDropped +=
              row != null && (row.isAdd() || !step.dropsDeletes()) ? rows - 1 : rows;
          return result;
        }
      };
    }
  }

  /** Without it, Paimon's writer would start from the latest snapshot. */
  private final class PlannedFiles implements WriteRestore {
    @Override
    public long latestCommittedIdentifier(String user) {
      return Long.MIN_VALUE;
    }

    @Override
    public RestoreFiles restoreFiles(
        BinaryRow partition,
        int number,
        boolean hashIndex,
        boolean vectors,
        boolean sourceIndexes) {

      List<DataFileMeta> files = job.files().values().stream().map(BucketFile::meta).toList();
      return new RestoreFiles(null, totalBuckets(), new ArrayList<>(files), null, null, null);
    }
  }
}
