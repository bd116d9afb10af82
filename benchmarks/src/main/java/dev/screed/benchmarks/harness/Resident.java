package dev.screed.benchmarks.harness;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.screed.benchmarks.servers.Server;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Screed's jar under {@code --every}, as its metrics and the JDK's tools show it. */
public final class Resident implements AutoCloseable {
  private static final Duration PATIENCE = Duration.ofMinutes(15);

  private final Path metrics;
  private final Server server;

  /** Its metrics and its log go next to the catalog file. */
  public Resident(Path catalog, Duration every) throws IOException {
    metrics = catalog.resolveSibling("screed.prom");
    server =
        Server.start(
            List.of(
                "java",
                "-Xmx1g",
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                // Or a full collection may leave garbage where it lies.
                "-XX:MarkSweepDeadRatio=0",
                "-jar",
                Programs.jar(),
                "--catalog=" + catalog,
                "--table=*.*",
                "--mode=minor",
                "--maintain",
                "--every=" + every.toSeconds() + "s",
                "--metrics=" + metrics),
            Map.of(),
            catalog.resolveSibling("screed.log"));
  }

  /** In epoch seconds, or 0 if no round has ended yet. */
  public long lastRoundEnd() throws IOException {
    return gauge("screed_run_end_timestamp_seconds");
  }

  /** Waits for a round that ends well after now. */
  public void awaitSuccess() throws IOException, InterruptedException {
    Instant now = Instant.now();
    while (gauge("screed_run_last_success_timestamp_seconds") <= now.getEpochSecond()) {
      if (Instant.now().isAfter(now.plus(PATIENCE))) {
        throw new IllegalStateException("No round ends well. See " + server.log());
      }
      Thread.sleep(500);
    }
  }

  public boolean reports(String table) throws IOException {
    return Files.readString(metrics).contains("\"" + table + "\"");
  }

  /** After a full collection. */
  public long heapBytes() throws IOException, InterruptedException {
    Process jcmd =
        new ProcessBuilder("jcmd", "-J-XX:TieredStopAtLevel=1", pid(), "GC.class_histogram")
            .redirectErrorStream(true)
            .start();
    String output = new String(jcmd.getInputStream().readAllBytes(), UTF_8);
    jcmd.waitFor();
    return number("^Total\\s+\\d+\\s+(\\d+)", output);
  }

  public long threads() throws IOException {
    return number("^Threads:\\s+(\\d+)", Files.readString(Path.of("/proc", pid(), "status")));
  }

  @Override
  public void close() {
    server.close();
  }

  private long gauge(String name) throws IOException {
    checkAlive();
    if (!Files.exists(metrics)) {
      return 0;
    }
    return Files.readAllLines(metrics).stream()
        .filter(line -> line.startsWith(name + " ") || line.startsWith(name + "{"))
        .mapToLong(line -> (long) Double.parseDouble(line.substring(line.lastIndexOf(' '))))
        .findFirst()
        .orElse(0);
  }

  private String pid() {
    checkAlive();
    return Long.toString(server.process().pid());
  }

  private void checkAlive() {
    if (!server.process().isAlive()) {
      throw new IllegalStateException("Screed has ended. See " + server.log());
    }
  }

  private static long number(String pattern, String text) {
    Matcher found = Pattern.compile(pattern, Pattern.MULTILINE).matcher(text);
    if (!found.find()) {
      throw new IllegalStateException("Found no " + pattern + " in: " + text);
    }
    return Long.parseLong(found.group(1));
  }
}
