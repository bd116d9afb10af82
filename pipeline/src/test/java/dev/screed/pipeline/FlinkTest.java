package dev.screed.pipeline;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.screed.pipeline.demo.DemoTable;
import dev.screed.report.Report;
import dev.screed.report.Status;
import dev.screed.report.UpkeepOutcome;
import dev.screed.table.Distribution;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.util.List;
import java.util.stream.Stream;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.io.CloseableIterable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class FlinkTest {
  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void eightShardsRunOnEightSubtasks(boolean dataStream) throws IOException {
    String table = DemoTable.ICEBERG.build(folder).name();
    List<String> before = IcebergRows.of(table);

    Report report =
        Invocation.report(
            folder,
            "--table=" + table,
            "--runner=FlinkRunner",
            "--parallelism=8",
            "--useDataStreamForBatch=" + dataStream);

    assertThat(report.shards())
        .hasSize(8)
        .allSatisfy(
            shard -> assertThat(shard.worker()).endsWith("/subtask-" + (shard.shard() + 1)));
    assertThat(IcebergRows.of(table)).isEqualTo(before);
  }

  @Test
  void upkeepOnThreeSlotsLeavesOnlyLiveFiles() throws IOException {
    String location = DemoTable.ICEBERG.build(folder).name();
    Table table = IcebergRows.load(location);
    table.updateProperties().set("history.expire.max-snapshot-age-ms", "1").commit();
    // No compaction touches this partition, so its manifest is left to merge with the new one.
    Record lone = GenericRecord.create(table.schema());
    lone.set(0, LocalDate.of(2025, 1, 1));
    lone.set(1, 1L);
    lone.set(2, "view");
    IcebergRows.append(table, FileFormat.PARQUET, List.of(lone));
    List<String> before = IcebergRows.of(location);
    for (int i = 0; i < 20; i++) {
      Path orphan = Path.of(location, "data", "folder-" + i, "orphan-" + i + ".parquet");
      Files.createDirectories(orphan.getParent());
      Files.writeString(orphan, "never committed");
      Files.setLastModifiedTime(orphan, FileTime.from(Instant.now().minus(Duration.ofDays(4))));
    }

    Report report =
        Invocation.report(
            folder, "--table=" + location, "--maintain", "--runner=FlinkRunner", "--parallelism=3");

    assertThat(report.tables().get(0).upkeep())
        .extracting(Report.UpkeepRow::task, Report.UpkeepRow::outcome)
        .contains(
            tuple("rewrite-manifests", UpkeepOutcome.DONE),
            tuple("expire-snapshots", UpkeepOutcome.DONE),
            tuple("remove-orphans", UpkeepOutcome.DONE));
    assertThat(IcebergRows.of(location)).isEqualTo(before);
    table.refresh();
    try (CloseableIterable<FileScanTask> live = table.newScan().planFiles();
        Stream<Path> stored = Files.walk(Path.of(location, "data"))) {
      assertThat(stored.filter(Files::isRegularFile).map(Path::toString))
          .filteredOn(file -> !file.endsWith(".crc"))
          .containsExactlyInAnyOrderElementsOf(
              CloseableIterable.transform(live, task -> task.file().location()));
    }
  }

  @Test
  void streamingModeFallsBackToLinearAndSaysSo() throws IOException {
    String table = DemoTable.ICEBERG.build(folder).name();

    Report report =
        Invocation.report(
            folder,
            "--table=" + table,
            "--runner=FlinkRunner",
            "--streaming",
            "--distribution=size-aware-batch");

    assertThat(report.status()).isEqualTo(Status.COMPACTED);
    assertThat(report.distribution()).isEqualTo(Distribution.LINEAR);
    assertThat(report.warnings()).singleElement().asString().contains("linear is used");
  }
}
