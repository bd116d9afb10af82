package dev.screed.plan;

import dev.screed.table.Group;
import java.util.List;

/** The weights of a group's tasks, in their order. */
public record GroupWeight(Group group, List<TaskWeight> tasks) {
  public long bytes() {
    return tasks.stream().mapToLong(TaskWeight::bytes).sum();
  }

  public long micros() {
    return micros(0, tasks.size());
  }

  long micros(int firstTask, int endTask) {
    return tasks.subList(firstTask, endTask).stream().mapToLong(TaskWeight::micros).sum();
  }
}
