package dev.screed.paimon.merge;

import static java.util.Objects.requireNonNull;

import dev.screed.columnar.merge.RunCursor;
import dev.screed.columnar.parquet.read.ParquetFileRows;
import dev.screed.columnar.rows.IndexedColumn;
import dev.screed.columnar.rows.KeyColumns;
import dev.screed.columnar.rows.RowBatch;
import dev.screed.model.KeyRange;
import dev.screed.paimon.merge.engine.MergeSchema;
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
  private final Iterator<BucketFile> files;
  private final MergeJob job;
  private final MergeInputs inputs;
  private final MergeOutcome outcome;
  private final StepOutput output;
  private final RowBatch batch;
  private final List<Integer> keysAndKind;
  private @Nullable Open open;
  private long position;

  /** A stretch up to here has been found too short to copy. */
  private long scoutedUntil;

  private record Open(
      OpenInput rows, HiddenRows hiding, int level, KeyRange.Span span, double bytesPerRow) {}

  FileRun(
      List<BucketFile> files,
      MergeJob job,
      MergeInputs inputs,
      MergeOutcome outcome,
      StepOutput output) {
    this.files = files.iterator();
    this.job = job;
    this.inputs = inputs;
    this.outcome = outcome;
    this.output = output;
    this.batch = job.workspace().borrowBatch();
    this.keysAndKind =
        Stream.concat(batch.keyLeaves().stream(), Stream.of(MergeSchema.KIND)).toList();
  }

  @Override
  public boolean next() throws IOException {
    if (open != null) {
      position += batch.rows();
      output.countHidden(hidden.cardinality());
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

  private Open open(BucketFile file) {
    KeyRange.Span span = outcome.spanOf(file);
    position = span.from();
    scoutedUntil = 0;
    HiddenRows hiding = new HiddenRows(job, file, outcome.marks, inputs.schema());
    double bytesPerRow = (double) file.live().bytes() / file.live().rows();
    return new Open(inputs.open(file, batch), hiding, file.meta().level(), span, bytesPerRow);
  }

  /** Copies a stretch of plain rows that may hold a whole page, or is the whole file. */
  @Override
  public boolean tryBypass(@Nullable KeyColumns limit, int limitRow) throws IOException {
    Open file = requireNonNull(open);
    Optional<LevelWriter> bypass = output.bypassFor(file.level);
    if (position < scoutedUntil
        || bypass.isEmpty()
        || file.hiding.rowsExpire()
        || !(file.rows.rows() instanceof ParquetFileRows parquet)) {
      return false;
    }
    long end = endOfStretch(file, limit, limitRow);
    scoutedUntil = end + 1;
    if (end - position >= parquet.largestPage()) {
      bypass.get().copy(file.rows, position, end, file.bytesPerRow);
      position = end;
    }
    batch.shows(position, 0);
    hidden.clear();
    return true;
  }

  /** It ends before the limit, a retraction, a deleted row, or a key that is out of order. */
  private long endOfStretch(Open file, @Nullable KeyColumns limit, int limitRow) {
    KeyColumns keys = batch.keys();
    KeyColumns last = null;
    for (long at = position; at < file.span.until(); at += batch.rows()) {
      file.rows.show(at, keysAndKind);
      if (last != null && keys.compare(0, last, 0) <= 0) {
        return at;
      }
      int below =
          limit == null ? batch.rows() : keys.firstNotBelow(0, batch.rows(), limit, limitRow);
      IndexedColumn kinds = batch.column(MergeSchema.KIND);
      int row = 0;
      while (row < below
          && MergeSchema.kindOf(kinds.number(row)).isAdd()
          && !file.hiding.isDeleted(at + row)
          && (row == 0 || keys.compare(row, keys, row - 1) > 0)) {
        row++;
      }
      if (row < batch.rows()) {
        return Math.min(at + row, file.span.until());
      }
      last = keys.copyOf(row - 1);
    }
    return file.span.until();
  }

  @Override
  public Shown shown() {
    return new Shown(batch, hidden, requireNonNull(open).level);
  }

  @Override
  public long heldBytes() {
    return batch.heldBytes() + requireNonNull(open).rows.heldBytes();
  }

  @Override
  public void close() throws IOException {
    closeFile();
    job.workspace().giveBack(batch, job.context().memory());
  }

  private void closeFile() throws IOException {
    if (open != null) {
      open.rows.close();
      open = null;
    }
  }
}
