package dev.screed.paimon.commit;

import dev.screed.commit.RunHistory;
import dev.screed.error.Failure;
import dev.screed.model.ChangeSet;
import dev.screed.paimon.table.DeletionVectors;
import dev.screed.paimon.table.PaimonFileHandle;
import dev.screed.paimon.table.PaimonSnapshots;
import dev.screed.paimon.table.PaimonTableView;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.commons.codec.digest.DigestUtils;
import org.apache.paimon.Snapshot;
import org.apache.paimon.io.DataFileMeta;
import org.apache.paimon.manifest.FileKind;
import org.apache.paimon.manifest.ManifestEntry;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.source.ScanMode;
import org.apache.paimon.utils.SnapshotManager;
import org.jspecify.annotations.Nullable;

/** What the snapshots since the pinned one show of this run's commits. */
final class PaimonRunHistory implements RunHistory {
  /** A file is another one to Paimon once it has changed level. */
  private record Placed(String name, int level) {}

  private final Map<Placed, Long> removedIn = new HashMap<>();
  private final Set<String> added = new HashSet<>();
  private final Map<String, Long> byUser = new HashMap<>();
  private final Set<String> inputs;
  private final Snapshot latest;
  private final PaimonTableView view;
  private boolean complete;
  private @Nullable DeletionVectors vectors;

  /** Passes over the {@code unrelated} snapshots, and notes the removal only of these names. */
  PaimonRunHistory(PaimonTableView view, Set<String> inputs, Set<Long> unrelated) {
    this.inputs = inputs;
    this.view = view;
    Snapshot pinned = view.snapshot().orElseThrow();
    SnapshotManager snapshots = view.table().snapshotManager();
    this.latest =
        Optional.ofNullable(snapshots.latestSnapshot())
            .orElseThrow(() -> new Failure(view.ref().name() + " was dropped during the run."));
    // After a rollback, the same number may stand for another snapshot.
    this.complete =
        latest.id() >= pinned.id()
            && PaimonSnapshots.find(snapshots, pinned.id()).map(pinned::equals).orElse(true);
    for (long id = pinned.id() + 1; id <= latest.id(); id++) {
      Optional<Snapshot> snapshot =
          id == latest.id() ? Optional.of(latest) : PaimonSnapshots.find(snapshots, id);
      complete &= snapshot.isPresent();
      snapshot
          .filter(found -> found.commitUser().startsWith(PaimonSnapshots.userPrefix(view)))
          .filter(own -> !unrelated.contains(markOf(own)))
          .ifPresent(own -> read(view.table(), own));
    }
  }

  /** A rollback frees a snapshot's number for another, but no two share their list of changes. */
  private static long markOf(Snapshot snapshot) {
    return ByteBuffer.wrap(DigestUtils.sha256(snapshot.deltaManifestList())).getLong();
  }

  /** Each by the mark under which a later history can pass over it. */
  Stream<Long> snapshotsBy(Set<String> users) {
    return users.stream().flatMap(user -> Stream.ofNullable(byUser.get(user)));
  }

  Snapshot latest() {
    return latest;
  }

  /** Those of the latest snapshot, read when they are first needed. */
  DeletionVectors vectors() {
    if (vectors == null) {
      vectors = new DeletionVectors(view, latest);
    }
    return vectors;
  }

  @Override
  public boolean complete() {
    return complete;
  }

  @Override
  public Optional<Long> snapshotOf(ChangeSet group) {
    DataFileMeta first = PaimonFileHandle.metaOf(group.inputs().get(0));
    return Optional.ofNullable(removedIn.get(new Placed(first.fileName(), first.level())));
  }

  /** A group's new files are committed all or none. */
  @Override
  public List<String> neverAdded(List<String> locations) {
    Stream<String> names =
        locations.stream().map(file -> file.substring(file.lastIndexOf('/') + 1));
    return names.anyMatch(added::contains) ? List.of() : locations;
  }

  private void read(FileStoreTable table, Snapshot snapshot) {
    byUser.put(snapshot.commitUser(), markOf(snapshot));
    for (ScanMode part : List.of(ScanMode.DELTA, ScanMode.CHANGELOG)) {
      var entries = PaimonSnapshots.scan(table, snapshot, part).readFileIterator();
      while (entries.hasNext()) {
        ManifestEntry entry = entries.next();
        if (entry.kind() == FileKind.ADD) {
          added.add(entry.fileName());
          added.addAll(entry.extraFiles());
        } else if (inputs.contains(entry.fileName())) {
          removedIn.put(new Placed(entry.fileName(), entry.level()), snapshot.id());
        }
      }
    }
    if (snapshot.indexManifest() != null) {
      var index = table.store().newIndexFileHandler().readManifest(snapshot.indexManifest());
      index.forEach(entry -> added.add(entry.indexFile().fileName()));
    }
  }
}
