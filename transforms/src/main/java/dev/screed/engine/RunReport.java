package dev.screed.engine;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.screed.plan.Plan;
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
        List.of());
  }

  /** Builds the report of a run that has ended, and writes it where the run was asked to. */
  public static Report publish(RunContext run, Plan plan, List<FinishedTable> tables)
      throws IOException {
    List<FinishedTable> finished = new ArrayList<>(tables);
    finished.sort(Comparator.comparingInt(table -> table.table().index()));
    List<Report.TableRow> tableRows =
        finished.stream().map(table -> table.toRow(plan.deferred(), run.wording())).toList();
    List<TableResult> results = finished.stream().flatMap(one -> one.results().stream()).toList();
    List<String> warnings = new ArrayList<>();
    plan.warnings().forEach(warning -> warnings.add(run.wording().of(warning)));
    for (FinishedTable table : finished) {
      table.table().notes().forEach(note -> warnings.add(run.wording().of(note)));
      String prefix = finished.size() > 1 ? table.table().ref().name() + ": " : "";
      table.warnings().forEach(warning -> warnings.add(prefix + run.wording().of(warning)));
    }
    Report report =
        new Report(
            VERSION,
            screedVersion(),
            run.settings().runId(),
            FinishedTable.overall(tableRows.stream().map(Report.TableRow::status).toList()),
            run.settings().dryRun(),
            run.settings().mode(),
            run.settings().output(),
            run.startedAt(),
            Instant.now().toString(),
            plan.distribution(),
            plan.forecasts(),
            warnings,
            results.stream().map(TableResult::totals).reduce(NO_TOTALS, RunReport::plus),
            tableRows,
            shards(plan, results),
            finished.stream().flatMap(table -> table.rows().stream()).toList());
    run.publish(report);
    return report;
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

  private static Report.Totals plus(Report.Totals one, Report.Totals other) {
    return new Report.Totals(
        one.filesRemoved() + other.filesRemoved(),
        one.filesAdded() + other.filesAdded(),
        one.bytesRead() + other.bytesRead(),
        one.bytesWritten() + other.bytesWritten(),
        one.rowsRead() + other.rowsRead(),
        one.rowsWritten() + other.rowsWritten());
  }
}
