package dev.screed.columnar.parquet.read;

import dev.screed.columnar.parquet.ColumnWorkspace;
import dev.screed.columnar.parquet.StoredPage;
import dev.screed.columnar.vector.ColumnBatch;
import dev.screed.error.FileDamage;
import dev.screed.io.ReadBuffer;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.function.Supplier;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.PageHeader;
import org.apache.parquet.format.PageLocation;
import org.apache.parquet.format.PageType;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;

/** Reaches the data pages of one chunk by their rows, and holds only a stretch of its bytes. */
final class ChunkPages {
  /** No writer makes a longer one, since each leaves long bounds out. */
  static final int LONGEST_HEADER = 16 << 10;

  private final ColumnDescriptor column;
  private final ColumnMetaData chunk;
  private final long rows;
  private final Supplier<List<PageLocation>> locations;
  private final ReadBuffer buffer;

  /** Where the buffer has the chunk's first byte. */
  private final long base;

  private final PageDecoder decoder;
  private final long firstDataPage;

  // The next page: where in the chunk its header is, and its first row.
  private long offset;
  private long row;

  /** The row that the index says the next page ends before, if it was found by the index. */
  private long promisedEnd = -1;

  ChunkPages(
      ColumnDescriptor column,
      ColumnMetaData chunk,
      long rows,
      Supplier<List<PageLocation>> locations,
      ReadBuffer buffer,
      long base,
      ColumnWorkspace workspace)
      throws IOException {
    FileDamage.check(
        column.getMaxRepetitionLevel() > 0 || chunk.num_values == rows,
        "a column and its row group differ in rows");
    this.column = column;
    this.chunk = chunk;
    this.rows = rows;
    this.locations = locations;
    this.buffer = buffer;
    this.base = base;
    PageHeader first = nextHeader();
    StoredPage dictionary = first.type == PageType.DICTIONARY_PAGE ? load(first) : null;
    this.firstDataPage = dictionary == null ? 0 : offset;
    this.offset = firstDataPage;
    this.decoder = new PageDecoder(column, codec(), dictionary, workspace);
  }

  CompressionCodecName codec() {
    return CompressionCodecName.fromParquet(chunk.codec);
  }

  boolean usedWholePage() {
    return decoder.usedWholePage();
  }

  /** The first row of the page that was read, or once that is decoded or passed, of the next. */
  long row() {
    return row;
  }

  /**
   * The page that holds one of the chunk's rows. It lasts until the next is read, and must first be
   * decoded or passed.
   */
  StoredPage read(long wanted) throws IOException {
    if (wanted != row) {
      jumpTowards(wanted);
    }
    return nextPageWith(wanted);
  }

  /** Into the batch, which it seals. */
  void decode(StoredPage page, ColumnBatch batch) throws IOException {
    batch.clear();
    decoder.decode(page, batch);
    FileDamage.check(batch.levels().rowsIn(0, 1) == 1, "a page starts inside a row");
    batch.seal();
    pass(batch.rowsLeft());
  }

  void pass(int pageRows) {
    row += pageRows;
    FileDamage.check(promisedEnd < 0 || row == promisedEnd, "a page and its index differ in rows");
    FileDamage.check(
        row < rows || (row == rows && (isFlat() || offset == chunk.total_compressed_size)),
        "a column has more rows than its row group");
    promisedEnd = -1;
  }

  private boolean isFlat() {
    return column.getMaxRepetitionLevel() == 0;
  }

  private void jumpTowards(long wanted) {
    List<PageLocation> pages = locations.get();
    if (pages.isEmpty()) {
      offset = wanted < row ? firstDataPage : offset;
      row = wanted < row ? 0 : row;
      return;
    }
    int found =
        Collections.binarySearch(
            pages,
            new PageLocation(0, 0, wanted),
            Comparator.comparingLong(page -> page.first_row_index));
    int index = found < 0 ? -found - 2 : found;
    FileDamage.check(index >= 0, "a page and its index differ in rows");
    offset = pages.get(index).offset - InputChunk.startOf(chunk);
    row = pages.get(index).first_row_index;
    promisedEnd = index + 1 < pages.size() ? pages.get(index + 1).first_row_index : rows;
  }

  private StoredPage nextPageWith(long wanted) throws IOException {
    while (true) {
      PageHeader header = nextHeader();
      FileDamage.check(header.type != PageType.DICTIONARY_PAGE, "a dictionary is not valid");
      int entries = header.type == PageType.INDEX_PAGE ? 0 : StoredPage.entriesOf(header);
      FileDamage.check(
          entries >= 0 && entries <= chunk.num_values, "a page has more values than its column");
      if (entries > 0 && (!isFlat() || row + entries > wanted)) {
        return load(header);
      }
      row += entries;
      offset += header.compressed_page_size;
    }
  }

  private PageHeader nextHeader() throws IOException {
    long left = chunk.total_compressed_size - offset;
    FileDamage.check(offset >= 0 && left > 0, "a column has fewer rows than its row group");
    int length = (int) Math.min(left, LONGEST_HEADER);
    int at = buffer.load(base + offset, length);
    ByteArrayInputStream in = new ByteArrayInputStream(buffer.bytes(), at, length);
    PageHeader header = InputChunk.readHeader(in, chunk);
    offset += length - in.available();
    FileDamage.check(
        header.compressed_page_size <= chunk.total_compressed_size - offset,
        "a page is longer than its column");
    return header;
  }

  private StoredPage load(PageHeader header) throws IOException {
    // With the next header, which would else take a request of its own.
    long left = chunk.total_compressed_size - offset;
    int at =
        buffer.load(
            base + offset, Math.min(left, (long) header.compressed_page_size + LONGEST_HEADER));
    StoredPage page = new StoredPage(header, buffer.bytes(), at);
    InputChunk.verifyChecksum(page);
    offset += page.length();
    return page;
  }
}
