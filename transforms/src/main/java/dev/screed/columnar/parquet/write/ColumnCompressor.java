package dev.screed.columnar.parquet.write;

import dev.screed.columnar.parquet.PageCompression;
import dev.screed.memory.ByteSink;
import java.io.IOException;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;

/**
 * Compresses one column's pages. On ids and URLs, zstd's higher levels find chance matches that
 * cost more than they save, and level 1 makes smaller pages in half the time. So a large page of
 * strings is now and then tried both ways, and the next ones take level 1 if that was no larger.
 */
final class ColumnCompressor {
  /** A trial would not pay for itself in a column of smaller pages. */
  private static final int LARGE_PAGE = 256 << 10;

  private static final int PAGES_PER_TRIAL = 16;

  private final PageCompression compression;
  private final boolean mayGoQuicker;
  private int largePages;
  private boolean quickIsNoLarger;

  ColumnCompressor(ColumnDescriptor column, PageCompression compression) {
    this.compression = compression;
    this.mayGoQuicker =
        compression.hasQuickerLevel()
            && column.getPrimitiveType().getPrimitiveTypeName() == PrimitiveTypeName.BINARY;
  }

  /** Appends the page to {@code out}. */
  void compress(ByteSink page, ByteSink out) throws IOException {
    if (!mayGoQuicker || page.size() < LARGE_PAGE || page.isLarge()) {
      compression.compress(page, out);
    } else if (largePages++ % PAGES_PER_TRIAL == 0) {
      int start = out.size();
      compression.compressQuickly(page, out);
      int quickEnd = out.size();
      out.truncate(start);
      compression.compress(page, out);
      quickIsNoLarger = quickEnd <= out.size();
    } else if (quickIsNoLarger) {
      compression.compressQuickly(page, out);
    } else {
      compression.compress(page, out);
    }
  }
}
