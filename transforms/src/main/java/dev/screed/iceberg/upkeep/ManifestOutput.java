package dev.screed.iceberg.upkeep;

import dev.screed.serde.Bytes;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import org.apache.avro.file.CodecFactory;
import org.apache.avro.file.DataFileWriter;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.commons.io.IOUtils;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.ManifestFiles;
import org.apache.iceberg.ManifestWriter;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.encryption.EncryptedOutputFile;
import org.apache.iceberg.encryption.EncryptionKeyMetadata;
import org.apache.iceberg.encryption.NativeEncryptionKeyMetadata;
import org.apache.iceberg.inmemory.InMemoryOutputFile;
import org.apache.iceberg.io.PositionOutputStream;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/** One new manifest, of entries that are encoded already. */
final class ManifestOutput implements Closeable {
  private final ManifestFormat<?> format;
  private final EncodedEntries entries;
  private final EncryptedOutputFile file;
  private final PositionOutputStream stream;
  private final DataFileWriter<Void> writer = new DataFileWriter<>(new GenericDatumWriter<>());

  /** Iceberg works out the partitions' bounds, from one made-up file in each. */
  private final ManifestWriter<DataFile> bounds;

  private @Nullable ByteBuffer lastPartition;
  private long leastSequence = Long.MAX_VALUE;
  private long rows;
  private int files;

  /** {@code header} is that of a manifest which Iceberg has written for this table. */
  ManifestOutput(
      ManifestFormat<?> format,
      EncodedEntries entries,
      Map<String, String> header,
      CodecFactory codec,
      EncryptedOutputFile file)
      throws IOException {
    this.format = format;
    this.entries = entries;
    this.file = file;
    this.bounds =
        ManifestFiles.write(
            format.table().formatVersion(),
            format.spec(),
            new InMemoryOutputFile("bounds.avro"),
            ManifestFormat.UNCOMMITTED);
    header.keySet().stream()
        .filter(key -> !DataFileWriter.isReservedMeta(key))
        .forEach(key -> writer.setMeta(key, header.get(key)));
    this.stream = file.encryptingOutputFile().create();
    try {
      writer.setCodec(codec).create(entries.schema(), stream);
    } catch (IOException | RuntimeException e) {
      IOUtils.closeQuietly(stream);
      throw e;
    }
  }

  void add(EncodedEntries.Entry entry) throws IOException {
    if (!entry.partition().equals(lastPartition)) {
      lastPartition = Bytes.copyOf(entry.partition()).toBuffer();
      DataFiles.Builder madeUp =
          DataFiles.builder(format.spec())
              .withPath("a.avro")
              .withFileSizeInBytes(0)
              .withRecordCount(0);
      bounds.add(madeUp.withPartition(entries.decode(entry.partition())).build());
    }
    writer.appendEncoded(entry.encoded());
    leastSequence = Math.min(leastSequence, entry.dataSequence());
    rows += entry.rows();
    files++;
  }

  int files() {
    return files;
  }

  /** It grows a block at a time. */
  long bytes() throws IOException {
    return stream.getPos();
  }

  /** Closes it, and describes it for a commit. */
  ManifestFile finish() throws IOException {
    close();
    long length = stream.storedLength();
    EncryptionKeyMetadata key = file.keyMetadata();
    // Iceberg has no public way to build one, but lets each field be set.
    ManifestFile manifest = bounds.toManifestFile();
    set(manifest, ManifestFile.PATH, file.encryptingOutputFile().location());
    set(manifest, ManifestFile.LENGTH, length);
    set(manifest, ManifestFile.MANIFEST_CONTENT, format.content().id());
    set(manifest, ManifestFile.MIN_SEQUENCE_NUMBER, leastSequence);
    set(manifest, ManifestFile.ADDED_FILES_COUNT, 0);
    set(manifest, ManifestFile.EXISTING_FILES_COUNT, files);
    set(manifest, ManifestFile.EXISTING_ROWS_COUNT, rows);
    set(
        manifest,
        ManifestFile.KEY_METADATA,
        key instanceof NativeEncryptionKeyMetadata sized
            ? sized.copyWithLength(length).buffer()
            : key == null ? null : key.buffer());
    return manifest;
  }

  private static <T> void set(ManifestFile manifest, Types.NestedField field, @Nullable T value) {
    List<Integer> ids =
        ManifestFile.schema().columns().stream().map(Types.NestedField::fieldId).toList();
    ((StructLike) manifest).set(ids.indexOf(field.fieldId()), value);
  }

  @Override
  public void close() throws IOException {
    try (bounds) {
      writer.close();
    }
  }
}
