package dev.screed.benchmarks.tables;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Map;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.LocationProviders;
import org.apache.iceberg.MetadataUpdate;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotParser;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableMetadataParser;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.LocationProvider;
import org.apache.iceberg.io.OutputFile;

/**
 * Lets Iceberg's own operations write a path-based table of {@link Event}s whose snapshots date
 * from the past. It avoids Hadoop's local file system, which starts a process for each new file.
 */
final class BackdatedCommits implements TableOperations {
  private final FileIO io = new PlainFiles();
  private final int firstVersionWritten;
  private TableMetadata current;
  private Instant time = Instant.now();
  private int version;

  /** Metadata files before {@code firstVersionWritten} are left out, as if since deleted. */
  BackdatedCommits(
      Path location, PartitionSpec spec, Map<String, String> properties, int firstVersionWritten) {
    this.firstVersionWritten = firstVersionWritten;
    this.current =
        TableMetadata.newTableMetadata(IcebergEvents.SCHEMA, spec, location.toString(), properties);
    publish(current);
  }

  Table table() {
    return new BaseTable(this, current.location());
  }

  /** Sets the time of the snapshots that follow. */
  void setTime(Instant time) {
    this.time = time;
  }

  @Override
  public void commit(TableMetadata base, TableMetadata updated) {
    TableMetadata.Builder next = TableMetadata.buildFrom(base);
    for (MetadataUpdate change : updated.changes()) {
      if (change instanceof MetadataUpdate.AddSnapshot added) {
        next.addSnapshot(backdated(added.snapshot()));
      } else {
        change.applyTo(next);
      }
    }
    publish(next.build());
  }

  @Override
  public TableMetadata current() {
    return current;
  }

  @Override
  public TableMetadata refresh() {
    return current;
  }

  @Override
  public FileIO io() {
    return io;
  }

  @Override
  public String metadataFileLocation(String name) {
    return current.location() + "/metadata/" + name;
  }

  @Override
  public LocationProvider locationProvider() {
    return LocationProviders.locationsFor(current.location(), current.properties());
  }

  private Snapshot backdated(Snapshot snapshot) {
    return SnapshotParser.fromJson(
        SnapshotParser.toJson(snapshot, false)
            .replaceFirst("(?<=\"timestamp-ms\":)\\d+", Long.toString(time.toEpochMilli())));
  }

  private void publish(TableMetadata next) {
    version++;
    String file = metadataFileLocation("v" + version + ".metadata.json");
    current = TableMetadata.buildFrom(next).withMetadataLocation(file).discardChanges().build();
    if (version >= firstVersionWritten) {
      TableMetadataParser.write(current, io.newOutputFile(file));
      try {
        Files.writeString(
            Path.of(metadataFileLocation("version-hint.text")), Integer.toString(version));
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }

  private static final class PlainFiles implements FileIO {
    private static final long serialVersionUID = 1;

    @Override
    public InputFile newInputFile(String location) {
      return org.apache.iceberg.Files.localInput(location);
    }

    @Override
    public OutputFile newOutputFile(String location) {
      return org.apache.iceberg.Files.localOutput(location);
    }

    @Override
    public void deleteFile(String location) {
      new File(location).delete();
    }

    @Override
    public Map<String, String> properties() {
      return Map.of();
    }
  }
}
