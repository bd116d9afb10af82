package dev.screed.runners;

import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import org.apache.beam.runners.flink.FlinkPipelineOptions;
import org.apache.flink.streaming.api.environment.LocalStreamEnvironment;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/** Settings for Flink, embedded or on a cluster. */
final class FlinkSetup {
  private static final List<String> EVERYWHERE =
      List.of(
          // Otherwise Flink sees a few kilobytes of metadata and runs the rewrite on one slot.
          "execution.batch.adaptive.auto-parallelism.enabled: false");

  private static final List<String> EMBEDDED =
      List.of(
          "jobmanager.bind-host: 127.0.0.1",
          "taskmanager.bind-host: 127.0.0.1",
          "rest.bind-address: 127.0.0.1",
          "rest.address: 127.0.0.1",
          "taskmanager.memory.network.min: 128m",
          "taskmanager.memory.network.max: 128m",
          "taskmanager.memory.managed.size: 256m",
          "taskmanager.network.sort-shuffle.min-buffers: 32",
          "restart-strategy.type: fixed-delay",
          "restart-strategy.fixed-delay.attempts: 3",
          "restart-strategy.fixed-delay.delay: 1 s");

  private FlinkSetup() {}

  static RunnerSetup prepare(FlinkPipelineOptions options, java.nio.file.Path scratch)
      throws IOException {
    StreamExecutionEnvironment context = StreamExecutionEnvironment.getExecutionEnvironment();
    String master = options.getFlinkMaster();
    boolean embedded =
        master.equals("[local]")
            || (master.equals("[auto]") && context instanceof LocalStreamEnvironment);
    if (options.getParallelism() < 1) {
      options.setParallelism(
          embedded || context.getParallelism() < 1
              ? Runtime.getRuntime().availableProcessors()
              : context.getParallelism());
    }
    // Every shuffle is kept, so that a retry reruns only the step that failed.
    options.setExecutionModeForBatch("BATCH_FORCED");
    options.setFasterCopy(true);
    if (options.getFlinkConfDir() == null) {
      List<String> lines = new ArrayList<>(EVERYWHERE);
      if (embedded) {
        lines.addAll(EMBEDDED);
        // With no class path of its own a job gets the system class loader, which under Maven's
        // exec:java knows neither Flink nor Screed. Any entry makes it use the launcher's.
        lines.add(
            "pipeline.classpaths: ['" + scratch.toUri().toString().replace("'", "%27") + "']");
      }
      Files.write(scratch.resolve("config.yaml"), lines);
      options.setFlinkConfDir(scratch.toString());
    }
    if (embedded) {
      // Nothing is shipped, so the class path need not be scanned and packed.
      options.setFilesToStage(List.of());
    }
    return new RunnerSetup(
        options.getParallelism(),
        new FlinkPlacement(options.getParallelism()),
        embedded,
        options.getAttachedMode());
  }
}
