package dev.screed.benchmarks.harness;

import dev.screed.table.TableRef;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** A program that does the upkeep of Iceberg tables, by their own settings. */
public enum Upkeeper {
  SPARK("Spark"),
  SCREED("Screed");

  private static final List<String> PROCEDURES =
      List.of("rewrite_manifests", "expire_snapshots", "remove_orphan_files");

  /** One for each core. The default of 200 suits a cluster, and only slows a local Spark. */
  private static final String TWO_PARTITIONS = "SET spark.sql.shuffle.partitions = 2";

  private final String label;

  Upkeeper(String label) {
    this.label = label;
  }

  public String label() {
    return label;
  }

  /** Maintains all of the tables in one process. */
  public Programs.Ended maintain(List<TableRef> tables) throws IOException, InterruptedException {
    return switch (this) {
      case SPARK ->
          Programs.spark(
              Stream.concat(Stream.of(TWO_PARTITIONS), tables.stream().flatMap(Upkeeper::calls))
                  .toArray(String[]::new));
      case SCREED -> Programs.screed(flags(tables));
    };
  }

  /** Screed's flags. */
  public static String[] flags(List<TableRef> tables) {
    return Stream.concat(
            Stream.of("--maintain", "--mode=none"),
            tables.stream().map(table -> "--table=" + table.name()))
        .toArray(String[]::new);
  }

  /** Gives each file's path within the table. The checksums that Hadoop writes are left out. */
  public static void forEachFile(TableRef table, Consumer<String> action) throws IOException {
    Path root = Path.of(table.name());
    try (Stream<Path> files =
        Files.find(root, Integer.MAX_VALUE, (file, is) -> is.isRegularFile())) {
      files
          .map(file -> root.relativize(file).toString())
          .filter(file -> !file.endsWith(".crc"))
          .forEach(action);
    }
  }

  private static Stream<String> calls(TableRef table) {
    return PROCEDURES.stream()
        .map(
            procedure ->
                "CALL lake.system.%s(table => 'lake.`%s`')"
                    .formatted(procedure, Path.of(table.name()).getFileName()));
  }
}
