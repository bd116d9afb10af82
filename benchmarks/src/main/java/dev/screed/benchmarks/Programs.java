package dev.screed.benchmarks;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Runs Screed's jar, or Spark, as a whole process with the JVM's default collector. */
final class Programs {
  /** A process that ended well, and its standard output. */
  record Ended(double seconds, List<String> lines) {
    /** What Spark's statements took, without its start and its end. */
    double statementSeconds() {
      return lines.stream()
          .filter(line -> line.startsWith("seconds "))
          .mapToDouble(line -> Double.parseDouble(line.substring("seconds ".length())))
          .sum();
    }
  }

  private Programs() {}

  static Ended screed(String heap, String... flags) throws IOException, InterruptedException {
    List<String> command =
        new ArrayList<>(
            List.of(
                "java",
                "-Xmx" + heap,
                "-jar",
                root().resolve("pipeline/target/screed.jar").toString()));
    command.addAll(List.of(flags));
    return run(new ProcessBuilder(command));
  }

  /** The table that {@link Data} calls {@code name} is {@code lake.name}. */
  static Ended spark(String heap, String... statements) throws IOException, InterruptedException {
    List<String> command =
        new ArrayList<>(
            List.of(
                root().resolve("benchmarks/peers/spark/sql").toString(),
                System.getProperty("screed.data")));
    command.addAll(List.of(statements));
    ProcessBuilder spark = new ProcessBuilder(command);
    spark.environment().put("HEAP", heap);
    return run(spark);
  }

  /** The class path starts with benchmarks/target/classes. */
  private static Path root() {
    String classes = System.getProperty("java.class.path").split(java.io.File.pathSeparator, 2)[0];
    return Path.of(classes, "../../..").normalize();
  }

  private static Ended run(ProcessBuilder builder) throws IOException, InterruptedException {
    Path errors = Files.createTempFile("screed-benchmark-", ".log");
    try {
      long start = System.nanoTime();
      Process process = builder.redirectError(errors.toFile()).start();
      List<String> lines = process.inputReader(UTF_8).lines().toList();
      if (process.waitFor() != 0) {
        throw new IllegalStateException(
            builder.command() + " failed: " + lines + Files.readString(errors));
      }
      return new Ended((System.nanoTime() - start) / 1e9, lines);
    } finally {
      Files.delete(errors);
    }
  }
}
