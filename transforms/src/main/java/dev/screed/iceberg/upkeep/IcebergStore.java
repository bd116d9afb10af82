package dev.screed.iceberg.upkeep;

import dev.screed.config.Settings;
import dev.screed.error.Failure;
import dev.screed.io.ParallelRequests;
import dev.screed.io.ReadAhead;
import dev.screed.io.StoreFiles;
import dev.screed.io.Stores;
import dev.screed.spi.DeletedFiles;
import dev.screed.spi.ListedFile;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.iceberg.hadoop.HadoopConfigurable;
import org.apache.iceberg.hadoop.HadoopFileIO;
import org.apache.iceberg.io.BulkDeletionFailureException;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.FileInfo;
import org.apache.iceberg.io.ResolvingFileIO;
import org.apache.iceberg.io.SupportsBulkOperations;
import org.apache.iceberg.io.SupportsPrefixOperations;

/** Lists and deletes a table's files, as quickly as its file access allows. */
record IcebergStore(FileIO io, Settings settings) {
  private static final int BATCH = 1000;
  private static final Pattern STORE = Pattern.compile("^file:(//)?|^[\\w+.-]+:(//[^/]*)?");

  boolean canList(String folder) {
    return io instanceof SupportsPrefixOperations || !ReadAhead.suits(folder);
  }

  /** As {@link FileInventory#list}. */
  void list(String folder, Consumer<ListedFile> files, Consumer<String> subfolders)
      throws IOException {
    Optional<FileSystem> hadoop = hadoopAt(folder);
    if (hadoop.isPresent() || !ReadAhead.suits(folder)) {
      new StoreFiles(hadoop.isPresent() ? hadoop.get() : Stores.fileSystem(new Path(folder)))
          .list(folder, files, subfolders);
    } else if (io instanceof SupportsPrefixOperations store) {
      // Without the slash, a listing of t would match t2 as well.
      String prefix = pathOf(folder) + "/";
      for (FileInfo file : store.listPrefix(folder + "/")) {
        String path = pathOf(file.location());
        String location =
            path.startsWith(prefix)
                ? folder + "/" + path.substring(prefix.length())
                : file.location();
        if (!location.endsWith("/")) {
          files.accept(new ListedFile(location, file.size(), file.createdAtMillis()));
        }
      }
    } else {
      throw new Failure(
          "%s cannot list %s. Set an io-impl that can in the catalog file."
              .formatted(io.getClass().getName(), folder));
    }
  }

  /** They may lie on several stores. A dry run only counts them. */
  void delete(List<ListedFile> files, DeletedFiles tally) throws IOException {
    if (settings.dryRun()) {
      files.forEach(file -> tally.deleted(file.location(), file.bytes()));
      return;
    }
    Map<String, List<ListedFile>> byStore =
        files.stream().collect(Collectors.groupingBy(file -> storeOf(file.location())));
    for (Map.Entry<String, List<ListedFile>> store : byStore.entrySet()) {
      List<ListedFile> all = store.getValue();
      Optional<FileSystem> hadoop = hadoopAt(all.get(0).location());
      for (int from = 0; from < all.size(); from += BATCH) {
        List<ListedFile> batch = all.subList(from, Math.min(all.size(), from + BATCH));
        if (hadoop.isPresent()) {
          new StoreFiles(hadoop.get()).delete(store.getKey(), batch, tally);
        } else if (deleteAtOnce(batch)) {
          batch.forEach(file -> tally.deleted(file.location(), file.bytes()));
        } else {
          ParallelRequests.map(
              batch, file -> tally.delete(file, () -> io.deleteFile(file.location())));
        }
      }
    }
  }

  /** A failure does not say which files are left, so then they are deleted one by one. */
  private boolean deleteAtOnce(List<ListedFile> files) {
    if (!(io instanceof SupportsBulkOperations bulk)) {
      return false;
    }
    try {
      bulk.deleteFiles(files.stream().map(ListedFile::location).toList());
      return true;
    } catch (BulkDeletionFailureException e) {
      return false;
    }
  }

  /** Iceberg's own access to Hadoop lists no single folder, and takes a refused delete for done. */
  private Optional<FileSystem> hadoopAt(String location) throws IOException {
    boolean throughHadoop =
        io instanceof ResolvingFileIO resolving
            ? resolving.ioClass(location) == HadoopFileIO.class
            : io instanceof HadoopFileIO;
    return throughHadoop
        ? Optional.of(new Path(location + "/").getFileSystem(((HadoopConfigurable) io).getConf()))
        : Optional.empty();
  }

  /** A location without its scheme and host. */
  static String pathOf(String location) {
    return location.startsWith("/") ? location : STORE.matcher(location).replaceFirst("");
  }

  private static String storeOf(String location) {
    return location.substring(0, location.length() - pathOf(location).length());
  }
}
