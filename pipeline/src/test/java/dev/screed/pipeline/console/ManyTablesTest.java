package dev.screed.pipeline.console;

import static org.assertj.core.api.Assertions.assertThat;

import dev.screed.engine.ReportJson;
import dev.screed.pipeline.Invocation;
import dev.screed.pipeline.RivalFileIo;
import dev.screed.pipeline.SmallWarehouse;
import dev.screed.pipeline.ThousandTables;
import dev.screed.pipeline.demo.PaimonSample;
import dev.screed.pipeline.outcome.WorstFirst;
import dev.screed.report.Report;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import org.apache.paimon.fs.local.LocalFileIO;
import org.apache.paimon.schema.FileSystemSchemaManager;
import org.apache.paimon.schema.SchemaChange;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What a run of many tables prints. */
class ManyTablesTest {
  private static final Map<String, String> ONLY_UPKEEP =
      Map.of("screed.mode", "none", "history.expire.max-snapshot-age-ms", "0");

  @TempDir Path folder;
  private SmallWarehouse lake;

  @BeforeEach
  void createWarehouse() throws IOException {
    lake = new SmallWarehouse(folder);
  }

  @Test
  void eachTableThatChangedOrFailedHasALineAndTheRestAreCounted() throws IOException {
    lake.create("small", 3);
    lake.create("old", 2, ONLY_UPKEEP);
    lake.create("fine", 1);
    lake.create("bad", 0, Map.of("screed.mdoe", "minor"));
    lake.create("off", 0, Map.of("screed.enabled", "false"));
    lake.create("tmp", 0);

    Invocation plan = lake.run("--expireSnapshots", "--exclude=db.tmp", "--dryRun");
    Invocation run = lake.run("--expireSnapshots", "--exclude=db.tmp");

    assertThat(plan.out().lines()).hasSize(5);
    assertThat(plan.out()).contains("would expire 1 snapshot", "would rewrite 3 files");
    assertThat(run.out().replaceAll("[\\d.]+ K?B", "SIZE").lines())
        .hasSize(5)
        .startsWith(
            "refused    db.bad",
            "maintained db.old    expired 1 snapshot",
            "compacted  db.small  3 files (SIZE) into 1 file",
            "1 compacted, 1 maintained, 1 refused, 1 healthy, 2 skipped (1 disabled, 1 excluded)");
    assertThat(run.err()).startsWith("error: ").contains("db.bad").hasLineCount(1);
  }

  @Test
  void oneTableThatOnlyHadUpkeepIsNotCalledCompacted() throws IOException {
    lake.create("old", 2, ONLY_UPKEEP);

    assertThat(Invocation.of("--table=" + lake.folderOf("old"), "--expireSnapshots").out())
        .contains("(iceberg): maintained")
        .doesNotContain("compacted");
  }

  @Test
  void expiredPartitionsAreEachNamedWithTheZone() throws Exception {
    lake.create("fine", 1);
    org.apache.paimon.fs.Path orders = new org.apache.paimon.fs.Path(folder + "/shop.db/orders");
    PaimonSample.build(orders.toString());
    new FileSystemSchemaManager(LocalFileIO.create(), orders)
        .commitChanges(
            SchemaChange.setOption("partition.expiration-strategy", "update-time"),
            SchemaChange.setOption("partition.expiration-time", "1 ms"));

    Invocation run =
        Invocation.of(
            "--table=" + orders + "," + lake.folderOf("fine"), "--mode=none", "--maintain");

    assertThat(run.out().lines().findFirst().orElseThrow())
        .as("%s", run)
        .startsWith("maintained " + orders)
        .contains("dropped the rows of 2 partitions, by the time in " + ZoneId.systemDefault())
        .containsPattern("day=\\S+, day=\\S+");
  }

  @Test
  void deferredWorkSaysHowMuchIsLeft() throws IOException {
    lake.create("a", 2);

    Invocation run = Invocation.of("--table=" + lake.folderOf("a"), "--maxDuration=0s");

    assertThat(run.exitCode()).isZero();
    assertThat(run.out())
        .containsPattern("B is left, and the next run goes on")
        .doesNotContain("--maxRewriteBytes");
  }

  @Test
  void quietRunPrintsConflictsAndOneWarningForAllTablesThatHaveIt() throws IOException {
    for (String name : List.of("a", "b", "c", "d")) {
      lake.create(name, 2, Map.of("gc.enabled", "false"));
    }
    RivalFileIo.contest(lake, "d");

    Invocation run = lake.run("--quiet", "--expireSnapshots");

    assertThat(run.exitCode()).isEqualTo(3);
    assertThat(run.out()).isEmpty();
    assertThat(run.err())
        .startsWith("warning: 4 tables (db.a, db.b, db.c and others): ")
        .containsOnlyOnce("gc.enabled")
        .containsOnlyOnce("db.d");
  }

  @Test
  void healthComesWorstFirstInTheTerminalAndInTheReport() throws IOException {
    lake.create("fine", 1);
    lake.create("poor", 2);
    lake.create("worse", 4);
    lake.create("zbad", 0, Map.of("screed.mdoe", "minor"));
    Path report = folder.resolve("health.json");
    List<String> order = List.of("db.zbad", "db.worse", "db.poor", "db.fine");

    Invocation run = lake.run("--health", "--report=" + report);

    assertThat(run.out()).containsSubsequence(order).containsPattern("\nall 3 +7 ");
    assertThat(ReportJson.read(Files.readAllBytes(report)).tables())
        .map(Report.TableRow::table)
        .isEqualTo(order);
    assertThat(lake.dataFiles("worse")).isEqualTo(4);
  }

  @Test
  void healthOfAThousandTablesFitsAHundredColumnsAndOnATerminalOneScreen() throws IOException {
    Report report = WorstFirst.of(ThousandTables.health(folder.resolve("large")));
    Screen pipe = Screen.pipe();
    Screen terminal = new Screen(true, Map.of("TERM", "xterm", "NO_COLOR", "1"));

    for (Screen screen : List.of(pipe, terminal)) {
      new RunPrinter(screen.terminal(), Screen.pipe().terminal(), true, false, false).print(report);
    }

    String all = pipe.take();
    assertThat(all)
        .containsSubsequence(report.tables().stream().map(Report.TableRow::table).toList());
    assertThat(all.lines()).allMatch(line -> line.length() <= 100);
    assertThat(terminal.take().lines())
        .hasSizeLessThan(50)
        .contains("and 960 more tables; --verbose lists them all");
  }
}
