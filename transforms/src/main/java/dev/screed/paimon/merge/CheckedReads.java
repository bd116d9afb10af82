package dev.screed.paimon.merge;

import dev.screed.error.Failure;
import dev.screed.model.KeyRange;
import dev.screed.paimon.format.StorableValues;
import dev.screed.paimon.merge.engine.RowExpiry;
import dev.screed.paimon.mergetree.KeyInterval;
import dev.screed.paimon.mergetree.MergePlan;
import java.io.IOException;
import java.util.Optional;
import org.apache.paimon.KeyValue;
import org.apache.paimon.deletionvectors.DeletionVector;
import org.apache.paimon.io.DataFileMeta;
import org.apache.paimon.io.FileReaderFactory;
import org.apache.paimon.reader.RecordReader;
import org.jspecify.annotations.Nullable;

/**
 * The rows that Paimon's rewriter is given in one step: those of the range that are neither deleted
 * nor expired. It holds each file to its recorded row count, and names the file in any failure.
 */
record CheckedReads(
    MergeJob job,
    MergePlan.Step step,
    KeyInterval keys,
    FileReaderFactory<KeyValue> plainReaders,
    DeletionVector.Factory vectors,
    MergeOutcome outcome)
    implements FileReaderFactory<KeyValue> {
  @Override
  public RecordReader<KeyValue> createRecordReader(DataFileMeta meta) {
    BucketFile file = job.file(meta.fileName());
    job.checkSize(file);
    try {
      return new Counting(file);
    } catch (IOException | RuntimeException e) {
      throw Failure.rewriting(file.live().location(), e);
    }
  }

  private final class Counting implements RecordReader<KeyValue> {
    private final DataFileMeta file;
    private final String location;
    private final StorableValues storable;
    private final Optional<StorableValues> loggable;
    private final Optional<DeletionVector> deleted;
    private final Optional<RowExpiry> expiry = RowExpiry.of(job.view());
    private final RecordReader<KeyValue> reader;
    private long rows;
    private long below;
    private long within;

    Counting(BucketFile input) throws IOException {
      this.file = input.meta();
      this.location = input.live().location();
      this.storable = new StorableValues(job.view(), job.view().formatAt(step.level()), location);
      this.loggable = StorableValues.inChangelog(job.view(), location);
      this.deleted = vectors.create(file.fileName());
      this.reader = plainReaders.createRecordReader(file);
    }

    @Override
    public @Nullable RecordIterator<KeyValue> readBatch() {
      RecordIterator<KeyValue> batch;
      try {
        batch = reader.readBatch();
      } catch (IOException | RuntimeException e) {
        throw Failure.rewriting(location, e);
      }
      if (batch != null) {
        return counted(batch);
      } else if (rows != file.rowCount()) {
        throw Failure.wrongRowCount(location, file.rowCount(), rows);
      }
      outcome.spans.put(file.fileName(), new KeyRange.Span(below, below + within));
      return null;
    }

    private RecordIterator<KeyValue> counted(RecordIterator<KeyValue> batch) {
      return new RecordIterator<>() {
        @Override
        public @Nullable KeyValue next() {
          try {
            KeyValue row = batch.next();
            while (row != null && !takesPart(row, rows++)) {
              row = batch.next();
            }
            return row;
          } catch (IOException | RuntimeException e) {
            throw Failure.rewriting(location, e);
          }
        }

        @Override
        public void releaseBatch() {
          batch.releaseBatch();
        }
      };
    }

    private boolean takesPart(KeyValue row, long position) {
      if (!keys.contains(row.key())) {
        below += keys.startsAfter(row.key()) ? 1 : 0;
        return false;
      }
      within++;
      job.context().meter().rowsRead(1);
      if ((deleted.isPresent() && deleted.get().isDeleted(position))
          || (expiry.isPresent() && expiry.get().hasExpired(row.value()))) {
        outcome.rowsDropped += step.rewrites() ? 1 : 0;
        return false;
      }
      storable.check(row.value());
      loggable.ifPresent(changelog -> changelog.check(row.value()));
      return true;
    }

    @Override
    public void close() throws IOException {
      reader.close();
    }
  }
}
