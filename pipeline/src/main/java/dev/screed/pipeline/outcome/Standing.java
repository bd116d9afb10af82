package dev.screed.pipeline.outcome;

import dev.screed.report.Report;
import dev.screed.report.Status;
import dev.screed.table.Labelled;
import dev.screed.table.Outcome;
import java.util.List;

/** How a table or a run ended, in an operator's words, and in the order of a total. */
public enum Standing implements Labelled {
  COMPACTED,
  /** It had upkeep, and no data was rewritten. */
  MAINTAINED,
  PLANNED,
  /** It has work left, and no data was rewritten. */
  DEFERRED,
  CONFLICTED,
  FAILED,
  REFUSED,
  HEALTHY;

  public static Standing of(Report report) {
    return of(report.status(), report.tables(), report.groups());
  }

  static Standing of(Status status, List<Report.TableRow> tables, List<Report.GroupRow> groups) {
    return switch (status) {
      case COMPACTED -> {
        if (groups.stream().anyMatch(group -> group.outcome() == Outcome.COMMITTED)) {
          yield COMPACTED;
        }
        // Upkeep must not hide from the alert a table whose rewriting never gets its turn.
        yield tables.stream().anyMatch(table -> table.remainingBytes() > 0) ? DEFERRED : MAINTAINED;
      }
      // A budget that reaches none of a table's groups leaves it with nothing to do.
      case NOTHING_TO_DO ->
          tables.stream().anyMatch(Report.TableRow::workLeft) ? DEFERRED : HEALTHY;
      case PLANNED -> PLANNED;
      case DEFERRED -> DEFERRED;
      case CONFLICTED -> CONFLICTED;
      case FAILED, RUNNING -> FAILED;
      case REFUSED -> REFUSED;
    };
  }

  /** The status in words, where upkeep alone is not called a compaction. */
  public String wordsFor(Status status) {
    return status == Status.COMPACTED ? label() : status.label().replace('-', ' ');
  }

  public boolean isSuccess() {
    return this == COMPACTED || this == MAINTAINED || this == HEALTHY;
  }
}
