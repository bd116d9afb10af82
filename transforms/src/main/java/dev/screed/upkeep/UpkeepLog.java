package dev.screed.upkeep;

import dev.screed.config.Settings;
import dev.screed.report.Report;
import dev.screed.report.UpkeepOutcome;
import dev.screed.spi.UpkeepResult;
import dev.screed.spi.UpkeepTask;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * What a table's upkeep has come to so far.
 *
 * @param errors each fails the table
 * @param foundWork whether a task that the user asked for changed something, or would
 * @param workLeft whether a time limit or a stop kept a task from its end
 */
public record UpkeepLog(
    List<Report.UpkeepRow> rows,
    List<String> snapshotIds,
    List<String> warnings,
    List<String> errors,
    boolean foundWork,
    boolean workLeft,
    long millis) {
  public static final UpkeepLog EMPTY =
      new UpkeepLog(List.of(), List.of(), List.of(), List.of(), false, false, 0);

  public UpkeepLog plus(UpkeepTask.Job job, UpkeepResult result, Settings settings) {
    UpkeepOutcome outcome = outcomeOf(result, settings);
    Report.UpkeepRow row =
        new Report.UpkeepRow(
            job.label(),
            outcome,
            result.count(),
            result.files(),
            result.bytes(),
            result.names(),
            result.paths(),
            result.timeZone(),
            result.error());
    boolean worked = outcome == UpkeepOutcome.DONE || outcome == UpkeepOutcome.PLANNED;
    UpkeepLog log =
        new UpkeepLog(
            both(rows, List.of(row)),
            settings.dryRun() ? snapshotIds : both(snapshotIds, result.snapshotIds()),
            both(warnings, result.warnings()),
            errors,
            foundWork || (worked && job.isAsked(settings)),
            workLeft,
            millis);
    return result.error() == null
        ? log
        : log.failing(job, job.duty() + " failed: " + result.error(), settings);
  }

  /** A dry run's look at housekeeping that no one asked for does not change the exit code. */
  public UpkeepLog failing(UpkeepTask.Job job, String message, Settings settings) {
    return settings.dryRun() && !job.isAsked(settings)
        ? new UpkeepLog(
            rows,
            snapshotIds,
            both(warnings, List.of(message)),
            errors,
            foundWork,
            workLeft,
            millis)
        : new UpkeepLog(
            rows,
            snapshotIds,
            warnings,
            both(errors, List.of(message)),
            foundWork,
            workLeft,
            millis);
  }

  public UpkeepLog leavingWork() {
    return new UpkeepLog(rows, snapshotIds, warnings, errors, foundWork, true, millis);
  }

  public UpkeepLog taking(Duration more) {
    return new UpkeepLog(
        rows, snapshotIds, warnings, errors, foundWork, workLeft, millis + more.toMillis());
  }

  public Optional<Report.UpkeepRow> rowOf(UpkeepTask.Job job) {
    return rows.stream().filter(row -> row.task().equals(job.label())).findFirst();
  }

  public boolean hasFailed(UpkeepTask.Job job) {
    return rowOf(job).filter(row -> row.outcome() == UpkeepOutcome.FAILED).isPresent();
  }

  public Optional<Report.Expired> expired() {
    return rowOf(UpkeepTask.Job.EXPIRE_SNAPSHOTS)
        .filter(row -> row.outcome() != UpkeepOutcome.FAILED)
        .map(row -> new Report.Expired(row.count(), row.files(), row.bytes()));
  }

  private static UpkeepOutcome outcomeOf(UpkeepResult result, Settings settings) {
    if (result.error() != null) {
      return UpkeepOutcome.FAILED;
    } else if (result.leftOut()) {
      return UpkeepOutcome.SKIPPED;
    } else if (result.files() == 0 && result.count() == 0) {
      return UpkeepOutcome.NOTHING_TO_DO;
    }
    return settings.dryRun() ? UpkeepOutcome.PLANNED : UpkeepOutcome.DONE;
  }

  private static <T> List<T> both(List<T> one, List<T> other) {
    return Stream.concat(one.stream(), other.stream()).distinct().toList();
  }
}
