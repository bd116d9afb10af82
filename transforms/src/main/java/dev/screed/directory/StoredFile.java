package dev.screed.directory;

import dev.screed.columnar.Source;
import dev.screed.directory.swap.Folder;
import dev.screed.directory.swap.Stamp;
import dev.screed.table.Failure;
import java.io.EOFException;
import java.io.IOException;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.Path;

/** A file that is read by position, up to the length that it was listed with. */
final class StoredFile implements Source {
  private final Path path;
  private final long length;
  private final FSDataInputStream stream;

  StoredFile(Folder folder, Stamp file) throws IOException {
    this.path = folder.resolve(file.name());
    this.length = file.bytes();
    this.stream = folder.store().open(path);
  }

  @Override
  public String location() {
    return path.toString();
  }

  @Override
  public long length() {
    return length;
  }

  @Override
  public void readFully(long position, byte[] into, int offset, int count) throws IOException {
    try {
      // A read by position would open the file anew each time on a store that checks checksums.
      stream.seek(position);
      stream.readFully(into, offset, count);
    } catch (EOFException e) {
      throw new Failure(
          path + " became shorter during the run. Run again once its writer has finished.", e);
    }
  }

  @Override
  public void close() throws IOException {
    stream.close();
  }
}
