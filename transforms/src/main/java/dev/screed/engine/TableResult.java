package dev.screed.engine;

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
}
