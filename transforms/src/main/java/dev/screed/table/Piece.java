package dev.screed.table;

import java.util.List;

/**
 * A run of one group's tasks, for one writer.
 *
 * @param index its position among the group's {@code count} pieces
 */
public record Piece(
    Group group, Reason reason, int index, int count, int shard, long weight, List<Task> tasks) {
  public List<FilePart> parts() {
    return tasks.size() == 1
        ? tasks.get(0).parts()
        : FilePart.join(tasks.stream().flatMap(task -> task.parts().stream()).toList());
  }

  /** The files whose first byte is in this piece. Over a group's pieces, each input once. */
  public List<LiveFile> files() {
    return parts().stream().filter(part -> part.start() == 0).map(FilePart::file).toList();
  }

  public long bytes() {
    return tasks.stream().mapToLong(Task::bytes).sum();
  }
}
