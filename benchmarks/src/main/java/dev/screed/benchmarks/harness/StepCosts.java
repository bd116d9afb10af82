package dev.screed.benchmarks.harness;

import static java.util.Objects.requireNonNullElse;

import dev.screed.engine.ReportJson;
import dev.screed.report.Report;
import dev.screed.runners.RunnerSetup;
import dev.screed.table.TableRef;
import dev.screed.transforms.Compact;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadInfo;
import java.lang.management.ThreadMXBean;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.options.PipelineOptions;
import org.apache.beam.sdk.options.PipelineOptionsFactory;
import org.apache.hadoop.fs.FileUtil;

/** Runs the pipeline on embedded Flink, and tells each step's cost from the threads that ran it. */
public final class StepCosts {
  /** The steps in the pipeline's order, by what Flink calls their tasks. */
  public enum Step {
    OPEN(true, "Start|Open/|Expand/List"),
    LIST(false, "Expand/"),
    SELECT(false, "ByGroup|Select/"),
    WEIGH(false, "Weigh/"),
    PLAN(true, "MakePlan/"),
    ASSIGN(false, "Assign/|Preview/"),
    REWRITE(false, "Replace/(ByShard|Rewrite)"),
    COMMIT(true, "Replace/"),
    TIDY(true, "Tidy/"),
    REPORT(true, "Summarize/");

    public final boolean onOneWorker;
    private final Pattern names;

    Step(boolean onOneWorker, String names) {
      this.onOneWorker = onOneWorker;
      this.names = Pattern.compile(names);
    }

    /** A chain of operators counts as its first step, and a task that only hands on as none. */
    static Optional<Step> of(String thread) {
      return Stream.of(values()).filter(step -> step.names.matcher(thread).find()).findFirst();
    }
  }

  /**
   * What one run cost.
   *
   * @param cpuSeconds by step. Iceberg's own threads count for the step that set them to work.
   * @param wallSeconds for how long each step had a task at work
   */
  public record Measured(
      Report report, double seconds, Map<Step, Double> cpuSeconds, Map<Step, Double> wallSeconds) {
    public double cpuOf(Step step) {
      return cpuSeconds.getOrDefault(step, 0.0);
    }

    public double wallOf(Step step) {
      return wallSeconds.getOrDefault(step, 0.0);
    }

    public double allCpu() {
      return cpuSeconds.values().stream().mapToDouble(Double::doubleValue).sum();
    }
  }

  private static final long LOOK_MILLIS = 20;

  private final ThreadMXBean threads = ManagementFactory.getThreadMXBean();
  private final Map<Long, Long> usedNanos = new HashMap<>();
  private final Map<Step, Double> cpu = new EnumMap<>(Step.class);
  private final Map<Step, Double> wall = new EnumMap<>(Step.class);
  private long lastLook = System.nanoTime();

  private StepCosts() {}

  public static Measured run(TableRef table, UnaryOperator<Compact> settings) throws Exception {
    Path scratch = Files.createTempDirectory("screed-benchmark-");
    ScheduledExecutorService watcher = Executors.newSingleThreadScheduledExecutor();
    try (Checkpoint unused = new Checkpoint(table)) {
      Path report = scratch.resolve("report.json");
      long start = System.nanoTime();
      PipelineOptions options = PipelineOptionsFactory.fromArgs("--runner=FlinkRunner").create();
      RunnerSetup runner = RunnerSetup.prepare(options, scratch);
      Pipeline pipeline = Pipeline.create(options);
      pipeline.apply(
          settings
              .apply(
                  Compact.tables(table)
                      .withShards(runner.slots())
                      .withPlacement(runner.placement()))
              .withReport(report.toString()));
      StepCosts costs = new StepCosts();
      Future<?> watching =
          watcher.scheduleWithFixedDelay(costs::look, 0, LOOK_MILLIS, TimeUnit.MILLISECONDS);
      pipeline.run().waitUntilFinish();
      double seconds = (System.nanoTime() - start) / 1e9;
      watching.cancel(false);
      watcher.submit(costs::look).get();
      return new Measured(
          ReportJson.read(Files.readAllBytes(report)), seconds, costs.cpu, costs.wall);
    } finally {
      watcher.shutdownNow();
      FileUtil.fullyDelete(scratch.toFile());
    }
  }

  private void look() {
    Set<Step> running = EnumSet.noneOf(Step.class);
    double libraries = 0;
    for (ThreadInfo thread : threads.getThreadInfo(threads.getAllThreadIds())) {
      long now = thread == null ? -1 : threads.getThreadCpuTime(thread.getThreadId());
      if (thread == null || now < 0) {
        continue;
      }
      double used = (now - requireNonNullElse(usedNanos.put(thread.getThreadId(), now), 0L)) / 1e9;
      Optional<Step> step = Step.of(thread.getThreadName());
      step.ifPresent(own -> cpu.merge(own, used, Double::sum));
      step.ifPresent(running::add);
      libraries += thread.getThreadName().startsWith("iceberg-") ? used : 0;
    }
    long now = System.nanoTime();
    for (Step step : running) {
      cpu.merge(step, libraries / running.size(), Double::sum);
      wall.merge(step, (now - lastLook) / 1e9, Double::sum);
    }
    lastLook = now;
  }
}
