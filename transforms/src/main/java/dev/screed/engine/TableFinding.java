package dev.screed.engine;

import dev.screed.config.TablePattern;
import dev.screed.report.Status;
import dev.screed.spi.DatabaseMembers;
import dev.screed.spi.PassedOver;
import dev.screed.table.TableRef;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Finds the tables that a run's names and patterns stand for. */
public final class TableFinding {
  private static final Logger LOG = LoggerFactory.getLogger(TableFinding.class);

  private final Map<TableRef, RunTable> found = new LinkedHashMap<>();
  private final Set<TablePattern> unusedExclusions = new LinkedHashSet<>();
  private final List<TablePattern> exclusions;
  private final Map<TableRef, String> unlisted = new LinkedHashMap<>();
  private final List<String> notes = new ArrayList<>();

  private TableFinding(RunContext run) {
    this.exclusions = run.exclusions().stream().map(TablePattern::new).toList();
    unusedExclusions.addAll(exclusions);
  }

  /** The run's first act, which also publishes that it is running. */
  public static Collection<RunTable> list(RunContext run) throws IOException {
    run.signals().enter(RunSignals.Stage.PLANNING);
    run.publish(
        RunReport.empty(run.settings().runId(), Status.RUNNING, run.startedAt(), List.of()));
    TableFinding finding = new TableFinding(run);
    // A table that is named outright is in the run, whatever a pattern says of it.
    run.tables().stream()
        .filter(ref -> !TablePattern.isGivenBy(ref))
        .forEach(ref -> finding.add(ref, table -> table));
    run.tables().stream().filter(TablePattern::isGivenBy).forEach(finding::expand);
    // These come last, so that none takes the place of an equal pattern that failed.
    finding.unlisted.forEach(finding::leaveOut);
    finding.unusedExclusions.forEach(
        unused ->
            finding.notes.add(
                "withExclude(%s) matches none of the tables that the patterns match."
                    .formatted(unused)));
    finding.found.computeIfPresent(
        finding.found.keySet().iterator().next(), (ref, first) -> first.noting(finding.notes));
    LOG.info("Run {} has {} tables", run.settings().runId(), finding.found.size());
    return finding.found.values();
  }

  private void expand(TableRef given) {
    Problem.guard(
        () -> {
          DatabaseMembers members =
              Retries.brief(RunSignals.NONE).call(() -> TableKinds.members(given), () -> {});
          addAll(given, members.tables(), this::matched);
          addAll(given, members.views(), table -> table.passedOverAs(PassedOver.Why.VIEW));
          addAll(given, members.others(), table -> table.passedOverAs(PassedOver.Why.OTHER_FORMAT));
          addAll(given, members.misread(), this::misread);
          members
              .unlisted()
              .forEach(
                  (namespace, cause) ->
                      unlisted.put(new TableRef(namespace + ".*", given.catalog()), cause));
          return true;
        },
        problem -> add(given, table -> table.stoppedBy(problem, "list")));
  }

  private RunTable matched(RunTable table) {
    return isExcluded(table.ref())
        ? table.passedOverAs(PassedOver.Why.EXCLUDED)
        : table.at(RunTable.Stage.MATCHED);
  }

  private RunTable misread(RunTable table) {
    String why =
        "%s cannot be opened by that name, since its own name or its namespace's has a dot in it."
            + " Rename it, or leave it out with withExclude().";
    return isExcluded(table.ref())
        ? table.passedOverAs(PassedOver.Why.EXCLUDED)
        : table.stoppedBy(new Problem(true, why.formatted(table.ref().name())));
  }

  /** An exclusion that matches the star of {@code namespace.*} matches every name in its place. */
  private void leaveOut(TableRef namespace, String cause) {
    unusedExclusions.removeIf(exclusion -> exclusion.matches(namespace.name()));
    if (!isExcluded(namespace)) {
      add(namespace, all -> all.passedOverAs(PassedOver.Why.UNLISTED));
      notes.add("%s is left out, since it cannot be listed: %s".formatted(namespace.name(), cause));
    }
  }

  private boolean isExcluded(TableRef table) {
    return exclusions.stream().anyMatch(pattern -> pattern.matches(table.name()));
  }

  private void addAll(TableRef pattern, List<String> names, UnaryOperator<RunTable> how) {
    for (String name : names.stream().sorted().toList()) {
      unusedExclusions.removeIf(exclusion -> exclusion.matches(name));
      add(new TableRef(name, pattern.catalog()), how);
    }
  }

  private boolean add(TableRef ref, UnaryOperator<RunTable> how) {
    return found.putIfAbsent(ref, how.apply(RunTable.named(found.size(), ref))) == null;
  }
}
