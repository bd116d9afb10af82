package dev.screed.plan;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.screed.table.Distribution;
import dev.screed.table.Group;
import dev.screed.table.Layout;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.PriorityQueue;
import java.util.function.Function;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Assigns groups to shards. Ties break by key, so the same groups always give the same plan. */
public final class Planner {
  static final Comparator<Placement> BY_GROUP_AND_TASK =
      Comparator.comparing(Placement::group).thenComparingInt(Placement::firstTask);

  private static final double NOTICEABLE = 1.1;

  private Planner() {}

  public static Plan plan(Budget work, int shards, DistributionChoice choice) {
    List<GroupWeight> groups = work.admitted();
    Map<Group, GroupWeight> byGroup =
        groups.stream().collect(Collectors.toMap(GroupWeight::group, Function.identity()));
    List<Placement> chosen = List.of();
    List<Forecast> forecasts = new ArrayList<>();
    for (Distribution distribution : Distribution.values()) {
      List<Placement> placements = place(groups, shards, distribution);
      long[] micros = new long[shards];
      for (Placement placement : placements) {
        micros[placement.shard()] +=
            requireNonNull(byGroup.get(placement.group()))
                .micros(placement.firstTask(), placement.endTask());
      }
      forecasts.add(
          new Forecast(
              distribution,
              Arrays.stream(micros).max().orElse(0),
              Arrays.stream(micros).sum() / shards));
      chosen = distribution == choice.distribution() ? placements : chosen;
    }
    List<String> warnings = new ArrayList<>(choice.warnings());
    boundingBucket(groups, shards).ifPresent(warnings::add);
    if (groups.isEmpty() && !work.deferred().isEmpty()) {
      warnings.add(
          "No piece of work fits in --maxRewriteBytes. Raise it to about one target file at least,"
              + " or to a whole bucket on a bucketed table.");
    }
    return new Plan(
        choice.distribution(),
        shards,
        chosen.stream().sorted(BY_GROUP_AND_TASK).toList(),
        work.deferred(),
        forecasts,
        warnings);
  }

  private static List<Placement> place(
      List<GroupWeight> groups, int shards, Distribution distribution) {
    return switch (distribution) {
      case LINEAR -> linear(groups, shards);
      case SIZE_AWARE_BATCH -> byBytes(groups, shards);
      case COST_AWARE -> byCost(groups, shards);
    };
  }

  /** Says so if a group that must have one writer is well over a shard's share. */
  private static Optional<String> boundingBucket(List<GroupWeight> groups, int shards) {
    double mean = (double) groups.stream().mapToLong(GroupWeight::micros).sum() / shards;
    return groups.stream()
        .filter(group -> !isDivisible(group) && group.micros() > NOTICEABLE * mean)
        .max(
            Comparator.comparingLong((GroupWeight group) -> group.micros())
                .thenComparing(GroupWeight::group))
        .map(
            heaviest ->
                String.format(
                    Locale.ROOT,
                    "The bucket %s bounds this run: it must have one writer, and is %.1f times a"
                        + " shard's share. More shards will not help; more buckets would.",
                    heaviest.group().label(),
                    heaviest.micros() / mean));
  }

  private static List<Placement> linear(List<GroupWeight> groups, int shards) {
    return groups.stream()
        .map(weight -> whole(weight, linearShard(weight.group(), shards), weight.bytes()))
        .toList();
  }

  private static int linearShard(Group group, int shards) {
    // Paimon's channel computer takes the hash with no absolute value for the largest.
    int hash =
        group.partitionHash() == Integer.MIN_VALUE
            ? Integer.MAX_VALUE
            : Math.abs(group.partitionHash());
    return Math.floorMod((long) (hash % shards) + requireNonNullElse(group.bucket(), 0), shards);
  }

  private static List<Placement> byBytes(List<GroupWeight> groups, int shards) {
    Loads loads = new Loads(shards);
    List<Placement> placements = new ArrayList<>();
    for (GroupWeight group : heaviestFirst(groups, GroupWeight::bytes)) {
      long weight = group.bytes();
      placements.add(whole(group, loads.addToLightest(weight), weight));
    }
    return placements;
  }

  /**
   * Pours each group into the lightest shard, up to the mean, and what is left into the next. The
   * coarsest work goes first, so that finer work levels it. Work starts only on a shard at or below
   * the mean, so none ends more than a task, or a group that cannot be divided, above it.
   */
  private static List<Placement> byCost(List<GroupWeight> groups, int shards) {
    double mean = (double) groups.stream().mapToLong(GroupWeight::micros).sum() / shards;
    Loads loads = new Loads(shards);
    List<Placement> placements = new ArrayList<>();
    for (GroupWeight group : heaviestFirst(groups, Planner::coarsestUnit)) {
      List<TaskWeight> tasks = group.tasks();
      for (int first = 0, end; first < tasks.size(); first = end) {
        double room = isDivisible(group) ? mean - loads.lightest() : Double.POSITIVE_INFINITY;
        long weight = tasks.get(first).micros();
        for (end = first + 1;
            end < tasks.size() && weight + tasks.get(end).micros() <= room;
            end++) {
          weight += tasks.get(end).micros();
        }
        placements.add(
            new Placement(
                group.group(),
                first,
                end,
                loads.addToLightest(weight),
                weight,
                group.bytes(first, end)));
      }
    }
    return placements;
  }

  private static boolean isDivisible(GroupWeight group) {
    return group.group().layout() == Layout.UNORDERED;
  }

  private static long coarsestUnit(GroupWeight group) {
    return isDivisible(group)
        ? group.tasks().stream().mapToLong(TaskWeight::micros).max().orElse(0)
        : group.micros();
  }

  private static List<GroupWeight> heaviestFirst(
      List<GroupWeight> groups, ToLongFunction<GroupWeight> weigh) {
    record Weighed(long weight, GroupWeight group) {}
    return groups.stream()
        .map(group -> new Weighed(weigh.applyAsLong(group), group))
        .sorted(
            Comparator.comparingLong(Weighed::weight)
                .reversed()
                .thenComparing(weighed -> weighed.group.group()))
        .map(Weighed::group)
        .toList();
  }

  private static Placement whole(GroupWeight group, int shard, long weight) {
    return new Placement(group.group(), 0, group.tasks().size(), shard, weight, group.bytes());
  }

  private static final class Loads {
    private record Load(long weight, int shard) {}

    private final PriorityQueue<Load> queue =
        new PriorityQueue<>(Comparator.comparingLong(Load::weight).thenComparingInt(Load::shard));

    Loads(int shards) {
      IntStream.range(0, shards).forEach(shard -> queue.add(new Load(0, shard)));
    }

    long lightest() {
      return queue.element().weight;
    }

    int addToLightest(long weight) {
      Load lightest = queue.remove();
      queue.add(new Load(lightest.weight + weight, lightest.shard));
      return lightest.shard;
    }
  }
}
