package dev.screed.benchmarks;

import dev.screed.benchmarks.harness.Resident;
import dev.screed.benchmarks.lakes.LiveTable;
import dev.screed.benchmarks.lakes.SqlLake;
import dev.screed.benchmarks.servers.Postgres;
import dev.screed.benchmarks.tables.TableFolder;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.ToLongFunction;

/**
 * {@code --every} beside live writers, on an Iceberg and a Paimon catalog in one PostgreSQL, which
 * restarts on the way. It runs for {@code --minutes=60}, and takes {@code --samples=60}, a multiple
 * of 20. In seconds: {@code --every=30}, {@code --outage=30} and {@code --retention=300}.
 */
public final class Soak implements AutoCloseable {
  /** A writer that is this far ahead waits for a round, so a busy machine piles up no files. */
  private static final int COMMITS_PER_ROUND = 4;

  /** An upsert adds two files. Twelve commits are due for a round, and four rounds may be late. */
  private static final int MOST_FILES = 2 * (12 + 4 * COMMITS_PER_ROUND);

  private static final long MEGABYTE = 1 << 20;

  private record Sample(long heapBytes, long threads, long connections, long files) {}

  private final String format;
  private final Postgres postgres;
  private final Duration every;
  private final Duration retention;
  private final SqlLake lake;
  private final Resident screed;
  private final List<LiveTable> tables = new CopyOnWriteArrayList<>();
  private final List<Sample> samples = new ArrayList<>();
  private final List<String> faults = new ArrayList<>();

  /** The most that a table has had since the last sample. */
  private final AtomicLong files = new AtomicLong();

  private volatile boolean writing = true;

  private Soak(String format, Postgres postgres, String[] args) throws Exception {
    this.format = format;
    this.postgres = postgres;
    this.every = Duration.ofSeconds(Race.count(args, "--every=", 30));
    this.retention = Duration.ofSeconds(Race.count(args, "--retention=", 300));
    this.lake = SqlLake.of(format, postgres, format, TableFolder.emptyFolder("soak-" + format));
    lake.createNamespace("db");
    tables.add(new LiveTable(lake, "db.appends", false, retention));
    tables.add(new LiveTable(lake, "db.upserts", true, retention));
    this.screed = new Resident(lake.file(), every);
  }

  public static void main(String[] args) throws Exception {
    Duration length = Duration.ofMinutes(Race.count(args, "--minutes=", 60));
    int count = Race.count(args, "--samples=", 60);
    if (count <= 0 || count % 20 != 0) {
      throw new IllegalArgumentException("--samples must be a multiple of 20.");
    }
    try (Postgres postgres = new Postgres();
        Soak iceberg = new Soak("iceberg", postgres, args);
        Soak paimon = new Soak("paimon", postgres, args)) {
      List<Soak> both = List.of(iceberg, paimon);
      List<FutureTask<Long>> writers = new ArrayList<>();
      for (Soak soak : both) {
        soak.screed.awaitSuccess();
        writers.add(soak.startWriting());
      }
      Instant start = Instant.now();
      for (int taken = 1; taken <= count; taken++) {
        Instant due = start.plus(length.multipliedBy(taken).dividedBy(count));
        Thread.sleep(Math.max(0, Duration.between(Instant.now(), due).toMillis()));
        for (Soak soak : both) {
          soak.sample(count);
        }
        if (taken == count * 11 / 20) {
          System.out.println("PostgreSQL restarts");
          postgres.restart(Duration.ofSeconds(Race.count(args, "--outage=", 30)));
        }
      }
      both.forEach(soak -> soak.writing = false);
      for (int i = 0; i < both.size(); i++) {
        both.get(i).judge(writers.get(i).get(), length);
      }
      List<String> faults = both.stream().flatMap(soak -> soak.faults.stream()).toList();
      if (!faults.isEmpty()) {
        throw new IllegalStateException("Missed:\n" + String.join("\n", faults));
      }
    }
  }

  private FutureTask<Long> startWriting() {
    FutureTask<Long> task = new FutureTask<>(this::write);
    Thread thread = new Thread(task, format + "-writer");
    thread.setDaemon(true);
    thread.start();
    return task;
  }

  /** Returns the rounds that it saw end. */
  private long write() throws IOException, InterruptedException {
    long rounds = 0;
    long lastEnd = screed.lastRoundEnd();
    int ahead = 0;
    while (writing) {
      long end = screed.lastRoundEnd();
      if (end != lastEnd) {
        lastEnd = end;
        rounds++;
        ahead = 0;
      }
      if (ahead++ < COMMITS_PER_ROUND) {
        for (LiveTable table : tables) {
          table.commit();
          files.accumulateAndGet(table.liveFiles(), Math::max);
        }
      }
      // Out of step with the rounds, so that commits fall into every part of one.
      Thread.sleep(every.toMillis() * 3 / 10);
    }
    return rounds;
  }

  private void sample(int count) throws Exception {
    samples.add(
        new Sample(
            screed.heapBytes(),
            screed.threads(),
            postgres.connections(format),
            files.getAndSet(0)));
    int taken = samples.size();
    if (taken == count / 2) {
      tables.add(new LiveTable(lake, "db.late", true, retention));
    }
    if (taken % (count / 10) == 0) {
      List<Sample> tenth = samples.subList(taken - count / 10, taken);
      System.out.printf(
          Locale.ROOT,
          "%3d%% %-7s  heap %d to %d MB, %d to %d threads, %d to %d connections, up to %d files%n",
          100 * taken / count,
          format,
          least(tenth, Sample::heapBytes) / MEGABYTE,
          most(tenth, Sample::heapBytes) / MEGABYTE,
          least(tenth, Sample::threads),
          most(tenth, Sample::threads),
          least(tenth, Sample::connections),
          most(tenth, Sample::connections),
          most(tenth, Sample::files));
    }
  }

  private void judge(long rounds, Duration length) throws Exception {
    // The first of them may have begun before the last commit.
    screed.awaitSuccess();
    screed.awaitSuccess();
    screed.close();
    System.out.printf(Locale.ROOT, "%s: %d rounds beside the writers%n", format, rounds);
    for (LiveTable table : tables) {
      long snapshots = table.snapshots();
      goal(
          table.commits() > 0 && table.equalsModel() && screed.reports(table.name()),
          "%s is in the metrics and has the model's rows, after %d commits and %d retries"
              .formatted(table.name(), table.commits(), table.failures()));
      // The late table lives for half of the run.
      if (length.compareTo(retention.multipliedBy(6)) >= 0) {
        goal(
            snapshots < table.commits(),
            "%s keeps %d snapshots".formatted(table.name(), snapshots));
      }
    }
    long mostFiles = Math.max(files.get(), most(samples, Sample::files));
    goal(
        mostFiles <= MOST_FILES,
        "a table had up to %d files (goal at most %d)".formatted(mostFiles, MOST_FILES));
    flat("heap in KB", sample -> sample.heapBytes() / 1024, 4 * 1024);
    flat("threads", Sample::threads, 5);
    // A busy machine may never be seen between rounds, and a round has up to four open.
    flat("connections", Sample::connections, 4);
  }

  /** A round that is under way holds more for a moment. A leak lifts the least that is held. */
  private void flat(String what, ToLongFunction<Sample> figure, long slack) {
    int quarter = samples.size() / 4;
    long second = least(samples.subList(quarter, 2 * quarter), figure);
    long last = least(samples.subList(3 * quarter, 4 * quarter), figure);
    goal(
        last <= second + slack,
        "%s: %d in the second quarter, %d in the last (goal at most %d more)"
            .formatted(what, second, last, slack));
  }

  private void goal(boolean met, String what) {
    System.out.println("  " + what + ": " + (met ? "met" : "MISSED"));
    if (!met) {
      faults.add(format + ": " + what);
    }
  }

  private static long least(List<Sample> some, ToLongFunction<Sample> figure) {
    return some.stream().mapToLong(figure).min().orElseThrow();
  }

  private static long most(List<Sample> some, ToLongFunction<Sample> figure) {
    return some.stream().mapToLong(figure).max().orElseThrow();
  }

  @Override
  public void close() throws IOException {
    writing = false;
    screed.close();
    lake.close();
  }
}
