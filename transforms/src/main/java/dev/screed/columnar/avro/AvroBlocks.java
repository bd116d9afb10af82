package dev.screed.columnar.avro;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.screed.config.InputLimits;
import dev.screed.error.FileDamage;
import dev.screed.io.ReadBuffer;
import dev.screed.memory.ByteArrays;
import java.io.IOException;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;

/**
 * Walks the blocks of an Avro file. Unlike Avro's own reader, it fails on one that is cut short.
 */
public final class AvroBlocks {
  private static final int MAGIC = ByteArrays.getInt(new byte[] {'O', 'b', 'j', 1}, 0);
  private static final int MARKER_BYTES = 16;
  private static final int LONGEST_NUMBER = 10;

  private final Map<String, String> metadata = new HashMap<>();
  private final AvroCursor numbers = new AvroCursor();
  private final ReadBuffer buffer;
  private final byte[] marker;
  private long position;
  private long rows;
  private long start;
  private int length;

  public AvroBlocks(ReadBuffer buffer) throws IOException {
    this.buffer = buffer;
    FileDamage.check(
        ByteArrays.getInt(read(Integer.BYTES), 0) == MAGIC,
        "it does not start as an Avro file does");
    for (long count = readNumber(); count != 0; count = readNumber()) {
      if (count < 0) {
        readNumber();
      }
      for (long left = Math.abs(count); left > 0; left--) {
        metadata.put(new String(read(readNumber()), UTF_8), new String(read(readNumber()), UTF_8));
      }
    }
    this.marker = read(MARKER_BYTES);
  }

  public Map<String, String> metadata() {
    return metadata;
  }

  String schemaJson() {
    String schema = metadata.get("avro.schema");
    if (schema == null) {
      throw FileDamage.of("its header has no schema");
    }
    return schema;
  }

  /**
   * Where the marker before the next block starts. A part owns the blocks whose markers it holds.
   */
  public long nextMarker() {
    return position - MARKER_BYTES;
  }

  /**
   * Moves to the first block whose marker starts at or after an offset, without reading up to it.
   */
  public void seek(long offset) throws IOException {
    if (offset <= nextMarker()) {
      return;
    }
    for (position = offset; position + MARKER_BYTES < buffer.fileLength(); position++) {
      int at = buffer.load(position, MARKER_BYTES);
      if (isMarker(at)) {
        position += MARKER_BYTES;
        return;
      }
    }
    position = buffer.fileLength();
  }

  /** Goes back or on to a block, by what {@link #nextMarker} was before it. */
  void moveTo(long marker) {
    position = marker + MARKER_BYTES;
  }

  public boolean next() throws IOException {
    if (position == buffer.fileLength()) {
      return false;
    }
    rows = readNumber();
    long size = readNumber();
    FileDamage.check(rows >= 0 && size >= 0, "a block's header is not valid");
    FileDamage.check(size <= buffer.fileLength() - position, "it ends too early");
    InputLimits.checkSize("a block", size, InputLimits.LARGEST_BLOCK);
    start = position;
    length = (int) size;
    FileDamage.check(
        isMarker(buffer.load(start, size + MARKER_BYTES) + length),
        "a block does not end with the file's marker");
    position += size + MARKER_BYTES;
    return true;
  }

  public long rows() {
    return rows;
  }

  /** Points the cursor at the current block's rows. */
  public void open(AvroDecompressor decompressor, AvroCursor cursor) throws IOException {
    int at = buffer.load(start, length);
    String codec = metadata.getOrDefault("avro.codec", "null");
    decompressor.open(codec, buffer.bytes(), at, length, cursor);
  }

  private boolean isMarker(int at) {
    return Arrays.equals(buffer.bytes(), at, at + MARKER_BYTES, marker, 0, MARKER_BYTES);
  }

  private long readNumber() throws IOException {
    int available = (int) Math.min(LONGEST_NUMBER, buffer.fileLength() - position);
    FileDamage.check(available > 0, "it ends too early");
    int at = buffer.load(position, available);
    numbers.reset(buffer.bytes(), at, at + available);
    long number = numbers.readLong();
    position += numbers.position() - at;
    return number;
  }

  private byte[] read(long count) throws IOException {
    FileDamage.check(count <= buffer.fileLength() - position, "it ends too early");
    InputLimits.checkSize("its header", position + count, InputLimits.LARGEST_FOOTER);
    int at = buffer.load(position, count);
    position += count;
    return Arrays.copyOfRange(buffer.bytes(), at, at + (int) count);
  }
}
