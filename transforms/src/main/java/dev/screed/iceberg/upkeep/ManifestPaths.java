package dev.screed.iceberg.upkeep;

import static java.util.Objects.requireNonNullElse;

import dev.screed.columnar.avro.AvroFieldScan;
import dev.screed.error.Failure;
import dev.screed.error.FailureCauses;
import dev.screed.error.FileDamage;
import dev.screed.iceberg.table.IcebergFileSource;
import dev.screed.io.SeekableSource;
import dev.screed.serde.Bytes;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.ObjLongConsumer;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.LongStream;
import org.apache.avro.Schema;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.ManifestListFile;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotSummary;
import org.apache.iceberg.encryption.EncryptingFileIO;
import org.apache.iceberg.encryption.EncryptionManager;
import org.apache.iceberg.encryption.EncryptionUtil;
import org.apache.iceberg.exceptions.NotFoundException;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.InputFile;
import org.jspecify.annotations.Nullable;

/**
 * Reads which files manifest lists and manifests name, from any thread. Iceberg's own reader takes
 * a file that is cut short for one that has ended, and what it left out would then be deleted.
 */
final class ManifestPaths {
  private static final int DELETED = 2;

  /** By the spec's id, or by name in a file that has no ids. */
  private enum Field {
    STATUS(0),
    SNAPSHOT_ID(1),
    DATA_FILE(2),
    FILE_PATH(100),
    FILE_SIZE_IN_BYTES(104),
    MANIFEST_PATH(500),
    MANIFEST_LENGTH(501),
    ADDED_SNAPSHOT_ID(503),
    ADDED_FILES_COUNT(504),
    EXISTING_FILES_COUNT(505),
    KEY_METADATA(519);

    private final int id;

    Field(int id) {
      this.id = id;
    }

    static int slotOf(Schema.Field stored) {
      for (Field field : values()) {
        if (stored.getObjectProp("field-id") instanceof Number id
            ? id.intValue() == field.id
            : field.name().equalsIgnoreCase(stored.name())) {
          return field.slot();
        }
      }
      return -1;
    }

    @SuppressWarnings("EnumOrdinal")
    int slot() {
      return ordinal();
    }
  }

  /**
   * What it takes to read a snapshot's manifests.
   *
   * @param inline the manifests of a snapshot of version 1 that has no list
   */
  record SnapshotList(
      @Nullable String location, @Nullable String keyId, List<String> inline, boolean hasFiles) {
    static SnapshotList of(Snapshot snapshot, FileIO io) {
      String list = snapshot.manifestListLocation();
      List<String> inline =
          list != null
              ? List.of()
              : snapshot.allManifests(io).stream().map(ManifestFile::path).toList();
      Map<String, String> summary = requireNonNullElse(snapshot.summary(), Map.of());
      return new SnapshotList(
          list,
          snapshot.keyId(),
          inline,
          summary.getOrDefault(SnapshotSummary.TOTAL_DATA_FILES_PROP, "0").matches("[1-9].*"));
    }
  }

  /**
   * What it takes to read a manifest.
   *
   * @param liveFiles as its list records them, or 0 if it does not
   * @param addedFiles those of them that the snapshot {@code addedBy} added
   */
  record Manifest(
      String location,
      long bytes,
      long liveFiles,
      long addedFiles,
      long addedBy,
      @Nullable Bytes key) {}

  private record EncryptedList(String location, String encryptionKeyID)
      implements ManifestListFile {
    @Override
    public ByteBuffer decryptKeyMetadata(EncryptionManager keys) {
      return EncryptionUtil.decryptManifestListKeyMetadata(this, keys);
    }
  }

  private final AvroFieldScan scan = new AvroFieldScan(Field.values().length, Field::slotOf);
  private final FileIO io;

  ManifestPaths(FileIO io) {
    this.io = io;
  }

  /** Returns the size of the list itself. Throws {@link NotFoundException} if it is gone. */
  long readList(SnapshotList list, Consumer<Manifest> manifests) {
    String location = list.location;
    if (location == null) {
      list.inline.forEach(path -> manifests.accept(new Manifest(path, 0, 0, 0, 0, null)));
      return 0;
    }
    String key = list.keyId;
    Supplier<InputFile> file =
        () ->
            key == null
                ? io.newInputFile(location)
                : io.newInputFile(new EncryptedList(location, key));
    return read(
        location,
        file,
        list.hasFiles ? 1 : 0,
        entry -> {
          manifests.accept(manifestOf(entry));
          return true;
        });
  }

  private static Manifest manifestOf(AvroFieldScan.Values entry) {
    int added = Field.ADDED_FILES_COUNT.slot();
    int existing = Field.EXISTING_FILES_COUNT.slot();
    int addedBy = Field.ADDED_SNAPSHOT_ID.slot();
    int key = Field.KEY_METADATA.slot();
    return new Manifest(
        entry.text(Field.MANIFEST_PATH.slot()),
        entry.number(Field.MANIFEST_LENGTH.slot()),
        entry.has(added) && entry.has(existing) ? entry.number(added) + entry.number(existing) : 0,
        entry.has(added) ? entry.number(added) : 0,
        entry.has(addedBy) ? entry.number(addedBy) : 0,
        entry.has(key) ? entry.bytes(key) : null);
  }

  /** Gives each live file's location and size. Throws {@link NotFoundException} if it is gone. */
  void readManifest(Manifest manifest, ObjLongConsumer<String> files) {
    Bytes key = manifest.key;
    Supplier<InputFile> file =
        () ->
            key == null
                ? io.newInputFile(manifest.location)
                : ((EncryptingFileIO) io)
                    .newDecryptingInputFile(manifest.location, manifest.bytes, key.toBuffer());
    readLive(
        manifest,
        file,
        entry ->
            files.accept(
                entry.text(Field.FILE_PATH.slot()), entry.number(Field.FILE_SIZE_IN_BYTES.slot())));
  }

  /** For each live entry, the snapshot that added it, which Iceberg's reader does not hand out. */
  long[] snapshotIds(ManifestFile manifest) {
    LongStream.Builder ids = LongStream.builder();
    int slot = Field.SNAPSHOT_ID.slot();
    readLive(
        new Manifest(manifest.path(), manifest.length(), 0, 0, 0, null),
        () -> io.newInputFile(manifest),
        entry -> ids.add(entry.has(slot) ? entry.number(slot) : manifest.snapshotId()));
    return ids.build().toArray();
  }

  private void readLive(
      Manifest manifest, Supplier<InputFile> file, Consumer<AvroFieldScan.Values> live) {
    read(
        manifest.location,
        file,
        manifest.liveFiles,
        entry -> {
          boolean isLive = entry.number(Field.STATUS.slot()) != DELETED;
          if (isLive) {
            live.accept(entry);
          }
          return isLive;
        });
  }

  /** {@code entries} says whether an entry counts towards the {@code fewest} that there must be. */
  private long read(
      String location,
      Supplier<InputFile> file,
      long fewest,
      Predicate<AvroFieldScan.Values> entries) {
    long[] counted = {0};
    try (SeekableSource source = new IcebergFileSource(file.get())) {
      scan.read(source, entry -> counted[0] += entries.test(entry) ? 1 : 0);
      FileDamage.check(counted[0] >= fewest, "it has fewer entries than the table records");
      return source.length();
    } catch (Failure e) {
      throw e;
    } catch (IOException | RuntimeException e) {
      if (FailureCauses.areMissingFile(e)) {
        throw new NotFoundException(e, "%s does not exist", location);
      }
      throw new Failure("Cannot read " + location + ": " + Failure.describe(e), e);
    }
  }
}
