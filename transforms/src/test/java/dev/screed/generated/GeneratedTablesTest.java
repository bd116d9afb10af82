package dev.screed.generated;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.PrimitiveIterator;
import java.util.Random;
import java.util.stream.LongStream;
import org.apache.commons.io.FileUtils;
import org.assertj.core.util.Throwables;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Plays a few fixed seeds. {@code -Dscreed.seed=N} plays one, and {@code
 * -Dscreed.generated.seconds=N} plays new ones for that long, counting up from {@code
 * -Dscreed.generated.from} or from a random one.
 */
class GeneratedTablesTest {
  /** Between them they take every rewrite path. Any change to the draws needs a new choice. */
  private static final long[] FIXED_SEEDS = {4, 6, 9, 16, 40, 298};

  private static final @Nullable Long ONLY_SEED = Long.getLong("screed.seed");
  private static final @Nullable Long SECONDS = Long.getLong("screed.generated.seconds");

  @Test
  void everyTableReadsAsItsModelAfterCompaction(@TempDir Path folder) throws IOException {
    Coverage coverage = new Coverage();
    List<Long> failed = new ArrayList<>();
    int played = 0;
    for (PrimitiveIterator.OfLong seeds = seeds().iterator(); seeds.hasNext(); played++) {
      long seed = seeds.nextLong();
      Path tables = Files.createDirectory(folder.resolve("seed" + seed));
      List<String> differences = play(seed, tables, coverage);
      differences.forEach(System.out::println);
      if (!differences.isEmpty()) {
        failed.add(seed);
      }
      FileUtils.deleteDirectory(tables.toFile());
    }
    System.out.printf("Generated %d seeds: %s%n", played, coverage);

    assertThat(failed).as("seeds that differ, as printed above").isEmpty();
    if (ONLY_SEED == null) {
      coverage.assertComplete();
    }
  }

  private static LongStream seeds() {
    if (ONLY_SEED != null) {
      return LongStream.of(ONLY_SEED);
    } else if (SECONDS == null) {
      return LongStream.of(FIXED_SEEDS);
    }
    long first = Long.getLong("screed.generated.from", new Random().nextLong(1L << 40));
    Instant end = Instant.now().plusSeconds(SECONDS);
    System.out.println("Generating from seed " + first);
    // With the fixed ones first, a slow machine covers every path too.
    return LongStream.concat(
        LongStream.of(FIXED_SEEDS),
        LongStream.iterate(first, seed -> Instant.now().isBefore(end), seed -> seed + 1));
  }

  private static List<String> play(long seed, Path folder, Coverage coverage) {
    try {
      return new Scenario(seed, coverage).play(folder);
    } catch (Exception e) {
      return List.of("-Dscreed.seed=%d: %s".formatted(seed, Throwables.getStackTrace(e)));
    }
  }
}
