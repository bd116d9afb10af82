package dev.screed.sort;

import dev.screed.memory.ByteArrays;
import java.io.IOException;

/**
 * Walks over entries, each valid until the next. In memory and on disk alike, an entry is its key's
 * length, its row's length, the key and the row.
 */
public abstract class EntryCursor {
  static final int HEADER = 2 * Integer.BYTES;

  private byte[] bytes = new byte[0];
  private int start;

  EntryCursor() {}

  public abstract boolean next() throws IOException;

  public final byte[] bytes() {
    return bytes;
  }

  public final int rowStart() {
    return keyStart() + keyLength();
  }

  public final int rowLength() {
    return ByteArrays.getInt(bytes, start + Integer.BYTES);
  }

  final int start() {
    return start;
  }

  public final int keyStart() {
    return start + HEADER;
  }

  public final int keyLength() {
    return keyLength(bytes, start);
  }

  final int length() {
    return HEADER + keyLength() + rowLength();
  }

  final void moveTo(byte[] array, int entry) {
    bytes = array;
    start = entry;
  }

  static int keyLength(byte[] array, int entry) {
    return ByteArrays.getInt(array, entry);
  }

  /** Eight bytes of an entry's key, with zeros past its end, as a number that sorts as they do. */
  static long word(byte[] array, int entry, int depth) {
    int left = keyLength(array, entry) - depth;
    if (left <= 0) {
      return Long.MIN_VALUE;
    }
    long word = Long.reverseBytes(ByteArrays.getLong(array, entry + HEADER + depth));
    return (left >= Long.BYTES ? word : word & ~(-1L >>> (Byte.SIZE * left))) ^ Long.MIN_VALUE;
  }

  /** The array must have a word's room after the entry, so that {@link #word} can load its end. */
  static void write(
      byte[] array, int entry, byte[] key, int keyLength, byte[] row, int offset, int length) {
    ByteArrays.putInt(array, entry, keyLength);
    ByteArrays.putInt(array, entry + Integer.BYTES, length);
    System.arraycopy(key, 0, array, entry + HEADER, keyLength);
    System.arraycopy(row, offset, array, entry + HEADER + keyLength, length);
  }
}
