package dev.screed.columnar;

import dev.screed.columnar.merge.UndefinedOrder;
import dev.screed.columnar.rows.RowBatch;
import dev.screed.memory.ByteSink;
import dev.screed.sort.EntryCursor;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;

/**
 * Shows the rows that a {@link RowPacker} made and a sorter has ordered, some whole keys at a time.
 */
public final class SortedKeys {
  private static final int ROUND_BYTES = 1 << 20;

  private final ByteSink rows = new ByteSink();
  private final ByteSink key = new ByteSink();
  private final int[] offsets = new int[RowBatch.MOST_ROWS + 1];
  private final int[] starts = new int[RowBatch.MOST_ROWS + 1];
  private final EntryCursor sorted;
  private final RowBatch batch;
  private final List<PackedColumn> columns;
  private boolean more;
  private int count;
  private int keys;

  public SortedKeys(EntryCursor sorted, RowBatch batch) throws IOException {
    this.sorted = sorted;
    this.batch = batch;
    this.columns =
        batch.allLeaves().stream()
            .map(batch::column)
            .map(column -> new PackedColumn(column.column(), column.batch()))
            .toList();
    this.more = sorted.next();
  }

  /**
   * Fills the batch, and returns false at the end.
   *
   * @throws UndefinedOrder if one key has more rows than a batch can show
   */
  public boolean next() throws IOException {
    keepUnshownRows();
    while (more && count < RowBatch.MOST_ROWS) {
      if (startsAKey()) {
        if (rows.size() >= ROUND_BYTES) {
          break;
        }
        starts[keys++] = count;
        key.clear();
        key.write(sorted.bytes(), sorted.keyStart(), sorted.keyLength());
      }
      rows.write(sorted.bytes(), sorted.rowStart(), sorted.rowLength());
      offsets[++count] = rows.size();
      more = sorted.next();
    }
    if (more && !startsAKey()) {
      keys--;
      if (keys == 0) {
        throw new UndefinedOrder("a key has over %d new rows".formatted(RowBatch.MOST_ROWS));
      }
    } else {
      starts[keys] = count;
    }
    int shown = starts[keys];
    int[] positions = Arrays.copyOf(offsets, shown);
    columns.forEach(column -> column.unpack(rows.bytes(), positions, shown));
    batch.index();
    batch.shows(0, shown);
    return shown > 0;
  }

  public int keys() {
    return keys;
  }

  /** A key's first row in the batch. Its rows end where the next key's start. */
  public int startOf(int index) {
    return starts[index];
  }

  private boolean startsAKey() {
    return count == 0
        || !Arrays.equals(
            key.bytes(), 0, key.size(), sorted.bytes(), sorted.keyStart(), sorted.rowStart());
  }

  /** They are the first rows of a key that did not fit. */
  private void keepUnshownRows() {
    int shown = starts[keys];
    int first = offsets[shown];
    byte[] left = Arrays.copyOfRange(rows.bytes(), first, rows.size());
    rows.clear();
    rows.write(left, 0, left.length);
    count -= shown;
    for (int row = 0; row <= count; row++) {
      offsets[row] = offsets[shown + row] - first;
    }
    keys = Math.min(1, count);
  }
}
