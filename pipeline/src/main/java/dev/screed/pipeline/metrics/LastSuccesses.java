package dev.screed.pipeline.metrics;

import dev.screed.config.TablePattern;
import dev.screed.pipeline.outcome.Standing;
import dev.screed.pipeline.outcome.TableStory;
import dev.screed.pipeline.outcome.UnlistedPatterns;
import dev.screed.report.Report;
import dev.screed.table.TableRef;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** When the run and each table last succeeded, in epoch seconds, or 0 for never. */
record LastSuccesses(long run, Map<String, Long> tables) {
  static final String OF_RUN = "screed_run_last_success_timestamp_seconds";
  static final String OF_TABLE = "screed_table_last_success_timestamp_seconds";

  private static final Pattern SAMPLE =
      Pattern.compile("(?sd)(?:%s|%s\\{table=\"(.*)\"}) (\\d{1,18})".formatted(OF_RUN, OF_TABLE));

  static LastSuccesses in(String metrics) {
    long run = 0;
    Map<String, Long> tables = new TreeMap<>();
    // Only a line feed ends a line. A label may hold a carriage return.
    for (String line : metrics.split("\n", -1)) {
      Matcher sample = SAMPLE.matcher(line);
      if (sample.matches()) {
        long time = Long.parseLong(sample.group(2));
        if (sample.group(1) == null) {
          run = time;
        } else {
          tables.put(MetricsText.unescape(sample.group(1)), time);
        }
      }
    }
    return new LastSuccesses(run, tables);
  }

  /** A table that is gone is forgotten, or it would raise an alert for ever. */
  LastSuccesses after(List<TableRef> given, Report report, Map<String, TableStory> seen, long now) {
    UnlistedPatterns unlisted = new UnlistedPatterns(given, report);
    boolean endedEarly = report.tables().isEmpty() && report.status().exitCode() != 0;
    Map<String, Long> next = new TreeMap<>();
    tables.forEach(
        (table, time) -> {
          if (endedEarly || unlisted.mayHide(table) || (report.dryRun() && time > 0)) {
            next.put(table, time);
          }
        });
    given.stream()
        .filter(table -> !TablePattern.isGivenBy(table))
        .map(table -> MetricsText.withoutSecrets(table.name()))
        .forEach(table -> next.put(table, tables.getOrDefault(table, 0L)));
    seen.forEach(
        (table, story) ->
            next.put(
                table, counts(report, story.standing()) ? now : tables.getOrDefault(table, 0L)));
    return new LastSuccesses(counts(report, Standing.of(report)) ? now : run, next);
  }

  private static boolean counts(Report report, Standing standing) {
    return standing.isSuccess() && !report.dryRun();
  }
}
