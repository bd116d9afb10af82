package dev.screed.pipeline;

import dev.screed.config.Labels;
import dev.screed.engine.ReportJson;
import dev.screed.engine.RunReport;
import dev.screed.error.Failure;
import dev.screed.io.Stores;
import dev.screed.pipeline.cli.BeamFlags;
import dev.screed.pipeline.cli.Flag;
import dev.screed.pipeline.cli.FlagWording;
import dev.screed.pipeline.console.HumanText;
import dev.screed.pipeline.html.HtmlReport;
import dev.screed.pipeline.html.WriteHtml;
import dev.screed.pipeline.outcome.WorstFirst;
import dev.screed.report.Report;
import dev.screed.report.Status;
import dev.screed.runners.RunnerSetup;
import dev.screed.table.Refusal;
import dev.screed.table.TableRef;
import dev.screed.transforms.Compact;
import dev.screed.transforms.RunControl;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.function.Function;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.PipelineResult;
import org.apache.beam.sdk.metrics.MetricNameFilter;
import org.apache.beam.sdk.metrics.MetricResult;
import org.apache.beam.sdk.metrics.MetricsFilter;
import org.apache.beam.sdk.options.ApplicationNameOptions;
import org.apache.beam.sdk.options.PipelineOptions;
import org.apache.beam.sdk.values.PCollection;
import org.apache.commons.io.function.Uncheck;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.hadoop.fs.FileUtil;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** Runs the job, and learns its outcome from the report file or from Beam's counters. */
record Launcher(
    PipelineOptions options,
    @Nullable String reportFile,
    @Nullable String htmlFile,
    RunControl control,
    Terms terms) {
  /** After the last commit, Flink still runs its empty steps, and shuts its cluster down. */
  private static final Duration FLINKS_ENDING = Duration.ofSeconds(2);

  /**
   * What the program asks of one launch.
   *
   * @param first whether the process has launched no job before
   * @param deadline when the launch must be over
   * @param needsReport a flag that is of no use unless the launcher gets the report
   */
  record Terms(boolean first, Optional<Instant> deadline, Optional<Flag<?>> needsReport) {}

  /**
   * How a job ended.
   *
   * @param status {@code RUNNING} if the launcher did not wait
   * @param report null if the launcher has no access to one
   */
  record Ending(Status status, @Nullable Report report) {}

  Ending run(List<TableRef> tables, Function<Compact, Compact> settings) throws IOException {
    Path scratch = Files.createTempDirectory("screed-");
    try {
      ApplicationNameOptions names = options.as(ApplicationNameOptions.class);
      if (BeamFlags.class.getSimpleName().equals(names.getAppName())) {
        // Beam names a job after the class that parsed its options.
        names.setAppName("screed");
      }
      RunnerSetup runner = RunnerSetup.prepare(options, scratch);
      boolean needsOwnReport = reportFile == null && runner.local();
      String report = needsOwnReport ? scratch.resolve("report.json").toString() : reportFile;
      terms.needsReport().ifPresent(flag -> requireReport(flag, runner, report));
      Compact compact =
          settings
              .apply(Compact.tables(tables).withShards(runner.slots()))
              .withPlacement(runner.placement())
              .withControl(control)
              .withWording(FlagWording::of)
              // The page fails the job itself, once it is written.
              .withJobFailure(!runner.waits() && htmlFile == null);
      if (report != null) {
        startReport(report);
        compact = compact.withReport(report);
      }
      Pipeline pipeline = Pipeline.create(options);
      PCollection<Report> reports = pipeline.apply(inTimeLeft(compact, runner));
      if (htmlFile != null) {
        // The last round's page is worth more than one that says "running".
        reports.apply(
            terms.first()
                ? WriteHtml.start(htmlFile, !runner.waits())
                : WriteHtml.to(htmlFile, !runner.waits()));
      }
      if (!runner.waits()) {
        pipeline.run();
        return new Ending(Status.RUNNING, null);
      }

      return ending(await(pipeline, runner, report), report);
    } finally {
      FileUtil.fullyDelete(scratch.toFile());
    }
  }

  private static void requireReport(Flag<?> flag, RunnerSetup runner, @Nullable String report) {
    if (!runner.waits()) {
      throw new Refusal(
          "%s needs the run's report, and this launcher does not wait for the job. Launch it so that it waits, or leave %<s out."
              .formatted(flag));
    }
    if (report == null) {
      throw new Refusal(
          "%s needs the run's report, which a cluster can hand over only as a file. Add --report, with a place that both the workers and this machine reach."
              .formatted(flag));
    }
  }

  /** The transform counts its time from when it is applied, and the user from the start. */
  private Compact inTimeLeft(Compact compact, RunnerSetup runner) {
    if (terms.deadline().isEmpty()) {
      return compact;
    }
    Duration left = Duration.between(Instant.now(), terms.deadline().get());
    if (runner.local() && runsOn("FlinkRunner")) {
      left = left.minus(FLINKS_ENDING);
    }
    return compact.withMaxDuration(left.isNegative() ? Duration.ZERO : left);
  }

  private boolean runsOn(String runner) {
    return options.getRunner().getSimpleName().equals(runner);
  }

  /** A local job sees the stop by itself, and ends with a report. A cluster must be told. */
  private PipelineResult await(Pipeline pipeline, RunnerSetup runner, @Nullable String report) {
    control.onStop(runner.cancel());
    try {
      PipelineResult result = pipeline.run();
      if (!runner.local()) {
        control.onStop(() -> Uncheck.run(() -> cancel(result)));
      }
      if (result.waitUntilFinish() == PipelineResult.State.CANCELLED) {
        throw new CancellationException();
      }
      return result;
    } catch (RuntimeException e) {
      List<String> causes =
          ExceptionUtils.getThrowableList(e).stream()
              .map(cause -> cause.getClass().getSimpleName())
              .toList();
      boolean cancelled =
          causes.contains("CancellationException") || causes.contains("JobCancellationException");
      // A launcher that has only lost sight of a cluster's job leaves the reports to that job.
      // Spark's driver is the launcher itself.
      boolean ended =
          cancelled
              || runner.local()
              || causes.contains("JobExecutionException")
              || runsOn("SparkRunner");
      String cause = cancelled ? "The job was cancelled." : HumanText.sentence(Failure.describe(e));
      if (cause.startsWith("Insufficient number of network buffers")) {
        cause =
            "Flink ran out of network buffers. Set taskmanager.network.sort-shuffle.min-buffers to"
                + " 32 on the TaskManagers, or give them more network memory.";
      }
      throw new Failure(ended ? endReports(report, FlagWording.of(cause)) : cause, e);
    }
  }

  private static void cancel(PipelineResult result) throws IOException {
    if (!result.getState().isTerminal()) {
      result.cancel();
    }
  }

  /**
   * No step is left to finish the reports, which would otherwise say "running" for ever. Returns
   * the cause, with the run's id if that is known.
   */
  private String endReports(@Nullable String location, String cause) {
    String message = cause;
    try {
      Report report = location == null ? running() : ReportJson.read(Stores.read(location));
      if (report.status() == Status.RUNNING) {
        if (!report.runId().isEmpty()) {
          message +=
              " Any snapshot that it had committed carries the run's id, " + report.runId() + ".";
        }
        report =
            RunReport.empty(report.runId(), Status.FAILED, report.startedAt(), List.of(message));
        if (location != null) {
          Stores.overwrite(location, ReportJson.write(report));
        }
      }
      if (htmlFile != null) {
        Stores.overwrite(htmlFile, HtmlReport.render(report));
      }
    } catch (IOException e) {
      LoggerFactory.getLogger(Launcher.class).warn("Cannot end the reports", e);
    }
    return message;
  }

  /** Finds out that the report cannot be written now, and not after the commit. */
  private static void startReport(String location) {
    try {
      Stores.overwrite(location, ReportJson.write(running()));
    } catch (IOException e) {
      throw new Refusal(
          "Cannot write the report %s: %s. Give --report another place."
              .formatted(location, Failure.describe(e)),
          e);
    }
  }

  private static Report running() {
    return RunReport.empty("", Status.RUNNING, Instant.now().toString(), List.of());
  }

  private static Ending ending(PipelineResult result, @Nullable String location)
      throws IOException {
    Report report = location == null ? null : ReportJson.read(Stores.read(location));
    if (location != null && report != null && report.status() != Status.RUNNING) {
      if (report.health()) {
        report = WorstFirst.of(report);
        Stores.overwrite(location, ReportJson.write(report));
      }
      return new Ending(report.status(), report);
    }
    MetricNameFilter names = MetricNameFilter.inNamespace(Compact.METRICS);
    MetricsFilter own = MetricsFilter.builder().addNameFilter(names).build();
    for (MetricResult<Long> counter : result.metrics().queryMetrics(own).getCounters()) {
      Optional<Status> status = Labels.find(Status.class, counter.getName().getName());
      if (status.isPresent() && counter.getAttempted() > 0) {
        return new Ending(status.get(), null);
      }
    }
    throw new Failure("The job ended as " + result.getState() + " without a report.");
  }
}
