package dev.screed.iceberg.upkeep;

import static org.assertj.core.api.Assertions.assertThat;

import dev.screed.engine.InlineUpkeep;
import dev.screed.engine.InlineUpkeep.Done;
import dev.screed.iceberg.TestTable;
import dev.screed.report.Report;
import dev.screed.report.Status;
import dev.screed.report.UpkeepOutcome;
import dev.screed.spi.UpkeepTask.Job;
import dev.screed.table.DataFormat;
import dev.screed.testing.Folders;
import dev.screed.testing.Runs;
import dev.screed.transforms.Compact;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.PartitionStatisticsFile;
import org.apache.iceberg.PartitionStatsHandler;
import org.apache.iceberg.Snapshot;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** All of an Iceberg table's upkeep in one run. */
class IcebergMaintenanceTest {
  @TempDir Path folder;

  /** A table on which every task has work. */
  private AgedTable neglected(Map<String, String> more) throws IOException {
    Map<String, String> properties = new HashMap<>(more);
    properties.put("history.expire.max-snapshot-age-ms", "1");
    properties.put("write.metadata.previous-versions-max", "6");
    AgedTable table = AgedTable.create(folder, properties);
    long second = table.table().currentSnapshot().snapshotId();
    DataFile removed = table.rows().add("c", DataFormat.AVRO, 2);
    long third = table.table().currentSnapshot().snapshotId();
    table
        .table()
        .manageSnapshots()
        .createTag("kept", second)
        .createTag("aged", third)
        .setMaxRefAgeMs("aged", 1)
        .createBranch("old", third)
        .setMaxRefAgeMs("old", 1)
        .commit();
    table
        .table()
        .updatePartitionStatistics()
        .setPartitionStatistics(PartitionStatsHandler.computeAndWriteStatsFile(table.table()))
        .commit();
    table.rows().deleteIds(removed, 4);
    table.table().newDelete().deleteFile(removed).commit();
    table.rows().add("a", DataFormat.AVRO, 2);
    table.plant("data/orphan.parquet");
    table.age();
    return table;
  }

  private static Compact maintain(AgedTable table) {
    return table.upkeep().withMaintain(true);
  }

  @Test
  void oneRunLeavesOnlyWhatTheTablesSettingsKeep() throws IOException {
    AgedTable table = neglected(Map.of());
    List<String> rows = table.rows().rows();

    Report.TableRow row =
        Runs.expect(Status.COMPACTED, table.rows().compact().withMaintain(true)).tables().get(0);

    assertThat(row.upkeep())
        .filteredOn(task -> task.task().equals("expire-refs"))
        .flatMap(Report.UpkeepRow::names)
        .containsExactly("aged", "old");
    assertThat(table.table().refs()).containsOnlyKeys("main", "kept");
    assertThat(table.rows().snapshots()).isEqualTo(2);
    assertThat(table.rows().deleteFiles()).isZero();
    assertThat(table.table().currentSnapshot().dataManifests(table.table().io())).hasSize(1);
    assertThat(table.table().partitionStatisticsFiles())
        .map(PartitionStatisticsFile::snapshotId)
        .containsExactly(table.table().currentSnapshot().snapshotId());
    assertThat(table.files()).isEqualTo(table.needed());
    assertThat(table.rows().rows()).isEqualTo(rows);
    assertThat(InlineUpkeep.of(maintain(table)).table().status()).isEqualTo(Status.NOTHING_TO_DO);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void realRunRemovesJustWhatTheDryRunLists(boolean deleteAfterCommit) throws IOException {
    AgedTable table = neglected(Map.of());
    table
        .table()
        .updateProperties()
        .set("write.metadata.delete-after-commit.enabled", "" + deleteAfterCommit)
        .commit();
    Map<Path, Long> before = Folders.contents(table.root());

    Done planned = InlineUpkeep.of(maintain(table).withDryRun(true));
    assertThat(Folders.contents(table.root())).isEqualTo(before);
    Done done = InlineUpkeep.of(maintain(table));

    Set<Path> gone = new HashSet<>(before.keySet());
    gone.removeAll(table.files());
    // The run also makes a snapshot that it expires again, under other names than the dry run's.
    assertThat(planned.table().upkeep())
        .flatMap(Report.UpkeepRow::paths)
        .map(AgedTable::local)
        .filteredOn(before::containsKey)
        .containsExactlyInAnyOrderElementsOf(gone);
    assertThat(planned.table().status()).isEqualTo(Status.PLANNED);
    assertThat(planned.table().committedSnapshotIds()).isEmpty();
    for (Job job :
        List.of(
            Job.REMOVE_DANGLING_DELETES,
            Job.REWRITE_MANIFESTS,
            Job.CARRY_STATISTICS,
            Job.EXPIRE_REFS,
            Job.EXPIRE_SNAPSHOTS,
            Job.REMOVE_ORPHANS)) {
      assertThat(done.task(job).outcome()).as("%s", job).isEqualTo(UpkeepOutcome.DONE);
      assertThat(done.task(job))
          .usingRecursiveComparison()
          .comparingOnlyFields("count", "files", "names")
          .isEqualTo(planned.task(job));
    }
  }

  @Test
  void metadataFilesOutsideTheLogGoAtOnceIfTheTableDeletesThemAfterCommits() throws IOException {
    AgedTable table = AgedTable.create(folder, Map.of("write.metadata.previous-versions-max", "1"));
    Path first = table.root().resolve("metadata/v1.metadata.json");
    InlineUpkeep.of(maintain(table));
    assertThat(first).exists();
    table
        .table()
        .updateProperties()
        .set("write.metadata.delete-after-commit.enabled", "true")
        .commit();

    Done done = InlineUpkeep.of(maintain(table));

    assertThat(done.task(Job.REMOVE_OLD_METADATA).paths()).contains(first.toString());
    assertThat(table.files()).isEqualTo(table.needed());
  }

  @Test
  void partitionStatisticsCatchUpWithOtherWritersCommits() throws IOException {
    TestTable table = TestTable.partitioned(folder, 2);
    DataFile first = table.add("a", DataFormat.AVRO, 2);
    table
        .table()
        .updatePartitionStatistics()
        .setPartitionStatistics(PartitionStatsHandler.computeAndWriteStatsFile(table.table()))
        .commit();
    table.deleteIds(first, 0);

    Done done = InlineUpkeep.of(maintain(new AgedTable(table)));

    assertThat(done.table().committedSnapshotIds()).isEmpty();
    assertThat(table.table().partitionStatisticsFiles())
        .map(PartitionStatisticsFile::snapshotId)
        .contains(table.table().currentSnapshot().snapshotId());
  }

  @Test
  void writerThatWasReplacedHoldsBackTheExpiryOnlyUntilItsIdleTimeIsOver() throws IOException {
    AgedTable table = AgedTable.create(folder, Map.of("history.expire.max-snapshot-age-ms", "1"));
    table
        .table()
        .newAppend()
        .appendFile(table.write("a"))
        .set("flink.job-id", "old")
        .set("flink.max-committed-checkpoint-id", "7")
        .commit();
    Snapshot last = table.table().currentSnapshot();
    table.rows().add("a", DataFormat.AVRO, 1);
    Compact expiry = table.upkeep().withExpireSnapshots(true);

    assertThat(InlineUpkeep.of(expiry.withWriterIdleTime(Duration.ofHours(1))).warnings())
        .singleElement()
        .asString()
        .contains(
            "the Flink job old",
            "Snapshot " + last.snapshotId(),
            Instant.ofEpochSecond(last.timestampMillis() / 1000).toString(),
            "withWriterIdleTime()");
    assertThat(table.rows().snapshots()).isEqualTo(2);

    assertThat(InlineUpkeep.of(expiry.withWriterIdleTime(Duration.ZERO)).warnings()).isEmpty();
    assertThat(table.rows().snapshots()).isOne();
  }

  @Test
  void taskThatFailsLeavesTheOthersDoneAndFailsTheTable() throws IOException {
    AgedTable table = neglected(Map.of());
    Path orphan = table.root().resolve("data/orphan.parquet");
    table.plant("inner/metadata/v1.metadata.json");

    Done done = InlineUpkeep.of(maintain(table));

    assertThat(done.table().status()).isEqualTo(Status.FAILED);
    assertThat(done.table().error()).startsWith("Removing orphans failed: ");
    assertThat(done.task(Job.EXPIRE_SNAPSHOTS).outcome()).isEqualTo(UpkeepOutcome.DONE);
    assertThat(table.rows().snapshots()).isEqualTo(2);
    assertThat(orphan).exists();
  }

  @Test
  void tableThatSharesItsFilesKeepsItsRefsToo() throws IOException {
    AgedTable table = neglected(Map.of("gc.enabled", "false"));
    Set<Path> before = table.files();

    InlineUpkeep.of(maintain(table));

    assertThat(table.table().refs()).hasSize(4);
    assertThat(table.files()).containsAll(before);
  }
}
