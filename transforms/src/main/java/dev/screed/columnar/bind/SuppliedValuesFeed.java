package dev.screed.columnar.bind;

import dev.screed.columnar.vector.ColumnBatch;
import dev.screed.columnar.vector.SuppliedValues;
import org.jspecify.annotations.Nullable;

/** Feeds a column that the input does not. */
public final class SuppliedValuesFeed extends ColumnFeed {
  private static final int ROWS = 1024;

  private final SuppliedColumn supplied;
  private long position;

  public SuppliedValuesFeed(
      ColumnSink out, ColumnBatch batch, @Nullable SuppliedValues fill, long position) {
    super(out, batch);
    this.supplied = new SuppliedColumn(out.column(), fill);
    this.position = position;
  }

  @Override
  public int refill(int copyLimit) {
    supplied.fill(batch, position, ROWS);
    position += ROWS;
    return 0;
  }
}
