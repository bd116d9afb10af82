package dev.screed.runners.spark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.screed.engine.ReportJson;
import dev.screed.pipeline.demo.DemoTable;
import dev.screed.report.Report;
import dev.screed.report.Status;
import dev.screed.runners.RunnerSetup;
import dev.screed.table.Refusal;
import dev.screed.transforms.Compact;
import dev.screed.transforms.ShardPlacement;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import org.apache.beam.runners.core.metrics.MetricsContainerStepMap;
import org.apache.beam.runners.spark.SparkContextOptions;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.options.PipelineOptions;
import org.apache.beam.sdk.options.PipelineOptionsFactory;
import org.apache.beam.sdk.transforms.Create;
import org.apache.beam.sdk.transforms.GroupByKey;
import org.apache.beam.sdk.transforms.MapElements;
import org.apache.beam.sdk.values.KV;
import org.apache.beam.sdk.values.TypeDescriptors;
import org.apache.commons.lang3.reflect.FieldUtils;
import org.apache.spark.SparkContext;
import org.apache.spark.scheduler.SparkListener;
import org.apache.spark.scheduler.SparkListenerTaskEnd;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import scala.collection.JavaConverters;

/** Runs on a Spark in this JVM. */
class SparkRunTest {
  private static final Map<Integer, String> SLOT_OF_SHARD = new ConcurrentHashMap<>();

  @TempDir Path folder;
  private PipelineOptions options;

  @AfterEach
  void stopSpark() {
    System.clearProperty("spark.default.parallelism");
    System.clearProperty("spark.master");
    if (options.as(SparkContextOptions.class).getUsesProvidedSparkContext()) {
      context().stop();
    }
  }

  @Test
  void noStepRunsTwiceAndEachShardHasATask() throws Exception {
    RunnerSetup runner = prepare("--runner=spark", "--sparkMaster=local[3]");
    StepLog steps = new StepLog();
    context().addSparkListener(steps);
    Path file = folder.resolve("report.json");
    Pipeline pipeline = Pipeline.create(options);
    pipeline.apply(
        Compact.tables(DemoTable.ICEBERG.build(folder))
            .withShards(runner.slots())
            .withPlacement(runner.placement())
            .withPartialProgress(true)
            .withMaxCommits(2)
            .withMaintain(true)
            .withReport(file.toString()));

    pipeline.run().waitUntilFinish();
    context().listenerBus().waitUntilEmpty();

    Report report = ReportJson.read(Files.readAllBytes(file));
    assertThat(report.status()).isEqualTo(Status.COMPACTED);
    assertThat(report.totals().filesRemoved()).isEqualTo(48);
    assertThat(report.shards())
        .hasSize(3)
        .allMatch(shard -> shard.worker().endsWith("/task-" + shard.shard()));
    assertThat(steps.ran).doesNotHaveDuplicates();
    for (String step : List.of("Open/", "Rewrite2/", "Commit2/", "Tidy/", "Orphans/", "Report")) {
      assertThat(steps.ran).anyMatch(ran -> ran.contains(step));
    }
  }

  @Test
  void shardsHaveTasksOfTheirOwnAlsoWhereTheirKeysTakeTwoBytes() throws Exception {
    int slots = 140;
    System.setProperty("spark.default.parallelism", Integer.toString(slots));
    ShardPlacement placement = prepare("--runner=SparkRunner").placement();
    Pipeline pipeline = Pipeline.create(options);
    pipeline
        .apply(
            Create.of(
                IntStream.range(0, slots)
                    .mapToObj(shard -> KV.of(placement.keyOf(shard), shard))
                    .toList()))
        .apply(GroupByKey.create())
        .apply(
            MapElements.into(TypeDescriptors.integers())
                .via(
                    (KV<Integer, Iterable<Integer>> shards) -> {
                      shards
                          .getValue()
                          .forEach(one -> SLOT_OF_SHARD.put(one, placement.currentSlot()));
                      return shards.getKey();
                    }));

    pipeline.run().waitUntilFinish();

    assertThat(SLOT_OF_SHARD)
        .hasSize(slots)
        .allSatisfy((shard, slot) -> assertThat(slot).isEqualTo("task-" + shard));
  }

  @Test
  void resultThatIsLostFailsTheRunAndIsNotComputedAgain() throws Exception {
    prepare("--runner=spark");
    var spark = options.as(SparkContextOptions.class).getProvidedSparkContext();
    var times = spark.parallelize(List.of(1, 2), 2).map(one -> System.nanoTime()).cache();
    List<Long> first = new ArrayList<>(times.map(time -> time).collect());
    assertThat(times.map(time -> time).collect()).isEqualTo(first);

    context().env().blockManager().master().removeRdd(times.id(), true);

    assertThatThrownBy(() -> times.map(time -> time).collect())
        .hasMessageStartingWith("Spark lost every executor that had a copy");
  }

  @Test
  void clusterIsReachedOnlyThroughSparkSubmit() {
    assertThatThrownBy(() -> prepare("--runner=spark", "--sparkMaster=spark://127.0.0.1:1"))
        .isInstanceOf(Refusal.class)
        .hasMessageContaining("give screed-spark.jar to spark-submit");
  }

  @Test
  void submittedProgramOfSomeoneElsesIsRefused() {
    System.setProperty("spark.master", "local[2]");

    assertThatThrownBy(() -> prepare("--runner=spark"))
        .isInstanceOf(Refusal.class)
        .hasMessageContaining("Submit that jar");
  }

  @Test
  void beamsOtherSparkRunnerIsRefused() {
    assertThatThrownBy(() -> prepare("--runner=SparkStructuredStreamingRunner"))
        .isInstanceOf(Refusal.class)
        .hasMessageContaining("Give --runner=spark");
  }

  private RunnerSetup prepare(String... flags) throws Exception {
    options = PipelineOptionsFactory.fromArgs(flags).create();
    return RunnerSetup.prepare(options, folder);
  }

  private SparkContext context() {
    return options.as(SparkContextOptions.class).getProvidedSparkContext().sc();
  }

  /** Beam opens a container of metrics for each step that a task runs, and has no list of them. */
  private static final class StepLog extends SparkListener {
    final List<String> ran = new CopyOnWriteArrayList<>();

    @Override
    public void onTaskEnd(SparkListenerTaskEnd end) {
      for (var counted : JavaConverters.seqAsJavaList(end.taskInfo().accumulables())) {
        if (counted.update().get() instanceof MetricsContainerStepMap metrics) {
          stepsOf(metrics)
              .forEach(step -> ran.add(step + " in task " + end.taskInfo().partitionId()));
        }
      }
    }

    private static Iterable<?> stepsOf(MetricsContainerStepMap metrics) {
      try {
        return ((Map<?, ?>) FieldUtils.readField(metrics, "metricsContainers", true)).keySet();
      } catch (IllegalAccessException e) {
        throw new IllegalStateException(e);
      }
    }
  }
}
