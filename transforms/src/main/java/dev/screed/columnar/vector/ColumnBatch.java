package dev.screed.columnar.vector;

import dev.screed.memory.ByteArrays;
import java.util.Arrays;
import org.apache.parquet.column.ColumnDescriptor;
import org.jspecify.annotations.Nullable;

/**
 * Whole rows of one column, as levels and either values or dictionary ids. It is filled, sealed,
 * and then read from front to back, a span of rows at a time.
 */
public final class ColumnBatch {
  private final ColumnLevels levels;
  private final ColumnValues values;
  private @Nullable InputDictionary dictionary;
  private int[] ids = new int[0];
  private int valueCount;
  private int rowsLeft;
  private double bytesPerRow;
  private int entryStart;
  private int entryEnd;
  private int valueStart;
  private int valueEnd;

  public ColumnBatch(ColumnDescriptor column) {
    this.levels = new ColumnLevels(column);
    this.values = ColumnValues.of(column.getPrimitiveType());
  }

  public ColumnLevels levels() {
    return levels;
  }

  /** Empty while the batch holds ids. */
  public ColumnValues values() {
    return values;
  }

  public @Nullable InputDictionary dictionary() {
    return dictionary;
  }

  public int[] ids() {
    return ids;
  }

  public void clear() {
    levels.clear();
    values.release();
    dictionary = null;
    rowsLeft = 0;
  }

  /** Returns the array to fill with {@code count} ids into this dictionary. */
  public int[] useDictionary(InputDictionary source, int count) {
    dictionary = source;
    valueCount = count;
    ids = ByteArrays.withRoom(ids, count);
    return ids;
  }

  /** Replaces the ids, if there are any, with their values. */
  public void materialize() {
    if (dictionary != null) {
      values.gather(dictionary.entries(), ids, 0, valueCount);
      dictionary = null;
    }
  }

  public void seal() {
    valueCount = dictionary == null ? values.size() : valueCount;
    rowsLeft = levels.rowsIn(0, levels.size());
    bytesPerRow =
        (dictionary == null ? values.plainBytes() : dictionary.bytesPerValue() * valueCount)
            / Math.max(1, rowsLeft);
    entryEnd = 0;
    valueEnd = 0;
  }

  /** Once it is sealed. */
  public boolean hasNulls() {
    return valueCount < levels.size();
  }

  public int rowsLeft() {
    return rowsLeft;
  }

  public double bytesPerRow() {
    return bytesPerRow;
  }

  /** Moves the span on to the next {@code rows} rows. */
  public void take(int rows) {
    entryStart = entryEnd;
    valueStart = valueEnd;
    rowsLeft -= rows;
    if (rowsLeft == 0) {
      entryEnd = levels.size();
      valueEnd = valueCount;
    } else {
      entryEnd = levels.endOfRows(entryStart, rows);
      valueEnd =
          valueCount == levels.size()
              ? entryEnd
              : valueStart + levels.valuesIn(entryStart, entryEnd);
    }
  }

  /** Appends the span's values, whether it holds them or their ids. */
  public void appendValuesTo(ColumnValues target) {
    if (dictionary == null) {
      target.append(values, valueStart, valueEnd);
    } else {
      target.gather(dictionary.entries(), ids, valueStart, valueEnd);
    }
  }

  public int entryStart() {
    return entryStart;
  }

  public int entryEnd() {
    return entryEnd;
  }

  public int valueStart() {
    return valueStart;
  }

  public int valueEnd() {
    return valueEnd;
  }

  /** Turns each null of a flat 64-bit column into the fill's value for its position in the file. */
  public void fillNulls(SuppliedValues.IfNull fill, long firstPosition) {
    materialize();
    LongValues longs = (LongValues) values;
    long[] present = Arrays.copyOf(longs.data(), longs.size());
    longs.truncate(0);
    int[] definitions = levels.definitions();
    for (int row = 0, next = 0; row < levels.size(); row++) {
      boolean isNull = present.length < levels.size() && definitions[row] == 0;
      longs.add(isNull ? fill.first() + fill.step() * (firstPosition + row) : present[next++]);
      definitions[row] = levels.maxDefinition();
    }
  }
}
