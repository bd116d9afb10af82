package dev.screed.plan;

import java.util.Map;

/**
 * What the planner knows beside the groups' weights.
 *
 * @param mostWaves the rounds of rewriting and committing that the graph has
 * @param splitsTables whether one table may commit in several waves
 * @param limitMicros the run's time limit, or {@link Long#MAX_VALUE}
 * @param tables by their index. One that is missing has the defaults.
 */
public record Schedule(
    int mostWaves,
    boolean splitsTables,
    long limitMicros,
    long filesInACommit,
    Map<Integer, Standing> tables) {
  /**
   * A table's claim to go first.
   *
   * @param servedMillis when it was last compacted
   */
  public record Standing(int priority, long servedMillis) {}

  boolean hasLimit() {
    return limitMicros != Long.MAX_VALUE;
  }

  Standing of(int table) {
    return tables.getOrDefault(table, new Standing(0, 0));
  }
}
