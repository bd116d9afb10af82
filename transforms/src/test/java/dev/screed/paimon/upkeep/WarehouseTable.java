package dev.screed.paimon.upkeep;

import static org.assertj.core.api.Assertions.assertThat;

import dev.screed.engine.InlineUpkeep;
import dev.screed.paimon.PaimonTable;
import dev.screed.table.Mode;
import dev.screed.table.TableRef;
import dev.screed.transforms.Compact;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.paimon.data.GenericRow;
import org.apache.paimon.manifest.ManifestCommittable;
import org.apache.paimon.table.BucketMode;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.sink.BatchTableCommit;
import org.apache.paimon.table.sink.BatchTableWrite;
import org.apache.paimon.table.sink.CommitMessage;
import org.apache.paimon.table.sink.TableCommitImpl;
import org.apache.paimon.tag.Tag;

/** The table db.t of a file system catalog, and what tests of its upkeep do to it. */
record WarehouseTable(Path warehouse, PaimonTable table) {
  static final String KEEP_ONE = "snapshot.num-retained.min=1 snapshot.num-retained.max=1";

  /** Each of {@code options} may hold several, with spaces between. */
  static WarehouseTable create(Path warehouse, PaimonTable.Kind kind, String... options)
      throws Exception {
    String[] each = String.join(" ", options).split(" ");
    return new WarehouseTable(
        warehouse, PaimonTable.create(warehouse.resolve("db.db/t"), kind, each));
  }

  Path at(String path) {
    return table.folder().resolve(path);
  }

  FileStoreTable load(String... options) {
    return table.load(options);
  }

  TableRef ref() throws IOException {
    Path file =
        Files.writeString(warehouse.resolve("catalog"), "format=paimon\nwarehouse=" + warehouse);
    return TableRef.inCatalog(file.toString(), "db.t");
  }

  Compact upkeep() throws IOException {
    return Compact.tables(ref()).withMode(Mode.NONE);
  }

  InlineUpkeep.Done maintain() throws IOException {
    return succeeding(upkeep().withMaintain(true));
  }

  static InlineUpkeep.Done succeeding(Compact compact) {
    InlineUpkeep.Done done = InlineUpkeep.of(compact);
    assertThat(done.table().upkeep())
        .isNotEmpty()
        .allSatisfy(row -> assertThat(row.error()).isNull());
    return done;
  }

  /** Maintains the table after a dry run, which must foretell every row and change nothing. */
  InlineUpkeep.Done rehearseAndMaintain(Compact compact) throws IOException {
    Map<String, String> before = contents();
    InlineUpkeep.Done planned = succeeding(compact.withMaintain(true).withDryRun(true));
    assertThat(contents()).isEqualTo(before);
    InlineUpkeep.Done done = succeeding(compact.withMaintain(true));

    assertThat(done.table().upkeep())
        .usingRecursiveFieldByFieldElementComparatorIgnoringFields("outcome", "bytes")
        .isEqualTo(planned.table().upkeep());
    assertThat(done.warnings()).isEqualTo(planned.warnings());
    Set<String> gone = new TreeSet<>(before.keySet());
    gone.removeAll(files());
    // Each commit replaces the version of the Iceberg view.
    gone.removeIf(path -> path.startsWith("metadata/"));
    assertThat(planned.table().upkeep().stream().flatMap(row -> row.paths().stream()))
        .map(path -> path.substring(path.indexOf("/db.db/t/") + "/db.db/t/".length()))
        .containsExactlyInAnyOrderElementsOf(gone);
    return done;
  }

  /** Their paths below the table. */
  SortedSet<String> files() throws IOException {
    try (Stream<Path> all = Files.walk(table.folder())) {
      return all.filter(Files::isRegularFile)
          .map(file -> table.folder().relativize(file).toString())
          .collect(Collectors.toCollection(TreeSet::new));
    }
  }

  private Map<String, String> contents() throws IOException {
    Map<String, String> all = new TreeMap<>();
    for (String file : files()) {
      all.put(file, UUID.nameUUIDFromBytes(Files.readAllBytes(at(file))).toString());
    }
    return all;
  }

  /** Makes every file ten days old. */
  void age() throws IOException {
    FileTime then = FileTime.from(Instant.now().minus(Duration.ofDays(10)));
    for (String file : files()) {
      Files.setLastModifiedTime(at(file), then);
    }
  }

  WarehouseTable copyTo(Path other) throws IOException {
    WarehouseTable twin = new WarehouseTable(other, new PaimonTable(other.resolve("db.db/t")));
    for (String file : files()) {
      Files.createDirectories(twin.at(file).getParent());
      Files.copy(at(file), twin.at(file), StandardCopyOption.COPY_ATTRIBUTES);
    }
    return twin;
  }

  String plant(String path) throws IOException {
    Files.createDirectories(at(path).getParent());
    Files.writeString(at(path), "left here");
    return path;
  }

  /** Writes a row and commits nothing. Returns the files that this leaves. */
  Set<String> abandonWrite(String partition) throws Exception {
    Set<String> before = files();
    prepare(partition);
    Set<String> left = files();
    left.removeAll(before);
    assertThat(left).isNotEmpty();
    return left;
  }

  List<CommitMessage> prepare(String partition) throws Exception {
    FileStoreTable loaded = load();
    try (BatchTableWrite write = loaded.newBatchWriteBuilder().newWrite()) {
      GenericRow row = table.newRows(partition, 1).get(0);
      if (loaded.bucketMode() == BucketMode.HASH_DYNAMIC) {
        write.write(row, 0);
      } else {
        write.write(row);
      }
      return write.prepareCommit();
    }
  }

  void commit(String user, ManifestCommittable changes, String partition) throws Exception {
    prepare(partition).forEach(changes::addFileCommittable);
    try (TableCommitImpl commit = load().newCommit(user)) {
      commit.commit(changes);
    }
  }

  void commitAtWatermark(String partition, int day) throws Exception {
    commit(
        "batch",
        new ManifestCommittable(Long.MAX_VALUE, Duration.ofDays(day).toMillis()),
        partition);
  }

  /** A commit of a streaming writer, made so long ago. */
  void stream(String user, Duration ago) throws Exception {
    commit(user, new ManifestCommittable(7), "a");
    Path file = at("snapshot/snapshot-" + table.latest().id());
    long then = Instant.now().minus(ago).toEpochMilli();
    Files.writeString(
        file, Files.readString(file).replaceFirst("(\"timeMillis\" *: *)\\d+", "$1" + then));
  }

  void tag(String name, LocalDateTime made, Duration retained) throws IOException {
    Files.createDirectories(at("tag"));
    Files.writeString(
        at("tag/tag-" + name), Tag.fromSnapshotAndTagTtl(table.latest(), retained, made).toJson());
  }

  void overwrite(String partition) throws Exception {
    try (BatchTableCommit commit = load().newBatchWriteBuilder().withOverwrite().newCommit()) {
      commit.commit(prepare(partition));
    }
  }

  List<Long> snapshotIds() throws IOException {
    return load().snapshotManager().snapshotIdStream().sorted().toList();
  }

  List<String> partitions() {
    return load().newReadBuilder().newScan().listPartitions().stream()
        .map(row -> row.isNullAt(0) ? "null" : row.getString(0).toString())
        .sorted()
        .toList();
  }

  List<String> rows(String... options) throws Exception {
    FileStoreTable loaded = load(options);
    return PaimonTable.read(loaded, loaded.newReadBuilder().newScan().plan().splits()).stream()
        .sorted()
        .toList();
  }
}
