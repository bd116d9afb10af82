package dev.screed.columnar.merge;

/** Some rows have no order that a merge could rely on. The message is a fast path's reason. */
public final class UndefinedOrder extends RuntimeException {
  public UndefinedOrder(String reason) {
    super(reason);
  }
}
