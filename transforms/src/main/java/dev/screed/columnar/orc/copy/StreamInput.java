package dev.screed.columnar.orc.copy;

import static java.util.Objects.requireNonNull;

import dev.screed.memory.ByteSink;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import org.apache.orc.impl.PositionRecorder;
import org.jspecify.annotations.Nullable;

/**
 * Reads a stream a chunk at a time. Each chunk that it opens also goes to its copy, if it has one.
 */
final class StreamInput {
  private final ByteBuffer stored;
  private final int chunkBytes;
  private final Chunks chunks;
  private final @Nullable StreamOutput copy;
  private final ByteSink window;
  private int at;

  /**
   * A chunk was too large to copy. To copy a later one would cut a short chunk before it, and a run
   * could then lie in three, where a reader with a filter loads two.
   */
  private boolean recut;

  StreamInput(ByteBuffer stored, int chunkBytes, Chunks chunks, @Nullable StreamOutput copy) {
    this.stored = stored;
    this.chunkBytes = chunkBytes;
    this.chunks = chunks;
    this.copy = copy;
    this.window = chunks.takeWindow();
  }

  /** Valid until the next read. */
  byte[] bytes() {
    return window.bytes();
  }

  /** Returns where in {@link #bytes} the next ones are, with the usual slack after them. */
  int take(int count) throws IOException {
    if (count < 0 || count > window.size() - at) {
      fill(count);
    }
    at += count;
    return at - count;
  }

  int readByte() throws IOException {
    int position = take(1);
    return window.bytes()[position] & 0xFF;
  }

  long readVarLong() throws IOException {
    long value = 0;
    for (int shift = 0, next = 0x80; next >= 0x80; shift += 7) {
      next = readByte();
      value |= (next & 0x7FL) << shift;
    }
    return value;
  }

  /** All that is left, as a footer is read. */
  byte[] readAll() throws IOException {
    while (stored.hasRemaining()) {
      fill(window.size() - at + 1);
    }
    int from = take(window.size() - at);
    return Arrays.copyOfRange(window.bytes(), from, at);
  }

  /** Where the next byte lies in the copy, or zero if there is none. */
  long position() {
    return copy == null ? 0 : copy.position() - (window.size() - at);
  }

  /** Starts a row group of the copy. The result takes what a decoder skips from there. */
  PositionRecorder mark(long position) {
    PositionRecorder mark = requireNonNull(copy).newMark();
    mark.addPosition(position);
    return mark;
  }

  /** Starts a row group of the copy at the next byte. */
  void mark() {
    mark(position());
  }

  /** All that is left of a stream of bytes in runs. */
  ByteBuffer readByteRuns() throws IOException {
    ByteSink all = new ByteSink();
    while (!isAtEnd()) {
      int header = (byte) readByte();
      int from = take(header < 0 ? -header : 1);
      if (header < 0) {
        all.write(bytes(), from, -header);
      } else {
        int start = all.extend(header + 3);
        Arrays.fill(all.bytes(), start, all.size(), bytes()[from]);
      }
    }
    return ByteBuffer.wrap(all.bytes(), 0, all.size());
  }

  private boolean isAtEnd() {
    return at == window.size() && !stored.hasRemaining();
  }

  /** Anything left over in a copy would be taken for the next input's values. */
  void close() {
    Unspliceable.unless(isAtEnd(), "a stream has more bytes than its values need");
    chunks.giveBack(window);
  }

  private void fill(int count) throws IOException {
    int left = window.size() - at;
    System.arraycopy(window.bytes(), at, window.bytes(), 0, left);
    window.truncate(left);
    at = 0;
    while (count < 0 || window.size() < count) {
      Unspliceable.unless(count >= 0 && stored.hasRemaining(), "a stream ends too early");
      int from = stored.position();
      int plain = window.size();
      chunks.decompress(stored, chunkBytes, window);
      int length = window.size() - plain;
      recut |= length > chunks.size;
      if (copy != null && recut) {
        copy.write(window.bytes(), plain, length);
      } else if (copy != null) {
        copy.add(stored.slice(from, stored.position() - from), window.bytes(), plain, length);
      }
    }
  }
}
