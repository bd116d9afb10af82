package dev.screed.pipeline;

import dev.screed.pipeline.outcome.UnlistedPatterns;
import dev.screed.report.Report;
import dev.screed.table.TableRef;
import dev.screed.upkeep.TableVisit;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** What a repeated run remembers: each table's row from the last round that opened it. */
final class EarlierRounds {
  private final Map<String, Report.TableRow> rows = new HashMap<>();
  private final List<TableRef> given;

  EarlierRounds(List<TableRef> given) {
    this.given = given;
  }

  Collection<Report.TableRow> rows() {
    return rows.values();
  }

  void add(Report report) {
    // A dry run leaves all its work undone, so the next must look at every table again.
    if (report.dryRun()) {
      return;
    }
    Set<String> present =
        report.tables().stream().map(Report.TableRow::table).collect(Collectors.toSet());
    UnlistedPatterns unlisted = new UnlistedPatterns(given, report);
    rows.keySet().removeIf(table -> !present.contains(table) && !unlisted.mayHide(table));
    report.tables().stream()
        .filter(row -> row.watch() != null)
        .forEach(row -> rows.put(row.table(), TableVisit.worthKeeping(row)));
  }
}
