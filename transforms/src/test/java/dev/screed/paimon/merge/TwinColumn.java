package dev.screed.paimon.merge;

import java.util.random.RandomGenerator;
import org.apache.paimon.types.DataType;
import org.apache.paimon.types.RowKind;
import org.jspecify.annotations.Nullable;

/** A column of a drawn table, and where its values come from. */
record TwinColumn(String name, DataType type, Source source) {
  /**
   * One row to be written.
   *
   * @param id stands for the key, which within a partition grows with it
   * @param version rows of one id and version have mostly the same values
   */
  record Change(int id, RowKind kind, long version) {}

  interface Source {
    @Nullable Object valueOf(Change change, RandomGenerator random);
  }

  @Override
  public String toString() {
    return name + " " + type;
  }
}
