package dev.screed.contract;

import static org.assertj.core.api.Assertions.assertThat;

import dev.screed.report.Report;
import dev.screed.report.Status;
import dev.screed.table.Committed;
import dev.screed.table.DataFormat;
import dev.screed.table.Outcome;
import dev.screed.table.Replacement;
import dev.screed.table.Verdict;
import dev.screed.testing.Folders;
import dev.screed.testing.Runs;
import dev.screed.testing.Steps;
import dev.screed.transforms.Compact;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What holds for every kind of table. Each kind's test extends it with a fixture. */
public abstract class CompactionContract {
  @TempDir protected Path folder;
  protected TableFixture table;

  /** An empty table in {@code folder}, partitioned by a string, whose own format is Parquet. */
  protected abstract TableFixture create(Path folder) throws Exception;

  @BeforeEach
  void createTable() throws Exception {
    table = create(folder);
  }

  protected void fill(String partition, int files, DataFormat format) throws Exception {
    for (int i = 0; i < files; i++) {
      table.append(partition, format, 40);
    }
  }

  @Test
  protected void smallFilesBecomeOnePerGroupWithTheSameRows() throws Exception {
    fill("a", 4, DataFormat.PARQUET);
    fill("b", 3, DataFormat.PARQUET);
    List<String> before = table.rows();

    Report report = Runs.expect(Status.COMPACTED, table.compact().withShards(2));

    assertThat(table.rows()).hasSize(280).isEqualTo(before);
    assertThat(table.liveFiles()).hasSize(2);
    assertThat(report.totals().filesRemoved()).isEqualTo(7);
    assertThat(report.totals().rowsWritten()).isEqualTo(280);
    assertThat(report.tables().get(0).after().bytes())
        .isEqualTo(table.liveFiles().stream().mapToLong(TableFixture.Stored::bytes).sum());
    assertThat(report.groups()).extracting(Report.GroupRow::shard).containsExactlyInAnyOrder(0, 1);
  }

  @Test
  protected void secondRunChangesNothing() throws Exception {
    fill("a", 4, DataFormat.PARQUET);
    Runs.expect(Status.COMPACTED, table.compact());
    Map<Path, Long> before = Folders.contents(folder);

    Report report = Runs.expect(Status.NOTHING_TO_DO, table.compact());

    assertThat(Folders.contents(folder)).isEqualTo(before);
    assertThat(report.tables().get(0).skipped()).isEqualTo(Map.of("healthy", 1L));
  }

  @Test
  protected void dryRunWritesNothingAndShowsTheRealPlan() throws Exception {
    fill("a", 4, DataFormat.PARQUET);
    fill("b", 3, DataFormat.PARQUET);
    Map<Path, Long> before = Folders.contents(folder);

    Report planned = Runs.expect(Status.PLANNED, table.compact().withDryRun(true));

    assertThat(Folders.contents(folder)).isEqualTo(before);
    Function<Report, List<String>> plan =
        report ->
            report.groups().stream()
                .map(piece -> piece.partition() + " " + piece.shard() + " " + piece.inputBytes())
                .toList();
    assertThat(plan.apply(planned))
        .hasSize(2)
        .isEqualTo(plan.apply(Runs.expect(Status.COMPACTED, table.compact())));
  }

  @ParameterizedTest
  @EnumSource(names = {"PARQUET", "ORC"})
  protected void mixedFormatsBecomeTheOutputFormat(DataFormat output) throws Exception {
    for (DataFormat format : DataFormat.values()) {
      fill("a", 2, format);
    }
    List<String> before = table.rows();

    Runs.expect(Status.COMPACTED, table.compact().withOutputFormat(output));

    assertThat(table.rows()).isEqualTo(before);
    assertThat(table.liveFiles()).extracting(TableFixture.Stored::format).containsExactly(output);
  }

  @Test
  protected void loneAvroFileIsConvertedOnce() throws Exception {
    fill("a", 1, DataFormat.AVRO);
    List<String> before = table.rows();
    Compact compact = table.compact().withOutputFormat(DataFormat.PARQUET).withRewriteAllAvro(true);

    Runs.expect(Status.COMPACTED, compact);

    assertThat(table.rows()).isEqualTo(before);
    assertThat(table.liveFiles())
        .extracting(TableFixture.Stored::format)
        .containsExactly(DataFormat.PARQUET);
    Runs.expect(Status.NOTHING_TO_DO, compact);
  }

  @Test
  protected void oddPartitionValuesSurvive() throws Exception {
    for (String partition : List.of("a b", "a/b", "a+b", "100%", "x:y", "żółć 水", "a=b")) {
      fill(partition, 2, DataFormat.PARQUET);
    }
    List<String> before = table.rows();

    Runs.expect(Status.COMPACTED, table.compact());

    assertThat(table.rows()).isEqualTo(before);
    assertThat(table.liveFiles()).hasSize(7);
  }

  @Test
  protected void partialProgressCommitsInWaves() throws Exception {
    for (String partition : List.of("a", "b", "c")) {
      fill(partition, 2, DataFormat.PARQUET);
    }
    List<String> before = table.rows();

    Report report =
        Runs.expect(
            Status.COMPACTED,
            table
                .compact()
                .withShards(1)
                .withPartialProgress(true)
                .withMaxCommits(2)
                .withVerify(true));

    assertThat(table.rows()).isEqualTo(before);
    assertThat(table.liveFiles()).hasSize(3);
    Report.TableRow row = report.tables().get(0);
    assertThat(row.committedSnapshotIds()).hasSize(row.plannedSnapshotId() == null ? 0 : 2);
  }

  @Test
  protected void budgetLeavesTheRestForTheNextRun() throws Exception {
    for (String partition : List.of("a", "b", "c")) {
      fill(partition, 2, DataFormat.PARQUET);
    }
    List<String> before = table.rows();
    long bytes = table.liveFiles().stream().mapToLong(TableFixture.Stored::bytes).sum();
    Compact compact = table.compact().withMaxRewriteBytes(bytes * 5 / 6);

    Report first = Runs.expect(Status.COMPACTED, compact);
    Report second = Runs.expect(Status.COMPACTED, compact);

    assertThat(first.totals().filesRemoved()).isEqualTo(4);
    assertThat(second.totals().bytesRead()).isEqualTo(first.tables().get(0).remainingBytes());
    assertThat(table.liveFiles()).hasSize(3);
    assertThat(table.rows()).isEqualTo(before);
  }

  @Test
  protected void sixFilesOfSixTenthsOfTheTargetComeToRest() throws Exception {
    for (int file = 0; file < 6; file++) {
      table.append("a", DataFormat.PARQUET, 2000);
    }
    List<String> before = table.rows();
    long target = table.liveFiles().get(0).bytes() * 10 / 6;

    assertThat(Steps.compact(table.ref(), table.settings().targetFileSize(target))).hasSize(1);

    assertThat(new Steps(table.ref(), table.settings().targetFileSize(target)).selected())
        .isEmpty();
    assertThat(table.rows()).isEqualTo(before);
  }

  @Test
  protected void rowsAddedDuringTheRunAreKept() throws Exception {
    fill("a", 3, DataFormat.PARQUET);
    Steps steps = new Steps(table.ref(), table.settings());
    List<Replacement> groups = steps.rewrite();
    fill("a", 1, DataFormat.PARQUET);
    List<String> before = table.rows();

    assertThat(steps.commit(groups).verdicts())
        .extracting(Verdict::outcome)
        .containsExactly(Outcome.COMMITTED);

    assertThat(table.rows()).hasSize(160).isEqualTo(before);
    assertThat(table.liveFiles()).hasSize(2);
  }

  @Test
  protected void repeatedCommitLandsOnce() throws Exception {
    fill("a", 3, DataFormat.PARQUET);
    Steps steps = new Steps(table.ref(), table.settings());
    List<Replacement> groups = steps.rewrite();
    Committed first = steps.commit(groups);
    fill("a", 1, DataFormat.PARQUET);
    List<String> before = table.rows();

    Committed again = steps.commit(groups);

    assertThat(again.verdicts()).extracting(Verdict::outcome).containsExactly(Outcome.COMMITTED);
    assertThat(again.snapshotIds()).isEqualTo(first.snapshotIds());
    assertThat(table.rows()).hasSize(160).isEqualTo(before);
  }

  @Test
  protected void groupLostToAnotherCompactorIsDroppedWithItsFiles() throws Exception {
    fill("a", 3, DataFormat.PARQUET);
    List<String> before = table.rows();
    Steps loser = new Steps(table.ref(), table.settings());
    List<Replacement> groups = loser.rewrite();
    Steps.compact(table.ref(), table.settings());

    assertThat(loser.commit(groups).verdicts())
        .extracting(Verdict::outcome)
        .containsExactly(Outcome.CONFLICTED);

    assertThat(table.rows()).isEqualTo(before);
    assertThat(groups.get(0).outputs())
        .isNotEmpty()
        .noneMatch(file -> Files.exists(Path.of(file.location().replaceFirst("^file:", ""))));
  }

  @Test
  protected void damagedFileFailsOnlyItsGroup() throws Exception {
    fill("a", 3, DataFormat.PARQUET);
    Path damaged = table.liveFiles().get(1).path();
    fill("b", 3, DataFormat.PARQUET);
    List<String> before = table.rows();
    byte[] whole = Files.readAllBytes(damaged);
    Files.write(damaged, Arrays.copyOf(whole, whole.length - 20));

    Report report = Runs.expect(Status.FAILED, table.compact());

    assertThat(report.groups())
        .extracting(Report.GroupRow::outcome)
        .containsExactly(Outcome.FAILED, Outcome.COMMITTED);
    assertThat(report.groups().get(0).error()).contains(damaged.getFileName().toString());
    Files.write(damaged, whole);
    assertThat(table.rows()).isEqualTo(before);
    assertThat(table.liveFiles()).hasSize(4);
  }
}
