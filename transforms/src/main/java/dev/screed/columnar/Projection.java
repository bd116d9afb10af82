package dev.screed.columnar;

import dev.screed.table.FilePart;
import dev.screed.table.Meter;
import java.util.List;

/** Foresees a piece's output size from what its rows have come to so far. */
final class Projection {
  private final long expectedRows;
  private final long expectedBytes;
  private final Meter meter;
  private long rowsKept;
  private long rowsDropped;
  private long finishedBytes;

  Projection(List<FilePart> parts, Meter meter) {
    this.meter = meter;
    this.expectedRows = parts.stream().mapToLong(part -> part.shareOf(part.file().rows())).sum();
    this.expectedBytes =
        parts.stream().mapToLong(part -> part.shareOf(part.file().outputBytes())).sum();
  }

  void kept(long rows) {
    rowsKept += rows;
    meter.rowsRead(rows);
  }

  void dropped(long rows) {
    rowsDropped += rows;
    meter.rowsRead(rows);
  }

  void finishedFile(long bytes) {
    finishedBytes += bytes;
  }

  long rowsRead() {
    return rowsKept + rowsDropped;
  }

  long rowsDropped() {
    return rowsDropped;
  }

  /** Zero until a row has been written. */
  double bytesPerRow(long openFileBytes) {
    return rowsKept == 0 ? 0 : (double) (finishedBytes + openFileBytes) / rowsKept;
  }

  /** The bytes of the open file and of all files after it. */
  long remainingBytes(long openFileBytes) {
    if (rowsKept == 0) {
      return expectedBytes;
    }
    double rowsToKeep = (double) Math.max(0, expectedRows - rowsRead()) * rowsKept / rowsRead();
    return openFileBytes + (long) (rowsToKeep * bytesPerRow(openFileBytes));
  }
}
