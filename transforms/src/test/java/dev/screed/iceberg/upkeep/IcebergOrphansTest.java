package dev.screed.iceberg.upkeep;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.screed.engine.InlineUpkeep;
import dev.screed.engine.InlineUpkeep.After;
import dev.screed.engine.InlineUpkeep.Done;
import dev.screed.iceberg.EncryptingCatalog;
import dev.screed.iceberg.TestCatalog;
import dev.screed.iceberg.TestTable;
import dev.screed.report.Report;
import dev.screed.report.Status;
import dev.screed.report.UpkeepOutcome;
import dev.screed.serde.Bytes;
import dev.screed.serde.RecordCodec;
import dev.screed.spi.UpkeepTask.Job;
import dev.screed.table.DataFormat;
import dev.screed.table.Refusal;
import dev.screed.testing.Runs;
import dev.screed.transforms.Compact;
import dev.screed.upkeep.Sightings;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.GenericStatisticsFile;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.PartitionStatsHandler;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotParser;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.expressions.Expressions;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The ways in which the removal of orphans has destroyed tables, one by one. */
class IcebergOrphansTest {
  @TempDir Path folder;

  private AgedTable table;
  private Path orphan;

  @BeforeEach
  void createTable() throws IOException {
    table = AgedTable.create(folder, Map.of());
    orphan = table.plant("data/part=a/orphan.parquet");
    table.age();
  }

  private Done removesOnly(Compact compact, Path... expected) throws IOException {
    Set<Path> gone = table.files();
    Done done = InlineUpkeep.of(compact);
    gone.removeAll(table.files());
    assertThat(done.table().error()).isNull();
    assertThat(gone).containsExactlyInAnyOrder(expected);
    assertThat(done.task(Job.REMOVE_ORPHANS).paths())
        .map(AgedTable::local)
        .containsExactlyInAnyOrder(expected);
    return done;
  }

  private void stops(String cause) throws IOException {
    stops(table.orphanRemoval(), (step, mail) -> {}, cause);
  }

  private void stops(Compact compact, InlineUpkeep.Interlude interlude, String cause)
      throws IOException {
    table.age();
    Set<Path> before = table.files();
    Done done = InlineUpkeep.of(compact, interlude);
    assertThat(done.table().status()).isEqualTo(Status.FAILED);
    assertThat(done.task(Job.REMOVE_ORPHANS).error()).contains(cause);
    assertThat(table.files()).isEqualTo(before);
  }

  @Test
  void orphansOfEachKindGoThroughTheRunnerAndLiveFilesStay() throws IOException {
    List<Path> orphans = new ArrayList<>(List.of(orphan));
    for (String path :
        List.of(
            "data/a.orc",
            "data/_x=1/a:b%.avro",
            "data/0110/dv.puffin",
            "metadata/m0.avro",
            "metadata/1.stats",
            "metadata/partition-stats-1.parquet",
            "metadata/1-version-hint.temp",
            "metadata/cut-short.metadata.json")) {
      orphans.add(table.plant(path));
    }
    table.age();
    Compact removal = table.orphanRemoval().withShards(3);

    Report.UpkeepRow planned =
        Runs.expect(Status.PLANNED, removal.withDryRun(true)).tables().get(0).upkeep().get(0);
    assertThat(orphans).allMatch(Files::exists);
    Report.UpkeepRow done = Runs.expect(Status.COMPACTED, removal).tables().get(0).upkeep().get(0);

    assertThat(table.files()).isEqualTo(table.needed());
    assertThat(done).usingRecursiveComparison().ignoringFields("outcome").isEqualTo(planned);
    assertThat(done.paths()).map(Path::of).containsExactlyInAnyOrderElementsOf(orphans);
    assertThat(done.bytes()).isEqualTo(orphans.size() * "orphan".length());
    Runs.expect(Status.NOTHING_TO_DO, removal);
  }

  @Test
  void runWithoutTheSettingDeletesNoOrphan() {
    InlineUpkeep.of(table.rows().compact().withExpireSnapshots(true).withRewriteManifests(true));

    assertThat(orphan).exists();
  }

  @ParameterizedTest
  @EnumSource(names = {"SEARCH_BEGUN", "ROOTS_READ", "MANIFESTS_READ"})
  void oldFileThatIsCommittedDuringTheSearchStays(After moment) throws IOException {
    DataFile late = table.write("a");
    table.age();

    InlineUpkeep.of(
        table.orphanRemoval(),
        (step, mail) -> {
          if (step == moment) {
            table.table().newAppend().appendFile(late).commit();
          }
        });

    assertThat(table.files()).isEqualTo(table.needed()).contains(Path.of(late.location()));
  }

  @ParameterizedTest
  @EnumSource(names = {"SEARCH_BEGUN", "ROOTS_READ", "MANIFESTS_READ"})
  void snapshotsThatARivalExpiresDuringTheSearchDoNotCountAsEmpty(After moment) throws IOException {
    List<String> rows = table.rows().rows();

    Done done =
        InlineUpkeep.of(
            table.orphanRemoval(),
            (step, mail) -> {
              if (step == moment) {
                table.table().rewriteManifests().clusterBy(file -> 0).commit();
                table.table().expireSnapshots().expireOlderThan(Long.MAX_VALUE).commit();
              }
            });

    assertThat(done.table().error()).isNull();
    assertThat(table.files()).isEqualTo(table.needed());
    assertThat(table.rows().rows()).isEqualTo(rows);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void missingListOrManifestStopsTheTask(boolean list) throws IOException {
    Snapshot first = table.table().snapshots().iterator().next();
    String lost =
        list ? first.manifestListLocation() : first.allManifests(table.table().io()).get(0).path();
    Files.delete(Path.of(lost));

    stops(lost);
  }

  /** Avro's own reader would take either for a file with no entries. */
  @ParameterizedTest
  @CsvSource({"true, true", "true, false", "false, true", "false, false"})
  void listOrManifestThatIsCutShortStopsTheTask(boolean list, boolean afterHeader)
      throws IOException {
    Snapshot head = table.table().currentSnapshot();
    Path file =
        Path.of(
            list
                ? head.manifestListLocation()
                : head.allManifests(table.table().io()).get(0).path());
    String whole = Files.readString(file, StandardCharsets.ISO_8859_1);
    int headerEnd = whole.indexOf(whole.substring(whole.length() - 16)) + 16;
    Files.writeString(
        file,
        whole.substring(0, afterHeader ? headerEnd : whole.length() - 20),
        StandardCharsets.ISO_8859_1);

    stops(file + ": the file is damaged");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "file:%s/%s",
        "file://%s//%s",
        "s3a://bucket%s/%s",
        "/link%s/%s",
        "%s/../part=a/%s",
        "%s/late%%20file+1.avro"
      })
  void fileThatIsRecordedInAnotherSpellingStays(String spelling) throws IOException {
    Path file = table.plant("data/part=a/late file+1.avro");
    String recorded = spelling.formatted(file.getParent(), file.getFileName());
    table
        .table()
        .newAppend()
        .appendFile(
            DataFiles.builder(TestTable.BY_PART)
                .copy(table.rows().dataFiles().get(0))
                .withPath(recorded)
                .build())
        .commit();
    table.age();

    removesOnly(table.orphanRemoval(), orphan);
  }

  @Test
  void listingThatLacksALiveFileDeletesNothing() throws IOException {
    Path live = table.rows().liveFiles().get(0).path();
    Files.delete(live);

    stops("lacks " + live);
  }

  @Test
  void linkIsNotFollowedOutOfTheTable() throws IOException {
    Path outside =
        Files.writeString(Files.createDirectory(folder.resolve("other")).resolve("a.parquet"), "x");
    AgedTable.age(outside, Duration.ofDays(30));
    Files.createSymbolicLink(table.root().resolve("data/link"), outside.getParent());

    removesOnly(table.orphanRemoval(), orphan);

    assertThat(outside).exists();
  }

  @Test
  void metadataOfAnotherTableInTheSameFolderStopsTheTask() throws IOException {
    AgedTable other = AgedTable.create(folder, Map.of());
    Files.copy(
        Path.of(other.metadata().metadataFileLocation()),
        table.root().resolve("metadata/other.metadata.json"));

    stops(other.metadata().uuid());
  }

  @ParameterizedTest
  @CsvSource({
    "data/inner/metadata/v1.metadata.json, Iceberg",
    "old/schema/schema-3, Paimon",
    "_delta_log/00000000000000000007.json, Delta Lake",
    "data/.hoodie/1.commit, Hudi"
  })
  void anotherTableBelowTheFolderStopsTheTask(String path, String format) throws IOException {
    table.plant(path);

    stops(path + " belongs to another table, of " + format);
  }

  /** Registers the table as it is in a second catalog, whose commits its own does not see. */
  private TestTable secondCatalog() throws IOException {
    return new TestCatalog(folder, folder)
        .register(Path.of(table.metadata().metadataFileLocation()));
  }

  @Test
  void staleCatalogNeitherExpiresNorRemovesOrphans() throws IOException {
    TestTable stale = secondCatalog();
    table.rows().add("a", DataFormat.AVRO, 1);
    table.rows().add("a", DataFormat.AVRO, 1);
    table.age();
    Set<Path> before = table.files();

    Done done =
        InlineUpkeep.of(
            stale
                .compact()
                .withMaintain(true)
                .withTableOptions(Map.of("history.expire.max-snapshot-age-ms", "0")));

    assertThat(List.of(done.task(Job.EXPIRE_SNAPSHOTS), done.task(Job.REMOVE_ORPHANS)))
        .allSatisfy(task -> assertThat(task.error()).contains("a later version of this table"));
    assertThat(table.files()).containsAll(before);
  }

  @Test
  void versionOneStepAheadIsKeptUntilACommitShowsItToBeDead() throws IOException {
    Set<Path> before = table.files();
    TestTable ahead = table.rows();
    table = new AgedTable(secondCatalog());
    ahead.add("c", DataFormat.AVRO, 1);
    table.age();
    Set<Path> ofThatCommit = table.files();
    ofThatCommit.removeAll(before);

    // The rewrite of the manifests commits, and that is not yet the next commit.
    assertThat(removesOnly(table.orphanRemoval().withRewriteManifests(true), orphan).warnings())
        .singleElement()
        .asString()
        .contains("next commit");
    table.rows().add("a", DataFormat.AVRO, 1);

    assertThat(ofThatCommit).hasSize(4);
    removesOnly(table.orphanRemoval(), ofThatCommit.toArray(Path[]::new));
  }

  @Test
  void folderWhoseNameOnlyStartsTheSameIsNotListed() throws IOException {
    Path sibling =
        AgedTable.age(
            table.plant("../" + table.root().getFileName() + "2/data/a.parquet"),
            Duration.ofDays(30));

    removesOnly(table.orphanRemoval(), orphan);

    assertThat(sibling).exists();
  }

  @Test
  void dataPathIsClearedOnlyInsideTheTablesFolder() throws IOException {
    Path shared = AgedTable.age(table.plant("../shared/a.parquet"), Duration.ofDays(30));
    Path inside = table.plant("files/a.parquet");
    table
        .table()
        .updateProperties()
        .set("write.data.path", shared.getParent().normalize().toString())
        .commit();
    table.rows().add("a", DataFormat.AVRO, 1);
    table.age();
    removesOnly(table.orphanRemoval(), orphan);

    table
        .table()
        .updateProperties()
        .set("write.data.path", "file:" + inside.getParent() + "/")
        .commit();

    removesOnly(table.orphanRemoval(), inside);
    assertThat(shared).exists();
  }

  @Test
  void statisticsAndTheLogAreLiveAndOlderMetadataIsNot() throws IOException {
    table.table().updateProperties().set("write.metadata.previous-versions-max", "2").commit();
    table
        .table()
        .updatePartitionStatistics()
        .setPartitionStatistics(PartitionStatsHandler.computeAndWriteStatsFile(table.table()))
        .commit();
    long head = table.table().currentSnapshot().snapshotId();
    table
        .table()
        .updateStatistics()
        .setStatistics(
            new GenericStatisticsFile(
                head, table.plant("metadata/a.stats").toString(), 6, 1, List.of()))
        .commit();
    table.age();
    Path metadata = table.root().resolve("metadata");

    removesOnly(
        table.orphanRemoval(),
        orphan,
        metadata.resolve("v1.metadata.json"),
        metadata.resolve("v2.metadata.json"),
        metadata.resolve("v3.metadata.json"));

    assertThat(table.files()).isEqualTo(table.needed());
  }

  @Test
  void branchesTagsAndStagedSnapshotsAreLive() throws IOException {
    table
        .table()
        .manageSnapshots()
        .createTag("tag", table.table().currentSnapshot().snapshotId())
        .commit();
    table.table().newAppend().appendFile(table.write("a")).toBranch("branch").commit();
    table.table().newDelete().deleteFromRowFilter(Expressions.alwaysTrue()).commit();
    table.table().newAppend().appendFile(table.write("b")).stageOnly().commit();
    table.age();

    removesOnly(table.orphanRemoval(), orphan);
  }

  @Test
  void fileOfTheLastThreeDaysStaysUnlessAShorterAgeIsGiven() throws IOException {
    Path twoDays = AgedTable.age(table.plant("data/two.parquet"), Duration.ofDays(2));
    Path twoHours = AgedTable.age(table.plant("data/new.parquet"), Duration.ofHours(2));
    Compact anHour = table.orphanRemoval().withOrphanAge(Duration.ofHours(1));

    removesOnly(table.orphanRemoval(), orphan);
    removesOnly(table.orphanRemoval().withOrphanAge(Duration.ofDays(1)), twoDays);
    assertThatThrownBy(() -> Runs.run(anHour))
        .isInstanceOf(Refusal.class)
        .hasMessageContaining("withNoOtherWriters(true)");
    removesOnly(anHour.withNoOtherWriters(true), twoHours);
  }

  @Test
  void pausedWritersCheckpointStaysUntilTheWriterCountsAsGone() throws IOException {
    TableMetadata base = table.metadata();
    Snapshot tenDaysOld =
        SnapshotParser.fromJson(
            "{'snapshot-id':7,'sequence-number':3,'timestamp-ms':%d,'summary':{'operation':'append','flink.job-id':'paused','flink.max-committed-checkpoint-id':'3'},'manifest-list':'%s'}"
                .replace('\'', '"')
                .formatted(
                    Instant.now().minus(Duration.ofDays(10)).toEpochMilli(),
                    base.currentSnapshot().manifestListLocation()));
    TableOperations operations = ((HasTableOperations) table.table()).operations();
    operations.commit(base, TableMetadata.buildFrom(base).addSnapshot(tenDaysOld).build());
    Path checkpoint = AgedTable.age(table.plant("data/checkpoint.parquet"), Duration.ofDays(12));
    Compact removal = table.orphanRemoval();

    assertThat(removesOnly(removal, orphan).warnings())
        .singleElement()
        .asString()
        .contains("the Flink job paused", "withWriterIdleTime()");
    removesOnly(removal.withWriterIdleTime(Duration.ofDays(11)));
    removesOnly(removal.withWriterIdleTime(Duration.ofDays(9)), checkpoint);
  }

  @Test
  void tableThatSharesItsFilesIsLeftAlone() throws IOException {
    table.table().updateProperties().set("gc.enabled", "false").commit();

    Done done = removesOnly(table.orphanRemoval().withTableOptions(Map.of("gc.enabled", "true")));

    assertThat(done.task(Job.REMOVE_ORPHANS).outcome()).isEqualTo(UpkeepOutcome.SKIPPED);
    assertThat(done.warnings()).singleElement().asString().contains("gc.enabled=false");
  }

  @Test
  void usersOwnFilesStayAndAreNamed() throws IOException {
    List<String> own =
        List.of(
            "README.md",
            "export.parquet",
            "backup/a.parquet",
            "data/notes.csv",
            "data/_temporary/a.parquet",
            "metadata/a.json");
    for (String path : own) {
      table.plant(path);
    }
    table.age();

    assertThat(removesOnly(table.orphanRemoval(), orphan).warnings())
        .singleElement()
        .asString()
        .contains(own);
  }

  @Test
  void encryptedTableIsSearchedWithItsKeys() throws IOException {
    table =
        new AgedTable(
            new TestCatalog(folder, folder, EncryptingCatalog.class)
                .create("t", EncryptingCatalog.TABLE_PROPERTIES));
    table.rows().add("a", DataFormat.PARQUET, 2);
    Path uncommitted = table.plant("data/a.parquet");
    table.age();

    removesOnly(table.orphanRemoval(), uncommitted);
  }

  @ParameterizedTest
  @ValueSource(strings = {"leads", "sightings", "trail"})
  void partOfTheSearchThatTheRunnerLosesDeletesNothing(String lost) throws IOException {
    stops(
        table.orphanRemoval(),
        (step, mail) -> {
          if (step == After.ROOTS_READ && lost.equals("leads")) {
            mail.leads.clear();
          } else if (step == After.MANIFESTS_READ && lost.equals("trail")) {
            mail.trails.remove(mail.trails.size() - 1);
          } else if (step == After.MANIFESTS_READ && lost.equals("sightings")) {
            // Without these, every file would look unreferenced.
            mail.sightings
                .values()
                .forEach(lane -> lane.replaceAll(IcebergOrphansTest::listedOnly));
          }
        },
        "lost or repeated");
  }

  private static Bytes listedOnly(Bytes batch) {
    Sightings seen = RecordCodec.decode(Sightings.class, batch);
    return RecordCodec.encode(
        new Sightings(Bytes.EMPTY, Bytes.EMPTY, seen.listed(), seen.suspects(), 0));
  }
}
