package dev.screed.benchmarks.lakes;

import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.Callable;
import java.util.stream.LongStream;

/** A table that a job writes to, and a model of its rows. Each commit has a version of its own. */
public final class LiveTable {
  private static final int ROWS = 20;
  private static final int KEYS = 500;
  private static final Duration PATIENCE = Duration.ofMinutes(10);

  private final SqlLake lake;
  private final String name;
  private final boolean keyed;
  private final SplittableRandom random = new SplittableRandom(1);
  private final Map<Long, Long> model = new HashMap<>();
  private long commits;
  private long failures;

  public LiveTable(SqlLake lake, String name, boolean keyed, Duration retention) throws Exception {
    this.lake = lake;
    this.name = name;
    this.keyed = keyed;
    lake.createLive(name, keyed, retention);
  }

  public String name() {
    return name;
  }

  public long commits() {
    return commits;
  }

  /** How often a write or a look had to be tried again. */
  public long failures() {
    return failures;
  }

  /** Commits exactly once, whatever becomes of the catalog meanwhile. */
  public void commit() throws InterruptedException {
    long version = ++commits;
    List<Long> ids =
        (keyed
                ? random.longs(ROWS, 0, KEYS).distinct()
                : LongStream.range(version * ROWS, (version + 1) * ROWS))
            .boxed()
            .toList();
    long failedBefore = failures;
    patiently(
        () -> {
          // A commit that failed may have landed all the same.
          if (failures == failedBefore || !lake.rows(name).contains(ids.get(0) + "|" + version)) {
            lake.write(name, ids, version);
          }
          return version;
        });
    ids.forEach(id -> model.put(id, version));
  }

  public long liveFiles() throws InterruptedException {
    return patiently(() -> lake.liveFiles(name));
  }

  public long snapshots() throws InterruptedException {
    return patiently(() -> lake.snapshots(name));
  }

  public boolean equalsModel() throws InterruptedException {
    return patiently(() -> lake.rows(name))
        .equals(
            model.entrySet().stream()
                .map(row -> row.getKey() + "|" + row.getValue())
                .sorted()
                .toList());
  }

  private <T> T patiently(Callable<T> work) throws InterruptedException {
    Instant deadline = Instant.now().plus(PATIENCE);
    while (true) {
      try {
        return work.call();
      } catch (Exception e) {
        failures++;
        if (Instant.now().isAfter(deadline)) {
          throw new IllegalStateException("Gave up on " + name, e);
        }
        Thread.sleep(2000);
      }
    }
  }
}
