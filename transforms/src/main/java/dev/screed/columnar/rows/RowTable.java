package dev.screed.columnar.rows;

import dev.screed.columnar.vector.ColumnBatch;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Several batches, each in a slot, so that one integer refers to any of their rows. */
public final class RowTable {
  static final int ROW_BITS = 12;

  private final List<RowBatch> batches = new ArrayList<>();

  /** By leaf, and then by slot. */
  private final IndexedColumn[][] columns;

  public RowTable(int leaves) {
    this.columns = new IndexedColumn[leaves][1];
  }

  public static int reference(int slot, int row) {
    return slot << ROW_BITS | row;
  }

  public static int slotOf(int reference) {
    return reference >>> ROW_BITS;
  }

  public static int rowOf(int reference) {
    return reference & (RowBatch.MOST_ROWS - 1);
  }

  /** Returns the batch's slot, which is the next. */
  public int add(RowBatch batch) {
    int slot = batches.size();
    batches.add(batch);
    for (int leaf = 0; leaf < columns.length; leaf++) {
      if (slot == columns[leaf].length) {
        columns[leaf] = Arrays.copyOf(columns[leaf], 2 * slot);
      }
    }
    set(slot, batch);
    return slot;
  }

  public void set(int slot, RowBatch batch) {
    batches.set(slot, batch);
    for (int leaf = 0; leaf < columns.length; leaf++) {
      columns[leaf][slot] = batch.column(leaf);
    }
  }

  public int slots() {
    return batches.size();
  }

  /** Lets go of all but the first slots. */
  public void keep(int slots) {
    batches.subList(slots, batches.size()).clear();
    Arrays.setAll(columns, leaf -> Arrays.copyOf(columns[leaf], Math.max(1, slots)));
  }

  public RowBatch batchOf(int reference) {
    return batches.get(slotOf(reference));
  }

  public IndexedColumn column(int leaf, int reference) {
    return columns[leaf][slotOf(reference)];
  }

  /** Of a flat column of numbers that is never null. */
  public long number(int leaf, int reference) {
    return column(leaf, reference).number(rowOf(reference));
  }

  /** Appends one column of some rows. */
  public void gather(int leaf, int[] references, int from, int to, ColumnBatch target) {
    IndexedColumn.gather(columns[leaf], references, from, to, target);
  }
}
