package dev.screed.directory;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.io.File;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.OutputStream;
import java.net.URI;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.LeaseRecoverable;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RawLocalFileSystem;
import org.apache.hadoop.util.Progressable;
import org.jspecify.annotations.Nullable;

/**
 * The local disk as {@code stepped://name/}, which tells the test of that name before each
 * operation. A rename is two of them, a link and a removal, as on the real disk.
 */
public final class SteppedDisk extends RawLocalFileSystem implements LeaseRecoverable {
  private static final Map<String, Watcher> WATCHERS = new ConcurrentHashMap<>();

  /** It may throw, or do something else first. */
  interface Watcher {
    void before(String operation) throws IOException;
  }

  private @Nullable URI uri;

  /** A location for the folder, under which this watcher sees every operation. */
  static String watch(java.nio.file.Path folder, Watcher watcher) {
    String name = "run" + WATCHERS.size();
    WATCHERS.put(name, watcher);
    return "stepped://" + name + folder;
  }

  @Override
  public void initialize(URI name, Configuration configuration) throws IOException {
    uri = URI.create("stepped://" + name.getAuthority());
    super.initialize(name, configuration);
  }

  @Override
  public String getScheme() {
    return "stepped";
  }

  @Override
  public URI getUri() {
    return uri == null ? URI.create("stepped:///") : uri;
  }

  @Override
  public FSDataInputStream open(Path file, int bufferSize) throws IOException {
    step("open", file);
    return super.open(file, bufferSize);
  }

  @Override
  public FSDataOutputStream create(
      Path file,
      boolean overwrite,
      int bufferSize,
      short replication,
      long blockSize,
      Progressable progress)
      throws IOException {
    step("create", file);
    Files.createDirectories(local(file).getParent());
    return new Synced(Files.newOutputStream(local(file)), file);
  }

  @Override
  public boolean rename(Path from, Path to) throws IOException {
    step("link", to);
    try {
      Files.createLink(local(to), local(from));
    } catch (FileAlreadyExistsException | NoSuchFileException e) {
      return false;
    }
    delete(from, false);
    return true;
  }

  @Override
  public boolean delete(Path file, boolean recursive) throws IOException {
    step("delete", file);
    return Files.deleteIfExists(local(file));
  }

  @Override
  public FileStatus[] listStatus(Path folder) throws IOException {
    step("list", folder);
    List<FileStatus> entries = new ArrayList<>();
    for (String name : requireNonNullElse(pathToFile(folder).list(), new String[0])) {
      entries.add(status(new Path(folder, name)));
    }
    return entries.toArray(FileStatus[]::new);
  }

  @Override
  public FileStatus getFileStatus(Path file) throws IOException {
    step("stat", file);
    return status(file);
  }

  /** A file named {@code leased} is open, as HDFS would report it. */
  @Override
  public boolean isFileClosed(Path file) {
    return !file.getName().equals("leased");
  }

  @Override
  public boolean recoverLease(Path file) {
    throw new AssertionError("Screed took a file from its writer.");
  }

  private FileStatus status(Path path) throws FileNotFoundException {
    File file = pathToFile(path);
    if (!file.exists()) {
      throw new FileNotFoundException(path.toString());
    }
    return new FileStatus(
        file.length(), file.isDirectory(), 1, 1, file.lastModified(), makeQualified(path));
  }

  private java.nio.file.Path local(Path file) {
    return pathToFile(file).toPath();
  }

  private void step(String operation, Path file) throws IOException {
    requireNonNull(WATCHERS.get(getUri().getAuthority())).before(operation + " " + file.getName());
  }

  private final class Synced extends FSDataOutputStream {
    private final Path file;

    Synced(OutputStream out, Path file) {
      super(out, null);
      this.file = file;
    }

    @Override
    public boolean hasCapability(String capability) {
      return true;
    }

    @Override
    public void hsync() throws IOException {
      step("sync", file);
    }
  }
}
