package dev.screed.columnar;

import java.util.Arrays;

/** Parquet's hybrid of run-length encoding and bit packing, a page at a time. */
final class RunLengths {
  private static final int GROUP = 8;

  /** The longest packed run that parquet-java writes: its header is one byte. */
  private static final int MOST_PACKED = 63 * GROUP;

  private RunLengths() {}

  static int widthOf(int largest) {
    return Integer.SIZE - Integer.numberOfLeadingZeros(largest);
  }

  static void encode(int[] values, int count, int width, ByteSink out) {
    int packedFrom = 0;
    int at = 0;
    while (at + GROUP <= count) {
      int value = values[at];
      int end = at + 1;
      if (values[at + GROUP - 1] == value) {
        while (end < count && values[end] == value) {
          end++;
        }
      }
      if (end - at < GROUP) {
        at += GROUP;
        continue;
      }
      pack(values, packedFrom, at, width, out);
      out.writeVarInt((end - at) << 1);
      for (int shift = 0; shift < width; shift += Byte.SIZE) {
        out.writeByte(value >>> shift);
      }
      at = end;
      packedFrom = end;
    }
    pack(values, packedFrom, count, width, out);
  }

  private static void pack(int[] values, int from, int to, int width, ByteSink out) {
    for (int start = from; start < to; start += MOST_PACKED) {
      int end = Math.min(to, start + MOST_PACKED);
      int groups = (end - start + GROUP - 1) / GROUP;
      out.writeByte(groups << 1 | 1);
      int at = out.extend(groups * width);
      byte[] bytes = out.bytes();
      long word = 0;
      int bits = 0;
      for (int i = start; i < end; i++) {
        word |= (long) values[i] << bits;
        bits += width;
        if (bits >= Integer.SIZE) {
          Words.putInt(bytes, at, (int) word);
          at += Integer.BYTES;
          word >>>= Integer.SIZE;
          bits -= Integer.SIZE;
        }
      }
      for (; at < out.size(); word >>>= Byte.SIZE) {
        bytes[at++] = (byte) word;
      }
    }
  }

  /** Fills {@code into} from {@code offset} with {@code count} values. The bytes need slack. */
  static void decode(
      byte[] bytes, int from, int end, int width, int[] into, int offset, int count) {
    Damage.check(width >= 0 && width <= Integer.SIZE, "a bit width is out of range");
    long mask = (1L << width) - 1;
    int at = from;
    for (int next = offset, last = offset + count; next < last; ) {
      long header = 0;
      for (int shift = 0, part = -1; part < 0; shift += 7) {
        Damage.check(at < end && shift < 35, "a page ends too early");
        part = bytes[at++];
        header |= (part & 0x7FL) << shift;
      }
      boolean packed = (header & 1) == 1;
      int run = (int) Math.min(last - next, packed ? (header >>> 1) * GROUP : header >>> 1);
      // Some writers leave out the padding of the last group, so only the used bytes must be there.
      long used = packed ? ((long) run * width + 7) / 8 : (width + 7) / 8;
      Damage.check(used <= end - at, "a page ends too early");
      if (packed) {
        long bit = 0;
        for (int i = 0; i < run; i++, bit += width) {
          into[next + i] =
              (int) ((Words.getLong(bytes, at + (int) (bit >>> 3)) >>> (bit & 7)) & mask);
        }
      } else {
        Arrays.fill(into, next, next + run, (int) (Words.getLong(bytes, at) & mask));
      }
      at += (int) used;
      next += run;
    }
  }
}
