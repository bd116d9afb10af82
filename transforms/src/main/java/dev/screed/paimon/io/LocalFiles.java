package dev.screed.paimon.io;

import dev.screed.error.Failure;
import dev.screed.io.Stores;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import org.apache.paimon.fs.FileStatus;
import org.apache.paimon.fs.Path;
import org.apache.paimon.fs.local.LocalFileIO;

/**
 * Paimon's local file access, with a rename that never replaces a file. Paimon's own looks first
 * and then moves, so two processes could both commit the same snapshot.
 */
public final class LocalFiles extends LocalFileIO {
  public static boolean holds(Path path) {
    String scheme = path.toUri().getScheme();
    return scheme == null || scheme.equals("file");
  }

  /** Paimon's own drops the scheme, and would write a file on this disk under a store's name. */
  @Override
  public File toFile(Path path) {
    if (!holds(path)) {
      throw new Failure(
          "%s is on another store than its table. Open the table with TableRef.inCatalog(), and resolving-file-io.enabled=true."
              .formatted(path));
    }
    return super.toFile(path);
  }

  /** Paimon's own takes a folder that it may not read for empty, and so a tag for gone. */
  @Override
  public FileStatus[] listStatus(Path path) throws IOException {
    FileStatus[] entries = super.listStatus(path);
    if (entries.length > 0) {
      return entries;
    }
    try (var again = Files.newDirectoryStream(toFile(path).toPath())) {
      return again.iterator().hasNext() ? super.listStatus(path) : entries;
    } catch (NoSuchFileException e) {
      // Paimon makes a folder when it first needs it.
      return entries;
    }
  }

  /**
   * Another process's Paimon may have looked before this file existed, and be about to move its
   * draft over it. Without the draft it tries again, so what is read afterwards stands for good.
   */
  @Override
  public boolean tryToWriteAtomic(Path path, String content) throws IOException {
    if (!super.tryToWriteAtomic(path, content)) {
      return false;
    }
    if (!path.getName().matches("snapshot-\\d+")) {
      return true;
    }
    String glob = "." + path.getName() + ".*.tmp";
    try (var drafts = Files.newDirectoryStream(toFile(path.getParent()).toPath(), glob)) {
      for (java.nio.file.Path draft : drafts) {
        Files.deleteIfExists(draft);
      }
    }
    return Files.readString(toFile(path).toPath()).equals(content);
  }

  @Override
  public boolean rename(Path from, Path to) throws IOException {
    var source = new org.apache.hadoop.fs.Path(toFile(from).toURI());
    return Stores.fileSystem(source)
        .rename(source, new org.apache.hadoop.fs.Path(toFile(to).toURI()));
  }
}
