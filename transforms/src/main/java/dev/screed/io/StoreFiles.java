package dev.screed.io;

import static java.util.Objects.requireNonNull;

import dev.screed.spi.DeletedFiles;
import dev.screed.spi.ListedFile;
import java.io.File;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.NotDirectoryException;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.apache.hadoop.fs.BulkDelete;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.LocalFileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RemoteIterator;

/** Lists and deletes files in their thousands, on a Hadoop file system. */
public record StoreFiles(FileSystem store) {
  /** As {@link FileInventory#list}. A folder that is gone is empty, and a link is not followed. */
  public void list(String folder, Consumer<ListedFile> files, Consumer<String> subfolders)
      throws IOException {
    Path path = new Path(folder + "/");
    try {
      if (store instanceof LocalFileSystem disk) {
        listLocal(folder, disk.pathToFile(path).toPath(), files, subfolders);
        return;
      }
      for (RemoteIterator<FileStatus> entries = store.listStatusIterator(path);
          entries.hasNext(); ) {
        FileStatus entry = entries.next();
        String location = folder + "/" + entry.getPath().getName();
        if (entry.isDirectory()) {
          subfolders.accept(location);
        } else if (entry.isFile()
            && !isChecksum(entry.getPath().getName())
            && !isSame(entry, path)) {
          files.accept(new ListedFile(location, entry.getLen(), entry.getModificationTime()));
        }
      }
    } catch (NotDirectoryException e) {
      // A file has that name, so nothing lies below it.
    } catch (FileNotFoundException | NoSuchFileException e) {
      if (store.exists(path)) {
        throw new IOException("The listing of " + folder + " broke off.", e);
      }
    }
  }

  /** An object may have the name of a folder, and is then listed in its place. */
  private static boolean isSame(FileStatus entry, Path folder) {
    return entry.getPath().depth() == folder.depth();
  }

  /**
   * Hadoop's own listing takes several times as long, and a folder that it may not read for empty.
   */
  private static void listLocal(
      String folder,
      java.nio.file.Path local,
      Consumer<ListedFile> files,
      Consumer<String> subfolders)
      throws IOException {
    try (DirectoryStream<java.nio.file.Path> entries = Files.newDirectoryStream(local)) {
      for (java.nio.file.Path entry : entries) {
        String name = entry.getFileName().toString();
        try {
          BasicFileAttributes found =
              isChecksum(name)
                  ? null
                  : Files.readAttributes(
                      entry, BasicFileAttributes.class, LinkOption.NOFOLLOW_LINKS);
          if (found != null && found.isDirectory()) {
            subfolders.accept(folder + "/" + name);
          } else if (found != null) {
            files.accept(
                new ListedFile(
                    folder + "/" + name, found.size(), found.lastModifiedTime().toMillis()));
          }
        } catch (NoSuchFileException e) {
          // Another writer has removed it since.
        }
      }
    } catch (DirectoryIteratorException e) {
      throw requireNonNull(e.getCause());
    }
  }

  /** Hadoop's local checksum files, which go when their file goes. */
  private static boolean isChecksum(String name) {
    return name.startsWith(".") && name.endsWith(".crc");
  }

  /** As {@link FileInventory#delete}. A store that can takes many files in one request. */
  public void delete(String root, List<ListedFile> files, DeletedFiles tally) throws IOException {
    List<ListedFile> left = new ArrayList<>();
    try (BulkDelete bulk = store.createBulkDelete(store.makeQualified(new Path(root + "/")))) {
      int page = bulk.pageSize();
      for (int from = 0; from < files.size(); from += page) {
        List<ListedFile> some = files.subList(from, Math.min(files.size(), from + page));
        if (some.size() > 1 && deleteAtOnce(bulk, some)) {
          some.forEach(file -> tally.deleted(file.location(), file.bytes()));
        } else {
          left.addAll(some);
        }
      }
    }
    ParallelRequests.map(
        left, file -> tally.delete(file, () -> deleteOne(new Path(file.location()))));
  }

  /** After a failure the files are deleted one by one, which tells the cause for each. */
  private boolean deleteAtOnce(BulkDelete bulk, List<ListedFile> files) {
    try {
      return bulk.bulkDelete(
              files.stream().map(file -> store.makeQualified(new Path(file.location()))).toList())
          .isEmpty();
    } catch (IOException e) {
      return false;
    }
  }

  private void deleteOne(Path path) throws IOException {
    if (store instanceof LocalFileSystem disk) {
      File local = disk.pathToFile(path);
      // The old call is the quicker, and the new one says why it failed.
      if (!local.delete()) {
        Files.deleteIfExists(local.toPath());
      }
      new File(local.getParentFile(), LocalDisk.checksumName(local.getName())).delete();
    } else if (!store.delete(path, false) && store.exists(path)) {
      throw new IOException("the store refused");
    }
  }
}
