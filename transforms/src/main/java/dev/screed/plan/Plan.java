package dev.screed.plan;

import dev.screed.model.Group;
import dev.screed.model.KeyShare;
import dev.screed.model.Piece;
import dev.screed.model.Selection;
import dev.screed.model.Task;
import dev.screed.report.Report;
import dev.screed.table.Distribution;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;

/**
 * Where every piece of a run goes.
 *
 * @param placements ordered by group, then by task
 * @param commits for each placement, which of its table's commits in that wave takes it
 * @param turns ordered by table
 * @param forecasts for every distribution, and not only the one in use
 */
public record Plan(
    Distribution distribution,
    int shards,
    List<PiecePlacement> placements,
    List<Integer> commits,
    List<Turn> turns,
    List<RewriteBudget.Deferred> deferred,
    List<Report.ForecastRow> forecasts,
    List<String> warnings) {
  /**
   * A table's place in each shard's work.
   *
   * @param rank lower goes first
   * @param oneWriter whether one shard has all its pieces, in one wave
   */
  public record Turn(int table, int rank, boolean oneWriter) {}

  /** Of a table that has pieces. */
  public Turn turnOf(int table) {
    return turns.get(
        Collections.binarySearch(
            turns, new Turn(table, 0, false), Comparator.comparingInt(Turn::table)));
  }

  /** Cuts a group's tasks into the pieces that this plan gives it. */
  public List<Piece> pieces(Group group, Selection selection) {
    int first = firstOf(group);
    int end = first;
    while (end < placements.size() && placements.get(end).group().equals(group)) {
      end++;
    }
    List<Piece> pieces = new ArrayList<>();
    int count = end - first;
    for (int index = 0; index < count; index++) {
      PiecePlacement at = placements.get(first + index);
      List<Task> tasks = tasksAt(at, selection.tasks(), new KeyShare(index, index + 1, count));
      pieces.add(
          new Piece(group, selection.reason(), index, count, at.shard(), at.weight(), tasks));
    }
    return pieces;
  }

  private static List<Task> tasksAt(PiecePlacement at, List<Task> all, KeyShare ofASort) {
    if (at.group().traits().isDividedBySortOrder()) {
      return all.subList(at.firstTask(), at.endTask()).stream()
          .map(task -> task.withKeys(ofASort))
          .toList();
    } else if (!at.group().traits().isDividedByKeys()) {
      return all.subList(at.firstTask(), at.endTask());
    }
    Task merge = all.get(0);
    return List.of(merge.withKeys(new KeyShare(at.firstTask(), at.endTask(), merge.keys().of())));
  }

  /** The wave of a group that has pieces. */
  public int waveOf(Group group) {
    return placements.get(firstOf(group)).wave();
  }

  /** Of a group that has pieces. Lower numbers commit first. */
  public int commitOf(Group group) {
    return commits.get(firstOf(group));
  }

  /** Each shard's total weight. */
  public long[] loads() {
    long[] loads = new long[shards];
    placements.forEach(placement -> loads[placement.shard()] += placement.weight());
    return loads;
  }

  /** The bytes that each shard is to read. */
  public List<Long> inputBytes() {
    long[] bytes = new long[shards];
    placements.forEach(placement -> bytes[placement.shard()] += placement.bytes());
    return Arrays.stream(bytes).boxed().toList();
  }

  private int firstOf(Group group) {
    // It sorts just before the group's own.
    PiecePlacement start = new PiecePlacement(group, -1, 0, 0, 0, 0, 0, 0);
    return -1 - Collections.binarySearch(placements, start, Planner.BY_GROUP_AND_TASK);
  }
}
