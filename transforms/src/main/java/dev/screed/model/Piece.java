package dev.screed.model;

import dev.screed.table.Reason;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.IntStream;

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

  public KeyShare keys() {
    return tasks.get(0).keys();
  }

  /** The files that start in this piece. Over a group's pieces, each input once. */
  public List<LiveFile> files() {
    return keys().from() == 0 ? filesOfAllKeys() : List.of();
  }

  /**
   * The files whose first byte is in its parts. The pieces of one merge or sort all have the same.
   */
  public List<LiveFile> filesOfAllKeys() {
    List<FilePart> parts = parts();
    List<LiveFile> files = new ArrayList<>(parts.size());
    for (FilePart part : parts) {
      if (part.start() == 0) {
        files.add(part.file());
      }
    }
    return files;
  }

  /** Whether other writers read the same files, and keep other ranges of the sorted rows. */
  public boolean sharesASort() {
    return group.traits().isDividedBySortOrder() && !keys().isAll();
  }

  /** The parts whose rows it is to check. The writers of one sort take turns. */
  public List<FilePart> partsToVerify() {
    List<FilePart> parts = parts();
    return IntStream.range(0, parts.size())
        .filter(i -> !sharesASort() || i % keys().of() == keys().from())
        .mapToObj(parts::get)
        .toList();
  }

  public long bytes() {
    return tasks.stream().mapToLong(Task::bytes).sum();
  }

  /** The same, with only the wanted files. */
  public Piece only(Predicate<String> wanted) {
    List<FilePart> parts =
        parts().stream().filter(part -> wanted.test(part.file().location())).toList();
    return new Piece(group, reason, index, count, shard, weight, List.of(new Task(parts)));
  }

  /** Those of a group's finished pieces that can commit without the rest: they cut no file. */
  public static List<Piece> selfContained(List<Piece> finished) {
    Map<String, Long> covered = new HashMap<>();
    finished.forEach(
        piece ->
            piece
                .parts()
                .forEach(part -> covered.merge(part.file().location(), part.bytes(), Long::sum)));
    List<Piece> whole =
        finished.stream()
            .filter(piece -> piece.group.traits().isDividedByTasks())
            .filter(
                piece ->
                    piece.parts().stream()
                        .allMatch(
                            part ->
                                covered.getOrDefault(part.file().location(), 0L)
                                    == part.file().bytes()))
            .toList();
    return whole.size() == finished.size() ? whole : selfContained(whole);
  }
}
