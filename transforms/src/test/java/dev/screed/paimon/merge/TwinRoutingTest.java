package dev.screed.paimon.merge;

import static org.assertj.core.api.Assertions.assertThat;

import dev.screed.engine.InlineRun;
import dev.screed.paimon.PaimonTable;
import dev.screed.paimon.PaimonsJob;
import dev.screed.paimon.PostponedWriter;
import dev.screed.report.Status;
import dev.screed.table.Mode;
import dev.screed.testing.Corpus;
import dev.screed.transforms.Compact;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.stream.LongStream;
import org.apache.paimon.data.BinaryRow;
import org.apache.paimon.schema.Schema;
import org.apache.paimon.table.PostponeUtils;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Holds Screed's routing of drawn tables with postponed buckets against Paimon's. The properties
 * are those of {@link TwinMergeTest}.
 */
class TwinRoutingTest {
  private static final int ROUNDS = 3;

  static LongStream seeds() {
    long first = Long.getLong("screed.seeds.from", 0);
    Long only = Long.getLong("screed.seed");
    return only == null
        ? LongStream.range(first, first + Long.getLong("screed.seeds", 7))
        : LongStream.of(only);
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void givesTheRowsAndChangelogOfPaimonsJobAndTakesTurnsWithIt(long seed, @TempDir Path folder)
      throws Exception {
    Random random = new Random(new SplittableRandom(seed).nextLong());
    TwinDraw.Table drawn = new TwinDraw(seed, random).table();
    TwinChanges changes = new TwinChanges(drawn, random);
    PaimonTable table = create(folder.resolve("table"), drawn, random);
    PostponedWriter writer = new PostponedWriter(table, 0);
    writer.commit(changes.firstLoad());
    int paimonsTurn = random.nextInt(ROUNDS);

    for (int round = 0; round < ROUNDS; round++) {
      for (int commits = random.nextInt(1, 4); commits > 0; commits--) {
        writer.commit(changes.commit());
      }
      if (round == paimonsTurn) {
        routeWithPaimon(table);
        continue;
      }
      PaimonTable twin =
          new PaimonTable(Corpus.copy(table.folder(), folder.resolve("twin" + round)));
      long before = table.latest().id();
      // Paimon's job only makes minor merges, and what a fold or this changelog gives depends on
      // that.
      boolean anyMode = !drawn.folds() && drawn.duty() != TwinDraw.Duty.FULL_CHANGELOG;
      Compact compact =
          table
              .compact()
              .withMode(anyMode && random.nextBoolean() ? Mode.FULL : Mode.MINOR)
              .withFastPaths(random.nextInt(4) > 0)
              .withVerify(anyMode);

      InlineRun.Rows report = InlineRun.onShards(compact, random.nextInt(1, 5));
      routeWithPaimon(twin);

      String story = "round %d of %s".formatted(round, drawn);
      assertThat(InlineRun.Ending.of(report.table(), report.pieces()).errors()).as(story).isEmpty();
      assertThat(table.entries()).as(story).noneMatch(entry -> entry.bucket() < 0);
      assertThat(bucketsOf(table)).as(story).isEqualTo(bucketsOf(twin));
      TwinReading ours = new TwinReading(table);
      TwinReading theirs = new TwinReading(twin);
      ours.checkLevelsAreSortedRuns();
      TwinScenario.checkSame("rows in " + story, ours.rows(), theirs.rows());
      TwinScenario.checkSame(
          "changelogs in " + story, ours.changelogAfter(before), theirs.changelogAfter(before));
      assertThat(InlineRun.of(compact).status()).as(story).isEqualTo(Status.NOTHING_TO_DO);
    }
  }

  private static PaimonTable create(Path folder, TwinDraw.Table drawn, Random random)
      throws Exception {
    Map<String, String> options = new HashMap<>(drawn.options());
    options.putAll(drawn.laterOptions());
    // Rows would expire at other moments in the two tables.
    options.keySet().removeIf(key -> key.startsWith("record-level."));
    options.put("bucket", "-2");
    options.putAll(
        PaimonTable.options(
            List.of("postpone.default-bucket-num=3", "postpone.target-row-num-per-bucket=700", "")
                .get(random.nextInt(3))));
    Schema.Builder schema =
        Schema.newBuilder()
            .primaryKey(drawn.key())
            .partitionKeys(drawn.partitionKey())
            .options(options);
    drawn.columns().forEach(column -> schema.column(column.name(), column.type()));
    return PaimonTable.create(folder, schema);
  }

  private static void routeWithPaimon(PaimonTable table) throws Exception {
    if (PaimonsJob.WANTED) {
      PaimonsJob.compact(table, Mode.MINOR);
    } else {
      PostponedWriter.routeWithPaimon(table);
    }
  }

  private static Map<BinaryRow, Integer> bucketsOf(PaimonTable table) {
    return PostponeUtils.getKnownNumBuckets(table.load());
  }
}
