package dev.screed.iceberg.upkeep;

import static org.assertj.core.api.Assertions.assertThat;

import dev.screed.config.Settings;
import dev.screed.engine.InlineRun;
import dev.screed.iceberg.TestTable;
import dev.screed.report.Status;
import dev.screed.spi.TableSession;
import dev.screed.spi.UpkeepTask;
import dev.screed.table.DataFormat;
import dev.screed.testing.Steps;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.BlobMetadata;
import org.apache.iceberg.GenericBlobMetadata;
import org.apache.iceberg.GenericStatisticsFile;
import org.apache.iceberg.PartitionStatistics;
import org.apache.iceberg.PartitionStatsHandler;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.StatisticsFile;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.puffin.Blob;
import org.apache.iceberg.puffin.Puffin;
import org.apache.iceberg.puffin.PuffinWriter;
import org.apache.iceberg.puffin.StandardBlobTypes;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A table's statistics outlive a compaction where they are still true. */
class CarriedStatisticsTest {
  private static final String DISTINCT = StandardBlobTypes.APACHE_DATASKETCHES_THETA_V1;

  @TempDir Path folder;
  private TestTable table;

  @BeforeEach
  void fill() throws IOException {
    table = TestTable.partitioned(folder, 2);
    table.add("a", DataFormat.PARQUET, 2);
    table.add("a", DataFormat.PARQUET, 2);
  }

  private Path analyze(String... blobTypes) throws IOException {
    Snapshot head = table.table().currentSnapshot();
    Path file = Path.of(table.ref().name(), "metadata", "table.stats");
    PuffinWriter writer = Puffin.write(table.table().io().newOutputFile(file.toString())).build();
    try (writer) {
      for (String type : blobTypes) {
        writer.add(
            new Blob(
                type,
                List.of(1),
                head.snapshotId(),
                head.sequenceNumber(),
                ByteBuffer.allocate(8)));
      }
    }
    table
        .table()
        .updateStatistics()
        .setStatistics(
            new GenericStatisticsFile(
                head.snapshotId(),
                file.toString(),
                writer.fileSize(),
                writer.footerSize(),
                GenericBlobMetadata.from(writer.writtenBlobsMetadata())))
        .commit();
    return file;
  }

  private List<String> currentBlobTypes() {
    long head = table.table().currentSnapshot().snapshotId();
    return table.table().statisticsFiles().stream()
        .filter(file -> file.snapshotId() == head)
        .map(StatisticsFile::blobMetadata)
        .flatMap(List::stream)
        .map(BlobMetadata::type)
        .toList();
  }

  private Status compactAndExpire() {
    return InlineRun.of(
            table
                .compact()
                .withExpireSnapshots(true)
                .withTableOptions(Map.of("history.expire.max-snapshot-age-ms", "0")))
        .status();
  }

  @Test
  void distinctCountsMoveToTheNewSnapshotAndSurviveExpiry() throws IOException {
    Path file = analyze(DISTINCT);

    assertThat(compactAndExpire()).isEqualTo(Status.COMPACTED);

    assertThat(table.snapshots()).isOne();
    assertThat(currentBlobTypes()).containsExactly(DISTINCT);
    assertThat(file).exists();
  }

  @Test
  void nextRunCarriesWhatAKilledOneDidNot() throws IOException {
    analyze(DISTINCT);
    Steps killed = new Steps(table.ref(), Settings.builder());
    killed.commit(killed.rewrite());

    compactAndExpire();

    assertThat(currentBlobTypes()).containsExactly(DISTINCT);
  }

  @Test
  void dryRunCountsWhatIsToCarryAndCarriesNothing() throws IOException {
    analyze(DISTINCT);
    Steps killed = new Steps(table.ref(), Settings.builder());
    killed.commit(killed.rewrite());

    try (TableSession dry = new Steps(table.ref(), Settings.builder().dryRun(true)).connect()) {
      assertThat(dry.upkeep(UpkeepTask.Job.CARRY_STATISTICS).run().files()).isOne();
    }

    assertThat(currentBlobTypes()).isEmpty();
  }

  @Test
  void statisticsThatAnAppendOutdatedAreNotCarried() throws IOException {
    Path file = analyze(DISTINCT);
    table.add("a", DataFormat.PARQUET, 1);

    compactAndExpire();

    assertThat(currentBlobTypes()).isEmpty();
    assertThat(file).doesNotExist();
  }

  @Test
  void blobOfAnUnknownTypeStaysBehindAndIsNamed() throws IOException {
    analyze(DISTINCT, "index-of-files");
    Steps steps = new Steps(table.ref(), Settings.builder());
    steps.commit(steps.rewrite());

    assertThat(steps.tidy().warnings()).singleElement().asString().contains("index-of-files");

    assertThat(currentBlobTypes()).containsExactly(DISTINCT);
  }

  @Test
  void partitionStatisticsCountTheNewFiles() throws IOException {
    table
        .table()
        .updatePartitionStatistics()
        .setPartitionStatistics(PartitionStatsHandler.computeAndWriteStatsFile(table.table()))
        .commit();

    compactAndExpire();

    try (CloseableIterable<PartitionStatistics> partitions =
        table.table().newPartitionStatisticsScan().scan()) {
      assertThat(partitions)
          .singleElement()
          .returns(1, PartitionStatistics::dataFileCount)
          .returns(4L, PartitionStatistics::dataRecordCount);
    }
  }
}
