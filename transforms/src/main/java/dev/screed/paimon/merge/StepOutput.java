package dev.screed.paimon.merge;

import dev.screed.columnar.rows.RowTable;
import dev.screed.spi.ProgressMeter;
import java.io.Closeable;
import java.io.IOException;
import java.util.Optional;
import java.util.function.IntPredicate;
import org.apache.commons.io.IOUtils;
import org.jspecify.annotations.Nullable;

/** Where a step's rows go: into its level, or nowhere if its file is only read. */
final class StepOutput implements Closeable {
  private final @Nullable LevelWriter writer;
  private final IntPredicate passesUntouched;
  private final RowTable table;
  private final MergeOutcome outcome;
  private final ProgressMeter meter;

  /** Not yet told to the writer. */
  private long hiddenRows;

  /** {@code passesUntouched} tells the levels whose rows stay as they are if a key has no other. */
  StepOutput(
      Optional<LevelWriter> writer,
      IntPredicate passesUntouched,
      RowTable table,
      MergeOutcome outcome,
      ProgressMeter meter) {
    this.writer = writer.orElse(null);
    this.passesUntouched = passesUntouched;
    this.table = table;
    this.outcome = outcome;
    this.meter = meter;
  }

  void countHidden(int rows) {
    hiddenRows += rows;
  }

  /** Empty if rows of that level cannot bypass the merge. */
  Optional<LevelWriter> bypassFor(int level) {
    return Optional.ofNullable(passesUntouched.test(level) ? writer : null);
  }

  void write(RowPicks kept, double largestRow) throws IOException {
    kept.drop(hiddenRows);
    hiddenRows = 0;
    if (writer == null) {
      meter.rowsRead(kept.size() + kept.dropped());
    } else {
      outcome.rowsDropped += kept.dropped();
      writer.write(kept, table, largestRow);
    }
  }

  void finish() throws IOException {
    write(new RowPicks(), 0);
    if (writer != null) {
      outcome.files.addAll(writer.finish());
    }
  }

  @Override
  public void close() throws IOException {
    IOUtils.close(writer);
  }
}
