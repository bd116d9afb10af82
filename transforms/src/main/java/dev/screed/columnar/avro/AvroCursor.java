package dev.screed.columnar.avro;

import dev.screed.error.FileDamage;
import dev.screed.memory.ByteArrays;

/** Reads Avro's binary encoding from an array that has {@link ByteArrays#SLACK} after its limit. */
public final class AvroCursor {
  private static final long CONTINUATION_BITS = 0x8080808080808080L;

  private byte[] bytes = new byte[0];
  private int position;
  private int limit;

  void reset(byte[] array, int from, int to) {
    bytes = array;
    position = from;
    limit = to;
  }

  public byte[] bytes() {
    return bytes;
  }

  public int position() {
    return position;
  }

  public int remaining() {
    return limit - position;
  }

  /** Moves past {@code count} bytes, and returns where they start. */
  int take(long count) {
    FileDamage.check(count >= 0 && count <= limit - position, "a value is longer than its block");
    position += (int) count;
    return position - (int) count;
  }

  int readInt() {
    long value = readLong();
    FileDamage.check(value == (int) value, "an integer is out of range");
    return (int) value;
  }

  /** Only forwards. */
  void moveTo(int later) {
    take(later - position);
  }

  long readLong() {
    long word = ByteArrays.getLong(bytes, position);
    if (!holdsNumber(word)) {
      return readLongest();
    }
    take(lengthOfNumberIn(word));
    return numberIn(word);
  }

  /** Whether the number that starts these eight bytes ends in them. */
  static boolean holdsNumber(long word) {
    return (~word & CONTINUATION_BITS) != 0;
  }

  static int lengthOfNumberIn(long word) {
    return (Long.numberOfTrailingZeros(~word & CONTINUATION_BITS) + 1) >>> 3;
  }

  /** Squeezes out the continuation bits of up to eight bytes at once, with no branch per byte. */
  static long numberIn(long word) {
    long stops = ~word & CONTINUATION_BITS;
    long bits = word & (stops ^ (stops - 1)) & ~CONTINUATION_BITS;
    bits = (bits & 0x007F007F007F007FL) | (bits & 0x7F007F007F007F00L) >>> 1;
    bits = (bits & 0x00003FFF00003FFFL) | (bits & 0x3FFF00003FFF0000L) >>> 2;
    bits = (bits & 0x000000000FFFFFFFL) | (bits & 0x0FFFFFFF00000000L) >>> 4;
    return (bits >>> 1) ^ -(bits & 1);
  }

  /** A union's branch among the first 64, which takes one byte. */
  int readBranch() {
    int zigzag = bytes[take(1)];
    FileDamage.check((zigzag & 0x81) == 0, "a union's branch is out of range");
    return zigzag >>> 1;
  }

  /** The number of items in the next block of an array or a map, or zero at its end. */
  long readItemCount() {
    long count = readLong();
    if (count < 0) {
      readLong();
    }
    // Every item takes a byte at least, so a larger count is damage and not work to be done.
    FileDamage.check(
        count != Long.MIN_VALUE && Math.abs(count) <= remaining(),
        "a list is longer than its block");
    return Math.abs(count);
  }

  /** Counts the bytes that end a number, eight at a time. */
  void skipNumbers(long count) {
    int at = position;
    long left = count;
    while (true) {
      FileDamage.check(at < limit, "a value is longer than its block");
      long ends = ~ByteArrays.getLong(bytes, at) & CONTINUATION_BITS;
      if (Long.bitCount(ends) >= left) {
        for (; left > 1; left--) {
          ends &= ends - 1;
        }
        moveTo(at + ((Long.numberOfTrailingZeros(ends) + 1) >>> 3));
        return;
      }
      left -= Long.bitCount(ends);
      at += Long.BYTES;
    }
  }

  /** Each is a number, and then bytes with their length. */
  void skipSizedPairs(long count) {
    for (long left = count; left > 0; left--) {
      if ((bytes[position] | bytes[position + 1]) >= 0 && (bytes[position + 1] & 1) == 0) {
        take(2 + (bytes[position + 1] >> 1));
      } else {
        readLong();
        take(readLong());
      }
    }
  }

  private long readLongest() {
    long zigzag = 0;
    for (int shift = 0, part = -1; part < 0; shift += 7) {
      FileDamage.check(shift < Long.SIZE, "a number is too long");
      part = bytes[take(1)];
      zigzag |= (part & 0x7FL) << shift;
    }
    return (zigzag >>> 1) ^ -(zigzag & 1);
  }
}
