package dev.screed.engine;

import static dev.screed.report.UpkeepOutcome.DONE;
import static dev.screed.report.UpkeepOutcome.FAILED;
import static dev.screed.report.UpkeepOutcome.NOTHING_TO_DO;
import static dev.screed.report.UpkeepOutcome.PLANNED;
import static dev.screed.report.UpkeepOutcome.SKIPPED;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.screed.config.Settings;
import dev.screed.directory.TestDirectory;
import dev.screed.iceberg.TestTable;
import dev.screed.report.Report;
import dev.screed.report.Status;
import dev.screed.table.DataFormat;
import dev.screed.table.Mode;
import dev.screed.testing.Folders;
import dev.screed.testing.Steps;
import dev.screed.transforms.Compact;
import dev.screed.transforms.RunControl;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import org.assertj.core.groups.Tuple;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TableUpkeepTest {
  @TempDir Path folder;

  private static Report.TableRow rowOf(Compact compact) {
    return InlineUpkeep.of(compact).table();
  }

  private static void assertTasks(Report.TableRow row, Tuple... expected) {
    assertThat(row.upkeep())
        .extracting(Report.UpkeepRow::task, Report.UpkeepRow::outcome, Report.UpkeepRow::files)
        .containsExactly(expected);
  }

  @Test
  void dryRunCountsTheDanglingDeletesThatTheRealRunRemoves() throws IOException {
    TestTable table = TestTable.partitioned(folder, 2);
    // Without an older file, the rewrite's own commit would drop the delete file.
    table.add("b", DataFormat.PARQUET, 2);
    table.deleteIds(table.add("a", DataFormat.PARQUET, 2), 2);
    Steps killed = new Steps(table.ref(), Settings.builder());
    killed.commit(killed.rewrite());
    assertThat(table.deleteFiles()).isOne();
    Map<Path, Long> before = Folders.contents(folder);

    Report.TableRow planned = rowOf(table.compact().withDryRun(true));

    assertThat(Folders.contents(folder)).isEqualTo(before);
    assertThat(planned.status()).isEqualTo(Status.NOTHING_TO_DO);
    assertTasks(
        planned,
        tuple("remove-dangling-deletes", PLANNED, 1L),
        tuple("carry-statistics", NOTHING_TO_DO, 0L));

    Report.TableRow real = rowOf(table.compact());

    assertTasks(
        real,
        tuple("remove-dangling-deletes", DONE, 1L),
        tuple("carry-statistics", NOTHING_TO_DO, 0L));
    assertThat(real.upkeep().get(0).bytes())
        .isPositive()
        .isEqualTo(planned.upkeep().get(0).bytes());
    assertThat(table.deleteFiles()).isZero();
  }

  @Test
  void dryRunCountsTheStagedFileThatTheRealRunRemoves() throws IOException {
    Path staged = TestDirectory.age(Files.writeString(folder.resolve(".screed-dead.staged"), "x"));
    Compact compact = new TestDirectory(folder).compact();

    assertTasks(rowOf(compact.withDryRun(true)), tuple("settle-dead-runs", PLANNED, 1L));
    assertThat(staged).exists();

    assertTasks(rowOf(compact), tuple("settle-dead-runs", DONE, 1L));
    assertThat(staged).doesNotExist();
  }

  @Test
  void taskThatFailsFailsTheTableAndTheLaterOnesStillRun() throws IOException {
    TestDirectory input = new TestDirectory(folder.resolve("in"));
    input.write("uncopied");
    TestDirectory.age(input.root());
    Path output = folder.resolve("out");
    Compact copy =
        Compact.tables(input.ref()).withOutput(output.toString()).withExpireSnapshots(true);

    assertThat(rowOf(copy.withDryRun(true)).upkeep())
        .extracting(Report.UpkeepRow::outcome)
        .containsExactly(NOTHING_TO_DO, PLANNED, SKIPPED);
    assertThat(output).doesNotExist();

    Report.TableRow row = rowOf(copy);

    assertThat(row.status()).isEqualTo(Status.FAILED);
    assertThat(row.expired()).isEqualTo(new Report.Expired(0, 0, 0));
    assertTasks(
        row,
        tuple("settle-dead-runs", NOTHING_TO_DO, 0L),
        tuple("mark-copy", FAILED, 0L),
        tuple("expire-snapshots", SKIPPED, 0L));
    assertThat(row.error()).endsWith(row.upkeep().get(1).error()).contains("is not complete");
  }

  @Test
  void stopLeavesTheUpkeepToTheNextRunAndFailsNoTable() throws IOException {
    TestTable table = TestTable.partitioned(folder, 2);
    table.add("a", DataFormat.AVRO, 1);
    table.add("b", DataFormat.AVRO, 1);
    try (RunControl control = RunControl.open()) {
      Compact upkeep = table.compact().withMode(Mode.NONE).withMaintain(true).withControl(control);

      Report.TableRow row = InlineUpkeep.of(upkeep, (step, mail) -> control.stop()).table();

      assertThat(row.error()).isNull();
      assertThat(row.status()).isEqualTo(Status.DEFERRED);
      assertThat(row.workLeft()).isTrue();
    }
  }

  @Test
  void directoryLosesOnlyWhatDeadRunsLeftAndOnlyAtTheOrphansAge() throws IOException {
    TestDirectory directory = new TestDirectory(folder);
    directory.write("data");
    Files.writeString(folder.resolve(".own.staged"), "x");
    TestDirectory.age(folder);
    Map<Path, Long> before = Folders.contents(folder);
    Path staged = Files.writeString(folder.resolve(".screed-dead.staged"), "x");
    Files.setLastModifiedTime(staged, FileTime.from(Instant.now().minus(Duration.ofDays(2))));
    Compact upkeep = Compact.tables(directory.ref()).withMode(Mode.NONE).withMaintain(true);

    assertTasks(rowOf(upkeep), tuple("remove-orphans", NOTHING_TO_DO, 0L));
    assertTasks(rowOf(upkeep.withOrphanAge(Duration.ofDays(1))), tuple("remove-orphans", DONE, 1L));

    assertThat(Folders.contents(folder)).isEqualTo(before);
  }
}
