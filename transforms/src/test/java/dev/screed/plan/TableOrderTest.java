package dev.screed.plan;

import static org.assertj.core.api.Assertions.assertThat;

import dev.screed.model.Group;
import dev.screed.model.GroupTraits;
import dev.screed.model.LiveFile;
import dev.screed.model.Selection;
import dev.screed.model.Task;
import dev.screed.serde.Bytes;
import dev.screed.table.DataFormat;
import dev.screed.table.Distribution;
import dev.screed.table.Reason;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** How the tables of one run share its waves, its shards and its time. */
class TableOrderTest {
  private static final long SECOND = 1_000_000;

  /** A group of tasks that take a second each. */
  private static GroupWeight group(
      int table, int partition, int seconds, int filesInATask, GroupTraits traits) {
    Group group =
        new Group(table, Bytes.EMPTY, "p=" + partition, 0, partition, traits, DataFormat.PARQUET);
    return new GroupWeight(
        group,
        IntStream.range(0, seconds)
            .mapToObj(task -> new TaskWeight(task, filesInATask, SECOND, SECOND, true))
            .toList());
  }

  private static Plan plan(List<GroupWeight> groups, int shards, Schedule schedule) {
    return Planner.plan(
        RewriteBudget.spend(groups, null, schedule),
        shards,
        schedule,
        new DistributionChoice(Distribution.COST_AWARE, List.of()));
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 3, 4, 5})
  void smallTablesHaveOneWriterLargeOnesOneWaveAndEachWaveIsLevel(int seed) {
    Random random = new Random(seed);
    List<GroupWeight> groups = new ArrayList<>();
    for (int table = 0; table < 300; table++) {
      for (int partition = 0; partition < 3; partition++) {
        groups.add(
            group(
                table,
                partition,
                table < 6 ? 100 + random.nextInt(200) : 1 + random.nextInt(2),
                2 + random.nextInt(50),
                GroupTraits.UNORDERED));
      }
    }

    Plan plan = plan(groups, 8, new Schedule(5, false, Long.MAX_VALUE, Long.MAX_VALUE, Map.of()));

    assertThat(plan.turns()).allMatch(turn -> turn.oneWriter() == turn.table() >= 6);
    Map<Integer, List<PiecePlacement>> waves =
        plan.placements().stream()
            .collect(
                Collectors.groupingBy(PiecePlacement::wave, TreeMap::new, Collectors.toList()));
    assertThat(waves).hasSizeBetween(3, 5);
    assertThat(
            waves.values().stream()
                .flatMap(
                    wave ->
                        wave.stream()
                            .map(at -> plan.turnOf(at.group().table()).rank())
                            .distinct()
                            .sorted()))
        .isSorted()
        .doesNotHaveDuplicates();
    long busiest =
        waves.values().stream()
            .mapToLong(
                wave ->
                    Collections.max(
                        wave.stream()
                            .collect(
                                Collectors.groupingBy(
                                    PiecePlacement::shard,
                                    Collectors.summingLong(PiecePlacement::weight)))
                            .values()))
            .sum();
    assertThat((double) busiest)
        .isLessThan(1.05 * (double) groups.stream().mapToLong(GroupWeight::micros).sum() / 8);
  }

  /** The small tables gain more, have the higher priority, and alone would fill every window. */
  @Test
  void largeTableGetsItsTurnBesideSmallOnesThatFillUpAgain() {
    Map<Integer, Schedule.Standing> standings = new HashMap<>();
    IntStream.rangeClosed(0, 15)
        .forEach(table -> standings.put(table, new Schedule.Standing(table == 0 ? 0 : 1, 0)));
    int left = 30;
    int runs = 0;
    while (left > 0 && ++runs < 100) {
      List<GroupWeight> groups =
          new ArrayList<>(List.of(group(0, 0, left, 2, GroupTraits.UNORDERED)));
      IntStream.rangeClosed(1, 15)
          .forEach(table -> groups.add(group(table, 0, 1, 50, GroupTraits.UNORDERED)));
      int seconds = 10;
      for (TableWork work :
          TableWork.inOrder(
              groups, new Schedule(5, false, seconds * SECOND, Long.MAX_VALUE, standings))) {
        int spent = Math.min(seconds, work.groups().get(0).tasks().size());
        if (spent > 0) {
          standings.put(work.table(), new Schedule.Standing(work.table() == 0 ? 0 : 1, runs));
          left -= work.table() == 0 ? spent : 0;
          seconds -= spent;
        }
      }
    }

    assertThat(runs).isLessThan(15);
  }

  @Test
  void timeLimitCutsAGroupIntoPiecesOrTakesItsFirstTasksAndNamesWhatCanNeverFit() {
    GroupWeight divisible = group(0, 0, 200, 2, GroupTraits.UNORDERED);
    GroupWeight ordered = group(1, 0, 200, 2, GroupTraits.ORDERED);
    GroupWeight tooLong =
        new GroupWeight(
            group(2, 7, 1, 2, GroupTraits.CLUSTERED).group(),
            List.of(new TaskWeight(0, 2, 1, 101 * SECOND, true)));

    Plan plan =
        plan(
            List.of(divisible, ordered, tooLong),
            2,
            new Schedule(5, false, 100 * SECOND, Long.MAX_VALUE, Map.of()));

    assertThat(plan.placements())
        .filteredOn(at -> at.group().table() == 0)
        .hasSizeGreaterThanOrEqualTo(100)
        .allMatch(at -> at.weight() <= 2 * SECOND);
    assertThat(plan.placements())
        .filteredOn(at -> at.group().table() == 1)
        .map(PiecePlacement::endTask)
        .containsExactly(40);
    assertThat(plan.deferred()).containsExactly(new RewriteBudget.Deferred(1, 160 * SECOND, false));
    assertThat(plan.warnings())
        .anyMatch(warning -> warning.contains("p=7") && warning.contains("withMaxDuration()"));
  }

  @Test
  void taskThatWouldTakeMuchOfTheLimitIsCutAndKeepsItsFilesInOrder() {
    List<LiveFile> files =
        IntStream.range(0, 101)
            .mapToObj(i -> Fixtures.file(i, DataFormat.AVRO, 8 << 20, 0, List.of()))
            .toList();
    Selection whole = new Selection(Reason.AVRO, List.of(Task.of(files)));
    Group group = Fixtures.group(0, 0, GroupTraits.ORDERED);
    long micros = CostModel.micros(whole.tasks().get(0));

    List<Task> tasks = ShortTasks.within(micros, group, whole).tasks();

    assertThat(tasks).allMatch(task -> CostModel.micros(task) < micros / 5);
    assertThat(tasks).flatMap(Task::parts).isEqualTo(whole.tasks().get(0).parts());
    assertThat(ShortTasks.within(1, group, whole).tasks()).hasSize(50);
    assertThat(ShortTasks.within(20 * micros, group, whole)).isEqualTo(whole);
  }
}
