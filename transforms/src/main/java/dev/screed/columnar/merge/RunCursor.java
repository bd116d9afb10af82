package dev.screed.columnar.merge;

import dev.screed.columnar.rows.KeyColumns;
import dev.screed.columnar.rows.RowBatch;
import java.io.Closeable;
import java.io.IOException;
import java.util.BitSet;
import org.jspecify.annotations.Nullable;

/** Rows with rising keys, none of them twice, shown a window at a time. */
public interface RunCursor extends Closeable {
  /**
   * The rows that are shown.
   *
   * @param hidden those that take no part in the merge
   * @param level that of their file, in its merge tree
   */
  record Shown(RowBatch batch, BitSet hidden, int level) {}

  /** Shows the next rows. False at the end. */
  boolean next() throws IOException;

  Shown shown();

  /** The memory that it takes, with its batch. */
  long heldBytes();

  /**
   * May send rows straight to the output, from the window's first on, since no other run has a key
   * below {@code limit}. Returns whether it has moved its window, and so needs {@link #next}.
   *
   * @param limit null if no other run has any key left
   */
  default boolean tryBypass(@Nullable KeyColumns limit, int limitRow) throws IOException {
    return false;
  }
}
