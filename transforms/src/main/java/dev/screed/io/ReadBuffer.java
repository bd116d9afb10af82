package dev.screed.io;

import dev.screed.error.FileDamage;
import dev.screed.memory.ByteSink;
import java.io.IOException;
import java.util.Arrays;

/** Reads a file in few large requests: a small one whole, a large one a stretch at a time. */
public final class ReadBuffer {

  private static final SeekableSource NOTHING = SeekableSource.of("", new byte[0]);

  private static final int READ_AHEAD = 8 << 20;

  private ByteSink buffer = new ByteSink();
  private SeekableSource source = NOTHING;
  private int readAhead;
  private long start;

  public ReadBuffer() {
    this(READ_AHEAD);
  }

  /** A file of up to twice {@code readAhead} is read whole. */
  public ReadBuffer(int readAhead) {
    this.readAhead = readAhead;
  }

  /** Also changes how far it reads ahead. */
  public void attach(SeekableSource next, int newReadAhead) {
    readAhead = newReadAhead;
    attach(next);
  }

  public void attach(SeekableSource next) {
    source = next;
    start = 0;
    buffer.clear();
  }

  /** Lets go of the file, and of a buffer that has grown to hold a large row group. */
  public void release() {
    attach(NOTHING);
    if (buffer.bytes().length > 4L * readAhead) {
      buffer = new ByteSink();
    }
  }

  /** The file, for a library that plans its own requests. A small one is still read whole. */
  public SeekableSource source() throws IOException {
    if (!readsWhole()) {
      return source;
    }
    load(0, source.length());
    return SeekableSource.of(source.location(), Arrays.copyOf(buffer.bytes(), buffer.size()));
  }

  /** Whether the first read brings all of the file. */
  public boolean readsWhole() {
    return source.length() <= 2L * readAhead;
  }

  public long fileLength() {
    return source.length();
  }

  /** Valid until the next {@link #load}. */
  public byte[] bytes() {
    return buffer.bytes();
  }

  /** Makes a range of the file available, and returns its offset in {@link #bytes}. */
  public int load(long position, long count) throws IOException {
    FileDamage.check(
        position >= 0 && count >= 0 && count <= source.length() - position, "it ends too early");
    if (position < start || position + count > start + buffer.size()) {
      boolean whole = readsWhole();
      // Near the end it reads backwards instead, which brings a footer and its indexes at once.
      start = whole ? 0 : Math.min(position, source.length() - readAhead / 8);
      long wanted = position + Math.max(count, readAhead);
      long end = whole ? source.length() : Math.min(source.length(), wanted);
      buffer.clear();
      buffer.extend(Math.toIntExact(end - start));
      source.readFully(start, buffer.bytes(), 0, buffer.size());
    }
    return (int) (position - start);
  }
}
