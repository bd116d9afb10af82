package dev.screed.plan;

import dev.screed.table.FilePart;
import dev.screed.table.LiveDelete;
import dev.screed.table.LiveFile;
import dev.screed.table.RewritePath;
import dev.screed.table.Task;
import java.util.HashSet;
import java.util.Set;

/**
 * Estimates a task's time in microseconds. docs/performance.md says how the constants are fitted.
 */
public final class CostModel {
  private static final double PER_FILE = 1500;
  private static final double PER_DELETE_FILE = 2000;
  private static final double PER_DELETE = 0.3;

  /** Reading a row's key and looking it up among the equality deletes. */
  private static final double PER_KEY_LOOKUP = 0.15;

  private record Rate(double perByte, double perRow) {}

  private CostModel() {}

  public static long micros(Task task) {
    double micros = 0;
    Set<LiveDelete> deletes = new HashSet<>();
    for (FilePart part : task.parts()) {
      LiveFile file = part.file();
      Rate rate = rate(file.path());
      double lookup = file.deletes().stream().anyMatch(LiveDelete::byKey) ? PER_KEY_LOOKUP : 0;
      micros +=
          PER_FILE
              + part.bytes() * rate.perByte
              + part.shareOf(file.rows()) * (rate.perRow + lookup);
      deletes.addAll(file.deletes());
    }
    long deleteRows = deletes.stream().mapToLong(LiveDelete::rows).sum();
    return Math.round(micros + deletes.size() * PER_DELETE_FILE + deleteRows * PER_DELETE);
  }

  private static Rate rate(RewritePath path) {
    return switch (path) {
      case SPLICE -> new Rate(0.002, 0.05);
      case TRANSCODE -> new Rate(0.008, 0.15);
      case RECODE -> new Rate(0.01, 0.1);
      case ROWS -> new Rate(0.02, 0.8);
    };
  }
}
