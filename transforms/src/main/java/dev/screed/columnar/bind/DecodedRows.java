package dev.screed.columnar.bind;

import dev.screed.columnar.vector.ColumnBatch;
import dev.screed.columnar.vector.SuppliedValues;
import java.io.IOException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One file's rows on their way into an output, from batches that are filled for all columns at
 * once.
 */
public final class DecodedRows {
  /** A leaf whose batch the caller fills. */
  private record Decoded(ColumnBatch batch, @Nullable SuppliedValues fill) {}

  private final List<ColumnFeed> feeds = new ArrayList<>();
  private final List<Decoded> decoded = new ArrayList<>();
  private final ColumnOutput output;
  private final BitSet deleted;
  private long position;

  /**
   * Clears the batches.
   *
   * @param columns those whose batches the caller fills; the others get a fill or nulls
   * @param position that of the first row in its file
   */
  public DecodedRows(
      ColumnOutput output,
      List<ColumnBatch> batches,
      List<? extends ColumnMatch.Field<?>> columns,
      FileBinding binding,
      BitSet deleted,
      long position) {
    this.output = output;
    this.deleted = deleted;
    this.position = position;
    BitSet fed = ColumnMatch.leavesOf(columns);
    for (ColumnSink out : output.columns()) {
      ColumnBatch batch = batches.get(feeds.size());
      SuppliedValues fill = binding.fillOf(out.column());
      if (fed.get(feeds.size())) {
        decoded.add(new Decoded(batch, fill));
        feeds.add(new ColumnFeed(out, batch));
      } else {
        feeds.add(new SuppliedValuesFeed(out, batch, fill, position));
      }
    }
  }

  public long position() {
    return position;
  }

  /** Empties the batches, which hold this many rows, into the output. */
  public void move(int rows) throws IOException {
    for (Decoded leaf : decoded) {
      if (leaf.fill instanceof SuppliedValues.IfNull fill) {
        leaf.batch.fillNulls(fill, position);
      }
      leaf.batch.seal();
    }
    ColumnFeed.move(feeds, position, rows, deleted, output);
    position += rows;
    decoded.forEach(leaf -> leaf.batch.clear());
  }
}
