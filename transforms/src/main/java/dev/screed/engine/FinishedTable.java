package dev.screed.engine;

import static java.util.Objects.requireNonNullElse;

import dev.screed.model.FileCounts;
import dev.screed.model.SelectionSurvey;
import dev.screed.plan.RewriteBudget;
import dev.screed.report.Report;
import dev.screed.report.Status;
import dev.screed.spi.PinnedTable;
import dev.screed.spi.TableFigures;
import dev.screed.spi.TablePin;
import dev.screed.table.Outcome;
import dev.screed.table.Reason;
import dev.screed.upkeep.TableVisit;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** All that happened to one table. */
public record FinishedTable(
    RunTable table, SelectionSurvey survey, List<TableResult> results, boolean dryRun) {

  private static final Comparator<Report.GroupRow> IN_ORDER =
      Comparator.comparing(Report.GroupRow::partition)
          .thenComparingInt(piece -> requireNonNullElse(piece.bucket(), -1))
          .thenComparingInt(Report.GroupRow::shard);

  /** The same, after more of its upkeep. */
  public FinishedTable with(RunTable later) {
    return new FinishedTable(later, survey, results, dryRun);
  }

  List<Report.GroupRow> rows() {
    return pieces().sorted(IN_ORDER).toList();
  }

  private Stream<Report.GroupRow> pieces() {
    return results.stream().flatMap(result -> result.rows().stream());
  }

  List<String> warnings(boolean health) {
    boolean looked = table.problem() == null && table.stage() != RunTable.Stage.UNCHANGED;
    Optional<TablePin> pin =
        Optional.ofNullable(table.pinned()).filter(pinned -> looked).map(PinnedTable::pin);
    List<String> warnings = new ArrayList<>(pin.map(TablePin::warnings).orElse(List.of()));
    warnings.addAll(table.listing().notes().warnings());
    if (survey.files().files() == 0) {
      warnings.addAll(table.listing().notes().ifNoFiles());
    }
    Stream.ofNullable(survey.warning()).forEach(warnings::add);
    results.forEach(result -> warnings.addAll(result.warnings()));
    warnings.addAll(table.upkeep().warnings());
    boolean hasSnapshot = pin.map(TablePin::snapshotId).isPresent();
    if (dryRun
        && !health
        && table.upkeep().expired().isPresent()
        && hasSnapshot
        && pieces().findAny().isPresent()) {
      warnings.add(
          "The expiry is counted for the table as it is now. After the compaction's commit, the"
              + " retention may let more snapshots go, and with them the replaced files.");
    }
    return warnings;
  }

  Report.TableRow toRow(List<RewriteBudget.Deferred> deferred, RunContext.Wording wording) {
    return Optional.ofNullable(table.visit())
        .flatMap(TableVisit::rowIfUnchanged)
        .orElseGet(() -> rowAfterLook(deferred, wording));
  }

  private Report.TableRow rowAfterLook(
      List<RewriteBudget.Deferred> deferred, RunContext.Wording wording) {

    Map<String, Long> skipped = new TreeMap<>(survey.skipped());
    deferred.stream()
        .filter(RewriteBudget.Deferred::whole)
        .forEach(work -> skipped.merge(Reason.OVER_BUDGET.label(), 1L, Long::sum));
    List<String> snapshotIds = new ArrayList<>();
    Report.Files after = survey.files();
    SelectionSurvey.Work workAfter = survey.work();
    long busyMillis = table.upkeep().millis();
    for (TableResult result : results) {
      snapshotIds.addAll(result.snapshotIds());
      workAfter = workAfter.without(result.removed());
      busyMillis += result.efforts().stream().mapToLong(WriterEffort::busyMillis).sum();
      after = FileCounts.plus(FileCounts.minus(after, result.removed()), result.added());
    }
    snapshotIds.addAll(table.upkeep().snapshotIds());
    PinnedTable pinned = table.pinned();
    long remaining =
        deferred.stream().mapToLong(RewriteBudget.Deferred::bytes).sum()
            + pieces()
                .filter(row -> row.outcome() == Outcome.DEFERRED)
                .mapToLong(Report.GroupRow::inputBytes)
                .sum();
    boolean workLeft =
        remaining > 0 || table.upkeep().workLeft() || table.stage() == RunTable.Stage.DEFERRED;
    Status status = status();
    boolean done = !workLeft && status.exitCode() == 0;
    Optional<Long> freed = table.upkeep().expired().map(Report.Expired::bytes);
    TableVisit visit = table.visit();
    return new Report.TableRow(
        table.ref().name(),
        pinned == null ? null : pinned.kind(),
        status,
        wording.ofNullable(error()),
        pinned == null ? null : pinned.pin().snapshotId(),
        snapshotIds,
        remaining,
        pinned == null ? null : pinned.policy().sizes().target(),
        skipped,
        table.listing().notes().ignoredFiles(),
        survey.files(),
        after,
        table.upkeep().expired().orElse(null),
        table.upkeep().rows().stream().map(row -> reworded(row, wording)).toList(),
        health(table.before(), freed, survey.work()),
        health(table.after(), freed.map(bytes -> 0L), workAfter),
        workLeft,
        busyMillis,
        visit == null ? null : visit.watch(done));
  }

  private static Report.@Nullable Health health(
      @Nullable TableFigures figures, Optional<Long> expirable, SelectionSurvey.Work work) {
    return figures == null
        ? null
        : new Report.Health(
            figures.rows(),
            figures.deletedRows(),
            figures.deleteFiles(),
            figures.sortedRuns(),
            figures.manifests(),
            figures.snapshots(),
            expirable.orElse(null),
            work.files(),
            work.bytes(),
            work.micros());
  }

  private static Report.UpkeepRow reworded(Report.UpkeepRow row, RunContext.Wording wording) {
    return new Report.UpkeepRow(
        row.task(),
        row.outcome(),
        row.count(),
        row.files(),
        row.bytes(),
        row.names(),
        row.paths(),
        row.timeZone(),
        wording.ofNullable(row.error()));
  }

  private @Nullable String error() {
    Problem problem = table.problem();
    List<String> errors = new ArrayList<>();
    Stream.ofNullable(problem == null ? survey.error() : problem.message()).forEach(errors::add);
    errors.addAll(table.upkeep().errors());
    return errors.stream()
        .reduce((one, next) -> (one.endsWith(".") ? one : one + ".") + " " + next)
        .orElse(null);
  }

  private Status status() {
    Problem problem = table.problem();
    if (problem != null) {
      return problem.refusal() && !table.upkeep().foundWork() ? Status.REFUSED : Status.FAILED;
    }
    Set<Status> statuses = EnumSet.noneOf(Status.class);
    results.forEach(wave -> wave.rows().forEach(row -> statuses.add(statusOf(row.outcome()))));
    if (error() != null) {
      statuses.add(Status.FAILED);
    }
    if (!table.upkeep().snapshotIds().isEmpty()) {
      statuses.add(Status.COMPACTED);
    }
    if (table.upkeep().foundWork()) {
      statuses.add(dryRun ? Status.PLANNED : Status.COMPACTED);
    }
    if (table.upkeep().workLeft() || table.stage() == RunTable.Stage.DEFERRED) {
      statuses.add(Status.DEFERRED);
    }
    return overall(statuses);
  }

  /** The status of a whole whose parts ended so. */
  static Status overall(Collection<Status> parts) {
    if (!parts.isEmpty() && parts.stream().allMatch(Status.REFUSED::equals)) {
      return Status.REFUSED;
    }
    if (parts.contains(Status.REFUSED)) {
      return Status.FAILED;
    }
    return Stream.of(
            Status.FAILED, Status.CONFLICTED, Status.COMPACTED, Status.PLANNED, Status.DEFERRED)
        .filter(parts::contains)
        .findFirst()
        .orElse(Status.NOTHING_TO_DO);
  }

  private static Status statusOf(Outcome outcome) {
    return switch (outcome) {
      case PLANNED -> Status.PLANNED;
      case COMMITTED -> Status.COMPACTED;
      case CONFLICTED -> Status.CONFLICTED;
      case DEFERRED -> Status.DEFERRED;
      case FAILED, UNKNOWN -> Status.FAILED;
    };
  }
}
