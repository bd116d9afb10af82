package dev.screed.benchmarks;

import static java.util.Objects.requireNonNullElse;

import dev.screed.report.Report;
import dev.screed.table.Distribution;
import dev.screed.table.TableRef;
import dev.screed.transforms.Compact;
import java.io.IOException;
import java.util.List;
import java.util.Locale;
import java.util.LongSummaryStatistics;
import java.util.function.UnaryOperator;

/** Each shard's thread CPU time, on 16 shards, under each distribution. */
public final class Balance {
  private static final int SHARDS = 16;
  private static final long TARGET = 4 << 20;

  private Balance() {}

  public static void main(String[] args) throws Exception {
    TableRef table = IcebergEvents.mixed();
    if (!Data.onlyMake(args)) {
      print(table, compact -> compact.withTargetFileSize(TARGET));
    }
  }

  static void print(TableRef table, UnaryOperator<Compact> settings) throws IOException {
    // Unmeasured, so that no shard is charged for the compiler's warm-up.
    Jobs.run(table, settings);
    for (Distribution distribution : Distribution.values()) {
      Report report =
          Jobs.run(
                  table,
                  compact ->
                      settings.apply(compact).withShards(SHARDS).withDistribution(distribution))
              .report();
      List<Long> millis =
          report.shards().stream().map(shard -> requireNonNullElse(shard.cpuMillis(), 0L)).toList();
      LongSummaryStatistics loads = millis.stream().mapToLong(Long::longValue).summaryStatistics();
      System.out.printf(
          Locale.ROOT,
          "%-17s busiest shard %.2f times the mean; CPU ms %s%n",
          distribution.label(),
          loads.getMax() / loads.getAverage(),
          millis);
    }
  }
}
