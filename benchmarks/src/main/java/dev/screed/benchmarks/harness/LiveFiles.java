package dev.screed.benchmarks.harness;

import static java.util.Objects.requireNonNull;

import dev.screed.benchmarks.tables.IcebergEvents;
import dev.screed.benchmarks.tables.PaimonEvents;
import dev.screed.table.TableRef;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.paimon.Snapshot;
import org.apache.paimon.manifest.ManifestEntry;
import org.apache.paimon.table.BucketMode;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.source.ScanMode;

/**
 * The data files that a table's own planner lists.
 *
 * @param plain whether they are columnar, and hold just the table's rows: none deleted or to be
 *     merged
 * @param renumbered whether their rows were postponed, and so got sequence numbers of the
 *     compactor's own choice
 */
public record LiveFiles(Map<String, List<Path>> byGroup, boolean plain, boolean renumbered) {
  LiveFiles(Map<String, List<Path>> byGroup, boolean plain) {
    this(byGroup, plain, false);
  }

  public static LiveFiles of(TableRef table) throws IOException {
    return isPaimon(table) ? ofPaimon(table) : ofIceberg(table);
  }

  /** The changelog files of all of a table's snapshots. Only Paimon has any. */
  static LiveFiles changelogOf(TableRef ref) throws IOException {
    List<Path> files = new ArrayList<>();
    if (isPaimon(ref)) {
      FileStoreTable table = PaimonEvents.load(ref);
      for (Iterator<Snapshot> all = table.snapshotManager().snapshots(); all.hasNext(); ) {
        table
            .store()
            .newScan()
            .withSnapshot(all.next())
            .withKind(ScanMode.CHANGELOG)
            .plan()
            .files()
            .forEach(entry -> files.add(pathOf(table, entry)));
      }
    }
    return new LiveFiles(Map.of("", files), true);
  }

  public static LiveFiles in(Path folder) throws IOException {
    try (Stream<Path> files = Files.list(folder)) {
      return new LiveFiles(Map.of("", files.toList()), true);
    }
  }

  public List<Path> all() {
    return byGroup.values().stream().flatMap(List::stream).toList();
  }

  public long bytes() {
    return all().stream().mapToLong(file -> file.toFile().length()).sum();
  }

  /** The number of rows and the sum of their hashes, by DuckDB's reading. */
  public String digest() throws IOException, InterruptedException {
    if (!plain) {
      throw new IllegalStateException("The table is not fully compacted.");
    }
    Programs.Ended reader =
        all().get(0).toString().endsWith(".orc")
            ? Programs.duckDbOnOrc("SELECT count(*), sum(hash(t)) FROM orc t", all())
            : Programs.duckDb(
                "SELECT count(*), sum(hash(t)) FROM (SELECT * %s FROM %s) t;"
                    .formatted(renumbered ? "EXCLUDE (_SEQUENCE_NUMBER)" : "", scan(all())));
    return reader.lines().get(0);
  }

  /** Files as DuckDB's SQL names them. */
  static String scan(List<Path> files) {
    return files.stream()
        .map(file -> "'" + file + "'")
        .collect(Collectors.joining(", ", "read_parquet([", "], hive_partitioning = false)"));
  }

  private static LiveFiles ofIceberg(TableRef table) throws IOException {
    Map<String, List<Path>> groups = new TreeMap<>();
    boolean plain = true;
    try (CloseableIterable<FileScanTask> tasks = IcebergEvents.load(table).newScan().planFiles()) {
      for (FileScanTask task : tasks) {
        plain &= task.deletes().isEmpty() && isColumnar(task.file().location());
        groups
            .computeIfAbsent(
                task.spec().partitionToPath(task.partition()), group -> new ArrayList<>())
            .add(Path.of(task.file().location().replaceFirst("^file:", "")));
      }
    }
    return new LiveFiles(groups, plain);
  }

  private static LiveFiles ofPaimon(TableRef ref) {
    FileStoreTable table = PaimonEvents.load(ref);
    Map<String, List<Path>> groups = new TreeMap<>();
    boolean plain = true;
    for (ManifestEntry entry : table.store().newScan().plan().files()) {
      plain &=
          isColumnar(entry.fileName())
              && (table.primaryKeys().isEmpty()
                  || entry.level() == table.coreOptions().numLevels() - 1);
      Path file = pathOf(table, entry);
      groups
          .computeIfAbsent(requireNonNull(file.getParent()).toString(), group -> new ArrayList<>())
          .add(file);
    }
    return new LiveFiles(groups, plain, table.bucketMode() == BucketMode.POSTPONE_MODE);
  }

  private static Path pathOf(FileStoreTable table, ManifestEntry entry) {
    return Path.of(
        table.store().pathFactory().bucketPath(entry.partition(), entry.bucket()).toString(),
        entry.fileName());
  }

  private static boolean isPaimon(TableRef table) {
    return Files.exists(Path.of(table.name(), "snapshot"));
  }

  private static boolean isColumnar(String file) {
    return file.endsWith(".parquet") || file.endsWith(".orc");
  }
}
