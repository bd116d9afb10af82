package dev.screed.iceberg.upkeep;

import dev.screed.iceberg.TestTable;
import dev.screed.table.DataFormat;
import dev.screed.table.Mode;
import dev.screed.testing.Folders;
import dev.screed.transforms.Compact;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.ManifestFiles;
import org.apache.iceberg.ReachableFileUtil;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.io.CloseableIterable;

/** A local table whose files a test can make old, and judge with Iceberg's own readers. */
record AgedTable(TestTable rows) {
  static AgedTable create(Path folder, Map<String, String> properties) throws IOException {
    TestTable table = TestTable.create(folder, TestTable.SCHEMA, TestTable.BY_PART, properties);
    table.add("a", DataFormat.AVRO, 2);
    table.add("b", DataFormat.AVRO, 2);
    return new AgedTable(table);
  }

  Table table() {
    return rows.table();
  }

  TableMetadata metadata() {
    return ((HasTableOperations) table()).operations().current();
  }

  Path root() {
    return local(table().location());
  }

  Compact upkeep() {
    return rows.compact().withMode(Mode.NONE);
  }

  Compact orphanRemoval() {
    return upkeep().withRemoveOrphans(true);
  }

  /** Writes a file that nothing refers to. */
  Path plant(String path) throws IOException {
    Path file = root().resolve(path);
    Files.createDirectories(file.getParent());
    return Files.writeString(file, "orphan");
  }

  /** Written, and not committed. */
  DataFile write(String partition) throws IOException {
    return rows.write(DataFormat.AVRO, List.of(rows.row(99L, partition, "late")), Map.of());
  }

  /** Makes every file a month old. */
  void age() throws IOException {
    for (Path file : files()) {
      age(file, Duration.ofDays(30));
    }
  }

  static Path age(Path file, Duration age) throws IOException {
    return Files.setLastModifiedTime(file, FileTime.from(Instant.now().minus(age)));
  }

  Set<Path> files() throws IOException {
    return new TreeSet<>(Folders.contents(root()).keySet());
  }

  /** All that any snapshot, the log or the statistics name. */
  Set<Path> needed() throws IOException {
    Table table = table();
    Set<String> locations = new HashSet<>(ReachableFileUtil.metadataFileLocations(table, false));
    locations.addAll(ReachableFileUtil.statisticsFilesLocations(table));
    locations.add(ReachableFileUtil.versionHintLocation(table));
    for (Snapshot snapshot : table.snapshots()) {
      locations.add(snapshot.manifestListLocation());
      for (ManifestFile manifest : snapshot.allManifests(table.io())) {
        locations.add(manifest.path());
        try (CloseableIterable<String> files =
            ManifestFiles.readPaths(manifest, table.io(), table.specs())) {
          files.forEach(locations::add);
        }
      }
    }
    return locations.stream().map(AgedTable::local).collect(Collectors.toCollection(TreeSet::new));
  }

  static Path local(String location) {
    return Path.of(location.replaceFirst("^file:", ""));
  }
}
