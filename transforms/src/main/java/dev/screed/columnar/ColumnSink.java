package dev.screed.columnar;

import java.io.IOException;
import org.apache.parquet.column.ColumnDescriptor;

/** One column of a {@link ColumnOutput}. */
interface ColumnSink {
  ColumnDescriptor column();

  /** Takes the batch's next rows. */
  void write(ColumnBatch batch, int rows) throws IOException;

  /** Whether a page is worth offering to {@link #copy}. */
  default boolean mayCopy(StoredPage page) {
    return false;
  }

  /** Whether {@link #copy} must be given the page's values. */
  default boolean needsValues() {
    return true;
  }

  /** Takes a page as it is, or returns false and takes nothing. */
  default boolean copy(StoredPage page, PageSummary summary, Values pageValues) throws IOException {
    return false;
  }
}
