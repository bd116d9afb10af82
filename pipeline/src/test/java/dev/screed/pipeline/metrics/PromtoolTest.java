package dev.screed.pipeline.metrics;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.screed.pipeline.Invocation;
import dev.screed.pipeline.Manual;
import dev.screed.pipeline.RivalFileIo;
import dev.screed.pipeline.SmallWarehouse;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The metrics and the manual's alert rules, judged by Prometheus's own tool. */
@Tag("external")
class PromtoolTest {
  private static final long DAY = 86_400;

  /** promtool's clock starts at 0, where a table that never succeeded would look fresh. */
  private static final int FIRST_NIGHT = 2;

  private static final String RULE_TEST =
      """
      rule_files: [rules.yaml]
      evaluation_interval: 4m
      tests:
        - interval: 4m
          input_series:
      %s
          alert_rule_test:
            - {eval_time: 75h, alertname: ScreedTableNeglected, exp_alerts: []}
            - eval_time: 110h
              alertname: ScreedTableNeglected
              exp_alerts:
                - exp_labels: {table: db.late}
                  exp_annotations: {summary: Screed has not succeeded on db.late for two nights.}
                - exp_labels: {table: db.lost}
                  exp_annotations: {summary: Screed has not succeeded on db.lost for two nights.}
            - {eval_time: 110h, alertname: ScreedNotRunning, exp_alerts: []}
            - eval_time: 130h
              alertname: ScreedNotRunning
              exp_alerts:
                - exp_annotations: {summary: Screed has not run since yesterday.}
      """;

  @TempDir Path folder;

  @Test
  void fileIsAcceptedAndAnOddNameKeepsItsTime() throws Exception {
    SmallWarehouse lake = new SmallWarehouse(folder);
    String name = "say \"hi\"} 1 \\n\nnext";
    lake.create("plain", 2);
    lake.create(name, 2);
    Path file = folder.resolve("screed.prom");

    Invocation run = lake.run("--metrics=" + file, "--maintain");

    assertThat(run.exitCode()).as("%s", run).isZero();
    promtool(file, "check", "metrics");
    assertThat(file).content().contains("{table=\"db.say \\\"hi\\\"} 1 \\\\n\\nnext\"} 1\n");
    LastSuccesses first = LastSuccesses.in(Files.readString(file));
    assertThat(first.tables().get("db." + name)).isPositive();

    lake.goDown();
    lake.run("--metrics=" + file);

    promtool(file, "check", "metrics");
    assertThat(LastSuccesses.in(Files.readString(file))).isEqualTo(first);
  }

  @Test
  void manualsAlertNamesTheTablesThatKeepLosingAndNotOneThatLostOnce() throws Exception {
    SmallWarehouse lake = new SmallWarehouse(folder);
    List<String> tables = List.of("good", "late", "lost", "unlucky");
    for (String table : tables) {
      lake.create(table, 0);
    }
    Path file = folder.resolve("screed.prom");
    Map<String, String> series = new TreeMap<>();
    Map<Long, Long> nightOf = new HashMap<>(Map.of(0L, 0L));

    for (int night = FIRST_NIGHT; night < FIRST_NIGHT + 3; night++) {
      for (String table : tables) {
        lake.append(table, 2);
      }
      RivalFileIo.contest(lake, "lost");
      RivalFileIo.contest(lake, night == FIRST_NIGHT ? "unlucky" : "late");
      while (nightOf.containsKey(Instant.now().getEpochSecond())) {
        Thread.sleep(10);
      }
      assertThat(lake.run("--metrics=" + file).exitCode()).isEqualTo(3);
      for (String line : Files.readAllLines(file)) {
        if (line.matches("screed_\\w+_timestamp_seconds.*")) {
          String[] sample = line.split(" ", 2);
          nightOf.putIfAbsent(Long.valueOf(sample[1]), night * DAY);
          // The last night's file stays, and no further run comes.
          int steps = night == FIRST_NIGHT + 2 ? 719 : 359;
          String day = " " + nightOf.get(Long.valueOf(sample[1])) + "+0x" + steps;
          series.put(sample[0], series.getOrDefault(sample[0], "_x" + 360 * FIRST_NIGHT) + day);
        }
      }
    }

    List<String> input = new ArrayList<>();
    series.forEach(
        (name, values) ->
            input.add("      - {series: '%s', values: '%s'}".formatted(name, values)));
    Files.writeString(
        folder.resolve("rules.yaml"), Manual.page("docs/monitoring.md").blocks("yaml").get(1));
    Files.writeString(folder.resolve("test.yaml"), RULE_TEST.formatted(String.join("\n", input)));
    promtool(file, "test", "rules", "test.yaml");
  }

  private void promtool(Path input, String... args) throws IOException, InterruptedException {
    String usual = System.getProperty("user.home") + "/.cache/screed/promtool";
    List<String> command = new ArrayList<>(List.of(args));
    command.add(0, System.getenv().getOrDefault("SCREED_PROMTOOL", usual) + "/usr/bin/promtool");
    Process promtool =
        new ProcessBuilder(command)
            .directory(folder.toFile())
            .redirectInput(input.toFile())
            .redirectErrorStream(true)
            .start();
    String said = new String(promtool.getInputStream().readAllBytes(), UTF_8);
    assertThat(promtool.waitFor()).as(said).isZero();
  }
}
