package dev.screed.iceberg.deletes;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * The greatest number put under each key, in an open-addressed table on {@link SpillingBuffers}.
 */
final class DeleteKeyTable {
  static final long ABSENT = Long.MIN_VALUE;

  private static final int WORD_BITS = SpillingBuffers.BITS - 3;
  private static final int SEEN_BITS = 19;
  private static final int ADDRESS_BITS = 36;
  private static final long ADDRESS = (1L << ADDRESS_BITS) - 1;

  private final SpillingBuffers pages;
  private final UnaryOperator<DeleteKey> stored;

  /** Each entry is its number, then its key's words. Address zero is left out, to mean "none". */
  private final List<ByteBuffer> entries = new ArrayList<>();

  /** Each slot is an entry's address, under the upper bits of its hash, which choose the slot. */
  private List<ByteBuffer> slots = new ArrayList<>();

  private int slotBits = WORD_BITS;
  private long nextAddress = 1;
  private long size;

  /** A bit for each short hash. It fits the processor's cache, and rules out most absent keys. */
  private final long[] seen = new long[1 << (SEEN_BITS - 6)];

  DeleteKeyTable(SpillingBuffers pages) {
    this.pages = pages;
    this.stored = pages.areForSecrets() ? new DeleteKeyCipher()::encrypt : key -> key;
    slots.add(pages.take());
  }

  long get(DeleteKey key) {
    int bit = seenBit(key);
    if ((seen[bit >>> 6] & (1L << bit)) == 0) {
      return ABSENT;
    }
    long address = read(slots, slotOf(stored.apply(key))) & ADDRESS;
    return address == 0 ? ABSENT : read(entries, address);
  }

  void putGreatest(DeleteKey given, long number) {
    int bit = seenBit(given);
    seen[bit >>> 6] |= 1L << bit;
    DeleteKey key = stored.apply(given);
    long slot = slotOf(key);
    long address = read(slots, slot) & ADDRESS;
    if (address != 0) {
      write(entries, address, Math.max(number, read(entries, address)));
      return;
    }
    write(slots, slot, (key.hash() & ~ADDRESS) | nextAddress);
    append(number);
    for (int i = 0; i < key.length(); i++) {
      append(key.word(i));
    }
    if (++size > (3L << slotBits) / 4) {
      grow();
    }
  }

  private static int seenBit(DeleteKey key) {
    return (int) (key.hash() >>> (Long.SIZE - SEEN_BITS));
  }

  /** The key's slot, or the empty one where it belongs. */
  private long slotOf(DeleteKey key) {
    long tag = key.hash() & ~ADDRESS;
    for (long slot = home(tag); ; slot = next(slot)) {
      long found = read(slots, slot);
      if (found == 0 || ((found & ~ADDRESS) == tag && holds(found & ADDRESS, key))) {
        return slot;
      }
    }
  }

  /** No key is the start of another, so the first difference comes before either one's end. */
  private boolean holds(long address, DeleteKey key) {
    for (int i = 0; i < key.length(); i++) {
      if (read(entries, address + 1 + i) != key.word(i)) {
        return false;
      }
    }
    return true;
  }

  private void grow() {
    List<ByteBuffer> old = slots;
    slots = Stream.generate(pages::take).limit(2L * old.size()).toList();
    slotBits++;
    for (ByteBuffer page : old) {
      for (int at = 0; at < SpillingBuffers.BYTES; at += Long.BYTES) {
        long moving = page.getLong(at);
        if (moving != 0) {
          long slot = home(moving & ~ADDRESS);
          while (read(slots, slot) != 0) {
            slot = next(slot);
          }
          write(slots, slot, moving);
        }
      }
      pages.giveBack(page);
    }
  }

  private long home(long tag) {
    return tag >>> (Long.SIZE - slotBits);
  }

  private long next(long slot) {
    return (slot + 1) & ((1L << slotBits) - 1);
  }

  private void append(long word) {
    if (nextAddress >>> WORD_BITS == entries.size()) {
      entries.add(pages.take());
    }
    write(entries, nextAddress++, word);
  }

  private static long read(List<ByteBuffer> words, long index) {
    return words.get((int) (index >>> WORD_BITS)).getLong(offsetOf(index));
  }

  private static void write(List<ByteBuffer> words, long index, long word) {
    words.get((int) (index >>> WORD_BITS)).putLong(offsetOf(index), word);
  }

  private static int offsetOf(long index) {
    return (int) (index << 3) & (SpillingBuffers.BYTES - 1);
  }
}
