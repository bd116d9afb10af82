package dev.screed.iceberg.upkeep;

import java.io.IOException;
import java.util.Arrays;
import java.util.Map;
import java.util.PrimitiveIterator;
import java.util.function.BiFunction;
import java.util.function.Function;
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
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.inmemory.InMemoryInputFile;
import org.apache.iceberg.inmemory.InMemoryOutputFile;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.OutputFile;

/** Iceberg's own reader and writer of one spec's manifests, of data files or of delete files. */
record ManifestFormat<F extends ContentFile<F>>(
    TableMetadata table,
    PartitionSpec spec,
    ManifestContent content,
    BiFunction<ManifestFile, FileIO, ManifestReader<F>> readers,
    Function<OutputFile, ManifestWriter<F>> writers) {
  /** The snapshot id of a new manifest, until a commit gives it its own. */
  static final long UNCOMMITTED = -1;

  private static final Map<String, String> QUICK_CODEC =
      Map.of(TableProperties.AVRO_COMPRESSION, "zstd", TableProperties.AVRO_COMPRESSION_LEVEL, "1");

  /** Hands the reader a manifest that is in memory already, and decrypted. */
  private record Fetched(InputFile content) implements FileIO {
    @Override
    public InputFile newInputFile(String location) {
      return content;
    }

    @Override
    public InputFile newInputFile(ManifestFile manifest) {
      return content;
    }

    @Override
    public OutputFile newOutputFile(String location) {
      throw new UnsupportedOperationException();
    }

    @Override
    public void deleteFile(String location) {
      throw new UnsupportedOperationException();
    }
  }

  static ManifestFormat<?> of(ManifestFile like, TableMetadata table) {
    PartitionSpec spec = table.spec(like.partitionSpecId());
    int version = table.formatVersion();
    if (like.content() == ManifestContent.DATA) {
      return new ManifestFormat<DataFile>(
          table,
          spec,
          like.content(),
          (manifest, io) -> ManifestFiles.read(manifest, io, table.specsById()),
          file -> ManifestFiles.write(version, spec, file, UNCOMMITTED, QUICK_CODEC));
    }
    return new ManifestFormat<DeleteFile>(
        table,
        spec,
        like.content(),
        (manifest, io) -> ManifestFiles.readDeleteManifest(manifest, io, table.specsById()),
        file -> ManifestFiles.writeDeleteManifest(version, spec, file, UNCOMMITTED, QUICK_CODEC));
  }

  /** A manifest with no entries, which shows the schema and the header of a new one. */
  byte[] empty() throws IOException {
    InMemoryOutputFile file = new InMemoryOutputFile("empty.avro");
    writers.apply(file).close();
    return file.toByteArray();
  }

  /** A manifest's live entries in the schema of {@link #empty}, with all that they inherit. */
  byte[] translate(ManifestFile manifest, byte[] stored) throws IOException {
    FileIO io = new Fetched(new InMemoryInputFile(manifest.path(), stored));
    PrimitiveIterator.OfLong snapshotIds =
        Arrays.stream(new ManifestPaths(io).snapshotIds(manifest)).iterator();
    InMemoryOutputFile file = new InMemoryOutputFile("translated.avro");
    try (ManifestReader<F> files = readers.apply(manifest, io);
        ManifestWriter<F> writer = writers.apply(file)) {
      files.forEach(
          one ->
              writer.existing(
                  one, snapshotIds.nextLong(), one.dataSequenceNumber(), one.fileSequenceNumber()));
    }
    return file.toByteArray();
  }
}
