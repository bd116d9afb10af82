package dev.screed.paimon.merge;

import static org.assertj.core.api.Assertions.assertThat;

import dev.screed.report.Report;
import dev.screed.table.Mode;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import org.apache.paimon.utils.FileIOUtils;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Holds Screed's merge of drawn primary-key tables against Paimon's. {@code -Dscreed.seeds=N} plays
 * that many, counting up from {@code -Dscreed.seeds.from}, and {@code -Dscreed.seed=N} plays one.
 */
class TwinMergeTest {
  private static final int USUAL_SEEDS = 12;
  private static final @Nullable Long ONLY_SEED = Long.getLong("screed.seed");
  private static final long FIRST_SEED = Long.getLong("screed.seeds.from", 0);
  private static final long SEEDS = Long.getLong("screed.seeds", USUAL_SEEDS);

  @Test
  void mergeByColumnsGivesTheRowsAndChangelogOfPaimonsOwnCompaction(@TempDir Path folder)
      throws IOException {
    long[] seeds =
        ONLY_SEED == null
            ? LongStream.range(FIRST_SEED, FIRST_SEED + SEEDS).toArray()
            : new long[] {ONLY_SEED};
    List<TwinScenario.Run> runs = new ArrayList<>();
    List<Long> failed = new ArrayList<>();
    for (long seed : seeds) {
      TwinScenario scenario = new TwinScenario(seed);
      Path tables = folder.resolve("seed" + seed);
      try {
        runs.addAll(scenario.play(tables));
      } catch (Exception | AssertionError e) {
        failed.add(seed);
        System.out.printf("-Dscreed.seed=%d: %s%n", seed, scenario);
        e.printStackTrace(System.out);
      }
      FileIOUtils.deleteDirectory(tables.toFile());
    }

    Map<String, Long> paths =
        runs.stream()
            .flatMap(run -> run.pieces().stream())
            .collect(
                Collectors.groupingBy(
                    piece -> piece.rewritePath().label(), TreeMap::new, Collectors.counting()));
    long divided = runs.stream().filter(run -> dividesABucket(run.pieces())).count();
    System.out.printf(
        "%d runs, %d with a divided bucket; pieces %s%n", runs.size(), divided, paths);
    assertThat(failed).as("seeds that failed, as printed above").isEmpty();
    if (seeds.length >= USUAL_SEEDS) {
      assertThat(runs.stream().map(TwinScenario.Run::mode))
          .contains(Mode.MINOR, Mode.MAJOR, Mode.FULL);
      assertThat(runs).anyMatch(TwinScenario.Run::changelog).anyMatch(TwinScenario.Run::vectors);
      assertThat(paths).containsOnlyKeys("deduplicate", "fold", "promote");
      assertThat(divided).as("runs that divided a bucket").isPositive();
    }
  }

  private static boolean dividesABucket(List<Report.GroupRow> pieces) {
    return pieces.stream().map(piece -> piece.partition() + "/" + piece.bucket()).distinct().count()
        < pieces.size();
  }
}
