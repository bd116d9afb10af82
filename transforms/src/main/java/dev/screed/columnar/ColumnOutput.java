package dev.screed.columnar;

import java.io.IOException;
import java.util.List;

/** Where decoded columns go: into Parquet files, or into a sorter. */
interface ColumnOutput {
  ParquetLayout layout();

  /** One for each leaf of the layout's schema. */
  List<? extends ColumnSink> columns();

  /** Whether an input's pages can be of use as they are. */
  boolean takesPages();

  /** The size of a full row group. */
  long rowGroupBytes();

  /** The bytes that it has room for before the next {@link #advance}. */
  long room();

  /** Zero if it has no idea yet. */
  double bytesPerRow();

  /** Tells that every column has been given the same rows. */
  void advance(long rowsKept, long rowsDropped) throws IOException;

  /** Ends the row group if it is within this share of its goal. */
  void endIfWithin(double tolerance) throws IOException;
}
