package dev.screed.iceberg.upkeep;

import java.util.Map;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.ManifestContent;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.ManifestFiles;
import org.apache.iceberg.ManifestReader;
import org.apache.iceberg.ManifestWriter;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.encryption.EncryptedOutputFile;
import org.apache.iceberg.io.FileIO;

/** Reads and writes the manifests of one spec, of data files or of delete files. */
interface ManifestFormat<F extends ContentFile<F>> {
  /** The snapshot id of a new manifest, until a commit gives it its own. */
  long UNCOMMITTED = -1;

  PartitionSpec spec();

  ManifestReader<F> read(ManifestFile manifest, FileIO io);

  ManifestWriter<F> write(EncryptedOutputFile file, Map<String, String> properties);

  static ManifestFormat<?> of(ManifestFile manifest, TableMetadata table) {
    PartitionSpec spec = table.spec(manifest.partitionSpecId());
    return manifest.content() == ManifestContent.DATA
        ? new OfData(table, spec)
        : new OfDeletes(table, spec);
  }

  record OfData(TableMetadata table, PartitionSpec spec) implements ManifestFormat<DataFile> {
    @Override
    public ManifestReader<DataFile> read(ManifestFile manifest, FileIO io) {
      return ManifestFiles.read(manifest, io, table.specsById());
    }

    @Override
    public ManifestWriter<DataFile> write(
        EncryptedOutputFile file, Map<String, String> properties) {
      return ManifestFiles.write(table.formatVersion(), spec, file, UNCOMMITTED, properties);
    }
  }

  record OfDeletes(TableMetadata table, PartitionSpec spec) implements ManifestFormat<DeleteFile> {
    @Override
    public ManifestReader<DeleteFile> read(ManifestFile manifest, FileIO io) {
      return ManifestFiles.readDeleteManifest(manifest, io, table.specsById());
    }

    @Override
    public ManifestWriter<DeleteFile> write(
        EncryptedOutputFile file, Map<String, String> properties) {
      return ManifestFiles.writeDeleteManifest(
          table.formatVersion(), spec, file, UNCOMMITTED, properties);
    }
  }
}
