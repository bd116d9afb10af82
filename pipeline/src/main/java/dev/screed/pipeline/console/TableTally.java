package dev.screed.pipeline.console;

import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;

import dev.screed.pipeline.outcome.TableStory;
import dev.screed.report.Report;
import java.util.Locale;
import java.util.StringJoiner;
import java.util.TreeMap;

/** The total of a run of many tables, such as "95 compacted, 2 failed, 23 healthy". */
public final class TableTally {
  private TableTally() {}

  public static String of(Report report) {
    StringJoiner total = new StringJoiner(", ").setEmptyValue("0 tables");
    TableStory.allOf(report).stream()
        .collect(groupingBy(TableStory::standing, TreeMap::new, counting()))
        .forEach(
            (standing, n) ->
                total.add(
                    part(
                        n,
                        switch (standing) {
                          case PLANNED -> "with work to do";
                          default -> standing.label();
                        })));
    if (!report.skippedTables().isEmpty()) {
      StringJoiner reasons = new StringJoiner(", ", "skipped (", ")");
      report.skippedTables().stream()
          .collect(groupingBy(Report.SkippedTable::reason, TreeMap::new, counting()))
          .forEach((reason, n) -> reasons.add(skipped(n, reason)));
      total.add(part(report.skippedTables().size(), reasons.toString()));
    }
    return total.toString();
  }

  private static String skipped(long number, String reason) {
    return switch (reason) {
      case "view" -> HumanText.count(number, "view");
      case "other-format" -> part(number, "of another format");
      case "unlisted" -> HumanText.count(number, "unlisted namespace");
      default -> part(number, reason);
    };
  }

  private static String part(long number, String words) {
    return String.format(Locale.ROOT, "%,d %s", number, words);
  }
}
