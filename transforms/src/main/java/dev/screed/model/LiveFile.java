package dev.screed.model;

import dev.screed.serde.Bytes;
import dev.screed.table.DataFormat;
import dev.screed.table.RewritePath;
import java.util.Comparator;
import java.util.List;

/**
 * A data file of the pinned snapshot.
 *
 * @param deletedRows how many of its rows position deletes and deletion vectors remove
 * @param outputBytes an estimate of its size once rewritten
 * @param sequence its age within the group; lower is older
 * @param path the rewrite path that it is expected to take
 * @param cuts the offsets at which it can be divided among writers, if it is large
 * @param handle what else the table kind needs to read and to replace it
 */
public record LiveFile(
    String location,
    DataFormat format,
    long bytes,
    long rows,
    long deletedRows,
    long outputBytes,
    long sequence,
    RewritePath path,
    List<Long> cuts,
    List<LiveDelete> deletes,
    Bytes handle) {
  public static final Comparator<LiveFile> OLDEST_FIRST =
      (one, other) ->
          one.sequence != other.sequence
              ? Long.compare(one.sequence, other.sequence)
              : one.location.compareTo(other.location);

  private static final long PROVISIONAL = -1;

  /** Any file of rows, which no table need list. */
  public static LiveFile plain(String location, DataFormat format, long bytes, long rows) {
    return plain(location, format, bytes, rows, Bytes.EMPTY);
  }

  static LiveFile plain(String location, DataFormat format, long bytes, long rows, Bytes handle) {
    return new LiveFile(
        location, format, bytes, rows, 0, bytes, 0, RewritePath.ROWS, List.of(), List.of(), handle);
  }

  public LiveFile withOutputBytes(long estimate) {
    return estimate == outputBytes ? this : with(deletedRows, estimate, path, deletes, handle);
  }

  /** Asks the table kind for a second look, once the group's files have come together. */
  public LiveFile provisional() {
    return withOutputBytes(PROVISIONAL);
  }

  public boolean isProvisional() {
    return outputBytes == PROVISIONAL;
  }

  /** The same file, of which only the rows that are not deleted count towards its output. */
  public LiveFile withDeletedRows(long deleted) {
    long left = Math.round(bytes * (1 - (double) deleted / Math.max(1, rows)));
    return with(deleted, left, path, deletes, handle);
  }

  public LiveFile withSequence(long age) {
    return new LiveFile(
        location, format, bytes, rows, deletedRows, outputBytes, age, path, cuts, deletes, handle);
  }

  /** This Avro file as if nothing were deleted from it, bound for the fast path. */
  public LiveFile forSampling() {
    return with(0, outputBytes, RewritePath.TRANSCODE, List.of(), handle);
  }

  public LiveFile withPath(RewritePath expected) {
    return with(deletedRows, outputBytes, expected, deletes, handle);
  }

  public LiveFile withDeletes(List<LiveDelete> applying) {
    return with(deletedRows, outputBytes, path, applying, handle);
  }

  public List<LiveDelete> deletesByPosition() {
    return deletes.stream().filter(delete -> !delete.byKey()).toList();
  }

  public LiveFile withHandle(Bytes own) {
    return with(deletedRows, outputBytes, path, deletes, own);
  }

  private LiveFile with(
      long deleted, long estimate, RewritePath expected, List<LiveDelete> applying, Bytes own) {
    return new LiveFile(
        location, format, bytes, rows, deleted, estimate, sequence, expected, cuts, applying, own);
  }

  public boolean hasDeletes() {
    return deletedRows > 0 || !deletes.isEmpty();
  }
}
