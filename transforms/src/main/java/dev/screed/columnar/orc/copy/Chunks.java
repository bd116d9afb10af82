package dev.screed.columnar.orc.copy;

import dev.screed.columnar.orc.OrcZstd;
import dev.screed.memory.ByteSink;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import org.apache.orc.CompressionCodec;
import org.apache.orc.CompressionKind;
import org.apache.orc.impl.WriterImpl;
import org.jspecify.annotations.Nullable;

/** Compresses the chunks that streams are cut into, and keeps count of a stripe's memory. */
public final class Chunks {
  static final int HEADER_BYTES = 3;

  /** A stripe may outgrow its size by its last input, and by what a dictionary hid. */
  private static final long SPARE_BYTES = 16 << 20;

  final int size;
  private final @Nullable CompressionCodec codec;
  private final long mostHeld;
  private final Deque<ByteSink> spareWindows = new ArrayDeque<>();
  private long held;

  public Chunks(OrcLayout layout) {
    this.size = layout.chunkBytes();
    this.codec =
        layout.codec() == CompressionKind.ZSTD
            ? new OrcZstd(layout.zstdLevel())
            : WriterImpl.createCodec(layout.codec());
    this.mostHeld = 2 * layout.stripeBytes() + SPARE_BYTES;
  }

  /** With no codec, a stream is its plain bytes. */
  boolean haveHeaders() {
    return codec != null;
  }

  /** A chunk with its header. It stays plain if it would not shrink. */
  byte[] compress(byte[] plain, int length) throws IOException {
    if (codec == null) {
      return Arrays.copyOf(plain, length);
    }
    ByteBuffer chunk = ByteBuffer.allocate(HEADER_BYTES + length).position(HEADER_BYTES);
    boolean shrank =
        codec.compress(ByteBuffer.wrap(plain, 0, length), chunk, null, codec.getDefaultOptions());
    if (!shrank) {
      chunk.position(HEADER_BYTES).put(plain, 0, length);
    }
    int header = (chunk.position() - HEADER_BYTES) << 1 | (shrank ? 0 : 1);
    chunk.put(0, (byte) header).put(1, (byte) (header >> 8)).put(2, (byte) (header >> 16));
    return Arrays.copyOf(chunk.array(), chunk.position());
  }

  /** Appends the next chunk of {@code stored}, of at most {@code most} plain bytes. */
  void decompress(ByteBuffer stored, int most, ByteSink plain) throws IOException {
    int header =
        codec == null
            ? Math.min(size, stored.remaining()) << 1 | 1
            : (stored.get() & 0xFF) | (stored.get() & 0xFF) << 8 | (stored.get() & 0xFF) << 16;
    ByteBuffer body = stored.slice(stored.position(), header >>> 1);
    stored.position(stored.position() + body.remaining());
    if (codec == null || (header & 1) == 1) {
      plain.write(body.array(), body.arrayOffset(), body.remaining());
    } else {
      int at = plain.extend(most);
      ByteBuffer into = ByteBuffer.wrap(plain.bytes()).slice(at, most);
      codec.decompress(body, into);
      plain.truncate(at + into.remaining());
    }
  }

  ByteSink takeWindow() {
    return spareWindows.isEmpty() ? new ByteSink() : spareWindows.pop();
  }

  void giveBack(ByteSink window) {
    window.release();
    spareWindows.push(window);
  }

  void hold(long bytes) {
    held += bytes;
    Unspliceable.unless(held <= mostHeld, "a stripe would take too much memory");
  }

  long held() {
    return held;
  }

  void stripeWritten() {
    held = 0;
  }
}
