package dev.screed.spi;

import dev.screed.error.Failure;

/** Follows a writer through its piece. */
public interface ProgressMeter {
  ProgressMeter NONE = rows -> {};

  /**
   * Counts input rows, kept or dropped. It is cheap enough to call for each row.
   *
   * @throws Failure once the run is being stopped
   */
  void rowsRead(long rows);

  /** Is told of each new file before it is created. */
  default void creating(String location) {}
}
