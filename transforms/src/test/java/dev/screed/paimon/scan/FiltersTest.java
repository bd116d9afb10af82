package dev.screed.paimon.scan;

import static dev.screed.paimon.PaimonTable.row;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.screed.config.GroupFilter;
import dev.screed.config.PartitionPattern;
import dev.screed.config.Settings;
import dev.screed.model.Group;
import dev.screed.paimon.PaimonTable;
import dev.screed.paimon.PaimonTable.Kind;
import dev.screed.report.Report;
import dev.screed.report.Status;
import dev.screed.spi.TableSession;
import dev.screed.testing.Runs;
import dev.screed.transforms.Compact;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.LocalDate;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.paimon.data.Timestamp;
import org.apache.paimon.io.CompactIncrement;
import org.apache.paimon.io.DataIncrement;
import org.apache.paimon.manifest.ManifestEntry;
import org.apache.paimon.options.ExpireConfig;
import org.apache.paimon.schema.Schema;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.sink.BatchTableCommit;
import org.apache.paimon.table.sink.CommitMessage;
import org.apache.paimon.table.sink.CommitMessageImpl;
import org.apache.paimon.types.DataTypes;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Choosing partitions and buckets. */
class FiltersTest {
  @TempDir Path folder;

  private static Settings.Builder partitions(String... patterns) {
    return Settings.builder()
        .filter(
            new GroupFilter(
                Stream.of(patterns).map(PartitionPattern::parse).toList(), List.of(), null));
  }

  private static List<String> listed(PaimonTable table, Settings.Builder settings)
      throws IOException {
    return table.plan(settings).files().keySet().stream().map(Group::partition).toList();
  }

  private PaimonTable days() throws Exception {
    PaimonTable table =
        PaimonTable.create(
            folder,
            Schema.newBuilder()
                .column("day", DataTypes.DATE())
                .column("hour", DataTypes.INT())
                .column("id", DataTypes.INT())
                .partitionKeys("day", "hour"));
    int first = (int) LocalDate.parse("2026-01-01").toEpochDay();
    table.write(row(first, 9, 1), row(first + 1, 10, 1));
    table.write(row(first + 2, 9, 1), row(first + 3, 11, 1));
    table.write(row(null, 9, 1), row(first + 4, 9, 1));
    return table;
  }

  @Test
  void partitionsAreChosenByTheirValuesAsSqlShowsThem() throws Exception {
    PaimonTable table = days();

    assertThat(listed(table, partitions("day=2026-01-02..2026-01-03")))
        .containsExactly("day=2026-01-02/hour=10", "day=2026-01-03/hour=9");
    assertThat(listed(table, partitions("day=../hour=10..", "day=__DEFAULT_PARTITION__")))
        .containsExactly(
            "day=2026-01-02/hour=10", "day=2026-01-04/hour=11", "day=__DEFAULT_PARTITION__/hour=9");
  }

  @Test
  void manifestOfOtherPartitionsIsNotOpened() throws Exception {
    PaimonTable table = days();
    FileStoreTable source = table.load();
    Files.delete(
        folder
            .resolve("manifest")
            .resolve(
                source
                    .store()
                    .manifestListFactory()
                    .create()
                    .readDeltaManifests(source.snapshot(1))
                    .get(0)
                    .fileName()));

    assertThat(listed(table, partitions("day=2026-01-04.."))).hasSize(2);
    assertThatThrownBy(() -> listed(table, partitions("day=2026-01-02..")))
        .hasStackTraceContaining("FileNotFoundException");
  }

  @Test
  void bucketsAreChosenAndAFilterThatMatchesNothingSaysWhatExists() throws Exception {
    PaimonTable table = PaimonTable.create(folder, Kind.FIXED_KEY, "bucket=4");
    table.append("a", 50);

    assertThat(
            table
                .plan(
                    table
                        .settings()
                        .filter(
                            new GroupFilter(
                                List.of(), List.of(new GroupFilter.BucketRange(1, 2)), null)))
                .files()
                .keySet())
        .extracting(Group::bucket)
        .containsExactly(1, 2);
    try (TableSession session = table.plan(partitions("part=typo")).connect()) {
      assertThat(session.expand(Long.MAX_VALUE, (group, file) -> {}).notes().ifNoFiles())
          .singleElement()
          .asString()
          .contains("Nothing matches withPartitions()", "part=a", "from 0 to 3");
    }
  }

  @Test
  void partitionIsIdleUnlessSomethingButCompactionWroteIt() throws Exception {
    PaimonTable table = PaimonTable.create(folder, Kind.FIXED_KEY);
    table.append("quiet", 5);
    table.append("compacted", 5);
    Settings.Builder idle =
        table.settings().filter(new GroupFilter(List.of(), List.of(), table.latest().timeMillis()));
    Thread.sleep(5);
    table.append("busy", 5);
    table.screed(partitions("part=compacted", "part=busy"));
    table.append("newest", 5);

    assertThat(listed(table, idle)).containsExactly("part=compacted", "part=quiet");

    table
        .load()
        .newExpireSnapshots()
        .config(ExpireConfig.builder().snapshotRetainMin(1).snapshotRetainMax(1).build())
        .expire();
    assertThat(listed(table, idle)).containsExactly("part=compacted", "part=quiet");
  }

  @Test
  void deleteByVectorsAndAFileThatWasClosedLateAreWritesAlsoOnceExpired() throws Exception {
    PaimonTable table = PaimonTable.create(folder, Kind.UNAWARE, PaimonTable.VECTORS);
    table.append("deleted", 5);
    List<ManifestEntry> marked = table.entries();
    table.append("quiet", 5);
    table.append("late", 5);
    long since = table.latest().timeMillis();
    Settings.Builder idle = table.settings().filter(new GroupFilter(List.of(), List.of(), since));
    Thread.sleep(20);
    table.deletePositions(marked, 1);

    assertThat(listed(table, idle)).containsExactlyInAnyOrder("part=late", "part=quiet");

    table.append("newest", 5);
    table
        .load()
        .newExpireSnapshots()
        .config(ExpireConfig.builder().snapshotRetainMin(1).snapshotRetainMax(1).build())
        .expire();
    for (var file : table.liveFiles()) {
      if (file.path().toString().contains("part=late")) {
        Files.setLastModifiedTime(file.path(), FileTime.fromMillis(since + 1));
      }
    }
    assertThat(listed(table, idle)).containsExactly("part=quiet");
  }

  @Test
  void nullEmptyAndTypedPartitionValuesSurvive() throws Exception {
    PaimonTable typed =
        PaimonTable.create(
            folder.resolve("typed"),
            Schema.newBuilder()
                .column("name", DataTypes.STRING())
                .column("hour", DataTypes.TIMESTAMP(0))
                .column("id", DataTypes.INT())
                .partitionKeys("name", "hour"));
    Timestamp hour = Timestamp.fromEpochMillis(1_767_236_400_000L);
    for (int id = 0; id < 2; id++) {
      typed.write(
          PaimonTable.row(null, hour, id),
          PaimonTable.row("", hour, id),
          PaimonTable.row(" ", hour, id),
          PaimonTable.row("a", null, id));
    }

    assertThat(typed.screedKeepingRows(typed.settings())).hasSize(4);
  }

  @Test
  void threeThousandBucketsArePlannedAndCanBePickedFrom() throws Exception {
    PaimonTable wide =
        PaimonTable.create(folder.resolve("wide"), PaimonTable.Kind.BUCKETED, "bucket=3000");
    wide.append("a", 1);
    ManifestEntry model = wide.entries().get(0);
    try (BatchTableCommit commit = wide.load().newBatchWriteBuilder().newCommit()) {
      commit.commit(
          IntStream.range(0, 3000)
              .<CommitMessage>mapToObj(
                  bucket ->
                      new CommitMessageImpl(
                          model.partition(),
                          bucket,
                          3000,
                          new DataIncrement(
                              LongStream.of(1, 2)
                                  .mapToObj(
                                      age ->
                                          model
                                              .file()
                                              .rename(bucket + "-" + age + ".parquet")
                                              .assignSequenceNumber(age, age))
                                  .toList(),
                              List.of(),
                              List.of()),
                          CompactIncrement.emptyIncrement()))
              .toList());
    }
    Compact dryRun = wide.compact().withDryRun(true);

    assertThat(Runs.expect(Status.PLANNED, dryRun).groups()).hasSize(3000);
    assertThat(Runs.expect(Status.PLANNED, dryRun.withBuckets(List.of("10-17"))).groups())
        .extracting(Report.GroupRow::bucket)
        .containsExactly(10, 11, 12, 13, 14, 15, 16, 17);
  }
}
