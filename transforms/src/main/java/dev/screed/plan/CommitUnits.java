package dev.screed.plan;

import dev.screed.config.WorkBounds;
import dev.screed.model.Group;
import dev.screed.model.SelectedGroup;
import dev.screed.model.Selection;
import dev.screed.model.Task;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** Cuts a large group into units, each of which fails, conflicts or commits without the others. */
public final class CommitUnits {
  /** A writer evens out the sizes of its files, and needs a few for that. */
  private static final int FEWEST_TASKS = 4;

  private CommitUnits() {}

  /** No file is in two units. Sorted groups and ordered buckets stay whole. */
  public static List<SelectedGroup> of(Group group, Selection selection, WorkBounds bounds) {
    if (!group.traits().isDividedByTasks()) {
      return List.of(new SelectedGroup(group, selection));
    }
    List<List<Task>> units = new ArrayList<>();
    List<Task> open = new ArrayList<>();
    long files = 0;
    long bytes = 0;
    for (Task whole : selection.tasks()) {
      for (Task task : within(whole, bounds.filesInAUnit())) {
        boolean full =
            files + task.parts().size() > bounds.filesInAUnit()
                || (bytes + task.bytes() > bounds.bytesInAUnit() && open.size() >= FEWEST_TASKS);
        if (full && task.parts().get(0).start() == 0) {
          units.add(open);
          open = new ArrayList<>();
          files = 0;
          bytes = 0;
        }
        open.add(task);
        files += task.parts().size();
        bytes += task.bytes();
      }
    }
    units.add(open);
    return IntStream.range(0, units.size())
        .mapToObj(
            unit ->
                new SelectedGroup(
                    group.asUnit(unit), new Selection(selection.reason(), units.get(unit))))
        .toList();
  }

  private static List<Task> within(Task task, int mostFiles) {
    return task.inEqualRuns((task.parts().size() + mostFiles - 1) / mostFiles);
  }
}
