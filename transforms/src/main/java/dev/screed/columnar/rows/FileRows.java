package dev.screed.columnar.rows;

import java.io.Closeable;
import java.io.IOException;
import java.util.List;

/** One file's rows, shown in a {@link RowBatch} a window at a time, from any position. */
public interface FileRows extends Closeable {
  /** Shows at least the row at a position. Only these leaves are sure to be shown. */
  void show(long position, List<Integer> leaves) throws IOException;

  /** Whether a position far ahead, or behind, is reached without decoding all rows before it. */
  boolean seeks();

  /** The memory that it takes beside the batch. */
  long heldBytes();

  @Override
  default void close() throws IOException {}
}
