package dev.screed.engine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.screed.config.WorkBounds;
import dev.screed.contract.TableFixture;
import dev.screed.iceberg.TestTable;
import dev.screed.model.Group;
import dev.screed.paimon.PaimonTable;
import dev.screed.report.Report;
import dev.screed.report.Status;
import dev.screed.serde.RecordCodec;
import dev.screed.table.DataFormat;
import dev.screed.table.Outcome;
import dev.screed.testing.Runs;
import dev.screed.transforms.Compact;
import dev.screed.transforms.CompactInternals;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.iceberg.DataFile;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Units of two files, and commits of four. */
class BoundedCommitsTest {
  private static final WorkBounds SMALL = new WorkBounds(50_000, 2, Long.MAX_VALUE, 4);
  private static final int UNITS = SampleTables.FILES_EACH;

  @TempDir Path folder;

  @ParameterizedTest
  @EnumSource(
      names = {"ICEBERG_WITH_SHARED_DELETES", "ICEBERG_WITH_VECTORS", "PAIMON_WITH_VECTORS"})
  void aLargePartitionGoesInSeveralSnapshotsAndKeepsItsRows(SampleTables sample) throws Exception {
    TableFixture table = sample.create(folder);
    List<String> rows = table.rows();

    Report report = Runs.expect(Status.COMPACTED, CompactInternals.within(SMALL, table.compact()));

    assertThat(table.rows()).isEqualTo(rows);
    assertThat(table.liveFiles()).hasSize(UNITS);
    assertThat(report.groups()).hasSize(UNITS).allMatch(row -> row.outcome() == Outcome.COMMITTED);
    assertThat(report.tables().get(0).committedSnapshotIds()).hasSizeGreaterThanOrEqualTo(3);
    assertThat(report.totals().filesRemoved()).isEqualTo(2 * UNITS);
  }

  @Test
  void unitsThatShareAnIndexFileCommitTogetherToo() throws Exception {
    TableFixture table = SampleTables.PAIMON_WITH_VECTORS.create(folder);
    List<String> rows = table.rows();

    Report report =
        Runs.expect(
            Status.COMPACTED,
            CompactInternals.within(
                new WorkBounds(50_000, 2, Long.MAX_VALUE, 100), table.compact()));

    assertThat(table.rows()).isEqualTo(rows);
    assertThat(((PaimonTable) table).filesWithVectors()).isEmpty();
    assertThat(report.tables().get(0).committedSnapshotIds()).hasSize(1);
  }

  @ParameterizedTest
  @EnumSource(names = {"PAIMON_IN_ORDER", "PAIMON_BY_KEY", "DIRECTORY"})
  void orderedBucketsAndSwapsStayWhole(SampleTables sample) throws Exception {
    Compact compact = sample.create(folder).compact();

    assertThat(new InlineAttempt(InlineAttempt.start(compact, SMALL)).work)
        .isNotEmpty()
        .isEqualTo(new InlineAttempt(InlineAttempt.start(compact, WorkBounds.USUAL)).work);
  }

  @ParameterizedTest
  @EnumSource(names = {"ICEBERG_WITH_VECTORS", "PAIMON_WITH_VECTORS"})
  void aDamagedFileCostsOnlyItsUnit(SampleTables sample) throws Exception {
    TableFixture table = sample.create(folder);
    List<String> rows = table.rows();
    Path damaged = table.liveFiles().get(0).path();
    byte[] whole = Files.readAllBytes(damaged);
    Files.write(damaged, Arrays.copyOf(whole, whole.length - 9));

    Report report = Runs.expect(Status.FAILED, CompactInternals.within(SMALL, table.compact()));

    Files.write(damaged, whole);
    assertThat(report.groups())
        .filteredOn(row -> row.outcome() != Outcome.COMMITTED)
        .singleElement()
        .returns(2, Report.GroupRow::inputFiles);
    assertThat(table.liveFiles()).hasSize(UNITS + 1);
    assertThat(table.rows()).isEqualTo(rows);
  }

  @Test
  void aConflictOnPaimonCostsOnlyItsUnit() throws Exception {
    PaimonTable table = (PaimonTable) SampleTables.PAIMON_WITH_VECTORS.create(folder);
    InlineAttempt attempt =
        new InlineAttempt(InlineAttempt.start(table.compact(), SMALL)).rewrite();
    table.deletePositions(table.entries().subList(0, 1), 1, 3, 5);
    List<String> rows = table.rows();

    Report report = attempt.commit().finish();

    assertThat(report.groups())
        .filteredOn(row -> row.outcome() != Outcome.COMMITTED)
        .singleElement()
        .returns(Outcome.CONFLICTED, Report.GroupRow::outcome);
    assertThat(table.liveFiles()).hasSize(UNITS + 1);
    assertThat(table.rows()).isEqualTo(rows);
  }

  @Test
  void aSnapshotNumberThatARollbackFreesIsNotTakenForTheEarlierCommit() throws Exception {
    PaimonTable table = (PaimonTable) SampleTables.PAIMON_WITH_VECTORS.create(folder);
    List<String> rows = table.rows();
    long pinned = table.latest().id();
    InlineAttempt attempt =
        new InlineAttempt(InlineAttempt.start(table.compact(), SMALL)).rewrite();

    try (TableSessions sessions = new TableSessions(attempt.run.settings())) {
      TableCommit first = commitOfUnit(0, attempt, sessions);
      first.commit(Set.of());
      table.load().rollbackTo(pinned);
      TableResult second =
          commitOfUnit(1, attempt, sessions).commit(Set.copyOf(first.exclusiveSnapshots()));

      assertThat(table.rows()).isEqualTo(rows);
      assertThat(second.rows())
          .singleElement()
          .returns(Outcome.COMMITTED, Report.GroupRow::outcome);
    }
  }

  @Test
  void outputsStayIfAnotherAttemptMayHaveReadTheVectorThatThisOneCannot() throws Exception {
    PaimonTable table = (PaimonTable) SampleTables.PAIMON_WITH_VECTORS.create(folder);
    List<String> rows = table.rows();
    InlineAttempt attempt =
        new InlineAttempt(InlineAttempt.start(table.compact(), SMALL)).rewrite();
    String vectors =
        attempt
            .work
            .get(0)
            .selection()
            .tasks()
            .get(0)
            .parts()
            .get(0)
            .file()
            .deletes()
            .get(0)
            .location();
    Path planned = Path.of(vectors.replaceFirst("^file:", ""));

    try (TableSessions sessions = new TableSessions(attempt.run.settings())) {
      commitOfUnit(0, attempt, sessions).commit(Set.of());
      Path hidden = Files.move(planned, folder.resolve("hidden"));
      TableResult blind = commitOfUnit(1, attempt, sessions).commit(Set.of());
      Files.move(hidden, planned);
      TableResult other = commitOfUnit(1, attempt, sessions).commit(Set.of());

      assertThat(blind.rows())
          .singleElement()
          .returns(Outcome.CONFLICTED, Report.GroupRow::outcome);
      assertThat(other.rows()).singleElement().returns(Outcome.COMMITTED, Report.GroupRow::outcome);
    }
    assertThat(table.rows()).isEqualTo(rows);
  }

  @Test
  void aLateDeleteOverSeveralCommitsFollowsEachOfThem() throws Exception {
    TestTable table = TestTable.partitioned(folder, 2);
    Map<DataFile, List<Long>> late = new HashMap<>();
    for (long file = 0; file < 10; file++) {
      late.put(table.add("a", DataFormat.PARQUET, 10), List.of(file));
    }
    InlineAttempt attempt =
        new InlineAttempt(InlineAttempt.start(table.compact(), SMALL)).rewrite();
    table.deletePositions(late);
    List<String> rows = table.rows();

    Report report = attempt.commit().finish();

    assertThat(report.status()).as("%s", report.groups()).isEqualTo(Status.COMPACTED);
    assertThat(table.rows()).hasSize(90).isEqualTo(rows);
    assertThat(table.liveFiles()).hasSize(5);
  }

  @Test
  void unitsOfTwoSelectionsThatShareAFileDoNotCommit() throws Exception {
    TestTable table = SampleTables.filled(TestTable.partitioned(folder, 2));
    List<String> rows = table.rows();
    InlineAttempt byTwos =
        new InlineAttempt(
                InlineAttempt.start(
                    table.compact(), new WorkBounds(50_000, 2, Long.MAX_VALUE, 100)))
            .rewrite();
    InlineAttempt byThrees =
        new InlineAttempt(
                byTwos.run.toBuilder()
                    .bounds(new WorkBounds(50_000, 3, Long.MAX_VALUE, 100))
                    .build())
            .rewrite();
    byTwos
        .written()
        .replaceAll(
            piece ->
                isFirstUnit(piece)
                    ? byThrees.written().stream()
                        .filter(BoundedCommitsTest::isFirstUnit)
                        .findAny()
                        .orElseThrow()
                    : piece);

    Report report = byTwos.commit().finish();

    assertThat(report.groups())
        .filteredOn(row -> row.outcome() == Outcome.FAILED)
        .hasSize(2)
        .allMatch(row -> row.error().contains("lost or repeated"));
    assertThat(table.rows()).isEqualTo(rows);
  }

  private static TableCommit commitOfUnit(int unit, InlineAttempt attempt, TableSessions sessions) {
    Group group = attempt.work.get(unit).group();
    List<PieceResult> results =
        attempt.written().stream()
            .map(written -> RecordCodec.decode(PieceResult.class, written.result()))
            .filter(result -> result.piece().group().equals(group))
            .toList();
    return new TableCommit(attempt.table, sessions, attempt.run, results);
  }

  private static boolean isFirstUnit(ShardRun.Written written) {
    Group group = RecordCodec.decode(PieceResult.class, written.result()).piece().group();
    return group.unit() == 0 && group.partition().equals("part=a");
  }
}
