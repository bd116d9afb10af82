package dev.screed.transforms;

import dev.screed.engine.RunSignals;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;

/**
 * Watches and stops a run whose workers share this JVM. Beam's counters do not move while a shard
 * is being written, hence this side channel. On a worker in another JVM it leads nowhere.
 */
public final class RunControl implements Serializable, AutoCloseable {
  private static final long serialVersionUID = 1L;

  private final RunSignals signals = RunSignals.open();

  private RunControl() {}

  /** Pass it to {@link Compact#withControl}, and close it after the run. */
  public static RunControl open() {
    return new RunControl();
  }

  /** How far the run is now. Any thread may ask. */
  public Progress progress() {
    List<Progress.Shard> shards = new ArrayList<>();
    for (long planned : signals.plannedByShard()) {
      // A runner's retry reads some bytes twice.
      shards.add(new Progress.Shard(planned, Math.min(planned, signals.doneBy(shards.size()))));
    }
    Progress.Phase phase = Progress.Phase.valueOf(signals.stage().name());
    return new Progress(isStopped() ? Progress.Phase.STOPPING : phase, shards);
  }

  /**
   * Ends the run soon, with a report. What has been rewritten is committed. What is being written
   * is removed, and nothing more is begun.
   */
  public void stop() {
    signals.stopped().complete(true);
  }

  public boolean isStopped() {
    return signals.stopped().isDone();
  }

  /** Runs the action on the thread that calls {@link #stop}, or at once if that has been called. */
  @SuppressWarnings("FutureReturnValueIgnored") // A stop goes on whatever becomes of the action.
  public void onStop(Runnable action) {
    signals.stopped().thenRun(action);
  }

  @Override
  public void close() {
    signals.close();
  }

  RunSignals signals() {
    return signals;
  }
}
