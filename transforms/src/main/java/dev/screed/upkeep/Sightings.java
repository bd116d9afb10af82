package dev.screed.upkeep;

import dev.screed.serde.Bytes;
import java.util.List;

/**
 * What one worker saw of the file names that hash to one lane. Names travel as {@link NameSet}s.
 *
 * @param live those that the table refers to and that may be absent from the listing
 * @param required those that it refers to and that the listing must have
 * @param listed all that the store has
 * @param suspects the listed files that matter if the table does not refer to them
 * @param token as in {@link Leads}
 */
public record Sightings(
    Bytes live, Bytes required, Bytes listed, List<Suspect> suspects, long token) {
  /**
   * A file that is old enough to be deleted, or a stranger's.
   *
   * @param path below the table's folder
   */
  public record Suspect(String path, long bytes, long modifiedMillis, boolean stranger) {}
}
