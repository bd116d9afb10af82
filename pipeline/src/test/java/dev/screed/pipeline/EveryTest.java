package dev.screed.pipeline;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.screed.engine.ReportJson;
import dev.screed.pipeline.cli.Arguments;
import dev.screed.pipeline.cli.TransformSetup;
import dev.screed.pipeline.console.LinePrinter;
import dev.screed.report.Report;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import org.apache.commons.io.function.IORunnable;
import org.apache.commons.io.function.Uncheck;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Timeout(600)
class EveryTest {
  @TempDir Path folder;
  private SmallWarehouse lake;

  @BeforeEach
  void createWarehouse() throws IOException {
    lake = new SmallWarehouse(folder);
  }

  /** Takes one step as each round ends, and interrupts the wait after the last. */
  private Invocation repeat(List<IORunnable> steps, String... flags) {
    Iterator<IORunnable> next = steps.iterator();
    StringBuilder out = new StringBuilder();
    ByteArrayOutputStream err = new ByteArrayOutputStream();
    PrintStream watched =
        LinePrinter.to(
            line -> {
              out.append(line).append('\n');
              if (line.matches("\\S+Z round \\d+.*")) {
                Uncheck.run(next.next());
                if (!next.hasNext()) {
                  Thread.currentThread().interrupt();
                }
              }
            });
    PrintStream errors =
        LinePrinter.to(
            line -> {
              err.writeBytes((line + "\n").getBytes(UTF_8));
              if (line.contains("Cannot write the report")) {
                Uncheck.run(next.next());
              }
            });
    int exitCode = new Program(watched, errors).run(List.of(lake.flags(flags)));
    assertThat(Thread.interrupted()).as("all rounds ran: %s%s", out, err).isTrue();
    return new Invocation(exitCode, out.toString(), err.toString(UTF_8));
  }

  @Test
  void roundsOutliveAnOutageAndAFailureAndStillKnowWhatHasNotChanged() throws IOException {
    lake.create("a", 2);
    Path report = folder.resolve("report.json");
    List<Report> seen = new ArrayList<>();
    IORunnable look = () -> seen.add(ReportJson.read(Files.readAllBytes(report)));

    Invocation run =
        repeat(
            List.of(
                () -> {},
                lake::goDown,
                () -> {
                  lake.comeBack();
                  Files.delete(report);
                  Files.createDirectory(report);
                },
                () -> {
                  Files.delete(report);
                  lake.create("new", 2);
                  lake.create("bad", 0, Map.of("screed.mdoe", "minor"));
                },
                look),
            "--every=1s",
            "--report=" + report);

    assertThat(run.exitCode()).isZero();
    assertThat(run.out())
        .containsSubsequence(
            "round 1\ncompacted  db.a",
            "round 2: nothing to do in 1 table\n",
            "round 3\n",
            "round 5\n",
            "1 compacted, 1 refused, 1 healthy\n");
    assertThat(run.err())
        .containsSubsequence("lake.properties", "Cannot write the report", "screed.mode?");
    assertThat(seen.get(0).tables())
        .filteredOn(row -> row.watch() != null && row.watch().unchanged())
        .map(Report.TableRow::table)
        .containsExactly("db.a");
    assertThat(lake.dataFiles("new")).isOne();
  }

  @Test
  void tableThatIsGoneIsForgottenEvenBesideOneThatFails() throws IOException {
    lake.create("kept", 0);
    lake.create("gone", 0);
    Path report = folder.resolve("report.json");
    EarlierRounds earlier =
        new EarlierRounds(TransformSetup.tables(new Arguments(List.of(lake.flags()))));
    IORunnable remember = () -> earlier.add(ReportJson.read(Files.readAllBytes(report)));

    repeat(
        List.of(
            () -> {
              remember.run();
              lake.drop("gone");
              lake.create("bad", 0, Map.of("screed.mdoe", "minor"));
            },
            remember),
        "--every=1s",
        "--report=" + report);

    assertThat(earlier.rows()).map(Report.TableRow::table).containsExactly("db.kept");
  }

  @Test
  void mistakeOrUnwritableOutputAtTheStartEndsIt() throws IOException {
    lake.create("a", 2);
    Map<String, String> mistakes =
        Map.of(
            "--report=" + folder,
            "Cannot write the report",
            "--htmlReport=" + folder,
            "Cannot write the HTML report",
            "--metrics=" + folder,
            "Cannot write the metrics",
            "--metrics=hdfs:/screed.prom",
            "must be a local file",
            "--orphanAge=soon",
            "--orphanAge is 'soon'");

    mistakes.forEach((flag, cause) -> assertRefused(lake.run("--every=1s", flag), cause));
    assertRefused(lake.run("--every=0s"), "at least 1s");
    assertRefused(lake.run("--quiet", "--verbose"), "exclude each other");
    assertRefused(Invocation.of("--demo", "--every=1m"), "cannot go with --every");
    assertThat(lake.dataFiles("a")).isEqualTo(2);
  }

  @Test
  void flagsThatNeedTheReportAreRefusedIfTheLauncherDoesNotWait() {
    for (String flag : List.of("--every=1m", "--health", "--metrics=" + folder.resolve("m.prom"))) {
      assertRefused(
          lake.run(flag, "--runner=FlinkRunner", "--attachedMode=false"),
          flag.split("=", 2)[0] + " needs the run's report");
    }
  }

  private static void assertRefused(Invocation run, String cause) {
    assertThat(run.exitCode()).as("%s", run).isEqualTo(2);
    assertThat(run.err()).contains(cause);
  }
}
