package dev.screed.benchmarks;

import dev.screed.benchmarks.harness.Programs;
import dev.screed.benchmarks.tables.SortedEvents;
import dev.screed.benchmarks.tables.TableFolder;
import dev.screed.table.Distribution;
import java.util.List;
import java.util.Locale;

/**
 * Screed and Spark's {@code rewrite_data_files} sort the same table in turn, as whole processes.
 * The arguments are the number of groups and of rounds. With {@code --balance}, the table is sorted
 * on eight shards into files of 32 MB, as in {@link Balance}.
 */
public final class SortRace {
  private static final double LEAST_SPEED = 4;
  private static final int SHARDS = 8;

  private SortRace() {}

  public static void main(String[] args) throws Exception {
    int groups = Integer.parseInt(args[0]);
    int rounds = Integer.parseInt(args[1]);
    String name = "race" + groups;
    SortedEvents table = SortedEvents.of(name, 12_000_000, groups);
    if (TableFolder.onlyMake(args)) {
      return;
    } else if (List.of(args).contains("--balance")) {
      Balance.print(
          table.ref(),
          List.of(Distribution.COST_AWARE),
          SHARDS,
          rounds,
          compact -> compact.withTargetFileSize(32 << 20));
      return;
    }
    Programs.fetchPeers();
    for (int round = 0; round < rounds; round++) {
      Programs.warmUp(table.ref());
      Programs.Ended spark =
          Programs.spark(
              "CALL lake.system.rewrite_data_files(table => 'lake.sort_%s', strategy => 'sort')"
                  .formatted(name));
      SortedEvents.Result bySpark = table.checkAndUndo();
      Programs.warmUp(table.ref());
      Programs.Ended screed = Programs.screed("--table=" + table.ref().name());
      double speed = spark.seconds() / screed.seconds();
      System.out.printf(
          Locale.ROOT,
          "Spark %.1f s, %d MB peak, %s; Screed %.1f s, %d MB peak, %s; %.2f times as fast (goal"
              + " %.0f): %s%n",
          spark.seconds(),
          spark.peakBytes() >> 20,
          bySpark,
          screed.seconds(),
          screed.peakBytes() >> 20,
          table.checkAndUndo(),
          speed,
          LEAST_SPEED,
          speed >= LEAST_SPEED ? "met" : "MISSED");
    }
  }
}
