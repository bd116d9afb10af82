package dev.screed.memory;

import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/** One writer's share of the heap, which all writers of this JVM divide, whatever their runs. */
public final class HeapShare implements AutoCloseable {
  /** The rest is for the runner, the libraries and the garbage collector's room to work. */
  private static final double FOR_WRITERS = 0.75;

  private static final List<HeapShare> OPEN = new CopyOnWriteArrayList<>();

  private final int expectedWriters;

  /**
   * @param expectedWriters how many of the run's writers this JVM may have at once. The first must
   *     leave room for those that start after it.
   */
  public HeapShare(int expectedWriters) {
    this.expectedWriters = expectedWriters;
    OPEN.add(this);
  }

  /** It changes as other writers come and go. */
  public MemoryBudget budget() {
    int expected = OPEN.stream().mapToInt(share -> share.expectedWriters).max().orElse(1);
    long heap = (long) (Runtime.getRuntime().maxMemory() * FOR_WRITERS);
    return new MemoryBudget(heap / Math.max(expected, OPEN.size()));
  }

  @Override
  public void close() {
    OPEN.remove(this);
  }
}
