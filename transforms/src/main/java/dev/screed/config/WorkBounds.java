package dev.screed.config;

import java.io.Serializable;

/**
 * How much metadata a worker takes on at once, however large the table is.
 *
 * @param filesInAShare of a listing
 * @param filesInAUnit the most old files that fail, conflict or commit together
 * @param bytesInAUnit likewise, though a unit may always have a few new files
 * @param filesInACommit the most old files that one snapshot replaces
 */
public record WorkBounds(
    long filesInAShare, int filesInAUnit, long bytesInAUnit, long filesInACommit)
    implements Serializable {
  public static final WorkBounds USUAL = new WorkBounds(50_000, 10_000, 4L << 30, 250_000);
}
