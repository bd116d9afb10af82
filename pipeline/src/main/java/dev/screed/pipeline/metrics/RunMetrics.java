package dev.screed.pipeline.metrics;

import static dev.screed.pipeline.metrics.MetricsText.label;
import static dev.screed.table.Outcome.COMMITTED;

import dev.screed.pipeline.outcome.Standing;
import dev.screed.pipeline.outcome.TableStory;
import dev.screed.pipeline.outcome.UnlistedPatterns;
import dev.screed.pipeline.outcome.WorstFirst;
import dev.screed.report.Report;
import dev.screed.table.TableRef;
import java.time.Duration;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The metrics of one run. docs/monitoring.md lists them. */
final class RunMetrics {
  private final MetricsText text = new MetricsText();
  private final Map<String, TableStory> tables = new TreeMap<>();
  private final Report report;

  private RunMetrics(List<TableRef> given, Report report) {
    this.report = report;
    UnlistedPatterns unlisted = new UnlistedPatterns(given, report);
    for (TableStory table : TableStory.allOf(report)) {
      if (!unlisted.isPattern(table.row())) {
        // Two URIs may differ only in a secret, and Prometheus rejects a sample that comes twice.
        tables.merge(
            MetricsText.withoutSecrets(table.row().table()),
            table,
            (one, other) -> one.standing().isSuccess() ? other : one);
      }
    }
  }

  static String of(
      List<TableRef> given, Report report, LastSuccesses earlier, Instant start, Instant end) {
    RunMetrics metrics = new RunMetrics(given, report);
    LastSuccesses successes = earlier.after(given, report, metrics.tables, end.getEpochSecond());
    metrics.run(successes, start, end);
    metrics.work(successes);
    metrics.health();
    return metrics.text.toString();
  }

  private void run(LastSuccesses successes, Instant start, Instant end) {
    Map<String, Integer> outcomes = new LinkedHashMap<>();
    Map<String, Long> counts = new LinkedHashMap<>();
    List<Standing> standings = tables.values().stream().map(TableStory::standing).toList();
    for (Standing standing : Standing.values()) {
      String outcome = label("outcome", standing.label());
      outcomes.put(outcome, standing == Standing.of(report) ? 1 : 0);
      counts.put(outcome, standings.stream().filter(standing::equals).count());
    }
    Map<String, Integer> skipped = new TreeMap<>();
    report
        .skippedTables()
        .forEach(one -> skipped.merge(label("reason", one.reason()), 1, Integer::sum));
    text.gauge("screed_run_outcome", "1 for the way in which the run ended.", outcomes);
    text.gauge("screed_run_end_timestamp_seconds", "When the run ended.", end.getEpochSecond());
    text.gauge(LastSuccesses.OF_RUN, "When a run last succeeded, or 0.", successes.run());
    text.gauge(
        "screed_run_duration_seconds",
        "How long the run took.",
        Duration.between(start, end).toMillis() / 1e3);
    text.gauge(
        "screed_run_read_bytes", "The size of the files replaced.", report.totals().bytesRead());
    text.gauge(
        "screed_run_written_bytes", "The size of the new files.", report.totals().bytesWritten());
    text.gauge("screed_run_tables", "The tables that ended in each way.", counts);
    text.gauge("screed_run_skipped_tables", "The tables that patterns left out.", skipped);
  }

  private void work(LastSuccesses successes) {
    Map<String, Integer> outcomes = new LinkedHashMap<>();
    tables.forEach(
        (name, table) ->
            outcomes.put(
                label("outcome", table.standing().label()) + "," + label("table", name), 1));
    text.gauge("screed_table_outcome", "1, labelled with how the table's run ended.", outcomes);
    Map<String, Long> times = new LinkedHashMap<>();
    successes.tables().forEach((name, time) -> times.put(label("table", name), time));
    text.gauge(LastSuccesses.OF_TABLE, "When a run last succeeded on the table, or 0.", times);
    each(
        "duration_seconds",
        "The time of all its writers, and of its upkeep.",
        table -> Optional.of(table.row().busyMillis() / 1e3));
    each(
        "read_bytes",
        "The size of the files replaced.",
        table -> Optional.of(table.sum(COMMITTED, Report.GroupRow::inputBytes)));
    each(
        "written_bytes",
        "The size of the new files.",
        table -> Optional.of(table.sum(COMMITTED, Report.GroupRow::outputBytes)));
    each(
        "deferred_bytes",
        "What a time limit, a budget or a stop left for the next run.",
        table -> Optional.of(table.row().remainingBytes()));
  }

  private void health() {
    files("data_files", "Live data files.", Report.Files::files);
    files("data_bytes", "The size of the live data files.", Report.Files::bytes);
    files("avro_files", "Live data files in Avro.", Report.Files::avroFiles);
    figure("delete_files", "Live delete files.", Report.Health::deleteFiles);
    figure("deleted_ratio", "The share of rows that are deleted.", WorstFirst::deletedShare);
    figure("sorted_runs", "The most that one bucket has.", Report.Health::sortedRuns);
    figure("manifests", "Manifests of the current snapshot.", Report.Health::manifests);
    figure("snapshots", "Snapshots that the table keeps.", Report.Health::snapshots);
    figure("expirable_bytes", "What an expiry would free.", Report.Health::expirableBytes);
    figure("work_files", "The files that a run would rewrite.", Report.Health::workFiles);
    figure(
        "work_bytes", "The size of the files that a run would rewrite.", Report.Health::workBytes);
    figure("work_seconds", "One writer's time for them.", health -> health.workMicros() / 1e6);
  }

  /** In a dry run the files after are only an estimate. */
  private void files(String name, String help, Function<Report.Files, Number> figure) {
    each(
        name,
        help,
        table ->
            table
                .health()
                .map(seen -> report.dryRun() ? table.row().before() : table.row().after())
                .map(figure));
  }

  private void figure(String name, String help, Function<Report.Health, @Nullable Number> figure) {
    each(
        name,
        help,
        table -> table.health().flatMap(seen -> Optional.ofNullable(figure.apply(seen))));
  }

  private void each(String name, String help, Function<TableStory, Optional<Number>> figure) {
    Map<String, Number> samples = new LinkedHashMap<>();
    tables.forEach(
        (table, story) ->
            figure.apply(story).ifPresent(value -> samples.put(label("table", table), value)));
    text.gauge("screed_table_" + name, help, samples);
  }
}
