package dev.screed.paimon;

import dev.screed.contract.UpkeepFixture;
import dev.screed.io.Stores;
import dev.screed.table.TableRef;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.paimon.Snapshot;
import org.apache.paimon.catalog.Catalog;
import org.apache.paimon.catalog.CatalogContext;
import org.apache.paimon.catalog.CatalogFactory;
import org.apache.paimon.catalog.Identifier;
import org.apache.paimon.data.GenericRow;
import org.apache.paimon.manifest.ManifestEntry;
import org.apache.paimon.manifest.ManifestFileMeta;
import org.apache.paimon.manifest.ManifestList;
import org.apache.paimon.options.Options;
import org.apache.paimon.schema.Schema;
import org.apache.paimon.stats.Statistics;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.sink.BatchTableCommit;
import org.apache.paimon.table.sink.BatchTableWrite;
import org.apache.paimon.table.source.ScanMode;
import org.apache.paimon.types.DataTypes;

/** A keyed table with dynamic buckets, so that each commit has an index file and a changelog. */
public final class PaimonUpkeepFixture implements UpkeepFixture {
  /** A tag and a branch's first snapshot are copies, which may outlive their changelog. */
  private record Version(FileStoreTable branch, Snapshot snapshot, boolean isCopy) {}

  private static final long FORK = 3;

  private final Catalog catalog;
  private final Identifier name;
  private final TableRef ref;
  private final String location;
  private long nextId;

  /** Creates the table, in a catalog that caches nothing. */
  public PaimonUpkeepFixture(Catalog catalog, TableRef ref, int snapshotsKept) throws Exception {
    this.catalog = catalog;
    this.name = Identifier.fromString(ref.name());
    this.ref = ref;
    Schema.Builder schema =
        Schema.newBuilder()
            .column("part", DataTypes.STRING())
            .column("id", DataTypes.BIGINT())
            .partitionKeys("part")
            .primaryKey("part", "id")
            .options(
                PaimonTable.options(
                    "write-only=true",
                    "changelog-producer=input",
                    "snapshot.num-retained.min=" + snapshotsKept,
                    "snapshot.num-retained.max=" + snapshotsKept,
                    "commit.min-retry-wait=1 ms"));
    catalog.createTable(name, schema.build(), false);
    this.location = table().location().toString();
  }

  /** Through a catalog, since a run by path keeps more snapshots than the table asks for. */
  public static PaimonUpkeepFixture inWarehouse(String warehouse, Path catalogFile, int kept)
      throws Exception {
    Files.write(catalogFile, List.of("format=paimon", "warehouse=" + warehouse));
    Options options = Options.fromMap(Map.of("warehouse", warehouse, "cache-enabled", "false"));
    Catalog catalog =
        CatalogFactory.createCatalog(CatalogContext.create(options, Stores.configuration()));
    catalog.createDatabase("db", false);
    return new PaimonUpkeepFixture(
        catalog, TableRef.inCatalog(catalogFile.toString(), "db.t"), kept);
  }

  private FileStoreTable table() throws Catalog.TableNotExistException {
    return (FileStoreTable) catalog.getTable(name);
  }

  @Override
  public TableRef ref() {
    return ref;
  }

  @Override
  public String location() {
    return location;
  }

  @Override
  public List<String> append(String partition) throws Exception {
    FileStoreTable table = table();
    List<GenericRow> rows = newRows(partition);
    PaimonTable.write(table, rows);
    return rows.stream().map(row -> "+I" + RowText.of(row, table.rowType())).toList();
  }

  private List<GenericRow> newRows(String partition) {
    return Stream.generate(() -> PaimonTable.row(partition, nextId++)).limit(3).toList();
  }

  @Override
  public void makeHistory(String partition) throws Exception {
    FileStoreTable table = table();
    append(partition);
    table.createTag("first");
    try (BatchTableCommit commit = table.newBatchWriteBuilder().newCommit()) {
      commit.truncateTable();
    }
    append(partition);
    tagFork();
    table.createBranch("audit", "fork");
    // As its file alone goes, only the branch is left to hold that snapshot's files.
    table.fileIO().delete(table.tagManager().tagPath("fork"), false);
    PaimonTable.write(table.switchToBranch("audit"), newRows(partition));
    append(partition);
    try (BatchTableCommit commit = table.newBatchWriteBuilder().newCommit()) {
      commit.updateStatistics(new Statistics(4, 0, 6L, 100L));
    }
  }

  /** Paimon's own expiry sees no other branch, and spares its files only for a tag. */
  public void tagFork() throws Exception {
    table().createTag("fork", FORK);
  }

  @Override
  public void abandonWrite(String partition) throws Exception {
    try (BatchTableWrite write = table().newBatchWriteBuilder().newWrite()) {
      for (GenericRow row : newRows(partition)) {
        write.write(row, 0);
      }
      write.prepareCommit();
    }
  }

  @Override
  public void expire() throws Exception {
    FileStoreTable table = table();
    table.newExpireSnapshots().config(table.coreOptions().expireConfig()).expire();
  }

  /**
   * Paimon's expiry deletes a snapshot's own file last, so one that breaks off leaves snapshots
   * that cannot be read. Those past the retention are therefore no versions, and need no files.
   */
  private Map<String, Version> allVersions() throws Exception {
    FileStoreTable main = table();
    Map<String, Version> versions = new TreeMap<>();
    Snapshot latest = main.snapshotManager().latestSnapshot();
    long oldest = Math.max(1, latest.id() - main.coreOptions().snapshotNumRetainMax() + 1);
    versions.put("main", new Version(main, latest, false));
    for (long id = oldest; id <= latest.id(); id++) {
      versions.put("snapshot " + id, new Version(main, main.snapshotManager().snapshot(id), false));
    }
    main.tagManager()
        .tagObjects()
        .forEach(
            tag -> versions.put("tag " + tag.getRight(), new Version(main, tag.getLeft(), true)));
    for (String branchName : main.branchManager().branches()) {
      FileStoreTable branch = main.switchToBranch(branchName);
      long first = branch.snapshotManager().earliestSnapshotId();
      for (Snapshot snapshot : branch.snapshotManager().safelyGetAllSnapshots()) {
        versions.put(
            "snapshot " + snapshot.id() + " of " + branchName,
            new Version(branch, snapshot, snapshot.id() == first));
      }
      versions.put(
          "branch " + branchName,
          new Version(branch, branch.snapshotManager().latestSnapshot(), false));
    }
    return versions;
  }

  @Override
  public Map<String, List<String>> versions() throws Exception {
    Map<String, List<String>> rows = new TreeMap<>();
    for (Map.Entry<String, Version> version : allVersions().entrySet()) {
      FileStoreTable branch = version.getValue().branch;
      var splits =
          branch.newSnapshotReader().withSnapshot(version.getValue().snapshot).read().splits();
      rows.put(version.getKey(), PaimonTable.read(branch, splits).stream().sorted().toList());
    }
    return rows;
  }

  @Override
  public Set<String> neededNames() throws Exception {
    Set<String> names = new HashSet<>();
    for (Version version : allVersions().values()) {
      names.addAll(namesOf(version));
    }
    return names;
  }

  private static List<String> namesOf(Version version) {
    var store = version.branch.store();
    Snapshot snapshot = version.snapshot;
    ManifestList lists = store.manifestListFactory().create();
    List<String> names =
        new ArrayList<>(List.of(snapshot.baseManifestList(), snapshot.deltaManifestList()));
    List<ManifestFileMeta> manifests = new ArrayList<>(lists.readDataManifests(snapshot));
    List<ManifestEntry> files =
        new ArrayList<>(store.newScan().withSnapshot(snapshot).plan().files());
    if (!version.isCopy && snapshot.changelogManifestList() != null) {
      names.add(snapshot.changelogManifestList());
      manifests.addAll(lists.readChangelogManifests(snapshot));
      files.addAll(
          store.newScan().withSnapshot(snapshot).withKind(ScanMode.CHANGELOG).plan().files());
    }
    manifests.forEach(manifest -> names.add(manifest.fileName()));
    files.forEach(file -> names.add(file.fileName()));
    Stream.ofNullable(snapshot.statistics()).forEach(names::add);
    if (snapshot.indexManifest() != null) {
      names.add(snapshot.indexManifest());
      store
          .newIndexFileHandler()
          .readManifest(snapshot.indexManifest())
          .forEach(entry -> names.add(entry.indexFile().fileName()));
    }
    return names;
  }

  /** What is left of a copy's changelog is not needed, but something does refer to it. */
  @Override
  public Set<String> strayNames() throws Exception {
    Set<String> strays = UpkeepFixture.super.strayNames();
    for (Version version : allVersions().values()) {
      var store = version.branch.store();
      String list = version.snapshot.changelogManifestList();
      if (version.isCopy && list != null && strays.remove(list)) {
        for (ManifestFileMeta manifest :
            store.manifestListFactory().create().readChangelogManifests(version.snapshot)) {
          if (strays.remove(manifest.fileName())) {
            store
                .manifestFileFactory()
                .create()
                .read(manifest.fileName())
                .forEach(entry -> strays.remove(entry.fileName()));
          }
        }
      }
    }
    return strays;
  }

  @Override
  public boolean isEntryPoint(String file) {
    return file.matches("(snapshot|schema)-\\d+|tag-\\w+|EARLIEST|LATEST");
  }
}
