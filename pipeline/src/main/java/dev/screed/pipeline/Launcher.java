package dev.screed.pipeline;

import dev.screed.report.Report;
import dev.screed.report.ReportJson;
import dev.screed.report.Status;
import dev.screed.runners.RunnerSetup;
import dev.screed.store.Stores;
import dev.screed.table.Failure;
import dev.screed.table.Labelled;
import dev.screed.table.Refusal;
import dev.screed.transforms.Compact;
import dev.screed.transforms.RunControl;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.PipelineResult;
import org.apache.beam.sdk.metrics.MetricNameFilter;
import org.apache.beam.sdk.metrics.MetricResult;
import org.apache.beam.sdk.metrics.MetricsFilter;
import org.apache.beam.sdk.options.PipelineOptions;
import org.apache.hadoop.fs.FileUtil;
import org.jspecify.annotations.Nullable;

/** Runs the job, and learns its outcome from the report file or from Beam's counters. */
final class Launcher {
  /**
   * How a job ended.
   *
   * @param status {@code RUNNING} if the launcher did not wait
   * @param report null if the launcher has no access to one
   */
  record Ending(Status status, @Nullable Report report) {}

  private final PipelineOptions options;
  private final @Nullable String reportFile;
  private final RunControl control;

  Launcher(PipelineOptions options, @Nullable String reportFile, RunControl control) {
    this.options = options;
    this.reportFile = reportFile;
    this.control = control;
  }

  Ending run(Compact tables, Function<Compact, Compact> settings) throws IOException {
    java.nio.file.Path scratch = Files.createTempDirectory("screed-");
    try {
      RunnerSetup runner = RunnerSetup.prepare(options, scratch);
      String report =
          reportFile == null && runner.local()
              ? scratch.resolve("report.json").toString()
              : reportFile;
      Compact compact =
          settings
              .apply(tables.withShards(runner.slots()))
              .withPlacement(runner.placement())
              .withControl(control)
              .withJobFailure(!runner.waits());
      if (report != null) {
        startReport(report);
        compact = compact.withReport(report);
      }
      Pipeline pipeline = Pipeline.create(options);
      pipeline.apply(compact);
      PipelineResult result = pipeline.run();
      if (!runner.waits()) {
        return new Ending(Status.RUNNING, null);
      }
      result.waitUntilFinish();
      return ending(result, report);
    } finally {
      FileUtil.fullyDelete(scratch.toFile());
    }
  }

  /** Finds out that the report cannot be written now, and not after the commit. */
  private static void startReport(String location) {
    try {
      Stores.overwrite(
          location,
          ReportJson.write(Report.empty("", Status.RUNNING, Instant.now().toString(), List.of())));
    } catch (IOException e) {
      throw new Refusal(
          "Cannot write the report %s: %s. Give --report another place."
              .formatted(location, Failure.describe(e)),
          e);
    }
  }

  private static Ending ending(PipelineResult result, @Nullable String location)
      throws IOException {
    Report report = location == null ? null : ReportJson.read(Stores.read(location));
    if (report != null && report.status() != Status.RUNNING) {
      return new Ending(report.status(), report);
    }
    MetricsFilter own =
        MetricsFilter.builder()
            .addNameFilter(MetricNameFilter.inNamespace(Compact.METRICS))
            .build();
    for (MetricResult<Long> counter : result.metrics().queryMetrics(own).getCounters()) {
      Optional<Status> status = Labelled.find(Status.class, counter.getName().getName());
      if (status.isPresent() && counter.getAttempted() > 0) {
        return new Ending(status.get(), null);
      }
    }
    throw new Failure("The job ended as " + result.getState() + " without a report.");
  }
}
