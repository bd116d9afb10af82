package dev.screed.columnar.rows;

import dev.screed.columnar.vector.ByteValues;
import dev.screed.columnar.vector.ColumnBatch;
import dev.screed.columnar.vector.ColumnLevels;
import dev.screed.columnar.vector.ColumnValues;
import dev.screed.columnar.vector.InputDictionary;
import dev.screed.columnar.vector.LongValues;
import dev.screed.memory.ByteArrays;
import java.util.stream.IntStream;
import org.apache.parquet.column.ColumnDescriptor;

/**
 * One column of some rows, any of which can be reached at once. Its batch is filled and then
 * indexed, which turns each definition level into a code: a value's index, or for a null the
 * complement of its level. Dictionary ids stay ids.
 */
public final class IndexedColumn {
  /** Of a code, and a number or a string's offset. */
  private static final int BYTES_PER_ENTRY = 12;

  /** The codes of all batches with no null. Shared, they stay in the processor's cache. */
  private static final int[] IN_ORDER = IntStream.range(0, 1 << 15).toArray();

  private final ColumnDescriptor column;
  private final ColumnBatch batch;
  private final ColumnLevels levels;
  private final boolean repeats;
  private ColumnValues values;
  private long[] numbers = {};
  private int[] codes = {};

  /** Where each row's entries start, and the last one's end. Only for a column that repeats. */
  private int[] rowStarts = {};

  /** The batch's row that counts as row zero. */
  private int first;

  public IndexedColumn(ColumnDescriptor column) {
    this.column = column;
    this.batch = new ColumnBatch(column);
    this.levels = batch.levels();
    this.repeats = levels.maxRepetition() > 0;
    this.values = batch.values();
  }

  public ColumnDescriptor column() {
    return column;
  }

  /** To be cleared and filled. */
  public ColumnBatch batch() {
    return batch;
  }

  /** Call it once for each filling. Returns the number of rows. */
  public int index() {
    batch.seal();
    InputDictionary dictionary = batch.dictionary();
    values = dictionary == null ? batch.values() : dictionary.entries();
    numbers = values instanceof LongValues longs ? longs.data() : numbers;
    first = 0;
    codes = codesOfBatch();
    if (repeats) {
      rowStarts = ByteArrays.withRoom(rowStarts, batch.rowsLeft() + 1);
      for (int row = 0; row < batch.rowsLeft(); row++) {
        rowStarts[row + 1] = levels.endOfRows(rowStarts[row], 1);
      }
    }
    return batch.rowsLeft();
  }

  private int[] codesOfBatch() {
    boolean hasIds = batch.dictionary() != null;
    if (!batch.hasNulls() && (hasIds || levels.size() <= IN_ORDER.length)) {
      return hasIds ? batch.ids() : IN_ORDER;
    }
    int[] own = levels.definitions();
    numberValues(own, levels.size(), levels.maxDefinition());
    if (hasIds) {
      lookUp(own, levels.size(), batch.ids());
    }
    return own;
  }

  private static void lookUp(int[] codes, int entries, int[] ids) {
    for (int entry = 0; entry < entries; entry++) {
      int isNull = codes[entry] >> 31;
      codes[entry] = (ids[codes[entry] & ~isNull] & ~isNull) | (codes[entry] & isNull);
    }
  }

  private static void numberValues(int[] definitions, int entries, int defined) {
    if (defined == 0) {
      for (int entry = 0; entry < entries; entry++) {
        definitions[entry] = entry;
      }
      return;
    }
    for (int entry = 0, value = 0; entry < entries; entry++) {
      // All ones for a null, with no branch to mispredict.
      int isNull = (definitions[entry] - defined) >> 31;
      definitions[entry] = (value & ~isNull) | (~definitions[entry] & isNull);
      value += 1 + isNull;
    }
  }

  /** Counts rows from this one of the batch. */
  public void startAt(int row) {
    first = row;
  }

  /** A row's first entry. The next row's first is the one after its last. */
  public int entryOf(int row) {
    return repeats ? rowStarts[first + row] : first + row;
  }

  public int definition(int entry) {
    return codes[entry] < 0 ? ~codes[entry] : levels.maxDefinition();
  }

  /** Zero beyond the last entry. */
  public int repetition(int entry) {
    return repeats && entry < levels.size() ? levels.repetitions()[entry] : 0;
  }

  public ColumnValues values() {
    return values;
  }

  /** Where {@link #values} has an entry that is not null. */
  public int valueOf(int entry) {
    return codes[entry];
  }

  /** Of a flat column of numbers, in a row that is not null. */
  public long number(int row) {
    return numbers[codes[first + row]];
  }

  /** Whether the top-level field that this is a leaf of is null. It must be an optional one. */
  public boolean isNull(int row) {
    return codes[entryOf(row)] == ~0;
  }

  public void copyRow(int row, ColumnBatch target) {
    for (int entry = entryOf(row), end = entryOf(row + 1); entry < end; entry++) {
      target.levels().add(repetition(entry), definition(entry));
      if (codes[entry] >= 0) {
        target.values().append(values, codes[entry], codes[entry] + 1);
      }
    }
  }

  double bytesPerRow() {
    return batch.bytesPerRow();
  }

  long heldBytes() {
    return (long) BYTES_PER_ENTRY * levels.definitions().length + values.plainBytes();
  }

  /** Appends the rows that some {@link RowTable} references point at. */
  static void gather(IndexedColumn[] slots, int[] rows, int from, int to, ColumnBatch target) {
    if (target.levels().maxRepetition() > 0) {
      for (int i = from; i < to; i++) {
        slots[RowTable.slotOf(rows[i])].copyRow(RowTable.rowOf(rows[i]), target);
      }
    } else if (target.values() instanceof LongValues longs) {
      gatherNumbers(slots, rows, from, to, target.levels(), longs);
    } else {
      gatherStrings(slots, rows, from, to, target.levels(), (ByteValues) target.values());
    }
  }

  /** A null is given a value too, which the next one covers. */
  private static void gatherNumbers(
      IndexedColumn[] slots, int[] rows, int from, int to, ColumnLevels levels, LongValues out) {
    int shift = levels.extend(to - from) - from;
    int count = out.extend(to - from);
    int defined = levels.maxDefinition();
    int[] definitions = levels.definitions();
    long[] data = out.data();
    for (int i = from; i < to; i++) {
      IndexedColumn source = slots[RowTable.slotOf(rows[i])];
      int code = source.codes[source.first + RowTable.rowOf(rows[i])];
      int isNull = code >> 31;
      definitions[i + shift] = (defined & ~isNull) | (~code & isNull);
      data[count] = source.numbers[code & ~isNull];
      count += 1 + isNull;
    }
    out.truncate(count);
  }

  private static void gatherStrings(
      IndexedColumn[] slots, int[] rows, int from, int to, ColumnLevels levels, ByteValues out) {
    int shift = levels.extend(to - from) - from;
    int defined = levels.maxDefinition();
    int[] definitions = levels.definitions();
    for (int i = from; i < to; i++) {
      IndexedColumn source = slots[RowTable.slotOf(rows[i])];
      int code = source.codes[source.first + RowTable.rowOf(rows[i])];
      definitions[i + shift] = code < 0 ? ~code : defined;
      if (code >= 0) {
        out.addFrom((ByteValues) source.values, code);
      }
    }
  }
}
