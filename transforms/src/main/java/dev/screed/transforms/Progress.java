package dev.screed.transforms;

import java.util.List;

/**
 * How far a run has come.
 *
 * @param shards by their number; none until the plan is made
 */
public record Progress(Phase phase, List<Shard> shards) {
  /** A run in waves goes back and forth between rewriting and committing. */
  public enum Phase {
    /** No worker in this JVM has begun. A run on a cluster stays here. */
    STARTING,
    PLANNING,
    REWRITING,
    COMMITTING,
    UPKEEP,
    STOPPING
  }

  /** The input bytes of one writer. */
  public record Shard(long plannedBytes, long doneBytes) {}
}
