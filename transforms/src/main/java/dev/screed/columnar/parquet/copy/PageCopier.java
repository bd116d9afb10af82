package dev.screed.columnar.parquet.copy;

import dev.screed.columnar.bind.ColumnFeed;
import dev.screed.columnar.bind.ColumnSink;
import dev.screed.columnar.parquet.ColumnWorkspace;
import dev.screed.columnar.parquet.PageSummary;
import dev.screed.columnar.parquet.StoredPage;
import dev.screed.columnar.parquet.read.InputChunk;
import dev.screed.columnar.parquet.read.PageDecoder;
import dev.screed.columnar.vector.ByteValues;
import dev.screed.columnar.vector.ColumnBatch;
import dev.screed.columnar.vector.InputDictionary;
import dev.screed.columnar.vector.SuppliedValues;
import dev.screed.error.FileDamage;
import java.io.IOException;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Feeds a column from an input chunk: by copying pages where it can, and by decoding the rest. */
final class PageCopier extends ColumnFeed {
  /** A chunk of this size may be decoded all at once, however large its rows are. */
  private static final int HARMLESS_BYTES = 32 << 20;

  private final InputChunk chunk;
  private final PageDecoder decoder;
  private final SuppliedValues.@Nullable IfNull fill;
  private final boolean copies;
  private final Supplier<List<PageSummary>> index;
  private final boolean pagesStartOnRows;
  private @Nullable List<PageSummary> summaries;
  private long position;
  private int next;

  /**
   * A feed that starts at row {@code position} of its file.
   *
   * @param copies whether pages may be copied at all
   * @param index gives each page's summary from the file's indexes, or none if they will not do
   */
  PageCopier(
      ColumnSink out,
      ColumnBatch batch,
      InputChunk chunk,
      ColumnWorkspace workspace,
      @Nullable SuppliedValues fill,
      long position,
      boolean copies,
      Supplier<List<PageSummary>> index)
      throws IOException {
    super(out, batch);
    this.chunk = chunk;
    this.decoder = new PageDecoder(chunk, workspace);
    this.fill = fill instanceof SuppliedValues.IfNull ifNull && !chunk.hasNoNulls() ? ifNull : null;
    this.position = position;
    this.index = index;
    this.pagesStartOnRows = chunk.promisesWholeRows() || eachPageStartsOnARow();
    this.copies =
        copies
            && chunk.matchesFooter()
            && pagesStartOnRows
            && this.fill == null
            && chunk.column().getMaxDefinitionLevel() == out.column().getMaxDefinitionLevel();
    batch.clear();
  }

  @Override
  public int refill(int copyLimit) throws IOException {
    FileDamage.check(next < chunk.pages().size(), "a column has fewer rows than its row group");

    batch.clear();
    StoredPage page = chunk.pages().get(next++);
    boolean mayCopy = copies && copyLimit > 0 && out.mayCopy(page);
    // Whatever else is copied is decoded first, so that damage does not spread to the output.
    PageSummary summary =
        mayCopy && page.isVouchedFor(chunk.column(), chunk.codec()) ? indexed(next - 1) : null;
    if (summary == null || summary.rows() > copyLimit || out.needsValues()) {
      decode(page);
      mayCopy &= decoder.usedWholePage();
    }
    if (mayCopy && summary == null && batch.rowsLeft() <= copyLimit) {
      summary = PageSummary.of(out.column().getPrimitiveType(), batch);
    }
    if (mayCopy
        && summary != null
        && summary.rows() <= copyLimit
        && out.copy(page, summary, batch.values())) {
      batch.clear();
      return summary.rows();
    }
    return 0;
  }

  @Override
  public double largeRowBytes() throws IOException {
    double entriesPerRow = (double) chunk.footer().meta_data.num_values / chunk.rows();
    double largest = 0;
    double total = 0;
    for (StoredPage page : chunk.pages()) {
      // A page that is copied is never held as values.
      double entryBytes =
          page.usesDictionary()
              ? decoder.bytesPerId()
              : copies ? 0 : (double) page.header().uncompressed_page_size / page.entries();
      largest = Math.max(largest, entryBytes * Math.min(entriesPerRow, page.entries()));
      boolean mayBeRare =
          page.usesDictionary()
              && entryBytes > InputDictionary.LARGE_VALUE
              && chunk.column().getMaxRepetitionLevel() == 0;
      total += mayBeRare ? bytesOfLargeValues(page) : entryBytes * page.entries();
    }
    return largest > InputDictionary.LARGE_VALUE && total > HARMLESS_BYTES ? largest : 0;
  }

  /** One long text among many short ones is common, and no reason to stop copying pages. */
  private long bytesOfLargeValues(StoredPage page) throws IOException {

    decoder.decode(page, batch);
    long bytes = 0;
    InputDictionary dictionary = batch.dictionary();
    if (dictionary != null && dictionary.entries() instanceof ByteValues entries) {
      int[] ids = batch.ids();
      for (int i = batch.levels().valuesIn(0, batch.levels().size()) - 1; i >= 0; i--) {
        int length = entries.end(ids[i]) - entries.start(ids[i]);
        bytes += length > InputDictionary.LARGE_VALUE ? length : 0;
      }
    }
    batch.clear();
    return bytes;
  }

  void checkUsedUp() {
    FileDamage.check(
        next == chunk.pages().size() && batch.rowsLeft() == 0,
        "a column has more rows than its row group");
  }

  private void decode(StoredPage page) throws IOException {

    decoder.decode(page, batch);
    // Rows that run across pages are only whole in the whole chunk.
    while (!pagesStartOnRows && next < chunk.pages().size()) {
      decoder.decode(chunk.pages().get(next++), batch);
    }
    FileDamage.check(batch.levels().rowsIn(0, 1) == 1, "a page starts inside a row");
    if (fill != null) {
      batch.fillNulls(fill, position);
      position += batch.levels().size();
    }
    batch.seal();
  }

  private @Nullable PageSummary indexed(int page) {
    if (summaries == null) {
      summaries = index.get();
    }
    return summaries.isEmpty() ? null : summaries.get(page);
  }

  private boolean eachPageStartsOnARow() throws IOException {
    for (StoredPage page : chunk.pages().subList(1, chunk.pages().size())) {
      batch.clear();
      decoder.decode(page, batch);
      if (batch.levels().rowsIn(0, 1) == 0) {
        return false;
      }
    }
    return true;
  }
}
