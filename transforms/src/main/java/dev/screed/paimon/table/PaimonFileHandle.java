package dev.screed.paimon.table;

import dev.screed.model.LiveFile;
import dev.screed.model.NewFile;
import dev.screed.serde.Bytes;
import dev.screed.serde.RecordCodec;
import dev.screed.table.DataFormat;
import dev.screed.table.Refusal;
import java.util.List;
import org.apache.paimon.data.Timestamp;
import org.apache.paimon.io.DataFileMeta;
import org.apache.paimon.io.DataFilePathFactory;
import org.apache.paimon.manifest.FileSource;
import org.apache.paimon.stats.SimpleStats;
import org.jspecify.annotations.Nullable;

/**
 * What Paimon needs to read and to replace a live file.
 *
 * @param plain enough to rebuild the entry of most append tables' files, and much quicker than
 *     {@code packed}
 * @param packed the whole entry, or empty where {@code plain} is given
 * @param totalBuckets of the file's partition, which a rescaled table's option no longer tells
 * @param tiedWithNext whether only the manifests' order puts it before the next file of its bucket
 */
public record PaimonFileHandle(
    @Nullable Plain plain, Bytes packed, int bucket, int totalBuckets, boolean tiedWithNext) {
  /** An entry with no keys, statistics, index or row ids. */
  record Plain(
      long schemaId,
      long minSequence,
      long maxSequence,
      long createdMillis,
      @Nullable FileSource source) {
    DataFileMeta toMeta(String name, long bytes, long rows) {
      return DataFileMeta.create(
          name,
          bytes,
          rows,
          DataFileMeta.EMPTY_MIN_KEY,
          DataFileMeta.EMPTY_MAX_KEY,
          SimpleStats.EMPTY_STATS,
          SimpleStats.EMPTY_STATS,
          minSequence,
          maxSequence,
          schemaId,
          /* level= */ 0,
          List.of(),
          Timestamp.fromEpochMillis(createdMillis),
          /* deleteRowCount= */ 0L,
          null,
          source,
          List.of(),
          null,
          null,
          null,
          null);
    }
  }

  public static Bytes encode(DataFileMeta file, String location, int bucket, int totalBuckets) {
    Plain plain =
        new Plain(
            file.schemaId(),
            file.minSequenceNumber(),
            file.maxSequenceNumber(),
            file.creationTime().getMillisecond(),
            file.fileSource().orElse(null));
    return RecordCodec.encode(
        plain.toMeta(nameIn(location), file.fileSize(), file.rowCount()).equals(file)
            ? new PaimonFileHandle(plain, Bytes.EMPTY, bucket, totalBuckets, false)
            : new PaimonFileHandle(
                null, PaimonSerializers.pack(file), bucket, totalBuckets, false));
  }

  public static PaimonFileHandle of(LiveFile file) {
    return RecordCodec.decode(PaimonFileHandle.class, file.handle());
  }

  public static LiveFile tiedWithNext(LiveFile file) {
    PaimonFileHandle old = of(file);
    return file.withHandle(
        RecordCodec.encode(
            new PaimonFileHandle(old.plain, old.packed, old.bucket, old.totalBuckets, true)));
  }

  public static DataFileMeta metaOf(LiveFile file) {
    PaimonFileHandle handle = of(file);
    return handle.plain == null
        ? PaimonSerializers.dataFile(handle.packed)
        : handle.plain.toMeta(nameOf(file), file.bytes(), file.rows());
  }

  public static DataFileMeta metaOf(NewFile file) {
    return PaimonSerializers.dataFile(file.handle());
  }

  /** An output's handle is its whole entry, which the commit needs. */
  public static NewFile describe(DataFileMeta file, DataFilePathFactory paths) {
    String location = paths.toPath(file).toString();
    Bytes entry = PaimonSerializers.pack(file);
    return new NewFile(location, formatOf(file), file.fileSize(), file.rowCount(), entry);
  }

  public static DataFormat formatOf(DataFileMeta file) {
    String name = file.fileName();
    for (DataFormat format : DataFormat.values()) {
      if (name.regionMatches(
          true, name.lastIndexOf('.') + 1, format.name(), 0, format.name().length())) {
        return format;
      }
    }
    throw new Refusal(
        "%s is not an Avro, Parquet or ORC file, and Screed reads only those. Use Paimon's own compact procedure."
            .formatted(name));
  }

  public static String nameOf(LiveFile file) {
    return nameIn(file.location());
  }

  private static String nameIn(String location) {
    return location.substring(location.lastIndexOf('/') + 1);
  }
}
