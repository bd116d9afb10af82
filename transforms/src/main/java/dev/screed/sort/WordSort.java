package dev.screed.sort;

/** A stable, natural merge sort of numbers that each carry an address along. */
final class WordSort {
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
    for (int i = from + 1; i < to; i++) {
      runEnds[runs] = i;
      runs += words[i - 1] > words[i] ? 1 : 0;
    }
    runEnds[runs++] = to;
    boolean inSpare = false;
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
