package dev.screed.iceberg.scan;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.screed.config.GroupFilter;
import dev.screed.config.PartitionPattern;
import dev.screed.config.Settings;
import dev.screed.contract.TableFixture;
import dev.screed.iceberg.TestCatalog;
import dev.screed.iceberg.TestFileIo;
import dev.screed.iceberg.TestTable;
import dev.screed.model.Group;
import dev.screed.report.Report;
import dev.screed.report.Status;
import dev.screed.spi.TableSession;
import dev.screed.table.DataFormat;
import dev.screed.testing.Runs;
import dev.screed.testing.Steps;
import dev.screed.transforms.Compact;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.OffsetDateTime;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Filters and the budget. */
class ChoosingWorkTest {
  @TempDir Path folder;

  private static List<String> groups(Report report) {
    return report.groups().stream()
        .map(piece -> piece.partition() + (piece.bucket() == null ? "" : "#" + piece.bucket()))
        .toList();
  }

  @Test
  void partitionFilterReadsOnlyTheManifestsOfItsPartitions() throws IOException {
    TestTable table = TestCatalog.create(folder, 2);
    for (String partition : List.of("a", "b", "c", "d", "a", "b", "c", "d")) {
      table.add(partition, DataFormat.PARQUET, 1);
    }
    TestFileIo.OPENED.clear();

    Report report =
        Runs.expect(
            Status.PLANNED, table.compact().withPartitions(List.of("part=b..c")).withDryRun(true));

    assertThat(groups(report)).containsExactly("part=b", "part=c");
    assertThat(TestFileIo.OPENED.stream().filter(file -> file.endsWith("-m0.avro")).distinct())
        .hasSize(4);
  }

  @ParameterizedTest
  @CsvSource({
    "year, t_year=2026, 2",
    "month, t_month=..2026-01, 4",
    "day, t_day=2025-12-31..2026-01-01, 4",
    "day, t_day=2026-01-01, 2",
    "hour, t_hour=2025-12-31-23, 2"
  })
  void timeTransformsArePickedByTheirLabels(String transform, String pattern, int files)
      throws IOException {
    Schema schema = new Schema(Types.NestedField.required(1, "t", Types.TimestampType.withZone()));
    PartitionSpec.Builder spec = PartitionSpec.builderFor(schema);
    Map.<String, Consumer<String>>of(
            "year", spec::year, "month", spec::month, "day", spec::day, "hour", spec::hour)
        .get(transform)
        .accept("t");
    TestTable table = TestTable.create(folder, schema, spec.build(), Map.of());
    for (String time :
        List.of("2025-12-31T23:59:59Z", "2026-01-01T00:00:00Z", "2027-06-01T00:00:00Z")) {
      table.add(DataFormat.PARQUET, List.of(table.row(OffsetDateTime.parse(time))));
      table.add(DataFormat.PARQUET, List.of(table.row(OffsetDateTime.parse(time))));
    }

    Steps steps =
        new Steps(
            table.ref(),
            Settings.builder()
                .filter(
                    new GroupFilter(List.of(PartitionPattern.parse(pattern)), List.of(), null)));

    assertThat(steps.files().values().stream().mapToInt(List::size).sum()).isEqualTo(files);
  }

  @Test
  void filterPicksFilesAndNeverHidesADelete() throws IOException {
    TestTable table = TestTable.partitioned(folder, 2);
    table.deleteKeys(
        table.add("a", DataFormat.PARQUET, 3),
        DataFormat.PARQUET,
        List.of("id", "part"),
        List.of(table.row(1L, "a")));
    table.deleteIds(table.add("b", DataFormat.PARQUET, 3), 4);
    List<String> before = table.rows();

    assertThat(
            groups(
                Runs.expect(Status.COMPACTED, table.compact().withPartitions(List.of("part=a")))))
        .containsExactly("part=a");

    assertThat(table.rows()).hasSize(4).isEqualTo(before);
  }

  @Test
  void filterThatMatchesNothingShowsWhatExists() throws IOException {
    TestTable table = TestTable.partitioned(folder, 2);
    table.add("a", DataFormat.PARQUET, 1);
    table.add("b", DataFormat.PARQUET, 1);

    Report report =
        Runs.expect(Status.NOTHING_TO_DO, table.compact().withPartitions(List.of("part=z")));

    assertThat(report.warnings())
        .singleElement()
        .asString()
        .contains("Nothing matches withPartitions()", "part=b, part=a");
  }

  @Test
  void partitionWrittenLatelyIsLeftAlone() throws IOException {
    TestTable table = TestTable.partitioned(folder, 2);
    for (String partition : List.of("idle", "idle", "busy", "busy")) {
      table.add(partition, DataFormat.PARQUET, 1);
    }
    long since = table.table().currentSnapshot().timestampMillis();
    table.add("busy", DataFormat.PARQUET, 1);

    Steps steps =
        new Steps(
            table.ref(), Settings.builder().filter(new GroupFilter(List.of(), List.of(), since)));

    assertThat(steps.selected().keySet()).extracting(Group::partition).containsExactly("part=idle");
    assertThat(
            Runs.expect(
                    Status.NOTHING_TO_DO,
                    table.compact().withPartitionIdleTime(Duration.ofHours(2)))
                .warnings()
                .get(0))
        .contains("withPartitionIdleTime()");
  }

  @ParameterizedTest
  @CsvSource({"1, false, ''", "2, false, part=idle", "2, true, ''"})
  void partitionWhoseSnapshotsHaveExpiredIsIdleOnlyIfOldMetadataShowsIt(
      int version, boolean oldMetadataGone, String selected) throws IOException {
    TestTable table = TestTable.partitioned(folder, version);
    table.add("idle", DataFormat.PARQUET, 1);
    table.add("idle", DataFormat.PARQUET, 1);
    TableMetadata then = ((HasTableOperations) table.table()).operations().current();
    for (String partition : List.of("busy", "busy", "other")) {
      table.add(partition, DataFormat.PARQUET, 1);
    }
    table.table().expireSnapshots().expireOlderThan(Long.MAX_VALUE).retainLast(1).commit();
    if (oldMetadataGone) {
      table.table().io().deleteFile(then.metadataFileLocation());
    }

    Steps steps =
        new Steps(
            table.ref(),
            Settings.builder()
                .filter(new GroupFilter(List.of(), List.of(), then.lastUpdatedMillis())));

    assertThat(steps.selected().keySet().stream().map(Group::partition).collect(joining()))
        .isEqualTo(selected);
    try (TableSession session = steps.connect()) {
      assertThat(session.expand(Long.MAX_VALUE, (group, file) -> {}).notes().warnings().get(0))
          .contains("have expired");
    }
  }

  /** Only metadata: a plan never opens a Parquet file. */
  @Test
  void threeThousandBucketsArePlannedAndCanBePickedFrom() throws IOException {
    PartitionSpec spec = PartitionSpec.builderFor(TestTable.SCHEMA).bucket("id", 3000).build();
    TestTable table = TestTable.create(folder, TestTable.SCHEMA, spec, Map.of());
    AppendFiles append = table.table().newAppend();
    for (int i = 0; i < 6000; i++) {
      append.appendFile(
          DataFiles.builder(spec)
              .withPath(i + ".parquet")
              .withPartitionPath("id_bucket=" + i / 2)
              .withFileSizeInBytes(100)
              .withRecordCount(1)
              .build());
    }
    append.commit();

    assertThat(Runs.expect(Status.PLANNED, table.compact().withDryRun(true)).groups())
        .hasSize(3000);
    assertThat(
            groups(
                Runs.expect(
                    Status.PLANNED,
                    table.compact().withDryRun(true).withBuckets(List.of("0-2", "2999")))))
        .containsExactly("#0", "#1", "#2", "#2999");
  }

  @Test
  void budgetIsSpentRunAfterRunUntilAllIsDone() throws IOException {
    TestTable table = TestTable.partitioned(folder, 2);
    AppendFiles append = table.table().newAppend();
    for (int i = 0; i < 40; i++) {
      append.appendFile(
          table.write(
              DataFormat.PARQUET, List.of(table.row((long) i, "p" + (10 + i / 2), "x")), Map.of()));
    }
    append.commit();
    long budget =
        10 * table.liveFiles().stream().mapToLong(TableFixture.Stored::bytes).max().orElseThrow();
    DataFile healthy = table.add("p10", DataFormat.PARQUET, 3000);
    List<String> before = table.rows();
    Compact compact = table.compact().withMaxRewriteBytes(budget).withTargetFileSize(64 << 10);

    for (long waiting = 15; waiting >= 0; waiting -= 5) {
      Report report = Runs.expect(Status.COMPACTED, compact);
      assertThat(report.totals().bytesRead()).isLessThanOrEqualTo(budget);
      assertThat(report.tables().get(0).skipped().getOrDefault("over-budget", 0L))
          .isEqualTo(waiting);
      assertThat(report.tables().get(0).remainingBytes() > 0).isEqualTo(waiting > 0);
    }

    assertThat(table.dataFiles())
        .extracting(DataFile::location)
        .hasSize(21)
        .contains(healthy.location());
    assertThat(table.rows()).isEqualTo(before);
  }
}
