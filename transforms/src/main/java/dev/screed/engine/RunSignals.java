package dev.screed.engine;

import static java.util.Objects.requireNonNullElseGet;

import dev.screed.error.Failure;
import java.io.Serializable;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/**
 * Carries progress to the launcher, and a stop to the workers, where they share a JVM. On a worker
 * in another JVM it leads nowhere.
 */
public final class RunSignals implements Serializable {
  private static final long serialVersionUID = 1L;
  private static final Map<String, State> OPEN = new ConcurrentHashMap<>();

  /** For a run that no one watches. */
  static final RunSignals NONE = new RunSignals("");

  /** What the workers last began. */
  public enum Stage {
    STARTING,
    PLANNING,
    REWRITING,
    COMMITTING,
    UPKEEP
  }

  private static final class State {
    final Map<Integer, Long> doneByShard = new ConcurrentHashMap<>();

    final CompletableFuture<Boolean> stopped = new CompletableFuture<>();
    volatile Stage stage = Stage.STARTING;
    volatile List<Long> plannedByShard = List.of();
  }

  private final String id;

  private RunSignals(String id) {
    this.id = id;
  }

  public static RunSignals open() {
    RunSignals signals = new RunSignals(UUID.randomUUID().toString());
    OPEN.put(signals.id, new State());
    return signals;
  }

  public void close() {
    OPEN.remove(id);
  }

  /** Whoever completes it stops the run. */
  public CompletableFuture<Boolean> stopped() {
    return state().stopped;
  }

  public Stage stage() {
    return state().stage;
  }

  public List<Long> plannedByShard() {
    return state().plannedByShard;
  }

  public long doneBy(int shard) {
    return state().doneByShard.getOrDefault(shard, 0L);
  }

  boolean isStopped() {
    return stopped().isDone();
  }

  void planned(List<Long> bytesByShard) {
    state().plannedByShard = bytesByShard;
  }

  void enter(Stage stage) {
    state().stage = stage;
  }

  void advance(int shard, long bytes) {
    state().doneByShard.merge(shard, bytes, Long::sum);
  }

  /** Clears an interrupt, which would make the removal of the outputs fail too. */
  void checkRunning() {
    if (Thread.interrupted()) {
      throw new Failure(Problem.CUT_SHORT, new InterruptedException());
    } else if (isStopped()) {
      throw new Failure(Problem.CUT_SHORT);
    }
  }

  boolean stopsWithin(Duration time) throws InterruptedException {
    try {
      return state().stopped.get(time.toMillis(), TimeUnit.MILLISECONDS);
    } catch (TimeoutException | ExecutionException e) {
      return false;
    }
  }

  private State state() {
    return requireNonNullElseGet(OPEN.get(id), State::new);
  }
}
