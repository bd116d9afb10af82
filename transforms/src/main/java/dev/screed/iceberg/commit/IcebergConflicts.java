package dev.screed.iceberg.commit;

import static java.util.stream.Collectors.toSet;

import dev.screed.commit.CommitLoop.Rejection;
import dev.screed.iceberg.scan.IcebergFileListing;
import dev.screed.iceberg.table.DeleteFileHandle;
import dev.screed.iceberg.table.IcebergPin;
import dev.screed.model.ChangeSet;
import dev.screed.model.Group;
import dev.screed.model.LiveFile;
import dev.screed.table.Outcome;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.io.CloseableIterable;

/** Finds the groups that another writer has got to first, from a scan of the whole table. */
public record IcebergConflicts(Table table, IcebergPin state) {

  /** Outputs that were planned before an upgrade to version 3 do not carry the rows' ids. */
  boolean gainedRowIds(Snapshot head) {
    return !state.rowLineage() && head.firstRowId() != null;
  }

  /** Those whose writer may have failed for it: an input, or a delete file of one, has gone. */
  public Set<Group> overtaken(Snapshot head, List<ChangeSet> groups) {
    Map<String, List<DeleteFile>> live = liveInputs(head, groups);
    Predicate<LiveFile> changed =
        input -> {
          List<DeleteFile> now = live.get(input.location());
          return now == null
              || input.deletes().stream()
                  .anyMatch(
                      delete ->
                          now.stream().noneMatch(entry -> DeleteFileHandle.isEntry(delete, entry)));
        };
    return groups.stream()
        .filter(group -> gainedRowIds(head) || group.inputs().stream().anyMatch(changed))
        .map(ChangeSet::group)
        .collect(toSet());
  }

  /** For a writer that drops a file from its manifests and leaves no entry that says so. */
  Map<Group, Rejection> removedUnseen(Snapshot head, List<ChangeSet> groups) {
    Set<String> live = liveInputs(head, groups).keySet();
    Map<Group, Rejection> rejected = new HashMap<>();
    for (ChangeSet group : groups) {
      SortedSet<String> gone =
          group.inputs().stream()
              .map(LiveFile::location)
              .filter(input -> !live.contains(input))
              .collect(Collectors.toCollection(TreeSet::new));
      if (!gone.isEmpty()) {
        String why =
            "Another writer removed %s, by snapshot %d at the latest. %s"
                .formatted(gone.first(), head.snapshotId(), RivalCommit.RERUN_WITHOUT_IT);
        rejected.put(group.group(), new Rejection(Outcome.CONFLICTED, why, true, gone));
      }
    }
    return rejected;
  }

  private Map<String, List<DeleteFile>> liveInputs(Snapshot head, List<ChangeSet> groups) {
    Set<String> inputs = new HashSet<>();
    groups.forEach(group -> group.inputs().forEach(file -> inputs.add(file.location())));
    Map<String, List<DeleteFile>> live = new HashMap<>();
    try (CloseableIterable<FileScanTask> tasks =
        IcebergFileListing.scan(table, head.snapshotId())) {
      for (FileScanTask task : tasks) {
        if (inputs.contains(task.file().location())) {
          live.put(task.file().location(), task.deletes());
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return live;
  }
}
