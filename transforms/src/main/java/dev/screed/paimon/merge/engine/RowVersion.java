package dev.screed.paimon.merge.engine;

import dev.screed.columnar.rows.RowTable;
import org.apache.paimon.types.RowKind;

/**
 * One of a key's rows, or what they are merged into.
 *
 * @param reference to the row in the merge's table
 */
public record RowVersion(int reference, int level, RowKind kind) {
  /** The level of a result. */
  static final int MERGED = -1;

  public static RowVersion of(RowTable table, int reference, int level) {
    return new RowVersion(
        reference, level, MergeSchema.kindOf(table.number(MergeSchema.KIND, reference)));
  }

  public int row() {
    return RowTable.rowOf(reference);
  }

  public boolean isAdd() {
    return kind.isAdd();
  }
}
