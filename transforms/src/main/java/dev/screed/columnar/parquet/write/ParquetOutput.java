package dev.screed.columnar.parquet.write;

import dev.screed.columnar.bind.ColumnOutput;
import dev.screed.columnar.parquet.ColumnWorkspace;
import dev.screed.columnar.parquet.PageBuffers;
import dev.screed.columnar.parquet.ParquetLayout;
import dev.screed.config.SizeRules;
import dev.screed.memory.MemoryBudget;
import dev.screed.model.NewFile;
import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Writes a piece's Parquet files, evenly sized and in evenly sized row groups, with no runt. */
public final class ParquetOutput implements ColumnOutput, Closeable {
  /** A chunk's entry in the footer. */
  private static final int CHUNK_OVERHEAD = 110;

  /** How far from its goal, as a share of a row group, one may end. */
  private static final double TOLERANCE = 0.03;

  /**
   * Where the open row group should end. The {@code last} one of a piece, or of a small input that
   * fills the file, ends with its rows.
   */
  private record Goal(long room, boolean endsFile, boolean last) {}

  private final List<NewFile> finished = new ArrayList<>();
  private final List<ChunkWriter> columns;
  private final ParquetLayout layout;
  private final SizeRules sizes;
  private final OutputSizeForecast projection;
  private final PageBuffers buffers;
  private final ParquetFiles files;
  private final long footerBytes;
  private final long largestRowGroup;
  private @Nullable OpenParquetFile file;
  private long rowGroupRows;

  public ParquetOutput(
      ParquetLayout layout,
      SizeRules sizes,
      MemoryBudget memory,
      OutputSizeForecast projection,
      ColumnWorkspace workspace,
      ParquetFiles files) {
    this.layout = layout;
    this.sizes = sizes;
    this.projection = projection;
    this.buffers = workspace.buffers;
    this.files = files;
    this.largestRowGroup = memory.rowGroupBytes(layout.rowGroupBytes());
    PageLimits limits = PageLimits.of(layout, memory);
    this.columns =
        layout.schema().getColumns().stream()
            .map(column -> new ChunkWriter(column, layout, limits, workspace))
            .toList();
    long metadata =
        layout.properties().getExtraMetaData().values().stream().mapToLong(String::length).sum();
    this.footerBytes =
        Math.min(sizes.target() / 2, metadata + (long) CHUNK_OVERHEAD * columns.size());
  }

  @Override
  public ParquetLayout layout() {
    return layout;
  }

  @Override
  public List<ChunkWriter> columns() {
    return columns;
  }

  @Override
  public boolean takesPages() {
    return layout.copiesPages();
  }

  @Override
  public long rowGroupBytes() {
    return Math.min(largestRowGroup, sizes.target());
  }

  @Override
  public long room() {
    return Math.max(1, goal().room);
  }

  @Override
  public double bytesPerRow() {
    return projection.bytesPerRow(flushedBytes() + bufferedBytes());
  }

  /** Tells that every column has been given the same rows, and ends what is full. */
  @Override
  public void advance(long rowsKept, long rowsDropped) throws IOException {
    projection.kept(rowsKept);
    projection.dropped(rowsDropped);
    rowGroupRows += rowsKept;
    if (isFull(goal(), TOLERANCE / 2)) {
      endIfWithin(TOLERANCE);
    }
  }

  /** Ends the row group if it is within this share of its goal, unless that leaves a small file. */
  @Override
  public void endIfWithin(double tolerance) throws IOException {
    if (!isFull(goal(), tolerance)) {
      return;
    }
    // Pending pages were only estimated. Compressed, they may leave room after all.
    for (ChunkWriter column : columns) {
      column.settle();
    }
    Goal goal = goal();
    boolean tooSmall =
        goal.endsFile
            && goal.room > 0
            && flushedBytes() + bufferedBytes() <= sizes.undersized() * (1 + TOLERANCE);
    if (isFull(goal, tolerance) && !tooSmall) {
      finishRowGroup();
      if (goal.endsFile) {
        finishFile();
      }
    }
  }

  public List<NewFile> finish() throws IOException {
    finishRowGroup();
    finishFile();
    return finished;
  }

  @Override
  public void close() throws IOException {
    if (file != null) {
      file.abandon();
    }
  }

  private boolean isFull(Goal goal, double tolerance) {
    return rowGroupRows > 0 && !goal.last && goal.room <= tolerance * rowGroupBytes();
  }

  private Goal goal() {
    long flushed = flushedBytes();
    long buffered = bufferedBytes();
    long remaining = projection.remainingBytes(flushed + buffered);
    long files = sizes.filesFor(remaining);
    long leftInFile = remaining / files - flushed;
    // A row group may be a quarter over its size, rather than leave a small one after it.
    long rowGroups = Math.max(1, (long) Math.ceil((double) leftInFile / largestRowGroup - 0.25));
    long room = leftInFile / rowGroups - buffered;
    double leeway = Math.min(TOLERANCE * (double) sizes.target(), (double) rowGroupBytes() / 8);
    boolean last =
        rowGroups == 1 && (files == 1 || projection.inputEndsWithin(leeway, flushed + buffered));
    return new Goal(last ? Math.max(room, rowGroupBytes() / 8) : room, rowGroups == 1, last);
  }

  private long flushedBytes() {
    return footerBytes + (file == null ? 0 : file.bytes());
  }

  private long bufferedBytes() {
    long bytes = 0;
    for (ChunkWriter column : columns) {
      bytes += column.bufferedBytes();
    }
    for (ParquetLayout.Twin twin : layout.twins()) {
      bytes += columns.get(twin.leaf()).bufferedBytes();
    }
    return bytes;
  }

  private void finishRowGroup() throws IOException {
    if (rowGroupRows > 0) {
      if (file == null) {
        file = new OpenParquetFile(files.newDestination(), layout);
      }
      file.writeRowGroup(rowGroupRows, columns);
      buffers.forgetPages();
      rowGroupRows = 0;
    }
  }

  private void finishFile() throws IOException {
    if (file != null) {
      WrittenParquetFile written = file.finish();
      file = null;
      // At once, since a footer holds whole values as its bounds.
      finished.add(files.describe(written));
      projection.finishedFile(written.bytes());
    }
  }
}
