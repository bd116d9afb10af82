package dev.screed.plan;

import static dev.screed.plan.Fixtures.T;
import static dev.screed.plan.Fixtures.group;
import static dev.screed.plan.Fixtures.plan;
import static org.assertj.core.api.Assertions.assertThat;

import dev.screed.config.CompactionPolicy;
import dev.screed.config.Settings;
import dev.screed.model.Group;
import dev.screed.model.GroupTraits;
import dev.screed.model.KeyShare;
import dev.screed.model.LiveFile;
import dev.screed.model.Task;
import dev.screed.report.Report;
import dev.screed.serde.Bytes;
import dev.screed.table.DataFormat;
import dev.screed.table.Distribution;
import dev.screed.table.Mode;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.Random;
import java.util.function.BiFunction;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class PlannerTest {
  private static GroupWeight weighing(Group group, long... tasks) {
    return new GroupWeight(
        group,
        IntStream.range(0, tasks.length)
            .mapToObj(i -> new TaskWeight(i, 5, tasks[i], tasks[i], true))
            .toList());
  }

  @Test
  void sortedGroupWeighsMoreAndTakesOnlyIdleShardsAndABudgetTakesPartOfIt() {
    List<LiveFile> files = Fixtures.files(DoubleStream.generate(() -> 0.1).limit(80).toArray());
    Map<GroupTraits, GroupWeight> weights = new HashMap<>();
    for (GroupTraits traits : List.of(GroupTraits.UNORDERED, GroupTraits.CLUSTERED)) {
      Group group = Fixtures.group(0, 0, traits);
      weights.put(
          traits, GroupWeight.of(group, Fixtures.selector(Mode.FULL).select(group, files).tasks()));
    }
    GroupWeight sorted = weights.get(GroupTraits.CLUSTERED);

    Plan plan = Fixtures.plan(List.of(sorted), 4, Distribution.COST_AWARE);

    assertThat(sorted.micros()).isGreaterThan(weights.get(GroupTraits.UNORDERED).micros());
    assertThat(plan.placements()).extracting(PiecePlacement::shard).containsExactly(0, 1, 2, 3);
    assertThat(plan.placements().stream().mapToLong(PiecePlacement::bytes).sum())
        .isEqualTo(sorted.bytes());
    assertThat(Fixtures.plan(List.of(sorted), 40, Distribution.COST_AWARE).placements())
        .hasSameSizeAs(sorted.tasks());
    GroupWeight rival = weighing(group(1, 0, GroupTraits.ORDERED), sorted.micros() / 2);
    assertThat(Fixtures.plan(List.of(sorted, rival), 2, Distribution.COST_AWARE).placements())
        .hasSize(2);
    assertThat(
            RewriteBudget.spend(List.of(sorted), 3 * Fixtures.T, Fixtures.ONE_WAVE)
                .admitted()
                .get(0)
                .bytes())
        .isEqualTo(3 * Fixtures.T);
  }

  @Test
  void fourOnesAndAFourLoadTwoShardsEvenly() {
    long[] weights = {1, 1, 1, 1, 4};
    List<GroupWeight> groups =
        IntStream.range(0, 5)
            .mapToObj(i -> weighing(group(0, i, GroupTraits.UNORDERED), weights[i]))
            .toList();

    assertThat(plan(groups, 2, Distribution.SIZE_AWARE_BATCH).loads()).containsExactly(4, 4);
    assertThat(plan(groups, 2, Distribution.COST_AWARE).loads()).containsExactly(4, 4);
    assertThat(plan(groups, 2, Distribution.LINEAR).loads()).containsExactlyInAnyOrder(6, 2);
  }

  @ParameterizedTest
  @CsvSource({"7, 0, 2", "-7, 4, 1", "-2147483648, 0, 2", "2147483647, 2147483647, 4"})
  void linearIsThePartitionsHashPlusTheBucket(int hash, int bucket, int shard) {
    Group group =
        new Group(0, Bytes.EMPTY, "p", bucket, hash, GroupTraits.UNORDERED, DataFormat.PARQUET);

    assertThat(
            plan(List.of(weighing(group, 1)), 5, Distribution.LINEAR).placements().get(0).shard())
        .isEqualTo(shard);
  }

  @ParameterizedTest
  @EnumSource(Distribution.class)
  void everyTaskLandsOnOneShardAndThePlanIsRepeatable(Distribution distribution) {
    Random random = new Random(distribution.ordinal());
    for (int round = 0; round < 300; round++) {
      int shards = 1 + random.nextInt(40);
      List<GroupWeight> groups = new ArrayList<>();
      for (int i = random.nextInt(60); i > 0; i--) {
        // Few distinct weights, so that ties are common.
        groups.add(
            weighing(
                group(
                    i / 4,
                    i % 4,
                    List.of(GroupTraits.UNORDERED, GroupTraits.CLUSTERED, GroupTraits.ORDERED)
                        .get(random.nextInt(3))),
                random.longs(1 + random.nextInt(8), 1, 4).toArray()));
      }
      Plan plan = plan(groups, shards, distribution);

      for (GroupWeight group : groups) {
        List<PiecePlacement> own =
            plan.placements().stream()
                .filter(placement -> placement.group().equals(group.group()))
                .toList();
        boolean sharesASort =
            distribution == Distribution.COST_AWARE
                && group.group().traits().isDividedBySortOrder();
        if (sharesASort) {
          assertThat(own).extracting(PiecePlacement::shard).doesNotHaveDuplicates();
          assertThat(own)
              .allMatch(one -> one.firstTask() == 0 && one.endTask() == group.tasks().size());
          own = own.subList(0, 1);
        }
        assertThat(
                own.stream()
                    .flatMap(
                        placement ->
                            IntStream.range(placement.firstTask(), placement.endTask()).boxed()))
            .isEqualTo(IntStream.range(0, group.tasks().size()).boxed().toList());
        assertThat(own).allMatch(placement -> placement.shard() >= 0 && placement.shard() < shards);
        if (distribution != Distribution.COST_AWARE || !group.group().traits().isDividedByTasks()) {
          assertThat(own).hasSize(1);
        }
      }
      Collections.shuffle(groups, random);
      assertThat(plan(groups, shards, distribution)).isEqualTo(plan);
    }
  }

  /** Group sizes in targets, by the group's rank. */
  enum Skew {
    UNIFORM((random, rank) -> 3.3),
    LOG_NORMAL((random, rank) -> 2 * Math.exp(random.nextGaussian())),
    ZIPF((random, rank) -> 600.0 / rank),
    ONE_GIANT((random, rank) -> rank == 1 ? 4000.0 : 0.3);

    final transient BiFunction<Random, Integer, Double> size;

    Skew(BiFunction<Random, Integer, Double> size) {
      this.size = size;
    }
  }

  /** From files through selection and weighing, as a run does it. */
  @ParameterizedTest
  @EnumSource(Skew.class)
  void heaviestShardIsWithinOneTargetFileOfTheMean(Skew skew) {
    Random random = new Random(skew.ordinal());
    List<GroupWeight> groups = new ArrayList<>();
    for (int rank = 1; rank <= 2560; rank++) {
      Group group = group(rank, 0, GroupTraits.UNORDERED);
      List<LiveFile> files =
          Fixtures.files(
              DoubleStream.generate(() -> 0.1)
                  .limit(2 + (long) (10 * skew.size.apply(random, rank)))
                  .toArray());
      groups.add(GroupWeight.of(group, Fixtures.selector(Mode.FULL).select(group, files).tasks()));
    }
    double oneTarget =
        CostModel.micros(
            Task.of(Fixtures.files(DoubleStream.generate(() -> 0.1).limit(10).toArray())));

    for (int shards : new int[] {8, 16, 50, 64, 100, 256, 777, 1024}) {
      LongSummaryStatistics loads =
          Arrays.stream(plan(groups, shards, Distribution.COST_AWARE).loads()).summaryStatistics();
      double mean = loads.getAverage();
      assertThat((double) loads.getMax())
          .as("%d shards", shards)
          .isLessThanOrEqualTo(oneTarget < 0.02 * mean ? 1.02 * mean : mean + oneTarget);
    }
  }

  @Test
  void bucketThatMustStayWholeIsNamedWhenItBoundsTheRun() {
    List<GroupWeight> groups =
        List.of(
            weighing(group(1, 3, GroupTraits.SORTED_RUNS), 90_000_000),
            weighing(group(2, 0, GroupTraits.SORTED_RUNS), 30_000_000));

    assertThat(plan(groups, 4, Distribution.COST_AWARE).warnings())
        .singleElement()
        .asString()
        .contains("p=1/bucket-3", "3.0 times");
    assertThat(plan(groups, 1, Distribution.COST_AWARE).warnings()).isEmpty();
    List<GroupWeight> tiny = List.of(weighing(group(1, 3, GroupTraits.SORTED_RUNS), 90_000));
    assertThat(plan(tiny, 4, Distribution.COST_AWARE).warnings()).isEmpty();
  }

  @Test
  void everyDistributionIsForecast() {
    Plan plan =
        plan(
            List.of(
                weighing(group(0, 0, GroupTraits.UNORDERED), 10, 10, 10),
                weighing(group(0, 2, GroupTraits.UNORDERED), 10)),
            2,
            Distribution.LINEAR);

    assertThat(plan.forecasts())
        .containsExactly(
            new Report.ForecastRow(Distribution.LINEAR, 40, 20, List.of(0L, 40L)),
            new Report.ForecastRow(Distribution.SIZE_AWARE_BATCH, 30, 20, List.of(30L, 10L)),
            new Report.ForecastRow(Distribution.COST_AWARE, 20, 20, List.of(20L, 20L)));
  }

  @Test
  void budgetTakesTheGreatestGainFirstAndNeverHalfAFile() {
    Group giant = group(0, 0, GroupTraits.UNORDERED);
    List<TaskWeight> tasks =
        List.of(
            new TaskWeight(0, 5, T, 1, true),
            new TaskWeight(1, 1, T, 1, false),
            new TaskWeight(2, 1, T, 1, true));
    GroupWeight tiny = weighing(group(1, 0, GroupTraits.UNORDERED), 10);

    RewriteBudget budget =
        RewriteBudget.spend(
            List.of(new GroupWeight(giant, tasks), tiny), 2 * T + 10, Fixtures.ONE_WAVE);

    assertThat(budget.admitted())
        .containsExactly(tiny, new GroupWeight(giant, tasks.subList(0, 1)));
    assertThat(budget.deferred()).containsExactly(new RewriteBudget.Deferred(0, 2 * T, false));
  }

  @Test
  void sizeAwareFallsBackToLinearOutsideBatchFull() {
    Settings.Builder sizeAware = Settings.builder().distribution(Distribution.SIZE_AWARE_BATCH);

    assertThat(DistributionChoice.of(sizeAware.build(), List.of(), false))
        .isEqualTo(new DistributionChoice(Distribution.SIZE_AWARE_BATCH, List.of()));
    for (DistributionChoice choice :
        List.of(
            DistributionChoice.of(sizeAware.build(), List.of(), true),
            DistributionChoice.of(sizeAware.mode(Mode.MINOR).build(), List.of(), false))) {
      assertThat(choice.distribution()).isEqualTo(Distribution.LINEAR);
      assertThat(choice.warnings()).singleElement().asString().contains("linear is used");
    }
  }

  @Test
  void tablePropertyCountsWhenTheFlagIsAbsentAndTheTablesAgree() {
    Settings none = Settings.builder().build();
    CompactionPolicy linear =
        CompactionPolicy.of(none, Map.of("compaction.bucket-distribution-strategy", "linear"), T);
    CompactionPolicy sized =
        CompactionPolicy.of(
            none, Map.of("compaction.bucket-distribution-strategy", "size-aware-batch"), T);

    assertThat(DistributionChoice.of(none, List.of(linear, linear), false).distribution())
        .isEqualTo(Distribution.LINEAR);
    assertThat(DistributionChoice.of(none, List.of(linear, sized), false).distribution())
        .isEqualTo(Distribution.COST_AWARE);
    assertThat(
            DistributionChoice.of(
                    none.toBuilder().distribution(Distribution.LINEAR).build(),
                    List.of(sized),
                    false)
                .distribution())
        .isEqualTo(Distribution.LINEAR);
  }

  private static GroupWeight merge(int bucket, double targets, int slices) {
    Task task = Task.of(Fixtures.files(targets)).withKeys(KeyShare.allOf(slices));
    return GroupWeight.of(group(0, bucket, GroupTraits.SORTED_RUNS), List.of(task));
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 47})
  void hotBucketIsCutByKeysAndTheOthersStayWhole(int others) {
    List<GroupWeight> groups = new ArrayList<>(List.of(merge(0, 4, 128)));
    IntStream.rangeClosed(1, others).forEach(bucket -> groups.add(merge(bucket, 4.0 / others, 2)));

    Plan plan = plan(groups, 8, Distribution.COST_AWARE);

    LongSummaryStatistics loads = LongStream.of(plan.loads()).summaryStatistics();
    assertThat(loads.getMax() / loads.getAverage()).isLessThan(1.1);
    assertThat(plan.placements().size()).isBetween(others + 4, others + 10);
    assertThat(plan.warnings()).isEmpty();
    assertThat(plan(groups, 8, Distribution.SIZE_AWARE_BATCH).placements()).hasSameSizeAs(groups);
  }

  @Test
  void budgetTakesAllOfAMergeOrNone() {
    List<GroupWeight> hot = List.of(merge(0, 4, 128));

    assertThat(RewriteBudget.spend(hot, 4 * Fixtures.T - 1, Fixtures.ONE_WAVE).admitted())
        .isEmpty();
    assertThat(RewriteBudget.spend(hot, 4 * Fixtures.T, Fixtures.ONE_WAVE).admitted())
        .isEqualTo(hot);
  }
}
