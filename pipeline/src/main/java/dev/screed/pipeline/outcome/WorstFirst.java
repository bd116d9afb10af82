package dev.screed.pipeline.outcome;

import dev.screed.report.Report;
import java.util.Comparator;

/** The order of a health report's tables. */
public final class WorstFirst {
  /** To open a file costs a reader about as much as to read this many bytes. */
  private static final double BYTES_FOR_A_FILE = 4 << 20;

  private static final Comparator<Report.TableRow> ORDER =
      Comparator.comparing((Report.TableRow row) -> row.status().exitCode() == 0)
          .thenComparingDouble(row -> -waste(row))
          .thenComparing(Report.TableRow::table);

  private WorstFirst() {}

  /** Any other report stays as it is. */
  public static Report of(Report report) {
    if (!report.health()) {
      return report;
    }
    return new Report(
        report.reportVersion(),
        report.screedVersion(),
        report.runId(),
        report.status(),
        report.dryRun(),
        report.health(),
        report.stopped(),
        report.mode(),
        report.output(),
        report.startedAt(),
        report.finishedAt(),
        report.distribution(),
        report.forecasts(),
        report.warnings(),
        report.totals(),
        report.tables().stream().sorted(ORDER).toList(),
        report.skippedTables(),
        report.shards(),
        report.groups());
  }

  public static double deletedShare(Report.Health health) {
    return Math.min(1, (double) health.deletedRows() / Math.max(1, health.rows()));
  }

  /** The files, deleted rows and old snapshots that a run and an expiry would do away with. */
  private static double waste(Report.TableRow row) {
    Report.Health health = row.healthBefore();
    if (health == null) {
      return 0;
    }
    Report.Expired expired = row.expired();
    double byExpiry =
        expired == null ? 0 : BYTES_FOR_A_FILE * expired.snapshots() + expired.bytes();
    if (health.workFiles() == 0) {
      return byExpiry;
    }
    return byExpiry
        + BYTES_FOR_A_FILE * (health.workFiles() + health.deleteFiles())
        + deletedShare(health) * row.before().bytes();
  }
}
