package dev.screed.plan;

import dev.screed.model.Group;
import dev.screed.model.KeyShare;
import dev.screed.model.Task;
import java.util.List;
import java.util.function.IntFunction;
import java.util.function.ToLongFunction;
import java.util.stream.IntStream;

/** The weights of a group's tasks, in their order. */
public record GroupWeight(Group group, List<TaskWeight> tasks) {
  /** Each writer of a sort reads all its files, so more would gain next to nothing. */
  private static final int MOST_SORTERS = 16;

  public static GroupWeight of(Group group, List<Task> tasks) {
    IntFunction<TaskWeight> weigh = index -> TaskWeight.of(index, tasks.get(index), group.traits());
    if (group.traits().isDividedByKeys()) {
      return new GroupWeight(group, weigh.apply(0).sliced(tasks.get(0).keys().of()));
    }
    return new GroupWeight(group, IntStream.range(0, tasks.size()).mapToObj(weigh).toList());
  }

  /** Ties break by key. */
  static List<GroupWeight> heaviestFirst(
      List<GroupWeight> groups, ToLongFunction<GroupWeight> weigh) {
    record Weighed(long weight, GroupWeight group) {}
    return groups.stream()
        .map(group -> new Weighed(weigh.applyAsLong(group), group))
        .sorted(
            (one, other) ->
                one.weight != other.weight
                    ? Long.compare(other.weight, one.weight)
                    : one.group.group().compareTo(other.group.group()))
        .map(Weighed::group)
        .toList();
  }

  boolean isDivisible() {
    return group.traits().isDividedByTasks() || (isDividedByKeys() && tasks.size() > 1);
  }

  boolean isDividedByKeys() {
    return group.traits().isDividedByKeys();
  }

  /** The time of the largest part that must go to one shard, or had better. */
  long coarsestUnit() {
    return group.traits().isDividedByTasks()
        ? tasks.stream().mapToLong(TaskWeight::micros).max().orElse(0)
        : micros();
  }

  /** Among how many writers it can be divided, with about a target file for each. */
  int fullSizedShares() {
    if (group.traits().isDividedBySortOrder()) {
      return Math.min(MOST_SORTERS, tasks.size());
    }
    int shares = isDividedByKeys() ? tasks.size() / KeyShare.SLICES_PER_FILE : tasks.size();
    return isDivisible() ? Math.max(1, shares) : 1;
  }

  /** How many files fewer the group has afterwards. */
  long filesRemoved() {
    return sum(0, tasks.size(), task -> task.files() - 1);
  }

  long files(int firstTask, int endTask) {
    return sum(firstTask, endTask, TaskWeight::files);
  }

  public long bytes() {
    return bytes(0, tasks.size());
  }

  long bytes(int firstTask, int endTask) {
    return sum(firstTask, endTask, TaskWeight::bytes);
  }

  public long micros() {
    return micros(0, tasks.size());
  }

  long micros(int firstTask, int endTask) {
    return sum(firstTask, endTask, TaskWeight::micros);
  }

  private long sum(int firstTask, int endTask, ToLongFunction<TaskWeight> measure) {
    long sum = 0;
    for (int task = firstTask; task < endTask; task++) {
      sum += measure.applyAsLong(tasks.get(task));
    }
    return sum;
  }
}
