package dev.screed.plan;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toSet;

import dev.screed.config.SizeRules;
import dev.screed.model.LiveDelete;
import dev.screed.model.LiveFile;
import dev.screed.model.Selection;
import dev.screed.model.Task;
import dev.screed.table.RewritePath;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** Chooses the files that stay as they are, while their equality deletes become positions. */
final class DeleteConversion {
  private DeleteConversion() {}

  /** A file that only shares a position delete file comes along, so that each ends with its own. */
  static List<Task> tasks(List<LiveFile> all, Selection rewritten, SizeRules sizes) {
    if (all.stream().noneMatch(DeleteConversion::hasKeyDeletes)) {
      return List.of();
    }
    Set<String> going =
        rewritten.tasks().stream()
            .flatMap(task -> task.parts().stream())
            .map(part -> part.file().location())
            .collect(toSet());
    List<LiveFile> staying =
        all.stream()
            .filter(file -> !going.contains(file.location()))
            .sorted(LiveFile.OLDEST_FIRST)
            .toList();
    if (staying.stream().noneMatch(DeleteConversion::hasKeyDeletes)) {
      return List.of();
    }
    Map<LiveDelete, Long> users =
        all.stream()
            .flatMap(file -> file.deletesByPosition().stream())
            .collect(groupingBy(delete -> delete, Collectors.counting()));
    List<Task> tasks = new ArrayList<>();
    List<LiveFile> open = new ArrayList<>();
    long bytes = 0;
    for (LiveFile file : staying) {
      if (hasKeyDeletes(file)
          || file.deletes().size() > 1
          || file.deletes().stream().anyMatch(delete -> users.getOrDefault(delete, 0L) > 1)) {
        if (!open.isEmpty() && bytes + file.bytes() > sizes.target()) {
          tasks.add(Task.of(open));
          open.clear();
          bytes = 0;
        }
        open.add(file.withPath(RewritePath.POSITIONS));
        bytes += file.bytes();
      }
    }
    tasks.add(Task.of(open));
    return tasks;
  }

  private static boolean hasKeyDeletes(LiveFile file) {
    return file.deletes().stream().anyMatch(LiveDelete::byKey);
  }
}
