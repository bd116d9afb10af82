package dev.screed.plan;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.screed.model.Group;
import dev.screed.model.KeyShare;
import dev.screed.table.Distribution;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Spreads one wave's groups over the shards, by one distribution. */
final class ShardPacking {
  /** Under this much of a shard's share, a group is divided only to stop at the mean. */
  private static final double WHOLE_BELOW = 0.2;

  /**
   * A bucket is not cut for less than this much of a shard's share, since each cut costs a file.
   */
  private static final double WORTH_A_CUT = 0.04;

  /** A sort gets one more writer once it has work for this much of that writer's share. */
  private static final double WORTH_A_SORTER = 0.8;

  private record Load(long weight, int shard) {}

  private final PriorityQueue<Load> loads =
      new PriorityQueue<>(Comparator.comparingLong(Load::weight).thenComparingInt(Load::shard));
  private final List<PiecePlacement> placements = new ArrayList<>();
  private final long[] micros;
  private final int wave;

  /** Under cost-aware, each of the {@code small} tables goes to one shard. */
  ShardPacking(
      List<GroupWeight> groups,
      Set<Integer> small,
      int wave,
      int shards,
      Distribution distribution) {
    this.wave = wave;
    this.micros = new long[shards];
    IntStream.range(0, shards).forEach(shard -> loads.add(new Load(0, shard)));
    switch (distribution) {
      case LINEAR -> groups.forEach(group -> placeWhole(group, linearShard(group.group(), shards)));
      case SIZE_AWARE_BATCH ->
          GroupWeight.heaviestFirst(groups, GroupWeight::bytes)
              .forEach(group -> placeWhole(group, addToLightest(group.bytes())));
      case COST_AWARE -> byCost(groups, small);
    }
  }

  List<PiecePlacement> placements() {
    return placements;
  }

  long micros(int shard) {
    return micros[shard];
  }

  private static int linearShard(Group group, int shards) {
    // Paimon's channel computer takes the hash with no absolute value for the largest.
    int signed = group.partitionHash();
    int hash = signed == Integer.MIN_VALUE ? Integer.MAX_VALUE : Math.abs(signed);
    return Math.floorMod((long) (hash % shards) + requireNonNullElse(group.bucket(), 0), shards);
  }

  /**
   * Pours each group into the lightest shard, and what is left into the next. The coarsest work
   * goes first, so that finer work levels it. Work starts only on a shard at or below the mean, and
   * stops at the mean, so none ends more than a task, or a group that cannot be divided, above it.
   *
   * <p>A heavy group is spread wider than the estimates ask for. Every shard so gets a like mix of
   * work, and what the cost model has wrong about one sort, on this machine, is wrong for them all.
   * A merge is not: each of its writers opens all its files.
   */
  private void byCost(List<GroupWeight> groups, Set<Integer> small) {
    Map<Boolean, List<GroupWeight>> whole =
        groups.stream()
            .collect(Collectors.partitioningBy(group -> small.contains(group.group().table())));
    Queue<TableWork> tables =
        new PriorityQueue<>(
            Comparator.comparingLong(TableWork::micros)
                .reversed()
                .thenComparingInt(TableWork::table));
    tables.addAll(TableWork.of(requireNonNull(whole.get(true))));
    long total =
        groups.stream().mapToLong(GroupWeight::micros).sum()
            + tables.size() * TableWork.FIXED_MICROS;
    double mean = (double) total / micros.length;
    double meanSoFar = 0;
    for (GroupWeight group :
        GroupWeight.heaviestFirst(requireNonNull(whole.get(false)), GroupWeight::coarsestUnit)) {
      while (!tables.isEmpty() && tables.element().micros() >= group.coarsestUnit()) {
        meanSoFar += (double) placeTable(tables.remove()) / micros.length;
      }
      meanSoFar += (double) group.micros() / micros.length;
      int sorters = sortersFor(group, mean);
      if (sorters > 1) {
        placeSort(group, sorters);
        continue;
      }
      List<TaskWeight> tasks = group.tasks();
      for (int first = 0, end; first < tasks.size(); first = end) {
        long lightest = loads.element().weight;
        double level = Math.min(mean, Math.max(meanSoFar, lightest + mean * WHOLE_BELOW));
        double room =
            group.isDividedByKeys()
                ? roomForKeys(group, first, mean - lightest, mean)
                : group.isDivisible() ? level - lightest : Double.POSITIVE_INFINITY;
        long weight = tasks.get(first).micros();
        end = first + 1;
        while (end < tasks.size() && weight + tasks.get(end).micros() <= room) {
          weight += tasks.get(end++).micros();
        }
        place(group, first, end, addToLightest(weight), weight);
      }
    }
    while (!tables.isEmpty()) {
      placeTable(tables.remove());
    }
  }

  /** Another writer reads everything again, so a sort takes only shards that would be idle. */
  private int sortersFor(GroupWeight group, double mean) {
    int shares = (int) ((double) group.micros() / mean + 1 - WORTH_A_SORTER);
    if (shares < 2 || !group.group().traits().isDividedBySortOrder()) {
      return 1;
    }
    int idle = (int) loads.stream().filter(load -> load.weight == 0).count();
    return Math.min(Math.min(shares, idle), group.fullSizedShares());
  }

  private void placeSort(GroupWeight group, int sorters) {
    long each = CostModel.microsOfEach(group.micros(), sorters);
    for (int i = 0; i < sorters; i++) {
      int shard = addToLightest(each);
      KeyShare share = new KeyShare(i, i + 1, sorters);
      int tasks = group.tasks().size();
      placements.add(
          new PiecePlacement(
              group.group(),
              0,
              tasks,
              wave,
              shard,
              each,
              share.partOf(group.bytes()),
              share.partOf(group.files(0, tasks))));
      micros[shard] += each;
    }
  }

  private long placeTable(TableWork table) {
    int shard = addToLightest(table.micros());
    table.groups().forEach(group -> place(group, 0, group.tasks().size(), shard, group.micros()));
    return table.micros();
  }

  /** A merge ends at the slice nearest the mean, unless little of it would be left. */
  private static double roomForKeys(GroupWeight group, int first, double free, double mean) {
    double slice = (double) group.tasks().get(first).micros();
    double room = Math.max(free, KeyShare.FEWEST_SLICES * slice) + slice / 2;
    double left = group.micros(first, group.tasks().size()) - room;
    return left <= Math.max(mean * WORTH_A_CUT, (KeyShare.FEWEST_SLICES - 1) * slice)
        ? Double.POSITIVE_INFINITY
        : room;
  }

  private void placeWhole(GroupWeight group, int shard) {
    place(group, 0, group.tasks().size(), shard, group.bytes());
  }

  private void place(GroupWeight group, int first, int end, int shard, long weight) {
    PiecePlacement last = first == 0 ? null : placements.get(placements.size() - 1);
    int from = first;
    long total = weight;
    if (last != null && last.shard() == shard) {
      // One longer piece sizes its files better than two.
      placements.remove(placements.size() - 1);
      from = last.firstTask();
      total += last.weight();
    }
    placements.add(
        new PiecePlacement(
            group.group(),
            from,
            end,
            wave,
            shard,
            total,
            group.bytes(from, end),
            group.files(from, end)));
    micros[shard] += group.micros(first, end);
  }

  private int addToLightest(long weight) {
    Load lightest = loads.remove();
    loads.add(new Load(lightest.weight + weight, lightest.shard));
    return lightest.shard;
  }
}
