package dev.screed.iceberg.commit;

import dev.screed.commit.CommitLoop.Rejection;
import dev.screed.iceberg.deletes.PositionFiles;
import dev.screed.iceberg.rewrite.IcebergRewriteSupport;
import dev.screed.iceberg.table.DataFileHandle;
import dev.screed.iceberg.table.DeleteFileHandle;
import dev.screed.iceberg.table.IcebergPartition;
import dev.screed.iceberg.table.IcebergTableView;
import dev.screed.iceberg.table.NewDataFiles;
import dev.screed.io.ParallelRequests;
import dev.screed.model.ChangeSet;
import dev.screed.model.Group;
import dev.screed.model.LiveDelete;
import dev.screed.model.LiveFile;
import dev.screed.table.Outcome;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.RewriteFiles;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotUpdate;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.TableUtil;

/** Replaces groups' inputs with their outputs, and moves along the deletes that came meanwhile. */
public final class RewriteCommit extends IcebergCommit {
  private final Map<Group, LateDeletes> lateDeletes = new HashMap<>();
  private final IcebergConflicts conflicts;

  public RewriteCommit(IcebergTableView view, List<ChangeSet> groups, Set<Long> unrelated) {
    super(view, groups, unrelated);
    this.conflicts = new IcebergConflicts(table, view.state());
    groups.stream()
        .flatMap(group -> group.pieces().stream())
        .forEach(piece -> IcebergRewriteSupport.sortTraceOf(piece).ifPresent(ownFiles::add));
  }

  @Override
  protected Map<Group, Rejection> conflicts(List<ChangeSet> groups, IcebergRunHistory history) {
    Snapshot head = history.head() == null ? null : table.snapshot(history.head());
    if (head == null) {
      return Map.of();
    }
    Map<Group, Rejection> rejected = new HashMap<>();
    changes.readOnTo(head.snapshotId());
    for (ChangeSet group : groups) {
      if (conflicts.gainedRowIds(head)) {
        String why =
            "The table was upgraded during the run, and its rows now have ids. A rerun keeps those,"
                + " and can commit.";
        rejected.put(group.group(), new Rejection(Outcome.CONFLICTED, why, true));
        continue;
      }
      NavigableMap<String, LateDeletes.Cause> causes = lateDeletesOf(group).catchUp(group, changes);
      if (!causes.isEmpty()) {
        rejected.put(
            group.group(),
            new Rejection(
                Outcome.CONFLICTED,
                causes.firstEntry().getValue().why(),
                causes.values().stream().allMatch(LateDeletes.Cause::lasting),
                causes.keySet()));
      }
    }
    return rejected;
  }

  @Override
  Optional<SnapshotUpdate<?>> update(List<ChangeSet> groups) throws IOException {
    RewriteFiles rewrite = table.newRewrite().validateFromSnapshot(changes.seen());
    if (TableUtil.formatVersion(table) > 1) {
      // With the planned snapshot's number, equality deletes committed since apply to the outputs.
      rewrite.dataSequenceNumber(view.state().sequenceNumber());
    }
    List<ChangeSet> late =
        groups.stream().filter(group -> !lateDeletesOf(group).isEmpty()).toList();
    Map<Group, List<PositionFiles.Written>> moved = new HashMap<>();
    ParallelRequests.map(
            late,
            group ->
                Map.entry(
                    group.group(), lateDeletesOf(group).onOutputs(group, positionFiles(group))))
        .forEach(files -> moved.put(files.getKey(), files.getValue()));
    boolean removesDeletes = false;
    ChangeSet withMoved = null;
    for (ChangeSet group : groups) {
      IcebergPartition partition = IcebergPartition.of(group.group());
      PartitionSpec spec = partition.spec(table);
      StructLike tuple = partition.tuple(spec);
      PartitionSpec keeping = IcebergPartition.keepingTuples(spec);
      DataFiles.Builder entries = DataFiles.builder(keeping);
      group
          .inputs()
          .forEach(file -> rewrite.deleteFile(DataFileHandle.rebuild(file, entries, tuple)));
      for (LiveDelete delete : spentDeletes(group)) {
        rewrite.deleteFile(DeleteFileHandle.rebuild(delete, keeping, tuple));
        removesDeletes = true;
      }
      group.outputs().forEach(file -> rewrite.addFile(NewDataFiles.inPartition(file, spec, tuple)));
      for (PositionFiles.Written file : moved.getOrDefault(group.group(), List.of())) {
        rewrite.addFile(file.entry(keeping, tuple));
        withMoved = group;
      }
    }
    if (withMoved != null && !removesDeletes) {
      replaceByCopy(rewrite, withMoved);
    }
    return Optional.of(rewrite);
  }

  /**
   * Iceberg adds deletes only in place of others, and here each late one also names other files.
   */
  private void replaceByCopy(RewriteFiles rewrite, ChangeSet group) throws IOException {
    LiveDelete late =
        group.inputs().stream()
            .flatMap(
                file ->
                    deletesNow(file).stream().filter(delete -> !file.deletes().contains(delete)))
            .findFirst()
            .orElseThrow();
    DeleteFile entry = changes.entryOf(late);
    rewrite.deleteFile(entry).addFile(positionFiles(group).copy(entry), entry.dataSequenceNumber());
  }

  @Override
  boolean holdsOn(Snapshot parent) {
    return !conflicts.gainedRowIds(parent);
  }

  @Override
  Map<Group, Rejection> unseenConflicts(Snapshot head, List<ChangeSet> groups) {
    return conflicts.removedUnseen(head, groups);
  }

  @Override
  List<String> afterCommitOf(List<ChangeSet> groups) {
    return List.of();
  }

  private LateDeletes lateDeletesOf(ChangeSet group) {
    return lateDeletes.computeIfAbsent(group.group(), key -> new LateDeletes(view));
  }

  private List<LiveDelete> deletesNow(LiveFile file) {
    return changes.of(file).map(InputChanges.Change::applying).orElseGet(file::deletesByPosition);
  }

  /** The position deletes that name no file but those being replaced. */
  private List<LiveDelete> spentDeletes(ChangeSet group) {
    return group.inputs().stream()
        .flatMap(file -> deletesNow(file).stream())
        .collect(Collectors.groupingBy(Function.identity(), Collectors.counting()))
        .entrySet()
        .stream()
        .filter(named -> named.getValue() == DeleteFileHandle.of(named.getKey()).namedFiles())
        .map(Map.Entry::getKey)
        .toList();
  }
}
