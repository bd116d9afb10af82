package dev.screed.paimon.io;

import dev.screed.serde.Bytes;
import java.io.ByteArrayOutputStream;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.FileAlreadyExistsException;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListMap;
import org.apache.paimon.catalog.CatalogContext;
import org.apache.paimon.fs.ByteArraySeekableStream;
import org.apache.paimon.fs.FileIO;
import org.apache.paimon.fs.FileStatus;
import org.apache.paimon.fs.Path;
import org.apache.paimon.fs.PositionOutputStream;
import org.apache.paimon.fs.SeekableInputStream;

/**
 * The file access of a dry run. It keeps writes in memory and remembers deletions, and shows the
 * store as it would be after them. The store itself is only read.
 */
public final class RehearsedFiles implements FileIO {
  private record Written(Path getPath, Bytes content, long getModificationTime)
      implements FileStatus {
    @Override
    public long getLen() {
      return content.toBuffer().remaining();
    }

    @Override
    public boolean isDir() {
      return false;
    }
  }

  private record Folder(Path getPath) implements FileStatus {
    @Override
    public long getLen() {
      return 0;
    }

    @Override
    public boolean isDir() {
      return true;
    }

    @Override
    public long getModificationTime() {
      return 0;
    }
  }

  private final transient NavigableMap<String, Written> written = new ConcurrentSkipListMap<>();
  private final transient Set<String> deleted = ConcurrentHashMap.newKeySet();
  private final FileIO store;

  public RehearsedFiles(FileIO store) {
    this.store = store;
  }

  static boolean isInMemory(FileStatus file) {
    return file instanceof Written;
  }

  /** Paimon spells one file with and without its scheme. */
  private static String key(Path path) {
    return path.toUri().getPath();
  }

  /** Empty if the store has the last word on this file. */
  private Optional<Written> inMemory(Path path) throws FileNotFoundException {
    Written file = written.get(key(path));
    if (file == null && deleted.contains(key(path))) {
      throw new FileNotFoundException(path.toString());
    }
    return Optional.ofNullable(file);
  }

  private NavigableMap<String, Written> writtenBelow(Path folder) {
    return written.subMap(key(folder) + "/", true, key(folder) + (char) ('/' + 1), false);
  }

  @Override
  public SeekableInputStream newInputStream(Path path) throws IOException {
    Optional<Written> file = inMemory(path);
    return file.isPresent()
        ? new ByteArraySeekableStream(file.get().content().toArray())
        : store.newInputStream(path);
  }

  @Override
  public FileStatus getFileStatus(Path path) throws IOException {
    Optional<Written> file = inMemory(path);
    if (file.isPresent()) {
      return file.get();
    }
    return writtenBelow(path).isEmpty() ? store.getFileStatus(path) : new Folder(path);
  }

  @Override
  public boolean exists(Path path) throws IOException {
    return written.containsKey(key(path))
        || !writtenBelow(path).isEmpty()
        || (!deleted.contains(key(path)) && store.exists(path));
  }

  @Override
  public FileStatus[] listStatus(Path folder) throws IOException {
    Map<String, FileStatus> byName = new TreeMap<>();
    for (FileStatus entry : PaimonStoreFiles.entriesOf(store, folder)) {
      if (!deleted.contains(key(entry.getPath()))) {
        byName.put(entry.getPath().getName(), entry);
      }
    }
    writtenBelow(folder)
        .forEach(
            (key, file) -> {
              String[] steps = key.substring(key(folder).length() + 1).split("/", 2);
              byName.put(
                  steps[0], steps.length == 1 ? file : new Folder(new Path(folder, steps[0])));
            });
    return byName.values().toArray(FileStatus[]::new);
  }

  @Override
  public PositionOutputStream newOutputStream(Path path, boolean overwrite) throws IOException {
    if (!overwrite && exists(path)) {
      throw new FileAlreadyExistsException(path.toString());
    }
    ByteArrayOutputStream content = new ByteArrayOutputStream();
    return new PositionOutputStream() {
      @Override
      public long getPos() {
        return content.size();
      }

      @Override
      public void write(int one) {
        content.write(one);
      }

      @Override
      public void write(byte[] bytes) {
        content.writeBytes(bytes);
      }

      @Override
      public void write(byte[] bytes, int from, int length) {
        content.write(bytes, from, length);
      }

      @Override
      public void flush() {
        // A file shows when it is closed, as on an object store.
      }

      @Override
      public void close() {
        keep(path, content.toByteArray());
      }
    };
  }

  private void keep(Path path, byte[] content) {
    written.put(key(path), new Written(path, Bytes.wrap(content), System.currentTimeMillis()));
  }

  @Override
  public boolean rename(Path from, Path to) throws IOException {
    if (exists(to) || !exists(from)) {
      return false;
    }
    try (InputStream in = newInputStream(from)) {
      keep(to, in.readAllBytes());
    }
    return delete(from, false);
  }

  /** Folders stay, since no task counts them. */
  @Override
  public boolean delete(Path path, boolean recursive) throws IOException {
    if (!exists(path)) {
      return false;
    } else if (!isDir(path)) {
      deleted.add(key(path));
      written.remove(key(path));
    } else if (recursive) {
      for (FileStatus entry : listStatus(path)) {
        delete(entry.getPath(), true);
      }
    }
    return true;
  }

  @Override
  public boolean mkdirs(Path path) {
    return true;
  }

  @Override
  public boolean isObjectStore() {
    return store.isObjectStore();
  }

  @Override
  public void configure(CatalogContext context) {
    store.configure(context);
  }
}
