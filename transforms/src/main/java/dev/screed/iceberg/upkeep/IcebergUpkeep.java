package dev.screed.iceberg.upkeep;

import dev.screed.iceberg.commit.AssignedRowIds;
import dev.screed.iceberg.commit.IcebergRunHistory;
import dev.screed.iceberg.table.IcebergTableView;
import dev.screed.spi.FileInventory;
import dev.screed.spi.UpkeepResult;
import dev.screed.spi.UpkeepTask;
import dev.screed.spi.UpkeepTask.Job;
import java.util.List;

/** An Iceberg table's upkeep, in the order in which it is safe. */
public final class IcebergUpkeep {
  private final UpkeepTable table;
  private final IcebergInventory inventory;

  public IcebergUpkeep(IcebergTableView view) {
    this.table = new UpkeepTable(view);
    this.inventory = new IcebergInventory(table);
  }

  /** Statistics follow the tasks that add a snapshot, and precede the expiry of the old ones. */
  public List<UpkeepTask> tasks() {
    return List.of(
        new UpkeepTask(Job.REMOVE_DANGLING_DELETES, this::removeDanglingDeletes),
        new UpkeepTask(Job.REWRITE_MANIFESTS, new ManifestRewrite(table)),
        new UpkeepTask(Job.CARRY_STATISTICS, () -> new CarriedStatistics(table).carry()),
        new UpkeepTask(Job.EXPIRE_REFS, new AgedRefs(table)::remove),
        new UpkeepTask(Job.EXPIRE_SNAPSHOTS, () -> new IcebergSnapshotExpiry(table).run()),
        new UpkeepTask(Job.REMOVE_OLD_METADATA, new OldMetadataFiles(table)::remove));
  }

  public FileInventory inventory() {
    return inventory;
  }

  /** As the first task, it also reports the commits that writers made to assign row ids. */
  private UpkeepResult removeDanglingDeletes() {
    List<String> forRowIds =
        IcebergRunHistory.stamped(table.table(), AssignedRowIds.STAMP, table.settings().runId());
    return new DanglingDeletes(table).remove().afterCommits(forRowIds);
  }
}
