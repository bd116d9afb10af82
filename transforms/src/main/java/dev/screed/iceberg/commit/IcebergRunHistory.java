package dev.screed.iceberg.commit;

import static java.util.stream.Collectors.toSet;

import dev.screed.commit.RunHistory;
import dev.screed.iceberg.table.IcebergPin;
import dev.screed.iceberg.table.IcebergSnapshots;
import dev.screed.model.ChangeSet;
import dev.screed.model.LiveFile;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotChanges;
import org.apache.iceberg.Table;
import org.jspecify.annotations.Nullable;

/**
 * What a table's snapshots say that this run has committed so far.
 *
 * @param head the branch's newest snapshot. No commit of this run up to it is missing here.
 * @param snapshotByRemovedFile the snapshot of this run that removed each data file
 * @param conversion the one snapshot in which this run converted deletes
 */
public record IcebergRunHistory(
    boolean complete,
    @Nullable Long head,
    Map<String, Long> snapshotByRemovedFile,
    @Nullable Long conversion,
    Set<String> addedFiles)
    implements RunHistory {
  public static final String RUN_ID = "screed.run-id";

  /** Passes over the {@code unrelated} snapshots, and notes the removal only of {@code inputs}. */
  public static IcebergRunHistory read(
      Table table, IcebergPin state, String runId, Set<Long> unrelated, Predicate<String> inputs) {
    table.refresh();
    Snapshot head = table.snapshot(state.branch());
    Map<String, Long> removed = new HashMap<>();
    Set<String> added = new HashSet<>();
    Long conversion = null;
    for (Snapshot snapshot : table.snapshots()) {
      Map<String, String> summary = IcebergSnapshots.summaryOf(snapshot);
      if (runId.equals(summary.get(RUN_ID)) && !unrelated.contains(snapshot.snapshotId())) {
        SnapshotChanges changes = IcebergSnapshots.changesOf(table, snapshot);
        long id = snapshot.snapshotId();
        for (DataFile file : changes.removedDataFiles()) {
          if (inputs.test(file.location())) {
            removed.put(file.location(), id);
          }
        }
        changes.addedDataFiles().forEach(file -> added.add(file.location()));
        changes.addedDeleteFiles().forEach(file -> added.add(file.location()));
        if (summary.containsKey(IcebergSnapshots.CONVERSION)) {
          conversion = id;
        }
      }
    }
    return new IcebergRunHistory(
        reachesPin(table, state),
        head == null ? null : head.snapshotId(),
        removed,
        conversion,
        added);
  }

  @Override
  public List<String> neverAdded(List<String> locations) {
    return locations.stream().filter(location -> !addedFiles.contains(location)).toList();
  }

  @Override
  public Optional<Long> snapshotOf(ChangeSet group) {
    if (!group.group().traits().rewritesRows()) {
      return Optional.ofNullable(conversion);
    }
    return group.inputs().stream()
        .flatMap(file -> Stream.ofNullable(snapshotByRemovedFile.get(file.location())))
        .findFirst();
  }

  @Override
  public Set<String> inputsLeft(ChangeSet group) {
    return group.inputs().stream()
        .map(LiveFile::location)
        .filter(
            input ->
                group.group().traits().rewritesRows() && !snapshotByRemovedFile.containsKey(input))
        .collect(toSet());
  }

  /** The ids of the snapshots whose summary has this value under this key. */
  public static List<String> stamped(Table table, String key, String value) {
    return StreamSupport.stream(table.snapshots().spliterator(), false)
        .filter(snapshot -> snapshot.summary() != null && value.equals(snapshot.summary().get(key)))
        .map(snapshot -> Long.toString(snapshot.snapshotId()))
        .toList();
  }

  public static boolean reachesPin(Table table, IcebergPin state) {
    Snapshot snapshot = table.snapshot(state.branch());
    while (snapshot != null) {
      Long parent = snapshot.parentId();
      if (Objects.equals(snapshot.snapshotId(), state.snapshotId())
          || Objects.equals(parent, state.snapshotId())) {
        return true;
      }
      snapshot = parent == null ? null : table.snapshot(parent);
    }
    return false;
  }
}
