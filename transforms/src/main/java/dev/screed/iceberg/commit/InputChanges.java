package dev.screed.iceberg.commit;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import dev.screed.iceberg.deletes.DeleteTargets;
import dev.screed.iceberg.rewrite.DeletedRows;
import dev.screed.iceberg.table.DeleteFileHandle;
import dev.screed.iceberg.table.IcebergPartition;
import dev.screed.iceberg.table.IcebergSnapshots;
import dev.screed.model.ChangeSet;
import dev.screed.model.LiveDelete;
import dev.screed.model.LiveFile;
import java.io.IOException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataOperations;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileContent;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotChanges;
import org.apache.iceberg.SnapshotSummary;
import org.apache.iceberg.Table;
import org.apache.iceberg.util.ContentFileUtil;
import org.jspecify.annotations.Nullable;

/**
 * What has happened to some data files since the pin. It reads each snapshot once, so that going
 * round again is quick. Iceberg's own validation looks for new deletes only in snapshots that
 * change rows, and takes a delete file with cut bounds to name every file of its partition.
 */
final class InputChanges {
  /**
   * The latest that a snapshot did to a file.
   *
   * @param deletes all its position deletes since, or null if it was removed
   */
  record Change(RivalCommit by, @Nullable List<LiveDelete> deletes) {
    /** A vector holds all earlier deletes, and readers look at no others. */
    List<LiveDelete> applying() {
      List<LiveDelete> vectors =
          requireNonNull(deletes).stream().filter(DeleteFileHandle::isVector).toList();
      return vectors.isEmpty() ? deletes : vectors;
    }

    /**
     * Whether rows that were deleted by position at the pin are not among those deleted {@code
     * now}.
     */
    boolean hasTakenBack(LiveFile planned, BitSet now, DeletedRows deleted) throws IOException {
      if (applying().containsAll(planned.deletesByPosition())) {
        return false;
      }
      BitSet back = deleted.byPosition(planned);
      back.andNot(now);
      return !back.isEmpty();
    }
  }

  private record Input(LiveFile file, IcebergPartition partition) {}

  private final Map<String, Input> inputs = new HashMap<>();
  private final Set<IcebergPartition> partitions = new HashSet<>();
  private final Map<String, Change> changes = new HashMap<>();

  /** The inputs that each position delete file has named. */
  private final Map<String, Set<String>> named = new HashMap<>();

  private final Map<String, DeleteFile> addedEntries = new HashMap<>();
  private final Set<String> handedIn = new HashSet<>();
  private final Set<Long> unrelated;
  private final Table table;
  private final DeleteTargets targets;
  private final long pin;
  private long seen;
  private int count;

  InputChanges(Table table, long pin, List<ChangeSet> groups, Set<Long> unrelated) {
    this.unrelated = unrelated;
    this.table = table;
    this.targets = new DeleteTargets(table.io());
    this.pin = pin;
    this.seen = pin;
    for (ChangeSet group : groups) {
      IcebergPartition partition = IcebergPartition.of(group.group());
      partitions.add(partition);
      for (LiveFile file : group.inputs()) {
        inputs.put(file.location(), new Input(file, partition));
        handedIn.add(file.location());
        file.deletesByPosition().forEach(delete -> namedBy(delete.location()).add(file.location()));
      }
    }
  }

  /** Whether the file was among the inputs at first, whatever has become of its work. */
  boolean wasHandedIn(String location) {
    return handedIn.contains(location);
  }

  /** The newest snapshot that has been read. */
  long seen() {
    return seen;
  }

  Optional<Change> of(LiveFile file) {
    return Optional.ofNullable(changes.get(file.location()));
  }

  /** The manifest entry of a delete file that has come since the pin. */
  DeleteFile entryOf(LiveDelete late) {
    return requireNonNull(addedEntries.get(late.location()));
  }

  /** Stops watching the inputs whose work will not commit. */
  void keepOnly(List<ChangeSet> groups) {
    inputs
        .keySet()
        .retainAll(
            groups.stream()
                .flatMap(group -> group.inputs().stream())
                .map(LiveFile::location)
                .collect(toSet()));
  }

  /** Reads on to {@code head}, and says whether that is known to have changed no input. */
  boolean readOnTo(long head) {
    int before = count;
    Optional<List<Snapshot>> unread = IcebergSnapshots.between(table, seen, head);
    if (unread.isEmpty()) {
      // After a rollback, what was read is void.
      unread = IcebergSnapshots.between(table, pin, head);
      if (unread.isEmpty()) {
        return false;
      }
      changes.clear();
      count++;
    }
    unread.get().forEach(this::read);
    seen = head;
    return count == before;
  }

  private void read(Snapshot snapshot) {
    // A commit of other groups may have replaced a delete file that also names these.
    boolean harmless =
        unrelated.contains(snapshot.snapshotId())
            && !IcebergSnapshots.summaryOf(snapshot)
                .containsKey(SnapshotSummary.ADDED_DELETE_FILES_PROP);
    if (harmless || DataOperations.APPEND.equals(snapshot.operation())) {
      return;
    }
    RivalCommit rival = new RivalCommit(snapshot);
    SnapshotChanges changed = IcebergSnapshots.changesOf(table, snapshot);
    for (DataFile file : changed.removedDataFiles()) {
      if (inputs.containsKey(file.location())) {
        changes.put(file.location(), new Change(rival, null));
        count++;
      }
    }
    for (DeleteFile entry : changed.removedDeleteFiles()) {
      for (String input : named.getOrDefault(entry.location(), Set.of())) {
        edit(
            input,
            rival,
            deletes -> deletes.removeIf(delete -> DeleteFileHandle.isEntry(delete, entry)));
      }
    }
    // A partition's column may have been widened since the pin.
    Set<IcebergPartition> watched =
        partitions.stream().map(partition -> partition.inTypesOf(table)).collect(toSet());
    for (DeleteFile entry : changed.addedDeleteFiles()) {
      if (entry.content() == FileContent.POSITION_DELETES) {
        add(entry, watched, rival);
      }
    }
  }

  private void add(DeleteFile entry, Set<IcebergPartition> watched, RivalCommit rival) {
    IcebergPartition partition =
        IcebergPartition.of(requireNonNull(table.specs().get(entry.specId())), entry.partition());
    // Readers find a delete that names one file by its path, whatever its partition.
    boolean byPath = ContentFileUtil.referencedDataFileLocation(entry) != null;
    if (!byPath && !watched.contains(partition)) {
      return;
    }
    Set<String> files = targets.of(entry).keySet();
    LiveDelete late = DeleteFileHandle.describe(entry, files.size());
    for (String location : files) {
      Input input = inputs.get(location);
      if (input != null
          && (byPath || input.partition.inTypesOf(table).equals(partition))
          && entry.dataSequenceNumber() >= input.file.sequence()) {
        namedBy(entry.location()).add(location);
        addedEntries.put(entry.location(), entry);
        edit(location, rival, deletes -> deletes.add(late));
      }
    }
  }

  /** {@code edit} says whether it changed the list. */
  private void edit(String location, RivalCommit rival, Predicate<List<LiveDelete>> edit) {
    Input input = inputs.get(location);
    Change last = changes.get(location);
    List<LiveDelete> before =
        input == null ? null : last == null ? input.file.deletesByPosition() : last.deletes;
    if (before != null) {
      List<LiveDelete> deletes = new ArrayList<>(before);
      if (edit.test(deletes)) {
        changes.put(location, new Change(rival, deletes));
        count++;
      }
    }
  }

  private Set<String> namedBy(String deleteFile) {
    return named.computeIfAbsent(deleteFile, location -> new HashSet<>());
  }
}
