package dev.screed.spi;

/**
 * What a table's metadata says of its shape. {@link Report.Health} explains the fields.
 *
 * @param servedMillis when Screed last committed to it. If no snapshot shows that, it is the time
 *     of the oldest one where others have expired, and else 0. Only a run with a time limit needs
 *     it.
 */
public record TableFigures(
    long rows,
    long deletedRows,
    long deleteFiles,
    long sortedRuns,
    long manifests,
    long manifestBytes,
    long snapshots,
    long servedMillis) {
  public static final TableFigures NONE = new TableFigures(0, 0, 0, 0, 0, 0, 0, 0);

  private static final long SMALL_MANIFEST_BYTES = 4 << 20;
  private static final long FEW_SNAPSHOTS = 500;

  /** Whether one worker does all its upkeep sooner than a runner could spread that. */
  public boolean areSmall() {
    return manifestBytes <= SMALL_MANIFEST_BYTES && snapshots <= FEW_SNAPSHOTS;
  }
}
