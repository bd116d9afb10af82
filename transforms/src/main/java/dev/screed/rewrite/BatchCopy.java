package dev.screed.rewrite;

import dev.screed.model.FilePart;
import dev.screed.table.RewritePath;
import java.io.IOException;
import java.util.List;
import org.apache.commons.io.function.IOSupplier;

/** Hands the batches of a library's reader to its writer. A {@code B} is one row or many. */
public interface BatchCopy<B> {
  /** A file can end only between two batches. */
  int FEWEST_BATCHES_IN_FILE = 32;

  /** Takes what a part holds. */
  interface Sink<B> {
    void keep(B rows, long count) throws IOException;

    void drop();
  }

  /** Returns the path that the part took. */
  RewritePath read(FilePart part, Sink<B> sink) throws IOException;

  /** Opens the files of one attempt at some parts. */
  IOSupplier<RowFile<B>> newOutputs(List<FilePart> parts);
}
