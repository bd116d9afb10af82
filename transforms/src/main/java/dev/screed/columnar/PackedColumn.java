package dev.screed.columnar;

import dev.screed.sort.Key;
import dev.screed.table.Failure;
import org.apache.parquet.column.ColumnDescriptor;

/**
 * One column of some rows, on its way into or out of rows of bytes. A row holds its columns one
 * after another, and all rows' share of one column is moved in one loop.
 *
 * <p>A column that repeats starts with the number of its entries. An entry is its repetition and
 * definition levels, where the column has any, and then its value unless that is null.
 */
final class PackedColumn implements ColumnSink {
  /** A byte string's length takes one byte, or this marker and four more. */
  private static final int LONG_STRING = 0xFF;

  private static final int DEEPEST = Byte.MAX_VALUE;

  private final ColumnDescriptor column;
  private final ColumnBatch batch;
  private final Levels levels;
  private final boolean repeats;
  private final int defined;

  /** The bytes of a number, or zero for byte strings. */
  private final int width;

  PackedColumn(ColumnDescriptor column) {
    this.column = column;
    this.batch = new ColumnBatch(column);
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
          "The column "
              + column.getPath()[0]
              + " is nested too deeply to be sorted by columns. Add --fastPaths=false.");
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
    InputDictionary dictionary = source.dictionary();
    if (dictionary == null) {
      batch.values().append(source.values(), source.valueStart(), source.valueEnd());
    } else {
      batch
          .values()
          .gather(dictionary.entries(), source.ids(), source.valueStart(), source.valueEnd());
    }
  }

  Values values() {
    return batch.values();
  }

  void clear() {
    batch.clear();
  }

  /**
   * Adds a row's value to a key. It is given the number of values before the row, and returns that
   * after it.
   */
  int addTo(Key key, int row, int value, KeyColumn.Order order) {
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
    int[] repetitions = levels.repetitions();
    int[] definitions = levels.definitions();
    int levelBytes = (repeats ? 1 : 0) + (defined > 0 ? 1 : 0);
    for (int entry = 0, row = -1, value = 0; entry < levels.size(); entry++) {
      int size = levelBytes;
      if (!repeats || repetitions[entry] == 0) {
        row++;
        size += repeats ? Integer.BYTES : 0;
      }
      if (defined == 0 || definitions[entry] == defined) {
        size += width > 0 ? width : stringBytes(value++);
      }
      sizes[row] += size;
    }
  }

  /** Writes this column into each row at its position, and moves that on. */
  void pack(byte[] rows, int[] positions) {
    int[] repetitions = levels.repetitions();
    int[] definitions = levels.definitions();
    for (int entry = 0, row = 0, value = 0; entry < levels.size(); row++) {
      int at = positions[row];
      int end = repeats ? levels.endOfRows(entry, 1) : entry + 1;
      if (repeats) {
        Words.putInt(rows, at, end - entry);
        at += Integer.BYTES;
      }
      for (; entry < end; entry++) {
        if (repeats) {
          rows[at++] = (byte) repetitions[entry];
        }
        if (defined > 0) {
          rows[at++] = (byte) definitions[entry];
        }
        if (defined == 0 || definitions[entry] == defined) {
          at = packValue(value++, rows, at);
        }
      }
      positions[row] = at;
    }
  }

  /** The reverse of {@link #pack}. Returns the rows, sealed. */
  ColumnBatch unpack(byte[] rows, int[] positions, int count) {
    batch.clear();
    for (int row = 0; row < count; row++) {
      int at = positions[row];
      int entries = 1;
      if (repeats) {
        entries = Words.getInt(rows, at);
        at += Integer.BYTES;
      }
      for (; entries > 0; entries--) {
        int repetition = repeats ? rows[at++] : 0;
        int definition = defined > 0 ? rows[at++] : 0;
        levels.add(repetition, definition);
        if (definition == defined) {
          at = unpackValue(rows, at);
        }
      }
      positions[row] = at;
    }
    batch.seal();
    return batch;
  }

  private int stringBytes(int value) {
    ByteValues strings = (ByteValues) batch.values();
    int length = strings.end(value) - strings.start(value);
    return length + (length < LONG_STRING ? 1 : 1 + Integer.BYTES);
  }

  private int packValue(int value, byte[] rows, int at) {
    if (batch.values() instanceof LongValues numbers) {
      long bits = numbers.data()[value];
      switch (width) {
        case Long.BYTES -> Words.putLong(rows, at, bits);
        case Integer.BYTES -> Words.putInt(rows, at, (int) bits);
        default -> rows[at] = (byte) bits;
      }
      return at + width;
    }
    ByteValues strings = (ByteValues) batch.values();
    int length = strings.end(value) - strings.start(value);
    int start = at + 1;
    rows[at] = (byte) Math.min(length, LONG_STRING);
    if (length >= LONG_STRING) {
      Words.putInt(rows, start, length);
      start += Integer.BYTES;
    }
    System.arraycopy(strings.bytes(), strings.start(value), rows, start, length);
    return start + length;
  }

  private int unpackValue(byte[] rows, int at) {
    if (batch.values() instanceof LongValues numbers) {
      numbers.add(
          switch (width) {
            case Long.BYTES -> Words.getLong(rows, at);
            case Integer.BYTES -> Words.getInt(rows, at);
            default -> rows[at];
          });
      return at + width;
    }
    int length = rows[at] & 0xFF;
    int start = at + 1;
    if (length == LONG_STRING) {
      length = Words.getInt(rows, start);
      start += Integer.BYTES;
    }
    ((ByteValues) batch.values()).addFromSlack(rows, start, length);
    return start + length;
  }
}
