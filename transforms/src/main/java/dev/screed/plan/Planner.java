package dev.screed.plan;

import dev.screed.report.Report;
import dev.screed.table.Distribution;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Predicate;

/** Assigns groups to shards. Ties break by key, so the same groups always give the same plan. */
public final class Planner {
  static final Comparator<PiecePlacement> BY_GROUP_AND_TASK =
      (one, other) -> {
        int order = one.group().compareTo(other.group());
        return order != 0 ? order : Integer.compare(one.firstTask(), other.firstTask());
      };

  private static final double NOTICEABLE = 1.1;

  /** In microseconds. A shorter wait is lost in the time that a run takes to start. */
  private static final long WORTH_A_WARNING = 1_000_000;

  private static final String BUCKET_BOUNDS =
      "The bucket %s bounds this run: it must have one writer, and is %.1f times a shard's share."
          + " More shards will not help; more buckets would.";
  private static final String SORT_BOUNDS =
      "Sorting keeps %s from being divided: one writer sorts it, so that its files do not overlap,"
          + " and it is %.1f times a shard's share. With withSortBy(none) it would be divided, and"
          + " left unsorted.";

  private Planner() {}

  public static Plan plan(
      RewriteBudget work, int shards, int mostWaves, DistributionChoice choice) {
    List<GroupWeight> groups = work.admitted();

    List<PiecePlacement> chosen = new ArrayList<>();
    List<Report.ForecastRow> forecasts = new ArrayList<>();
    for (Distribution distribution : Distribution.values()) {
      List<List<GroupWeight>> waves = Waves.of(groups, mostWaves, shards, distribution);
      long[] micros = new long[shards];
      for (int wave = 0; wave < waves.size(); wave++) {
        ShardPacking packing = new ShardPacking(waves.get(wave), wave, shards, distribution);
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
    Predicate<GroupWeight> sorted = group -> group.group().traits().sortsRows();
    bounding(
            groups,
            shards,
            sorted.negate().and(group -> !group.isDivisible() && group.micros() > WORTH_A_WARNING),
            BUCKET_BOUNDS)
        .ifPresent(warnings::add);
    bounding(groups, shards, sorted.and(group -> group.tasks().size() > 1), SORT_BOUNDS)
        .ifPresent(warnings::add);
    if (groups.isEmpty() && !work.deferred().isEmpty()) {
      warnings.add(
          "No work fits in withMaxRewriteBytes(). Raise it to about one target file at"
              + " least, or to a whole bucket on a bucketed table.");
    }
    List<PiecePlacement> placements = chosen.stream().sorted(BY_GROUP_AND_TASK).toList();
    return new Plan(
        choice.distribution(), shards, placements, work.deferred(), forecasts, warnings);
  }

  /** Says so if one of these groups, which must have one writer, is well over a shard's share. */
  private static Optional<String> bounding(
      List<GroupWeight> groups, int shards, Predicate<GroupWeight> undivided, String warning) {
    double mean = (double) groups.stream().mapToLong(GroupWeight::micros).sum() / shards;
    return groups.stream()
        .filter(group -> undivided.test(group) && group.micros() > NOTICEABLE * mean)
        .max(
            Comparator.<GroupWeight>comparingLong(GroupWeight::micros)
                .thenComparing(GroupWeight::group))
        .map(worst -> String.format(Locale.ROOT, warning, nameOf(worst), worst.micros() / mean));
  }

  private static String nameOf(GroupWeight group) {
    String label = group.group().label();
    return label.isEmpty() && group.group().traits().sortsRows() ? "an unpartitioned table" : label;
  }
}
