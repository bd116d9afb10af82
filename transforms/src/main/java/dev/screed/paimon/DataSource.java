package dev.screed.paimon;

import dev.screed.columnar.Source;
import dev.screed.table.Failure;
import dev.screed.table.LiveFile;
import java.io.EOFException;
import java.io.IOException;
import org.apache.paimon.fs.FileIO;
import org.apache.paimon.fs.Path;
import org.apache.paimon.fs.SeekableInputStream;

/** A data file, read by position. Its recorded size is checked by the read that reaches it. */
final class DataSource implements Source {
  private final FileIO io;
  private final LiveFile file;
  private final SeekableInputStream stream;

  DataSource(FileIO io, LiveFile file) throws IOException {
    this.io = io;
    this.file = file;
    this.stream = io.newInputStream(new Path(file.location()));
  }

  @Override
  public String location() {
    return file.location();
  }

  @Override
  public long length() {
    return file.bytes();
  }

  @Override
  public void readFully(long position, byte[] into, int offset, int count) throws IOException {
    if (!reads(position, into, offset, count)) {
      throw Failure.wrongSize(location(), length(), io.getFileSize(new Path(location())));
    }
  }

  private boolean reads(long position, byte[] into, int offset, int count) throws IOException {
    try {
      stream.seek(position);
      boolean last = position + count == length();
      return stream.readNBytes(into, offset, count) == count && !(last && stream.read() >= 0);
    } catch (EOFException e) {
      return false;
    }
  }

  @Override
  public void close() throws IOException {
    stream.close();
  }
}
