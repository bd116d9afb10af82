package dev.screed.benchmarks;

import dev.screed.report.Report;
import dev.screed.report.ReportJson;
import dev.screed.report.Status;
import dev.screed.runners.RunnerSetup;
import dev.screed.table.TableRef;
import dev.screed.transforms.Compact;
import java.io.IOException;
import java.nio.file.Files;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.options.PipelineOptions;
import org.apache.beam.sdk.options.PipelineOptionsFactory;
import org.apache.hadoop.fs.FileUtil;

/** Runs the whole pipeline on the direct runner, as the program does, and then undoes it. */
final class Jobs {
  /** The files that say which of a table's snapshots is the current one. */
  private static final Set<String> HINTS = Set.of("version-hint.text", "LATEST", "EARLIEST");

  record Job(Report report, double seconds) {}

  private Jobs() {}

  static Job run(TableRef table, UnaryOperator<Compact> settings) throws IOException {
    return run(table, Runtime.getRuntime().availableProcessors(), settings);
  }

  static Job run(TableRef table, int slots, UnaryOperator<Compact> settings) throws IOException {
    java.nio.file.Path root = java.nio.file.Path.of(table.name());
    Set<java.nio.file.Path> before = files(root);
    Map<java.nio.file.Path, byte[]> hints = new HashMap<>();
    for (java.nio.file.Path file : before) {
      if (HINTS.contains(file.getFileName().toString())) {
        hints.put(file, Files.readAllBytes(file));
      }
    }
    java.nio.file.Path scratch = Files.createTempDirectory("screed-benchmark-");
    try {
      java.nio.file.Path reportFile = scratch.resolve("report.json");
      long start = System.nanoTime();
      PipelineOptions options =
          PipelineOptionsFactory.fromArgs("--targetParallelism=" + slots).create();
      RunnerSetup runner = RunnerSetup.prepare(options, scratch);
      Pipeline pipeline = Pipeline.create(options);
      pipeline.apply(
          settings
              .apply(Compact.tables(table).withShards(runner.slots()))
              .withReport(reportFile.toString()));
      pipeline.run().waitUntilFinish();
      double seconds = (System.nanoTime() - start) / 1e9;
      Report report = ReportJson.read(Files.readAllBytes(reportFile));
      if (report.status() != Status.COMPACTED && report.status() != Status.PLANNED) {
        throw new IllegalStateException(
            "The run ended as " + report.status() + ": " + report.tables());
      }
      return new Job(report, seconds);
    } finally {
      FileUtil.fullyDelete(scratch.toFile());
      for (java.nio.file.Path file : files(root)) {
        if (!before.contains(file)) {
          Files.delete(file);
        }
      }
      for (Map.Entry<java.nio.file.Path, byte[]> hint : hints.entrySet()) {
        Files.write(hint.getKey(), hint.getValue());
      }
    }
  }

  private static Set<java.nio.file.Path> files(java.nio.file.Path root) throws IOException {
    try (Stream<java.nio.file.Path> files = Files.walk(root)) {
      return files.filter(Files::isRegularFile).collect(Collectors.toSet());
    }
  }
}
