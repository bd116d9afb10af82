package dev.screed.iceberg.upkeep;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.screed.config.Settings;
import dev.screed.engine.InlineRun;
import dev.screed.iceberg.EncryptingCatalog;
import dev.screed.iceberg.RenamingRival;
import dev.screed.iceberg.TestCatalog;
import dev.screed.iceberg.TestTable;
import dev.screed.io.Stores;
import dev.screed.report.Status;
import dev.screed.spi.TableSession;
import dev.screed.spi.UpkeepResult;
import dev.screed.spi.UpkeepTask;
import dev.screed.table.DataFormat;
import dev.screed.testing.Steps;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableMetadataParser;
import org.apache.iceberg.hadoop.HadoopTables;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Snapshots and their files both go, or neither. */
class ExpiredFilesTest {
  private static final Map<String, String> AT_ONCE =
      Map.of("history.expire.max-snapshot-age-ms", "0");

  @TempDir Path folder;

  private TestTable compacted() throws IOException {
    TestTable table = TestTable.partitioned(folder, 2);
    table.add("a", DataFormat.PARQUET, 2);
    table.add("a", DataFormat.PARQUET, 2);
    Steps.compact(table.ref(), Settings.builder());
    return table;
  }

  private static TableSession connect(TestTable table, Map<String, String> options)
      throws IOException {
    return new Steps(table.ref(), Settings.builder().expireSnapshots(true).tableOptions(options))
        .connect();
  }

  @Test
  void encryptedTableLosesTheFilesOfItsExpiredSnapshots() throws IOException {
    TestTable table =
        new TestCatalog(folder, folder, EncryptingCatalog.class)
            .create("t", EncryptingCatalog.TABLE_PROPERTIES);
    List<DataFile> inputs =
        List.of(table.add("a", DataFormat.PARQUET, 2), table.add("a", DataFormat.PARQUET, 2));
    List<String> rows = table.rows();

    InlineRun.Ending ending =
        InlineRun.of(table.compact().withExpireSnapshots(true).withTableOptions(AT_ONCE));

    assertThat(ending.status()).as("%s", ending).isEqualTo(Status.COMPACTED);
    assertThat(table.snapshots()).isOne();
    assertThat(inputs).allSatisfy(file -> assertThat(Path.of(file.location())).doesNotExist());
    assertThat(table.rows()).isEqualTo(rows);
  }

  @Test
  void snapshotsStayIfTheirFilesCannotBeFound() throws IOException {
    TestTable table = compacted();
    Snapshot oldest = table.table().snapshots().iterator().next();
    Files.writeString(Path.of(oldest.manifestListLocation()), "damaged");

    try (TableSession session = connect(table, AT_ONCE)) {
      assertThatThrownBy(() -> session.upkeep(UpkeepTask.Job.EXPIRE_SNAPSHOTS).run())
          .isInstanceOf(RuntimeException.class);
    }

    assertThat(table.snapshots()).isEqualTo(3);
  }

  @Test
  void rivalCannotBringBackSnapshotsWhoseFilesAreGone() throws IOException {
    TestTable table = compacted();
    RenamingRival rival = new RenamingRival(table);

    try (TableSession session = connect(table, AT_ONCE)) {
      assertThat(session.upkeep(UpkeepTask.Job.EXPIRE_SNAPSHOTS).run().count()).isEqualTo(2);
    }
    rival.rename();

    assertThat(new HadoopTables(Stores.configuration()).load(table.ref().name()).snapshots())
        .hasSize(1);
  }

  @Test
  void fileThatWasAddedAgainInAnotherSpellingStays() throws IOException {
    TestTable table = TestTable.partitioned(folder, 2);
    DataFile file = table.add("a", DataFormat.PARQUET, 2);
    List<String> rows = table.rows();
    table.table().newDelete().deleteFile(file).commit();
    DataFile again =
        DataFiles.builder(TestTable.BY_PART)
            .copy(file)
            .withPath("file://" + file.location())
            .build();
    table.table().newAppend().appendFile(again).commit();

    try (TableSession session = connect(table, AT_ONCE)) {
      assertThat(session.upkeep(UpkeepTask.Job.EXPIRE_SNAPSHOTS).run().count()).isEqualTo(2);
    }

    assertThat(table.rows()).isEqualTo(rows);
  }

  /** A catalog may name a commit's own file as a writer by path names its draft. */
  @Test
  void metadataFileThatHoldsTheCommitIsNotTakenForARivalsDraft() throws IOException {
    TestTable table = compacted();
    TableMetadata base = ((HasTableOperations) table.table()).operations().current();
    File named =
        new File(table.table().location(), "metadata/" + UUID.randomUUID() + ".metadata.json");
    TableMetadataParser.write(
        TableMetadata.buildFrom(base).removeSnapshots(base.snapshots().subList(0, 2)).build(),
        org.apache.iceberg.Files.localOutput(named));

    try (TableSession session = connect(table, AT_ONCE)) {
      assertThat(session.upkeep(UpkeepTask.Job.EXPIRE_SNAPSHOTS).run().count()).isEqualTo(2);
    }

    assertThat(named).exists();
  }

  @Test
  void runCanForbidWhatTheTableAllows() throws IOException {
    TestTable table = compacted();
    Map<String, String> options = new HashMap<>(AT_ONCE);
    options.put("gc.enabled", "false");

    try (TableSession session = connect(table, options)) {
      UpkeepResult expiry = session.upkeep(UpkeepTask.Job.EXPIRE_SNAPSHOTS).run();
      assertThat(expiry.warnings()).singleElement().asString().contains("gc.enabled=false");
    }

    assertThat(table.snapshots()).isEqualTo(3);
  }
}
