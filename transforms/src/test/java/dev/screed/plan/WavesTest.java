package dev.screed.plan;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.screed.model.GroupTraits;
import dev.screed.table.Distribution;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class WavesTest {
  private static List<GroupWeight> groups(int count, GroupTraits traits, Random random) {
    return IntStream.range(0, count)
        .mapToObj(
            i -> {
              long bytes = (long) (1000 * Math.exp(random.nextGaussian() / 2));
              return new GroupWeight(
                  Fixtures.group(i, 0, traits),
                  IntStream.range(0, 3)
                      .mapToObj(task -> new TaskWeight(task, 2, bytes, bytes, true))
                      .toList());
            })
        .toList();
  }

  private static Map<Integer, List<PiecePlacement>> waves(
      List<GroupWeight> groups, int shards, int most) {
    return Planner.plan(
            RewriteBudget.spend(groups, null, Fixtures.ONE_WAVE),
            shards,
            new Schedule(most, true, Long.MAX_VALUE, Long.MAX_VALUE, Map.of()),
            new DistributionChoice(Distribution.COST_AWARE, List.of()))
        .placements()
        .stream()
        .collect(Collectors.groupingBy(PiecePlacement::wave));
  }

  static List<GroupTraits> allTraits() {
    return List.of(
        GroupTraits.UNORDERED,
        GroupTraits.CLUSTERED,
        GroupTraits.ORDERED,
        GroupTraits.SORTED_RUNS,
        GroupTraits.DAMAGED);
  }

  @ParameterizedTest
  @MethodSource("allTraits")
  void wavesAreEvenAndEachIsBalancedOverTheShards(GroupTraits traits) {
    List<GroupWeight> groups = groups(2000, traits, new Random(1));
    double share = groups.stream().mapToLong(GroupWeight::bytes).sum() / 10.0;

    Map<Integer, List<PiecePlacement>> waves = waves(groups, 4, 10);

    assertThat(waves).containsOnlyKeys(0, 1, 2, 3, 4, 5, 6, 7, 8, 9);
    for (List<PiecePlacement> wave : waves.values()) {
      assertThat(
              wave.stream()
                  .collect(
                      Collectors.groupingBy(
                          PiecePlacement::shard, Collectors.summingDouble(PiecePlacement::weight)))
                  .values())
          .hasSize(4)
          .allSatisfy(load -> assertThat(load).isCloseTo(share / 4, withinPercentage(5)));
    }
    assertThat(
            waves.values().stream()
                .flatMap(wave -> wave.stream().map(PiecePlacement::group).distinct()))
        .containsExactlyInAnyOrderElementsOf(groups.stream().map(GroupWeight::group).toList());
  }

  @Test
  void waveIsNotClosedWhileAShardWouldIdle() {
    assertThat(waves(groups(8, GroupTraits.SORTED_RUNS, new Random(1)), 4, 10).values())
        .extracting(List::size)
        .containsExactly(4, 4);
  }

  @Test
  void groupsThatArePlacedWholeCountOnce() {
    assertThat(
            Waves.ofGroups(
                TableWork.of(groups(6, GroupTraits.UNORDERED, new Random(1))),
                10,
                3,
                Distribution.SIZE_AWARE_BATCH))
        .extracting(List::size)
        .containsExactly(3, 3);
  }
}
