package dev.screed.integration;

import static org.assertj.core.api.Assertions.assertThat;

import dev.screed.benchmarks.servers.HttpProxy;
import dev.screed.benchmarks.servers.Server;
import dev.screed.contract.TableFixture;
import dev.screed.directory.RemoteDirectory;
import dev.screed.engine.ReportJson;
import dev.screed.io.Stores;
import dev.screed.report.Report;
import dev.screed.spi.JournalStore;
import dev.screed.table.DataFormat;
import dev.screed.table.Outcome;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.regex.Pattern;

/** A run on the cluster, with a table on S3, in which one TaskManager is killed. */
final class LostWorker {
  private static final int SLOTS = Flink.WORKERS * Flink.SLOTS_EACH;
  private static final int GROUPS = 6 * SLOTS;

  /** Iceberg's and Paimon's manifest lists, and the first new name of a directory's swap. */
  private static final Pattern COMMITTING =
      Pattern.compile(".*/(snap-|manifest-list-|part-screed-)[^/]*");

  enum Kind {
    ICEBERG,
    PAIMON,
    DIRECTORY
  }

  enum Moment {
    AFTER_SOME_REWRITES,
    DURING_THE_COMMIT
  }

  private final Set<String> outputs = ConcurrentHashMap.newKeySet();
  private final Set<String> held = ConcurrentHashMap.newKeySet();
  private final AtomicInteger finished = new AtomicInteger();
  private final CountDownLatch released = new CountDownLatch(1);
  private final List<String> flags = new ArrayList<>();
  private final Path report;
  private final TableFixture table;
  private final String location;
  private final String outputEnding;
  private final int filesThatStay;

  LostWorker(Kind kind, Path folder) throws Exception {
    this.report = folder.resolve("report.json");
    if (kind == Kind.DIRECTORY) {
      this.location = Servers.newPlaceOnS3("s3");
      this.table = new RemoteDirectory(location, folder);
      flags.addAll(List.of("--inPlace", "--noOtherWriters"));
    } else {
      Lake lake = kind == Kind.ICEBERG ? IcebergLake.rest(folder) : PaimonLake.jdbc(folder);
      this.location = lake.location();
      this.table = lake.create("t");
      flags.add("--catalog=" + lake.file());
    }
    flags.addAll(List.of("--table=" + table.ref().name(), "--report=" + report));
    for (int file = 0; file < 2 * GROUPS; file++) {
      table.append("p" + file % GROUPS, DataFormat.PARQUET, 50);
    }
    this.outputEnding = kind == Kind.DIRECTORY ? ".staged" : ".parquet";
    this.filesThatStay = kind == Kind.DIRECTORY ? GROUPS : 3 * GROUPS;
  }

  void check(Flink flink, Moment moment) throws Exception {
    List<String> rows = table.rows();
    List<Server> workers = flink.workers();
    Servers.s3().setGate(request -> pass(request, moment));
    Server client = flink.run(List.of("-p", Integer.toString(SLOTS)), flags);
    Server victim = workers.get(0);
    try {
      client.await(
          "the moment", () -> held.size() >= (moment == Moment.DURING_THE_COMMIT ? 1 : SLOTS));
      if (moment == Moment.DURING_THE_COMMIT
          && !victim.output().contains(table.ref().name() + ": checks")) {
        victim = workers.get(1);
      }
      victim.process().destroyForcibly().waitFor();
    } finally {
      released.countDown();
    }
    Jar.Run run = Jar.finish(client);

    assertThat(run.exitCode()).as(run.output()).isZero();
    assertThat(table.rows()).isEqualTo(rows);
    assertThat(table.liveFiles()).hasSize(GROUPS);
    assertThat(finished).as("receipts of finished pieces").hasValue(GROUPS);
    assertThat(outputs.size() - GROUPS)
        .as("pieces that were written twice")
        .isBetween(
            moment == Moment.DURING_THE_COMMIT ? 0 : 1,
            moment == Moment.DURING_THE_COMMIT ? 0 : SLOTS)
        .isLessThanOrEqualTo(GROUPS / Flink.WORKERS);
    List<String> stored = stored();
    assertThat(stored)
        .filteredOn(path -> path.matches(".*\\.(parquet|staged)"))
        .hasSize(filesThatStay);
    assertThat(stored).noneMatch(path -> path.contains(JournalStore.PREFIX));
    Report told = ReportJson.read(Files.readAllBytes(report));
    assertThat(told.groups()).allMatch(group -> group.outcome() == Outcome.COMMITTED);
    assertThat(told.warnings()).noneMatch(warning -> warning.contains("kept"));
  }

  /** Fewer files pass than one shard has, so each slot is stopped with work still to do. */
  private void pass(HttpProxy.Request request, Moment moment) throws InterruptedException {
    if (!request.method().equals("PUT")) {
      return;
    }
    if (request.path().contains("/piece-")) {
      finished.incrementAndGet();
    }
    // Once all pieces are finished, a directory's swap stages its records too.
    boolean isOutput =
        request.path().endsWith(outputEnding)
            && finished.get() < GROUPS
            && outputs.add(request.path());
    boolean holds =
        moment == Moment.DURING_THE_COMMIT
            ? COMMITTING.matcher(request.path()).matches()
            : isOutput && outputs.size() >= GROUPS / SLOTS;
    if (holds) {
      held.add(request.path());
      released.await();
    }
  }

  private List<String> stored() throws IOException {
    var root = new org.apache.hadoop.fs.Path(location);
    List<String> paths = new ArrayList<>();
    for (var files = Stores.fileSystem(root).listFiles(root, true); files.hasNext(); ) {
      paths.add(files.next().getPath().toString());
    }
    return paths;
  }
}
