package dev.screed.paimon.upkeep;

import dev.screed.paimon.commit.IcebergView;
import dev.screed.paimon.io.ExpiringFiles;
import dev.screed.paimon.table.PaimonSnapshots;
import dev.screed.paimon.table.PaimonTableView;
import dev.screed.spi.DeletedFiles;
import dev.screed.spi.StreamingWriter;
import dev.screed.spi.UpkeepResult;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.apache.paimon.CoreOptions;
import org.apache.paimon.Snapshot;
import org.apache.paimon.catalog.Identifier;
import org.apache.paimon.fs.FileStatus;
import org.apache.paimon.fs.Path;
import org.apache.paimon.manifest.FileKind;
import org.apache.paimon.manifest.ManifestEntry;
import org.apache.paimon.manifest.ManifestList;
import org.apache.paimon.table.ExpireSnapshotsImpl;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.sink.BatchWriteBuilder;
import org.apache.paimon.table.source.ScanMode;
import org.apache.paimon.utils.BranchManager;
import org.apache.paimon.utils.SnapshotManager;

/**
 * Runs Paimon's own expiry of one branch's snapshots until the retention is met. That keeps tags
 * and what consumers have yet to read. The automatic tags that are due are created first.
 */
public final class PaimonSnapshotExpiry {
  /** A snapshot that something outside Paimon's own expiry still needs. */
  private record Hold(long snapshotId, String warning) {}

  private final List<String> warnings = new ArrayList<>();
  private final PaimonTableView view;

  public PaimonSnapshotExpiry(PaimonTableView view) {
    this.view = view;
  }

  public UpkeepResult run() throws IOException {
    if (AutomaticTags.lackCatalog(view)) {
      return UpkeepResult.skipped(
          "No snapshots were expired: the table's automatic tags must be created first, and the"
              + " metastore must learn of them (metastore.tag-to-partition). Give"
              + " TableRef.inCatalog(FILE, db.name).");
    }
    boolean dryRun = view.settings().dryRun();
    DeletedFiles tally = new DeletedFiles(view.settings());
    // A dry run removes nothing, so a second call would only count the same again.
    Map<String, String> atOnce =
        Map.of(CoreOptions.SNAPSHOT_EXPIRE_LIMIT.key(), Integer.toString(Integer.MAX_VALUE));
    var files = new ExpiringFiles(view.table().fileIO(), tally, namesInOtherBranches(), dryRun);
    FileStoreTable table = view.tableWith(dryRun ? atOnce : Map.of(), files);
    if (AutomaticTags.areDerived(view.options())) {
      if (dryRun) {
        warnings.add(
            "A real run first creates the automatic tags that are due. The count includes the files"
                + " that they will keep.");
      } else {
        AutomaticTags.create(view, table);
      }
    }
    List<Hold> holds = new ArrayList<>();
    oldestLastCommit().map(PaimonSnapshotExpiry::forWriter).ifPresent(holds::add);
    if (view.ref().catalog() == null) {
      newestOfOthers().map(PaimonSnapshotExpiry::forUnseenCatalog).ifPresent(holds::add);
    }
    Optional<IcebergView> iceberg = IcebergView.of(view.ref(), view.table());
    if (iceberg.isPresent()) {
      iceberg.get().snapshotId().map(PaimonSnapshotExpiry::forIcebergReaders).ifPresent(holds::add);
    }
    ExpireSnapshotsImpl expiry =
        new HeldExpiry(table, holds.stream().min(Comparator.comparingLong(Hold::snapshotId)));
    expiry.config(table.coreOptions().expireConfig());
    SnapshotManager snapshots = view.table().snapshotManager();
    long expired = 0;
    Long earliest;
    do {
      earliest = snapshots.earliestSnapshotId();
      expired += expiry.expire();
    } while (!dryRun && !Objects.equals(earliest, snapshots.earliestSnapshotId()));
    return tally.result().counting(expired).warning(warnings);
  }

  /** A restarted writer learns from its last snapshot what it has already committed. */
  private static Hold forWriter(Snapshot last) {
    String writer = "the streaming writer " + last.commitUser();
    return new Hold(
        last.id(), new StreamingWriter(writer, last.id(), last.timeMillis()).holdsBackExpiry());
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

  private Optional<Long> newestOfOthers() throws IOException {
    return view.table().snapshotManager().safelyGetAllSnapshots().stream()
        .filter(snapshot -> !PaimonSnapshots.isOfAnyRun(snapshot))
        .map(Snapshot::id)
        .max(Comparator.naturalOrder());
  }

  /** Of the streaming writers' last snapshots, the oldest. */
  private Optional<Snapshot> oldestLastCommit() throws IOException {
    Map<String, Snapshot> lastByUser = new HashMap<>();
    for (Snapshot snapshot : view.table().snapshotManager().safelyGetAllSnapshots()) {
      lastByUser.merge(
          snapshot.commitUser(), snapshot, (one, other) -> one.id() > other.id() ? one : other);
    }
    // A batch job, and a stream that has ended, commit under the largest identifier.
    return lastByUser.values().stream()
        .filter(last -> last.commitIdentifier() != BatchWriteBuilder.COMMIT_IDENTIFIER)
        .filter(last -> !PaimonSnapshots.isOfAnyRun(last))
        .min(Comparator.comparingLong(Snapshot::id));
  }

  /** Branches share files, and Paimon's expiry looks only at the branch that it runs on. */
  private Set<String> namesInOtherBranches() throws IOException {
    Set<String> branches = new TreeSet<>(Set.of(Identifier.DEFAULT_MAIN_BRANCH));
    for (FileStatus folder :
        view.table().fileIO().listStatus(new Path(view.table().location(), "branch"))) {
      branches.add(folder.getPath().getName().replaceFirst("^" + BranchManager.BRANCH_PREFIX, ""));
    }
    branches.remove(view.options().branch());
    Set<String> names = new HashSet<>();
    for (String branch : branches) {
      FileStoreTable table = view.table().switchToBranch(branch);
      List<Snapshot> snapshots = new ArrayList<>(table.snapshotManager().safelyGetAllSnapshots());
      Set<Long> ids = snapshots.stream().map(Snapshot::id).collect(Collectors.toSet());
      for (Snapshot snapshot : snapshots) {
        ScanMode part = ids.contains(snapshot.id() - 1) ? ScanMode.DELTA : ScanMode.ALL;
        addDataFiles(table, snapshot, part, names);
        addChangelog(table, snapshot, names);
      }
      for (Snapshot tagged : table.tagManager().taggedSnapshots()) {
        addDataFiles(table, tagged, ScanMode.ALL, names);
        snapshots.add(tagged);
      }
      names.addAll(table.store().newSnapshotDeletion().manifestSkippingSet(snapshots));
    }
    return names;
  }

  /** A branch's first snapshot shares its changelog, unless that had expired before the fork. */
  private static void addChangelog(FileStoreTable table, Snapshot snapshot, Set<String> names)
      throws IOException {
    String list = snapshot.changelogManifestList();
    if (list != null
        && table.fileIO().exists(table.store().pathFactory().toManifestListPath(list))) {
      names.add(list);
      ManifestList lists = table.store().manifestListFactory().create();
      lists.readChangelogManifests(snapshot).forEach(manifest -> names.add(manifest.fileName()));
      addDataFiles(table, snapshot, ScanMode.CHANGELOG, names);
    }
  }

  private static void addDataFiles(
      FileStoreTable table, Snapshot snapshot, ScanMode part, Set<String> names) {
    for (ManifestEntry entry :
        PaimonSnapshots.scan(table, snapshot, part).plan().files(FileKind.ADD)) {
      names.add(entry.fileName());
      names.addAll(entry.extraFiles());
    }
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
      return super.expireUntil(earliest, stop.map(Hold::snapshotId).orElse(end));
    }
  }
}
