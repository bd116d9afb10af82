package dev.screed.pipeline;

import static org.assertj.core.api.Assertions.assertThat;

import dev.screed.engine.ReportJson;
import dev.screed.report.Report;
import dev.screed.report.Status;
import dev.screed.table.Outcome;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.avro.Schema;
import org.apache.avro.SchemaBuilder;
import org.apache.avro.file.DataFileWriter;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.generic.GenericRecordBuilder;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A signal to a real process, while it is writing. */
class StopTest {
  private static final int PARTITIONS = 500;
  private static final int TABLES = 40;

  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(strings = {"DirectRunner", "FlinkRunner"})
  @Timeout(600)
  void sigtermKeepsTheFinishedPartitionsAndRemovesOtherOutputs(String runner) throws Exception {
    Path table = folder.resolve("table");
    fill(table);
    Path log = folder.resolve("log.txt");
    Path report = folder.resolve("report.json");

    Process screed =
        Processes.start(
            Main.class,
            log,
            "--table=" + table,
            "--inPlace",
            "--partitionIdleTime=0s",
            "--shards=1",
            "--runner=" + runner,
            "--report=" + report);
    try {
      // The heaviest partition is written first.
      while (table.resolve("p=0").toFile().list().length == 3 && screed.isAlive()) {
        Thread.sleep(2);
      }
      screed.destroy();
      assertThat(screed.waitFor()).as(Files.readString(log)).isEqualTo(1);
    } finally {
      screed.destroyForcibly();
    }

    assertThat(Files.readString(log)).contains("Stopping", "was stopped").doesNotContain("\tat ");
    Report said = ReportJson.read(Files.readAllBytes(report));
    assertThat(said.groups())
        .hasSize(PARTITIONS)
        .anyMatch(group -> group.outcome() == Outcome.DEFERRED);
    for (Report.GroupRow group : said.groups()) {
      assertThat(group.outcome()).isIn(Outcome.COMMITTED, Outcome.DEFERRED);
      assertThat(Processes.files(table.resolve(group.partition())))
          .hasSize(group.outcome() == Outcome.COMMITTED ? 1 : group.inputFiles());
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"DirectRunner", "FlinkRunner"})
  @Tag("external")
  @Timeout(600)
  void sigtermHalfwayThroughARoundKeepsEveryFinishedTable(String runner) throws Exception {
    SmallWarehouse lake = new SmallWarehouse(folder);
    Map<String, List<String>> rows = new TreeMap<>();
    for (int i = 0; i < TABLES; i++) {
      lake.create("t" + i, 2);
      rows.put("t" + i, lake.rows("t" + i));
    }
    Path log = folder.resolve("log.txt");
    Path report = folder.resolve("report.json");
    List<String> finished = List.of();

    Process screed =
        Processes.start(
            Main.class,
            log,
            lake.flags("--every=1h", "--shards=1", "--runner=" + runner, "--report=" + report));
    try {
      while (finished.size() < TABLES / 2 && screed.isAlive()) {
        Thread.sleep(2);
        // Creating a table and filling it made three versions.
        finished =
            rows.keySet().stream()
                .filter(
                    name -> Files.exists(lake.folderOf(name).resolve("metadata/v4.metadata.json")))
                .toList();
      }
      screed.destroy();
      assertThat(screed.waitFor()).as(Files.readString(log)).isEqualTo(1);
    } finally {
      screed.destroyForcibly();
    }

    assertThat(Files.readString(log))
        .containsPattern("\\d+ compacted, \\d+ deferred\n")
        .contains("Finished work is committed", "the next run goes on")
        .doesNotContain("error:");
    assertThat(finished).allMatch(name -> lake.dataFiles(name) == 1);
    List<Report.TableRow> said = ReportJson.read(Files.readAllBytes(report)).tables();
    assertThat(said).hasSize(TABLES);
    for (Report.TableRow table : said) {
      String name = table.table().substring("db.".length());
      boolean compacted = lake.dataFiles(name) == 1;
      assertThat(table.status()).isEqualTo(compacted ? Status.COMPACTED : Status.DEFERRED);
      assertThat(lake.rows(name)).isEqualTo(rows.get(name));
      assertThat(Processes.files(lake.folderOf(name)))
          .filteredOn(file -> file.toString().endsWith(".parquet"))
          .hasSize(compacted ? 3 : 2);
    }
  }

  @Test
  @Timeout(600)
  void sigtermBetweenRoundsEndsTheProcessWithZero() throws Exception {
    SmallWarehouse lake = new SmallWarehouse(folder);
    lake.create("a", 0);
    Path log = folder.resolve("log.txt");

    Process screed = Processes.start(Main.class, log, lake.flags("--every=1h"));
    try {
      while (!Files.readString(log).contains("round 1") && screed.isAlive()) {
        Thread.sleep(2);
      }
      screed.destroy();
      assertThat(screed.waitFor()).as(Files.readString(log)).isZero();
    } finally {
      screed.destroyForcibly();
    }

    assertThat(Files.readString(log)).endsWith("round 1: nothing to do in 1 table\n");
  }

  private void fill(Path table) throws IOException {
    Schema schema = SchemaBuilder.record("Row").fields().requiredLong("id").endRecord();
    Path model = folder.resolve("model.avro");
    try (DataFileWriter<GenericData.Record> writer =
        new DataFileWriter<>(new GenericDatumWriter<>(schema))) {
      writer
          .create(schema, model.toFile())
          .append(new GenericRecordBuilder(schema).set("id", 1L).build());
    }
    for (int partition = 0; partition < PARTITIONS; partition++) {
      for (int file = 0; file < (partition == 0 ? 3 : 2); file++) {
        Files.copy(
            model,
            Files.createDirectories(table.resolve("p=" + partition)).resolve(file + ".avro"));
      }
    }
  }
}
