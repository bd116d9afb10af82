package dev.screed.iceberg.upkeep;

import dev.screed.config.Settings;
import dev.screed.error.Failure;
import dev.screed.error.FailureCauses;
import dev.screed.spi.DeletedFiles;
import dev.screed.spi.ListedFile;
import dev.screed.spi.UpkeepResult;
import java.io.IOException;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;

/** Removes the snapshots that {@link SnapshotRetention} lets go, then the files only they held. */
final class IcebergSnapshotExpiry {
  private record Plan(SnapshotRetention retention, ExpiredFiles files) {}

  private record Removal(int snapshots, List<String> warnings) {}

  private final UpkeepTable table;
  private final TableOperations operations;
  private final Settings settings;

  IcebergSnapshotExpiry(UpkeepTable table) {
    this.table = table;
    this.operations = table.operations();
    this.settings = table.settings();
  }

  UpkeepResult run() throws IOException {
    Optional<String> forbidden = table.whyFilesStay("No snapshots were expired");
    if (forbidden.isPresent()) {
      return UpkeepResult.skipped(forbidden.get());
    }
    // The slow reading is done once, so that it does not lose the commit its races.
    Plan plan = table.onNewest(this::plan);
    if (plan.retention.expired().isEmpty()) {
      return UpkeepResult.of(0, 0, plan.retention.warnings());
    }
    checkCatalogIsCurrent();
    Removal removal = table.onNewest(base -> remove(plan, base));
    DeletedFiles tally = new DeletedFiles(settings);
    try {
      table.store().delete(plan.files.unreachedBy(operations.refresh()), tally);
    } catch (IOException | RuntimeException e) {
      // Not thrown, or it might be tried again, and find nothing to expire and nothing to say.
      return tally
          .result()
          .counting(removal.snapshots)
          .failing(
              "The snapshots are gone, but their files are kept, because the table could not be read again (%s). withRemoveOrphans(true) removes them."
                  .formatted(Failure.describe(e)));
    }
    return tally.result().counting(removal.snapshots).warning(removal.warnings);
  }

  private Plan plan(TableMetadata base) {
    SnapshotRetention retention = SnapshotRetention.of(base, settings, operations.io());
    return new Plan(retention, new ExpiredFiles(base, retention.expired(), operations.io()));
  }

  /** Through a stale catalog, what expires may be the very files that the writers' table holds. */
  private void checkCatalogIsCurrent() throws IOException {
    List<ListedFile> listed;
    try {
      listed = MetadataLineage.listFor(table.stored().current(), table.store());
    } catch (IOException | RuntimeException e) {
      // A user who may not list can still expire snapshots.
      if (FailureCauses.areDenial(e)) {
        return;
      }
      throw e;
    }
    MetadataLineage lineage =
        new MetadataLineage(listed, table.stored().refresh(), table.stored().io());
    lineage.readOthers().forEach(lineage::checkNoLaterHistory);
  }

  /** Judges anew on each attempt, since a snapshot may have been tagged meanwhile. */
  private Removal remove(Plan plan, TableMetadata base) {
    SnapshotRetention retention = SnapshotRetention.of(base, settings, operations.io());
    Set<Long> expired = new HashSet<>(retention.expired());
    expired.retainAll(plan.retention.expired());
    if (!expired.isEmpty()) {
      operations.commit(base, TableMetadata.buildFrom(base).removeSnapshots(expired).build());
    }
    return new Removal(expired.size(), retention.warnings());
  }
}
