package dev.screed.engine;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.screed.io.SharedConnections;
import dev.screed.plan.Plan;
import dev.screed.plan.RewriteBudget;
import dev.screed.report.Report;
import dev.screed.report.Status;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Builds a run's report. */
public final class RunReport {
  static final Report.Totals NO_TOTALS = new Report.Totals(0, 0, 0, 0, 0, 0);

  private static final int VERSION = 1;

  private RunReport() {}

  /** The version of this build. */
  public static String screedVersion() {
    try (InputStream in = requireNonNull(Report.class.getResourceAsStream("version.txt"))) {
      return new String(in.readAllBytes(), UTF_8).strip();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** A run that has not reached its tables yet, or never will. */
  public static Report empty(String runId, Status status, String startedAt, List<String> warnings) {
    String finishedAt = status == Status.RUNNING ? null : Instant.now().toString();
    return new Report(
        VERSION,
        screedVersion(),
        runId,
        status,
        false,
        false,
        false,
        null,
        null,
        startedAt,
        finishedAt,
        null,
        List.of(),
        warnings,
        NO_TOTALS,
        List.of(),
        List.of(),
        List.of(),
        List.of());
  }

  /** Builds the report of a run that has ended, and writes it where the run was asked to. */
  public static Report publish(RunContext run, Plan plan, List<FinishedTable> tables)
      throws IOException {
    SharedConnections.retireAll();
    List<FinishedTable> all =
        tables.stream().sorted(Comparator.comparingInt(table -> table.table().index())).toList();
    List<FinishedTable> finished =
        all.stream().filter(table -> table.table().passedOver() == null).toList();
    boolean stopped = run.signals().isStopped();
    Map<Integer, List<RewriteBudget.Deferred>> deferred =
        plan.deferred().stream().collect(Collectors.groupingBy(RewriteBudget.Deferred::table));
    List<Report.TableRow> tableRows =
        finished.stream()
            .map(
                one ->
                    one.toRow(deferred.getOrDefault(one.table().index(), List.of()), run.wording()))
            .toList();
    List<TableResult> results = finished.stream().flatMap(one -> one.results().stream()).toList();
    List<String> warnings = new ArrayList<>();
    plan.warnings().forEach(warning -> warnings.add(run.wording().of(warning)));
    all.forEach(
        table -> table.table().notes().forEach(note -> warnings.add(run.wording().of(note))));
    for (FinishedTable table : finished) {
      String prefix = run.settings().manyTables() ? table.table().ref().name() + ": " : "";
      table
          .warnings(run.settings().health())
          .forEach(warning -> warnings.add(prefix + run.wording().of(warning)));
    }
    if (stopped) {
      warnings.add(
          "The run was stopped. What it had finished is committed, and the next run does the"
              + " rest.");
    }
    Report report =
        new Report(
            VERSION,
            screedVersion(),
            run.settings().runId(),
            stopped
                ? Status.FAILED
                : FinishedTable.overall(tableRows.stream().map(Report.TableRow::status).toList()),
            run.settings().dryRun(),
            run.settings().health(),
            stopped,
            run.settings().mode(),
            run.settings().output(),
            run.startedAt(),
            Instant.now().toString(),
            plan.distribution(),
            plan.forecasts(),
            warnings,
            results.stream().map(TableResult::totals).reduce(NO_TOTALS, RunReport::plus),
            tableRows,
            all.stream().flatMap(RunReport::skipped).toList(),
            shards(plan, results),
            finished.stream().flatMap(table -> table.rows().stream()).toList());
    run.publish(report);
    return report;
  }

  private static Stream<Report.SkippedTable> skipped(FinishedTable finished) {
    RunTable table = finished.table();
    return Stream.ofNullable(table.passedOver())
        .map(why -> new Report.SkippedTable(table.ref().name(), why.label()));
  }

  private static List<Report.ShardRow> shards(Plan plan, List<TableResult> results) {
    long[] weights = plan.loads();
    List<Long> bytes = plan.inputBytes();
    Map<Integer, WriterEffort> efforts = new HashMap<>();
    for (TableResult result : results) {
      result.efforts().forEach(effort -> efforts.merge(effort.shard(), effort, WriterEffort::plus));
    }
    List<Report.ShardRow> rows = new ArrayList<>();
    for (int shard = 0; shard < plan.shards(); shard++) {
      WriterEffort effort = efforts.get(shard);
      long read = bytes.get(shard);
      rows.add(
          effort == null
              ? new Report.ShardRow(shard, weights[shard], read, null, null, null, null, null)
              : effort.toRow(weights[shard], read));
    }
    return rows;
  }

  static Report.Totals plus(Report.Totals one, Report.Totals other) {
    return new Report.Totals(
        one.filesRemoved() + other.filesRemoved(),
        one.filesAdded() + other.filesAdded(),
        one.bytesRead() + other.bytesRead(),
        one.bytesWritten() + other.bytesWritten(),
        one.rowsRead() + other.rowsRead(),
        one.rowsWritten() + other.rowsWritten());
  }
}
