package dev.screed.io;

import java.io.Closeable;
import java.io.IOException;

/** A file of known length, read by position. */
public interface SeekableSource extends Closeable {
  String location();

  long length();

  void readFully(long position, byte[] into, int offset, int count) throws IOException;

  /** All of a small file, in one read. */
  default byte[] readAllAndClose() throws IOException {
    try (SeekableSource source = this) {
      byte[] content = new byte[Math.toIntExact(length())];
      source.readFully(0, content, 0, content.length);
      return content;
    }
  }

  /** Some of its bytes, as a file of their own. Closing that leaves this open. */
  default SeekableSource slice(long start, long length) {
    SeekableSource whole = this;
    return new SeekableSource() {
      @Override
      public String location() {
        return whole.location();
      }

      @Override
      public long length() {
        return length;
      }

      @Override
      public void readFully(long position, byte[] into, int offset, int count) throws IOException {
        whole.readFully(start + position, into, offset, count);
      }

      @Override
      public void close() {}
    };
  }

  static SeekableSource of(String location, byte[] bytes) {
    return new SeekableSource() {
      @Override
      public String location() {
        return location;
      }

      @Override
      public long length() {
        return bytes.length;
      }

      @Override
      public void readFully(long position, byte[] into, int offset, int count) {
        System.arraycopy(bytes, (int) position, into, offset, count);
      }

      @Override
      public void close() {}
    };
  }
}
