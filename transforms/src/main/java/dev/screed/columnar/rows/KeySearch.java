package dev.screed.columnar.rows;

import java.io.IOException;

/** Finds keys, in rising order, in a sorted file. It decodes only keys, and few of those. */
public final class KeySearch {
  private final FileRows file;
  private final RowBatch batch;
  private final long rows;

  /** All rows before it are below the key that was sought last. */
  private long low;

  /** Nobody else may move the batch, but to show a row that was found. */
  public KeySearch(FileRows file, RowBatch batch, long rows) {
    this.file = file;
    this.batch = batch;
    this.rows = rows;
  }

  /** Tells that all rows before a position are below the next key that will be sought. */
  public void skipTo(long position) {
    low = Math.max(low, position);
  }

  /**
   * The position of the first row that is not below a key, which the batch then holds, or the
   * number of rows. It gallops, since the next key is mostly near.
   */
  public long firstNotBelow(KeyColumns key, int row) throws IOException {
    long stride = 0;
    for (long high = rows; low < high; ) {
      long probe = file.seeks() ? low + Math.min(stride, (high - low) / 2) : low;
      show(probe);
      int from = (int) Math.max(0, low - batch.position());
      int found = batch.keys().firstNotBelow(from, batch.rows(), key, row);
      if (found < batch.rows()) {
        high = batch.position() + found;
      }
      if (found > from) {
        low = batch.position() + found;
        stride = 2 * stride + batch.rows();
      }
    }
    if (low < rows) {
      show(low);
    }
    return low;
  }

  private void show(long position) throws IOException {
    if (!batch.holds(position)) {
      file.show(position, batch.keyLeaves());
    }
  }
}
