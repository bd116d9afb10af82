package dev.screed.upkeep;

import com.github.luben.zstd.Zstd;
import dev.screed.serde.Bytes;
import dev.screed.serde.RecordCodec;
import java.util.List;

/**
 * What one worker saw of the file names that hash to one lane. Names travel as {@link NameSet}s.
 *
 * @param live those that the table refers to and that may be absent from the listing
 * @param required those that it refers to and that the listing must have
 * @param listed all that the store has
 * @param suspects the listed files that matter if the table does not refer to them, packed
 * @param token as in {@link Leads}
 */
public record Sightings(Bytes live, Bytes required, Bytes listed, Bytes suspects, long token) {
  /**
   * A file that is old enough to be deleted, or a stranger's.
   *
   * @param path below the table's folder
   */
  public record Suspect(String path, long bytes, long modifiedMillis, boolean stranger) {}

  private record Suspects(List<Suspect> files) {}

  /** Nearly every file is a suspect, and a lane holds all of its own at once. */
  static Bytes pack(List<Suspect> files) {
    return Bytes.wrap(Zstd.compress(RecordCodec.toArray(new Suspects(files)), 1));
  }

  static List<Suspect> unpack(Bytes packed) {
    byte[] frame = packed.toArray();
    byte[] plain = Zstd.decompress(frame, Math.toIntExact(Zstd.getFrameContentSize(frame)));
    return RecordCodec.fromArray(Suspects.class, plain).files;
  }
}
