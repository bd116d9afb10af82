package dev.screed.sort;

import dev.screed.memory.SoftPool;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;

/**
 * Entries in memory, in large pages with no object for each.
 *
 * <p>They are sorted by eight bytes of key at a time, held beside their addresses, so that
 * comparing misses no cache; ties go on to the next eight. Files that are sorted already are only
 * merged.
 */
final class SortBuffer {
  /** Below the size at which the garbage collector gives an array regions of its own. */
  private static final int PAGE_BITS = 18;

  private static final int PAGE_BYTES = 1 << PAGE_BITS;
  private static final int MOST_PAGES = 1 << (Integer.SIZE - 1 - PAGE_BITS);

  /** Two words and two addresses, a run's end, and the room that the addresses grow into. */
  private static final int BYTES_TO_SORT_ONE = 32;

  private static final int FETCHED_TOGETHER = 64;
  private static final int CACHE_LINE = 64;

  private static final SoftPool<byte[]> SPARE = new SoftPool<>(() -> new byte[PAGE_BYTES]);

  private final List<byte[]> pages = new ArrayList<>();
  private int[] addresses = new int[256];
  private int count;
  private int used;
  private long pageBytes;

  /** Never read. It keeps the compiler from dropping what {@link #fetch} does. */
  @SuppressWarnings("UnusedVariable")
  private int fetched;

  private int longestKey;

  /** How many bytes all keys start with, which a sort skips. */
  private int sharedBytes;

  boolean isEmpty() {
    return count == 0;
  }

  boolean exceeds(long bytes) {
    return pageBytes + (long) count * BYTES_TO_SORT_ONE > bytes || pages.size() == MOST_PAGES;
  }

  /** No key may be the start of another, as no {@link BinaryKey} is. */
  void add(byte[] key, int keyLength, byte[] row, int offset, int length) {
    int size = Math.toIntExact((long) EntryCursor.HEADER + keyLength + length);
    if (pages.isEmpty() || (long) used + size + Long.BYTES > PAGE_BYTES) {
      pages.add(size + Long.BYTES > PAGE_BYTES ? new byte[size + Long.BYTES] : SPARE.take());
      pageBytes += pages.get(pages.size() - 1).length;
      used = 0;
    }
    if (count == addresses.length) {
      addresses = Arrays.copyOf(addresses, 2 * count);
    }
    addresses[count++] = (pages.size() - 1) << PAGE_BITS | used;
    EntryCursor.write(pages.get(pages.size() - 1), used, key, keyLength, row, offset, length);
    used += size;
    longestKey = Math.max(longestKey, keyLength);
    if (count == 1) {
      sharedBytes = keyLength;
    } else if (sharedBytes > 0) {
      int differing =
          Arrays.mismatch(
              key,
              0,
              keyLength,
              pages.get(0),
              EntryCursor.HEADER,
              EntryCursor.HEADER + sharedBytes);
      sharedBytes = differing < 0 ? sharedBytes : differing;
    }
  }

  /** Ends its life, and that of its cursors. */
  void release() {
    pages.stream().filter(page -> page.length == PAGE_BYTES).forEach(SPARE::giveBack);
    pages.clear();
  }

  void sort() {
    record Ties(int from, int to, int depth) {}
    byte[][] all = pages.toArray(byte[][]::new);
    WordSort sort = new WordSort(addresses, count);
    long[] words = sort.words();
    Deque<Ties> open = new ArrayDeque<>(List.of(new Ties(0, count, sharedBytes)));
    while (!open.isEmpty()) {
      Ties ties = open.pop();
      for (int i = ties.from; i < ties.to; i++) {
        words[i] =
            EntryCursor.word(
                all[addresses[i] >>> PAGE_BITS], addresses[i] & (PAGE_BYTES - 1), ties.depth);
      }
      sort.sort(ties.from, ties.to);
      int depth = ties.depth + Long.BYTES;
      for (int from = ties.from, to; from < ties.to && depth < longestKey; from = to) {
        to = from + 1;
        while (to < ties.to && words[to] == words[from]) {
          to++;
        }
        // No key is the start of another, so if one of these has ended, all have.
        if (to - from > 1
            && EntryCursor.keyLength(
                    all[addresses[from] >>> PAGE_BITS], addresses[from] & (PAGE_BYTES - 1))
                > depth) {
          open.push(new Ties(from, to, depth));
        }
      }
    }
  }

  EntryCursor cursor() {
    byte[][] all = pages.toArray(byte[][]::new);
    return new EntryCursor() {
      private int next;

      @Override
      public boolean next() {
        if (next == count) {
          return false;
        }
        if (next % FETCHED_TOGETHER == 0) {
          fetched += fetch(all, next, Math.min(count, next + FETCHED_TOGETHER));
        }
        int address = addresses[next++];
        moveTo(all[address >>> PAGE_BITS], address & (PAGE_BYTES - 1));
        return true;
      }
    };
  }

  /** Touches some entries, so that the processor waits for them all at once and not in turn. */
  private int fetch(byte[][] all, int from, int to) {
    int sum = 0;
    for (int i = from; i < to; i++) {
      byte[] page = all[addresses[i] >>> PAGE_BITS];
      int start = addresses[i] & (PAGE_BYTES - 1);
      int last = page.length - 1;
      sum +=
          page[start]
              + page[Math.min(last, start + CACHE_LINE)]
              + page[Math.min(last, start + 2 * CACHE_LINE)];
    }
    return sum;
  }
}
