package dev.screed.integration;

import static org.assertj.core.api.Assertions.assertThat;

import dev.screed.benchmarks.servers.Seaweed;
import dev.screed.benchmarks.servers.Server;
import dev.screed.contract.TableFixture;
import dev.screed.engine.ReportJson;
import dev.screed.io.Stores;
import dev.screed.report.Report;
import dev.screed.report.Status;
import dev.screed.table.DataFormat;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * The jar on a cluster, with a table on S3 in a REST catalog. Only the workers are given the
 * catalog's token, so the job graph cannot hold it.
 */
@Tag("external")
class FlinkClusterTest {
  private static final int SLOTS = Flink.WORKERS * Flink.SLOTS_EACH;
  private static Flink flink;

  private final CountDownLatch released = new CountDownLatch(1);
  private final Set<String> held = ConcurrentHashMap.newKeySet();
  private final List<String> flags = new ArrayList<>();
  @TempDir Path folder;
  private TableFixture table;
  private List<String> rows;
  private List<Server> workers;

  @BeforeAll
  static void startCluster() throws Exception {
    Path home = Servers.folder("flink");
    Configuration site = new Configuration(false);
    Servers.hadoopKeys(Servers.s3().port()).forEach(site::set);
    try (OutputStream out = Files.newOutputStream(home.resolve("core-site.xml"))) {
      site.writeXml(out);
    }
    flink =
        new Flink(
            home, Map.of("CATALOG_TOKEN", RestCatalog.TOKEN, "HADOOP_CONF_DIR", home.toString()));
  }

  @AfterAll
  static void stopCluster() throws Exception {
    flink.close();
    assertThat(flink.logs())
        .contains("Rewrite")
        .doesNotContain(RestCatalog.TOKEN, Seaweed.SECRET_KEY);
  }

  @BeforeEach
  void fillTable() throws Exception {
    IcebergLake lake = IcebergLake.rest(folder);
    table = lake.create("t");
    for (int file = 0; file < 2 * SLOTS; file++) {
      table.append("p" + file % SLOTS, DataFormat.PARQUET, 50);
    }
    rows = table.rows();
    Files.writeString(lake.file(), "token=${env:CATALOG_TOKEN}", StandardOpenOption.APPEND);
    flags.addAll(
        List.of(
            "--catalog=" + lake.file(),
            "--table=" + table.ref().name(),
            "--report=" + folder.resolve("report.json")));
    workers = flink.workers();
  }

  @AfterEach
  void openTheGate() throws Exception {
    released.countDown();
    Servers.s3().setGate(request -> {});
  }

  @Test
  void flinkMasterPutsOneShardOnEverySlotOfBothWorkers() throws Exception {
    Jar.Run run = Jar.finish(submitWithFlinkMaster());

    assertThat(run.exitCode()).as(run.output()).isZero();
    assertThat(table.rows()).isEqualTo(rows);
    assertThat(table.liveFiles()).hasSize(SLOTS);
    assertThat(flink.retriesOfNewestJob()).contains("10 restart attempts");
    List<String> slots = report().shards().stream().map(Report.ShardRow::worker).toList();
    assertThat(slots).hasSize(SLOTS).doesNotHaveDuplicates();
    for (Server worker : workers) {
      assertThat(slots)
          .filteredOn(slot -> slot.contains("/" + worker.process().pid() + "/"))
          .hasSize(Flink.SLOTS_EACH);
    }
  }

  @ParameterizedTest
  @MethodSource("kills")
  void aLostWorkerCostsOnlyThePiecesThatWereBeingWritten(
      LostWorker.Kind kind, LostWorker.Moment moment) throws Exception {
    new LostWorker(kind, folder).check(flink, moment);
  }

  /** One of them, or with {@code -Dscreed.soak=true} all. */
  static Stream<Arguments> kills() {
    return Stream.of(LostWorker.Kind.values())
        .flatMap(
            kind -> Stream.of(LostWorker.Moment.values()).map(moment -> Arguments.of(kind, moment)))
        .limit(Boolean.getBoolean("screed.soak") ? Long.MAX_VALUE : 1);
  }

  @Test
  void detachedJobCommitsWhatItCanWritesItsReportAndFails() throws Exception {
    String damaged = table.liveFiles().get(0).path().toString().replace(":/", "://");
    byte[] whole = Stores.read(damaged);
    Stores.overwrite(damaged, Arrays.copyOf(whole, whole.length - 9));
    holdWrites();

    Jar.Run run =
        Jar.finish(flink.run(List.of("-d", "-p", "2", "-Drestart-strategy.type=none"), flags));
    released.countDown();

    assertThat(run.exitCode()).as(run.output()).isZero();
    assertThat(run.output()).contains("Submitted.");
    assertThat(flink.awaitEnd()).isEqualTo("FAILED");
    assertThat(report().status()).isEqualTo(Status.FAILED);
    assertThat(report().shards()).hasSize(2);
    Stores.overwrite(damaged, whole);
    assertThat(table.rows()).isEqualTo(rows);
    assertThat(table.liveFiles()).hasSize(SLOTS + 1);
  }

  @Test
  void signalToTheLauncherCancelsItsJob() throws Exception {
    Path page = folder.resolve("report.html");
    flags.add("--htmlReport=" + page);
    holdWrites();
    Server launcher = submitWithFlinkMaster();
    launcher.await("a shard to be writing", () -> !held.isEmpty());

    launcher.process().destroy();
    flink.awaitState("CANCELLING", "CANCELED");
    released.countDown();
    Jar.Run run = Jar.finish(launcher);

    assertThat(flink.awaitEnd()).isEqualTo("CANCELED");
    assertThat(run.exitCode()).isEqualTo(1);
    assertThat(run.output()).contains("The job was cancelled.", report().runId());
    assertThat(page)
        .content()
        .contains("The job was cancelled.")
        .doesNotContain("\"status\":\"running\"");
    assertThat(report().status()).isEqualTo(Status.FAILED);
    assertThat(table.rows()).isEqualTo(rows);
    assertThat(table.liveFiles()).hasSize(2 * SLOTS);
  }

  private Server submitWithFlinkMaster() throws Exception {
    flags.addAll(List.of("--runner=flink", "--flinkMaster=" + flink.master()));
    return Jar.start(Map.of(), flags.toArray(String[]::new));
  }

  private void holdWrites() throws Exception {
    Servers.s3()
        .setGate(
            request -> {
              if (request.method().equals("PUT") && request.path().endsWith(".parquet")) {
                held.add(request.path());
                released.await();
              }
            });
  }

  private Report report() throws IOException {
    return ReportJson.read(Files.readAllBytes(folder.resolve("report.json")));
  }
}
