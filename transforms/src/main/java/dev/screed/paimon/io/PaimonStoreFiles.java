package dev.screed.paimon.io;

import dev.screed.io.ParallelRequests;
import dev.screed.io.StoreFiles;
import dev.screed.io.Stores;
import dev.screed.spi.DeletedFiles;
import dev.screed.spi.ListedFile;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.apache.paimon.fs.FileIO;
import org.apache.paimon.fs.FileStatus;
import org.apache.paimon.fs.Path;
import org.apache.paimon.fs.hadoop.HadoopFileIO;

/** Lists and deletes a table's files in bulk, through Hadoop where that is what lies beneath. */
public record PaimonStoreFiles(FileIO io, Path table) {
  /** A folder that does not exist has none. */
  public static List<FileStatus> entriesOf(FileIO io, Path folder) throws IOException {
    try {
      return List.of(io.listStatus(folder));
    } catch (FileNotFoundException e) {
      if (io.exists(folder)) {
        throw new IOException("The listing of " + folder + " broke off.", e);
      }
      return List.of();
    }
  }

  /** What either of two listings has. Nothing else shows that one of tags has come back short. */
  public static List<FileStatus> entriesListedTwice(FileIO io, Path folder) throws IOException {
    Map<String, FileStatus> byName = new TreeMap<>();
    for (int listing = 0; listing < 2; listing++) {
      entriesOf(io, folder).forEach(entry -> byName.put(entry.getPath().getName(), entry));
    }
    return List.copyOf(byName.values());
  }

  /** As {@link FileInventory#list}. */
  public void list(String folder, Consumer<ListedFile> files, Consumer<String> subfolders)
      throws IOException {
    Optional<StoreFiles> hadoop = hadoop();
    if (hadoop.isPresent()) {
      hadoop.get().list(folder, files, subfolders);
      return;
    }
    for (FileStatus entry : entriesOf(io, new Path(folder))) {
      String location = folder + "/" + entry.getPath().getName();
      if (entry.isDir()) {
        subfolders.accept(location);
      } else {
        files.accept(new ListedFile(location, entry.getLen(), entry.getModificationTime()));
      }
    }
  }

  /** As {@link FileInventory#delete}. */
  public void delete(List<ListedFile> files, DeletedFiles tally) throws IOException {
    Optional<StoreFiles> hadoop = hadoop();
    if (hadoop.isPresent()) {
      hadoop.get().delete(table.toString(), files, tally);
    } else {
      ParallelRequests.map(files, file -> deleteOne(file, tally));
    }
  }

  private boolean deleteOne(ListedFile file, DeletedFiles tally) {
    Path path = new Path(file.location());
    try {
      if (!io.delete(path, false) && io.exists(path)) {
        throw new IOException("the store refused");
      }
      tally.deleted(file.location(), file.bytes());
      return true;
    } catch (IOException e) {
      tally.failed(file.location(), e);
      return false;
    }
  }

  private Optional<StoreFiles> hadoop() throws IOException {
    var path = new org.apache.hadoop.fs.Path(table.toUri());
    FileIO inner = io instanceof ReadAheadFiles ahead ? ahead.io : io;
    if (inner instanceof LocalFiles || inner instanceof LocalCommitFiles) {
      var disk = new org.apache.hadoop.fs.Path("file:/");
      return Optional.of(new StoreFiles(Stores.fileSystem(disk)));
    }
    return inner instanceof HadoopFileIO own
        ? Optional.of(new StoreFiles(path.getFileSystem(own.hadoopConf())))
        : Optional.empty();
  }
}
