package dev.screed.pipeline.outcome;

import dev.screed.config.TablePattern;
import dev.screed.report.Report;
import dev.screed.spi.PassedOver;
import dev.screed.table.TableRef;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The patterns that a run could not list. Its report has a row for each, in place of the tables.
 */
public final class UnlistedPatterns {
  private final Set<String> texts;
  private final List<TablePattern> patterns;

  public UnlistedPatterns(List<TableRef> given, Report report) {
    Set<String> rows =
        report.tables().stream().map(Report.TableRow::table).collect(Collectors.toSet());
    texts =
        given.stream()
            .filter(TablePattern::isGivenBy)
            .map(TableRef::name)
            .filter(name -> rows.contains(name) || isWithoutTables(report))
            .collect(Collectors.toSet());
    Stream<String> namespaces =
        report.skippedTables().stream()
            .filter(one -> one.reason().equals(PassedOver.Why.UNLISTED.label()))
            .map(Report.SkippedTable::table);
    patterns = Stream.concat(texts.stream(), namespaces).map(TablePattern::new).toList();
  }

  public boolean isPattern(Report.TableRow row) {
    return texts.contains(row.table());
  }

  /** Whether a table that the report lacks may still exist. */
  public boolean mayHide(String table) {
    return patterns.stream().anyMatch(pattern -> pattern.matches(table));
  }

  private static boolean isWithoutTables(Report report) {
    return report.tables().isEmpty() && report.status().exitCode() != 0;
  }
}
