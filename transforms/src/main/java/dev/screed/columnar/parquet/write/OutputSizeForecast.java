package dev.screed.columnar.parquet.write;

import dev.screed.model.FilePart;
import dev.screed.model.LiveFile;
import dev.screed.model.NewFile;
import dev.screed.model.PartRows;
import dev.screed.model.RewriteResult;
import dev.screed.spi.ProgressMeter;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Foresees a piece's output size from what its rows have come to so far. */
public final class OutputSizeForecast {
  private final List<PartRows> trail = new ArrayList<>();
  private final long expectedRows;
  private final long expectedBytes;
  private final ProgressMeter meter;
  private @Nullable LiveFile wholeInput;
  private long readBeforePart;
  private long keptBeforePart;
  private long rowsKept;
  private long rowsDropped;
  private long finishedBytes;

  public OutputSizeForecast(List<FilePart> parts, ProgressMeter meter) {
    this(
        parts.stream().mapToLong(part -> part.shareOf(part.file().rows())).sum(),
        parts.stream().mapToLong(part -> part.shareOf(part.file().outputBytes())).sum(),
        meter);
  }

  /** Of this many input rows, which are guessed to come to this many bytes. */
  public OutputSizeForecast(long expectedRows, long expectedBytes, ProgressMeter meter) {
    this.meter = meter;
    this.expectedRows = expectedRows;
    this.expectedBytes = expectedBytes;
  }

  /** The rows until {@link #endPart} are this part's. */
  public void startPart(FilePart part) {
    wholeInput = part.isWhole() ? part.file() : null;
    readBeforePart = rowsRead();
    keptBeforePart = rowsKept;
  }

  public void endPart(FilePart part) {
    trail.add(
        new PartRows(
            part.file().location(),
            part.isWhole(),
            rowsRead() - readBeforePart,
            rowsKept - keptBeforePart));
  }

  /** Whether no row of the current part has been written yet. */
  public boolean isAtStartOfPart() {
    return rowsKept == keptBeforePart;
  }

  /**
   * Whether an input that has been begun ends within about this many bytes. An output had better
   * wait for that: a conflict on one of two outputs that share an input costs both.
   */
  public boolean inputEndsWithin(double bytes, long openFileBytes) {
    long rowsLeft = wholeInput == null ? 0 : wholeInput.rows() - (rowsRead() - readBeforePart);
    return rowsLeft > 0
        && !isAtStartOfPart()
        && (double) rowsLeft * bytesPerRow(openFileBytes) <= bytes;
  }

  public void kept(long rows) {
    rowsKept += rows;
    meter.rowsRead(rows);
  }

  public void dropped(long rows) {
    rowsDropped += rows;
    meter.rowsRead(rows);
  }

  public void finishedFile(long bytes) {
    finishedBytes += bytes;
  }

  public RewriteResult resultOf(List<NewFile> files) {
    return RewriteResult.of(rowsRead(), rowsDropped, files).withTrail(trail);
  }

  public long rowsRead() {
    return rowsKept + rowsDropped;
  }

  public long rowsDropped() {
    return rowsDropped;
  }

  /** Zero until a row has been written. */
  double bytesPerRow(long openFileBytes) {
    return rowsKept == 0 ? 0 : (double) (finishedBytes + openFileBytes) / rowsKept;
  }

  /** The bytes of the open file and of all files after it. */
  public long remainingBytes(long openFileBytes) {
    if (rowsKept == 0) {
      return expectedBytes;
    }
    double rowsToKeep = (double) Math.max(0, expectedRows - rowsRead()) * rowsKept / rowsRead();
    return openFileBytes + (long) (rowsToKeep * bytesPerRow(openFileBytes));
  }
}
