package dev.screed.paimon.upkeep;

import static dev.screed.paimon.upkeep.WarehouseTable.KEEP_ONE;
import static dev.screed.paimon.upkeep.WarehouseTable.succeeding;
import static dev.screed.spi.UpkeepTask.Job.EXPIRE_SNAPSHOTS;
import static dev.screed.spi.UpkeepTask.Job.REMOVE_ORPHANS;
import static dev.screed.spi.UpkeepTask.Job.REWRITE_MANIFESTS;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import dev.screed.engine.InlineUpkeep;
import dev.screed.engine.InlineUpkeep.After;
import dev.screed.paimon.PaimonTable;
import dev.screed.paimon.PaimonTable.Kind;
import dev.screed.table.Mode;
import dev.screed.table.TableRef;
import dev.screed.transforms.Compact;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import org.apache.paimon.Snapshot;
import org.apache.paimon.consumer.Consumer;
import org.apache.paimon.manifest.ManifestList;
import org.apache.paimon.stats.Statistics;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.sink.BatchTableCommit;
import org.apache.paimon.table.sink.CommitMessage;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The ways in which removing orphans has cost tables their files. */
class PaimonOrphansTest {
  private static final String NAME = "0a1b2c3d-0000-4000-8000-00000000000f-0";
  private static final String ORPHAN = "part=a/bucket-0/data-" + NAME + ".parquet";

  @TempDir Path folder;

  @Test
  void whatPaimonWritesGoesAndAUsersFilesAreNamed() throws Exception {
    WarehouseTable lake = withRows(Kind.FIXED_KEY, "data-file.prefix=rows-");
    lake.load().consumerManager().resetConsumer("reader", new Consumer(1));
    lake.load().createBranch("empty");
    String draft = ".%s." + UUID.randomUUID() + ".tmp";
    Set<String> own = lake.abandonWrite("b");
    for (String path :
        List.of(
            "manifest/manifest-" + NAME,
            "manifest/manifest-" + NAME + ".avro.sidecar",
            "manifest/manifest-list-" + NAME,
            "manifest/index-manifest-" + NAME,
            "index/index-" + NAME,
            "statistics/stat-" + NAME,
            "part=a/bucket-0/changelog-" + NAME + ".zstd.orc",
            "part=a/bucket-0/rows-" + NAME + ".parquet.index",
            "snapshot/" + draft.formatted("snapshot-9"),
            "branch/branch-empty/schema/" + draft.formatted("schema-1"))) {
      own.add(lake.plant(path));
    }
    for (String path :
        List.of(
            "README.md",
            "manifest/notes.txt",
            "snapshot/snapshot-1.bak",
            "part=a/bucket-0/export.parquet",
            "part=a/rows-" + NAME + ".parquet",
            "backup/part=a/bucket-0/rows-" + NAME + ".parquet")) {
      lake.plant(path);
    }

    InlineUpkeep.Done done = removesJust(lake, removal(lake), own);

    assertThat(done.warnings()).anyMatch(warning -> warning.contains("README.md"));
    assertThat(done.warnings()).noneMatch(warning -> warning.contains("consumer-reader"));
  }

  @Test
  void branchesTagsChangelogsStatisticsAndIndexesAreLive() throws Exception {
    WarehouseTable lake =
        withRows(
            Kind.DYNAMIC_KEY, KEEP_ONE, "changelog-producer=input changelog.num-retained.max=3");
    try (BatchTableCommit commit = lake.load().newBatchWriteBuilder().newCommit()) {
      commit.updateStatistics(new Statistics(2, 0, 4L, 100L));
    }
    lake.table().append("a", 1);
    lake.load().createTag("early");
    List<String> early = lake.rows();
    for (int commit = 0; commit < 5; commit++) {
      lake.table().screed(lake.table().settings().rewriteAll(true));
      lake.table().append("b", 1);
    }
    expireWithPaimon(lake);
    // The tag's changelog is gone by now, and the branch's first snapshot still names it.
    lake.load().createBranch("audit", "early");
    PaimonTable audit = lake.table().onBranch("audit");
    audit.append("c", 2);

    removesJust(lake, removal(lake), Set.of(lake.plant(ORPHAN)));

    assertThat(lake.files())
        .anyMatch(file -> file.startsWith("statistics/"))
        .anyMatch(file -> file.startsWith("changelog/changelog-"));
    assertThat(lake.rows("scan.tag-name=early")).isEqualTo(early);
    assertThat(audit.rows()).hasSize(early.size() + 2);
  }

  @ParameterizedTest
  @EnumSource(names = {"SEARCH_BEGUN", "ROOTS_READ", "MANIFESTS_READ"})
  void oldFileThatIsCommittedDuringTheSearchStaysThoughItsSnapshotReusesAnId(After moment)
      throws Exception {
    WarehouseTable lake = withRows(Kind.UNAWARE);
    List<CommitMessage> late = lake.prepare("late");
    lake.plant(ORPHAN);
    lake.age();

    InlineUpkeep.Done done =
        during(
            lake,
            moment,
            () -> {
              lake.load().rollbackTo(1);
              try (BatchTableCommit commit = lake.load().newBatchWriteBuilder().newCommit()) {
                commit.commit(late);
              }
            });

    assertThat(done.task(REMOVE_ORPHANS).error()).isNull();
    assertThat(lake.at(ORPHAN)).doesNotExist();
    assertThat(lake.snapshotIds()).containsExactly(1L, 2L);
    assertThat(lake.rows()).hasSize(3);
  }

  @ParameterizedTest
  @EnumSource(names = {"SEARCH_BEGUN", "ROOTS_READ"})
  void snapshotsThatExpireDuringTheSearchDoNotPassForEmpty(After moment) throws Exception {
    WarehouseTable lake = withRows(Kind.UNAWARE, KEEP_ONE);
    List<String> rows = lake.rows();
    lake.plant(ORPHAN);
    lake.age();

    during(
        lake,
        moment,
        () -> {
          try (BatchTableCommit commit = lake.load().newBatchWriteBuilder().newCommit()) {
            commit.compactManifests();
          }
          expireWithPaimon(lake);
        });

    assertThat(lake.at(ORPHAN)).doesNotExist();
    assertThat(lake.rows()).isEqualTo(rows);
  }

  @ParameterizedTest
  @CsvSource({
    "list, is missing",
    "manifest, is missing",
    "changelog, is missing",
    "data, lacks",
    "tag, cannot be understood"
  })
  void lostFileStopsTheTask(String lost, String cause) throws Exception {
    WarehouseTable lake = withRows(Kind.FIXED_KEY, "changelog-producer=input");
    Snapshot latest = lake.table().latest();
    ManifestList lists = lake.load().store().manifestListFactory().create();
    switch (lost) {
      case "list" -> Files.delete(lake.at("manifest/" + latest.deltaManifestList()));
      case "manifest" ->
          Files.delete(lake.at("manifest/" + lists.readDeltaManifests(latest).get(0).fileName()));
      case "changelog" -> Files.delete(lake.at("manifest/" + latest.changelogManifestList()));
      case "data" -> Files.delete(lake.table().liveFiles().get(0).path());
      default -> lake.plant("tag/tag-torn");
    }

    stops(lake, cause);
  }

  /** Paimon's reader takes such a file for one that has ended. */
  @ParameterizedTest
  @CsvSource({"list, true", "list, false", "manifest, true", "manifest, false", "index, false"})
  void fileThatIsCutShortStopsTheTask(String cut, boolean afterHeader) throws Exception {
    WarehouseTable lake = withRows(Kind.DYNAMIC_KEY);

    stops(lake, cutShort(lake, cut, afterHeader) + " is cut short");
  }

  /** Merged manifests would be whole again, and the lost entries' files orphans. */
  @ParameterizedTest
  @ValueSource(strings = {"list", "manifest"})
  void fileThatIsCutShortIsNotMergedAway(String cut) throws Exception {
    WarehouseTable lake = withRows(Kind.UNAWARE);
    lake.table().append("a", 2);
    String name = cutShort(lake, cut, false);
    Set<String> before = lake.files();

    InlineUpkeep.Done done = InlineUpkeep.of(lake.upkeep().withRewriteManifests(true));

    assertThat(done.task(REWRITE_MANIFESTS).error()).contains(name + " is cut short");
    assertThat(lake.files()).isEqualTo(before);
  }

  @Test
  void expiryDeletesNoManifestThatAListCutShortHasLost() throws Exception {
    WarehouseTable lake = withRows(Kind.UNAWARE, KEEP_ONE);
    String name = cutShort(lake, "base", false);
    Set<String> before = lake.files();

    InlineUpkeep.Done done = InlineUpkeep.of(lake.upkeep().withExpireSnapshots(true));

    assertThat(lake.files()).isEqualTo(before);
    assertThat(done.task(EXPIRE_SNAPSHOTS).error()).contains(name + " is cut short");
  }

  private static String cutShort(WarehouseTable lake, String kind, boolean afterHeader)
      throws IOException {
    Snapshot latest = lake.table().latest();
    ManifestList lists = lake.load().store().manifestListFactory().create();
    String name =
        switch (kind) {
          case "base" -> latest.baseManifestList();
          case "list" -> latest.deltaManifestList();
          case "manifest" -> lists.readDeltaManifests(latest).get(0).fileName();
          default -> latest.indexManifest();
        };
    Path file = lake.at("manifest/" + name);
    String whole = Files.readString(file, ISO_8859_1);
    int headerEnd = whole.indexOf(whole.substring(whole.length() - 16)) + 16;
    Files.writeString(
        file, whole.substring(0, afterHeader ? headerEnd : whole.length() - 20), ISO_8859_1);
    return name;
  }

  @Test
  void dataFilesThatAKilledExpiryHasDeletedDoNotStopTheTask() throws Exception {
    WarehouseTable lake = withRows(Kind.UNAWARE);
    Path replaced = lake.table().liveFiles().get(0).path();
    lake.overwrite("a");
    Files.delete(replaced);

    removesJust(lake, removal(lake), Set.of(lake.plant(ORPHAN)));
  }

  @Test
  void snapshotFileThatAnExpiryLeftBehindDoesNotStopTheTask() throws Exception {
    WarehouseTable lake = withRows(Kind.UNAWARE, KEEP_ONE);
    byte[] first = Files.readAllBytes(lake.at("snapshot/snapshot-1"));
    expireWithPaimon(lake);
    Files.write(lake.at("snapshot/snapshot-1"), first);

    removesJust(lake, removal(lake), Set.of(lake.plant(ORPHAN)));
  }

  @Test
  void tableWhoseSnapshotsAreLostKeepsItsFiles() throws Exception {
    WarehouseTable lake = withRows(Kind.UNAWARE);
    Files.move(lake.at("snapshot"), folder.resolve("aside"));

    assertThat(removesJust(lake, removal(lake), Set.of()).warnings())
        .anyMatch(warning -> warning.contains("has no snapshot"));
  }

  @Test
  void snapshotsBeyondAStaleHintAreLive() throws Exception {
    WarehouseTable lake = withRows(Kind.UNAWARE);
    Files.writeString(lake.at("snapshot/LATEST"), "1");

    removesJust(lake, removal(lake), Set.of(lake.plant(ORPHAN)));
  }

  @ParameterizedTest
  @CsvSource({
    "part=z/schema/schema-0, Paimon",
    "metadata/v1.metadata.json, Iceberg",
    "_delta_log/00000000000000000000.json, Delta Lake",
    "old/.hoodie/hoodie.properties, Hudi"
  })
  void anotherTableInTheFolderStopsTheTask(String sign, String format) throws Exception {
    WarehouseTable lake = withRows(Kind.UNAWARE);
    lake.plant(sign);

    stops(lake, "another table, of " + format);
  }

  @Test
  void ownIcebergViewIsKeptWithoutAWord() throws Exception {
    WarehouseTable lake = withRows(Kind.UNAWARE, "metadata.iceberg.storage=table-location");

    InlineUpkeep.Done done = removesJust(lake, removal(lake), Set.of(lake.plant(ORPHAN)));

    assertThat(lake.at("metadata/v2.metadata.json")).exists();
    assertThat(done.warnings()).noneMatch(warning -> warning.contains("metadata"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"file:%s/db.db/t", "file://%s/db.db/t/", "%s/link/t"})
  void anySpellingFindsTheSameOrphansAndNoneOfANeighbour(String spelling) throws Exception {
    WarehouseTable lake = withRows(Kind.UNAWARE);
    Files.createSymbolicLink(folder.resolve("link"), folder.resolve("db.db"));
    Path neighbours = lake.at(lake.plant("../t2/" + ORPHAN));
    Files.setLastModifiedTime(neighbours, FileTime.fromMillis(1000));
    Compact byPath =
        Compact.tables(TableRef.path(spelling.formatted(folder)))
            .withMode(Mode.NONE)
            .withRemoveOrphans(true);

    removesJust(lake, byPath, Set.of(lake.plant(ORPHAN)));

    assertThat(neighbours).exists();
  }

  @Test
  void partitionsWhoseNamesAreEscapedKeepTheirFiles() throws Exception {
    WarehouseTable lake = withRows(Kind.UNAWARE);
    lake.table().append("a/b:c %41=é", 1);

    removesJust(lake, removal(lake), lake.abandonWrite("a/b:c %41=é"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"shared", "db.db/t/outside"})
  void externalPathsAreLeft(String place) throws Exception {
    WarehouseTable lake =
        withRows(
            Kind.UNAWARE,
            "data-file.external-paths.strategy=round-robin",
            "data-file.external-paths=file:" + folder.resolve(place));
    Path others = Files.writeString(folder.resolve(place).resolve(ORPHAN), "another table's");
    Files.setLastModifiedTime(others, FileTime.fromMillis(1000));

    removesJust(lake, removal(lake), Set.of(lake.plant("manifest/manifest-" + NAME)));

    assertThat(others).exists();
    assertThat(lake.rows()).hasSize(4);
  }

  @Test
  void filesOfAJobThatHasYetToCommitStay() throws Exception {
    WarehouseTable lake = withRows(Kind.UNAWARE);
    lake.age();
    Set<String> young = lake.abandonWrite("a");

    succeeding(removal(lake));
    assertThat(lake.files()).containsAll(young);

    young.forEach(
        file -> lake.at(file).toFile().setLastModified(System.currentTimeMillis() - 60_000));
    succeeding(removal(lake).withOrphanAge(Duration.ofSeconds(1)).withNoOtherWriters(true));
    assertThat(lake.files()).doesNotContainAnyElementsOf(young);
  }

  @Test
  void checkpointOfAPausedWriterStaysUntilTheWriterCountsAsGone() throws Exception {
    WarehouseTable lake = withRows(Kind.UNAWARE);
    lake.stream("ingest", Duration.ofDays(10));
    Set<String> checkpoint = lake.abandonWrite("a");

    assertThat(removesJust(lake, removal(lake), Set.of()).warnings())
        .anyMatch(warning -> warning.contains("the streaming writer ingest"));
    removesJust(lake, removal(lake).withWriterIdleTime(Duration.ofDays(11)), Set.of());
    removesJust(lake, removal(lake).withWriterIdleTime(Duration.ofDays(9)), checkpoint);
  }

  private WarehouseTable withRows(Kind kind, String... options) throws Exception {
    WarehouseTable lake = WarehouseTable.create(folder, kind, options);
    lake.table().append("a", 2);
    lake.table().append("a", 2);
    return lake;
  }

  private static Compact removal(WarehouseTable lake) throws IOException {
    return lake.upkeep().withRemoveOrphans(true);
  }

  private static InlineUpkeep.Done removesJust(
      WarehouseTable lake, Compact removal, Set<String> orphans) throws IOException {
    lake.age();
    Set<String> expected = lake.files();
    expected.removeAll(orphans);
    InlineUpkeep.Done done = succeeding(removal);
    assertThat(lake.files()).isEqualTo(expected);
    assertThat(done.task(REMOVE_ORPHANS).files()).isEqualTo(orphans.size());
    return done;
  }

  private static void stops(WarehouseTable lake, String cause) throws IOException {
    lake.plant(ORPHAN);
    lake.age();
    Set<String> before = lake.files();
    assertThat(InlineUpkeep.of(removal(lake)).task(REMOVE_ORPHANS).error()).contains(cause);
    assertThat(lake.files()).isEqualTo(before);
  }

  private static InlineUpkeep.Done during(WarehouseTable lake, After moment, ThrowingCallable rival)
      throws IOException {
    return InlineUpkeep.of(
        removal(lake),
        (step, mail) -> {
          if (step == moment) {
            assertThatCode(rival).doesNotThrowAnyException();
          }
        });
  }

  private static void expireWithPaimon(WarehouseTable lake) {
    FileStoreTable table = lake.load();
    table.newExpireSnapshots().config(table.coreOptions().expireConfig()).expire();
    table.newExpireChangelog().config(table.coreOptions().expireConfig()).expire();
  }
}
