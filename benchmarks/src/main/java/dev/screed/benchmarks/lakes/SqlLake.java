package dev.screed.benchmarks.lakes;

import dev.screed.benchmarks.servers.Postgres;
import dev.screed.benchmarks.tables.FileShape;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** A new JDBC catalog, whose tables its format's own library writes and reads. */
public interface SqlLake extends AutoCloseable {
  List<String> FORMATS = List.of("iceberg", "paimon");

  /** The files of a small table: 12 commits to 2 partitions. */
  List<FileShape> SMALL = FileShape.zipf(2400, 2, 1, 12);

  /** The catalog gets a database of this name, and its files go into the folder. */
  static SqlLake of(String format, Postgres postgres, String database, Path folder)
      throws Exception {
    return switch (format) {
      case "iceberg" -> new IcebergSqlLake(postgres, database, folder);
      case "paimon" -> new PaimonSqlLake(postgres, database, folder);
      default -> throw new IllegalArgumentException("The formats are " + FORMATS);
    };
  }

  /** The file that tells Screed about the catalog. */
  Path file();

  void createNamespace(String name) throws Exception;

  /**
   * Makes a table of the {@link #SMALL} files, whose snapshots are past their retention. Threads
   * may call it at once.
   *
   * @return a folder that holds some of its data files
   */
  Path createSmall(String table) throws Exception;

  /** Makes an empty table of ids and versions. In a keyed one, a row replaces that of its id. */
  void createLive(String table, boolean keyed, Duration retention) throws Exception;

  /** One commit to a table that {@link #createLive} made. */
  void write(String table, List<Long> ids, long version) throws Exception;

  /** Sorted, with a bar between the columns. */
  List<String> rows(String table) throws Exception;

  /** Data files and delete files. */
  long liveFiles(String table) throws Exception;

  long snapshots(String table) throws Exception;

  @Override
  void close() throws IOException;

  static Path describe(Path folder, String format, Map<String, String> keys, String uri)
      throws IOException {
    return Files.write(
        folder.resolve("catalog.properties"),
        Stream.concat(
                Stream.of("format=" + format, "uri=" + uri),
                keys.entrySet().stream().map(Object::toString))
            .toList());
  }
}
