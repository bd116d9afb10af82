package dev.screed.pipeline;

import dev.screed.config.TablePattern;
import dev.screed.engine.RunReport;
import dev.screed.error.Failure;
import dev.screed.pipeline.cli.Arguments;
import dev.screed.pipeline.cli.BeamFlags;
import dev.screed.pipeline.cli.Flag;
import dev.screed.pipeline.cli.Flags;
import dev.screed.pipeline.cli.TransformSetup;
import dev.screed.pipeline.console.Interrupts;
import dev.screed.pipeline.console.ProgressView;
import dev.screed.pipeline.console.RunPrinter;
import dev.screed.pipeline.metrics.MetricsFile;
import dev.screed.pipeline.startup.BareBeam;
import dev.screed.report.Report;
import dev.screed.report.Status;
import dev.screed.table.Refusal;
import dev.screed.table.TableRef;
import dev.screed.transforms.Compact;
import dev.screed.transforms.RunControl;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.beam.sdk.options.PipelineOptions;

/** Launches the job once, or under {@code --every} again and again, and tells of each ending. */
final class Rounds {
  private final Program program;
  private final Arguments args;
  private final Function<Compact, Compact> settings;
  private final Optional<MetricsFile> metrics;
  private final List<TableRef> tables;
  private final EarlierRounds earlier;
  private final Interrupts interrupts;
  private final RunPrinter printer;
  private final boolean repeated;

  Rounds(Program program, Arguments args) throws IOException {
    this.program = program;
    this.args = args;
    settings = TransformSetup.settings(args);
    if (!args.forBeam().isEmpty()) {
      // Each round parses them again. A mistake is found here, before a sample table is built.
      BeamFlags.parse(args.forBeam());
    }
    metrics = args.get(Flags.METRICS).map(MetricsFile::at);
    tables = program.tables(args);
    earlier = new EarlierRounds(tables);
    interrupts = new Interrupts(program.err());
    repeated = args.get(Flags.EVERY).isPresent();
    boolean many =
        tables.stream().distinct().count() > 1 || tables.stream().anyMatch(TablePattern::isGivenBy);
    printer =
        new RunPrinter(
            program.out(), program.err(), many, args.isOn(Flags.VERBOSE), args.isOn(Flags.QUIET));
  }

  /** Returns the exit code. */
  int run() {
    if (program.ownsProcess()) {
      interrupts.bind();
    }
    Duration age = ageOfProcess();
    for (long number = 1; ; number++) {
      long began = System.nanoTime();
      Instant start = Instant.now().minus(number == 1 ? age : Duration.ZERO);
      int exitCode;
      try {
        exitCode = round(number, start);
      } catch (IOException | RuntimeException | LinkageError | OutOfMemoryError e) {
        Status status = program.explain(e);
        record(RunReport.empty("", status, start.toString(), List.of()), start);
        if (number == 1 && e instanceof Refusal) {
          return status.exitCode();
        }
        exitCode = status.exitCode();
      }
      if (!repeated) {
        return exitCode;
      }
      if (interrupts.stoppedARun()) {
        return Status.FAILED.exitCode();
      }
      Duration every = args.get(Flags.EVERY).orElseThrow();
      if (interrupts.comesWithin(every.minusNanos(System.nanoTime() - began))) {
        return 0;
      }
    }
  }

  private int round(long number, Instant start) throws IOException {
    Launcher.Ending ending = launch(number == 1, start);
    Report report = ending.report();
    if (ending.status() == Status.RUNNING) {
      printer.say(
          "Submitted. The job commits and writes its report by itself, and fails if any group"
              + " fails.");
      return 0;
    }
    boolean recorded = report == null || record(report, start);
    if (report == null) {
      printer.endedAs(ending.status());
    } else if (repeated) {
      earlier.add(report);
      printer.printRound(number, start, report);
    } else {
      printer.print(report);
    }
    args.get(Flags.HTML_REPORT)
        .filter(page -> number == 1 && ending.status() != Status.REFUSED)
        .ifPresent(page -> printer.say("The HTML report is " + page));
    return (recorded ? ending.status() : Status.FAILED).exitCode();
  }

  private Launcher.Ending launch(boolean first, Instant start) throws IOException {
    boolean bare = program.ownsProcess() && args.forBeam().isEmpty();
    PipelineOptions options = bare ? BareBeam.defaultOptions() : BeamFlags.parse(args.forBeam());
    Optional<Flag<?>> needsReport =
        Stream.<Flag<?>>of(Flags.EVERY, Flags.METRICS, Flags.HEALTH)
            .filter(
                flag -> args.get(flag).filter(value -> !Boolean.FALSE.equals(value)).isPresent())
            .findFirst();
    Launcher.Terms terms =
        new Launcher.Terms(first, args.get(Flags.MAX_DURATION).map(start::plus), needsReport);
    String reportFile = args.get(Flags.REPORT).orElse(null);
    String htmlFile = args.get(Flags.HTML_REPORT).orElse(null);
    try (RunControl control = RunControl.open();
        ProgressView view = new ProgressView(program.err(), args.isOn(Flags.VERBOSE))) {
      if (!args.isOn(Flags.QUIET)) {
        view.follow(control);
      }
      interrupts.guard(control);
      return new Launcher(options, reportFile, htmlFile, control, terms)
          .run(
              tables,
              settings.andThen(run -> repeated ? run.withEarlierRounds(earlier.rows()) : run));
    } finally {
      interrupts.release();
    }
  }

  /** Returns false if the metrics could not be written. */
  private boolean record(Report report, Instant start) {
    try {
      metrics.ifPresent(file -> file.write(tables, report, start));
      return true;
    } catch (Failure e) {
      program.err().error(Failure.describe(e));
      return false;
    }
  }

  /** Asked only where it counts, since the JVM's management classes are slow to load. */
  private Duration ageOfProcess() {
    boolean counts = args.get(Flags.MAX_DURATION).isPresent() || metrics.isPresent();
    return counts && program.ownsProcess()
        ? Duration.ofMillis(ManagementFactory.getRuntimeMXBean().getUptime())
        : Duration.ZERO;
  }
}
