package dev.screed.plan;

import static java.util.Objects.requireNonNullElse;

import dev.screed.model.GroupTraits;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The work that fits in a number of bytes. Groups that remove the most files per byte go first, and
 * one that does not fit whole gives its leading tasks, so that a giant group is not put off for
 * ever. Converting deletes rewrites no bytes.
 *
 * @param deferred what waits for the next run, one entry for each group
 */
public record RewriteBudget(List<GroupWeight> admitted, List<Deferred> deferred) {
  /** A group that has one writer and commits whole gets this much of a time limit at most. */
  private static final double SHARE_OF_LIMIT = 0.4;

  /**
   * Work of one group that is left for the next run.
   *
   * @param whole whether nothing of the group is rewritten
   */
  public record Deferred(int table, long bytes, boolean whole) {}

  public static RewriteBudget spend(
      List<GroupWeight> groups, @Nullable Long mostBytes, Schedule schedule) {
    if (mostBytes == null && !schedule.hasLimit()) {
      return new RewriteBudget(groups, List.of());
    }
    Comparator<GroupWeight> order =
        Comparator.<GroupWeight>comparingInt(group -> schedule.of(group.group().table()).priority())
            .thenComparingDouble(RewriteBudget::gain)
            .reversed()
            .thenComparing(GroupWeight::group);
    List<GroupWeight> admitted = new ArrayList<>();
    List<Deferred> deferred = new ArrayList<>();
    long left = requireNonNullElse(mostBytes, Long.MAX_VALUE);
    for (GroupWeight group : groups.stream().sorted(order).toList()) {
      if (!group.group().traits().rewritesRows()) {
        admitted.add(group);
        continue;
      }
      int count = Math.min(tasksWithin(group, left), tasksInTime(group, schedule));
      GroupWeight taken = new GroupWeight(group.group(), group.tasks().subList(0, count));
      left -= taken.bytes();
      if (!taken.tasks().isEmpty()) {
        admitted.add(taken);
      }
      if (taken.tasks().size() < group.tasks().size()) {
        long rest = group.bytes() - taken.bytes();
        deferred.add(new Deferred(group.group().table(), rest, taken.tasks().isEmpty()));
      }
    }
    return new RewriteBudget(admitted, deferred);
  }

  private static double gain(GroupWeight group) {
    return (double) group.filesRemoved() / (double) Math.max(1, group.bytes());
  }

  /** A group that is divided by tasks can stop at any file, so its writers decide as they go. */
  private static int tasksInTime(GroupWeight group, Schedule schedule) {
    GroupTraits traits = group.group().traits();
    if (traits.isDividedByTasks() || traits.isPickedByKind()) {
      return group.tasks().size();
    }
    int count = 0;
    long micros = 0;
    for (TaskWeight task : group.tasks()) {
      micros += task.micros();
      if (task.endsFile()
          && (count == 0 || (double) micros <= SHARE_OF_LIMIT * (double) schedule.limitMicros())) {
        count = task.index() + 1;
      }
    }
    return count;
  }

  private static int tasksWithin(GroupWeight group, long bytes) {
    int count = 0;
    long sum = 0;
    for (TaskWeight task : group.tasks()) {
      sum += task.bytes();
      if (sum <= bytes && task.endsFile()) {
        count = task.index() + 1;
      }
    }
    return group.group().traits().isPickedByKind() && count < group.tasks().size() ? 0 : count;
  }
}
