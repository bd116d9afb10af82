package dev.screed.pipeline;

import static org.assertj.core.api.Assertions.assertThat;

import dev.screed.engine.ReportJson;
import dev.screed.pipeline.demo.DemoTable;
import dev.screed.report.Report;
import dev.screed.report.Status;
import dev.screed.runners.RunnerSetup;
import dev.screed.table.TableRef;
import dev.screed.transforms.Compact;
import dev.screed.transforms.ShardPlacement;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.coders.Coder;
import org.apache.beam.sdk.coders.CustomCoder;
import org.apache.beam.sdk.coders.IterableCoder;
import org.apache.beam.sdk.coders.KvCoder;
import org.apache.beam.sdk.options.PipelineOptions;
import org.apache.beam.sdk.options.PipelineOptionsFactory;
import org.apache.beam.sdk.runners.TransformHierarchy;
import org.apache.beam.sdk.transforms.Flatten;
import org.apache.beam.sdk.transforms.GroupByKey;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.PValue;
import org.apache.commons.lang3.reflect.FieldUtils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Bundles that fail on Flink, with Screed's own settings for it. */
class FlinkRetryTest {
  private static final Set<String> FAILED = ConcurrentHashMap.newKeySet();
  private static final Map<String, Integer> ATTEMPTS = new ConcurrentHashMap<>();
  private static final List<String> STEPS =
      List.of(
          "Expand/List",
          "Expand/Shares",
          "Select/Choose",
          "MakePlan/Share",
          "Assign/Cut",
          "Rewrite/Write",
          "Commit/Replace",
          "Tidy/Housekeep");

  @TempDir Path folder;

  @Test
  void everyStepMayFailOnceAndOnlyItsOwnBundleIsDoneAgain() throws Exception {
    TableRef table = DemoTable.ICEBERG.build(folder);
    List<String> before = IcebergRows.of(table.name());
    Path data = Path.of(table.name(), "data");
    int filesBefore = Processes.files(data).size();
    Path reportFile = folder.resolve("report.json");
    PipelineOptions options =
        PipelineOptionsFactory.fromArgs("--runner=FlinkRunner", "--parallelism=2").create();
    RunnerSetup runner =
        RunnerSetup.prepare(options, Files.createDirectory(folder.resolve("scratch")));
    Pipeline pipeline = Pipeline.create(options);
    pipeline.apply(
        Compact.tables(table)
            .withShards(2)
            .withPlacement(new Counted(runner.placement()))
            .withReport(reportFile.toString()));
    sabotage(pipeline);

    pipeline.run().waitUntilFinish();

    Report report = ReportJson.read(Files.readAllBytes(reportFile));
    assertThat(FAILED).containsExactlyInAnyOrderElementsOf(STEPS);
    assertThat(report.status()).isEqualTo(Status.COMPACTED);
    assertThat(ATTEMPTS.values()).as("attempts at each shard").containsExactlyInAnyOrder(1, 2);
    assertThat(IcebergRows.of(table.name())).isEqualTo(before);
    assertThat(IcebergRows.load(table.name()).snapshots()).hasSize(2);
    assertThat(Processes.files(data)).hasSize(filesBefore + (int) report.totals().filesAdded());
  }

  /** A step's output is encoded inside its own bundle, after its work is done. */
  private static void sabotage(Pipeline pipeline) {
    pipeline.traverseTopologically(
        new Pipeline.PipelineVisitor.Defaults() {
          @Override
          public void visitPrimitiveTransform(TransformHierarchy.Node node) {
            // Flink unites only collections whose coders are equal.
            if (node.getTransform() instanceof Flatten.PCollections<?>) {
              Stream.concat(node.getInputs().values().stream(), node.getOutputs().values().stream())
                  .filter(
                      one ->
                          !(((KvCoder<?, ?>) one.getCoder()).getValueCoder()
                              instanceof FailsOnce<?>))
                  .forEach(one -> failOnce(one, "no step"));
            }
            // Beam checks that a shuffle's coders agree.
            if (node.getTransform() instanceof GroupByKey<?, ?>
                && node.getInputs().values().iterator().next().getCoder()
                    instanceof KvCoder<?, ?> pair) {
              setCoder(
                  node.getOutputs().values().iterator().next(),
                  KvCoder.of(pair.getKeyCoder(), IterableCoder.of(pair.getValueCoder())));
            }
          }

          @Override
          public void visitValue(PValue value, TransformHierarchy.Node producer) {
            STEPS.stream()
                .filter(producer.getFullName()::contains)
                .filter(step -> !(producer.getTransform() instanceof GroupByKey<?, ?>))
                .forEach(step -> failOnce((PCollection<?>) value, step));
          }
        });
  }

  private static void failOnce(PCollection<?> output, String step) {
    Coder<?> failing =
        output.getCoder() instanceof KvCoder<?, ?> pair
            ? KvCoder.of(pair.getKeyCoder(), new FailsOnce<>(pair.getValueCoder(), step))
            : new FailsOnce<>(output.getCoder(), step);
    setCoder(output, failing);
  }

  private static void setCoder(PCollection<?> output, Coder<?> coder) {
    try { // Beam lets no one set the coder of a collection that is in use.
      Object holder = FieldUtils.readField(output, "coderOrFailure", true);
      FieldUtils.writeField(holder, "coder", coder, true);
    } catch (IllegalAccessException e) {
      throw new AssertionError(e);
    }
  }

  private static final class FailsOnce<T> extends CustomCoder<T> {
    private static final long serialVersionUID = 1L;

    private final Coder<T> coder;
    private final String step;

    FailsOnce(Coder<T> coder, String step) {
      this.coder = coder;
      this.step = step;
    }

    @Override
    public void encode(T value, OutputStream out) throws IOException {
      if (STEPS.contains(step) && FAILED.add(step)) {
        throw new IOException("The worker fails in " + step);
      }
      coder.encode(value, out);
    }

    @Override
    public T decode(InputStream in) throws IOException {
      return coder.decode(in);
    }

    @Override
    public boolean equals(Object other) {
      return other instanceof FailsOnce<?> failing && coder.equals(failing.coder);
    }

    @Override
    public int hashCode() {
      return coder.hashCode();
    }
  }

  /** A writer asks for its slot's name once for each attempt at its shard. */
  private record Counted(ShardPlacement placement) implements ShardPlacement {
    @Override
    public int keyOf(int shard) {
      return placement.keyOf(shard);
    }

    @Override
    public String currentSlot() {
      ATTEMPTS.merge(placement.currentSlot(), 1, Integer::sum);
      return placement.currentSlot();
    }
  }
}
