package dev.screed.model;

/**
 * Some of the equal slices of a merge's or a sort's keys. A plan deals out slices, and so reads no
 * data. The writers find the keys at which the slices meet, and each finds the same ones.
 *
 * @param until the slice after the last
 * @param of how many slices there are
 */
public record KeyShare(int from, int until, int of) {
  /** For each target file's worth of input. */
  public static final int SLICES_PER_FILE = 128;

  /** What a writer is given at least, so that its file is not tiny. */
  public static final int FEWEST_SLICES = 4;

  public static final KeyShare ALL = allOf(1);

  public static KeyShare allOf(int slices) {
    return new KeyShare(0, slices, slices);
  }

  public boolean isAll() {
    return from == 0 && until == of;
  }

  /** Its part of a quantity. The parts of all slices add up to the whole. */
  public long partOf(long quantity) {
    return quantity * until / of - quantity * from / of;
  }
}
