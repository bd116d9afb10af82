package dev.screed.pipeline;

import static java.util.Objects.requireNonNull;

import dev.screed.report.Report;
import dev.screed.report.Status;
import dev.screed.table.Reason;
import dev.screed.table.RewritePath;
import dev.screed.table.Sizes;
import java.io.PrintStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A report in a few lines for people: results on standard output, problems on standard error. */
final class Summary {
  private static final int MOST_SHARDS = 32;
  private static final int MOST_ERRORS = 10;
  private static final int BAR = 24;

  private final Report report;

  Summary(Report report) {
    this.report = report;
  }

  void print(PrintStream out, PrintStream err) {
    Stream.of(
            report.tables().stream().flatMap(this::table),
            shards(),
            forecasts(),
            Stream.of(verdict()))
        .flatMap(Function.identity())
        .forEach(line -> out.println(Terminal.plain(line)));
    report.warnings().forEach(warning -> err.println(Terminal.plain("warning: " + warning)));
    errors().forEach(error -> err.println(Terminal.plain("error: " + error)));
  }

  private Stream<String> table(Report.TableRow table) {
    if (table.status() == Status.REFUSED || table.kind() == null) {
      return Stream.of(table.table() + ": " + table.status().label(), "");
    }
    List<String> lines = new ArrayList<>();
    lines.add(
        "%s (%s): %s"
            .formatted(table.table(), table.kind(), table.status().label().replace('-', ' ')));
    lines.add("  before     " + files(table.before()));
    if (table.status() != Status.PLANNED) {
      lines.add("  after      " + files(table.after()));
    }
    List<Report.GroupRow> pieces =
        report.groups().stream().filter(piece -> piece.table().equals(table.table())).toList();
    pieces.stream()
        .collect(Collectors.groupingBy(Report.GroupRow::outcome, TreeMap::new, Collectors.toList()))
        .forEach((outcome, same) -> lines.add("  %-10s %s".formatted(outcome.label(), work(same))));
    table
        .skipped()
        .forEach(
            (reason, groups) ->
                lines.add(
                    "  left alone %s: %s".formatted(count(groups, "group"), skipped(reason))));
    table
        .ignoredFiles()
        .forEach(
            (reason, files) ->
                lines.add("  ignored    %s: %s".formatted(count(files, "file"), reason)));
    if (table.remainingBytes() > 0) {
      lines.add(
          "  remaining  %s for the next run; --maxRewriteBytes sets the budget"
              .formatted(Sizes.format(table.remainingBytes())));
    }
    if (table.after().avroFiles() > 0 && table.status() != Status.PLANNED) {
      lines.add(
          "  remaining  %s; --rewriteAllAvro converts all Avro to Parquet or ORC"
              .formatted(count(table.after().avroFiles(), "Avro file")));
    }
    lines.add("");
    return lines.stream();
  }

  private static String work(List<Report.GroupRow> pieces) {
    String paths =
        pieces.stream()
            .map(Report.GroupRow::rewritePath)
            .distinct()
            .sorted()
            .map(RewritePath::label)
            .collect(Collectors.joining(", "));
    return "%s, %s, in %s (%s)"
        .formatted(
            count(pieces.stream().mapToLong(Report.GroupRow::inputFiles).sum(), "file"),
            Sizes.format(pieces.stream().mapToLong(Report.GroupRow::inputBytes).sum()),
            count(pieces.size(), "piece"),
            paths);
  }

  private static String skipped(String reason) {
    return reason.equals(Reason.BELOW_TRIGGER.label())
        ? "below this mode's triggers; --mode=full takes them"
        : reason;
  }

  private Stream<String> shards() {
    if (report.groups().isEmpty()) {
      return Stream.empty();
    }
    long heaviest =
        Math.max(1, report.shards().stream().mapToLong(Report.ShardRow::weight).max().orElse(0));
    List<String> lines = new ArrayList<>();
    lines.add(
        "Load of %s (%s)"
            .formatted(
                count(report.shards().size(), "shard"),
                requireNonNull(report.distribution()).label()));
    for (Report.ShardRow shard :
        report.shards().subList(0, Math.min(MOST_SHARDS, report.shards().size()))) {
      String bar = "#".repeat((int) Math.ceil((double) BAR * shard.weight() / heaviest));
      String time =
          shard.startMillis() == null || shard.endMillis() == null
              ? ""
              : String.format(
                  Locale.ROOT, "%8.1f s", (shard.endMillis() - shard.startMillis()) / 1e3);
      lines.add(
          "  shard %-3d %s%s %10s%s"
              .formatted(
                  shard.shard(),
                  bar,
                  " ".repeat(BAR - bar.length()),
                  Sizes.format(shard.inputBytes()),
                  time));
    }
    if (report.shards().size() > MOST_SHARDS) {
      lines.add(
          "  and %d more; --report lists them all".formatted(report.shards().size() - MOST_SHARDS));
    }
    lines.add("");
    return lines.stream();
  }

  private Stream<String> forecasts() {
    if (report.status() != Status.PLANNED) {
      return Stream.empty();
    }
    Stream<String> lines =
        report.forecasts().stream()
            .map(
                forecast ->
                    String.format(
                        Locale.ROOT,
                        "  %-17s about %.1f s, %.2f times the mean",
                        forecast.distribution().label(),
                        forecast.busiestShardMicros() / 1e6,
                        (double) forecast.busiestShardMicros()
                            / Math.max(1, forecast.meanShardMicros())));
    return Stream.of(Stream.of("Busiest shard under each distribution"), lines, Stream.of(""))
        .flatMap(Function.identity());
  }

  private String verdict() {
    Report.Totals totals = report.totals();
    String done =
        totals.filesRemoved() == 0
            ? "No data file was replaced."
            : "Replaced %s with %s."
                .formatted(
                    count(totals.filesRemoved(), "file"), count(totals.filesAdded(), "file"));
    return switch (report.status()) {
      case COMPACTED ->
          totals.filesRemoved() == 0 ? "Only the table's metadata was tidied. " + done : done;
      case NOTHING_TO_DO -> "Nothing to do, so nothing was committed.";
      case PLANNED -> "This was a dry run. Nothing was changed.";
      case REFUSED -> "Refused. Nothing was changed.";
      case CONFLICTED -> "Some groups lost to another writer, and a rerun is enough. " + done;
      case FAILED, RUNNING -> "Some of the work failed. " + done;
    };
  }

  private Stream<String> errors() {
    List<String> groups =
        report.groups().stream()
            .filter(piece -> piece.error() != null)
            .map(piece -> where(piece) + ": " + piece.error())
            .distinct()
            .toList();
    return Stream.of(
            report.tables().stream().flatMap(table -> Stream.ofNullable(table.error())),
            groups.stream().limit(MOST_ERRORS),
            groups.size() > MOST_ERRORS
                ? Stream.of(
                    "and %d more; --report lists them all".formatted(groups.size() - MOST_ERRORS))
                : Stream.<String>empty())
        .flatMap(Function.identity());
  }

  private static String where(Report.GroupRow piece) {
    return piece.table()
        + (piece.partition().isEmpty() ? "" : " " + piece.partition())
        + (piece.bucket() == null ? "" : " bucket " + piece.bucket());
  }

  private static String files(Report.Files files) {
    return count(files.files(), "file") + ", " + Sizes.format(files.bytes());
  }

  private static String count(long number, String noun) {
    return String.format(Locale.ROOT, "%,d %s%s", number, noun, number == 1 ? "" : "s");
  }
}
