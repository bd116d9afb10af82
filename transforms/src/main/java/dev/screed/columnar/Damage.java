package dev.screed.columnar;

/** A file's structure shows that it is not whole. */
final class Damage extends RuntimeException {
  private static final long serialVersionUID = 1L;

  Damage(String what) {
    super("the file is damaged (" + what + "). Restore it or remove it, and run again.");
  }

  static void check(boolean holds, String what) {
    if (!holds) {
      throw new Damage(what);
    }
  }
}
