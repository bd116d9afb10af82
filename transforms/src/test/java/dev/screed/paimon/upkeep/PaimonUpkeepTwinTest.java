package dev.screed.paimon.upkeep;

import static dev.screed.paimon.upkeep.WarehouseTable.KEEP_ONE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.screed.engine.InlineUpkeep;
import dev.screed.paimon.PaimonTable;
import dev.screed.paimon.PaimonTable.Kind;
import dev.screed.report.UpkeepOutcome;
import dev.screed.spi.UpkeepTask.Job;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.UUID;
import org.apache.paimon.consumer.Consumer;
import org.apache.paimon.operation.LocalOrphanFilesClean;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.sink.BatchTableCommit;
import org.apache.paimon.table.source.ScanMode;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** One copy of a table is maintained by Screed, after a dry run, and the other by Paimon. */
class PaimonUpkeepTwinTest {
  private static final String EVERYTHING =
      "snapshot.num-retained.min=1 partition.expiration-time=30d"
          + " partition.expiration-check-interval=0s consumer.expiration-time=1d"
          + " tag.automatic-creation=watermark tag.num-retained-max=2 manifest.merge-min-count=4"
          + " snapshot.expire.limit=3 file.format=avro";

  private static final LocalDateTime LONG_AGO = LocalDateTime.of(2001, 1, 1, 0, 0);

  @TempDir Path folder;

  @ParameterizedTest
  @CsvSource({
    "1, UNAWARE, snapshot.num-retained.max=1",
    "2, UNAWARE, snapshot.num-retained.max=4 manifest.sidecar.enabled=true"
        + " file-index.bloom-filter.columns=id file-index.in-manifest-threshold=1b",
    "3, FIXED_KEY, snapshot.num-retained.max=2 changelog-producer=input data-file.prefix=rows-"
        + " changelog-file.prefix=log-",
    "4, FIXED_KEY, snapshot.num-retained.max=1 changelog-producer=input"
        + " changelog.num-retained.max=5",
    "5, DYNAMIC_KEY, snapshot.num-retained.max=3 data-file.path-directory=data/here",
    "6, DYNAMIC_KEY, snapshot.num-retained.max=1 index-file-in-data-file-dir=true"
        + " manifest-sort.enabled=true",
    "7, BUCKETED, snapshot.num-retained.max=2 changelog.num-retained.max=4"
        + " tag.create-success-file=true"
  })
  void leavesTheFilesThatPaimonLeaves(int seed, Kind kind, String options) throws Exception {
    WarehouseTable ours = WarehouseTable.create(folder.resolve("ours"), kind, EVERYTHING, options);
    live(ours, new Random(seed));
    ours.age();
    WarehouseTable theirs = ours.copyTo(folder.resolve("theirs"));
    Set<String> before = ours.files();

    InlineUpkeep.Done done = ours.rehearseAndMaintain(ours.upkeep());
    maintainWithPaimon(theirs);

    assertThat(done.table().upkeep())
        .allSatisfy(row -> assertThat(row.outcome()).as(row.task()).isEqualTo(UpkeepOutcome.DONE));
    assertThat(comparable(ours, before)).containsExactlyElementsOf(comparable(theirs, before));
    assertThat(ours.rows()).isNotEmpty().isEqualTo(theirs.rows());
    for (String tag : theirs.load().tagManager().allTagNames()) {
      assertThat(ours.rows("scan.tag-name=" + tag)).isEqualTo(theirs.rows("scan.tag-name=" + tag));
    }
    assertThat(ours.maintain().table().upkeep())
        .allSatisfy(
            row -> assertThat(row.outcome()).as(row.task()).isEqualTo(UpkeepOutcome.NOTHING_TO_DO));
  }

  @Test
  void keepsTheFilesOfABranchWhoseTagExpiresWhichPaimonDeletes() throws Exception {
    WarehouseTable ours = WarehouseTable.create(folder.resolve("ours"), Kind.UNAWARE, KEEP_ONE);
    ours.table().append("a", 3);
    ours.tag("fork", LONG_AGO, Duration.ofDays(1));
    ours.load().createBranch("audit", "fork");
    List<String> audit = ours.rows();
    ours.overwrite("a");
    ours.load().newExpireSnapshots().config(ours.load().coreOptions().expireConfig()).expire();
    ours.age();
    WarehouseTable theirs = ours.copyTo(folder.resolve("theirs"));
    Path shared =
        ours.table().folder().relativize(ours.table().onBranch("audit").liveFiles().get(0).path());

    assertThat(ours.rehearseAndMaintain(ours.upkeep()).task(Job.EXPIRE_TAGS).names())
        .containsExactly("fork");
    commitNothing(theirs);

    assertThat(theirs.at(shared.toString())).doesNotExist();
    assertThat(ours.table().onBranch("audit").rows()).isEqualTo(audit);
  }

  @Test
  void keepsTheChangelogOfAnExpiredTagWhichPaimonDeletes() throws Exception {
    WarehouseTable ours =
        WarehouseTable.create(
            folder.resolve("ours"), Kind.UNAWARE, KEEP_ONE, "changelog.num-retained.max=20");
    ours.table().append("a", 3);
    ours.tag("first", LONG_AGO, Duration.ofDays(1));
    String delta = "manifest/" + ours.table().latest().deltaManifestList();
    ours.overwrite("a");
    ours.overwrite("a");
    ours.load().newExpireSnapshots().config(ours.load().coreOptions().expireConfig()).expire();
    ours.age();
    WarehouseTable theirs = ours.copyTo(folder.resolve("theirs"));

    ours.rehearseAndMaintain(ours.upkeep());
    commitNothing(theirs);

    assertThat(theirs.at(delta)).doesNotExist();
    FileStoreTable table = ours.load();
    var splits =
        table
            .newSnapshotReader()
            .withSnapshot(table.changelogManager().changelog(1))
            .withMode(ScanMode.DELTA)
            .read()
            .splits();
    assertThat(PaimonTable.read(table, splits)).hasSize(3);
    // What Paimon has left of that changelog does not stand in the way.
    theirs.maintain();
  }

  /** Appends, overwrites and compactions, and something to do for every task. */
  private static void live(WarehouseTable table, Random random) throws Exception {
    table.commitAtWatermark("2001-01-01", 1);
    table.tag("due", LONG_AGO, Duration.ofDays(1));
    for (int day = 2; day < 10; day++) {
      String partition = List.of("2001-01-02", "2999-01-01", "2999-01-02").get(random.nextInt(3));
      table.commitAtWatermark(partition, day / 2);
      switch (random.nextInt(4)) {
        case 0 -> table.overwrite(partition);
        case 1 -> table.table().screed(table.table().settings().rewriteAll(true));
        case 2 -> table.load().createTag("kept" + day);
        default -> table.abandonWrite(partition);
      }
    }
    table.commitAtWatermark("2999-01-01", 5);
    table.abandonWrite("2999-01-03");
    table.plant("snapshot/.snapshot-3.%s.tmp".formatted(UUID.randomUUID()));
    table.load().consumerManager().resetConsumer("gone", new Consumer(2));
  }

  private static void maintainWithPaimon(WarehouseTable table) throws Exception {
    commitNothing(table);
    try (BatchTableCommit commit = table.load().newBatchWriteBuilder().newCommit()) {
      commit.compactManifests();
    }
    commitNothing(table);
    long cutoff = Instant.now().minus(Duration.ofDays(3)).toEpochMilli();
    new LocalOrphanFilesClean(table.load(), cutoff).clean();
  }

  /** The commit of a writer that is not write-only, which does the table's upkeep. */
  private static void commitNothing(WarehouseTable table) throws Exception {
    FileStoreTable writer = table.load("write-only=false", "snapshot.expire.limit=1000");
    try (BatchTableCommit commit = writer.newBatchWriteBuilder().newCommit()) {
      commit.commit(List.of());
    }
  }

  /** New files have random names. */
  private static List<String> comparable(WarehouseTable table, Set<String> old) throws IOException {
    return table.files().stream()
        .map(file -> old.contains(file) ? file : file.replaceAll("[-0-9a-f]{36}-\\d+", "new"))
        .sorted()
        .toList();
  }
}
