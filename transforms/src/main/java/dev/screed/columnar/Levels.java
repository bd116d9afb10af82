package dev.screed.columnar;

import java.util.Arrays;
import org.apache.parquet.column.ColumnDescriptor;

/** The repetition and definition levels of some rows of one column: an entry per value or null. */
final class Levels {
  private final int maxRepetition;
  private final int maxDefinition;
  private int[] repetitions = new int[16];
  private int[] definitions = new int[16];
  private int size;

  Levels(ColumnDescriptor column) {
    this.maxRepetition = column.getMaxRepetitionLevel();
    this.maxDefinition = column.getMaxDefinitionLevel();
  }

  int maxRepetition() {
    return maxRepetition;
  }

  int maxDefinition() {
    return maxDefinition;
  }

  /** Not to be used in a column that never repeats. */
  int[] repetitions() {
    return repetitions;
  }

  /** Meaningless in a column that is never null. */
  int[] definitions() {
    return definitions;
  }

  int size() {
    return size;
  }

  void clear() {
    size = 0;
  }

  void truncate(int newSize) {
    size = newSize;
  }

  void add(int repetition, int definition) {
    int at = extend(1);
    definitions[at] = definition;
    if (maxRepetition > 0) {
      repetitions[at] = repetition;
    }
  }

  /** Adds entries for the caller to fill, and returns where they start. */
  int extend(int count) {
    if (size + count > definitions.length) {
      definitions = Words.withRoom(definitions, size + count);
      repetitions = Arrays.copyOf(repetitions, maxRepetition > 0 ? definitions.length : 0);
    }
    size += count;
    return size - count;
  }

  void append(Levels source, int from, int to) {
    int at = extend(to - from);
    if (maxRepetition > 0) {
      System.arraycopy(source.repetitions, from, repetitions, at, to - from);
    }
    if (maxDefinition > 0) {
      System.arraycopy(source.definitions, from, definitions, at, to - from);
    }
  }

  int rowsIn(int from, int to) {
    return maxRepetition == 0 ? to - from : count(repetitions, from, to, 0);
  }

  int valuesIn(int from, int to) {
    return maxDefinition == 0 ? to - from : count(definitions, from, to, maxDefinition);
  }

  /** The entry after {@code rows} whole rows that start at {@code from}. */
  int endOfRows(int from, int rows) {
    if (maxRepetition == 0) {
      return from + rows;
    }
    int end = from;
    for (int started = 0; end < size && (repetitions[end] != 0 || started++ < rows); ) {
      end++;
    }
    return end;
  }

  static int count(int[] levels, int from, int to, int wanted) {
    int count = 0;
    for (int i = from; i < to; i++) {
      // One if equal and zero if not, with no branch to mispredict.
      count += ((levels[i] ^ wanted) - 1) >>> 31;
    }
    return count;
  }
}
