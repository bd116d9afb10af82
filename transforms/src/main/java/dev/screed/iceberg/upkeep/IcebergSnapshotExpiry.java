package dev.screed.iceberg.upkeep;

import dev.screed.config.Settings;
import dev.screed.error.Failure;
import dev.screed.error.FailureCauses;
import dev.screed.iceberg.commit.CheckedOperations;
import dev.screed.iceberg.commit.IcebergCommitRetries;
import dev.screed.iceberg.table.IcebergTableView;
import dev.screed.spi.DeletedFiles;
import dev.screed.spi.UpkeepResult;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.exceptions.NotFoundException;
import org.apache.iceberg.util.PropertyUtil;
import org.apache.iceberg.util.Tasks;
import org.apache.iceberg.util.ThreadPools;

/** Removes the snapshots that {@link SnapshotRetention} lets go, then the files only they held. */
public final class IcebergSnapshotExpiry {
  private static final int DELETE_RETRIES = 3;

  private record Plan(SnapshotRetention retention, ExpiredFiles files) {}

  private record Removal(int snapshots, List<String> warnings, TableMetadata table) {}

  private final DeletedFiles tally;
  private final IcebergTableView view;
  private final TableOperations operations;
  private final Settings settings;

  public IcebergSnapshotExpiry(IcebergTableView view) {
    this.view = view;
    this.tally = new DeletedFiles(view.settings());
    this.operations = CheckedOperations.around(view).operations();
    this.settings = view.settings();
  }

  public UpkeepResult run() {
    if (!operations.refresh().propertyAsBoolean(TableProperties.GC_ENABLED, true)
        || !PropertyUtil.propertyAsBoolean(
            settings.tableOptions(), TableProperties.GC_ENABLED, true)) {
      return UpkeepResult.skipped(
          "No snapshots were expired, because the table has gc.enabled=false: its files may belong"
              + " to another table too.");
    }
    // The slow reading is done once, so that it does not lose the commit its races.
    Plan plan = new IcebergCommitRetries(view).onNewest(operations, this::plan);
    if (plan.retention.expired().isEmpty()) {
      return tally.result().warning(plan.retention.warnings());
    }
    Removal removal =
        new IcebergCommitRetries(view).onNewest(operations, base -> remove(plan, base));
    Tasks.foreach(unreached(plan, removal))
        .executeWith(ThreadPools.getDeleteWorkerPool())
        .retry(DELETE_RETRIES)
        .shouldRetryTest(FailureCauses::areTransient)
        .suppressFailureWhenFinished()
        .onFailure(tally::failed)
        .run(this::delete);
    return tally.result().counting(removal.snapshots).warning(removal.warnings);
  }

  private Plan plan(TableMetadata base) {
    SnapshotRetention retention =
        SnapshotRetention.of(base, settings.tableOptions(), operations.io());
    return new Plan(retention, new ExpiredFiles(base, retention.expired(), operations.io()));
  }

  /** Judges anew on each attempt, since a snapshot may have been tagged meanwhile. */
  private Removal remove(Plan plan, TableMetadata base) {
    SnapshotRetention retention =
        SnapshotRetention.of(base, settings.tableOptions(), operations.io());
    Set<Long> expired = new HashSet<>(retention.expired());
    expired.retainAll(plan.retention.expired());
    TableMetadata after = TableMetadata.buildFrom(base).removeSnapshots(expired).build();
    if (!settings.dryRun() && !expired.isEmpty()) {
      operations.commit(base, after);
    }
    return new Removal(expired.size(), retention.warnings(), after);
  }

  private Set<String> unreached(Plan plan, Removal removal) {
    try {
      TableMetadata now = settings.dryRun() ? removal.table : operations.refresh();
      return plan.files.unreachedBy(now, operations.io());
    } catch (RuntimeException e) {
      // With no cause, or it might be tried again, and find nothing to expire and nothing to say.
      Failure failure =
          new Failure(
              "The snapshots are gone, but their files are kept, because the table could not be read again (%s). Its orphan clean-up removes them."
                  .formatted(Failure.describe(e)));
      failure.addSuppressed(e);
      throw failure;
    }
  }

  private void delete(String location) {
    try {
      long bytes = operations.io().newInputFile(location).getLength();
      if (!settings.dryRun()) {
        operations.io().deleteFile(location);
      }
      tally.deleted(location, bytes);
    } catch (NotFoundException e) {
      // Another expiry was quicker.
    }
  }
}
