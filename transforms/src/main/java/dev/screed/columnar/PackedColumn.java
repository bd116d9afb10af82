package dev.screed.columnar;

import dev.screed.columnar.bind.ColumnSink;
import dev.screed.columnar.vector.ByteValues;
import dev.screed.columnar.vector.ColumnBatch;
import dev.screed.columnar.vector.ColumnLevels;
import dev.screed.columnar.vector.LongValues;
import dev.screed.error.Failure;
import dev.screed.memory.ByteArrays;
import dev.screed.sort.BinaryKey;
import org.apache.parquet.column.ColumnDescriptor;

/**
 * One column of some rows, on its way into or out of rows of bytes. A row holds its columns one
 * after another, and all rows' share of one column is moved in one loop.
 *
 * <p>A column that repeats starts with the number of its entries. An entry is its repetition and
 * definition levels, where the column has any, and then its value unless that is null.
 */
public final class PackedColumn implements ColumnSink {
  /** A byte string's length takes one byte, or this marker and four more. */
  private static final int LONG_STRING = 0xFF;

  private static final int DEEPEST = Byte.MAX_VALUE;

  private final ColumnDescriptor column;
  private final ColumnBatch batch;
  private final ColumnLevels levels;
  private final boolean repeats;
  private final int defined;

  /** The bytes of a number, or zero for byte strings. */
  private final int width;

  public PackedColumn(ColumnDescriptor column) {
    this(column, new ColumnBatch(column));
  }

  PackedColumn(ColumnDescriptor column, ColumnBatch batch) {
    this.column = column;
    this.batch = batch;
    this.levels = batch.levels();
    this.repeats = levels.maxRepetition() > 0;
    this.defined = levels.maxDefinition();
    this.width =
        switch (column.getPrimitiveType().getPrimitiveTypeName()) {
          case BOOLEAN -> 1;
          case INT32, FLOAT -> Integer.BYTES;
          case INT64, DOUBLE -> Long.BYTES;
          case BINARY, FIXED_LEN_BYTE_ARRAY, INT96 -> 0;
        };
    if (defined > DEEPEST) {
      throw new Failure(
          "The column %s is nested too deeply to be moved by columns. Add withFastPaths(false)."
              .formatted(column.getPath()[0]));
    }
  }

  @Override
  public ColumnDescriptor column() {
    return column;
  }

  @Override
  public void write(ColumnBatch source, int rows) {
    source.take(rows);
    levels.append(source.levels(), source.entryStart(), source.entryEnd());
    source.appendValuesTo(batch.values());
  }

  public ColumnBatch batch() {
    return batch;
  }

  /**
   * Adds a row's value to a key. It is given the number of values before the row, and returns that
   * after it.
   */
  int addTo(BinaryKey key, int row, int value, SortKeyColumn.Order order) {
    if (defined > 0 && levels.definitions()[row] < defined) {
      key.addNull();
      return value;
    } else if (batch.values() instanceof ByteValues strings) {
      order.add(
          strings.bytes(), strings.start(value), strings.end(value) - strings.start(value), key);
    } else {
      order.add(((LongValues) batch.values()).data()[value], key);
    }
    return value + 1;
  }

  /** As {@link #addTo}, for a scan in which this is the column of that number. */
  int showTo(ColumnScan.Visitor visitor, int number, int row, int value) {
    if (defined > 0 && levels.definitions()[row] < defined) {
      visitor.addNull();
      return value;
    } else if (batch.values() instanceof ByteValues strings) {
      visitor.addBytes(
          number, strings.bytes(), strings.start(value), strings.end(value) - strings.start(value));
    } else {
      visitor.addNumber(number, ((LongValues) batch.values()).data()[value]);
    }
    return value + 1;
  }

  /** Adds this column's bytes to each row's size. */
  void measure(int[] sizes) {
    if (!repeats) {
      measureFlat(sizes);
      return;
    }
    int[] repetitions = levels.repetitions();
    int[] definitions = levels.definitions();
    for (int entry = 0, row = -1, value = 0; entry < levels.size(); entry++) {
      if (repetitions[entry] == 0) {
        sizes[++row] += Integer.BYTES;
      }
      sizes[row] += 2;
      if (definitions[entry] == defined) {
        sizes[row] += width > 0 ? width : stringBytes(value++);
      }
    }
  }

  private void measureFlat(int[] sizes) {
    int[] definitions = levels.definitions();
    int levelBytes = Math.min(1, defined);
    if (width > 0) {
      for (int row = 0; row < levels.size(); row++) {
        sizes[row] += levelBytes + width * isValue(definitions[row]);
      }
    } else {
      for (int row = 0, value = 0; row < levels.size(); row++) {
        sizes[row] += levelBytes + (isValue(definitions[row]) > 0 ? stringBytes(value++) : 0);
      }
    }
  }

  /**
   * Writes this column into each row at its position, and moves that on. Each row has slack after
   * it.
   */
  void pack(byte[] rows, int[] positions) {
    if (repeats) {
      packLists(rows, positions);
    } else if (batch.values() instanceof LongValues numbers) {
      packNumbers(numbers, rows, positions);
    } else {
      packStrings((ByteValues) batch.values(), rows, positions);
    }
  }

  /** The reverse of {@link #pack}. Returns the rows, sealed. */
  ColumnBatch unpack(byte[] rows, int[] positions, int count) {
    batch.clear();
    if (repeats) {
      unpackLists(rows, positions, count);
    } else if (batch.values() instanceof LongValues numbers) {
      unpackNumbers(numbers, rows, positions, count);
    } else {
      unpackStrings((ByteValues) batch.values(), rows, positions, count);
    }
    batch.seal();
    return batch;
  }

  /** One or zero, with no branch for nulls to mispredict. */
  private int isValue(int definition) {
    return defined == 0 ? 1 : ((definition ^ defined) - 1) >>> 31;
  }

  /** A null is given a value too, and a required column a level, which the next write covers. */
  private void packNumbers(LongValues numbers, byte[] rows, int[] positions) {
    int[] definitions = levels.definitions();
    long[] data = numbers.data();
    int levelBytes = Math.min(1, defined);
    for (int row = 0, value = 0; row < levels.size(); row++) {
      int at = positions[row];
      int present = isValue(definitions[row]);
      rows[at] = (byte) definitions[row];
      ByteArrays.putLong(rows, at + levelBytes, data[Math.min(value, data.length - 1)]);
      value += present;
      positions[row] = at + levelBytes + width * present;
    }
  }

  private void unpackNumbers(LongValues numbers, byte[] rows, int[] positions, int count) {
    levels.extend(count);
    numbers.extend(count);
    int[] definitions = levels.definitions();
    long[] data = numbers.data();
    int levelBytes = Math.min(1, defined);
    int value = 0;
    for (int row = 0; row < count; row++) {
      int at = positions[row];
      definitions[row] = rows[at] * levelBytes;
      int present = isValue(definitions[row]);
      data[value] = numberAt(rows, at + levelBytes);
      value += present;
      positions[row] = at + levelBytes + width * present;
    }
    numbers.truncate(value);
  }

  private void packStrings(ByteValues strings, byte[] rows, int[] positions) {
    int[] definitions = levels.definitions();
    int levelBytes = Math.min(1, defined);
    for (int row = 0, value = 0; row < levels.size(); row++) {
      int at = positions[row] + levelBytes;
      rows[positions[row]] = (byte) definitions[row];
      positions[row] = isValue(definitions[row]) > 0 ? packString(strings, value++, rows, at) : at;
    }
  }

  private void unpackStrings(ByteValues strings, byte[] rows, int[] positions, int count) {
    levels.extend(count);
    int[] definitions = levels.definitions();
    int levelBytes = Math.min(1, defined);
    for (int row = 0; row < count; row++) {
      int at = positions[row] + levelBytes;
      definitions[row] = rows[positions[row]] * levelBytes;
      positions[row] = isValue(definitions[row]) > 0 ? unpackString(strings, rows, at) : at;
    }
  }

  private void packLists(byte[] rows, int[] positions) {
    int[] repetitions = levels.repetitions();
    int[] definitions = levels.definitions();
    for (int entry = 0, row = 0, value = 0; entry < levels.size(); row++) {
      int end = levels.endOfRows(entry, 1);
      ByteArrays.putInt(rows, positions[row], end - entry);
      int at = positions[row] + Integer.BYTES;
      for (; entry < end; entry++) {
        rows[at++] = (byte) repetitions[entry];
        rows[at++] = (byte) definitions[entry];
        if (definitions[entry] < defined) {
          continue;
        }
        if (batch.values() instanceof LongValues numbers) {
          ByteArrays.putLong(rows, at, numbers.data()[value++]);
          at += width;
        } else {
          at = packString((ByteValues) batch.values(), value++, rows, at);
        }
      }
      positions[row] = at;
    }
  }

  private void unpackLists(byte[] rows, int[] positions, int count) {
    for (int row = 0; row < count; row++) {
      int at = positions[row] + Integer.BYTES;
      for (int entries = ByteArrays.getInt(rows, positions[row]); entries > 0; entries--) {
        int repetition = rows[at++];
        int definition = rows[at++];
        levels.add(repetition, definition);
        if (definition < defined) {
          continue;
        }
        if (batch.values() instanceof LongValues numbers) {
          numbers.add(numberAt(rows, at));
          at += width;
        } else {
          at = unpackString((ByteValues) batch.values(), rows, at);
        }
      }
      positions[row] = at;
    }
  }

  private long numberAt(byte[] rows, int at) {
    int unused = Long.SIZE - Byte.SIZE * width;
    return (ByteArrays.getLong(rows, at) << unused) >> unused;
  }

  private int stringBytes(int value) {
    ByteValues strings = (ByteValues) batch.values();
    int length = strings.end(value) - strings.start(value);
    return length + (length < LONG_STRING ? 1 : 1 + Integer.BYTES);
  }

  private static int packString(ByteValues strings, int value, byte[] rows, int at) {
    int length = strings.end(value) - strings.start(value);
    int start = at + 1;
    rows[at] = (byte) Math.min(length, LONG_STRING);
    if (length >= LONG_STRING) {
      ByteArrays.putInt(rows, start, length);
      start += Integer.BYTES;
    }
    ByteArrays.copy(strings.bytes(), strings.start(value), rows, start, length);
    return start + length;
  }

  private static int unpackString(ByteValues strings, byte[] rows, int at) {
    int length = rows[at] & 0xFF;
    int start = at + 1;
    if (length == LONG_STRING) {
      length = ByteArrays.getInt(rows, start);
      start += Integer.BYTES;
    }
    strings.addFromSlack(rows, start, length);
    return start + length;
  }
}
