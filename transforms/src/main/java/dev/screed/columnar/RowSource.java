package dev.screed.columnar;

import dev.screed.table.FilePart;
import java.io.IOException;

/** A library's reader. */
public interface RowSource<R> {
  void read(FilePart part, RowSink<R> sink) throws IOException;
}
