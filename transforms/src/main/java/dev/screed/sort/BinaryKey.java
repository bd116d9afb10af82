package dev.screed.sort;

import dev.screed.config.RequestedOrder;
import dev.screed.memory.ByteArrays;
import dev.screed.serde.Bytes;
import java.math.BigInteger;
import java.util.Arrays;
import java.util.List;

/**
 * A row's sort columns as bytes that compare as the columns do. It is cleared, and then given one
 * value for each column. No column's bytes are the start of another value's, so they need no
 * lengths.
 */
public final class BinaryKey {
  /** What {@link #addLong} adds to the length. */
  static final int LONG_BYTES = 1 + Long.BYTES;

  private static final byte NULL_FIRST = 0;
  private static final byte PRESENT = 1;
  private static final byte NULL_LAST = 2;

  private final RequestedOrder.Column[] columns;
  private final int[] starts;
  private byte[] bytes = new byte[64];
  private int length;
  private int column;

  public BinaryKey(List<RequestedOrder.Column> columns) {
    this.columns = columns.toArray(RequestedOrder.Column[]::new);
    this.starts = new int[columns.size() + 1];
  }

  public void clear() {
    length = 0;
    column = 0;
  }

  public void addNull() {
    reserve(1);
    bytes[length++] = columns[column].nullsFirst() ? NULL_FIRST : NULL_LAST;
    starts[++column] = length;
  }

  public void addLong(long value) {
    begin(Long.BYTES);
    put(value);
    end();
  }

  /** A value of two parts, such as seconds and nanoseconds. */
  public void addLongs(long major, long minor) {
    begin(2L * Long.BYTES);
    put(major);
    put(minor);
    end();
  }

  /** As {@link Double#compare}: -0 comes before 0, and every NaN after infinity. */
  public void addDouble(double value) {
    long bits = Double.doubleToLongBits(value);
    addLong(bits ^ ((bits >> 63) & Long.MAX_VALUE));
  }

  /** Unsigned, which for UTF-8 is the order of code points. */
  public void addBytes(byte[] value, int offset, int count) {
    begin(2L * count + 2);
    byte[] out = bytes;
    int at = length;
    for (int i = offset; i < offset + count; i++) {
      out[at++] = value[i];
      // Two zeros end the value, so a zero within it is followed by more.
      if (value[i] == 0) {
        out[at++] = 1;
      }
    }
    out[at] = 0;
    out[at + 1] = 0;
    length = at + 2;
    end();
  }

  public void addBytes(byte[] value) {
    addBytes(value, 0, value.length);
  }

  /** A whole number of any width, big-endian. */
  public void addTwosComplement(byte[] value, int offset, int count) {
    int sign = count > 0 && value[offset] < 0 ? -1 : 0;
    int first = offset;
    while (first < offset + count && value[first] == sign) {
      first++;
    }
    int digits = offset + count - first;
    begin((long) Long.BYTES + digits);
    // More digits are further from zero.
    put(digits ^ sign);
    System.arraycopy(value, first, bytes, length, digits);
    length += digits;
    end();
  }

  public void addNumber(BigInteger value) {
    byte[] digits = value.toByteArray();
    addTwosComplement(digits, 0, digits.length);
  }

  /** A copy, which compares as this key does. */
  public Bytes toBytes() {
    return Bytes.wrap(Arrays.copyOf(bytes, length));
  }

  int columnCount() {
    return columns.length;
  }

  byte[] bytes() {
    return bytes;
  }

  int length() {
    return length;
  }

  /** Where a column's bytes start. The one after the last starts at the key's end. */
  int startOf(int index) {
    return starts[index];
  }

  private void begin(long most) {
    reserve(1 + most);
    bytes[length++] = PRESENT;
  }

  private void put(long value) {
    ByteArrays.putLong(bytes, length, Long.reverseBytes(value ^ Long.MIN_VALUE));
    length += Long.BYTES;
  }

  private void end() {
    if (columns[column].descending()) {
      for (int i = starts[column] + 1; i < length; i++) {
        bytes[i] = (byte) ~bytes[i];
      }
    }
    starts[++column] = length;
  }

  private void reserve(long count) {
    if (length + count > bytes.length) {
      bytes = Arrays.copyOf(bytes, Math.toIntExact(2L * length + count));
    }
  }
}
