package dev.screed.paimon.commit;

import dev.screed.model.ChangeSet;
import dev.screed.paimon.table.PaimonBucket;
import dev.screed.paimon.table.PaimonSnapshots;
import dev.screed.paimon.table.PaimonTableView;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.LongStream;
import org.apache.paimon.Snapshot;
import org.apache.paimon.catalog.SnapshotCommit;
import org.apache.paimon.data.BinaryRow;
import org.apache.paimon.partition.PartitionStatistics;
import org.apache.paimon.table.CatalogEnvironment;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.PartitionModification;
import org.apache.paimon.table.source.ScanMode;
import org.apache.paimon.utils.SnapshotManager;
import org.jspecify.annotations.Nullable;

/**
 * Keeps routed rows from being published on a snapshot in which a batch job has added files to the
 * same real buckets, since both would have the same sequence numbers. Paimon's strict mode lets
 * such an append pass.
 */
final class RealBucketGuard extends CatalogEnvironment {
  private static final long serialVersionUID = 1L;

  private final CatalogEnvironment plain;
  private final transient FileStoreTable table;
  private final transient List<BinaryRow> partitions;
  private final long checked;

  private RealBucketGuard(
      CatalogEnvironment plain, FileStoreTable table, List<BinaryRow> partitions, long checked) {
    super(
        plain.identifier(),
        plain.uuid(),
        plain.catalogLoader(),
        plain.lockFactory(),
        plain.lockContext(),
        plain.catalogContext(),
        plain.supportsVersionManagement(),
        /* supportsPartitionModification= */ false);
    this.plain = plain;
    this.table = table;
    this.partitions = partitions;
    this.checked = checked;
  }

  /** {@code base} is the snapshot up to which the groups are known to have no conflict. */
  static UnaryOperator<CatalogEnvironment> around(
      PaimonTableView view, Snapshot base, List<ChangeSet> groups) {
    List<BinaryRow> routed =
        groups.stream()
            .map(group -> PaimonBucket.of(group.group()))
            .filter(PaimonBucket::isPostponed)
            .map(PaimonBucket::partition)
            .toList();
    return plain ->
        routed.isEmpty() ? plain : new RealBucketGuard(plain, view.table(), routed, base.id());
  }

  @Override
  public @Nullable PartitionModification partitionModification() {
    return plain.partitionModification();
  }

  @Override
  public SnapshotCommit snapshotCommit(SnapshotManager snapshots) {
    SnapshotCommit publisher = plain.snapshotCommit(snapshots);
    return new SnapshotCommit() {
      @Override
      public boolean commit(
          String baseUuid, Snapshot snapshot, String branch, List<PartitionStatistics> statistics)
          throws Exception {
        return LongStream.range(checked + 1, snapshot.id())
                .noneMatch(id -> changesRealBuckets(snapshots.snapshot(id)))
            && publisher.commit(baseUuid, snapshot, branch, statistics);
      }

      @Override
      public void close() throws Exception {
        publisher.close();
      }
    };
  }

  private boolean changesRealBuckets(Snapshot snapshot) {
    return PaimonSnapshots.scan(table, snapshot, ScanMode.DELTA)
        .withPartitionFilter(partitions)
        .onlyReadRealBuckets()
        .readFileIterator()
        .hasNext();
  }
}
