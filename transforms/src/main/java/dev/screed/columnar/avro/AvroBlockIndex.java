package dev.screed.columnar.avro;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.util.Map;
import java.util.OptionalLong;
import java.util.TreeMap;

/**
 * Where the blocks of one Avro file start, as far as it has been read. Avro stores no such index,
 * so whoever opens a file again keeps this one.
 */
public final class AvroBlockIndex {
  /** By the position of a block's first row, the marker before it. */
  private final TreeMap<Long, Long> markers = new TreeMap<>();

  /**
   * Moves to the block that holds a row, and returns the position of that block's first row. Empty
   * if the file ends before it.
   */
  OptionalLong find(AvroBlocks blocks, long position) throws IOException {
    markers.putIfAbsent(0L, blocks.nextMarker());
    Map.Entry<Long, Long> known = requireNonNull(markers.floorEntry(position));
    blocks.moveTo(known.getValue());
    for (long first = known.getKey(); blocks.next(); first += blocks.rows()) {
      markers.put(first + blocks.rows(), blocks.nextMarker());
      if (position < first + blocks.rows()) {
        return OptionalLong.of(first);
      }
    }
    return OptionalLong.empty();
  }

  long countRows(AvroBlocks blocks) throws IOException {
    find(blocks, Long.MAX_VALUE);
    return markers.lastKey();
  }
}
