package dev.screed.plan;

import dev.screed.table.Group;
import dev.screed.table.Task;
import java.util.List;
import java.util.stream.IntStream;

/** The weights of a group's tasks, in their order. */
public record GroupWeight(Group group, List<TaskWeight> tasks) {
  public static GroupWeight of(Group group, List<Task> tasks) {
    return new GroupWeight(
        group,
        IntStream.range(0, tasks.size())
            .mapToObj(index -> TaskWeight.of(index, tasks.get(index)))
            .toList());
  }

  public long bytes() {
    return tasks.stream().mapToLong(TaskWeight::bytes).sum();
  }

  public long micros() {
    return micros(0, tasks.size());
  }

  long micros(int firstTask, int endTask) {
    long micros = 0;
    for (int task = firstTask; task < endTask; task++) {
      micros += tasks.get(task).micros();
    }
    return micros;
  }
}
