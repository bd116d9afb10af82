package dev.screed.integration;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.screed.benchmarks.servers.Server;
import dev.screed.contract.TableFixture;
import dev.screed.engine.ReportJson;
import dev.screed.io.Stores;
import dev.screed.report.Report;
import dev.screed.report.Status;
import dev.screed.table.DataFormat;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** {@code spark-submit} to a standalone master with two executors, and tables on S3. */
class SparkClusterTest {
  private static final int SLOTS = Spark.WORKERS * Spark.SLOTS_EACH;
  private static Spark spark;

  private final CountDownLatch released = new CountDownLatch(1);
  private final Set<String> written = ConcurrentHashMap.newKeySet();
  private final List<String> flags = new ArrayList<>();
  @TempDir Path folder;
  private TableFixture table;
  private List<String> rows;

  @BeforeAll
  static void startCluster() throws Exception {
    spark = new Spark();
  }

  @AfterAll
  static void stopCluster() {
    spark.close();
  }

  @AfterEach
  void openTheGate() throws Exception {
    released.countDown();
    Servers.s3().setGate(request -> {});
    spark.awaitRest();
  }

  @ParameterizedTest
  @ValueSource(strings = {"iceberg", "paimon"})
  void killedExecutorCostsOnlyItsOwnShards(String kind) throws Exception {
    fill(kind.equals("iceberg") ? IcebergLake.rest(folder) : PaimonLake.jdbc(folder));
    Server driver = submitAndHoldEveryShard();
    Servers.s3().setGate(request -> {});
    // The retried shards must leave this file alone.
    table.append("p0", DataFormat.PARQUET, 7);
    rows = table.rows();
    holdWrites();

    kill(spark.executors().subList(0, 1));
    Jar.Run run = Jar.finish(driver);

    assertThat(run.exitCode()).as(run.output()).isZero();
    assertThat(run.output()).contains("Lost executor");
    assertThat(table.rows()).hasSize(SLOTS * 100 + 7).isEqualTo(rows);
    assertThat(table.liveFiles()).hasSize(SLOTS + 1);
    assertThat(report().status()).isEqualTo(Status.COMPACTED);
    assertThat(report().tables().get(0).committedSnapshotIds()).hasSize(1);
    assertThat(written).hasSize(SLOTS + Spark.SLOTS_EACH);
  }

  @Test
  void lossOfEveryCopyFailsTheRunAndLeavesTheRows() throws Exception {
    fill(IcebergLake.rest(folder));
    Server driver = submitAndHoldEveryShard();

    kill(spark.executors());
    Jar.Run run = Jar.finish(driver);

    assertThat(run.exitCode()).as(run.output()).isEqualTo(1);
    assertThat(run.output()).contains("error: Spark lost every executor");
    assertThat(report().status()).isEqualTo(Status.FAILED);
    assertThat(table.rows()).isEqualTo(rows);
    assertThat(table.liveFiles()).hasSize(2 * SLOTS);
  }

  /** The event log also shows that Spark's own Hadoop works beside Screed's. */
  @Test
  void eagerSpeculationRepeatsNoStragglerAndEachShardHasACore() throws Exception {
    fill(IcebergLake.rest(folder));
    var events = new org.apache.hadoop.fs.Path(Servers.newPlaceOnHdfs());
    Stores.fileSystem(events).mkdirs(events);
    AtomicBoolean first = new AtomicBoolean(true);
    Servers.s3()
        .setGate(
            request -> {
              if (isWrite(request.method(), request.path())
                  && written.add(request.path())
                  && first.getAndSet(false)) {
                Thread.sleep(5000);
              }
            });
    List<String> settings =
        List.of(
            "spark.speculation=true",
            "spark.speculation.quantile=0.1",
            "spark.speculation.multiplier=1",
            "spark.speculation.minTaskRuntime=1ms",
            "spark.speculation.efficiency.enabled=false",
            "spark.serializer=org.apache.spark.serializer.KryoSerializer",
            "spark.eventLog.enabled=true",
            "spark.eventLog.dir=" + events);

    Jar.Run run = Jar.finish(spark.submit(settings, flags));

    assertThat(run.exitCode()).as(run.output()).isZero();
    assertThat(table.rows()).isEqualTo(rows);
    assertThat(table.liveFiles()).hasSize(SLOTS);
    assertThat(written).hasSize(SLOTS);
    String log = new String(Stores.read(Stores.list(events).get(0).getPath().toString()), UTF_8);
    assertThat(log.contains("\"Speculative\":false")).isTrue();
    assertThat(log.contains("\"Speculative\":true")).isFalse();
    List<String> slots = report().shards().stream().map(Report.ShardRow::worker).toList();
    assertThat(slots).hasSize(SLOTS).doesNotHaveDuplicates();
    assertThat(slots.stream().map(slot -> slot.replaceFirst("/task-\\d+$", "")).distinct())
        .hasSize(Spark.WORKERS);
  }

  @Test
  void sparksHadoopSettingsReachTheDriverAndTheExecutors() throws Exception {
    Lake lake = IcebergLake.hadoop(folder, Servers.newPlaceOnS3("s3a"));
    fill(lake);
    flags.add("--noOtherWriters");
    flags.removeIf(flag -> flag.startsWith("--report"));
    List<String> settings = new ArrayList<>();
    // Only the secrets go through Spark, so that even a failing run stays on loopback.
    for (var key : Servers.hadoopKeys(Servers.s3().port()).entrySet()) {
      if (key.getKey().endsWith(".key")) {
        settings.add("spark.hadoop." + key);
      } else {
        Files.writeString(lake.file(), key + "\n", StandardOpenOption.APPEND);
      }
    }

    Jar.Run run = Jar.finish(spark.submit(settings, flags));

    assertThat(run.exitCode()).as(run.output()).isZero();
    assertThat(table.rows()).isEqualTo(rows);
    assertThat(table.liveFiles()).hasSize(SLOTS);
  }

  @Test
  void signalToTheDriverCancelsItsJob() throws Exception {
    fill(IcebergLake.rest(folder));
    Server driver = submitAndHoldEveryShard();

    driver.process().destroy();
    Jar.Run run = Jar.finish(driver);

    assertThat(run.exitCode()).as(run.output()).isEqualTo(1);
    assertThat(run.output()).contains("The job was cancelled.");
    assertThat(report().status()).isEqualTo(Status.FAILED);
    assertThat(table.rows()).isEqualTo(rows);
    assertThat(table.liveFiles()).hasSize(2 * SLOTS);
  }

  private void fill(Lake lake) throws Exception {
    table = lake.create("t");
    for (int file = 0; file < 2 * SLOTS; file++) {
      table.append("p" + file % SLOTS, DataFormat.PARQUET, 50);
    }
    rows = table.rows();
    flags.add("--catalog=" + lake.file());
    flags.add("--table=" + table.ref().name());
    flags.add("--report=" + folder.resolve("report.json"));
    // Paimon would otherwise only promote files whose keys do not overlap.
    flags.add("--rewriteAll");
  }

  private Server submitAndHoldEveryShard() throws Exception {
    holdWrites();
    Server driver = spark.submit(List.of(), flags);
    driver.await("every shard to be writing", () -> written.size() == SLOTS);
    return driver;
  }

  private void holdWrites() throws Exception {
    Servers.s3()
        .setGate(
            request -> {
              if (isWrite(request.method(), request.path())) {
                written.add(request.path());
                released.await();
              }
            });
  }

  private static boolean isWrite(String method, String path) {
    return method.equals("PUT") && path.endsWith(".parquet");
  }

  private void kill(List<ProcessHandle> executors) {
    executors.forEach(ProcessHandle::destroyForcibly);
    executors.forEach(executor -> executor.onExit().join());
    released.countDown();
  }

  private Report report() throws IOException {
    return ReportJson.read(Files.readAllBytes(folder.resolve("report.json")));
  }
}
