package dev.screed.upkeep;

import dev.screed.config.Round;
import dev.screed.config.Settings;
import dev.screed.report.Report;
import dev.screed.report.Status;
import dev.screed.spi.TablePin;
import dev.screed.spi.TableWishes;
import dev.screed.table.Mode;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * One round's look at a table, in a repeated run.
 *
 * @param earlier the table's row in the last round that opened it
 * @param ifDone what the next round is told, if this one leaves nothing over
 */
public record TableVisit(Report.@Nullable TableRow earlier, Report.Watch ifDone) {
  private static final long LONGEST_WAIT = Duration.ofHours(1).toMillis();
  private static final Report.Watch NEVER_SEEN = new Report.Watch(null, false, 0, 0, 0, 0);

  public static Round roundAfter(Report.@Nullable TableRow earlier) {
    return new Round(watchOf(earlier).minorAt(), watchOf(earlier).fullAt());
  }

  public static TableVisit of(Report.@Nullable TableRow earlier, TablePin pin, Settings settings) {
    Report.Watch last = watchOf(earlier);
    long now = settings.startedAt().toEpochMilli();
    boolean same = pin.version() != null && pin.version().equals(last.version());
    if (same && now < last.lookAt()) {
      return new TableVisit(
          earlier,
          new Report.Watch(
              last.version(),
              true,
              last.seenSince(),
              last.lookAt(),
              last.minorAt(),
              last.fullAt()));
    }
    TableWishes wishes = pin.wishes();
    long since = same ? last.seenSince() : now;
    long minorAt = wishes.minorDue() ? now : last.minorAt();
    long fullAt = wishes.mode() == Mode.FULL ? now : last.fullAt();
    // Retentions and idle times run from a commit, so a look is needed less the longer none comes.
    boolean ages =
        pin.goesByClock()
            || settings.filter().idleSince() != null
            || settings.maintain()
            || settings.expireSnapshots()
            || settings.removeOrphans();
    long lookAt = ages ? now + Math.min(LONGEST_WAIT, (now - since) / 2) : Long.MAX_VALUE;
    lookAt = wishes.minorEvery() > 0 ? Math.min(lookAt, minorAt + wishes.minorEvery()) : lookAt;
    lookAt = wishes.fullEvery() > 0 ? Math.min(lookAt, fullAt + wishes.fullEvery()) : lookAt;
    return new TableVisit(
        earlier, new Report.Watch(pin.version(), false, since, lookAt, minorAt, fullAt));
  }

  /** After a failure or with work left over, the next round looks, and what was due still is. */
  public Report.Watch watch(boolean done) {
    Report.Watch last = watchOf(earlier);
    return done
        ? ifDone
        : new Report.Watch(null, false, ifDone.seenSince(), 0, last.minorAt(), last.fullAt());
  }

  /** The row of a table that the round skips, with the figures that the last look ended on. */
  public Optional<Report.TableRow> rowIfUnchanged() {
    return Optional.ofNullable(earlier)
        .filter(row -> ifDone.unchanged())
        .map(row -> idle(row, ifDone));
  }

  /** Leaves out what the next round has no use for, such as thousands of deleted paths. */
  public static Report.TableRow worthKeeping(Report.TableRow row) {
    return idle(row, row.watch());
  }

  private static Report.TableRow idle(Report.TableRow row, Report.@Nullable Watch watch) {
    return new Report.TableRow(
        row.table(),
        row.kind(),
        Status.NOTHING_TO_DO,
        null,
        row.plannedSnapshotId(),
        List.of(),
        0,
        row.targetFileSize(),
        row.skipped(),
        row.ignoredFiles(),
        row.after(),
        row.after(),
        null,
        List.of(),
        row.healthAfter(),
        row.healthAfter(),
        false,
        0,
        watch);
  }

  private static Report.Watch watchOf(Report.@Nullable TableRow row) {
    return Optional.ofNullable(row).map(Report.TableRow::watch).orElse(NEVER_SEEN);
  }
}
