package dev.screed.table;

/** Follows a writer through its piece. */
public interface Meter {
  Meter NONE = rows -> {};

  /**
   * Counts input rows, kept or dropped. It is cheap enough to call for each row.
   *
   * @throws Failure once the run is being stopped
   */
  void rowsRead(long rows);
}
