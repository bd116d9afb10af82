package dev.screed.paimon.merge;

import static java.util.Objects.requireNonNull;

import dev.screed.columnar.merge.RunCursor;
import dev.screed.columnar.parquet.read.ParquetFileRows;
import dev.screed.columnar.rows.IndexedColumn;
import dev.screed.columnar.rows.KeyColumns;
import dev.screed.columnar.rows.RowBatch;
import dev.screed.model.KeyRange;
import java.io.IOException;
import java.util.BitSet;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A sorted run of files, as far as they lie in the range. It has one of them open at a time. */
final class FileRun implements RunCursor {
  private final BitSet hidden = new BitSet();
  private final Iterator<MergeJob.BucketFile> files;
  private final StepMerge step;
  private final RowBatch batch;
  private final List<Integer> keysAndKind;
  private @Nullable Open open;
  private long position;

  /** A stretch up to here has been found too short to copy. */
  private long scoutedUntil;

  private record Open(
      OpenInput rows, HiddenRows hiding, int level, KeyRange.Span span, double bytesPerRow) {}

  FileRun(List<MergeJob.BucketFile> files, StepMerge step) {
    this.files = files.iterator();
    this.step = step;
    this.batch = step.workspace().borrowBatch();
    this.keysAndKind =
        Stream.concat(batch.keyLeaves().stream(), Stream.of(MergeSchema.KIND)).toList();
  }

  @Override
  public boolean next() throws IOException {
    if (open != null) {
      position += batch.rows();
      step.countHidden(hidden.cardinality());
    }
    while (open == null || position == open.span.until()) {
      closeFile();
      if (!files.hasNext()) {
        return false;
      }
      open = open(files.next());
    }
    open.rows.show(position, batch.allLeaves());
    batch.shows(position, Math.min(batch.rows(), open.span.until() - position));
    open.hiding.findIn(batch, hidden);
    return true;
  }

  private Open open(MergeJob.BucketFile file) {
    KeyRange.Span span = step.spanOf(file);
    position = span.from();
    scoutedUntil = 0;
    HiddenRows hiding = step.hiddenRowsOf(file);
    double bytesPerRow = (double) file.live().bytes() / file.live().rows();
    return new Open(
        step.inputs().open(file, batch), hiding, file.meta().level(), span, bytesPerRow);
  }

  /** Copies a stretch of plain rows that may hold a whole page, or is the whole file. */
  @Override
  public boolean passBelow(@Nullable KeyColumns limit, int limitRow) throws IOException {
    Open file = requireNonNull(open);
    Optional<LevelWriter> output = step.outputForUntouchedRowsOf(file.level);
    if (position < scoutedUntil
        || output.isEmpty()
        || file.hiding.rowsExpire()
        || !(file.rows.rows() instanceof ParquetFileRows parquet)) {
      return false;
    }
    long end = endOfStretch(file, limit, limitRow);
    scoutedUntil = end + 1;
    if (end - position >= parquet.largestPage()) {
      output.get().copy(file.rows, batch, position, end, file.bytesPerRow);
      position = end;
    }
    batch.shows(position, 0);
    hidden.clear();
    return true;
  }

  private long endOfStretch(Open file, @Nullable KeyColumns limit, int limitRow) {
    for (long at = position; at < file.span.until(); at += batch.rows()) {
      file.rows.show(at, keysAndKind);
      int below =
          limit == null
              ? batch.rows()
              : batch.keys().firstNotBelow(0, batch.rows(), limit, limitRow);
      IndexedColumn kinds = batch.column(MergeSchema.KIND);
      int row = 0;
      while (row < below
          && MergeSchema.kindOf(kinds.number(row)).isAdd()
          && !file.hiding.isDeleted(at + row)) {
        row++;
      }
      if (row < batch.rows()) {
        return Math.min(at + row, file.span.until());
      }
    }
    return file.span.until();
  }

  @Override
  public RowBatch batch() {
    return batch;
  }

  @Override
  public BitSet hidden() {
    return hidden;
  }

  @Override
  public int level() {
    return requireNonNull(open).level;
  }

  @Override
  public long heldBytes() {
    return batch.heldBytes() + requireNonNull(open).rows.heldBytes();
  }

  @Override
  public void close() throws IOException {
    closeFile();
    step.workspace().giveBack(batch);
  }

  private void closeFile() throws IOException {
    if (open != null) {
      open.rows.close();
      open = null;
    }
  }
}
