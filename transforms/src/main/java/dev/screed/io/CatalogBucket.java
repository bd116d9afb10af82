package dev.screed.io;

import java.io.IOException;
import java.net.URI;
import java.util.List;
import java.util.TreeMap;
import org.apache.commons.codec.digest.DigestUtils;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.BulkDelete;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.FilterFileSystem;
import org.apache.hadoop.fs.Path;

/**
 * An S3 bucket, reached with one catalog file's settings. Hadoop keeps one client for each bucket,
 * with the first credentials that it saw, so it would miss renewed ones and another catalog's. This
 * keeps one for each set of settings.
 */
public final class CatalogBucket extends FilterFileSystem {
  private static final String FINGERPRINT = "screed.s3.fingerprint";
  private static final SharedClients<FileSystem> CLIENTS = new SharedClients<>(8);

  static void install(Configuration configuration) {
    String settings = new TreeMap<>(configuration.getPropsWithPrefix("fs.s3a.")).toString();
    configuration.set(FINGERPRINT, DigestUtils.sha256Hex(settings));
    for (String scheme : List.of("s3", "s3a")) {
      // Another connector, such as EMR's, is left as it is.
      if (HadoopSettings.S3A.equals(configuration.get("fs." + scheme + ".impl"))) {
        configuration.setClass("fs." + scheme + ".impl", CatalogBucket.class, FileSystem.class);
        configuration.setBoolean("fs." + scheme + ".impl.disable.cache", true);
      }
    }
  }

  @Override
  public void initialize(URI name, Configuration configuration) throws IOException {
    String key =
        name.getScheme() + "://" + name.getAuthority() + " " + configuration.get(FINGERPRINT);
    // Nobody closes a file system, but a table holds its configuration while it reads or writes.
    fs = CLIENTS.lend(key, configuration, () -> connect(name, configuration));
    super.initialize(name, configuration);
  }

  private static FileSystem connect(URI name, Configuration configuration) throws IOException {
    Configuration direct = new Configuration(configuration);
    direct.set("fs." + name.getScheme() + ".impl", HadoopSettings.S3A);
    return FileSystem.newInstance(name, direct);
  }

  @Override
  public String getScheme() {
    return getUri().getScheme();
  }

  /** Hadoop's filter would fall back to one request for each file. */
  @Override
  public BulkDelete createBulkDelete(Path base) throws IOException {
    return fs.createBulkDelete(base);
  }

  /** The client is shared, so it is not for one of its users to close. */
  @Override
  public void close() {}
}
