package dev.screed.engine;

import dev.screed.model.FileCounts;
import dev.screed.report.Report;
import java.util.List;

/**
 * What a commit did to one table.
 *
 * @param removed the data files that left it
 */
public record TableResult(
    int table,
    List<Report.GroupRow> rows,
    List<WriterEffort> efforts,
    Report.Totals totals,
    Report.Files removed,
    Report.Files added,
    List<String> snapshotIds,
    List<String> warnings) {
  /** Orders a table's waves. */
  public long startMillis() {
    return efforts.stream().mapToLong(WriterEffort::startMillis).min().orElse(0);
  }

  /** Of one table's commits, in their order. */
  static TableResult sum(List<TableResult> all) {
    return new TableResult(
        all.get(0).table,
        all.stream().flatMap(one -> one.rows.stream()).toList(),
        all.stream().flatMap(one -> one.efforts.stream()).toList(),
        all.stream().map(TableResult::totals).reduce(RunReport.NO_TOTALS, RunReport::plus),
        all.stream().map(TableResult::removed).reduce(FileCounts.NONE, FileCounts::plus),
        all.stream().map(TableResult::added).reduce(FileCounts.NONE, FileCounts::plus),
        all.stream().flatMap(one -> one.snapshotIds.stream()).distinct().toList(),
        all.stream().flatMap(one -> one.warnings.stream()).distinct().toList());
  }
}
