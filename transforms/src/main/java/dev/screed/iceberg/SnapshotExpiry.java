package dev.screed.iceberg;

import dev.screed.table.Expiry;
import dev.screed.table.Settings;
import java.util.List;
import java.util.Set;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.StaticTableOperations;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.exceptions.NotFoundException;
import org.apache.iceberg.util.ThreadPools;

/** Runs Iceberg's own expiry and file clean-up, on the snapshots that {@link Retention} lets go. */
final class SnapshotExpiry {
  private static final long NO_SNAPSHOT = -1;

  private final Expiry.Tally tally = new Expiry.Tally();
  private final TableOperations real;
  private final Settings settings;
  private Retention retention = new Retention(Set.of(), List.of());

  SnapshotExpiry(TableView view) {
    this.real = ((HasTableOperations) view.table()).operations();
    this.settings = view.settings();
  }

  Expiry run() {
    TableMetadata metadata = real.refresh();
    if (!metadata.propertyAsBoolean(
        TableProperties.GC_ENABLED, TableProperties.GC_ENABLED_DEFAULT)) {
      return Expiry.skipped(
          "No snapshots were expired, because the table has gc.enabled=false: its files may belong"
              + " to another table too.");
    }
    retention = Retention.of(metadata, settings.tableOptions(), real.io());
    if (!retention.expired().isEmpty()) {
      new BaseTable(new Narrowed(metadata), "")
          .expireSnapshots()
          // Given any id, Iceberg deletes only what no remaining snapshot reaches, whatever the
          // history.
          .expireSnapshotId(NO_SNAPSHOT)
          // The retention chooses, so Iceberg has no choice of its own to hold on to over a retry.
          .expireOlderThan(0)
          .deleteWith(this::delete)
          .executeDeleteWith(ThreadPools.getDeleteWorkerPool())
          .commit();
    }
    return tally.result(retention.expired().size(), retention.warnings());
  }

  private void delete(String location) {
    try {
      long bytes = real.io().newInputFile(location).getLength();
      if (!settings.dryRun()) {
        real.io().deleteFile(location);
      }
      tally.deleted(location, bytes);
    } catch (NotFoundException e) {
      // Another expiry was quicker.
    } catch (RuntimeException e) {
      tally.failed(location, e);
      throw e;
    }
  }

  /**
   * Commits the removal of the retention's snapshots in place of what Iceberg proposes, judged anew
   * on each attempt. In a dry run the result is only remembered.
   */
  private final class Narrowed extends StaticTableOperations {
    private TableMetadata current;

    Narrowed(TableMetadata metadata) {
      super(metadata, real.io());
      this.current = metadata;
    }

    @Override
    public TableMetadata current() {
      return current;
    }

    @Override
    public TableMetadata refresh() {
      current = settings.dryRun() ? current : real.refresh();
      return current;
    }

    @Override
    public void commit(TableMetadata base, TableMetadata proposed) {
      retention = Retention.of(base, settings.tableOptions(), real.io());
      current = TableMetadata.buildFrom(base).removeSnapshots(retention.expired()).build();
      if (!settings.dryRun()) {
        real.commit(base, current);
      }
    }
  }
}
