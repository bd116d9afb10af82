package dev.screed.columnar.orc.copy;

import static java.util.Objects.requireNonNull;

import dev.screed.memory.ByteSink;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.apache.orc.OrcProto;
import org.apache.orc.OrcProto.Stream.Kind;
import org.apache.orc.impl.PositionRecorder;
import org.apache.orc.impl.PositionedOutputStream;

/** One stream of the open stripe. Until the stripe ends, its positions count plain bytes. */
final class StreamOutput extends PositionedOutputStream {
  /** Smaller chunks compress badly, so they are joined with their neighbours. */
  private static final int FEWEST_COPIED_BYTES = 32 << 10;

  final Kind kind;
  private final Chunks chunks;
  private final List<byte[]> stored = new ArrayList<>();

  /** Where each chunk is stored, by where its plain bytes start. */
  private final NavigableMap<Long, Long> starts = new TreeMap<>(Map.of(0L, 0L));

  /** For each row group, a position, and then what its decoder skips from there. */
  private final List<List<Long>> marks = new ArrayList<>();

  private final ByteSink pending = new ByteSink();
  private long plainBytes;
  private long storedBytes;

  StreamOutput(Kind kind, Chunks chunks) {
    this.kind = kind;
    this.chunks = chunks;
  }

  @Override
  public void write(int value) throws IOException {
    pending.writeByte(value);
    if (pending.size() == chunks.size) {
      endChunk();
    }
  }

  @Override
  public void write(byte[] bytes, int offset, int length) throws IOException {
    for (int at = offset, count; at < offset + length; at += count) {
      count = Math.min(offset + length - at, chunks.size - pending.size());
      pending.write(bytes, at, count);
      if (pending.size() == chunks.size) {
        endChunk();
      }
    }
  }

  /** Takes an input's chunk, no larger than the output's, in whichever of its two forms suits. */
  void add(ByteBuffer chunk, byte[] plain, int offset, int length) throws IOException {
    if (length < Math.min(FEWEST_COPIED_BYTES, chunks.size)) {
      write(plain, offset, length);
    } else {
      endChunk();
      byte[] copy = new byte[chunk.remaining()];
      chunk.get(copy);
      store(copy, length);
    }
  }

  long position() {
    return plainBytes + pending.size();
  }

  /** Takes the numbers that say where the next row group starts. */
  PositionRecorder newMark() {
    List<Long> mark = new ArrayList<>();
    marks.add(mark);
    return mark::add;
  }

  void endChunk() throws IOException {
    if (pending.size() > 0) {
      store(chunks.compress(pending.bytes(), pending.size()), pending.size());
      pending.clear();
    }
  }

  private void store(byte[] chunk, int plainLength) {
    starts.put(plainBytes, storedBytes);
    stored.add(chunk);
    plainBytes += plainLength;
    storedBytes += chunk.length;
    chunks.hold(chunk.length);
  }

  /** Once the last chunk has ended. A dictionary's streams have no positions. */
  void addPositions(int group, OrcProto.RowIndexEntry.Builder entry) {
    if (marks.isEmpty()) {
      return;
    }
    List<Long> mark = marks.get(group);
    long position = mark.get(0);
    if (chunks.haveHeaders()) {
      Map.Entry<Long, Long> chunk = requireNonNull(starts.floorEntry(position));
      entry.addPositions(chunk.getValue());
      position -= chunk.getKey();
    } else if (position == plainBytes && position > 0) {
      // No value is left to read, but ORC's Java reader cannot seek to the end of a plain stream.
      position--;
    }
    entry.addPositions(position).addAllPositions(mark.subList(1, mark.size()));
  }

  void writeTo(OutputStream file) throws IOException {
    for (byte[] chunk : stored) {
      file.write(chunk);
    }
  }

  @Override
  public void getPosition(PositionRecorder recorder) {
    recorder.addPosition(position());
  }

  /** The bytes of the chunks that have ended. */
  @Override
  public long getBufferSize() {
    return storedBytes;
  }

  @Override
  public void changeIv(Consumer<byte[]> modifier) {
    throw new UnsupportedOperationException("Spliced files are not encrypted.");
  }
}
