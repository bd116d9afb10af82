package dev.screed.benchmarks;

import static java.util.Objects.requireNonNullElse;

import dev.screed.benchmarks.harness.Jobs;
import dev.screed.benchmarks.tables.IcebergEvents;
import dev.screed.benchmarks.tables.TableFolder;
import dev.screed.report.Report;
import dev.screed.table.Distribution;
import dev.screed.table.TableRef;
import dev.screed.transforms.Compact;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.LongSummaryStatistics;
import java.util.function.UnaryOperator;

/**
 * Each shard's planned load and thread CPU time, on 16 shards, under each distribution. One runs at
 * a time, so that none slows another.
 */
public final class Balance {
  private static final int SHARDS = 16;
  private static final int ROUNDS = 5;
  private static final long TARGET = 4 << 20;

  private Balance() {}

  public static void main(String[] args) throws Exception {
    TableRef table = IcebergEvents.mixed();
    if (!TableFolder.onlyMake(args)) {
      print(table, compact -> compact.withTargetFileSize(TARGET));
    }
  }

  static void print(TableRef table, UnaryOperator<Compact> settings) throws IOException {
    print(table, List.of(Distribution.values()), SHARDS, ROUNDS, settings);
  }

  static void print(
      TableRef table,
      List<Distribution> distributions,
      int shards,
      int rounds,
      UnaryOperator<Compact> settings)
      throws IOException {
    for (Distribution distribution : distributions) {
      UnaryOperator<Compact> spread =
          compact -> settings.apply(compact).withShards(shards).withDistribution(distribution);
      // This run is not measured, or the first shards would pay for code that is not yet compiled.
      Report.ForecastRow plan =
          Jobs.run(table, 1, spread).report().forecasts().stream()
              .filter(forecast -> forecast.distribution() == distribution)
              .findFirst()
              .orElseThrow();
      // The plan is the same every time, so a shard's least time is its work without the noise.
      long[] millis = new long[shards];
      Arrays.fill(millis, Long.MAX_VALUE);
      for (int round = 0; round < rounds; round++) {
        for (Report.ShardRow shard : Jobs.run(table, 1, spread).report().shards()) {
          millis[shard.shard()] =
              Math.min(millis[shard.shard()], requireNonNullElse(shard.cpuMillis(), 0L));
        }
      }
      LongSummaryStatistics loads = Arrays.stream(millis).summaryStatistics();
      System.out.printf(
          Locale.ROOT,
          "%-17s busiest shard %.2f times the mean as planned, %.2f as measured; CPU ms %s%n",
          distribution.label(),
          (double) plan.busiestShardMicros() / plan.meanShardMicros(),
          loads.getMax() / loads.getAverage(),
          Arrays.toString(millis));
    }
  }
}
