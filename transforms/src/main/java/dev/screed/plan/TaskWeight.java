package dev.screed.plan;

import dev.screed.model.FilePart;
import dev.screed.model.GroupTraits;
import dev.screed.model.KeyShare;
import dev.screed.model.LiveDelete;
import dev.screed.model.Task;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * One task, or one slice of a merge's keys, as the planner sees it.
 *
 * @param index its position in its group
 * @param files the data and delete files that it does away with
 * @param micros its estimated time
 * @param endsFile whether the group's work could stop after it, with no file half rewritten
 */
public record TaskWeight(int index, int files, long bytes, long micros, boolean endsFile) {
  static TaskWeight of(int index, Task task, GroupTraits traits) {
    Set<LiveDelete> deletes = new HashSet<>();
    task.parts().forEach(part -> deletes.addAll(part.file().deletes()));
    FilePart last = task.parts().get(task.parts().size() - 1);
    int files = (traits.rewritesRows() ? task.parts().size() : 0) + deletes.size();
    long micros = traits.sortsRows() ? CostModel.microsToSort(task) : CostModel.micros(task);
    return new TaskWeight(index, files, task.bytes(), micros, last.end() == last.file().bytes());
  }

  /** This task in equal slices. Only all of them together do away with any file. */
  List<TaskWeight> sliced(int count) {
    List<TaskWeight> slices = new ArrayList<>();
    for (int i = 0; i < count; i++) {
      KeyShare slice = new KeyShare(i, i + 1, count);
      boolean last = slice.until() == count;
      slices.add(
          new TaskWeight(i, last ? files : 1, slice.partOf(bytes), slice.partOf(micros), last));
    }
    return slices;
  }
}
