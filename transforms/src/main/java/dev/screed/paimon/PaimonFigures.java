package dev.screed.paimon;

import static java.util.Objects.requireNonNullElse;

import dev.screed.paimon.table.PaimonBucket;
import dev.screed.paimon.table.PaimonSnapshots;
import dev.screed.paimon.table.PaimonTableView;
import dev.screed.spi.TableFigures;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.paimon.Snapshot;
import org.apache.paimon.deletionvectors.DeletionVectorsIndexFile;
import org.apache.paimon.index.IndexFileMeta;
import org.apache.paimon.manifest.IndexManifestEntry;
import org.apache.paimon.manifest.ManifestFileMeta;
import org.apache.paimon.manifest.SimpleFileEntry;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.source.ScanMode;
import org.apache.paimon.utils.SnapshotManager;

/** Measures a branch from its newest snapshot's manifests. */
final class PaimonFigures {
  /** Each costs a request. */
  private static final int MOST_SNAPSHOTS_READ = 500;

  private PaimonFigures() {}

  static TableFigures of(PaimonTableView view) {
    FileStoreTable table = view.table();
    SnapshotManager snapshots = table.snapshotManager();
    Snapshot head = snapshots.latestSnapshot();
    if (head == null) {
      return TableFigures.NONE;
    }
    long earliest = requireNonNullElse(snapshots.earliestSnapshotId(), head.id());
    List<ManifestFileMeta> manifests =
        table.store().manifestListFactory().create().readDataManifests(head);
    List<IndexFileMeta> vectors =
        table
            .store()
            .newIndexFileHandler()
            .scan(head, DeletionVectorsIndexFile.DELETION_VECTORS_INDEX)
            .stream()
            .map(IndexManifestEntry::indexFile)
            .toList();
    return new TableFigures(
        head.totalRecordCount(),
        vectors.stream()
            .flatMap(file -> Stream.ofNullable(file.dvRanges()))
            .flatMap(ranges -> ranges.values().stream())
            .mapToLong(vector -> requireNonNullElse(vector.cardinality(), 0L))
            .sum(),
        vectors.size(),
        view.traits().isPickedByKind() ? mostSortedRuns(table, head) : 0,
        manifests.size(),
        manifests.stream().mapToLong(ManifestFileMeta::fileSize).sum(),
        head.id() - earliest + 1,
        view.settings().maxDuration() == null ? 0 : servedMillis(snapshots, head));
  }

  /** Each file of level 0 is a run, and so is each other level. */
  private static long mostSortedRuns(FileStoreTable table, Snapshot head) {
    Map<PaimonBucket, Set<String>> runs = new HashMap<>();
    for (SimpleFileEntry file :
        PaimonSnapshots.scan(table, head, ScanMode.ALL).readSimpleEntries()) {
      runs.computeIfAbsent(
              new PaimonBucket(file.partition(), file.bucket()), bucket -> new HashSet<>())
          .add(file.level() == 0 ? file.fileName() : Integer.toString(file.level()));
    }
    return runs.values().stream().mapToLong(Set::size).max().orElse(0);
  }

  private static long servedMillis(SnapshotManager snapshots, Snapshot head) {
    Snapshot snapshot = head;
    while (!PaimonSnapshots.isOfAnyRun(snapshot)
        && head.id() - snapshot.id() < MOST_SNAPSHOTS_READ) {
      if (snapshot.id() == Snapshot.FIRST_SNAPSHOT_ID) {
        return 0;
      }
      Optional<Snapshot> earlier = PaimonSnapshots.find(snapshots, snapshot.id() - 1);
      if (earlier.isEmpty()) {
        break;
      }
      snapshot = earlier.get();
    }
    return snapshot.timeMillis();
  }
}
