package dev.screed.iceberg;

import org.apache.iceberg.BaseTable;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.encryption.EncryptionManager;
import org.apache.iceberg.exceptions.CleanableFailure;
import org.apache.iceberg.exceptions.CommitStateUnknownException;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.LocationProvider;

/**
 * Looks whether a commit landed before it is reported as failed. Iceberg deletes a failed commit's
 * manifests, and a rename that takes effect and then throws would otherwise break the table.
 */
final class CheckedOperations implements TableOperations {
  private final TableOperations operations;

  private CheckedOperations(TableOperations operations) {
    this.operations = operations;
  }

  static Table around(Table table) {
    return new BaseTable(
        new CheckedOperations(((HasTableOperations) table).operations()), table.name());
  }

  @Override
  public void commit(TableMetadata base, TableMetadata metadata) {
    try {
      operations.commit(base, metadata);
    } catch (RuntimeException failure) {
      if (landed(base, metadata, failure)) {
        return;
      }
      boolean understood =
          failure instanceof CleanableFailure || failure instanceof CommitStateUnknownException;
      throw understood ? failure : new CommitStateUnknownException(failure);
    }
  }

  private boolean landed(TableMetadata base, TableMetadata metadata, RuntimeException failure) {
    try {
      TableMetadata now = operations.refresh();
      return metadata.snapshots().stream()
          .anyMatch(
              snapshot ->
                  base.snapshot(snapshot.snapshotId()) == null
                      && now.snapshot(snapshot.snapshotId()) != null);
    } catch (RuntimeException e) {
      failure.addSuppressed(e);
      throw new CommitStateUnknownException(failure);
    }
  }

  @Override
  public TableMetadata current() {
    return operations.current();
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
