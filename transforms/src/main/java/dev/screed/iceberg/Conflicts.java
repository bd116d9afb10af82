package dev.screed.iceberg;

import dev.screed.table.Group;
import dev.screed.table.LiveFile;
import dev.screed.table.Replacement;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileContent;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.Table;
import org.apache.iceberg.io.CloseableIterable;
import org.jspecify.annotations.Nullable;

/** Finds the groups that another writer has got to first. */
final class Conflicts {
  private Conflicts() {}

  /** The cause for each group that can no longer commit. */
  static Map<Group, String> find(Table table, PinnedState state, List<Replacement> groups)
      throws IOException {
    Set<String> inputs =
        groups.stream()
            .flatMap(group -> group.inputs().stream())
            .map(LiveFile::location)
            .collect(Collectors.toSet());
    Map<String, List<DeleteFile>> live = new HashMap<>();
    try (CloseableIterable<FileScanTask> tasks =
        FileListing.scan(table, table.snapshot(state.branch()).snapshotId())) {
      for (FileScanTask task : tasks) {
        if (inputs.contains(task.file().location())) {
          live.put(
              task.file().location(),
              task.deletes().stream()
                  .filter(delete -> delete.content() == FileContent.POSITION_DELETES)
                  .toList());
        }
      }
    }
    Map<Group, String> causes = new HashMap<>();
    for (Replacement group : groups) {
      group.inputs().stream()
          .flatMap(input -> cause(input, live.get(input.location()), state).stream())
          .findFirst()
          .ifPresent(cause -> causes.put(group.group(), cause));
    }
    return causes;
  }

  private static Optional<String> cause(
      LiveFile input, @Nullable List<DeleteFile> positionDeletes, PinnedState state) {
    if (positionDeletes == null) {
      return Optional.of("Another writer removed " + input.location() + ".");
    }
    if (positionDeletes.stream()
        .anyMatch(delete -> delete.dataSequenceNumber() > state.sequenceNumber())) {
      return Optional.of(
          "Another writer deleted rows by position in or beside " + input.location() + ".");
    }
    Set<String> current =
        positionDeletes.stream().map(DeleteFile::location).collect(Collectors.toSet());
    return input.deletes().stream()
        .filter(delete -> !delete.byKey() && !current.contains(delete.location()))
        .findFirst()
        .map(delete -> "Another writer replaced the delete file " + delete.location() + ".");
  }
}
