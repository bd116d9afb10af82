package dev.screed.sort;

import dev.screed.memory.ByteSink;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * A curve through the ranks that the columns' values have in a sample. The bits of the values
 * themselves would not do: a shared prefix, a narrow range or a skew leaves the leading ones all
 * alike.
 */
final class Curve {
  private final List<Ranks> ranks = new ArrayList<>();
  private final int[] point;
  private final byte[] position;

  /** Each of the sample's keys is as {@link #columnsOf} gives it. */
  Curve(int columnCount, List<byte[]> sample) {
    this.point = new int[columnCount];
    this.position = new byte[columnCount * HilbertCurve.BITS / Byte.SIZE];
    List<ByteBuffer> keys = sample.stream().map(ByteBuffer::wrap).toList();
    for (int column = 0; column < columnCount; column++) {
      ranks.add(new Ranks(keys.stream().map(Curve::nextValue).toArray(byte[][]::new)));
    }
  }

  /** Replaces what {@code out} holds with the key's columns, each after its length. */
  static void columnsOf(BinaryKey key, ByteSink out) {
    out.clear();
    for (int column = 0; column < key.columnCount(); column++) {
      int start = key.startOf(column);
      int count = Math.min(KeySample.LONGEST_VALUE, key.startOf(column + 1) - start);
      out.writeByte(count >>> Byte.SIZE);
      out.writeByte(count);
      out.write(key.bytes(), start, count);
    }
  }

  /** Of columns that start at an offset. The array serves again for the next. */
  byte[] positionOf(byte[] columns, int start) {
    ByteBuffer values = ByteBuffer.wrap(columns);
    for (int column = 0, at = start; column < point.length; column++) {
      int end = at + Short.BYTES + values.getShort(at);
      point[column] = ranks.get(column).of(columns, at + Short.BYTES, end);
      at = end;
    }
    HilbertCurve.position(point, position);
    return position;
  }

  private static byte[] nextValue(ByteBuffer columns) {
    byte[] value = new byte[columns.getShort()];
    columns.get(value);
    return value;
  }

  /** Where a value stands among a column's sample, on the scale of a coordinate. */
  private static final class Ranks {
    private final byte[][] distinct;

    /** Their first bytes, which decide most comparisons and lie together in the cache. */
    private final long[] heads;

    /** For each distinct value, the middle of the rows that have it. */
    private final int[] coordinates;

    Ranks(byte[][] sample) {
      Arrays.sort(sample, Arrays::compareUnsigned);
      this.coordinates = new int[sample.length];
      int count = 0;
      for (int from = 0, to = 0; from < sample.length; from = to) {
        while (to < sample.length && Arrays.equals(sample[to], sample[from])) {
          to++;
        }
        sample[count] = sample[from];
        coordinates[count++] =
            (int) (((long) (from + to) << HilbertCurve.BITS) / (2L * sample.length));
      }
      this.distinct = Arrays.copyOf(sample, count);
      this.heads =
          Arrays.stream(distinct).mapToLong(value -> headOf(value, 0, value.length)).toArray();
    }

    int of(byte[] bytes, int from, int to) {
      long head = headOf(bytes, from, to);
      int low = 0;
      for (int high = distinct.length - 1; low < high; ) {
        int middle = (low + high) >>> 1;
        if (heads[middle] != head
            ? heads[middle] < head
            : Arrays.compareUnsigned(distinct[middle], 0, distinct[middle].length, bytes, from, to)
                < 0) {
          low = middle + 1;
        } else {
          high = middle;
        }
      }
      return coordinates[low];
    }

    /** In signed order. */
    private static long headOf(byte[] bytes, int from, int to) {
      long head = 0;
      for (int at = from; at < from + Long.BYTES; at++) {
        head = head << Byte.SIZE | (at < to ? Byte.toUnsignedInt(bytes[at]) : 0);
      }
      return head ^ Long.MIN_VALUE;
    }
  }
}
