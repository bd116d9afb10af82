package dev.screed.testing;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.OutputStream;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.FSInputStream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.LeaseRecoverable;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RawLocalFileSystem;
import org.apache.hadoop.fs.StreamCapabilities;
import org.apache.hadoop.fs.Syncable;
import org.apache.hadoop.fs.permission.FsPermission;
import org.apache.hadoop.util.Progressable;
import org.jspecify.annotations.Nullable;

/**
 * The local disk as {@code stepped://name/}, which tells the test of that name of each operation. A
 * rename is two of them, a link and a removal, as on the real disk.
 */
public final class SteppedDisk extends RawLocalFileSystem implements LeaseRecoverable {
  private static final Map<String, Watcher> WATCHERS = new ConcurrentHashMap<>();
  private static final AtomicInteger NAMES = new AtomicInteger();

  /** It may throw, or do something else first. */
  public interface Watcher {
    void before(String operation) throws IOException;

    /**
     * Before a read, a write or a close of an open file. Of its reads and writes, only the first.
     */
    default void during(String operation) throws IOException {}

    /** Once an operation that changes something has taken effect. */
    default void after(String operation) throws IOException {}

    /** Whether a listing leaves out this entry, which is named with its folder. */
    default boolean hides(String entry) {
      return false;
    }
  }

  private @Nullable URI uri;

  /** A location for the folder, under which this watcher sees every operation. */
  public static String watch(java.nio.file.Path folder, Watcher watcher) {
    String name = "run" + NAMES.incrementAndGet();
    WATCHERS.put(name, watcher);
    return "stepped://" + name + folder;
  }

  public static Watcher watcherOf(String location) {
    return requireNonNull(WATCHERS.get(URI.create(location).getAuthority()));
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
    watcher().before("open " + file.getName());
    status(file);
    return new FSDataInputStream(new Input(Files.readAllBytes(local(file)), file.getName()));
  }

  @Override
  public FSDataOutputStream create(
      Path file,
      FsPermission permission,
      boolean overwrite,
      int bufferSize,
      short replication,
      long blockSize,
      Progressable progress)
      throws IOException {
    return create(file, overwrite, bufferSize, replication, blockSize, progress);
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
    watcher().before("create " + file.getName());
    Files.createDirectories(local(file).getParent());
    Files.write(local(file), new byte[0]);
    watcher().after("create " + file.getName());
    return new FSDataOutputStream(new Output(file), null);
  }

  @Override
  public boolean mkdirs(Path folder, FsPermission permission) throws IOException {
    Files.createDirectories(local(folder));
    return true;
  }

  @Override
  public boolean rename(Path from, Path to) throws IOException {
    watcher().before("link " + to.getName());
    try {
      Files.createLink(local(to), local(from));
    } catch (java.nio.file.FileAlreadyExistsException | NoSuchFileException e) {
      return false;
    }
    delete(from, false);
    return true;
  }

  @Override
  public boolean delete(Path file, boolean recursive) throws IOException {
    watcher().before("delete " + file.getName());
    boolean deleted = Files.deleteIfExists(local(file));
    watcher().after("delete " + file.getName());
    return deleted;
  }

  @Override
  public FileStatus[] listStatus(Path folder) throws IOException {
    watcher().before("list " + folder.getName());
    List<FileStatus> entries = new ArrayList<>();
    for (String name : requireNonNullElse(pathToFile(folder).list(), new String[0])) {
      if (!watcher().hides(folder.getName() + "/" + name)) {
        entries.add(status(new Path(folder, name)));
      }
    }
    return entries.toArray(FileStatus[]::new);
  }

  @Override
  public FileStatus getFileStatus(Path file) throws IOException {
    watcher().before("stat " + file.getName());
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

  private Watcher watcher() {
    return watcherOf(getUri().toString());
  }

  private final class Input extends FSInputStream {
    private final byte[] bytes;
    private final String name;
    private int position;
    private boolean begun;

    Input(byte[] bytes, String name) {
      this.bytes = bytes;
      this.name = name;
    }

    @Override
    public void seek(long to) {
      position = Math.toIntExact(to);
    }

    @Override
    public long getPos() {
      return position;
    }

    @Override
    public boolean seekToNewSource(long target) {
      return false;
    }

    @Override
    public int read() throws IOException {
      if (!begun) {
        begun = true;
        watcher().during("read " + name);
      }
      return position < bytes.length ? bytes[position++] & 0xFF : -1;
    }
  }

  /** As on an object store, the bytes arrive when the file is closed. */
  private final class Output extends OutputStream implements Syncable, StreamCapabilities {
    private final ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    private final Path file;
    private boolean begun;
    private boolean closed;

    Output(Path file) {
      this.file = file;
    }

    @Override
    public void write(int value) throws IOException {
      if (!begun) {
        begun = true;
        watcher().during("write " + file.getName());
      }
      bytes.write(value);
    }

    @Override
    public void close() throws IOException {
      if (!closed) {
        closed = true;
        watcher().during("close " + file.getName());
        if (Files.exists(local(file))) {
          Files.write(local(file), bytes.toByteArray());
        }
        watcher().after("close " + file.getName());
      }
    }

    @Override
    public boolean hasCapability(String capability) {
      return capability.equals(StreamCapabilities.HSYNC);
    }

    @Override
    public void hflush() {}

    @Override
    public void hsync() throws IOException {
      watcher().before("sync " + file.getName());
    }
  }
}
