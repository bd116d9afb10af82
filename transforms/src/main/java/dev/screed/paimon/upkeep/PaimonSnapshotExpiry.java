package dev.screed.paimon.upkeep;

import dev.screed.io.ParallelRequests;
import dev.screed.paimon.commit.IcebergView;
import dev.screed.paimon.table.PaimonSnapshots;
import dev.screed.spi.DeletedFiles;
import dev.screed.spi.UpkeepResult;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.LongStream;
import org.apache.paimon.Snapshot;
import org.apache.paimon.table.ExpireSnapshotsImpl;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.utils.SnapshotManager;

/**
 * Runs Paimon's own expiry of one branch's snapshots until the retention is met. That keeps tags
 * and what consumers have yet to read.
 */
final class PaimonSnapshotExpiry {
  /** A snapshot that something outside Paimon's own expiry still needs. */
  private record Hold(long snapshotId, String warning) {}

  private final Set<String> warnings = new LinkedHashSet<>();
  private final UpkeptTable upkept;

  PaimonSnapshotExpiry(UpkeptTable upkept) {
    this.upkept = upkept;
  }

  UpkeepResult run() throws IOException {
    if (new TagUpkeep(upkept).cannotCreate()) {
      return UpkeepResult.skipped(TagUpkeep.NEED_CATALOG);
    }
    DeletedFiles tally = new DeletedFiles(upkept.settings());
    FileStoreTable table = upkept.expiring(tally, SparedNames.ofOtherBranches(upkept.table()));
    ExpireSnapshotsImpl expiry =
        new HeldExpiry(table, holds().stream().min(Comparator.comparingLong(Hold::snapshotId)));
    expiry.config(table.coreOptions().expireConfig());
    SnapshotManager snapshots = table.snapshotManager();
    long expired = 0;
    Long earliest;
    do {
      earliest = snapshots.earliestSnapshotId();
      expired += expiry.expire();
    } while (!Objects.equals(earliest, snapshots.earliestSnapshotId()));
    return tally.result().counting(expired).warning(List.copyOf(warnings));
  }

  private List<Hold> holds() throws IOException {
    SnapshotManager manager = upkept.table().snapshotManager();
    Long earliest = manager.earliestSnapshotId();
    Collection<Snapshot> snapshots =
        BranchHistory.snapshotsOf(manager).tailMap(earliest == null ? 0 : earliest).values();
    List<Hold> holds = new ArrayList<>();
    // A restarted writer learns from its last snapshot what it has already committed.
    BranchHistory.writersOf(snapshots.stream()).stream()
        .filter(writer -> writer.mayReturn(upkept.settings()))
        .forEach(writer -> holds.add(new Hold(writer.snapshotId(), writer.holdsBackExpiry())));
    if (upkept.isByPath()) {
      snapshots.stream()
          .filter(snapshot -> !PaimonSnapshots.isOfAnyRun(snapshot))
          .map(Snapshot::id)
          .max(Comparator.naturalOrder())
          .ifPresent(newest -> holds.add(forUnseenCatalog(newest)));
    }
    Optional<IcebergView> iceberg = IcebergView.of(upkept.view().ref(), upkept.table());
    if (iceberg.isPresent()) {
      iceberg.get().snapshotId().ifPresent(shown -> holds.add(forIcebergReaders(shown)));
    }
    return holds;
  }

  private static Hold forIcebergReaders(long shown) {
    return new Hold(
        shown,
        "Snapshot %d and those after it are kept beyond the table's retention: the table's Iceberg metadata still shows it. The next commit brings that up to date."
            .formatted(shown));
  }

  /** Nothing in a table's files shows a REST catalog, which knows no commit made by path. */
  private static Hold forUnseenCatalog(long known) {
    return new Hold(
        known,
        "Snapshot %d, the last that another writer made, and those after it are kept beyond the table's retention: if a REST catalog owns the table, its readers still read that one. To expire it, name the table through TableRef.inCatalog(), for which a file with format=paimon and its warehouse is enough."
            .formatted(known));
  }

  /** Stops at a snapshot that is still needed. */
  private final class HeldExpiry extends ExpireSnapshotsImpl {
    private final Optional<Hold> needed;

    HeldExpiry(FileStoreTable table, Optional<Hold> needed) {
      super(
          table.snapshotManager(),
          table.changelogManager(),
          table.store().newSnapshotDeletion(),
          table.tagManager(),
          table.coreOptions().scanManifestParallelism());
      this.needed = needed;
    }

    @Override
    public int expireUntil(long earliest, long end) {
      Optional<Hold> stop = needed.filter(hold -> hold.snapshotId < end);
      stop.ifPresent(hold -> warnings.add(hold.warning));
      long kept = stop.map(Hold::snapshotId).orElse(end);
      if (kept > earliest) {
        checkLists(earliest, kept);
      }
      return super.expireUntil(earliest, kept);
    }

    /** Paimon would delete the manifests that a list which is cut short no longer names. */
    private void checkLists(long earliest, long kept) {
      SnapshotManager manager = upkept.table().snapshotManager();
      try {
        List<Optional<Snapshot>> snapshots =
            ParallelRequests.map(
                LongStream.rangeClosed(earliest, kept).boxed().toList(),
                id -> PaimonSnapshots.find(manager, id));
        new ManifestNames(upkept.table())
            .checkLists(snapshots.stream().flatMap(Optional::stream).toList());
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }
}
