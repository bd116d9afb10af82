package dev.screed.paimon.commit;

import dev.screed.model.ChangeSet;
import dev.screed.paimon.table.PaimonBucket;
import dev.screed.paimon.table.PaimonSnapshots;
import dev.screed.paimon.table.PaimonTableView;
import dev.screed.paimon.table.WatchedCommits;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.LongStream;
import org.apache.paimon.Snapshot;
import org.apache.paimon.data.BinaryRow;
import org.apache.paimon.table.CatalogEnvironment;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.source.ScanMode;

/**
 * Keeps routed rows from being published on a snapshot in which a batch job has added files to the
 * same real buckets, since both would have the same sequence numbers. Paimon's strict mode lets
 * such an append pass.
 */
record RealBucketGuard(FileStoreTable table, List<BinaryRow> partitions, long checked) {
  /** {@code base} is the snapshot up to which the groups are known to have no conflict. */
  static UnaryOperator<CatalogEnvironment> around(
      PaimonTableView view, Snapshot base, List<ChangeSet> groups) {
    List<BinaryRow> routed =
        groups.stream()
            .map(group -> PaimonBucket.of(group.group()))
            .filter(PaimonBucket::isPostponed)
            .map(PaimonBucket::partition)
            .toList();
    RealBucketGuard guard = new RealBucketGuard(view.table(), routed, base.id());
    return plain -> routed.isEmpty() ? plain : new WatchedCommits(plain, guard::mayLandAs);
  }

  private boolean mayLandAs(long snapshot) {
    return LongStream.range(checked + 1, snapshot)
        .noneMatch(id -> changesRealBuckets(table.snapshotManager().snapshot(id)));
  }

  private boolean changesRealBuckets(Snapshot snapshot) {
    return PaimonSnapshots.scan(table, snapshot, ScanMode.DELTA)
        .withPartitionFilter(partitions)
        .onlyReadRealBuckets()
        .readFileIterator()
        .hasNext();
  }
}
