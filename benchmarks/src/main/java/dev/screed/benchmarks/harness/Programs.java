package dev.screed.benchmarks.harness;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.screed.table.TableRef;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Runs Screed's launcher, or a peer, as a whole process under GNU time. Peers get a heap size. */
public final class Programs {
  private static final String HEAP = "2g";
  private static final String LAUNCHER = "pipeline/target/screed";
  private static final String JAR = "pipeline/target/screed.jar";

  /** The launcher of another build of Screed, which then takes the place of the peers. */
  public static final Optional<String> BASELINE = Optional.ofNullable(System.getenv("BASELINE"));

  /** A process that ended well, and its standard output. */
  public record Ended(double seconds, double cpuSeconds, long peakBytes, List<String> lines) {
    /** What each statement took, in Spark or on ORC. */
    public List<Double> statementSeconds() {
      return lines.stream()
          .filter(line -> line.startsWith("seconds "))
          .map(line -> Double.parseDouble(line.substring("seconds ".length())))
          .toList();
    }
  }

  private Programs() {}

  public static Ended screed(String... flags) throws IOException, InterruptedException {
    return launch(inRoot(LAUNCHER), "", flags);
  }

  public static Ended screedInHeap(String heap, String... flags)
      throws IOException, InterruptedException {
    return launch(inRoot(LAUNCHER), "-Xmx" + heap, flags);
  }

  private static Ended launch(String script, String javaOptions, String... flags)
      throws IOException, InterruptedException {
    List<String> launcher =
        List.of("env", "JAVA_OPTS=" + javaOptions, "SCREED_ARCHIVE=make", script);
    // It makes the class-data archive, or brings it into the page cache.
    run(launcher, "--version");
    return run(launcher, flags);
  }

  /** The query knows the files as the table {@code orc}. */
  public static Ended duckDbOnOrc(String query, List<Path> files)
      throws IOException, InterruptedException {
    return run(
        List.of(inRoot("benchmarks/peers/duckdb/orc-sql"), query),
        files.stream().map(Path::toString).toArray(String[]::new));
  }

  /** The script of Iceberg's sink, which the caller starts and ends itself. */
  public static String sink() {
    return inRoot("benchmarks/peers/sink/upsert");
  }

  /** For a process that the caller starts and ends itself. */
  public static String jar() {
    return inRoot(JAR);
  }

  static Ended baseline(String... flags) throws IOException, InterruptedException {
    return launch(BASELINE.orElseThrow(), "", flags);
  }

  /** The table that {@code TableFolder} calls {@code name} is {@code lake.name}. */
  public static Ended spark(String... statements) throws IOException, InterruptedException {
    return run(
        List.of(inRoot("benchmarks/peers/spark/sql"), System.getProperty("screed.data")),
        statements);
  }

  static Ended paimonOnFlink(String table) throws IOException, InterruptedException {
    return run(List.of(inRoot("benchmarks/peers/flink/compact")), table);
  }

  public static Ended duckDb(String statements) throws IOException, InterruptedException {
    Path script = Files.writeString(Files.createTempFile("screed-benchmark-", ".sql"), statements);
    try {
      return run(List.of(inRoot("benchmarks/peers/duckdb/sql")), script.toString());
    } finally {
      Files.delete(script);
    }
  }

  /** So that no download is timed. */
  public static void fetchPeers() throws IOException, InterruptedException {
    run(List.of(inRoot("benchmarks/peers/duckdb/sql")));
    if (BASELINE.isEmpty()) {
      fetchSpark();
      run(List.of(inRoot("benchmarks/peers/flink/compact")));
    }
  }

  public static void fetchSpark() throws IOException, InterruptedException {
    run(List.of(inRoot("benchmarks/peers/spark/sql")));
  }

  /** Brings a table and every contender's jars into the page cache, which drops what lies idle. */
  public static void warmUp(TableRef table) throws IOException {
    warmUp(Path.of(table.name()), BASELINE.isPresent() ? List.of() : List.of("spark", "flink"));
  }

  /** The same for one folder, Screed, and the peers of these names. */
  public static void warmUp(Path folder, List<String> peers) throws IOException {
    List<Path> files = new ArrayList<>(List.of(Path.of(inRoot(JAR))));
    BASELINE.map(launcher -> Path.of(launcher + ".jar")).ifPresent(files::add);
    for (String peer : peers) {
      Stream.of(
              Files.readString(Path.of(inRoot("benchmarks/peers/" + peer + "/target/classpath")))
                  .split(":"))
          .map(Path::of)
          .forEach(files::add);
    }
    try (Stream<Path> inTable = Files.walk(folder)) {
      inTable.filter(Files::isRegularFile).forEach(files::add);
    }
    for (Path file : files) {
      Files.copy(file, OutputStream.nullOutputStream());
    }
  }

  /** The class path starts with benchmarks/target/classes. */
  private static String inRoot(String file) {
    String classes = System.getProperty("java.class.path").split(java.io.File.pathSeparator, 2)[0];
    return Path.of(classes, "../../..", file).normalize().toString();
  }

  private static Ended run(List<String> program, String... arguments)
      throws IOException, InterruptedException {
    Path errors = Files.createTempFile("screed-benchmark-", ".log");
    try {
      List<String> command = new ArrayList<>(List.of("time", "-f", "\n%e %U %S %M"));
      command.addAll(program);
      command.addAll(List.of(arguments));
      ProcessBuilder builder = new ProcessBuilder(command).redirectError(errors.toFile());
      builder.environment().put("HEAP", HEAP);
      // Or this process would pay for writing out what the one before it left in the page cache.
      new ProcessBuilder("sync").start().waitFor();
      Process process = builder.start();
      List<String> lines = process.inputReader(UTF_8).lines().toList();
      if (process.waitFor() != 0) {
        throw new IllegalStateException(command + " failed: " + lines + Files.readString(errors));
      }
      List<String> log = Files.readAllLines(errors);
      double[] used =
          Stream.of(log.get(log.size() - 1).split(" ")).mapToDouble(Double::parseDouble).toArray();
      return new Ended(used[0], used[1] + used[2], 1024 * (long) used[3], lines);
    } finally {
      Files.delete(errors);
    }
  }
}
