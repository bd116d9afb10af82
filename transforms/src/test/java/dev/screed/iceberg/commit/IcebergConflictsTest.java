package dev.screed.iceberg.commit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.screed.model.ChangeSet;
import dev.screed.spi.CommitResult;
import dev.screed.spi.TableSession;
import dev.screed.table.DataFormat;
import dev.screed.table.Outcome;
import dev.screed.testing.SavedFolder;
import dev.screed.testing.Steps;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What other writers do between the plan and the commit. */
class IcebergConflictsTest extends IcebergCommitFixture {
  @ParameterizedTest
  @ValueSource(ints = {2, 3})
  void equalityDeleteDuringTheRunCommitsAndStillApplies(int version) throws IOException {
    Steps steps = plan(version);
    List<ChangeSet> groups = steps.rewrite();
    table.deleteIds(first, 1);

    assertThat(outcomes(steps.commit(groups))).containsOnly(Outcome.COMMITTED);
    steps.tidy();

    assertThat(table.rows()).hasSize(7).noneMatch(row -> row.startsWith("1|"));
  }

  @ParameterizedTest
  @ValueSource(ints = {2, 3})
  void positionDeleteDuringTheRunMovesToTheOutput(int version) throws IOException {
    Steps steps = plan(version);
    List<ChangeSet> groups = steps.rewrite();
    table.deletePositions(Map.of(first, List.of(1L)));
    List<String> rows = table.rows();

    assertThat(outcomes(steps.commit(groups))).containsOnly(Outcome.COMMITTED);

    assertThat(table.rows()).hasSize(7).isEqualTo(rows);
    assertThat(table.dataFiles()).hasSize(2);
    assertThat(table.deleteFiles()).isOne();
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2})
  void inputRemovedDuringTheRunDropsOnlyItsGroup(int version) throws IOException {
    Steps steps = plan(version);
    List<ChangeSet> groups = steps.rewrite();
    table.table().newDelete().deleteFile(first).commit();

    CommitResult committed = steps.commit(groups);

    assertThat(outcomes(committed)).containsExactly(Outcome.CONFLICTED, Outcome.COMMITTED);
    assertThat(committed.verdicts().get(0).error()).contains(first.location());
    assertThat(exist(groups)).containsExactly(false, true);
    assertThat(table.rows()).hasSize(6);
  }

  @Test
  void equalityDeleteThatARivalTurnsIntoAPositionDeleteIsNotLost() throws IOException {
    Steps steps = plan(2);
    List<ChangeSet> groups = steps.rewrite();
    DeleteFile byKey = table.deleteIds(first, 1);
    DeleteFile byPosition = table.writePositions(Map.of(first, List.of(1L))).get(0);
    table.table().newRewrite().deleteFile(byKey).addFile(byPosition, 1).commit();

    assertThat(outcomes(steps.commit(groups))).containsOnly(Outcome.COMMITTED);

    assertThat(table.rows()).hasSize(7).noneMatch(row -> row.startsWith("1|"));
  }

  @Test
  void columnAddedDuringTheRunKeepsItsValues() throws IOException {
    Steps steps = plan(2);
    table.table().updateSchema().addColumn("late", Types.IntegerType.get()).commit();
    table.add(DataFormat.PARQUET, List.of(table.row(99L, "a", "x", 7)));

    assertThat(outcomes(steps.commit(steps.rewrite()))).containsOnly(Outcome.COMMITTED);

    assertThat(table.rows()).hasSize(9).contains("99|a|x|7");
  }

  @Test
  void runStopsBeforeItWritesWhenTheHistoryItNeedsHasExpired() throws IOException {
    Steps steps = plan(2);
    table.add("c", DataFormat.PARQUET, 1);
    table.add("c", DataFormat.PARQUET, 1);
    expireAllButTheNewest();
    SavedFolder saved = new SavedFolder(folder);

    assertThatThrownBy(steps::rewrite).hasMessageContaining("history.expire.max-snapshot-age-ms");
    assertThat(saved.added()).isEmpty();
  }

  @Test
  void workersHoldTheirFilesWhenThePinnedSnapshotExpires() throws IOException {
    Steps steps = plan(2);
    table.add("c", DataFormat.PARQUET, 1);
    expireAllButTheNewest();

    assertThat(outcomes(steps.commit(steps.rewrite()))).containsOnly(Outcome.COMMITTED);

    assertThat(table.rows()).hasSize(9);
  }

  @Test
  void failedGroupWhoseInputARivalRemovedIsOvertaken() throws IOException {
    Steps steps = plan(2);
    List<ChangeSet> failed =
        steps.files().entrySet().stream()
            .map(group -> new ChangeSet(group.getKey(), group.getValue(), List.of(), List.of()))
            .toList();
    table.table().newDelete().deleteFile(first).commit();

    try (TableSession session = steps.connect()) {
      assertThat(session.findOvertaken(failed)).containsExactly(failed.get(0).group());
    }
  }
}
