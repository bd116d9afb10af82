package dev.screed.iceberg.table;

import dev.screed.error.Failure;
import dev.screed.io.ReadAhead;
import dev.screed.io.Stores;
import dev.screed.io.StreamSource;
import dev.screed.model.LiveFile;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.function.LongSupplier;
import org.apache.hadoop.fs.FileSystem;
import org.apache.iceberg.exceptions.NotFoundException;
import org.apache.iceberg.hadoop.HadoopInputFile;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.SeekableInputStream;

/** An Iceberg file, read by position. Its recorded size is checked by the read that reaches it. */
public final class IcebergFileSource extends StreamSource {
  private final LongSupplier actualLength;

  public IcebergFileSource(InputFile file) {
    this(file, file::getLength);
  }

  public IcebergFileSource(FileIO io, LiveFile file) {
    this(io, file.location(), file.bytes());
  }

  public IcebergFileSource(FileIO io, String location, long recordedBytes) {
    this(io.newInputFile(location, recordedBytes), () -> io.newInputFile(location).getLength());
  }

  private IcebergFileSource(InputFile file, LongSupplier actualLength) {
    super(file.location(), file.getLength(), open(file));
    this.actualLength = actualLength;
  }

  /** Iceberg's own stream would first ask the store for the length, and record a stack trace. */
  private static Opened open(InputFile file) {
    if (!(file instanceof HadoopInputFile hadoop)) {
      SeekableInputStream stream = file.newStream();
      return new Opened(stream, stream::seek);
    }
    try {
      FileSystem files = hadoop.getFileSystem();
      return new Opened(
          ReadAhead.suits(file.location())
              ? Stores.open(files, hadoop.getPath(), file.getLength())
              : files.open(hadoop.getPath()));
    } catch (FileNotFoundException e) {
      throw new NotFoundException(e, "Failed to open input stream for file: %s", file.location());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  protected Failure wrongLength() {
    return Failure.wrongSize(location(), length(), actualLength.getAsLong());
  }
}
