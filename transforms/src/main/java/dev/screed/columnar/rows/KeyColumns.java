package dev.screed.columnar.rows;

import dev.screed.columnar.vector.ByteValues;
import dev.screed.memory.ByteArrays;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.parquet.schema.LogicalTypeAnnotation;

/**
 * The keys of some rows. Their columns are flat and never null, and hold integers, decimals or
 * strings of unsigned bytes.
 */
public final class KeyColumns {
  private final IndexedColumn[] columns;

  /** For each column, whether it holds strings, and whether those are decimals of one width. */
  private final boolean[] strings;

  private final boolean[] signed;

  public KeyColumns(List<IndexedColumn> columns) {
    this.columns = columns.toArray(IndexedColumn[]::new);
    this.strings = new boolean[columns.size()];
    this.signed = new boolean[columns.size()];
    for (int i = 0; i < strings.length; i++) {
      strings[i] = columns.get(i).values() instanceof ByteValues;
      signed[i] =
          columns.get(i).column().getPrimitiveType().getLogicalTypeAnnotation()
              instanceof LogicalTypeAnnotation.DecimalLogicalTypeAnnotation;
    }
  }

  public IndexedColumn column(int index) {
    return columns[index];
  }

  /** One key by itself, as row zero. It outlasts these rows. */
  public KeyColumns copyOf(int row) {
    List<IndexedColumn> copies = new ArrayList<>();
    for (IndexedColumn column : columns) {
      IndexedColumn copy = new IndexedColumn(column.column());
      column.copyRow(row, copy.batch());
      copy.index();
      copies.add(copy);
    }
    return new KeyColumns(copies);
  }

  public int compare(int row, KeyColumns other, int otherRow) {
    for (int i = 0; i < columns.length; i++) {
      int order =
          strings[i]
              ? compareStrings(i, row, other.columns[i], otherRow)
              : Long.compare(columns[i].number(row), other.columns[i].number(otherRow));
      if (order != 0) {
        return order;
      }
    }
    return 0;
  }

  /** The first of these rows whose key is not below another, or {@code to}. */
  public int firstNotBelow(int from, int to, KeyColumns other, int otherRow) {
    int low = from;
    for (int high = to; low < high; ) {
      int middle = (low + high) >>> 1;
      if (compare(middle, other, otherRow) < 0) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low;
  }

  /** How many leading bytes all keys between the first of these and the other's first share. */
  public int sharedBytes(KeyColumns other) {
    if (!strings[0] || signed[0]) {
      return 0;
    }
    byte[] own = firstString();
    int differsAt = Arrays.mismatch(own, other.firstString());
    return differsAt < 0 ? own.length : differsAt;
  }

  /** A number that orders keys with some leading bytes in common, wherever two of them differ. */
  public long prefix(int row, int sharedBytes) {
    IndexedColumn column = columns[0];
    if (!strings[0]) {
      return column.number(row);
    }
    ByteValues values = (ByteValues) column.values();
    int value = column.valueOf(column.entryOf(row));
    int end = values.end(value);
    int start = Math.min(end, values.start(value) + sharedBytes);
    long word = Long.reverseBytes(ByteArrays.getPrefix(values.bytes(), start, end - start));
    return signed[0] ? word : word ^ Long.MIN_VALUE;
  }

  private byte[] firstString() {
    ByteValues values = (ByteValues) columns[0].values();
    int value = columns[0].valueOf(columns[0].entryOf(0));
    return Arrays.copyOfRange(values.bytes(), values.start(value), values.end(value));
  }

  private int compareStrings(int index, int row, IndexedColumn other, int otherRow) {
    IndexedColumn own = columns[index];
    ByteValues left = (ByteValues) own.values();
    ByteValues right = (ByteValues) other.values();
    int one = own.valueOf(own.entryOf(row));
    int two = other.valueOf(other.entryOf(otherRow));
    int sign = signed[index] ? left.bytes()[left.start(one)] - right.bytes()[right.start(two)] : 0;
    return sign != 0
        ? sign
        : Arrays.compareUnsigned(
            left.bytes(),
            left.start(one),
            left.end(one),
            right.bytes(),
            right.start(two),
            right.end(two));
  }
}
