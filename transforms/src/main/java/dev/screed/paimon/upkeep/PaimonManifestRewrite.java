package dev.screed.paimon.upkeep;

import static dev.screed.spi.UpkeepTask.Job.REWRITE_MANIFESTS;

import dev.screed.io.ParallelRequests;
import dev.screed.paimon.commit.IcebergView;
import dev.screed.paimon.table.PaimonSnapshots;
import dev.screed.spi.UpkeepResult;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.paimon.CoreOptions;
import org.apache.paimon.Snapshot;
import org.apache.paimon.manifest.ManifestCommittable;
import org.apache.paimon.manifest.ManifestFileMeta;
import org.apache.paimon.operation.FileStoreCommit;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.sink.BatchWriteBuilder;
import org.apache.paimon.utils.SnapshotManager;

/** Has Paimon merge the current snapshot's manifests, in a snapshot of its own, if they need it. */
record PaimonManifestRewrite(UpkeptTable upkept) {
  UpkeepResult run() throws IOException {
    ManifestNames names = new ManifestNames(upkept.table());
    SnapshotManager snapshots = upkept.table().snapshotManager();
    Snapshot base = snapshots.latestSnapshot();
    if (base == null) {
      return UpkeepResult.NOTHING;
    }
    List<ManifestFileMeta> before = names.dataManifests(base);
    if (upkept.commitsOf(REWRITE_MANIFESTS).isEmpty() && needMerging(base, before)) {
      // A merge would drop for good what a manifest that is cut short has lost.
      ParallelRequests.map(before, one -> names.checkWhole(one.fileName(), one.fileSize()));
      try (FileStoreCommit commit = newCommit()) {
        commit.compactManifest();
      }
    }
    List<Snapshot> commits = upkept.commitsOf(REWRITE_MANIFESTS);
    if (commits.isEmpty()) {
      return UpkeepResult.NOTHING;
    }
    updateIcebergView();
    Snapshot own = commits.get(0);
    Optional<Snapshot> parent = PaimonSnapshots.find(snapshots, own.id() - 1);
    Set<ManifestFileMeta> replaced =
        new HashSet<>(parent.isPresent() ? names.dataManifests(parent.get()) : before);
    List<ManifestFileMeta> written = new ArrayList<>();
    for (ManifestFileMeta manifest : names.dataManifests(own)) {
      if (!replaced.remove(manifest)) {
        written.add(manifest);
      }
    }
    long bytes = written.stream().mapToLong(ManifestFileMeta::fileSize).sum();
    return UpkeepResult.of(written.size(), bytes, List.of())
        .counting(replaced.size())
        .afterCommits(UpkeptTable.idsOf(commits));
  }

  /** Paimon would rewrite even a lone small manifest, and so commit on every call. */
  private boolean needMerging(Snapshot base, List<ManifestFileMeta> manifests) {
    if (PaimonSnapshots.isOfAnyRun(base) && base.commitUser().endsWith(REWRITE_MANIFESTS.label())) {
      return false;
    }
    long half = upkept.options().manifestTargetSize().getBytes() / 2;
    return manifests.stream().filter(manifest -> manifest.fileSize() < half).count() > 1
        || manifests.stream().anyMatch(manifest -> manifest.numDeletedFiles() > 0);
  }

  /**
   * Paimon tells no callback of this commit. The next one would find no version of the view to
   * build on, and start it anew without its history and its tags.
   */
  private void updateIcebergView() throws IOException {
    if (IcebergView.of(upkept.view().ref(), upkept.table()).isPresent()) {
      try (FileStoreCommit commit = newCommit()) {
        commit.filterCommitted(
            List.of(new ManifestCommittable(BatchWriteBuilder.COMMIT_IDENTIFIER)));
      }
    }
  }

  private FileStoreCommit newCommit() throws IOException {
    FileStoreTable table =
        upkept.committing(
            Map.of(CoreOptions.COMMIT_CALLBACKS.key(), ""), upkept.table().catalogEnvironment());
    return table.store().newCommit(upkept.commitUser(REWRITE_MANIFESTS), table);
  }
}
