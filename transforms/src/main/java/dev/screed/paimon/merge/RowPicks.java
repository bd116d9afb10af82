package dev.screed.paimon.merge;

import dev.screed.columnar.vector.ColumnBatch;
import dev.screed.columnar.vector.LongValues;
import dev.screed.memory.ByteArrays;
import org.apache.paimon.types.RowKind;

/**
 * The rows that one round gives a writer, each with the kind to write, and how many it leaves out.
 */
final class RowPicks {
  private int[] references = {};
  private int[] kinds = {};
  private int size;
  private long dropped;

  void add(int reference, RowKind kind) {
    if (size == references.length) {
      references = ByteArrays.withRoom(references, size + 1);
      kinds = ByteArrays.withRoom(kinds, size + 1);
    }
    references[size] = reference;
    kinds[size++] = kind.toByteValue();
  }

  void drop(long rows) {
    dropped += rows;
  }

  void clear() {
    size = 0;
    dropped = 0;
  }

  int size() {
    return size;
  }

  long dropped() {
    return dropped;
  }

  int[] references() {
    return references;
  }

  RowKind kind(int index) {
    return RowKind.fromByteValue((byte) kinds[index]);
  }

  /** Appends some of the kinds to their column, and returns how many of those retract. */
  int writeKinds(int from, int to, ColumnBatch target) {
    target.levels().extend(to - from);
    LongValues values = (LongValues) target.values();
    int shift = values.extend(to - from) - from;
    int retractions = 0;
    for (int i = from; i < to; i++) {
      values.data()[i + shift] = kinds[i];
      // The odd kinds are those that retract.
      retractions += kinds[i] & 1;
    }
    return retractions;
  }
}
