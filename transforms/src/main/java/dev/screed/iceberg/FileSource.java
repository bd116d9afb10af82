package dev.screed.iceberg;

import dev.screed.columnar.Source;
import dev.screed.table.Failure;
import dev.screed.table.LiveFile;
import java.io.EOFException;
import java.io.IOException;
import java.util.function.LongSupplier;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.SeekableInputStream;

/** An Iceberg file, read by position. Its recorded size is checked by the read that reaches it. */
final class FileSource implements Source {
  private final InputFile file;
  private final long length;
  private final SeekableInputStream stream;
  private final LongSupplier actualLength;

  FileSource(InputFile file) {
    this(file, file::getLength);
  }

  FileSource(FileIO io, LiveFile file) {
    this(
        io.newInputFile(file.location(), file.bytes()),
        () -> io.newInputFile(file.location()).getLength());
  }

  private FileSource(InputFile file, LongSupplier actualLength) {
    this.file = file;
    this.length = file.getLength();
    this.stream = file.newStream();
    this.actualLength = actualLength;
  }

  @Override
  public String location() {
    return file.location();
  }

  @Override
  public long length() {
    return length;
  }

  @Override
  public void readFully(long position, byte[] into, int offset, int count) throws IOException {
    boolean asRecorded;
    try {
      stream.seek(position);
      asRecorded =
          stream.readNBytes(into, offset, count) == count
              && (position + count < length || stream.read() < 0);
    } catch (EOFException e) {
      asRecorded = false;
    }
    if (!asRecorded) {
      throw Failure.wrongSize(file.location(), length, actualLength.getAsLong());
    }
  }

  @Override
  public void close() throws IOException {
    stream.close();
  }
}
