package dev.screed.engine;

import dev.screed.model.Piece;
import dev.screed.plan.Plan;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.LongConsumer;

/**
 * One shard's work in a wave, a table at a time. In a run of many tables, the shard commits each
 * one that it has to itself, so that the table waits for no other.
 */
public record ShardRun(RunContext run, Iterable<RunTable> tables, LongConsumer bytesDone) {
  /** A piece, with its table's place in the plan. */
  public record Assignment(Piece piece, Plan.Turn turn) {}

  /**
   * Gives {@code written} the pieces that await a commit with other shards' pieces. If it throws,
   * the runner drops all that it has emitted, so their outputs are removed.
   */
  public void work(
      Iterable<Assignment> shard,
      Consumer<PieceResult> written,
      BiConsumer<RunTable, TableResult> committed) {
    Map<Plan.Turn, List<Piece>> byTable = new TreeMap<>(Comparator.comparingInt(Plan.Turn::rank));
    shard.forEach(
        one -> byTable.computeIfAbsent(one.turn, turn -> new ArrayList<>()).add(one.piece));
    List<PieceResult> waiting = new ArrayList<>();
    try (TableSessions sessions = new TableSessions(run.settings())) {
      ShardWriter writer = new ShardWriter(run, tables, sessions, bytesDone);
      try {
        byTable.forEach(
            (turn, pieces) -> {
              List<PieceResult> results = writer.write(pieces);
              RunTable table = writer.tableOf(pieces.get(0));
              if (turn.oneWriter() && mayCommitHere(table)) {
                TableResult result = new TableCommit(table, sessions, run, results).commit();
                committed.accept(
                    new TableUpkeep(run, table, List.of(result), sessions).finishIfSmall(), result);
              } else {
                waiting.addAll(results);
              }
            });
        waiting.forEach(written);
      } catch (RuntimeException | Error e) {
        writer.discard(waiting);
        throw e;
      }
    }
  }

  /** A table with no snapshots could not show a repeated step that it has committed already. */
  private boolean mayCommitHere(RunTable table) {
    return run.settings().manyTables()
        && (!run.repeatsWork() || table.usable().orElseThrow().pin().snapshotId() != null);
  }

  /** Commits a table's pieces of one wave, once all shards have written theirs. */
  public static TableResult commit(RunContext run, RunTable table, Iterable<PieceResult> pieces) {
    run.signals().enter(RunSignals.Stage.COMMITTING);
    try (TableSessions sessions = new TableSessions(run.settings())) {
      return new TableCommit(table, sessions, run, pieces).commit();
    }
  }
}
