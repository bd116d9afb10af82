package dev.screed.paimon.upkeep;

import static dev.screed.paimon.upkeep.WarehouseTable.KEEP_ONE;
import static dev.screed.paimon.upkeep.WarehouseTable.succeeding;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.screed.config.Settings;
import dev.screed.engine.InlineUpkeep;
import dev.screed.paimon.PaimonTable;
import dev.screed.paimon.PaimonTable.Kind;
import dev.screed.report.Report;
import dev.screed.report.Status;
import dev.screed.report.UpkeepOutcome;
import dev.screed.spi.TableSession;
import dev.screed.spi.UpkeepResult;
import dev.screed.spi.UpkeepTask.Job;
import dev.screed.table.Mode;
import dev.screed.table.Refusal;
import dev.screed.table.TableRef;
import dev.screed.testing.Runs;
import dev.screed.testing.Steps;
import dev.screed.transforms.Compact;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.paimon.Snapshot;
import org.apache.paimon.consumer.Consumer;
import org.apache.paimon.iceberg.metadata.IcebergMetadata;
import org.apache.paimon.manifest.ManifestCommittable;
import org.apache.paimon.manifest.ManifestFileMeta;
import org.apache.paimon.schema.SchemaChange;
import org.apache.paimon.table.sink.CommitCallback;
import org.apache.paimon.utils.SnapshotManager;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class PaimonTasksTest {
  private static final String BY_VALUES = "partition.expiration-time=30d";
  private static final String BY_UPDATES = "partition.expiration-strategy=update-time";

  /** A launcher's zones, of which at least one is far from this process's own. */
  private static final ZoneId EAST = ZoneOffset.ofHours(18);

  private static final ZoneId WEST = ZoneOffset.ofHours(-18);

  @TempDir Path folder;

  @Test
  void tasksAreThoseThatTheTableIsSetUpForInPaimonsOrder() throws Exception {
    WarehouseTable lake = WarehouseTable.create(folder, Kind.UNAWARE);
    lake.table().append("a", 1);
    lake.load().createTag("forever");
    assertThat(lake.maintain().table().upkeep())
        .map(Report.UpkeepRow::task)
        .containsExactly("rewrite-manifests", "expire-snapshots", "remove-orphans");

    lake.load().createTag("brief", Duration.ofDays(1));
    lake.table()
        .alter(
            SchemaChange.setOption("partition.expiration-time", "7d"),
            SchemaChange.setOption("tag.automatic-creation", "watermark"),
            SchemaChange.setOption("changelog.time-retained", "7d"),
            SchemaChange.setOption("consumer.expiration-time", "7d"));
    assertThat(lake.maintain().table().upkeep())
        .map(Report.UpkeepRow::task)
        .containsExactly(
            "create-tags",
            "expire-tags",
            "expire-partitions",
            "expire-consumers",
            "rewrite-manifests",
            "expire-snapshots",
            "expire-changelogs",
            "remove-orphans");
  }

  @Test
  void partitionsExpireBeforeTheCompactionAndAreNamed() throws Exception {
    WarehouseTable lake =
        withPartitions(
            BY_VALUES, "2001-01-01", "2001-01-01", "2999-01-01", "2999-01-01", "undated");

    Report report =
        Runs.expect(
            Status.COMPACTED, Compact.tables(lake.ref()).withMaintain(true).withRewriteAll(true));

    Report.UpkeepRow row = report.tables().get(0).upkeep().get(0);
    assertThat(row.names()).containsExactly("part=2001-01-01");
    assertThat(row.timeZone()).isEqualTo(ZoneId.systemDefault().getId());
    assertThat(lake.partitions()).containsExactly("2999-01-01", "undated");
    assertThat(lake.rows()).hasSize(3);
    SnapshotManager snapshots = lake.load().snapshotManager();
    assertThat(snapshots.snapshot(6).commitKind()).isEqualTo(Snapshot.CommitKind.OVERWRITE);
    assertThat(LongStream.of(6, 7, 8).mapToObj(snapshots::snapshot))
        .allMatch(own -> own.commitUser().startsWith("screed-" + report.runId()));
    assertThat(report.tables().get(0).committedSnapshotIds())
        .containsExactlyInAnyOrder("6", "7", "8");
  }

  @Test
  void defaultLimitOfPartitionsOnlyDividesTheWork() throws Exception {
    WarehouseTable lake = withPartitions(BY_VALUES + " file.format=avro", "2999-01-01");
    PaimonTable.write(
        lake.load(),
        IntStream.range(0, 101)
            .mapToObj(day -> lake.table().newRows(LocalDate.ofEpochDay(day).toString(), 1).get(0))
            .toList());

    UpkeepResult result = run(lake.ref(), Job.EXPIRE_PARTITIONS, ZoneOffset.UTC);

    assertThat(result.names()).hasSize(101);
    assertThat(result.snapshotIds()).containsExactly("3", "4");
    assertThat(lake.partitions()).containsExactly("2999-01-01");
  }

  @Test
  void limitThatTheTableStatesCapsARunHoweverOftenItsTaskIsTried() throws Exception {
    WarehouseTable lake =
        withPartitions(
            BY_VALUES + " partition.expiration-max-num=2 partition.expiration-batch-size=1",
            "2001-01-03",
            "2001-01-02",
            "2001-01-01");
    Steps run = new Steps(lake.ref(), Settings.builder().mode(Mode.NONE).maintain(true));

    for (int attempt = 0; attempt < 2; attempt++) {
      try (TableSession session = run.connect()) {
        UpkeepResult result = session.upkeep(Job.EXPIRE_PARTITIONS).run();
        assertThat(result.names()).containsExactly("part=2001-01-01", "part=2001-01-02");
        assertThat(result.snapshotIds()).containsExactly("4", "5");
        assertThat(result.warnings())
            .singleElement()
            .asString()
            .contains("1 of them", "partition.expiration-max-num");
      }
    }
    assertThat(lake.partitions()).containsExactly("2001-01-03");
  }

  @Test
  void partitionsStayByPathIfTheMetastoreMustLearnOfIt() throws Exception {
    WarehouseTable lake =
        withPartitions(BY_VALUES + " metastore.partitioned-table=true", "2001-01-01");

    UpkeepResult byPath = run(lake.table().ref(), Job.EXPIRE_PARTITIONS, ZoneOffset.UTC);
    assertThat(byPath.leftOut()).isTrue();
    assertThat(byPath.warnings().toString()).contains("TableRef.inCatalog(FILE, db.name)");
    assertThat(lake.partitions()).hasSize(1);

    run(lake.ref(), Job.EXPIRE_PARTITIONS, ZoneOffset.UTC);
    assertThat(lake.partitions()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"partition.expiration-strategy=values-time", BY_UPDATES})
  void partitionsAreJudgedInTheLaunchersZone(String strategy) throws Exception {
    String now =
        LocalDateTime.now(ZoneId.systemDefault())
            .format(DateTimeFormatter.ofPattern("yyyy-MM-dd HH:mm:ss", Locale.ROOT));
    WarehouseTable lake = withPartitions("partition.expiration-time=1h " + strategy, now);

    assertThat(run(lake.ref(), Job.EXPIRE_PARTITIONS, WEST).names()).isEmpty();
    UpkeepResult later = run(lake.ref(), Job.EXPIRE_PARTITIONS, EAST);

    assertThat(later.names()).containsExactly("part=" + now);
    assertThat(later.timeZone()).isEqualTo("+18:00");
    assertThat(lake.partitions()).isEmpty();
  }

  /** Paimon makes a table's callbacks just before it commits. This one writes a row then, once. */
  public static final class LateWriter implements CommitCallback {
    public LateWriter(String folder) throws Exception {
      PaimonTable table = new PaimonTable(Path.of(folder));
      if (table.rows().size() == 2) {
        // The partition is young again in any zone.
        Settings east =
            Settings.builder().rewriteAll(true).build().startingNow().toBuilder()
                .timeZone(EAST)
                .build();
        table.alter(SchemaChange.removeOption("commit.callbacks"));
        table.append("revived", 1);
        Steps steps = new Steps(table.ref(), east);
        steps.commit(
            steps.rewrite().stream()
                .filter(group -> group.group().partition().contains("revived"))
                .toList());
      }
    }

    @Override
    public void call(Context commit) {}

    @Override
    public void retry(ManifestCommittable commit) {}

    @Override
    public void close() {}
  }

  @Test
  void partitionThatIsWrittenAfterItWasPickedKeepsItsRows() throws Exception {
    WarehouseTable lake =
        withPartitions("partition.expiration-time=1h " + BY_UPDATES, "idle", "revived");
    String writer = LateWriter.class.getName();
    lake.table()
        .alter(
            SchemaChange.setOption("commit.callbacks", writer),
            SchemaChange.setOption(
                "commit.callback." + writer + ".param", lake.table().folder().toString()));

    assertThat(run(lake.ref(), Job.EXPIRE_PARTITIONS, EAST).names()).containsExactly("part=idle");

    assertThat(lake.rows()).hasSize(2).allMatch(row -> row.contains("revived"));
  }

  @Test
  void compactedFilesAreDatedInTheLaunchersZone() throws Exception {
    WarehouseTable lake = withPartitions("partition.expiration-time=1h " + BY_UPDATES, "a", "a");
    Settings settings =
        Settings.builder().rewriteAll(true).build().startingNow().toBuilder()
            .timeZone(EAST)
            .build();
    Steps steps = new Steps(lake.ref(), settings);
    steps.commit(steps.rewrite());

    assertThat(lake.table().entries()).hasSize(1);
    assertThat(run(lake.ref(), Job.EXPIRE_PARTITIONS, EAST).names()).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({"'', +18:00", "sink.process-time-zone=-18:00, -18:00"})
  void tagsAreNamedInTheLaunchersZoneUnlessTheTableHasItsOwn(String option, String zone)
      throws Exception {
    WarehouseTable lake =
        withPartitions(
            "tag.automatic-creation=process-time tag.creation-period=hourly"
                + " tag.default-time-retained=1h "
                + option,
            "a");
    LocalDateTime committed =
        LocalDateTime.ofInstant(
            Instant.ofEpochMilli(lake.table().latest().timeMillis()), ZoneId.of(zone));
    String name =
        committed.minusHours(1).format(DateTimeFormatter.ofPattern("yyyy-MM-dd HH", Locale.ROOT));

    UpkeepResult created = run(lake.ref(), Job.CREATE_TAGS, EAST);

    assertThat(created.names()).containsExactly(name);
    assertThat(created.timeZone()).isEqualTo(zone);
    assertThat(run(lake.ref(), Job.EXPIRE_TAGS, EAST).names()).isEmpty();
    assertThat(lake.rows("scan.tag-name=" + name)).hasSize(1);
  }

  @Test
  void tagWithItsOwnRetentionExpiresInTheLaunchersZoneWithItsFiles() throws Exception {
    WarehouseTable lake = withPartitions(KEEP_ONE, "a");
    lake.tag("brief", LocalDateTime.now(ZoneOffset.UTC), Duration.ofHours(17));
    Path tagged = lake.table().liveFiles().get(0).path();
    lake.overwrite("a");
    run(lake.ref(), Job.EXPIRE_SNAPSHOTS, WEST);

    assertThat(run(lake.ref(), Job.EXPIRE_TAGS, WEST).names()).isEmpty();
    assertThat(tagged).exists();
    assertThat(run(lake.ref(), Job.EXPIRE_TAGS, EAST).names()).containsExactly("brief");

    assertThat(tagged).doesNotExist();
    assertThat(lake.rows()).hasSize(1);
  }

  @Test
  void withoutACatalogThatMustLearnOfTagsNoneIsMadeOrExpired() throws Exception {
    WarehouseTable lake =
        WarehouseTable.create(
            folder,
            Kind.UNAWARE,
            KEEP_ONE,
            "tag.automatic-creation=watermark metastore.tag-to-partition=day");
    lake.commitAtWatermark("a", 1);
    lake.tag("due", LocalDateTime.of(2001, 1, 1, 0, 0), Duration.ofDays(1));
    lake.commitAtWatermark("a", 2);

    InlineUpkeep.Done done =
        succeeding(lake.table().compact().withMode(Mode.NONE).withMaintain(true));

    assertThat(Stream.of(Job.CREATE_TAGS, Job.EXPIRE_TAGS, Job.EXPIRE_SNAPSHOTS))
        .allMatch(job -> done.task(job).outcome() == UpkeepOutcome.SKIPPED);
    assertThat(lake.load().tagManager().allTagNames()).containsExactly("due");
  }

  @Test
  void idleConsumerExpiresInAnyZoneAndNoLongerHoldsSnapshots() throws Exception {
    WarehouseTable lake = withPartitions(KEEP_ONE + " consumer.expiration-time=1h", "a", "a", "a");
    lake.load().consumerManager().resetConsumer("idle", new Consumer(1));
    lake.age();
    lake.load().consumerManager().resetConsumer("busy", new Consumer(2));

    assertThat(run(lake.ref(), Job.EXPIRE_CONSUMERS, EAST).names()).containsExactly("idle");
    lake.maintain();

    assertThat(lake.load().consumerManager().listAllIds()).containsExactly("busy");
    assertThat(lake.snapshotIds()).startsWith(2L);
  }

  @Test
  void manifestsAreMergedOnceAndThenLeft() throws Exception {
    WarehouseTable lake = withPartitions("", "a");
    Compact rewrite = lake.upkeep().withRewriteManifests(true);
    assertThat(succeeding(rewrite).task(Job.REWRITE_MANIFESTS).outcome())
        .isEqualTo(UpkeepOutcome.NOTHING_TO_DO);
    lake.table().append("b", 1);
    lake.overwrite("a");
    List<String> rows = lake.rows();

    InlineUpkeep.Done done = succeeding(rewrite);

    List<ManifestFileMeta> merged =
        lake.load().store().manifestListFactory().create().readDataManifests(lake.table().latest());
    assertThat(merged).singleElement().matches(manifest -> manifest.numDeletedFiles() == 0);
    assertThat(done.task(Job.REWRITE_MANIFESTS))
        .extracting("count", "files", "bytes")
        .containsExactly(3L, 1L, merged.get(0).fileSize());
    assertThat(done.table().committedSnapshotIds()).containsExactly("4");
    assertThat(lake.rows()).isEqualTo(rows);
    Set<String> files = lake.files();
    succeeding(rewrite);
    assertThat(lake.files()).isEqualTo(files);
  }

  @Test
  void icebergViewFollowsTheUpkeepsCommitsAndSoHoldsNothingBack() throws Exception {
    WarehouseTable lake =
        withPartitions(
            BY_VALUES
                + " snapshot.num-retained.min=2 snapshot.num-retained.max=2"
                + " metadata.iceberg.storage=table-location",
            "2001-01-01",
            "2999-01-01",
            "2999-01-02");
    String uuid = viewOf(lake, 3).tableUuid();

    lake.rehearseAndMaintain(lake.upkeep());

    assertThat(lake.snapshotIds()).containsExactly(4L, 5L);
    assertThat(viewOf(lake, 5).tableUuid()).isEqualTo(uuid);
    var shown = new org.apache.iceberg.hadoop.HadoopTables().load(lake.table().folder().toString());
    try (var tasks = shown.newScan().planFiles()) {
      assertThat(tasks)
          .map(task -> Path.of(task.file().location()))
          .containsExactlyInAnyOrderElementsOf(
              lake.table().liveFiles().stream().map(file -> file.path()).toList());
    }
  }

  @Test
  void dryRunTellsNoCallback() throws Exception {
    WarehouseTable lake =
        WarehouseTable.create(folder, Kind.UNAWARE, BY_VALUES, "tag.automatic-creation=watermark");
    lake.commitAtWatermark("2001-01-01", 1);
    lake.table()
        .alter(
            SchemaChange.setOption("commit.callbacks", "no.such.Callback"),
            SchemaChange.setOption("tag.callbacks", "no.such.Callback"));
    Compact maintain = lake.upkeep().withMaintain(true);

    InlineUpkeep.Done planned = succeeding(maintain.withDryRun(true));
    InlineUpkeep.Done done = InlineUpkeep.of(maintain);

    for (Job job : List.of(Job.CREATE_TAGS, Job.EXPIRE_PARTITIONS)) {
      assertThat(planned.task(job).count()).isOne();
      assertThat(done.task(job).error()).contains("no.such.Callback");
    }
  }

  @Test
  void idleWriterHoldsNothingBackAndTheOtherHoldsStay() throws Exception {
    WarehouseTable lake = withPartitions(KEEP_ONE, "a");
    lake.stream("retired", Duration.ofDays(10));
    lake.stream("paused", Duration.ofDays(2));
    lake.table().append("a", 1);
    lake.stream("last", Duration.ofDays(2));
    lake.table().screed(lake.table().settings().rewriteAll(true));
    Compact byPath = lake.table().compact().withMode(Mode.NONE).withExpireSnapshots(true);

    assertThat(succeeding(byPath).warnings()).singleElement().asString().contains("retired");
    assertThat(lake.snapshotIds()).startsWith(2L);
    assertThat(succeeding(byPath.withWriterIdleTime(Duration.ofDays(5))).warnings())
        .singleElement()
        .asString()
        .contains("paused");
    assertThat(lake.snapshotIds()).startsWith(3L);
    assertThat(succeeding(byPath.withWriterIdleTime(Duration.ofDays(1))).warnings())
        .singleElement()
        .asString()
        .contains("REST catalog");
    assertThat(lake.snapshotIds()).containsExactly(5L, 6L);
  }

  @Test
  void upkeepOfABranchLeavesWhatMainReads() throws Exception {
    WarehouseTable lake =
        withPartitions(KEEP_ONE + " " + BY_VALUES + " changelog.num-retained.max=2", "2001-01-01");
    lake.load().createTag("fork");
    lake.load().createBranch("audit", "fork");
    PaimonTable audit = lake.table().onBranch("audit");
    audit.load().deleteTag("fork");
    lake.load().deleteTag("fork");
    audit.append("2999-01-01", 1);
    lake.age();

    InlineUpkeep.Done done = lake.rehearseAndMaintain(lake.upkeep().withBranch("audit"));

    assertThat(done.task(Job.EXPIRE_CHANGELOGS).count()).isPositive();
    assertThat(audit.rows()).singleElement().asString().contains("2999-01-01");
    assertThat(lake.rows()).singleElement().asString().contains("2001-01-01");
  }

  @ParameterizedTest
  @CsvSource({
    "FIXED_KEY, write-only=false deletion-vectors.enabled=true",
    "UNAWARE, file.format=csv file.compression=none"
  })
  void whatForbidsOnlyARewriteDoesNotForbidUpkeep(Kind kind, String options) throws Exception {
    WarehouseTable lake = WarehouseTable.create(folder, kind, options);
    PaimonTable.write(lake.load("write-only=true"), lake.table().newRows("a", 1));
    PaimonTable.write(lake.load("write-only=true"), lake.table().newRows("a", 1));

    assertThatThrownBy(() -> new Steps(lake.ref(), Settings.builder())).isInstanceOf(Refusal.class);
    assertThat(lake.maintain().task(Job.REWRITE_MANIFESTS).count()).isEqualTo(2);
  }

  @Test
  void kindThatIsRefusedIsRefusedUpkeepToo() throws Exception {
    WarehouseTable lake =
        WarehouseTable.create(folder, Kind.FIXED_KEY, "sequence.snapshot-ordering=true");

    assertThatThrownBy(
            () -> new Steps(lake.ref(), Settings.builder().mode(Mode.NONE).maintain(true)))
        .isInstanceOf(Refusal.class)
        .hasMessageContaining("snapshot-ordering");
  }

  private WarehouseTable withPartitions(String options, String... partitions) throws Exception {
    WarehouseTable lake = WarehouseTable.create(folder, Kind.UNAWARE, options);
    for (String partition : partitions) {
      lake.table().append(partition, 1);
    }
    return lake;
  }

  private static IcebergMetadata viewOf(WarehouseTable lake, int version) throws IOException {
    return IcebergMetadata.fromJson(
        Files.readString(lake.at("metadata/v" + version + ".metadata.json")));
  }

  /** One task, on a worker whose launcher is in that zone. */
  private static UpkeepResult run(TableRef table, Job job, ZoneId launcher) throws IOException {
    Settings settings =
        Settings.builder().mode(Mode.NONE).maintain(true).build().startingNow().toBuilder()
            .timeZone(launcher)
            .build();
    try (TableSession session = new Steps(table, settings).connect()) {
      return session.upkeep(job).run();
    }
  }
}
