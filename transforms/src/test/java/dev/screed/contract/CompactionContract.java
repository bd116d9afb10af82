package dev.screed.contract;

import static org.assertj.core.api.Assertions.assertThat;

import dev.screed.report.Report;
import dev.screed.report.Status;
import dev.screed.table.DataFormat;
import dev.screed.table.Outcome;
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
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * What holds for every kind of table on a local disk. Each kind's test extends it with a fixture.
 */
public abstract class CompactionContract extends CoreContract {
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
}
