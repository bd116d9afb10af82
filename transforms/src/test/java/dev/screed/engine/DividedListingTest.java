package dev.screed.engine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.screed.config.WorkBounds;
import dev.screed.contract.TableFixture;
import dev.screed.directory.TestDirectory;
import dev.screed.iceberg.TestTable;
import dev.screed.model.FileBatch;
import dev.screed.model.SelectedGroup;
import dev.screed.model.SelectionSurvey;
import dev.screed.paimon.PaimonTable;
import dev.screed.report.Report;
import dev.screed.report.Status;
import dev.screed.table.DataFormat;
import dev.screed.table.Outcome;
import dev.screed.testing.Runs;
import dev.screed.transforms.Compact;
import dev.screed.transforms.CompactInternals;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.paimon.data.GenericRow;
import org.apache.paimon.types.RowKind;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A listing in shares of one manifest or one folder each. */
class DividedListingTest {
  private static final WorkBounds SMALL_SHARES =
      new WorkBounds(1, 10_000, Long.MAX_VALUE, Long.MAX_VALUE);

  @TempDir Path folder;

  @ParameterizedTest
  @EnumSource
  void choosesTheSameWorkAsAWholeOne(SampleTables sample) throws Exception {
    TableFixture table = sample.create(folder);
    List<String> rows = table.rows();

    InlineAttempt whole = new InlineAttempt(InlineAttempt.start(table.compact(), WorkBounds.USUAL));
    InlineAttempt divided = new InlineAttempt(InlineAttempt.start(table.compact(), SMALL_SHARES));

    assertThat(divided.files.size())
        .as("batches")
        .isGreaterThanOrEqualTo(16)
        .isGreaterThan(whole.files.size());
    assertThat(divided.work).isNotEmpty().isEqualTo(whole.work);
    assertThat(divided.survey).isEqualTo(whole.survey);
    Runs.expect(Status.COMPACTED, CompactInternals.within(SMALL_SHARES, table.compact()));
    assertThat(table.rows()).isEqualTo(rows);
  }

  @Test
  void oneShareThatBreaksOffDropsTheWholeTable() throws Exception {
    TestTable table = SampleTables.filled(TestTable.partitioned(folder, 2));
    String manifest =
        table.table().currentSnapshot().dataManifests(table.table().io()).get(3).path();
    table.table().io().deleteFile(manifest);

    Report report =
        Runs.expect(Status.FAILED, CompactInternals.within(SMALL_SHARES, table.compact()));

    assertThat(report.tables().get(0).error())
        .contains("Cannot list", Path.of(manifest).getFileName().toString());
    assertThat(report.groups()).isEmpty();
  }

  @ParameterizedTest
  @EnumSource(names = {"ICEBERG_WITH_VECTORS", "PAIMON_BY_KEY"})
  void warnsOfAFilterOnlyIfNoShareHasAMatch(SampleTables sample) throws Exception {
    Compact compact =
        CompactInternals.within(SMALL_SHARES, sample.create(folder).compact()).withDryRun(true);

    assertThat(Runs.run(compact.withPartitions(List.of("part=a"))).warnings())
        .noneMatch(text -> text.contains("Nothing matches"));
    assertThat(Runs.run(compact.withPartitions(List.of("part=typo"))).warnings())
        .filteredOn(text -> text.contains("Nothing matches"))
        .hasSize(1);
  }

  @Test
  void theSharesOfACopyAgreeOnItsFormat() throws Exception {
    TestDirectory input = new TestDirectory(folder.resolve("in"));
    TestDirectory output = new TestDirectory(folder.resolve("out"));
    input.append("a", DataFormat.ORC, 10);
    input.append("b", DataFormat.AVRO, 10);

    Runs.expect(
        Status.COMPACTED,
        CompactInternals.within(
            SMALL_SHARES, Compact.tables(input.ref()).withOutput(output.root().toString())));

    assertThat(output.liveFiles()).hasSize(2).allMatch(file -> file.format() == DataFormat.PARQUET);
    assertThat(output.rows()).isEqualTo(input.rows());
  }

  @Test
  void readsNoDeleteFile() throws Exception {
    TestTable table = (TestTable) SampleTables.ICEBERG_WITH_SHARED_DELETES.create(folder);
    try (CloseableIterable<FileScanTask> tasks = table.table().newScan().planFiles()) {
      tasks.forEach(
          task ->
              task.deletes().forEach(delete -> table.table().io().deleteFile(delete.location())));
    }

    Report report = Runs.expect(Status.FAILED, table.compact());

    assertThat(report.tables().get(0).error()).contains("Cannot plan part=a");
    assertThat(report.groups())
        .extracting(Report.GroupRow::partition, Report.GroupRow::outcome)
        .containsExactly(tuple("part=b", Outcome.COMMITTED));
  }

  /**
   * A runner that has lost a share's files lists it again, and may keep the word that it went well.
   */
  @Test
  void aBucketThatLacksAShareIsNotMerged() throws Exception {
    PaimonTable table = PaimonTable.create(folder, PaimonTable.Kind.FIXED_KEY);
    List<GenericRow> gone = table.newRows("a", 10);
    PaimonTable.write(table.load(), gone);
    gone.forEach(row -> row.setRowKind(RowKind.DELETE));
    PaimonTable.write(table.load(), gone);
    table.append("a", 10);
    List<String> rows = table.rows();
    InlineAttempt attempt = new InlineAttempt(InlineAttempt.start(table.compact(), SMALL_SHARES));
    List<FileBatch> later = attempt.files.subList(attempt.files.size() / 3, attempt.files.size());
    attempt.work.clear();

    try (TableSessions sessions = new TableSessions(attempt.run.settings())) {
      SelectionSurvey survey =
          new GroupChoice(attempt.run, attempt.table, sessions)
              .choose(later, attempt.work::add)
              .orElseThrow();
      attempt.rewrite().commit();

      assertThat(table.rows()).hasSize(10).isEqualTo(rows);
      assertThat(survey.error()).contains("listed the table again");
    }
  }

  @Test
  void filesOfALaterListingAreNotTakenForThePinnedOnes() throws Exception {
    TestTable table = SampleTables.filled(TestTable.partitioned(folder, 2));
    InlineAttempt first = new InlineAttempt(InlineAttempt.start(table.compact(), SMALL_SHARES));
    table.append("a", DataFormat.PARQUET, 10);
    InlineAttempt again = new InlineAttempt(first.run);
    List<SelectedGroup> work = new ArrayList<>();

    try (TableSessions sessions = new TableSessions(first.run.settings())) {
      SelectionSurvey survey =
          new GroupChoice(first.run, first.table, sessions)
              .choose(again.files, work::add)
              .orElseThrow();

      assertThat(survey.error()).contains("listed the table again");
    }
    assertThat(work).isEmpty();
  }
}
