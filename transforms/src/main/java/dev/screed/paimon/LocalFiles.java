package dev.screed.paimon;

import dev.screed.store.Stores;
import java.io.IOException;
import org.apache.paimon.fs.Path;
import org.apache.paimon.fs.local.LocalFileIO;

/**
 * Paimon's local file access, with a rename that never replaces a file. Paimon's own looks first
 * and then moves, so two processes could both commit the same snapshot.
 */
final class LocalFiles extends LocalFileIO {
  private static final long serialVersionUID = 1L;

  @Override
  public boolean rename(Path from, Path to) throws IOException {
    var source = new org.apache.hadoop.fs.Path(toFile(from).toURI());
    return Stores.fileSystem(source)
        .rename(source, new org.apache.hadoop.fs.Path(toFile(to).toURI()));
  }
}
