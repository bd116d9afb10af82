package dev.screed.iceberg.scan;

import dev.screed.spi.Listing;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.io.FileIO;

/**
 * A snapshot with only some of its data manifests, and all deletes that may apply to those. A scan
 * of it is Iceberg's own, so each file gets the deletes that a reader would give it.
 */
record PartialSnapshot(Snapshot whole, Listing.Span manifests) implements Snapshot {
  /** The table, with this in place of the whole snapshot. */
  Table in(Table table) {
    BaseTable base = (BaseTable) table;
    return new BaseTable(base.operations(), base.name(), base.reporter()) {
      @Override
      public Snapshot snapshot(long id) {
        return id == snapshotId() ? PartialSnapshot.this : super.snapshot(id);
      }
    };
  }

  @Override
  public List<ManifestFile> dataManifests(FileIO io) {
    return manifests.of(whole.dataManifests(io));
  }

  @Override
  public List<ManifestFile> deleteManifests(FileIO io) {
    return whole.deleteManifests(io);
  }

  @Override
  public List<ManifestFile> allManifests(FileIO io) {
    return Stream.concat(dataManifests(io).stream(), deleteManifests(io).stream()).toList();
  }

  @Override
  public long sequenceNumber() {
    return whole.sequenceNumber();
  }

  @Override
  public long snapshotId() {
    return whole.snapshotId();
  }

  @Override
  public Long parentId() {
    return whole.parentId();
  }

  @Override
  public long timestampMillis() {
    return whole.timestampMillis();
  }

  @Override
  public String operation() {
    return whole.operation();
  }

  @Override
  public Map<String, String> summary() {
    return whole.summary();
  }

  @Override
  public String manifestListLocation() {
    return whole.manifestListLocation();
  }

  @Override
  public Integer schemaId() {
    return whole.schemaId();
  }

  @Override
  @SuppressWarnings("deprecation") // The interface still demands it.
  public Iterable<DataFile> addedDataFiles(FileIO io) {
    return whole.addedDataFiles(io);
  }

  @Override
  @SuppressWarnings("deprecation") // The interface still demands it.
  public Iterable<DataFile> removedDataFiles(FileIO io) {
    return whole.removedDataFiles(io);
  }
}
