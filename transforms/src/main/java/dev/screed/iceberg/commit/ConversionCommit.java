package dev.screed.iceberg.commit;

import static java.util.Objects.requireNonNull;

import dev.screed.commit.CommitLoop.Rejection;
import dev.screed.iceberg.deletes.PositionFiles;
import dev.screed.iceberg.rewrite.ConvertedDeletes;
import dev.screed.iceberg.rewrite.DeletedRows;
import dev.screed.iceberg.table.DeleteFileHandle;
import dev.screed.iceberg.table.IcebergPartition;
import dev.screed.iceberg.table.IcebergSnapshots;
import dev.screed.iceberg.table.IcebergTableView;
import dev.screed.model.ChangeSet;
import dev.screed.model.Group;
import dev.screed.model.LiveDelete;
import dev.screed.model.LiveFile;
import dev.screed.spi.WriterContext;
import java.io.IOException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileContent;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.RewriteFiles;
import org.apache.iceberg.RowDelta;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotUpdate;
import org.apache.iceberg.StructLike;
import org.jspecify.annotations.Nullable;

/**
 * Adds the position deletes that equality deletes have become, and removes the delete files that no
 * live file needs any more. A rival's validation sees new deletes only in a row delta, so this is
 * one.
 */
public final class ConversionCommit extends IcebergCommit {
  /** A file's new deletes, merged with those that it had after {@code change}. */
  private record Merged(
      InputChanges.@Nullable Change change,
      PositionFiles.@Nullable Written file,
      boolean converted) {}

  private final Map<String, Merged> merged = new HashMap<>();
  private @Nullable SpentDeletes spent;

  public ConversionCommit(IcebergTableView view, List<ChangeSet> groups, Set<Long> unrelated) {
    super(view, groups, unrelated);
  }

  /** A file that has gone needs no conversion, so no group is ever in conflict. */
  @Override
  protected Map<Group, Rejection> conflicts(List<ChangeSet> groups, IcebergRunHistory history) {
    Optional.ofNullable(history.head()).ifPresent(changes::readOnTo);
    return Map.of();
  }

  @Override
  Optional<SnapshotUpdate<?>> update(List<ChangeSet> groups) throws IOException {
    List<LiveFile> inputs =
        groups.stream()
            .flatMap(group -> group.inputs().stream())
            .filter(file -> !hasGone(file))
            .toList();
    SpentDeletes shared =
        spentAsOf(changes.seen())
            ? requireNonNull(spent)
            : SpentDeletes.find(table, changes.seen(), inputs);
    spent = shared;
    Map<String, DeleteFile> sharedGoing = new HashMap<>(shared.entries());
    List<DeleteFile> coming = new ArrayList<>();
    List<DeleteFile> going = new ArrayList<>();
    for (ChangeSet group : groups) {
      IcebergPartition partition = IcebergPartition.of(group.group());
      PartitionSpec spec = IcebergPartition.keepingTuples(partition.spec(table));
      StructLike tuple = partition.tuple(partition.spec(table));
      Map<String, PositionFiles.Written> written = ConvertedDeletes.among(group.outputs());
      for (LiveFile file : group.inputs()) {
        if (hasGone(file)) {
          continue;
        }
        InputChanges.Change change = changes.of(file).orElse(null);
        List<LiveDelete> present = change == null ? file.deletesByPosition() : change.applying();
        Merged own = merge(group, file, change, written.get(file.location()));
        if (own.file == null) {
          (own.converted ? present : file.deletes())
              .forEach(delete -> sharedGoing.remove(delete.location()));
        } else {
          coming.add(own.file.entry(spec, tuple));
          present.stream()
              .filter(delete -> !SpentDeletes.mayBeShared(delete))
              .forEach(delete -> going.add(DeleteFileHandle.rebuild(delete, spec, tuple)));
        }
      }
    }
    going.addAll(sharedGoing.values());
    return coming.isEmpty() && going.isEmpty()
        ? Optional.empty()
        : Optional.of(updateOf(coming, going));
  }

  private boolean hasGone(LiveFile file) {
    return changes.of(file).filter(change -> change.deletes() == null).isPresent();
  }

  private SnapshotUpdate<?> updateOf(List<DeleteFile> coming, List<DeleteFile> going) {
    String count =
        Long.toString(
            going.stream().filter(file -> file.content() == FileContent.EQUALITY_DELETES).count());
    if (coming.isEmpty()) {
      RewriteFiles removal = table.newRewrite().set(IcebergSnapshots.CONVERSION, count);
      going.forEach(removal::deleteFile);
      return removal;
    }
    RowDelta delta =
        table
            .newRowDelta()
            .set(IcebergSnapshots.CONVERSION, count)
            .validateFromSnapshot(changes.seen())
            .validateDataFilesExist(coming.stream().map(DeleteFile::referencedDataFile).toList())
            .validateDeletedFiles();
    coming.forEach(delta::addDeletes);
    going.forEach(delta::removeDeletes);
    return delta;
  }

  /** A data file may have only one vector, so deletes that came meanwhile go into the new one. */
  private Merged merge(
      ChangeSet group,
      LiveFile file,
      InputChanges.@Nullable Change change,
      PositionFiles.@Nullable Written written)
      throws IOException {
    Merged last = merged.getOrDefault(file.location(), new Merged(null, written, true));
    if (Objects.equals(last.change, change) && (last.file == null || last.file.suits(table))) {
      return last;
    }
    Merged next;
    try (DeletedRows deleted =
        new DeletedRows(view, group.group(), List.of(file), WriterContext.DETACHED.memory())) {
      BitSet all = deleted.byPosition(change == null ? file : file.withDeletes(change.applying()));
      if (change != null && change.hasTakenBack(file, all, deleted)) {
        next = new Merged(change, null, false);
      } else if (written == null) {
        next = new Merged(change, null, true);
      } else {
        all.or(deleted.of(file.withDeletes(List.of(written.delete()))));
        next = new Merged(change, positionFiles(group).write(file.location(), all), true);
      }
    }
    merged.put(file.location(), next);
    return next;
  }

  @Override
  boolean holdsOn(Snapshot parent) {
    return spentAsOf(parent.snapshotId());
  }

  private boolean spentAsOf(long head) {
    spent =
        spent == null ? null : spent.asOf(table, head, view.state().sequenceNumber()).orElse(null);
    return spent != null;
  }

  @Override
  Map<Group, Rejection> unseenConflicts(Snapshot head, List<ChangeSet> groups) {
    return Map.of();
  }

  @Override
  List<String> afterCommitOf(List<ChangeSet> groups) {
    // Some were merged again, and some belong to files that have gone.
    groups.forEach(group -> ownFiles.addAll(newFiles(group)));
    return spent == null || spent.needed() == 0
        ? List.of()
        : List.of(
            "Equality delete files that stay: %d. They also apply to data files that this run neither rewrote nor converted, such as those outside its filter, or another compactor's new files. A run over all those files removes them."
                .formatted(spent.needed()));
  }
}
