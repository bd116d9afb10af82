package dev.screed.plan;

import static java.util.Objects.requireNonNull;

import dev.screed.model.Group;
import dev.screed.report.Report;
import dev.screed.table.Distribution;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Assigns groups to shards. Ties break by key, so the same groups always give the same plan. */
public final class Planner {
  static final Comparator<PiecePlacement> BY_GROUP_AND_TASK =
      (one, other) -> {
        int order = one.group().compareTo(other.group());
        order = order != 0 ? order : Integer.compare(one.firstTask(), other.firstTask());
        return order != 0 ? order : Integer.compare(one.shard(), other.shard());
      };

  private static final double NOTICEABLE = 1.1;

  private static final int SLICES_IN_A_LIMIT = 50;

  /** In microseconds. A shorter wait is lost in the time that a run takes to start. */
  private static final long WORTH_A_WARNING = 1_000_000;

  private Planner() {}

  public static Plan plan(
      RewriteBudget work, int shards, Schedule schedule, DistributionChoice choice) {
    List<GroupWeight> groups = work.admitted();
    List<TableWork> tables = TableWork.inOrder(groups, schedule);
    Set<Integer> smallIfCostAware = TableWork.small(tables, shards, schedule);

    List<PiecePlacement> chosen = new ArrayList<>();
    List<Report.ForecastRow> forecasts = new ArrayList<>();
    for (Distribution distribution : Distribution.values()) {
      Set<Integer> small = distribution == Distribution.COST_AWARE ? smallIfCostAware : Set.of();
      List<List<GroupWeight>> waves =
          schedule.splitsTables()
              ? Waves.ofGroups(tables, schedule.mostWaves(), shards, distribution)
              : Waves.ofTables(tables, small, schedule.mostWaves(), shards);
      long[] micros = new long[shards];
      for (int wave = 0; wave < waves.size(); wave++) {
        ShardPacking packing = new ShardPacking(waves.get(wave), small, wave, shards, distribution);
        Arrays.setAll(micros, shard -> micros[shard] + packing.micros(shard));
        if (distribution == choice.distribution()) {
          chosen.addAll(packing.placements());
        }
      }
      List<Long> each = Arrays.stream(micros).boxed().toList();
      long mean = Arrays.stream(micros).sum() / shards;
      forecasts.add(new Report.ForecastRow(distribution, Collections.max(each), mean, each));
    }
    List<String> warnings = new ArrayList<>(choice.warnings());
    bounding(groups, shards).ifPresent(warnings::add);
    if (groups.isEmpty() && !work.deferred().isEmpty()) {
      warnings.add(
          "No work fits in withMaxRewriteBytes(). Raise it to about one target file at"
              + " least, or to a whole bucket on a bucketed table, or to a whole partition if"
              + " the table is postponed or clustered incrementally.");
    }
    List<PiecePlacement> placements =
        (schedule.hasLimit() ? slices(chosen, groups, schedule) : chosen)
            .stream().sorted(BY_GROUP_AND_TASK).toList();
    tooLong(placements, groups, schedule).ifPresent(warnings::add);
    return new Plan(
        choice.distribution(),
        shards,
        placements,
        commits(placements, schedule),
        turns(tables, placements),
        work.deferred(),
        forecasts,
        warnings);
  }

  /** Cuts long pieces where a file ends, so that a time limit loses little of what was begun. */
  private static List<PiecePlacement> slices(
      List<PiecePlacement> placements, List<GroupWeight> groups, Schedule schedule) {
    Map<Group, GroupWeight> weights = byGroup(groups);
    List<PiecePlacement> slices = new ArrayList<>();
    for (PiecePlacement at : placements) {
      if (!at.group().traits().isDividedByTasks()) {
        slices.add(at);
        continue;
      }
      GroupWeight group = requireNonNull(weights.get(at.group()));
      long whole = Math.max(1, group.micros(at.firstTask(), at.endTask()));
      long micros = 0;
      for (int first = at.firstTask(), end = first + 1; end <= at.endTask(); end++) {
        TaskWeight last = group.tasks().get(end - 1);
        micros += last.micros();
        if (end == at.endTask()
            || (last.endsFile() && micros >= schedule.limitMicros() / SLICES_IN_A_LIMIT)) {
          long weight = Math.round((double) at.weight() * (double) micros / (double) whole);
          slices.add(
              new PiecePlacement(
                  at.group(),
                  first,
                  end,
                  at.wave(),
                  at.shard(),
                  weight,
                  group.bytes(first, end),
                  group.files(first, end)));
          first = end;
          micros = 0;
        }
      }
    }
    return slices;
  }

  private static Optional<String> tooLong(
      List<PiecePlacement> placements, List<GroupWeight> groups, Schedule schedule) {
    if (!schedule.hasLimit()) {
      return Optional.empty();
    }
    Map<Group, GroupWeight> weights = byGroup(groups);
    Map<Group, Long> pieces =
        placements.stream()
            .collect(Collectors.groupingBy(PiecePlacement::group, Collectors.counting()));
    ToLongFunction<PiecePlacement> micros =
        at -> {
          long tasks = requireNonNull(weights.get(at.group())).micros(at.firstTask(), at.endTask());
          return at.group().traits().isDividedBySortOrder()
              ? CostModel.microsOfEach(tasks, requireNonNull(pieces.get(at.group())).intValue())
              : tasks;
        };
    return placements.stream()
        .filter(at -> micros.applyAsLong(at) > schedule.limitMicros() / 10 * 9)
        .max(Comparator.comparingLong(micros))
        .map(
            at ->
                "Some work cannot be divided, and takes longer than withMaxDuration() allows, so no such run will do it: %s needs about %d s. Give one run more time, or more shards."
                    .formatted(
                        at.group().label().isEmpty() ? "a table's only group" : at.group().label(),
                        1 + micros.applyAsLong(at) / 1_000_000));
  }

  private static Map<Group, GroupWeight> byGroup(List<GroupWeight> groups) {
    return groups.stream().collect(Collectors.toMap(GroupWeight::group, group -> group));
  }

  /**
   * Neighbouring partitions commit together, since they tend to share manifests. A table's
   * conversions of deletes go last and all at once, so that no file holds an equality delete back.
   */
  private static List<Integer> commits(List<PiecePlacement> placements, Schedule schedule) {
    List<Integer> commits = new ArrayList<>(placements.size());
    int[] number = new int[schedule.mostWaves()];
    long[] files = new long[schedule.mostWaves()];
    Group before = null;
    for (PiecePlacement at : placements) {
      if (before != null && before.table() != at.group().table()) {
        Arrays.fill(number, 0);
        Arrays.fill(files, 0);
      }
      int wave = at.wave();
      if (at.group().traits().rewritesRows()) {
        if (files[wave] > 0
            && files[wave] + at.files() > schedule.filesInACommit()
            && !at.group().equals(before)) {
          number[wave]++;
          files[wave] = 0;
        }
        files[wave] += at.files();
        commits.add(number[wave]);
      } else {
        commits.add(Integer.MAX_VALUE);
      }
      before = at.group();
    }
    return commits;
  }

  private static List<Plan.Turn> turns(List<TableWork> inOrder, List<PiecePlacement> placements) {
    Map<Integer, Set<List<Integer>>> writers = new HashMap<>();
    placements.forEach(
        at ->
            writers
                .computeIfAbsent(at.group().table(), table -> new HashSet<>())
                .add(List.of(at.wave(), at.shard())));
    return IntStream.range(0, inOrder.size())
        .mapToObj(
            rank -> {
              int table = inOrder.get(rank).table();
              return new Plan.Turn(table, rank, requireNonNull(writers.get(table)).size() == 1);
            })
        .sorted(Comparator.comparingInt(Plan.Turn::table))
        .toList();
  }

  /** Says so if a bucket that must have one writer is well over a shard's share. */
  private static Optional<String> bounding(List<GroupWeight> groups, int shards) {
    double mean = (double) groups.stream().mapToLong(GroupWeight::micros).sum() / shards;
    return groups.stream()
        .filter(group -> !group.isDivisible() && !group.group().traits().sortsRows())
        .filter(group -> group.micros() > Math.max(WORTH_A_WARNING, NOTICEABLE * mean))
        .max(
            Comparator.<GroupWeight>comparingLong(GroupWeight::micros)
                .thenComparing(GroupWeight::group))
        .map(
            worst ->
                String.format(
                    Locale.ROOT,
                    "The bucket %s bounds this run: it must have one writer, and is %.1f times a"
                        + " shard's share. More shards will not help; more buckets would.",
                    worst.group().label(),
                    worst.micros() / mean));
  }
}
