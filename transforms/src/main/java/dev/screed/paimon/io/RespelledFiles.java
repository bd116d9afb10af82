package dev.screed.paimon.io;

import java.io.IOException;
import java.net.URI;
import java.util.Objects;
import org.apache.paimon.fs.FileIO;
import org.apache.paimon.fs.Path;

/**
 * A table's file access under another writer's spelling of its store, such as {@code s3://} for
 * {@code s3a://}. In this process that spelling may reach another store, or none.
 */
public final class RespelledFiles extends ForwardingFiles {
  private final URI spelled;
  private final URI actual;

  public RespelledFiles(FileIO io, Path spelled, Path actual) {
    super(io);
    this.spelled = spelled.toUri();
    this.actual = actual.toUri();
  }

  @Override
  Path actual(Path path) {
    URI uri = path.toUri();
    return Objects.equals(uri.getScheme(), spelled.getScheme())
            && Objects.equals(uri.getAuthority(), spelled.getAuthority())
        ? new Path(actual.getScheme(), actual.getAuthority(), uri.getPath())
        : path;
  }

  @Override
  public void overwriteFileUtf8(Path path, String content) throws IOException {
    io.overwriteFileUtf8(actual(path), content);
  }
}
