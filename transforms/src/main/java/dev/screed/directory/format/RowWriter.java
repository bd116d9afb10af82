package dev.screed.directory.format;

import java.io.Closeable;
import java.io.IOException;

/** A file that is being written. Closing it closes its stream. */
public interface RowWriter extends Closeable {
  void write(Object row) throws IOException;

  /** The library's guess at the file's size so far. */
  long estimatedBytes();
}
