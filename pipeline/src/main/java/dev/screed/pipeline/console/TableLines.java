package dev.screed.pipeline.console;

import static dev.screed.pipeline.console.HumanText.count;
import static dev.screed.pipeline.console.ReportRemarks.groupCount;
import static dev.screed.pipeline.console.Terminal.Style.PLAIN;
import static dev.screed.pipeline.console.Terminal.Style.STRONG;

import dev.screed.config.ByteSizes;
import dev.screed.pipeline.outcome.Standing;
import dev.screed.pipeline.outcome.TableStory;
import dev.screed.report.Report;
import dev.screed.table.Outcome;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;
import org.apache.commons.lang3.StringUtils;

/** One line for each of a run's many tables that changed, failed or has work left. */
record TableLines(Report report, Terminal out) {
  /** One long name should not push every other line to the right. */
  private static final int WIDEST_NAME = 40;

  void print() {
    List<TableStory> tables =
        TableStory.allOf(report).stream()
            .filter(table -> table.standing() != Standing.HEALTHY)
            .toList();
    int width =
        tables.stream()
            .mapToInt(table -> table.row().table().length())
            .filter(length -> length <= WIDEST_NAME)
            .max()
            .orElse(0);
    for (TableStory table : tables) {
      String what = String.join("; ", parts(table));
      String standing = table.standing().label();
      out.line(
          ReportSummary.style(table.row().status()).of(standing),
          PLAIN.of(" ".repeat(Standing.CONFLICTED.label().length() + 1 - standing.length())),
          STRONG.of(StringUtils.rightPad(table.row().table(), what.isEmpty() ? 0 : width + 2)),
          PLAIN.of(what.isEmpty() || table.row().table().length() <= width ? what : "  " + what));
    }
  }

  private static List<String> parts(TableStory table) {
    Report.TableRow row = table.row();
    List<String> parts = new ArrayList<>();
    if (table.sum(Outcome.COMMITTED, Report.GroupRow::inputFiles) > 0) {
      long written = table.sum(Outcome.COMMITTED, Report.GroupRow::outputFiles);
      parts.add(read(table, Outcome.COMMITTED) + " into " + count(written, "file"));
    }
    if (table.converted(Outcome.COMMITTED) > 0) {
      parts.add("converted the deletes of " + count(table.converted(Outcome.COMMITTED), "file"));
    }
    if (table.sum(Outcome.PLANNED, Report.GroupRow::inputFiles) > 0) {
      parts.add("would rewrite " + read(table, Outcome.PLANNED));
    }
    if (table.converted(Outcome.PLANNED) > 0) {
      parts.add("would convert the deletes of " + count(table.converted(Outcome.PLANNED), "file"));
    }
    BiConsumer<Outcome, String> trouble =
        (outcome, words) -> {
          if (!table.groups(outcome).isEmpty()) {
            parts.add(groupCount(table.groups(outcome)) + " " + words);
          }
        };
    trouble.accept(Outcome.CONFLICTED, "lost to another writer");
    trouble.accept(Outcome.FAILED, "failed");
    trouble.accept(Outcome.UNKNOWN, "may or may not have committed");
    parts.addAll(UpkeepRemarks.inBrief(row.upkeep()));
    if (row.workLeft()) {
      parts.add(ReportRemarks.workLeft(row));
    }
    return parts;
  }

  private static String read(TableStory table, Outcome outcome) {
    return "%s (%s)"
        .formatted(
            count(table.sum(outcome, Report.GroupRow::inputFiles), "file"),
            ByteSizes.format(table.sum(outcome, Report.GroupRow::inputBytes)));
  }
}
