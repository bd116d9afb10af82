package dev.screed.sort;

import java.util.stream.IntStream;

/**
 * A stable sort of numbers that each carry an address along. It merges their ascending runs, or
 * distributes them by each byte in which they differ, whichever takes fewer passes.
 */
final class WordSort {
  /** With fewer, counting the bytes' values costs more than it saves. */
  private static final int FEWEST_DISTRIBUTED = 512;

  private static final int BYTE_VALUES = 1 << Byte.SIZE;

  private final long[] words;
  private final int[] addresses;
  private final long[] spareWords;
  private final int[] spareAddresses;
  private final int[] runEnds;

  WordSort(int[] addresses, int count) {
    this.addresses = addresses;
    this.words = new long[count];
    this.spareWords = new long[count];
    this.spareAddresses = new int[count];
    this.runEnds = new int[count + 1];
  }

  /** For the caller to fill, at the positions of the addresses. */
  long[] words() {
    return words;
  }

  void sort(int from, int to) {
    int runs = 0;
    long differing = 0;
    for (int i = from + 1; i < to; i++) {
      differing |= words[i - 1] ^ words[i];
      runEnds[runs] = i;
      runs += words[i - 1] > words[i] ? 1 : 0;
    }
    runEnds[runs++] = to;
    int[] shifts = to - from < FEWEST_DISTRIBUTED ? null : shiftsOf(differing);
    boolean inSpare = false;
    if (shifts != null && 1 << shifts.length < runs) {
      for (int shift : shifts) {
        distribute(inSpare, from, to, shift);
        inSpare = !inSpare;
      }
      runs = 1;
    }
    for (; runs > 1; runs = (runs + 1) / 2, inSpare = !inSpare) {
      for (int run = 0, start = from; run < runs; run += 2) {
        int end = runEnds[Math.min(run + 1, runs - 1)];
        merge(inSpare, start, runEnds[run], end);
        runEnds[run / 2] = end;
        start = end;
      }
    }
    if (inSpare) {
      merge(true, from, to, to);
    }
  }

  private static int[] shiftsOf(long differing) {
    return IntStream.range(0, Long.BYTES)
        .map(at -> at * Byte.SIZE)
        .filter(shift -> (byte) (differing >>> shift) != 0)
        .toArray();
  }

  private void distribute(boolean fromSpare, int from, int to, int shift) {
    long[] inWords = fromSpare ? spareWords : words;
    int[] inAddresses = fromSpare ? spareAddresses : addresses;
    long[] outWords = fromSpare ? words : spareWords;
    int[] outAddresses = fromSpare ? addresses : spareAddresses;
    int[] next = new int[BYTE_VALUES];
    for (int i = from; i < to; i++) {
      next[byteOf(inWords[i], shift)]++;
    }
    for (int value = 0, start = from; value < BYTE_VALUES; value++) {
      start += next[value];
      next[value] = start - next[value];
    }
    for (int i = from; i < to; i++) {
      int out = next[byteOf(inWords[i], shift)]++;
      outWords[out] = inWords[i];
      outAddresses[out] = inAddresses[i];
    }
  }

  private static int byteOf(long word, int shift) {
    return (int) ((word ^ Long.MIN_VALUE) >>> shift) & (BYTE_VALUES - 1);
  }

  private void merge(boolean fromSpare, int start, int middle, int end) {
    long[] inWords = fromSpare ? spareWords : words;
    int[] inAddresses = fromSpare ? spareAddresses : addresses;
    long[] outWords = fromSpare ? words : spareWords;
    int[] outAddresses = fromSpare ? addresses : spareAddresses;
    int left = start;
    int right = middle;
    int out = start;
    for (; left < middle && right < end; out++) {
      // Arithmetic in place of a branch, which random keys would mispredict half the time.
      int takesRight = inWords[right] < inWords[left] ? 1 : 0;
      int taken = left + ((right - left) & -takesRight);
      outWords[out] = inWords[taken];
      outAddresses[out] = inAddresses[taken];
      right += takesRight;
      left += 1 - takesRight;
    }
    for (int rest = left < middle ? left : right; out < end; out++, rest++) {
      outWords[out] = inWords[rest];
      outAddresses[out] = inAddresses[rest];
    }
  }
}
