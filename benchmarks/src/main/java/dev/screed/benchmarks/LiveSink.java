package dev.screed.benchmarks;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.screed.benchmarks.harness.Programs;
import dev.screed.benchmarks.lakes.IcebergSqlLake;
import dev.screed.benchmarks.lakes.PositionDeleter;
import dev.screed.benchmarks.servers.Postgres;
import dev.screed.benchmarks.tables.TableFolder;
import dev.screed.engine.ReportJson;
import dev.screed.report.Report;
import dev.screed.table.Mode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.FutureTask;
import java.util.stream.LongStream;
import org.apache.iceberg.SnapshotSummary;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;

/**
 * Runs of Screed in a row, as whole processes, beside Iceberg's Flink sink in upsert mode and a
 * {@link PositionDeleter}. Each of the versions 2 and 3 gets {@code --runs=10} in minor mode, and
 * as many in full mode.
 */
public final class LiveSink {
  private static final int KEYS = 5000;
  private static final Duration RETENTION = Duration.ofMinutes(1);

  private final IcebergSqlLake lake;
  private final String name;
  private final Path folder;
  private final Table table;
  private volatile boolean deleting = true;

  private LiveSink(IcebergSqlLake lake, Path folder, int version) {
    this.lake = lake;
    this.folder = folder;
    this.name = "db.v" + version;
    lake.createLive(name, true, RETENTION);
    this.table = lake.load(name);
    // So small a target leaves files that minor mode does not rewrite.
    table
        .updateProperties()
        .set(TableProperties.FORMAT_VERSION, Integer.toString(version))

        // The two writers race each other too, and on version 3 each try of the sink is slow.
        .set(TableProperties.COMMIT_NUM_RETRIES, "30")
        .set(TableProperties.COMMIT_MAX_RETRY_WAIT_MS, "500")
        .set(TableProperties.WRITE_TARGET_FILE_SIZE_BYTES, Integer.toString(1 << 19))
        .commit();
  }

  public static void main(String[] args) throws Exception {
    new ProcessBuilder(Programs.sink()).inheritIO().start().waitFor();
    Path folder = TableFolder.emptyFolder("live-sink");
    try (Postgres postgres = new Postgres();
        IcebergSqlLake lake = new IcebergSqlLake(postgres, "live_sink", folder)) {
      lake.createNamespace("db");
      for (int version : List.of(2, 3)) {
        new LiveSink(lake, folder, version).play(Race.count(args, "--runs=", 10));
      }
    }
  }

  private void play(int runs) throws Exception {
    PositionDeleter deleter = new PositionDeleter(lake.load(name), KEYS);
    Path stop = folder.resolve(name + ".stop");
    Path log = folder.resolve(name + ".log");
    Process sink =
        new ProcessBuilder(
                Programs.sink(),
                lake.file().toString(),
                name,
                Integer.toString(KEYS),
                stop.toString())
            .redirectError(log.toFile())
            .start();
    FutureTask<Boolean> deletes = new FutureTask<>(() -> deleteEverySecond(deleter));
    try {
      while (sink.isAlive()
          && !lake.load(name).currentSnapshot().summary().containsKey("flink.job-id")) {
        Thread.sleep(500);
      }
      new Thread(deletes, "deleter").start();
      for (Mode mode : List.of(Mode.MINOR, Mode.FULL)) {
        for (int run = 1; run <= runs && sink.isAlive(); run++) {
          compact(mode, run);
        }
      }
      deleting = false;
      deletes.get();
      Files.createFile(stop);
      List<String> said = sink.inputReader(UTF_8).lines().toList();
      if (sink.waitFor() != 0) {
        throw new IllegalStateException("The sink failed: " + Files.readString(log));
      }
      judge(Long.parseLong(said.get(said.size() - 1)), deleter);
    } finally {
      deleting = false;
      sink.destroy();
    }
  }

  private boolean deleteEverySecond(PositionDeleter deleter)
      throws IOException, InterruptedException {
    while (deleting) {
      Instant next = Instant.now().plusSeconds(1);
      deleter.commit();
      Thread.sleep(Math.max(0, Duration.between(Instant.now(), next).toMillis()));
    }
    return true;
  }

  /** A conflict ends Screed with code 3, which fails here. */
  private void compact(Mode mode, int run) throws IOException, InterruptedException {
    Path file = folder.resolve("report.json");
    Programs.screed(
        "--catalog=" + lake.file(),
        "--table=" + name,
        "--mode=" + mode.label(),
        "--expireSnapshots",
        "--report=" + file);
    Report report = ReportJson.read(Files.readAllBytes(file));
    if (report.groups().isEmpty() || report.tables().get(0).committedSnapshotIds().isEmpty()) {
      throw new IllegalStateException(
          "Run %d in %s mode committed nothing.".formatted(run, mode.label()));
    }
    table.refresh();
    List<String> commits =
        report.tables().get(0).committedSnapshotIds().stream()
            .map(id -> table.snapshot(Long.parseLong(id)))
            .map(
                one ->
                    one.operation()
                        + " +"
                        + one.summary().getOrDefault(SnapshotSummary.ADDED_DELETE_FILES_PROP, "0"))
            .toList();
    System.out.printf(
        "%s, %s run %d commits, with so many new delete files: %s%n",
        name, mode.label(), run, commits);
  }

  private void judge(long upserts, PositionDeleter deleter) throws IOException {
    Map<Long, Long> model = new HashMap<>();
    LongStream.range(0, KEYS).forEach(id -> model.put(id, -1L));
    SplittableRandom ids = new SplittableRandom(0);
    LongStream.range(0, upserts).forEach(number -> model.put(ids.nextLong(KEYS), number));
    List<String> expected =
        model.entrySet().stream().map(row -> row.getKey() + "|" + row.getValue()).sorted().toList();
    if (!lake.rows(name).stream().filter(row -> !row.startsWith("-")).toList().equals(expected)
        || !deleter.hasItsRows()) {
      throw new IllegalStateException(name + " does not have the model's rows and row ids.");
    }
    System.out.printf(
        "%s has the model's rows, after %d upserts with no restart, and %s%n",
        name, upserts, deleter.summary());
  }
}
