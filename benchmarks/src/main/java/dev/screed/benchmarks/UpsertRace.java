package dev.screed.benchmarks;

import dev.screed.benchmarks.harness.Checkpoint;
import dev.screed.benchmarks.harness.Programs;
import dev.screed.benchmarks.tables.IcebergEvents;
import dev.screed.benchmarks.tables.TableFolder;
import dev.screed.benchmarks.tables.UpsertedTable;
import dev.screed.table.TableRef;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.apache.commons.io.FileUtils;
import org.apache.iceberg.SnapshotSummary;

/**
 * Rids an {@link UpsertedTable} of its equality deletes, with {@code --mode=minor} and with Spark,
 * as whole processes. {@code --make} only makes the table.
 */
public final class UpsertRace {
  private static final double LEAST_SPEED = 8;
  private static final double MOST_WRITTEN = 0.05;
  private static final String TABLE = "lake.`iceberg-upserted`";
  private static final String DIGEST = "SELECT count(*), bit_xor(xxhash64(*)) FROM " + TABLE;
  private static final String QUERY =
      "SELECT count(*), sum(price) FROM " + TABLE + " WHERE type = 'purchase'";
  private static final String REWRITE =
      "CALL lake.system.rewrite_data_files(table => '"
          + TABLE
          + "', options => map('delete-file-threshold', '1', 'remove-dangling-deletes', 'true',"
          + " 'max-concurrent-file-group-rewrites', '5'))";

  /** The digest goes first, and so warms Spark up for the query. */
  private record Reading(List<String> answers, double querySeconds) {
    static Reading take() throws IOException, InterruptedException {
      Programs.Ended spark = Programs.spark(DIGEST, QUERY, QUERY);
      return new Reading(
          spark.lines().stream().filter(line -> !line.startsWith("seconds ")).toList(),
          spark.statementSeconds().get(2));
    }
  }

  private UpsertRace() {}

  public static void main(String[] args) throws Exception {
    TableRef table = UpsertedTable.table();
    if (TableFolder.onlyMake(args)) {
      return;
    }
    Programs.fetchSpark();
    Path folder = Path.of(table.name());
    long bytes =
        Long.parseLong(summaryOf(table).getOrDefault(SnapshotSummary.TOTAL_FILE_SIZE_PROP, ""));
    long stored = FileUtils.sizeOfDirectory(folder.toFile());
    Reading before = Reading.take();
    Programs.Ended spark;
    try (Checkpoint undo = new Checkpoint(table)) {
      Programs.warmUp(folder, List.of("spark"));
      spark = Programs.spark(REWRITE);
      checkNoEqualityDeletes("Spark", table);
    }
    try (Checkpoint undo = new Checkpoint(table)) {
      Programs.warmUp(folder, List.of());
      Programs.Ended screed = Programs.screed("--table=" + table.name(), "--mode=minor");
      checkNoEqualityDeletes("Screed", table);
      double written =
          (double) (FileUtils.sizeOfDirectory(folder.toFile()) - stored) / (double) bytes;
      Reading after = Reading.take();
      if (!after.answers.equals(before.answers)) {
        throw new IllegalStateException(
            "Spark read %s, and now reads %s".formatted(before.answers, after.answers));
      }
      double speed = spark.seconds() / screed.seconds();
      System.out.printf(
          Locale.ROOT,
          "Spark takes %.1f s and Screed %.1f s, which is %.2f times as fast (goal %.0f): %s%n"
              + "Screed writes %.1f%% of the table's bytes (goal under %.0f%%): %s%n"
              + "The query takes %.2f s before, and %.2f s after%n",
          spark.seconds(),
          screed.seconds(),
          speed,
          LEAST_SPEED,
          speed >= LEAST_SPEED ? "met" : "MISSED",
          100 * written,
          100 * MOST_WRITTEN,
          written < MOST_WRITTEN ? "met" : "MISSED",
          before.querySeconds,
          after.querySeconds);
    }
  }

  private static void checkNoEqualityDeletes(String who, TableRef table) {
    String left = summaryOf(table).get(SnapshotSummary.TOTAL_EQ_DELETES_PROP);
    if (!"0".equals(left)) {
      throw new IllegalStateException(who + " left " + left + " equality deletes.");
    }
  }

  private static Map<String, String> summaryOf(TableRef table) {
    return IcebergEvents.load(table).currentSnapshot().summary();
  }
}
