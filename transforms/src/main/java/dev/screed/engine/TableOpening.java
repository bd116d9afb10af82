package dev.screed.engine;

import dev.screed.config.Settings;
import dev.screed.error.Failure;
import dev.screed.io.SharedConnections;
import dev.screed.report.Report;
import dev.screed.spi.PassedOver;
import dev.screed.spi.PinnedTable;
import dev.screed.table.Refusal;
import dev.screed.upkeep.TableVisit;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeSet;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Pins one snapshot and schema of a table. */
public final class TableOpening {
  private static final Logger LOG = LoggerFactory.getLogger(TableOpening.class);

  private TableOpening() {}

  /** Also does the upkeep that must precede a compaction. */
  public static RunTable open(RunContext run, RunTable table) {
    if (table.isActive()
        && (run.signals().isStopped()
            || (run.settings().manyTables() && run.limit().isTooLateToOpen()))) {
      return table.at(RunTable.Stage.DEFERRED);
    }
    try (TableUpkeep upkeep = new TableUpkeep(run, pin(run, table), List.of())) {
      return upkeep.beforeCompaction();
    }
  }

  /** Tables that may be one table under two names have the same number. */
  public static int twinKeyOf(RunTable table) {
    return identityOf(table).map(String::hashCode).orElse(table.index());
  }

  /** Each name keeps a history of its own, so what is deleted through one is lost to the other. */
  public static List<RunTable> refuseTwins(List<RunTable> tables) {
    Map<String, List<String>> names = new HashMap<>();
    tables.forEach(
        table ->
            identityOf(table)
                .ifPresent(
                    identity ->
                        names
                            .computeIfAbsent(identity, key -> new ArrayList<>())
                            .add(table.ref().name())));
    return tables.stream()
        .map(
            table -> {
              List<String> same = identityOf(table).map(names::get).orElse(List.of());
              return same.size() < 2 || !table.isActive()
                  ? table
                  : table.stoppedBy(
                      new Problem(
                          true,
                          "%s are one table, registered under several names, so deleting files through one would break the others. Drop all names but one from the catalog, without purging them. If they are only links to one entry, leave out all but one with withExclude()."
                              .formatted(String.join(" and ", new TreeSet<>(same)))));
            })
        .toList();
  }

  private static Optional<String> identityOf(RunTable table) {
    return Optional.ofNullable(table.pinned())
        .filter(pinned -> table.passedOver() == null)
        .map(pinned -> pinned.pin().identity());
  }

  static RunTable pin(RunContext run, RunTable table) {
    if (!table.isActive()) {
      return table;
    }
    Report.TableRow earlier = run.earlierRow(table.ref()).orElse(null);
    Settings settings =
        run.settings().toBuilder()
            .matchedByPattern(table.stage() == RunTable.Stage.MATCHED)
            .round(run.isRepeated() ? TableVisit.roundAfter(earlier) : null)
            .build();
    return Problem.guard(
        () -> {
          try {
            PinnedTable pinned =
                Retries.brief(RunSignals.NONE)
                    .call(
                        () -> TableKinds.pin(table.index(), table.ref(), settings),
                        SharedConnections::retireAll);
            LOG.info(
                "{}: opened as {}, at snapshot {}",
                table.logName(),
                pinned.kind(),
                pinned.pin().snapshotId());
            return run.isRepeated()
                ? table.pinnedAs(pinned).on(TableVisit.of(earlier, pinned.pin(), settings))
                : table.pinnedAs(pinned);
          } catch (Refusal refusal) {
            if (settings.matchedByPattern() && refusal.getCause() instanceof PassedOver passed) {
              LOG.info("{}: skipped. {}", table.logName(), Failure.describe(refusal));
              return table.passedOverAs(passed.why());
            }
            throw refusal;
          }
        },
        problem -> table.stoppedBy(problem, "open"));
  }
}
