package dev.screed.columnar.avro;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.util.Map;
import java.util.TreeMap;

/**
 * Where the blocks of one Avro file start, as far as it has been read. Avro stores no such index,
 * so whoever opens a file again keeps this one.
 */
public final class AvroBlockIndex {
  /** By the position of a block's first row, the marker before it. */
  private final TreeMap<Long, Long> markers = new TreeMap<>();

  /**
   * Moves on to the block that holds a row, and returns the position of that block's first row. If
   * the file ends before it, it returns the number of rows, as its complement.
   */
  long find(AvroBlocks blocks, long position) throws IOException {
    markers.putIfAbsent(0L, blocks.nextMarker());
    Map.Entry<Long, Long> known = requireNonNull(markers.floorEntry(position));
    blocks.moveTo(known.getValue());
    long first = known.getKey();
    for (; blocks.next(); first += blocks.rows()) {
      markers.put(first + blocks.rows(), blocks.nextMarker());
      if (position < first + blocks.rows()) {
        return first;
      }
    }
    return ~first;
  }
}
