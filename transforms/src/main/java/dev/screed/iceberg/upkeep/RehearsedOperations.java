package dev.screed.iceberg.upkeep;

import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.encryption.EncryptingFileIO;
import org.apache.iceberg.encryption.EncryptionManager;
import org.apache.iceberg.inmemory.InMemoryOutputFile;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.LocationProvider;
import org.apache.iceberg.io.OutputFile;

/** A table whose commits and new files stay in memory, so that a dry run can do as a real one. */
final class RehearsedOperations implements TableOperations {
  private record Files(FileIO stored, Map<String, InMemoryOutputFile> written) implements FileIO {
    @Override
    public InputFile newInputFile(String location) {
      InMemoryOutputFile own = written.get(location);
      return own == null ? stored.newInputFile(location) : own.toInputFile();
    }

    @Override
    public OutputFile newOutputFile(String location) {
      return written.computeIfAbsent(location, InMemoryOutputFile::new);
    }

    @Override
    public void deleteFile(String location) {
      written.remove(location);
    }
  }

  private final TableOperations stored;
  private final FileIO io;
  private TableMetadata metadata;

  RehearsedOperations(TableOperations stored) {
    this.stored = stored;
    this.io =
        EncryptingFileIO.combine(
            new Files(stored.io(), new ConcurrentHashMap<>()), stored.encryption());
    this.metadata = stored.current();
  }

  @Override
  public TableMetadata current() {
    return metadata;
  }

  @Override
  public TableMetadata refresh() {
    return metadata;
  }

  @Override
  public void commit(TableMetadata base, TableMetadata next) {
    String location = metadataFileLocation(UUID.randomUUID() + ".metadata.json");
    metadata =
        TableMetadata.buildFrom(next).discardChanges().withMetadataLocation(location).build();
  }

  @Override
  public FileIO io() {
    return io;
  }

  @Override
  public EncryptionManager encryption() {
    return stored.encryption();
  }

  @Override
  public String metadataFileLocation(String fileName) {
    return stored.metadataFileLocation(fileName);
  }

  @Override
  public LocationProvider locationProvider() {
    return stored.locationProvider();
  }
}
