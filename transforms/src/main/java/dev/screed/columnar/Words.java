package dev.screed.columnar;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;

/** Reads and writes whole words in byte arrays. */
final class Words {
  /** Buffers keep this many spare bytes, so that their last value can be loaded as a word. */
  static final int SLACK = Long.BYTES;

  private static final VarHandle INT =
      MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.LITTLE_ENDIAN);
  private static final VarHandle LONG =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

  private Words() {}

  static int getInt(byte[] bytes, int at) {
    return (int) INT.get(bytes, at);
  }

  static long getLong(byte[] bytes, int at) {
    return (long) LONG.get(bytes, at);
  }

  /** Up to eight bytes as a word, with zeros after the first {@code length}. */
  static long getPrefix(byte[] bytes, int at, int length) {
    long word = getLong(bytes, at);
    return length >= Long.BYTES ? word : word & ((1L << (8 * length)) - 1);
  }

  static void putInt(byte[] bytes, int at, int value) {
    INT.set(bytes, at, value);
  }

  static void putLong(byte[] bytes, int at, long value) {
    LONG.set(bytes, at, value);
  }

  /** The next size of a buffer that has become too small. */
  static int grown(int capacity, long needed) {
    return Math.toIntExact(Math.max(needed, Math.min(2L * capacity, Integer.MAX_VALUE - 16)));
  }

  static int[] withRoom(int[] array, int needed) {
    return needed <= array.length ? array : Arrays.copyOf(array, grown(array.length, needed));
  }
}
