package dev.screed.engine;

import static java.util.Objects.requireNonNull;

import dev.screed.memory.SpilledBatches;
import dev.screed.model.Group;
import dev.screed.model.Piece;
import dev.screed.plan.Plan;
import dev.screed.serde.Bytes;
import dev.screed.serde.RecordCodec;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.function.LongConsumer;

/**
 * One shard's work in a wave, a table at a time. In a run of many tables, the shard commits each
 * one that it has to itself, so that the table waits for no other.
 */
public record ShardRun(RunContext run, Map<Integer, RunTable> tables, LongConsumer bytesDone) {
  /** Of the results that wait for their turn to be committed. */
  private static final long MOST_BYTES_HELD = 64 << 20;

  /** A piece, with its table's place in the plan, and the number of its commit. */
  public record Assignment(Piece piece, Plan.Turn turn, int commit) {}

  /** An encoded {@link PieceResult}, on its way to one of its table's commits. */
  public record Written(int commit, Bytes result) {}

  /**
   * Gives {@code written} the pieces that await a commit with other shards' pieces, by table. If it
   * throws, the runner drops all that it has emitted, so outputs that no retry can use are removed.
   */
  public void work(
      Iterable<Assignment> shard,
      BiConsumer<Integer, Written> written,
      BiConsumer<RunTable, TableResult> committed)
      throws IOException {
    Map<Plan.Turn, List<Piece>> byTable = new TreeMap<>(Comparator.comparingInt(Plan.Turn::rank));
    Map<Group, Integer> commits = new HashMap<>();
    for (Assignment one : shard) {
      byTable.computeIfAbsent(one.turn, turn -> new ArrayList<>()).add(one.piece);
      commits.put(one.piece.group(), one.commit);
    }
    Function<PieceResult, Written> encode =
        result ->
            new Written(
                requireNonNull(commits.get(result.piece().group())), RecordCodec.encode(result));
    List<PieceResult> waiting = new ArrayList<>();
    try (TableSessions sessions = new TableSessions(run.settings())) {
      ShardWriter writer = new ShardWriter(run, tables, sessions, bytesDone);
      try {
        for (Map.Entry<Plan.Turn, List<Piece>> turn : byTable.entrySet()) {
          List<PieceResult> results = writer.write(turn.getValue());
          RunTable table = writer.tableOf(turn.getValue().get(0));
          if (turn.getKey().oneWriter() && mayCommitHere(table)) {
            TableResult result =
                commit(run, table, sessions, results.stream().map(encode).toList());
            committed.accept(finishHere(table, result, sessions), result);
          } else {
            waiting.addAll(results);
          }
        }
        waiting.forEach(
            result -> written.accept(result.piece().group().table(), encode.apply(result)));
      } catch (IOException | RuntimeException | Error e) {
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

  /** Upkeep ends a table's journal, so it waits unless a time limit might leave it no turn. */
  private RunTable finishHere(RunTable table, TableResult result, TableSessions sessions) {
    return run.keepsJournal() && run.limit().length() == null
        ? table
        : new TableUpkeep(run, table, List.of(result), sessions).begin();
  }

  /** Commits a table's pieces of one wave, once all shards have written theirs. */
  public static TableResult commit(RunContext run, RunTable table, Iterable<Written> pieces)
      throws IOException {
    run.signals().enter(RunSignals.Stage.COMMITTING);
    try (TableSessions sessions = new TableSessions(run.settings())) {
      return commit(run, table, sessions, pieces);
    }
  }

  /** One commit after another, so that they never race, and only one is in memory. */
  private static TableResult commit(
      RunContext run, RunTable table, TableSessions sessions, Iterable<Written> pieces)
      throws IOException {
    List<TableResult> done = new ArrayList<>();
    Set<Long> earlier = new HashSet<>();
    try (SpilledBatches batches = new SpilledBatches(run.settings(), MOST_BYTES_HELD)) {
      for (Written piece : pieces) {
        batches.add(piece.commit, piece.result);
      }
      while (!batches.isEmpty()) {
        List<PieceResult> results =
            batches.takeFirst(bytes -> RecordCodec.decode(PieceResult.class, bytes));
        TableCommit commit = new TableCommit(table, sessions, run, results);
        done.add(commit.commit(Set.copyOf(earlier)));
        earlier.addAll(commit.exclusiveSnapshots());
        new RetryMemory(run, table, sessions).settle(results);
      }
    }
    return TableResult.sum(done);
  }
}
