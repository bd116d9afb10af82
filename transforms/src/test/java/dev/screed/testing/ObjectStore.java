package dev.screed.testing;

import java.net.URI;
import org.apache.hadoop.fs.RawLocalFileSystem;

/**
 * The local disk under the scheme {@code objects}, which Screed does not know to rename atomically.
 */
public final class ObjectStore extends RawLocalFileSystem {
  @Override
  public String getScheme() {
    return "objects";
  }

  @Override
  public URI getUri() {
    return URI.create("objects://bucket");
  }
}
