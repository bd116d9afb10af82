package dev.screed.columnar.parquet.read;

import static java.util.Objects.requireNonNull;

import dev.screed.columnar.bind.ColumnOutput;
import dev.screed.columnar.bind.ColumnSink;
import dev.screed.columnar.bind.FileBinding;
import dev.screed.columnar.bind.ParquetColumnMatch;
import dev.screed.columnar.bind.SuppliedColumn;
import dev.screed.columnar.parquet.ColumnWorkspace;
import dev.screed.columnar.parquet.PageSummary;
import dev.screed.columnar.parquet.StoredPage;
import dev.screed.columnar.rows.FileRows;
import dev.screed.columnar.rows.IndexedColumn;
import dev.screed.columnar.rows.RowBatch;
import dev.screed.columnar.schema.StoredSchemas;
import dev.screed.columnar.vector.ColumnBatch;
import dev.screed.error.Failure;
import dev.screed.error.FileDamage;
import dev.screed.io.ReadBuffer;
import dev.screed.io.SeekableSource;
import dev.screed.model.FastPath;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.RowGroup;
import org.apache.parquet.schema.MessageType;
import org.jspecify.annotations.Nullable;

/**
 * A Parquet file's rows by position. It holds one decoded page of each column that is asked for.
 */
public final class ParquetFileRows implements FileRows {
  private static final int LARGEST_READ = 8 << 20;

  /** Gives one leaf of the batch its rows. */
  private interface Leaf {
    /** Returns how many rows it shows. */
    long show(long position) throws IOException;

    void copy(long position, long rows, ColumnSink out, ColumnOutput output) throws IOException;
  }

  private final List<Leaf> leaves = new ArrayList<>();
  private final SeekableSource source;
  private final ParquetFooter footer;
  private final List<RowGroup> groups;

  /** The position of each row group, and then the number of rows. */
  private final long[] groupStarts;

  /** Holds all of a small file, for all columns. */
  private final @Nullable ReadBuffer wholeFile;

  private final long bufferBytes;
  private final RowBatch batch;
  private final ColumnWorkspace workspace;
  private int largestPage = 1;

  /**
   * Reads the footer of the file that the buffer is on, and keeps the buffer if that holds it
   * whole.
   *
   * @param bufferBytes about how much of a larger file to hold, if all its columns are read
   */
  public static FastPath<ParquetFileRows> open(
      SeekableSource source,
      ReadBuffer buffer,
      long bufferBytes,
      long recordedRows,
      FileBinding binding,
      RowBatch batch,
      ColumnWorkspace workspace)
      throws IOException {
    ParquetFooter footer = ParquetFooter.read(buffer);
    Optional<String> obstacle = footer.obstacle();
    if (obstacle.isPresent()) {
      return FastPath.declined(obstacle.get());
    }
    MessageType schema = StoredSchemas.parseParquet(footer.metadata());
    List<ColumnDescriptor> stored = schema.getColumns();
    long rows = footer.countRows(stored.size());
    if (rows != recordedRows) {
      throw Failure.wrongRowCount(source.location(), recordedRows, rows);
    }
    for (RowGroup group : footer.metadata().row_groups) {
      for (int leaf = 0; leaf < stored.size(); leaf++) {
        if (stored.get(leaf).getMaxRepetitionLevel() > 0
            && !group.columns.get(leaf).isSetOffset_index_offset()) {
          return FastPath.declined("a list or a map is stored without a page index");
        }
      }
    }
    ParquetFileRows file =
        new ParquetFileRows(source, footer, buffer, bufferBytes, batch, workspace);
    return ParquetColumnMatch.of(schema, batch.schema(), binding)
        .map(sources -> file.bind(stored, sources, binding));
  }

  private ParquetFileRows(
      SeekableSource source,
      ParquetFooter footer,
      ReadBuffer buffer,
      long bufferBytes,
      RowBatch batch,
      ColumnWorkspace workspace) {
    this.source = source;
    this.footer = footer;
    this.groups =
        footer.metadata().row_groups.stream().filter(group -> group.num_rows > 0).toList();
    this.groupStarts = new long[groups.size() + 1];
    for (int group = 0; group < groups.size(); group++) {
      groupStarts[group + 1] = groupStarts[group] + groups.get(group).num_rows;
    }
    this.wholeFile = buffer.readsWhole() ? buffer : null;
    this.bufferBytes = bufferBytes;
    this.batch = batch;
    this.workspace = workspace;
  }

  private ParquetFileRows bind(
      List<ColumnDescriptor> stored, Map<Integer, Integer> sources, FileBinding binding) {
    for (int leaf : batch.allLeaves()) {
      IndexedColumn target = batch.column(leaf);
      Integer index = sources.get(leaf);
      leaves.add(
          index == null
              ? new SuppliedLeaf(
                  target, new SuppliedColumn(target.column(), binding.fillOf(target.column())))
              : new StoredLeaf(target, index, stored.get(index)));
    }
    return this;
  }

  @Override
  public void show(long position, List<Integer> wanted) throws IOException {
    long rows = Long.MAX_VALUE;
    for (int leaf : wanted) {
      rows = Math.min(rows, leaves.get(leaf).show(position));
    }
    batch.shows(position, rows);
  }

  @Override
  public boolean seeks() {
    return true;
  }

  @Override
  public long heldBytes() {
    return Math.min(source.length(), bufferBytes) + footer.indexes().length;
  }

  /** The most rows that one of its pages has had so far. */
  public int largestPage() {
    return largestPage;
  }

  /**
   * Gives the output's columns some rows, and as whole pages where it can. The batch then shows
   * nothing, and the caller is to advance the output.
   */
  public void copy(long position, long rows, ColumnOutput output) throws IOException {
    for (int leaf : batch.allLeaves()) {
      leaves.get(leaf).copy(position, rows, output.columns().get(leaf), output);
    }
    batch.shows(position, 0);
  }

  private static final class SuppliedLeaf implements Leaf {
    private final IndexedColumn target;
    private final SuppliedColumn supplied;
    private boolean shown;

    SuppliedLeaf(IndexedColumn target, SuppliedColumn supplied) {
      this.target = target;
      this.supplied = supplied;
    }

    @Override
    public long show(long position) {
      if (!shown) {
        supplied.fill(target.batch(), position, RowBatch.MOST_ROWS);
        target.index();
        shown = true;
      }
      return RowBatch.MOST_ROWS;
    }

    @Override
    public void copy(long position, long rows, ColumnSink out, ColumnOutput output)
        throws IOException {
      shown = false;
      for (long done = 0; done < rows; done += RowBatch.MOST_ROWS) {
        supplied.fill(
            target.batch(), position + done, (int) Math.min(rows - done, RowBatch.MOST_ROWS));
        out.write(target.batch(), target.batch().rowsLeft());
      }
    }
  }

  private final class StoredLeaf implements Leaf {
    private final IndexedColumn target;
    private final int index;
    private final ColumnDescriptor column;
    private @Nullable ChunkPages chunk;
    private int group;

    // The positions of the page that was decoded last.
    private long pageStart;
    private long pageEnd;
    private boolean shown;

    StoredLeaf(IndexedColumn target, int index, ColumnDescriptor column) {
      this.target = target;
      this.index = index;
      this.column = column;
    }

    @Override
    public long show(long position) throws IOException {
      if (!shown || position < pageStart || position >= pageEnd) {
        decode(read(position), position);
        target.index();
        shown = true;
      }
      target.startAt((int) (position - pageStart));
      return pageEnd - position;
    }

    @Override
    public void copy(long position, long rows, ColumnSink out, ColumnOutput output)
        throws IOException {
      shown = false;
      ColumnBatch values = target.batch();
      Map<Long, PageSummary> indexed = Map.of();
      int indexedGroup = -1;
      for (long at = position, end = position + rows; at < end; at = pageEnd) {
        StoredPage page = read(at);
        boolean mayCopy = at == pageStart && suits(page, out, output);
        if (mayCopy && indexedGroup != group) {
          long start = groupStarts[group];
          indexed =
              IndexedPages.between(
                  at - start,
                  end - start,
                  footer,
                  groups.get(group),
                  index,
                  column,
                  out.column().getPrimitiveType());
          indexedGroup = group;
        }
        if (mayCopy && copiedUnseen(page, indexed.get(at - groupStarts[group]), out)) {
          continue;
        }
        decode(page, at);
        if (!(mayCopy && pageEnd <= end && copiedDecoded(page, out))) {
          values.take((int) (at - pageStart));
          out.write(values, (int) (Math.min(end, pageEnd) - at));
        }
      }
    }

    private boolean suits(StoredPage page, ColumnSink out, ColumnOutput output) {
      return output.takesPages()
          && requireNonNull(chunk).codec() == output.layout().codecName()
          && column.getMaxDefinitionLevel() == out.column().getMaxDefinitionLevel()
          && out.mayCopy(page);
    }

    /** Whatever else is copied is decoded first, so that damage does not spread to the output. */
    private boolean copiedUnseen(StoredPage page, @Nullable PageSummary summary, ColumnSink out)
        throws IOException {
      ChunkPages pages = requireNonNull(chunk);
      boolean copied =
          summary != null
              && IndexedPages.vouchFor(page, summary, column)
              && !out.needsValues()
              && out.copy(page, summary, target.batch().values());
      if (copied) {
        pages.pass(page.entries());
        pageEnd = pageStart + page.entries();
      }
      return copied;
    }

    private boolean copiedDecoded(StoredPage page, ColumnSink out) throws IOException {
      ColumnBatch values = target.batch();
      return requireNonNull(chunk).usedWholePage()
          && out.copy(
              page, PageSummary.of(out.column().getPrimitiveType(), values), values.values());
    }

    private StoredPage read(long position) throws IOException {
      if (chunk == null || position < groupStarts[group] || position >= groupStarts[group + 1]) {
        int found = Arrays.binarySearch(groupStarts, position);
        group = found < 0 ? -found - 2 : found;
        chunk = open(groups.get(group));
      }
      StoredPage page = chunk.read(position - groupStarts[group]);
      pageStart = groupStarts[group] + chunk.row();
      return page;
    }

    private void decode(StoredPage page, long position) throws IOException {
      requireNonNull(chunk).decode(page, target.batch());
      pageEnd = pageStart + target.batch().rowsLeft();
      FileDamage.check(position < pageEnd, "a page and its index differ in rows");
      largestPage = Math.max(largestPage, target.batch().rowsLeft());
    }

    private ChunkPages open(RowGroup rows) throws IOException {
      ColumnChunk entry = rows.columns.get(index);
      long start = InputChunk.startOf(entry.meta_data);
      long bytes = entry.meta_data.total_compressed_size;
      FileDamage.check(
          start >= 0 && bytes >= 0 && bytes <= source.length() - start, "it ends too early");
      ReadBuffer buffer = wholeFile;
      if (buffer == null) {
        // Each column's share of the buffer lasts for about as many rows.
        double share = (double) bytes / Math.max(1, ParquetFooter.bytesOf(rows));
        double wanted = Math.min(LARGEST_READ, share * bufferBytes / 2);
        buffer = new ReadBuffer((int) Math.max(2 * ChunkPages.LONGEST_HEADER, wanted));
        buffer.attach(source.slice(start, bytes));
      }
      return new ChunkPages(
          column,
          entry.meta_data,
          rows.num_rows,
          () -> footer.pageLocations(entry),
          buffer,
          wholeFile == null ? 0 : start,
          workspace);
    }
  }
}
