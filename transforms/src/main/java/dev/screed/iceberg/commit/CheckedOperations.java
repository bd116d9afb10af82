package dev.screed.iceberg.commit;

import dev.screed.iceberg.table.IcebergTableView;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.encryption.EncryptionManager;
import org.apache.iceberg.exceptions.CleanableFailure;
import org.apache.iceberg.exceptions.CommitStateUnknownException;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.LocationProvider;
import org.jspecify.annotations.Nullable;

/**
 * Looks whether a commit landed before it is reported as failed. Iceberg deletes a failed commit's
 * manifests, and a rename that takes effect and then throws would otherwise break the table.
 */
public final class CheckedOperations implements TableOperations {
  private record WithOptions(TableMetadata real, TableMetadata shown) {}

  private final TableOperations operations;
  private final Map<String, String> options;
  private volatile @Nullable WithOptions last;

  private CheckedOperations(IcebergTableView view) {
    this.operations = ((HasTableOperations) view.table()).operations();
    this.options = view.settings().tableOptions();
  }

  public static BaseTable around(IcebergTableView view) {
    return new BaseTable(new CheckedOperations(view), view.table().name());
  }

  @Override
  public void commit(TableMetadata base, TableMetadata metadata) {
    try {
      operations.commit(base, metadata);
    } catch (RuntimeException failure) {
      if (!landed(base, metadata, failure)) {
        boolean understood =
            failure instanceof CleanableFailure || failure instanceof CommitStateUnknownException;
        throw understood ? failure : new CommitStateUnknownException(failure);
      }
    }
    if (replacedOnLocalDisk(base, metadata)) {
      throw new LocalCommitRace.Lost();
    }
  }

  private boolean landed(TableMetadata base, TableMetadata metadata, RuntimeException failure) {
    try {
      return shows(operations.refresh(), base, metadata);
    } catch (RuntimeException e) {
      failure.addSuppressed(e);
      throw new CommitStateUnknownException(failure);
    }
  }

  private boolean replacedOnLocalDisk(TableMetadata base, TableMetadata metadata) {
    try {
      return LocalCommitRace.stopRivals(base, io(), draft -> shows(draft, base, metadata))
          && !shows(operations.refresh(), base, metadata);
    } catch (IOException | RuntimeException e) {
      throw new CommitStateUnknownException(e);
    }
  }

  /** Screed's commits add a snapshot, remove some or their refs, or set statistics. */
  private static boolean shows(TableMetadata now, TableMetadata base, TableMetadata committed) {
    return Stream.concat(base.snapshots().stream(), committed.snapshots().stream())
            .map(Snapshot::snapshotId)
            .filter(id -> (base.snapshot(id) == null) != (committed.snapshot(id) == null))
            .allMatch(id -> (now.snapshot(id) == null) == (committed.snapshot(id) == null))
        && base.refs().keySet().stream()
            .allMatch(name -> committed.ref(name) != null || now.ref(name) == null)
        && added(base.statisticsFiles(), committed.statisticsFiles())
            .allMatch(now.statisticsFiles()::contains)
        && added(base.partitionStatisticsFiles(), committed.partitionStatisticsFiles())
            .allMatch(now.partitionStatisticsFiles()::contains);
  }

  private static <T> Stream<T> added(List<T> before, List<T> after) {
    return after.stream().filter(item -> !before.contains(item));
  }

  /**
   * With the run's table options, since Iceberg takes its settings for retries and manifests from
   * here. It builds a snapshot's commit on {@link #refresh}, so the options never reach the table.
   */
  @Override
  public TableMetadata current() {
    TableMetadata real = operations.current();
    if (options.isEmpty()) {
      return real;
    }
    WithOptions known = last;
    if (known == null || !known.real.equals(real)) {
      known = new WithOptions(real, TableMetadata.buildFrom(real).setProperties(options).build());
      last = known;
    }
    return known.shown;
  }

  @Override
  public TableMetadata refresh() {
    return operations.refresh();
  }

  @Override
  public FileIO io() {
    return operations.io();
  }

  @Override
  public EncryptionManager encryption() {
    return operations.encryption();
  }

  @Override
  public String metadataFileLocation(String fileName) {
    return operations.metadataFileLocation(fileName);
  }

  @Override
  public LocationProvider locationProvider() {
    return operations.locationProvider();
  }

  @Override
  public long newSnapshotId() {
    return operations.newSnapshotId();
  }

  @Override
  public boolean requireStrictCleanup() {
    return operations.requireStrictCleanup();
  }
}
