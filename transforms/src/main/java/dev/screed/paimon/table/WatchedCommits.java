package dev.screed.paimon.table;

import java.util.List;
import java.util.function.LongPredicate;
import org.apache.paimon.Snapshot;
import org.apache.paimon.catalog.SnapshotCommit;
import org.apache.paimon.partition.PartitionStatistics;
import org.apache.paimon.table.CatalogEnvironment;
import org.apache.paimon.table.PartitionModification;
import org.apache.paimon.utils.SnapshotManager;
import org.jspecify.annotations.Nullable;

/** A table's catalog, through which a commit lands only under a snapshot id that is acceptable. */
public final class WatchedCommits extends CatalogEnvironment {
  private final CatalogEnvironment catalog;
  private final transient LongPredicate mayLandAs;
  private boolean overtaken;

  public WatchedCommits(CatalogEnvironment catalog, LongPredicate mayLandAs) {
    super(
        catalog.identifier(),
        catalog.uuid(),
        catalog.catalogLoader(),
        catalog.lockFactory(),
        catalog.lockContext(),
        catalog.catalogContext(),
        catalog.supportsVersionManagement(),
        /* supportsPartitionModification= */ false);
    this.catalog = catalog;
    this.mayLandAs = mayLandAs;
  }

  /** Whether a commit did not land because of another writer's. */
  public boolean wasOvertaken() {
    return overtaken;
  }

  @Override
  public @Nullable PartitionModification partitionModification() {
    return catalog.partitionModification();
  }

  @Override
  public SnapshotCommit snapshotCommit(SnapshotManager snapshots) {
    SnapshotCommit real = catalog.snapshotCommit(snapshots);
    return new SnapshotCommit() {
      @Override
      public boolean commit(
          @Nullable String baseUuid,
          Snapshot snapshot,
          String branch,
          List<PartitionStatistics> statistics)
          throws Exception {
        overtaken =
            !mayLandAs.test(snapshot.id()) || !real.commit(baseUuid, snapshot, branch, statistics);
        return !overtaken;
      }

      @Override
      public void close() throws Exception {
        real.close();
      }
    };
  }
}
