package dev.screed.iceberg.table;

import static java.util.Objects.requireNonNullElse;

import dev.screed.model.LiveDelete;
import dev.screed.serde.Bytes;
import dev.screed.serde.RecordCodec;
import java.util.List;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileContent;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.FileMetadata;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.util.ContentFileUtil;
import org.apache.iceberg.util.ScanTaskUtil;
import org.jspecify.annotations.Nullable;

/**
 * What a reader and a commit need of a delete file's manifest entry, beyond {@link LiveDelete}.
 *
 * @param namedFiles how many data files a position delete names, or 0 until it has been read
 * @param vector where a deletion vector lies in its file
 */
public record DeleteFileHandle(
    FileFormat format,
    long fileBytes,
    long sequence,
    List<Integer> equalityIds,
    int namedFiles,
    @Nullable Vector vector,
    @Nullable Bytes keyMetadata) {

  record Vector(String dataFile, long offset, long bytes) {}

  public static LiveDelete describe(DeleteFile file, int namedFiles) {
    Vector vector =
        ContentFileUtil.isDV(file)
            ? new Vector(file.referencedDataFile(), file.contentOffset(), file.contentSizeInBytes())
            : null;
    boolean byKey = file.content() == FileContent.EQUALITY_DELETES;
    DeleteFileHandle handle =
        new DeleteFileHandle(
            file.format(),
            file.fileSizeInBytes(),
            requireNonNullElse(file.dataSequenceNumber(), 0L),
            byKey ? file.equalityFieldIds().stream().sorted().toList() : List.of(),
            namedFiles,
            vector,
            file.keyMetadata() == null ? null : Bytes.copyOf(file.keyMetadata()));
    long bytes = ScanTaskUtil.contentSizeInBytes(file);
    Bytes encoded = RecordCodec.encode(handle);
    return new LiveDelete(file.location(), byKey, bytes, file.recordCount(), encoded);
  }

  public static LiveDelete naming(LiveDelete delete, int files) {
    DeleteFileHandle old = of(delete);
    DeleteFileHandle handle =
        new DeleteFileHandle(
            old.format,
            old.fileBytes,
            old.sequence,
            old.equalityIds,
            files,
            old.vector,
            old.keyMetadata);
    return new LiveDelete(
        delete.location(),
        delete.byKey(),
        delete.bytes(),
        delete.rows(),
        RecordCodec.encode(handle));
  }

  public static DeleteFileHandle of(LiveDelete delete) {
    return RecordCodec.decode(DeleteFileHandle.class, delete.handle());
  }

  /** Whether both are one entry. Vectors may share a file. */
  public static boolean isEntry(LiveDelete delete, DeleteFile entry) {
    if (!delete.location().equals(entry.location())) {
      return false;
    }
    Vector vector = of(delete).vector;
    return vector == null || vector.dataFile.equals(entry.referencedDataFile());
  }

  public static boolean isVector(LiveDelete delete) {
    return of(delete).vector != null;
  }

  public static DeleteFile rebuild(LiveDelete delete, PartitionSpec spec, StructLike tuple) {
    DeleteFileHandle handle = of(delete);
    FileMetadata.Builder file =
        FileMetadata.deleteFileBuilder(spec)
            .withPath(delete.location())
            .withFormat(handle.format)
            .withPartition(tuple)
            .withFileSizeInBytes(handle.fileBytes)
            .withRecordCount(delete.rows())
            .withEncryptionKeyMetadata(
                handle.keyMetadata == null ? null : handle.keyMetadata.toBuffer());
    if (handle.vector != null) {
      file.withReferencedDataFile(handle.vector.dataFile)
          .withContentOffset(handle.vector.offset)
          .withContentSizeInBytes(handle.vector.bytes);
    }
    int[] ids = handle.equalityIds.stream().mapToInt(Integer::intValue).toArray();
    return (delete.byKey() ? file.ofEqualityDeletes(ids) : file.ofPositionDeletes()).build();
  }
}
