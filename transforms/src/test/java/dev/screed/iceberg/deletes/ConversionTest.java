package dev.screed.iceberg.deletes;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.screed.config.GroupFilter;
import dev.screed.config.Settings;
import dev.screed.engine.InlineRun;
import dev.screed.iceberg.TestTable;
import dev.screed.model.ChangeSet;
import dev.screed.report.Report;
import dev.screed.report.Status;
import dev.screed.spi.CommitResult;
import dev.screed.table.DataFormat;
import dev.screed.table.Mode;
import dev.screed.table.Reason;
import dev.screed.table.RewritePath;
import dev.screed.testing.Runs;
import dev.screed.testing.Steps;
import dev.screed.transforms.Compact;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataOperations;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.RewriteFiles;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.exceptions.ValidationException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Equality deletes on files that a run does not rewrite. */
class ConversionTest {
  @TempDir Path folder;
  private TestTable table;
  private DataFile first;
  private DataFile second;

  private void create(int version) throws IOException {
    table = TestTable.partitioned(folder, version);
    first = table.add("a", DataFormat.PARQUET, 10);
    second = table.add("a", DataFormat.AVRO, 10);
  }

  private Steps plan() throws IOException {
    return new Steps(table.ref(), Settings.builder().mode(Mode.MINOR));
  }

  private Compact minor() {
    return table.compact().withMode(Mode.MINOR).withVerify(true);
  }

  private Map<String, String> summary() {
    return table.table().currentSnapshot().summary();
  }

  @ParameterizedTest
  @ValueSource(ints = {2, 3})
  void eachFileEndsWithOneDeleteFileAndASecondRunFindsNothing(int version) throws IOException {
    create(version);
    DataFile third = table.add("a", DataFormat.ORC, 10);
    table.deletePositions(Map.of(first, List.of(0L), third, List.of(9L)));
    table.deleteIds(first, 1, 12);
    table.deleteIds(first, 2, 13);
    List<String> rows = table.rows();

    Report report = Runs.expect(Status.COMPACTED, minor().withShards(2).withTargetFileSize(1000));

    assertThat(table.rows()).hasSize(24).isEqualTo(rows);
    assertThat(table.dataFiles())
        .extracting(DataFile::location)
        .containsExactlyInAnyOrder(first.location(), second.location(), third.location());
    assertThat(table.deleteFiles()).isEqualTo(3);
    assertThat(summary())
        .containsEntry("total-equality-deletes", "0")
        .containsEntry("total-position-deletes", "6");
    assertThat(table.table().currentSnapshot().operation()).isEqualTo(DataOperations.DELETE);
    assertThat(report.groups())
        .hasSizeGreaterThan(1)
        .allSatisfy(
            piece -> {
              assertThat(piece.rewritePath()).isEqualTo(RewritePath.POSITIONS);
              assertThat(piece.reason()).isEqualTo(Reason.EQUALITY_DELETES);
            });
    assertThat(report.tables().get(0).after()).isEqualTo(report.tables().get(0).before());
    assertThat(InlineRun.of(minor()).status()).isEqualTo(Status.NOTHING_TO_DO);
  }

  @Test
  void deleteThatMatchesNoRowGoesInAReplaceSnapshot() throws IOException {
    create(2);
    table.deleteIds(first, -1, 99);

    assertThat(InlineRun.of(minor()).status()).isEqualTo(Status.COMPACTED);

    assertThat(table.deleteFiles()).isZero();
    assertThat(table.table().currentSnapshot().operation()).isEqualTo(DataOperations.REPLACE);
    assertThat(table.rows()).hasSize(20);
  }

  @ParameterizedTest
  @ValueSource(ints = {2, 3})
  void rivalRewriteFromBeforeTheDeleteFailsIfItCommitsSecond(int version) throws IOException {
    create(version);
    RewriteFiles rival = rewriteOfFirst();
    table.deleteIds(first, 1);

    InlineRun.of(minor());

    assertThat(table.table().currentSnapshot().summary())
        .containsEntry("total-equality-deletes", "0");
    assertThatThrownBy(rival::commit).isInstanceOf(ValidationException.class);
    assertThat(table.rows()).hasSize(19);
  }

  @ParameterizedTest
  @ValueSource(ints = {2, 3})
  void rivalRewriteFromBeforeTheDeleteKeepsItIfItCommitsFirst(int version) throws IOException {
    create(version);
    RewriteFiles rival = rewriteOfFirst();
    table.deleteIds(first, 1, 11);
    Steps steps = plan();
    List<ChangeSet> groups = steps.rewrite();
    rival.commit();

    CommitResult committed = steps.commit(groups);

    assertThat(committed.warnings())
        .singleElement()
        .asString()
        .contains("Equality delete files that stay: 1");
    assertThat(table.rows()).hasSize(18);
    assertThat(groups.get(0).outputs())
        .filteredOn(file -> Files.exists(Path.of(file.location())))
        .hasSize(1);
  }

  private RewriteFiles rewriteOfFirst() throws IOException {
    Snapshot planned = table.table().currentSnapshot();
    DataFile copy =
        table.write(
            DataFormat.PARQUET,
            LongStream.range(0, 10).mapToObj(id -> table.row(id, "a", "copy")).toList(),
            Map.of());
    return table
        .table()
        .newRewrite()
        .validateFromSnapshot(planned.snapshotId())
        .dataSequenceNumber(planned.sequenceNumber())
        .deleteFile(first)
        .addFile(copy);
  }

  @ParameterizedTest
  @CsvSource({"2, 2", "3, 3", "2, 3"})
  void deletesThatComeMeanwhileJoinTheNewOnesAndARepeatedCommitAddsNothing(
      int version, int versionAtCommit) throws IOException {
    create(version);
    table.deleteIds(first, 1, 11);
    Steps steps = plan();
    List<ChangeSet> groups = steps.rewrite();
    table
        .table()
        .updateProperties()
        .set("format-version", Integer.toString(versionAtCommit))
        .commit();
    table.deletePositions(Map.of(first, List.of(5L)));
    List<String> rows = table.rows();

    CommitResult committed = steps.commit(groups);

    assertThat(steps.commit(groups))
        .usingRecursiveComparison()
        .ignoringFields("exclusive")
        .isEqualTo(committed);
    assertThat(table.rows()).hasSize(17).isEqualTo(rows);
    assertThat(table.deleteFiles()).isEqualTo(2);
  }

  @Test
  void deleteOfAllPartitionsGoesUnderPartialProgressAndStaysUnderAFilter() throws IOException {
    table = TestTable.create(folder, TestTable.SCHEMA, PartitionSpec.unpartitioned(), Map.of());
    first = table.add("old", DataFormat.PARQUET, 10);
    table.table().updateSpec().addField("part").commit();
    for (String partition : List.of("a", "b", "c", "d")) {
      table.add(partition, DataFormat.PARQUET, 10);
    }
    table.deleteIds(first, 1, 11, 21, 31, 41);

    Report filtered = Runs.expect(Status.COMPACTED, minor().withPartitions(List.of("part=a")));
    assertThat(filtered.warnings())
        .anyMatch(warning -> warning.contains("Equality delete files that stay: 1"));
    assertThat(table.rows()).hasSize(45);
    Runs.expect(
        Status.COMPACTED, minor().withShards(1).withPartialProgress(true).withMaxRewriteBytes(1));

    assertThat(summary()).containsEntry("total-equality-deletes", "0");
    assertThat(table.rows()).hasSize(45);
  }

  @Test
  void conversionIsNoWriteForTheIdleTime() throws Exception {
    create(2);
    table.deleteIds(first, 1);
    long written = table.table().currentSnapshot().timestampMillis();
    Thread.sleep(2);
    InlineRun.of(minor());

    Steps later =
        new Steps(
            table.ref(),
            Settings.builder().filter(new GroupFilter(List.of(), List.of(), written + 1)));

    assertThat(table.table().currentSnapshot().timestampMillis()).isGreaterThan(written + 1);
    assertThat(later.files()).hasSize(1);
  }
}
