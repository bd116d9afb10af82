package dev.screed.paimon.upkeep;

import static org.assertj.core.api.Assertions.assertThat;

import dev.screed.config.Settings;
import dev.screed.paimon.PaimonTable;
import dev.screed.report.Report;
import dev.screed.report.Status;
import dev.screed.spi.TableSession;
import dev.screed.spi.UpkeepResult;
import dev.screed.spi.UpkeepTask;
import dev.screed.table.TableRef;
import dev.screed.testing.Runs;
import dev.screed.testing.Steps;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.paimon.Snapshot;
import org.apache.paimon.consumer.Consumer;
import org.apache.paimon.manifest.ManifestCommittable;
import org.apache.paimon.schema.SchemaChange;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.sink.BatchTableCommit;
import org.apache.paimon.table.sink.BatchTableWrite;
import org.apache.paimon.table.sink.BatchWriteBuilder;
import org.apache.paimon.table.sink.CommitMessage;
import org.apache.paimon.table.sink.StreamTableCommit;
import org.apache.paimon.table.sink.StreamTableWrite;
import org.apache.paimon.table.sink.StreamWriteBuilder;
import org.apache.paimon.table.sink.TableCommitImpl;
import org.apache.paimon.table.source.ScanMode;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PaimonExpiryTest {
  private static final String[] KEEP_THREE = {
    "snapshot.num-retained.min=3", "snapshot.num-retained.max=3"
  };

  @TempDir Path folder;

  @Test
  void whatRemainsOfABacklogOfAThousandReadsWhole() throws Exception {
    PaimonTable table =
        PaimonTable.create(
            folder,
            PaimonTable.Kind.UNAWARE,
            KEEP_THREE[0],
            KEEP_THREE[1],
            "file.format=avro",
            "manifest.compression=null",
            "manifest.merge-min-count=4");
    FileStoreTable loaded = table.load();
    for (int commit = 1; commit <= 1000; commit++) {
      overwriteOrAppend(table, loaded, commit % 4 == 1);
    }
    loaded.createTag("early", 10);
    loaded.createTag("fork", 502);
    loaded.createBranch("audit", "fork");
    table.onBranch("audit").append("a", 2);
    List<String> early = read(table.load("scan.tag-name=early"));
    List<String> audit = table.onBranch("audit").rows();
    List<String> before = read(table.load("scan.snapshot-id=999"));
    List<String> last = table.rows();

    Report report = Runs.expect(Status.COMPACTED, table.compact().withExpireSnapshots(true));

    assertThat(report.tables().get(0).expired().snapshots()).isEqualTo(998);
    assertThat(snapshotIds(table)).containsExactly(999L, 1000L, 1001L);
    assertThat(read(table.load("scan.snapshot-id=999"))).hasSize(3).isEqualTo(before);
    assertThat(read(table.load("scan.snapshot-id=1000"))).hasSize(4).isEqualTo(last);
    assertThat(table.rows()).isEqualTo(last);
    assertThat(read(table.load("scan.tag-name=early"))).hasSize(2).isEqualTo(early);
    assertThat(read(table.load("scan.tag-name=fork"))).hasSize(2);
    assertThat(table.onBranch("audit").rows()).hasSize(4).isEqualTo(audit);
    assertThat(report.warnings()).noneMatch(warning -> warning.contains("expire snapshots"));
  }

  @Test
  void withoutTheFlagNoSnapshotIsRemoved() throws Exception {
    PaimonTable table = withCommits(6);
    table.alter(SchemaChange.setOption("write-only", "false"));

    Runs.expect(Status.COMPACTED, table.compact());

    assertThat(snapshotIds(table)).hasSize(7);
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "changelog.num-retained.max=100"})
  void dryRunCountsWhatTheRunThenRemovesAndPartitionsStay(String option) throws Exception {
    PaimonTable table =
        PaimonTable.create(
            folder.resolve("db.db/t"),
            PaimonTable.Kind.FIXED_KEY,
            "snapshot.num-retained.min=1",
            "snapshot.num-retained.max=1",
            "snapshot.expire.limit=2",
            "partition.expiration-time=1d",
            "partition.expiration-check-interval=0s",
            option);
    for (int commit = 0; commit < 5; commit++) {
      table.append("2001-01-01", 3);
    }
    table.screed();
    List<String> rows = table.rows();
    Path catalog =
        Files.writeString(folder.resolve("catalog"), "format=paimon\nwarehouse=" + folder);
    TableRef named = TableRef.inCatalog(catalog.toString(), "db.t");
    Map<Path, Long> before = sizes();

    UpkeepResult planned = expire(named, table.settings().dryRun(true));
    assertThat(sizes()).isEqualTo(before);
    UpkeepResult done = expire(named, table.settings());

    before.keySet().removeAll(sizes().keySet());
    assertThat(done).isEqualTo(planned);
    assertThat(done.count()).isEqualTo(5);
    assertThat(done.files()).isEqualTo(before.size());
    assertThat(done.bytes()).isEqualTo(before.values().stream().mapToLong(size -> size).sum());
    assertThat(table.rows()).hasSize(15).isEqualTo(rows);
  }

  @Test
  void byPathTheSnapshotThatARestCatalogWouldKnowIsKept() throws Exception {
    PaimonTable table = withCommits(4);
    List<String> rows = table.rows();
    for (int run = 0; run < 4; run++) {
      table.screed(table.settings().rewriteAll(true));
    }

    UpkeepResult expiry = expire(table, table.settings());

    assertThat(snapshotIds(table)).containsExactly(4L, 5L, 6L, 7L, 8L);
    assertThat(read(table.load("scan.snapshot-id=4"))).hasSameSizeAs(rows);
    assertThat(expiry.warnings())
        .singleElement()
        .asString()
        .contains("Snapshot 4", "TableRef.inCatalog()");
  }

  @Test
  void whatAConsumerHasYetToReadIsKept() throws Exception {
    PaimonTable table = withCommits(8);
    table.load().consumerManager().resetConsumer("reader", new Consumer(3));

    expire(table, table.settings());

    assertThat(snapshotIds(table)).containsExactly(3L, 4L, 5L, 6L, 7L, 8L);
  }

  @Test
  void restartedStreamingWriterStillFindsItsLastCommit() throws Exception {
    PaimonTable table = withCommits(2);
    table.screed();
    StreamWriteBuilder stream = table.load().newStreamWriteBuilder().withCommitUser("ingest");
    List<CommitMessage> checkpoint;
    try (StreamTableWrite write = stream.newWrite();
        StreamTableCommit commit = stream.newCommit()) {
      write.write(table.newRows("a", 1).get(0));
      checkpoint = write.prepareCommit(true, 7);
      commit.commit(7, checkpoint);
    }
    for (int commit = 0; commit < 5; commit++) {
      table.append("a", 1);
    }

    UpkeepResult expiry = expire(table, table.settings());

    assertThat(snapshotIds(table)).startsWith(4L).hasSize(6);
    assertThat(expiry.warnings()).singleElement().asString().contains("Snapshot 4", "ingest");
    try (StreamTableCommit commit = stream.newCommit()) {
      assertThat(commit.filterAndCommit(Map.of(7L, checkpoint))).isZero();
    }
  }

  @Test
  void filesThatAnotherBranchReadsAreSparedThoughNoTagHoldsThem() throws Exception {
    PaimonTable table = withCommits(3);
    table.load().createTag("fork", 3);
    table.load().createBranch("audit", "fork");
    PaimonTable audit = table.onBranch("audit");
    audit.load().deleteTag("fork");
    List<String> rows = table.rows();
    audit.screed(audit.settings().branch("audit"));
    for (int commit = 0; commit < 4; commit++) {
      audit.append("b", 1);
    }

    assertThat(expire(audit, audit.settings().branch("audit")).count()).isEqualTo(3);

    assertThat(snapshotIds(table)).containsExactly(1L, 2L, 3L);
    assertThat(table.rows()).isEqualTo(rows);
    assertThat(audit.rows()).hasSize(7);
  }

  @Test
  void changelogThatAnotherBranchStillStreamsIsSpared() throws Exception {
    PaimonTable table =
        PaimonTable.create(
            folder,
            PaimonTable.Kind.FIXED_KEY,
            "changelog-producer=input",
            "snapshot.num-retained.min=1",
            "snapshot.num-retained.max=1");
    table.append("a", 1);
    table.append("a", 2);
    table.load().createTag("fork", 2);
    table.load().createBranch("audit", "fork");
    PaimonTable audit = table.onBranch("audit");
    audit.append("b", 1);

    assertThat(expire(audit, audit.settings().branch("audit")).count()).isOne();

    FileStoreTable main = table.load();
    assertThat(
            PaimonTable.read(
                main,
                main.newSnapshotReader()
                    .withSnapshot(2)
                    .withMode(ScanMode.CHANGELOG)
                    .read()
                    .splits()))
        .hasSize(2);
  }

  @Test
  void automaticTagsAreCreatedBeforeTheirSnapshotsExpire() throws Exception {
    PaimonTable table = withAWatermarkForEachOfFourDays("tag.num-retained-max=3");
    Map<Path, Long> before = sizes();

    expire(table, table.settings().dryRun(true));
    assertThat(sizes()).isEqualTo(before);
    expire(table, table.settings());

    assertThat(snapshotIds(table)).containsExactly(4L);
    assertThat(table.load().tagManager().allTagNames())
        .containsExactlyInAnyOrder("1970-01-02", "1970-01-03", "1970-01-04");
    assertThat(read(table.load("scan.tag-name=1970-01-02"))).hasSize(2);
  }

  @Test
  void nothingExpiresByPathIfTheMetastoreMustLearnOfTheTags() throws Exception {
    PaimonTable table = withAWatermarkForEachOfFourDays("metastore.tag-to-partition=day");

    assertThat(expire(table, table.settings()).warnings().toString())
        .contains("TableRef.inCatalog(FILE, db.name)");

    assertThat(snapshotIds(table)).hasSize(4);
    assertThat(table.load().tagManager().tagCount()).isZero();
  }

  private PaimonTable withAWatermarkForEachOfFourDays(String option) throws Exception {
    PaimonTable table =
        PaimonTable.create(
            folder,
            PaimonTable.Kind.UNAWARE,
            "tag.automatic-creation=watermark",
            "snapshot.num-retained.min=1",
            "snapshot.num-retained.max=1",
            option);
    for (int day = 1; day <= 4; day++) {
      var changes = new ManifestCommittable(Long.MAX_VALUE, Duration.ofDays(day).toMillis());
      try (BatchTableWrite write = table.load().newBatchWriteBuilder().newWrite();
          TableCommitImpl commit = table.load().newCommit("batch" + day)) {
        write.write(table.newRows("a", 1).get(0));
        write.prepareCommit().forEach(changes::addFileCommittable);
        commit.commit(changes);
      }
    }
    return table;
  }

  private PaimonTable withCommits(int commits) throws Exception {
    PaimonTable table = PaimonTable.create(folder, PaimonTable.Kind.UNAWARE, KEEP_THREE);
    for (int commit = 0; commit < commits; commit++) {
      table.append("a", 1);
    }
    return table;
  }

  private static void overwriteOrAppend(PaimonTable table, FileStoreTable loaded, boolean overwrite)
      throws Exception {
    BatchWriteBuilder builder = loaded.newBatchWriteBuilder();
    try (BatchTableWrite write = builder.newWrite();
        BatchTableCommit commit = (overwrite ? builder.withOverwrite() : builder).newCommit()) {
      write.write(table.newRows("a", 1).get(0));
      commit.commit(write.prepareCommit());
    }
  }

  private static UpkeepResult expire(PaimonTable table, Settings.Builder settings)
      throws IOException {
    return expire(table.ref(), settings);
  }

  private static UpkeepResult expire(TableRef table, Settings.Builder settings) throws IOException {
    try (TableSession session = new Steps(table, settings).connect()) {
      for (UpkeepTask task : session.upkeep()) {
        if (task.job() == UpkeepTask.Job.CREATE_TAGS) {
          task.work().run();
        }
      }
      return session.upkeep(UpkeepTask.Job.EXPIRE_SNAPSHOTS).run();
    }
  }

  private static List<String> read(FileStoreTable table) throws Exception {
    return PaimonTable.read(table, table.newReadBuilder().newScan().plan().splits()).stream()
        .sorted()
        .toList();
  }

  private static List<Long> snapshotIds(PaimonTable table) throws IOException {
    return table.load().snapshotManager().safelyGetAllSnapshots().stream()
        .map(Snapshot::id)
        .sorted()
        .toList();
  }

  private Map<Path, Long> sizes() throws IOException {
    try (Stream<Path> files = Files.walk(folder)) {
      return files
          .filter(Files::isRegularFile)
          .collect(Collectors.toMap(file -> file, file -> file.toFile().length()));
    }
  }
}
