package dev.screed.transforms;

import dev.screed.report.Report;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a commit did to one table.
 *
 * @param removed the data files that left it
 */
record TableResult(
    int table,
    List<Row> rows,
    Report.Totals totals,
    Report.Files removed,
    Report.Files added,
    List<String> snapshotIds,
    List<String> warnings) {

  /** A piece's line in the report. */
  record Row(Report.GroupRow piece, @Nullable Effort effort) {}
}
