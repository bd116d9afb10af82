package dev.screed.plan;

import dev.screed.table.Task;

/**
 * One task as the planner sees it.
 *
 * @param index its position in its group
 * @param micros its estimated time
 */
public record TaskWeight(int index, int files, long bytes, long micros) {
  public static TaskWeight of(int index, Task task) {
    return new TaskWeight(index, task.parts().size(), task.bytes(), CostModel.micros(task));
  }
}
