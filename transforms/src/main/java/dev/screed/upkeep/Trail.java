package dev.screed.upkeep;

import dev.screed.serde.Bytes;
import dev.screed.spi.ListedFile;
import dev.screed.spi.StreamingWriter;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What one worker did in a search. From all trails the verdict learns whether the search was whole.
 *
 * @param firstRoots the table's roots when the search began, in the trail of its beginning
 * @param rootsRead whose manifests have been handed on
 * @param manifestVanished then no root is known to have been read to its end
 * @param missing the required names that the listing lacks, in the trail of a comparison
 * @param leadBalance the tokens of the leads that it sent, less those that it took
 * @param receipts for each lane, the sum of the tokens of the sightings that it sent there
 */
public record Trail(
    List<String> firstRoots,
    List<StreamingWriter> writers,
    List<String> rootsRead,
    List<String> manifestsRead,
    boolean manifestVanished,
    List<ListedFile> signs,
    Bytes missing,
    long leadBalance,
    List<Long> receipts,
    @Nullable String error) {
  public static Trail failed(String error) {
    return of(Bytes.EMPTY, error);
  }

  static Trail lacking(Bytes missing) {
    return of(missing, null);
  }

  private static Trail of(Bytes missing, @Nullable String error) {
    return new Trail(
        List.of(), List.of(), List.of(), List.of(), false, List.of(), missing, 0, List.of(), error);
  }
}
