package dev.screed.pipeline.console;

import static dev.screed.pipeline.console.HumanText.count;
import static dev.screed.pipeline.console.ReportRemarks.groupCount;
import static dev.screed.pipeline.console.Terminal.Style.FAINT;
import static dev.screed.pipeline.console.Terminal.Style.PLAIN;
import static dev.screed.pipeline.console.Terminal.Style.STRONG;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toList;

import dev.screed.config.ByteSizes;
import dev.screed.pipeline.outcome.TableStory;
import dev.screed.report.Report;
import dev.screed.report.Status;
import dev.screed.table.Labelled;
import dev.screed.table.Mode;
import dev.screed.table.RewritePath;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.stream.Stream;

/** A report in a few lines for people: results on standard output, problems on standard error. */
public record ReportSummary(Report report, Terminal out, Terminal err, boolean verbose) {
  private static final int MOST_SHARDS = 32;

  public void print() {
    if (report.status() == Status.REFUSED) {
      problems();
      return;
    }
    TableStory.allOf(report).forEach(this::table);
    if (!report.groups().isEmpty()) {
      shards();
      if (report.status() == Status.PLANNED) {
        forecasts();
      }
    }
    problems();
    out.line(style(report.status()).of(ReportRemarks.verdict(report)), FAINT.of(timeTaken(report)));
  }

  private void problems() {
    report.warnings().forEach(err::warning);
    ReportRemarks.errors(report).forEach(err::error);
  }

  private void table(TableStory story) {
    Report.TableRow table = story.row();
    List<Report.GroupRow> pieces = story.groups();
    out.line(
        STRONG.of(table.table()),
        PLAIN.of(table.kind() == null ? ": " : " (" + table.kind() + "): "),
        style(table.status()).of(story.standing().wordsFor(table.status())));
    if (table.status() != Status.REFUSED && table.kind() != null) {
      if (report.mode() != Mode.NONE) {
        row("before", files(table.before()));
      }
      if (!table.after().equals(table.before())) {
        row("after", (table.status() == Status.PLANNED ? "about " : "") + files(table.after()));
      }
      for (boolean converts : List.of(false, true)) {
        pieces.stream()
            .filter(piece -> TableStory.converts(piece) == converts)
            .collect(groupingBy(Report.GroupRow::outcome, TreeMap::new, toList()))
            .forEach(
                (outcome, same) ->
                    row(outcome.label(), (converts ? "the deletes of " : "") + work(same)));
      }
      if (!pieces.isEmpty()) {
        row("because", reasons(pieces));
      }
      List<String> snapshots = table.committedSnapshotIds();
      if (!snapshots.isEmpty()) {
        String last = snapshots.get(snapshots.size() - 1);
        row("snapshots", snapshots.size() + " committed, ending with " + last);
      }
      ReportRemarks.notes(story).forEach(note -> row(note.heading(), note.text()));
      if (verbose) {
        ReportRemarks.details(table, pieces).forEach(note -> row(note.heading(), note.text()));
      }
    }
    out.line("");
  }

  private void row(String heading, String text) {
    out.line(FAINT.of("  %-10s ".formatted(heading)), PLAIN.of(text));
  }

  private static String files(Report.Files files) {
    long number = files.files();
    String average =
        number < 2 ? "" : ", " + ByteSizes.format(files.bytes() / number) + " on average";
    String avro = files.avroFiles() == 0 ? "" : ", " + count(files.avroFiles(), "Avro file");
    return count(number, "file") + ", " + ByteSizes.format(files.bytes()) + average + avro;
  }

  private static String work(List<Report.GroupRow> pieces) {
    String files = count(pieces.stream().mapToLong(Report.GroupRow::inputFiles).sum(), "file");
    String bytes = ByteSizes.format(pieces.stream().mapToLong(Report.GroupRow::inputBytes).sum());
    Stream<RewritePath> paths = pieces.stream().map(Report.GroupRow::rewritePath);
    String ways = paths.distinct().sorted().map(Labelled::label).collect(joining(", "));
    return "%s, %s, in %s (%s)".formatted(files, bytes, groupCount(pieces), ways);
  }

  private static String reasons(List<Report.GroupRow> pieces) {
    StringJoiner reasons = new StringJoiner(", ");
    pieces.stream()
        .collect(groupingBy(Report.GroupRow::reason, TreeMap::new, toList()))
        .forEach((reason, same) -> reasons.add(words(reason) + " in " + groupCount(same)));
    return reasons.toString();
  }

  private void shards() {
    List<Report.ShardRow> heaviest =
        report.shards().stream()
            .sorted(Comparator.comparingLong(Report.ShardRow::weight).reversed())
            .limit(MOST_SHARDS)
            .toList();
    long most = Math.max(1, heaviest.get(0).weight());
    out.line(
        STRONG.of("Planned load of " + count(report.shards().size(), "shard")),
        PLAIN.of(" (" + requireNonNull(report.distribution()).label() + ")"));
    for (Report.ShardRow shard :
        heaviest.stream().sorted(Comparator.comparingInt(Report.ShardRow::shard)).toList()) {
      Long busy = shard.busyMillis();
      String time = busy == null ? "" : "  took " + HumanText.time(Duration.ofMillis(busy));
      out.line(
          FAINT.of("  shard %-4s ".formatted(shard.shard())),
          out.bar((double) shard.weight() / most),
          PLAIN.of(" %9s%s".formatted(ByteSizes.format(shard.inputBytes()), time)));
    }
    int hidden = report.shards().size() - heaviest.size();
    if (hidden > 0) {
      out.line("  and %s; --htmlReport shows them all".formatted(count(hidden, "lighter shard")));
    }
    out.line("");
  }

  private void forecasts() {
    List<Report.ForecastRow> forecasts = report.forecasts();
    long most =
        forecasts.stream().mapToLong(Report.ForecastRow::busiestShardMicros).max().orElse(0);
    out.line(STRONG.of("Busiest shard under each distribution"));
    for (Report.ForecastRow forecast : forecasts) {
      long busiest = forecast.busiestShardMicros();
      String time = HumanText.time(Duration.ofMillis(busiest / 1000));
      double ratio = (double) busiest / Math.max(1, forecast.meanShardMicros());
      out.line(
          FAINT.of("  %-17s".formatted(forecast.distribution().label())),
          out.bar((double) busiest / Math.max(1, most)),
          PLAIN.of(String.format(Locale.ROOT, " about %s, %.2f times the mean", time, ratio)));
    }
    out.line("");
  }

  static String timeTaken(Report report) {
    String end = report.finishedAt();
    if (end == null || report.totals().filesRemoved() == 0) {
      return "";
    }
    Duration taken = Duration.between(Instant.parse(report.startedAt()), Instant.parse(end));
    return " It took %s.".formatted(HumanText.time(taken));
  }

  private static String words(Labelled constant) {
    return constant.label().replace('-', ' ');
  }

  static Terminal.Style style(Status status) {
    return switch (status) {
      case COMPACTED, NOTHING_TO_DO -> Terminal.Style.GOOD;
      case PLANNED, RUNNING -> STRONG;
      case CONFLICTED, DEFERRED -> Terminal.Style.CAUTION;
      case FAILED, REFUSED -> Terminal.Style.BAD;
    };
  }
}
