package dev.screed.iceberg.commit;

import static org.assertj.core.api.Assertions.assertThat;

import dev.screed.config.Settings;
import dev.screed.iceberg.RenamingRival;
import dev.screed.iceberg.TestTable;
import dev.screed.iceberg.table.IcebergPin;
import dev.screed.iceberg.table.IcebergTableView;
import dev.screed.io.Stores;
import dev.screed.model.ChangeSet;
import dev.screed.serde.RecordCodec;
import dev.screed.spi.CommitResult;
import dev.screed.table.DataFormat;
import dev.screed.table.Outcome;
import dev.screed.testing.Steps;
import java.io.IOException;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.exceptions.CommitStateUnknownException;
import org.apache.iceberg.exceptions.ForbiddenException;
import org.apache.iceberg.hadoop.HadoopTables;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Commits that are cut off or overtaken, and tried again. */
class IcebergCommitRetriesTest extends IcebergCommitFixture {
  @Test
  void secondAttemptOfTheWholeRunLeavesTheFirstOnesFilesLive() throws IOException {
    Steps steps = plan(2);
    List<ChangeSet> firstAttempt = steps.rewrite();
    steps.commit(firstAttempt);
    List<ChangeSet> secondAttempt = steps.rewrite();

    assertThat(outcomes(steps.commit(secondAttempt))).containsOnly(Outcome.COMMITTED);

    assertThat(exist(firstAttempt)).containsOnly(true);
    assertThat(exist(secondAttempt)).containsOnly(false);
    assertThat(table.snapshots()).isEqualTo(5);
    assertThat(table.rows()).hasSize(8);
  }

  @Test
  void retryAfterItsSnapshotExpiredDeletesNothing() throws IOException {
    Steps steps = plan(2);
    List<ChangeSet> groups = steps.rewrite();
    steps.commit(groups);
    table.add("c", DataFormat.PARQUET, 1);
    expireAllButTheNewest();

    CommitResult retried = steps.commit(groups);

    assertThat(outcomes(retried)).containsOnly(Outcome.UNKNOWN);
    assertThat(retried.verdicts().get(0).error()).contains("history.expire.max-snapshot-age-ms");
    assertThat(table.rows()).hasSize(9);
  }

  static Stream<Arguments> faults() {
    return Stream.of(
        Arguments.of(
            new CommitStateUnknownException(new IOException("lost reply")),
            true,
            Outcome.COMMITTED),
        Arguments.of(
            new CommitFailedException(new IOException("lost reply"), "rename failed"),
            true,
            Outcome.COMMITTED),
        Arguments.of(new IllegalStateException("worker trouble"), true, Outcome.COMMITTED),
        Arguments.of(
            new CommitStateUnknownException(new IOException("lost request")),
            false,
            Outcome.UNKNOWN),
        Arguments.of(new IllegalStateException("worker trouble"), false, Outcome.UNKNOWN),
        Arguments.of(new CommitFailedException("cannot take the lock"), false, Outcome.FAILED),
        Arguments.of(new ForbiddenException("no right to write"), false, Outcome.FAILED));
  }

  @ParameterizedTest
  @MethodSource("faults")
  void catalogThatThrowsIsAskedWhatLanded(
      RuntimeException fault, boolean afterApplying, Outcome outcome) throws IOException {
    Steps steps = plan(2);
    List<ChangeSet> groups = steps.rewrite();
    List<String> before = table.rows();
    AtomicInteger fired = new AtomicInteger();

    CommitResult committed =
        commitThrough(
            steps,
            groups,
            commit -> {
              if (afterApplying) {
                commit.run();
              }
              fired.incrementAndGet();
              throw fault;
            });

    assertThat(fired).hasPositiveValue();
    assertThat(outcomes(committed)).containsOnly(outcome);
    assertThat(exist(groups)).containsOnly(true);
    assertThat(outcomes(steps.commit(groups)))
        .as("the runner's retry")
        .containsOnly(Outcome.COMMITTED);
    assertThat(table.rows()).isEqualTo(before);
  }

  @Test
  void deleteFileThatARivalClearsAwayDuringTheCommitIsNoConflict() throws IOException {
    table = TestTable.partitioned(folder, 2);
    DeleteFile idle = table.deleteIds(table.add("a", DataFormat.PARQUET, 2), 99);
    table.add("a", DataFormat.PARQUET, 2);
    Steps steps = new Steps(table.ref(), Settings.builder());
    AtomicInteger commits = new AtomicInteger();

    CommitResult committed =
        commitThrough(
            steps,
            steps.rewrite(),
            commit -> {
              if (commits.incrementAndGet() == 1) {
                new HadoopTables(Stores.configuration())
                    .load(table.ref().name())
                    .newRewrite()
                    .deleteFile(idle)
                    .commit();
              }
              commit.run();
            });

    assertThat(commits).hasValue(2);
    assertThat(outcomes(committed)).containsExactly(Outcome.COMMITTED);
    assertThat(table.rows()).hasSize(4);
  }

  /** Another writer gets in just before each of the first attempts. */
  private CommitResult commitOvertaken(
      Steps steps, List<ChangeSet> groups, int times, AtomicInteger attempts) {
    return commitThrough(
        steps,
        groups,
        commit -> {
          if (attempts.incrementAndGet() <= times) {
            rival().newFastAppend().commit();
          }
          commit.run();
        });
  }

  private Table rival() {
    return new HadoopTables(Stores.configuration()).load(table.ref().name());
  }

  @Test
  void commitThatIsOnlyOvertakenGoesOnPastTheTablesCountOfRetries() throws IOException {
    Steps steps = plan(2, Map.of("commit.retry.min-wait-ms", "1"));
    Map<String, String> properties = table.table().properties();

    CommitResult committed = commitOvertaken(steps, steps.rewrite(), 7, new AtomicInteger());

    assertThat(outcomes(committed)).containsOnly(Outcome.COMMITTED);
    assertThat(table.table().properties()).isEqualTo(properties);
    assertThat(table.rows()).hasSize(8);
  }

  @Test
  void attemptThatGivesUpLeavesItsOutputsToOneThatOverlapsIt() throws IOException {
    Steps steps = plan(2, Map.of("commit.retry.num-retries", "1", "commit.retry.min-wait-ms", "1"));
    List<ChangeSet> groups = steps.rewrite();
    AtomicInteger attempts = new AtomicInteger();

    CommitResult committed = commitOvertaken(steps, groups, 99, attempts);

    assertThat(outcomes(committed)).containsOnly(Outcome.CONFLICTED);
    assertThat(exist(groups)).containsOnly(true);
    assertThat(attempts).hasValue(2);
    assertThat(outcomes(steps.commit(groups))).containsOnly(Outcome.COMMITTED);
  }

  @Test
  void lostRacesEndWhenTheTimeIsUp() throws IOException {
    Steps steps = plan(2, Map.of("commit.retry.total-timeout-ms", "0"));

    assertThat(outcomes(commitOvertaken(steps, steps.rewrite(), 99, new AtomicInteger())))
        .containsOnly(Outcome.CONFLICTED);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void rivalThatRenamesOverALocalCommitIsFoundOutOrStopped(boolean renamesAtOnce)
      throws IOException {
    Steps steps = plan(2, Map.of("commit.retry.min-wait-ms", "1"));
    List<ChangeSet> groups = steps.rewrite();
    RenamingRival rival = new RenamingRival(table);
    AtomicInteger attempts = new AtomicInteger();

    CommitResult committed =
        commitThrough(
            steps,
            groups,
            commit -> {
              commit.run();
              if (attempts.incrementAndGet() == 1 && renamesAtOnce) {
                rival.rename();
              }
            });

    assertThat(rival.rename()).isFalse();
    assertThat(outcomes(committed)).containsOnly(Outcome.COMMITTED);
    assertThat(rival().currentSnapshot().summary()).containsEntry("total-data-files", "2");
    assertThat(rival().properties().containsKey(RenamingRival.MARK)).isEqualTo(renamesAtOnce);
  }

  /** Commits through a catalog that hands each swap of the metadata to {@code around}. */
  private CommitResult commitThrough(
      Steps steps, List<ChangeSet> groups, Consumer<Runnable> around) {
    TableOperations real = ((HasTableOperations) table.table()).operations();
    InvocationHandler handler =
        (proxy, method, arguments) -> {
          if (!method.getName().equals("commit")) {
            return method.invoke(real, arguments);
          }
          around.accept(
              () -> real.commit((TableMetadata) arguments[0], (TableMetadata) arguments[1]));
          return null;
        };
    Table through =
        new BaseTable(
            (TableOperations)
                Proxy.newProxyInstance(
                    getClass().getClassLoader(), new Class<?>[] {TableOperations.class}, handler),
            "watched");
    IcebergPin state = RecordCodec.decode(IcebergPin.class, steps.table().pin().state());
    return new RewriteCommit(
            new IcebergTableView(through, steps.table(), state, steps.settings()), groups, Set.of())
        .commitAndTidy(groups);
  }
}
