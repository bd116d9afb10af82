package dev.screed.columnar.orc.copy;

import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TimeZone;
import org.apache.orc.CompressionKind;
import org.apache.orc.OrcProto;
import org.apache.orc.TypeDescription;
import org.apache.orc.impl.WriterImpl;

/**
 * How a table's own writer would write an ORC file. An input must have been written likewise.
 *
 * @param zone the one that timestamps without a zone are stored relative to
 * @param proleptic whether days are counted in the Gregorian calendar before it began
 * @param metadata the entries of the footer
 */
public record OrcLayout(
    TypeDescription schema,
    CompressionKind codec,
    int zstdLevel,
    long stripeBytes,
    TimeZone zone,
    boolean proleptic,
    Map<String, String> metadata) {
  /** ORC's default, as are the values below. */
  static final int ROWS_IN_GROUP = 10_000;

  /** A column with a larger share of distinct values gets no dictionary. */
  static final double MOST_DISTINCT = 0.8;

  private static final int CHUNK_BYTES = 256 << 10;
  static final List<Integer> VERSION = List.of(0, 12);

  public static CompressionKind codecNamed(String name) {
    return CompressionKind.valueOf(name.toUpperCase(Locale.ROOT));
  }

  /** Smaller in a wide table, since a reader holds one for each stream. */
  int chunkBytes() {
    return WriterImpl.getEstimatedBufferSize(stripeBytes, schema.getMaximumId() + 1, CHUNK_BYTES);
  }

  OrcProto.CompressionKind storedCodec() {
    return OrcProto.CompressionKind.valueOf(codec.name());
  }

  OrcProto.CalendarKind calendar() {
    return proleptic
        ? OrcProto.CalendarKind.PROLEPTIC_GREGORIAN
        : OrcProto.CalendarKind.JULIAN_GREGORIAN;
  }
}
