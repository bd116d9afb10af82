package dev.screed.columnar.orc.copy;

import dev.screed.memory.ByteArrays;
import java.io.IOException;
import java.util.Arrays;
import java.util.stream.IntStream;

/**
 * Decodes ORC's second run-length encoding. Unlike ORC's own decoder, it knows where runs start.
 */
final class IntegerRuns {
  private static final int LONGEST_RUN = 512;

  /** Bit widths by their five-bit codes. */
  private static final int[] WIDTHS =
      IntStream.concat(IntStream.rangeClosed(1, 24), IntStream.of(26, 28, 30, 32, 40, 48, 56, 64))
          .toArray();

  private final long[] values = new long[LONGEST_RUN];
  private final StreamInput input;
  private final boolean signed;
  private int size;
  private int used;
  private long runStart;

  IntegerRuns(StreamInput input, boolean signed) {
    this.input = input;
    this.signed = signed;
  }

  static long unzigzag(long value) {
    return (value >>> 1) ^ -(value & 1);
  }

  long next() throws IOException {
    if (used == size) {
      readRun();
    }
    return values[used++];
  }

  int nextInt() throws IOException {
    return Math.toIntExact(next());
  }

  /** Starts a row group of the copy at the next value. */
  void mark() {
    boolean inRun = used < size;
    input.mark(inRun ? runStart : input.position()).addPosition(inRun ? used : 0);
  }

  boolean isInRun() {
    return used < size;
  }

  private void readRun() throws IOException {
    runStart = input.position();
    used = 0;
    int header = input.readByte();
    if (header >>> 6 == 0) {
      size = (header & 7) + 3;
      Arrays.fill(values, 0, size, withSign(bigEndian((header >>> 3) + 1)));
      return;
    }
    size = ((header & 1) << 8 | input.readByte()) + 1;
    int widthCode = header >>> 1 & 0x1F;
    switch (header >>> 6) {
      case 1 -> readDirect(WIDTHS[widthCode]);
      case 2 -> readPatched(WIDTHS[widthCode]);
      default -> readDeltas(widthCode);
    }
  }

  private void readDirect(int width) throws IOException {
    unpack(values, 0, size, width);
    for (int i = 0; signed && i < size; i++) {
      values[i] = unzigzag(values[i]);
    }
  }

  /** Offsets from a base, a few of which have their high bits in a list of patches. */
  private void readPatched(int width) throws IOException {
    int third = input.readByte();
    int fourth = input.readByte();
    int baseBytes = (third >>> 5) + 1;
    long sign = 1L << (baseBytes * Byte.SIZE - 1);
    long stored = bigEndian(baseBytes);
    long base = (stored & sign) == 0 ? stored : -(stored & ~sign);
    unpack(values, 0, size, width);
    int patchWidth = WIDTHS[third & 0x1F];
    int code = Arrays.binarySearch(WIDTHS, patchWidth + (fourth >>> 5) + 1);
    long[] patches = new long[fourth & 0x1F];
    unpack(patches, 0, patches.length, WIDTHS[code < 0 ? -code - 1 : code]);
    int at = 0;
    for (long patch : patches) {
      at += (int) (patch >>> patchWidth);
      values[at] |= (patch & ((1L << patchWidth) - 1)) << width;
    }
    for (int i = 0; i < size; i++) {
      values[i] += base;
    }
  }

  private void readDeltas(int widthCode) throws IOException {
    values[0] = withSign(input.readVarLong());
    long step = unzigzag(input.readVarLong());
    if (widthCode == 0) {
      for (int i = 1; i < size; i++) {
        values[i] = values[0] + i * step;
      }
      return;
    }
    values[1] = values[0] + step;
    unpack(values, 2, size - 2, WIDTHS[widthCode]);
    for (int i = 2; i < size; i++) {
      values[i] = values[i - 1] + (step < 0 ? -values[i] : values[i]);
    }
  }

  /** No width but 64 is over 56, so one word holds a value wherever in a byte it starts. */
  private void unpack(long[] into, int offset, int count, int width) throws IOException {
    int start = input.take((count * width + 7) >> 3);
    byte[] bytes = input.bytes();
    for (int i = 0, bit = 0; i < count; i++, bit += width) {
      long word = Long.reverseBytes(ByteArrays.getLong(bytes, start + (bit >>> 3)));
      into[offset + i] = word << (bit & 7) >>> (Long.SIZE - width);
    }
  }

  private long bigEndian(int length) throws IOException {
    int start = input.take(length);
    return Long.reverseBytes(ByteArrays.getLong(input.bytes(), start))
        >>> (Long.SIZE - length * Byte.SIZE);
  }

  private long withSign(long value) {
    return signed ? unzigzag(value) : value;
  }
}
