package dev.screed.contract;

import static org.assertj.core.api.Assertions.assertThat;

import dev.screed.directory.TestDirectory;
import dev.screed.engine.InlineRun;
import dev.screed.error.FailureCauses;
import dev.screed.report.Report;
import dev.screed.report.UpkeepOutcome;
import dev.screed.spi.UpkeepTask.Job;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/**
 * The upkeep beside a writer and the format's own expiry. Each round begins with every file old
 * enough to be deleted. {@code -Dscreed.soak.seconds=600} makes it last.
 */
public abstract class UpkeepRivalsContract {
  private static final Duration AT_LEAST =
      Duration.ofSeconds(Long.getLong("screed.soak.seconds", 0));

  /** More than one run commits, or an expiry could take the snapshot that the writer builds on. */
  protected static final int SNAPSHOTS_KEPT = 5;

  private static final int FEWEST_REMOVALS = 3;
  private static final int MOST_ROUNDS_WITHOUT = 15;

  @TempDir protected Path folder;
  private final Map<String, Integer> outcomes = new TreeMap<>();
  private final Random random = new Random(1);

  /** A table in {@code folder} with its history. */
  protected abstract UpkeepFixture create() throws Exception;

  @Test
  @Timeout(value = 1, unit = TimeUnit.HOURS)
  protected void orphansGoAndEveryCommittedRowStays() throws Exception {
    UpkeepFixture table = create();
    Map<String, List<String>> first = table.versions();
    List<String> committed = new ArrayList<>(first.get("main"));
    Instant end = Instant.now().plus(AT_LEAST);
    int removals = 0;
    for (int without = 0; removals < FEWEST_REMOVALS || Instant.now().isBefore(end); ) {
      Set<String> earlier = table.storedNames();
      table.abandonWrite("a");
      Set<String> orphans = table.storedNames();
      orphans.removeAll(earlier);
      TestDirectory.age(folder);

      Report.TableRow run = maintainAmongRivals(table, committed);

      Map<String, List<String>> now = table.versions();
      assertThat(now.get("main")).as("%s", run).isEqualTo(committed.stream().sorted().toList());
      assertThat(now.get("tag first")).isEqualTo(first.get("tag first"));
      assertThat(now.get("branch audit")).isEqualTo(first.get("branch audit"));
      assertThat(table.storedNames()).as("%s", run).containsAll(table.neededNames());
      if (removedOrphans(run)) {
        assertThat(table.storedNames()).doesNotContainAnyElementsOf(orphans);
        removals++;
        without = 0;
      }
      assertThat(++without).as("%s", run).isLessThan(MOST_ROUNDS_WITHOUT);
    }
    System.out.printf("%s: %d rows, %s%n", getClass().getName(), committed.size(), outcomes);
  }

  private boolean removedOrphans(Report.TableRow run) {
    run.upkeep().forEach(row -> outcomes.merge(row.task() + " " + row.outcome(), 1, Integer::sum));
    if (run.error() != null) {
      // Expiry can take what a slow run needs. Nothing else may fail one.
      assertThat(run.error())
          .containsPattern(
              "(?i)expir(ed|y)|another writer|not found|does not exist|no such file|failed to"
                  + " open");
    }
    return run.upkeep().stream()
        .anyMatch(
            row ->
                row.task().equals(Job.REMOVE_ORPHANS.label())
                    && row.outcome() == UpkeepOutcome.DONE);
  }

  private Report.TableRow maintainAmongRivals(UpkeepFixture table, Collection<String> committed)
      throws Exception {
    CountDownLatch over = new CountDownLatch(1);
    ExecutorService threads = Executors.newCachedThreadPool();
    int pause = 1 + random.nextInt(100);
    List<Future<Boolean>> rivals =
        List.of(
            threads.submit(() -> repeat(over, pause, () -> committed.addAll(table.append("a")))),
            threads.submit(() -> repeat(over, pause, () -> expire(table))));
    try {
      return InlineRun.onShards(table.maintain().withOrphanAge(Duration.ofDays(1)), 2).table();
    } finally {
      over.countDown();
      threads.shutdown();
      for (Future<Boolean> rival : rivals) {
        rival.get();
      }
    }
  }

  private static boolean repeat(CountDownLatch over, int pauseMillis, Callable<Boolean> work)
      throws Exception {
    do {
      work.call();
    } while (!over.await(pauseMillis, TimeUnit.MILLISECONDS));
    return true;
  }

  private static boolean expire(UpkeepFixture table) throws Exception {
    try {
      table.expire();
      return true;
    } catch (RuntimeException e) {
      // Screed's expiry may have been quicker.
      if (!FailureCauses.areMissingFile(e)) {
        throw e;
      }
      return false;
    }
  }
}
