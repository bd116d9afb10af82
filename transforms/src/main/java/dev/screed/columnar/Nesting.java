package dev.screed.columnar;

import java.util.List;
import org.apache.parquet.schema.Type;

/** Where a field of the output stands: its first leaf, and its parent's levels. */
record Nesting(int firstLeaf, int repetition, int definition) {
  static final Nesting TOP = new Nesting(0, 0, 0);

  /** That of the next field. */
  Nesting after(Type field) {
    return new Nesting(firstLeaf + ParquetMatch.leaves(field), repetition, definition);
  }

  /** That of what a field holds, where it is not null. */
  Nesting within(Type field) {
    return new Nesting(
        firstLeaf, repetition, definition + (field.isRepetition(Type.Repetition.OPTIONAL) ? 1 : 0));
  }

  /** That of a list's element or a map's key. */
  Nesting inItem() {
    return new Nesting(firstLeaf, repetition + 1, definition + 1);
  }

  List<ColumnBatch> leavesOf(Type field, List<ColumnBatch> all) {
    return all.subList(firstLeaf, after(field).firstLeaf);
  }

  static IllegalArgumentException nullInRequired(Type field) {
    return new IllegalArgumentException(
        "the field " + field.getName() + " holds a null, but is required.");
  }
}
