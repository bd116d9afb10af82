package dev.screed.plan;

import dev.screed.model.Group;
import dev.screed.model.Selection;
import dev.screed.model.Task;
import java.util.List;

/** Cuts the tasks that would take much of a time limit, at the price of files under the target. */
public final class ShortTasks {
  /** The estimate may be a third of what a cold JVM needs. */
  private static final int IN_A_LIMIT = 10;

  private ShortTasks() {}

  public static Selection within(long limitMicros, Group group, Selection selection) {
    if (limitMicros == Long.MAX_VALUE
        || group.traits().isPickedByKind()
        || group.traits().damaged()) {
      return selection;
    }
    return new Selection(
        selection.reason(),
        selection.tasks().stream()
            .flatMap(task -> cut(task, group, limitMicros / IN_A_LIMIT).stream())
            .toList());
  }

  /** Each has two files at least, so that it gains something even where no file needs a change. */
  private static List<Task> cut(Task task, Group group, long mostMicros) {
    long micros = TaskWeight.of(0, task, group.traits()).micros();
    long count = Math.min(task.parts().size() / 2, 1 + micros / Math.max(1, mostMicros));
    return task.inEqualRuns((int) Math.max(1, count));
  }
}
