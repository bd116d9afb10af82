package dev.screed.runners.dataflow;

import static java.util.Objects.requireNonNullElse;

import dev.screed.runners.RunnerSetup;
import dev.screed.runners.RunnerSupport;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.beam.runners.dataflow.DataflowRunner;
import org.apache.beam.runners.dataflow.options.DataflowPipelineOptions;
import org.apache.beam.runners.dataflow.options.DataflowPipelineWorkerPoolOptions.AutoscalingAlgorithmType;
import org.apache.beam.sdk.options.PipelineOptions;

/** Gives each core of a fixed pool one shard, since the autoscaler would see only metadata. */
public final class DataflowSetup implements RunnerSupport {
  private static final int DEFAULT_WORKERS = 3;

  /** As in n2-standard-8, n2-custom-8-32768 or c3d-highcpu-16-lssd. */
  private static final Pattern CORES = Pattern.compile("-(\\d{1,3})(-|$)");

  @Override
  public Optional<RunnerSetup> prepare(PipelineOptions given) {
    if (given.getRunner() != DataflowRunner.class) {
      return Optional.empty();
    }
    DataflowPipelineOptions options = given.as(DataflowPipelineOptions.class);
    if (options.getNumWorkers() < 1) {
      options.setNumWorkers(
          options.getMaxNumWorkers() < 1 ? DEFAULT_WORKERS : options.getMaxNumWorkers());
    }
    if (options.getAutoscalingAlgorithm() == null) {
      options.setAutoscalingAlgorithm(AutoscalingAlgorithmType.NONE);
    }
    Matcher cores = CORES.matcher(requireNonNullElse(options.getWorkerMachineType(), ""));
    int slots = options.getNumWorkers() * (cores.find() ? Integer.parseInt(cores.group(1)) : 1);
    // A template's launcher only writes the job file, and must then exit.
    boolean waits = options.getTemplateLocation() == null;
    return Optional.of(new RunnerSetup(slots, shard -> shard, false, waits, () -> {}));
  }
}
