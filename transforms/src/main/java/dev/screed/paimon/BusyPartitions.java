package dev.screed.paimon;

import dev.screed.table.Filter;
import java.util.HashSet;
import java.util.Set;
import java.util.function.Supplier;
import org.apache.paimon.Snapshot;
import org.apache.paimon.data.BinaryRow;
import org.apache.paimon.io.DataFileMeta;
import org.apache.paimon.operation.FileStoreScan;
import org.apache.paimon.table.source.ScanMode;
import org.apache.paimon.utils.SnapshotManager;

/** Finds the partitions that {@code --partitionIdleTime} leaves alone. */
final class BusyPartitions {
  private BusyPartitions() {}

  /** {@code scans} gives scans that are narrowed to the partitions of interest. */
  static Set<BinaryRow> find(TableView view, Snapshot pinned, Supplier<FileStoreScan> scans) {
    Filter filter = view.settings().filter();
    SnapshotManager snapshots = view.table().snapshotManager();
    Set<BinaryRow> busy = new HashSet<>();
    for (Snapshot snapshot = pinned;
        !filter.isIdle(snapshot.timeMillis());
        snapshot = snapshots.snapshot(snapshot.id() - 1)) {
      if (snapshot.commitKind() != Snapshot.CommitKind.COMPACT) {
        scans
            .get()
            .withSnapshot(snapshot)
            .withKind(ScanMode.DELTA)
            .dropStats()
            .readFileIterator()
            .forEachRemaining(entry -> busy.add(entry.partition()));
      }
      if (snapshot.id() == Snapshot.FIRST_SNAPSHOT_ID) {
        break;
      }
      if (!snapshots.snapshotExists(snapshot.id() - 1)) {
        // For the time that has expired, any file of that age may stand for a write.
        long oldestKnown = snapshot.timeMillis();
        scans
            .get()
            .withSnapshot(snapshot)
            .dropStats()
            .readFileIterator()
            .forEachRemaining(
                entry -> {
                  DataFileMeta file = entry.file();
                  if (!filter.isIdle(Math.min(oldestKnown, file.creationTimeEpochMillis()))) {
                    busy.add(entry.partition());
                  }
                });
        break;
      }
    }
    return busy;
  }
}
