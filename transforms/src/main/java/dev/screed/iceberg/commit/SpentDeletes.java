package dev.screed.iceberg.commit;

import static java.util.stream.Collectors.toSet;

import dev.screed.iceberg.deletes.DeleteTargets;
import dev.screed.iceberg.scan.IcebergFileListing;
import dev.screed.iceberg.table.DeleteFileHandle;
import dev.screed.iceberg.table.IcebergSnapshots;
import dev.screed.model.LiveDelete;
import dev.screed.model.LiveFile;
import java.io.IOException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.StreamSupport;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileContent;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.SnapshotChanges;
import org.apache.iceberg.Table;
import org.apache.iceberg.io.CloseableIterable;

/**
 * Of the delete files that a conversion has read, those that no other live data file needs. It
 * holds until a commit adds data files that are older than the pin, as a rival's rewrite does.
 *
 * @param at the snapshot that was scanned
 * @param entries the equality deletes, and the position delete files that name several files
 * @param needed how many equality deletes have to stay
 */
record SpentDeletes(long at, Map<String, DeleteFile> entries, int needed) {

  static SpentDeletes find(Table table, long head, List<LiveFile> converted) throws IOException {
    Set<String> inputs = converted.stream().map(LiveFile::location).collect(toSet());
    Set<String> read =
        converted.stream()
            .flatMap(file -> file.deletes().stream())
            .distinct()
            .filter(SpentDeletes::mayBeShared)
            .map(LiveDelete::location)
            .collect(toSet());
    DeleteTargets targets = new DeleteTargets(table.io());
    Map<String, DeleteFile> entries = new HashMap<>();
    Set<String> needed = new HashSet<>();
    try (CloseableIterable<FileScanTask> tasks = IcebergFileListing.scan(table, head)) {
      for (FileScanTask task : tasks) {
        boolean other = !inputs.contains(task.file().location());
        for (DeleteFile delete : task.deletes()) {
          if (read.contains(delete.location())) {
            entries.putIfAbsent(delete.location(), delete);
            if (other && targets.applies(delete, task.file())) {
              needed.add(delete.location());
            }
          }
        }
      }
    }
    long byKey =
        needed.stream()
            .map(entries::remove)
            .filter(entry -> entry.content() == FileContent.EQUALITY_DELETES)
            .count();
    return new SpentDeletes(head, entries, Math.toIntExact(byKey));
  }

  static boolean mayBeShared(LiveDelete delete) {
    return delete.byKey() || DeleteFileHandle.of(delete).namedFiles() > 1;
  }

  /** The same as of a later snapshot, if it still holds there. */
  Optional<SpentDeletes> asOf(Table table, long head, long pinnedSequence) {
    return IcebergSnapshots.between(table, at, head)
        .filter(
            since ->
                since.stream()
                    .noneMatch(
                        snapshot ->
                            upsets(IcebergSnapshots.changesOf(table, snapshot), pinnedSequence)))
        .map(since -> new SpentDeletes(head, entries, needed));
  }

  private boolean upsets(SnapshotChanges changes, long pinnedSequence) {
    return StreamSupport.stream(changes.addedDataFiles().spliterator(), false)
            .anyMatch(file -> file.dataSequenceNumber() < pinnedSequence)
        || StreamSupport.stream(changes.removedDeleteFiles().spliterator(), false)
            .anyMatch(file -> entries.containsKey(file.location()));
  }
}
