package dev.screed.store;

import dev.screed.table.Refusal;
import java.io.File;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.URI;
import java.util.List;
import java.util.Set;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.UnsupportedFileSystemException;

/** Opens Hadoop file systems with the user's usual Hadoop configuration. */
public final class Stores {
  /** Stores where a rename is atomic and does not replace an existing file. */
  private static final Set<String> ATOMIC_RENAME =
      Set.of("file", "hdfs", "viewfs", "webhdfs", "swebhdfs", "ofs", "o3fs", "abfs", "abfss");

  private static final Configuration CONFIGURATION = load();

  private Stores() {}

  /** Shared by all threads, because parsing Hadoop's defaults is slow. Do not change it. */
  public static Configuration configuration() {
    return CONFIGURATION;
  }

  public static FileSystem fileSystem(Path path) throws IOException {
    try {
      return path.getFileSystem(CONFIGURATION);
    } catch (UnsupportedFileSystemException e) {
      throw new Refusal(
          "There is no file system for %s. Check the scheme, or add the store's Hadoop connector to the class path."
              .formatted(path),
          e);
    }
  }

  /** The entries of a folder, or none if there is no such folder. */
  public static List<FileStatus> list(Path folder) throws IOException {
    try {
      return List.of(fileSystem(folder).listStatus(folder));
    } catch (FileNotFoundException e) {
      return List.of();
    }
  }

  /** Whether two spellings, such as {@code /a/} and {@code file:/a}, name the same place. */
  public static boolean samePlace(String one, String other) throws IOException {
    return canonical(one).equals(canonical(other));
  }

  /** One spelling for each place, with local links resolved. */
  public static String canonical(String location) throws IOException {
    Path path = new Path(location);
    URI uri = fileSystem(path).makeQualified(path).toUri();
    return uri.getScheme().equals("file")
        ? new File(uri.getPath()).getCanonicalPath()
        : uri.getScheme().replaceAll("^s3[an]$", "s3") + "://" + uri.getAuthority() + uri.getPath();
  }

  public static boolean hasAtomicRename(Path path) throws IOException {
    return ATOMIC_RENAME.contains(fileSystem(path).getUri().getScheme());
  }

  public static byte[] read(String location) throws IOException {
    Path path = new Path(location);
    try (InputStream in = fileSystem(path).open(path)) {
      return in.readAllBytes();
    }
  }

  public static void overwrite(String location, byte[] content) throws IOException {
    Path path = new Path(location);
    try (OutputStream out = fileSystem(path).create(path, true)) {
      out.write(content);
    }
  }

  private static Configuration load() {
    Configuration configuration = new Configuration();
    String folder = System.getenv("HADOOP_CONF_DIR");
    if (folder != null) {
      for (String name : List.of("core-site.xml", "hdfs-site.xml")) {
        configuration.addResource(new Path(folder, name));
      }
    }
    configuration.setClass("fs.file.impl", LocalDisk.class, FileSystem.class);
    // The process-wide cache may already hold Hadoop's own local file system.
    configuration.setBoolean("fs.file.impl.disable.cache", true);
    return configuration;
  }
}
