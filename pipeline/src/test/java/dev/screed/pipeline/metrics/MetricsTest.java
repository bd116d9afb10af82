package dev.screed.pipeline.metrics;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;

import dev.screed.pipeline.Invocation;
import dev.screed.pipeline.Manual;
import dev.screed.pipeline.RivalFileIo;
import dev.screed.pipeline.SmallWarehouse;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MetricsTest {
  @TempDir Path folder;
  private SmallWarehouse lake;
  private Path file;
  private String flag;

  @BeforeEach
  void createWarehouse() throws IOException {
    lake = new SmallWarehouse(folder);
    file = Files.createDirectory(folder.resolve("textfiles")).resolve("screed.prom");
    flag = "--metrics=" + file;
  }

  /** As if the run and these tables had last succeeded long ago, at the second 7. */
  private void succeededLongAgo(String... tables) throws IOException {
    Stream<String> lines =
        Stream.of(tables).map(name -> LastSuccesses.OF_TABLE + "{table=\"" + name + "\"} 7");
    Files.write(file, Stream.concat(Stream.of(LastSuccesses.OF_RUN + " 7"), lines).toList());
  }

  private LastSuccesses successes() throws IOException {
    return LastSuccesses.in(Files.readString(file));
  }

  @Test
  void onlyASuccessMovesATablesTimeAndADroppedTableIsForgotten() throws IOException {
    lake.create("good", 3);
    lake.create("off", 0, Map.of("screed.enabled", "false"));
    lake.create("bad", 0, Map.of("screed.mdoe", "minor"));
    lake.create("lost", 3);
    RivalFileIo.contest(lake, "lost");
    succeededLongAgo("db.good", "db.lost", "db.dropped");

    assertThat(lake.run(flag, "--maintain").exitCode()).isOne();

    assertThat(successes().run()).isEqualTo(7);
    assertThat(successes().tables()).hasSize(3).contains(entry("db.bad", 0L), entry("db.lost", 7L));
    assertThat(successes().tables().get("db.good")).isGreaterThan(7);
    List<String> lines = Files.readAllLines(file);
    assertThat(lines)
        .startsWith("# Screed metrics, version 1")
        .contains(
            "screed_run_outcome{outcome=\"failed\"} 1",
            "screed_run_skipped_tables{reason=\"disabled\"} 1",
            "screed_table_outcome{outcome=\"conflicted\",table=\"db.lost\"} 1",
            "screed_table_data_files{table=\"db.good\"} 1");
    assertThat(lines)
        .filteredOn(line -> line.startsWith("# TYPE"))
        .map(line -> line.split(" ", -1)[2])
        .containsExactlyInAnyOrderElementsOf(
            Manual.page("docs/monitoring.md").find("`(screed_(?:run|table)_\\w+)`"));
    assertThat(file.getParent().toFile().list()).containsExactly("screed.prom");
    assertThat(Files.getPosixFilePermissions(file))
        .isEqualTo(Files.getPosixFilePermissions(Files.createFile(folder.resolve("ordinary"))));
  }

  @ParameterizedTest
  @CsvSource({"--health, planned", "--maxDuration=0s, deferred"})
  void runThatDoesNoWorkMovesNoTime(String how, String outcome) throws IOException {
    lake.create("a", 2);
    lake.create("b", 0);
    succeededLongAgo("db.a");

    assertThat(lake.run(flag, how).exitCode()).isZero();

    assertThat(successes()).isEqualTo(new LastSuccesses(7, Map.of("db.a", 7L, "db.b", 0L)));
    assertThat(file).content().contains("screed_run_outcome{outcome=\"" + outcome + "\"} 1");
  }

  @Test
  void upkeepIsNoSuccessWhileAllOfTheRewritingWaits() throws IOException {
    lake.create("a", 2, Map.of("history.expire.max-snapshot-age-ms", "0"));
    succeededLongAgo("db.a");

    Invocation run = lake.run(flag, "--maintain", "--maxRewriteBytes=1B");

    assertThat(run.out()).contains("expired", "1 deferred\n");
    assertThat(successes()).isEqualTo(new LastSuccesses(7, Map.of("db.a", 7L)));
  }

  @Test
  void timesOutlastARunThatCannotListItsTablesOrCannotStart() throws IOException {
    succeededLongAgo("db.a");
    LastSuccesses before = successes();
    lake.goDown();

    for (String[] flags : List.of(lake.flags(flag), lake.flags(flag, "--report=" + folder))) {
      succeededLongAgo("db.a");
      assertThat(Invocation.of(flags).exitCode()).isEqualTo(2);
      assertThat(successes()).isEqualTo(before);
      assertThat(file).content().contains("screed_run_outcome{outcome=\"refused\"} 1");
    }
  }

  @ParameterizedTest
  @CsvSource({
    "s3a://key:se/cret@lake/t, s3a://key:***@lake/t",
    "wasbs://box@lake/t?sv=1&sig=se/cret, wasbs://box@lake/t?sv=***&sig=***",
    "hdfs://lake:8020/me@home, hdfs://lake:8020/me@home"
  })
  void secretsInAUriAreHidden(String uri, String label) {
    assertThat(MetricsText.withoutSecrets(uri)).isEqualTo(label);
  }
}
