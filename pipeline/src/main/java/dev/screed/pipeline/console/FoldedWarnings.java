package dev.screed.pipeline.console;

import dev.screed.report.Report;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** A report's warnings, with one for all the tables that have the same. */
public final class FoldedWarnings {
  private static final int MOST_NAMES = 3;

  private FoldedWarnings() {}

  public static List<String> of(Report report) {
    Set<String> names =
        report.tables().stream().map(Report.TableRow::table).collect(Collectors.toSet());
    Map<String, Set<String>> tablesByText = new LinkedHashMap<>();
    List<String> warnings = new ArrayList<>();
    for (String warning : report.warnings()) {
      int colon = warning.indexOf(": ");
      while (colon >= 0 && !names.contains(warning.substring(0, colon))) {
        colon = warning.indexOf(": ", colon + 1);
      }
      if (colon < 0) {
        warnings.add(warning);
      } else {
        tablesByText
            .computeIfAbsent(warning.substring(colon), text -> new LinkedHashSet<>())
            .add(warning.substring(0, colon));
      }
    }
    tablesByText.forEach((text, tables) -> warnings.add(some(tables) + text));
    return warnings;
  }

  private static String some(Set<String> tables) {
    String first = tables.stream().limit(MOST_NAMES).collect(Collectors.joining(", "));
    String more = tables.size() > MOST_NAMES ? " and others" : "";
    return tables.size() == 1
        ? first
        : "%s (%s%s)".formatted(HumanText.count(tables.size(), "table"), first, more);
  }
}
