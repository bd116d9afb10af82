package dev.screed.paimon;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.screed.config.OutputCodec;
import dev.screed.config.Settings;
import dev.screed.engine.TableKinds;
import dev.screed.paimon.PaimonTable.Kind;
import dev.screed.paimon.io.LocalFiles;
import dev.screed.paimon.table.LoadedPaimonTable;
import dev.screed.spi.TablePin;
import dev.screed.table.DataFormat;
import dev.screed.table.Refusal;
import dev.screed.table.TableRef;
import dev.screed.testing.DuckDb;
import dev.screed.testing.Runs;
import dev.screed.testing.SteppedDisk;
import dev.screed.testing.Steps;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import org.apache.paimon.Snapshot;
import org.apache.paimon.catalog.CatalogLoader;
import org.apache.paimon.catalog.FileSystemCatalog;
import org.apache.paimon.catalog.Identifier;
import org.apache.paimon.schema.Schema;
import org.apache.paimon.schema.SchemaChange;
import org.apache.paimon.table.CatalogEnvironment;
import org.apache.paimon.table.TableSnapshot;
import org.apache.paimon.tag.SnapshotLoaderImpl;
import org.apache.paimon.types.DataTypes;
import org.apache.paimon.utils.SnapshotManager;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Which tables and settings are accepted, refused or warned of. */
class PaimonAdmissionTest {
  @TempDir Path folder;

  private static TablePin pin(TableRef table, Settings.Builder settings) throws IOException {
    return TableKinds.pin(0, table, settings.build()).pin();
  }

  private static void assertRefused(TableRef table, Settings.Builder settings, String cause) {
    assertThatThrownBy(() -> pin(table, settings))
        .isInstanceOf(Refusal.class)
        .hasMessageContaining(cause);
  }

  @ParameterizedTest
  @CsvSource({
    "ROW_TRACKING, data-evolution.enabled=true, data evolution",
    "UNAWARE, clustering.incremental=true, no clustering.columns. Set that option",
    "UNAWARE, clustering.incremental=true clustering.columns=id clustering.strategy=spiral,"
        + " clustering.strategy=spiral",
    "FIXED_KEY, pk-clustering-override=true clustering.columns=note deletion-vectors.enabled=true,"
        + " pk-clustering-override",
    "FIXED_KEY, chain-table.enabled=true sequence.field=amount partition.timestamp-pattern=$part"
        + " partition.timestamp-formatter=yyyyMMdd, chain table",
    "FIXED_KEY, pk-btree.index.columns=note deletion-vectors.enabled=true, primary-key index",
    "FIXED_KEY, sequence.snapshot-ordering=true, sequence.snapshot-ordering",
    "UNAWARE, query-auth.enabled=true, query-auth.enabled",
    "UNAWARE, file.format=csv, withOutputFormat()"
  })
  void unsupportedKindIsRefusedWithItsCause(Kind kind, String options, String cause)
      throws Exception {
    assertRefused(
        PaimonTable.create(folder, kind, options.split(" ")).ref(), Settings.builder(), cause);
  }

  @Test
  void blobTableIsRefused() throws Exception {
    PaimonTable table =
        PaimonTable.create(
            folder,
            Schema.newBuilder().column("id", DataTypes.INT()).column("picture", DataTypes.BLOB()),
            "row-tracking.enabled=true",
            "data-evolution.enabled=true");

    assertThat(Runs.refusal(table.compact())).contains("blob column picture");
  }

  @Test
  void orcManifestsAreRefused() throws Exception {
    PaimonTable table = PaimonTable.create(folder, Kind.UNAWARE);
    table.append("a", DataFormat.ORC, 5);
    Files.copy(
        table.liveFiles().get(0).path(),
        folder.resolve("manifest").resolve(table.latest().baseManifestList()),
        StandardCopyOption.REPLACE_EXISTING);

    assertRefused(table.ref(), table.settings(), "ORC manifests");
  }

  @Test
  void dataFileOfAnotherFormatIsRefused() throws Exception {
    PaimonTable table = PaimonTable.create(folder, Kind.UNAWARE);
    PaimonTable.write(
        table.load("file.format=json", "file.compression=none"), table.newRows("a", 2));

    assertThatThrownBy(table::screed)
        .isInstanceOf(Refusal.class)
        .hasMessageContaining(".json is not an Avro, Parquet or ORC file");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "merge-engine",
        "changelog-producer",
        "bucket",
        "num-levels",
        "sequence.field",
        "fields.amount.aggregate-function",
        "deletion-vectors.enabled",
        "scan.snapshot-id",
        "ignore-delete"
      })
  void tableOptionThatWouldChangeResultsIsRefused(String key) throws Exception {
    assertRefused(
        PaimonTable.create(folder, Kind.FIXED_KEY).ref(),
        Settings.builder().tableOptions(Map.of(key, "1")),
        "withTableOptions() cannot set " + key);
  }

  @Test
  void tableOptionWithABadValueIsRefused() throws Exception {
    assertRefused(
        PaimonTable.create(folder, Kind.FIXED_KEY).ref(),
        Settings.builder().tableOptions(Map.of("sort-spill-threshold", "many")),
        "sort-spill-threshold");
  }

  @Test
  void writeOnlyTableIsWarnedOfEachDutyThatIsLeftUndone() throws Exception {
    PaimonTable table = PaimonTable.create(folder, Kind.FIXED_KEY);
    assertThat(pin(table.ref(), table.settings()).warnings())
        .singleElement()
        .asString()
        .contains("do not expire snapshots, and", "withMaintain(true)");

    table.alter(
        SchemaChange.setOption("partition.expiration-time", "7d"),
        SchemaChange.setOption("tag.automatic-creation", "process-time"),
        SchemaChange.setOption("tag.default-time-retained", "7d"),
        SchemaChange.setOption("changelog.time-retained", "7d"),
        SchemaChange.setOption("consumer.expiration-time", "7d"));
    assertThat(pin(table.ref(), table.settings()).warnings())
        .singleElement()
        .asString()
        .contains(
            "create tags", "expire tags", "partitions", "consumers", "snapshots", "changelogs");
    assertThat(pin(table.ref(), table.settings().maintain(true)).warnings()).isEmpty();

    table.alter(SchemaChange.setOption("write-only", "false"));
    assertThat(pin(table.ref(), table.settings()).warnings()).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({
    "FIXED_KEY, write-only=false, Set write-only=true",
    "DYNAMIC_KEY, write-only=false, Set write-only=true",
    "BUCKETED, write-only=true, fixed buckets and deletion vectors"
  })
  void tableWhoseWritersCanMarkRowsInReplacedFilesIsRefusedUnlessTheyHaveStopped(
      Kind kind, String option, String cause) throws Exception {
    PaimonTable table = PaimonTable.create(folder, kind, PaimonTable.VECTORS, option);

    assertRefused(table.ref(), Settings.builder(), cause);
    assertThat(
            pin(table.ref(), Settings.builder().noOtherWriters(true).expireSnapshots(true))
                .warnings())
        .isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"filesystem", "jdbc", "hive"})
  void mistypedWarehouseIsRefusedAndNotCreated(String metastore) throws Exception {
    Path file =
        Files.writeString(
            folder.resolve("catalog.properties"),
            "format=paimon\nmetastore=%s\nuri=unused\nwarehouse=%s/typo"
                .formatted(metastore, folder));

    assertRefused(
        TableRef.inCatalog(file.toString(), "db.t"), Settings.builder(), "/typo does not exist");
    assertThatThrownBy(() -> TableKinds.members(TableRef.inCatalog(file.toString(), "db.*")))
        .hasMessageContaining("/typo does not exist");

    assertThat(folder.resolve("typo")).doesNotExist();
  }

  @Test
  void folderThatARestCatalogNamedIsRefusedByPathEvenWithNoOtherWriters() throws Exception {
    Path named = folder.resolve("db-%s.db/tbl-%s".formatted(UUID.randomUUID(), UUID.randomUUID()));

    assertRefused(
        PaimonTable.create(named, Kind.UNAWARE).ref(),
        Settings.builder().noOtherWriters(true),
        "metastore=rest");
  }

  @Test
  void catalogThatARunByPathLeftBehindIsRefusedWithTheWayBack() throws Exception {
    PaimonTable table = PaimonTable.create(folder, Kind.UNAWARE);
    table.append("a", 5);
    table.append("a", 5);
    SnapshotManager stale = behindCatalogAt(table, table.latest());
    table.screed();

    assertThatThrownBy(() -> PaimonAdmission.checkCatalogKnowsAll(table.ref(), stale))
        .isInstanceOf(Refusal.class)
        .hasMessageContainingAll("knows snapshot 2", "went on to 3", "snapshot/snapshot-2");
    PaimonAdmission.checkCatalogKnowsAll(table.ref(), behindCatalogAt(table, table.latest()));
  }

  private static SnapshotManager behindCatalogAt(PaimonTable table, Snapshot current) {
    var location = table.load().location();
    CatalogLoader catalog =
        () ->
            new FileSystemCatalog(new LocalFiles(), location) {
              @Override
              public Optional<TableSnapshot> loadSnapshot(Identifier name) {
                return Optional.of(new TableSnapshot(current, 0, 0, 0, 0));
              }
            };
    return new SnapshotManager(
        new LocalFiles(),
        location,
        null,
        new SnapshotLoaderImpl(catalog, Identifier.create("db", "t")),
        null);
  }

  @Test
  void externalTableOfARestCatalogHasNoAtomicCommitOnAnObjectStore() throws Exception {
    var withoutLoader = new CatalogEnvironment(null, null, null, null, null, null, true, true);
    var location = new org.apache.paimon.fs.Path(SteppedDisk.watch(folder, operation -> {}));

    try (LoadedPaimonTable table =
        new LoadedPaimonTable(new LocalFiles(), location, withoutLoader, null)) {
      assertThat(table.commitsAtomically()).isFalse();
    }
  }

  @Test
  void outputForAnotherStoreIsNotWrittenToTheLocalDisk() throws Exception {
    PaimonTable table = PaimonTable.create(folder.resolve("table"), Kind.UNAWARE);
    table.append("a", 5);
    table.append("a", 5);
    table.alter(
        SchemaChange.setOption("data-file.external-paths", "other://store" + folder + "/outside"),
        SchemaChange.setOption("data-file.external-paths.strategy", "round-robin"));

    assertThatThrownBy(table::screed).hasStackTraceContaining("on another store");

    assertThat(folder.resolve("outside")).doesNotExist();
  }

  @ParameterizedTest
  @CsvSource({
    "UNAWARE, data-file.external-paths=file://HERE/elsewhere"
        + " data-file.external-paths.strategy=round-robin, elsewhere/",
    "FIXED_KEY, data-file.external-paths=file://HERE/elsewhere"
        + " data-file.external-paths.strategy=round-robin, elsewhere/",
    "UNAWARE, data-file.path-directory=data data-file.prefix=own-"
        + " file.suffix.include.compression=true, data/part=a/bucket-0/own-",
    "BUCKETED, bucket-append-ordered=false index-file-in-data-file-dir=true, bucket-0/"
  })
  void outputsGoWhereTheTableKeepsItsFiles(Kind kind, String options, String place)
      throws Exception {
    PaimonTable table =
        PaimonTable.create(
            folder.resolve("table"),
            kind,
            (options.replace("HERE", folder.toString()) + " " + PaimonTable.VECTORS).split(" "));
    table.append("a", 5);
    table.append("a", 5);
    if (kind != Kind.FIXED_KEY) {
      table.deletePositions(table.entries(), 1);
    }

    table.screedKeepingRows(table.settings());

    assertThat(table.liveFiles()).singleElement().asString().contains(place);
  }

  @Test
  void tableWithNoSnapshotHasNothingToDo() throws Exception {
    assertThat(PaimonTable.create(folder, Kind.FIXED_KEY).screed()).isEmpty();
  }

  @Test
  void tableThatAlsoKeepsIcebergMetadataIsCompactedAsPaimon() throws Exception {
    PaimonTable table =
        PaimonTable.create(
            folder.resolve("db.db/t"), Kind.UNAWARE, "metadata.iceberg.storage=table-location");
    table.append("a", 5);
    table.append("a", 5);

    table.screedKeepingRows(table.settings());

    assertThat(table.latest().commitKind()).isEqualTo(Snapshot.CommitKind.COMPACT);
    assertThat(table.folder().resolve("metadata/v3.metadata.json")).exists();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void branchIsCompactedByPathOrCatalogAndMainIsUntouched(boolean byCatalog) throws Exception {
    PaimonTable main = PaimonTable.create(folder.resolve("db.db/t"), Kind.FIXED_KEY);
    main.append("a", 5);
    main.load().createTag("start");
    main.load().createBranch("audit", "start");
    PaimonTable branch = main.onBranch("audit");
    branch.append("a", 5);
    List<String> before = branch.rows();
    Snapshot head = main.latest();
    TableRef ref = byCatalog ? TableRef.inCatalog(catalog(), "db.t") : main.ref();

    Steps.compact(ref, Settings.builder().branch("audit"));

    assertThat(branch.rows()).hasSize(10).isEqualTo(before);
    assertThat(branch.entries()).hasSize(1);
    assertThat(main.latest()).isEqualTo(head);
    assertRefused(
        ref,
        Settings.builder().branch("typo"),
        "has no branch 'typo'. Its branches are [audit, main]");
  }

  @Test
  void nameThatIsNoTableOfTheCatalogIsRefused() throws Exception {
    PaimonTable.create(folder.resolve("db.db/t"), Kind.FIXED_KEY);

    assertRefused(
        TableRef.inCatalog(catalog(), "db.typo"),
        Settings.builder(),
        "has no Paimon table db.typo");
    assertRefused(
        TableRef.inCatalog(catalog(), "db.t$files"), Settings.builder(), "Give it as db.name");
  }

  @ParameterizedTest
  @EnumSource(names = {"UNAWARE", "FIXED_KEY"})
  void compressionFlagBeatsTheTablesOwn(Kind kind) throws Exception {
    PaimonTable table = PaimonTable.create(folder, kind);
    table.append("a", 5);
    table.append("a", 5);

    for (OutputCodec codec : OutputCodec.values()) {
      table.screedKeepingRows(
          table
              .settings()
              .rewriteAll(true)
              .outputFormat(DataFormat.ORC)
              .compression(codec.label()));
      table.screedKeepingRows(table.settings().rewriteAll(true).compression(codec.label()));

      try (DuckDb duck = new DuckDb()) {
        assertThat(
                duck.query(
                    "select distinct lower(compression) from parquet_metadata('"
                        + table.liveFiles().get(0).path()
                        + "')"))
            .containsExactly(codec.nameIn(DataFormat.PARQUET));
      }
    }
  }

  @Test
  void zstdComesFromItsOwnJarAndNotFromPaimons() {
    assertThat(
            com.github.luben.zstd.Zstd.class
                .getProtectionDomain()
                .getCodeSource()
                .getLocation()
                .getPath())
        .contains("zstd-jni");
  }

  private String catalog() throws IOException {
    return Files.writeString(
            folder.resolve("catalog.properties"), "format=paimon\nwarehouse=" + folder)
        .toString();
  }
}
