package dev.screed.transforms;

import dev.screed.plan.Budget;
import dev.screed.plan.DistributionChoice;
import dev.screed.plan.GroupWeight;
import dev.screed.plan.Plan;
import dev.screed.plan.Planner;
import dev.screed.table.Policy;
import java.util.ArrayList;
import java.util.List;
import org.apache.beam.sdk.metrics.Metrics;
import org.apache.beam.sdk.options.StreamingOptions;
import org.apache.beam.sdk.transforms.DoFn;
import org.apache.beam.sdk.transforms.PTransform;
import org.apache.beam.sdk.transforms.ParDo;
import org.apache.beam.sdk.transforms.View;
import org.apache.beam.sdk.values.KV;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.PCollectionView;

/** Makes one plan for all tables, also when there is nothing to do. */
final class MakePlan
    extends PTransform<
        PCollection<KV<Integer, List<Packed<GroupWeight>>>>,
        PCollectionView<Iterable<Packed<Plan>>>> {
  private static final long serialVersionUID = 1L;

  private final Run run;
  private final transient PCollection<byte[]> start;
  private final PCollectionView<Iterable<OpenTable>> tables;

  MakePlan(Run run, PCollection<byte[]> start, PCollectionView<Iterable<OpenTable>> tables) {
    this.run = run;
    this.start = start;
    this.tables = tables;
  }

  @Override
  public PCollectionView<Iterable<Packed<Plan>>> expand(
      PCollection<KV<Integer, List<Packed<GroupWeight>>>> weighed) {
    PCollectionView<Iterable<KV<Integer, List<Packed<GroupWeight>>>>> weights =
        weighed.apply("Weights", View.asIterable());
    boolean streaming = start.getPipeline().getOptions().as(StreamingOptions.class).isStreaming();
    return start
        .apply(
            "Pack",
            ParDo.of(new PlanFn(run, streaming, tables, weights)).withSideInputs(tables, weights))
        .setCoder(Packed.coder(Plan.class))
        // A singleton view would add a combine to the graph, and each step lengthens the start.
        .apply("Share", View.asIterable());
  }

  static final class PlanFn extends DoFn<byte[], Packed<Plan>> {
    private static final long serialVersionUID = 1L;

    private final Run run;
    private final boolean streaming;
    private final PCollectionView<Iterable<OpenTable>> tables;
    private final PCollectionView<Iterable<KV<Integer, List<Packed<GroupWeight>>>>> weights;

    PlanFn(
        Run run,
        boolean streaming,
        PCollectionView<Iterable<OpenTable>> tables,
        PCollectionView<Iterable<KV<Integer, List<Packed<GroupWeight>>>>> weights) {
      this.run = run;
      this.streaming = streaming;
      this.tables = tables;
      this.weights = weights;
    }

    @ProcessElement
    public void process(ProcessContext context) {
      List<Policy> policies = new ArrayList<>();
      context
          .sideInput(tables)
          .forEach(table -> table.usable().ifPresent(pinned -> policies.add(pinned.policy())));
      List<GroupWeight> groups = new ArrayList<>();
      context
          .sideInput(weights)
          .forEach(table -> table.getValue().forEach(group -> groups.add(group.unpack())));
      Plan plan =
          Planner.plan(
              Budget.spend(groups, run.settings().maxRewriteBytes()),
              run.shards(),
              run.waves(),
              DistributionChoice.of(run.settings(), policies, streaming));
      run.control().planned(plan.inputBytes());
      Metrics.counter(Compact.METRICS, "bytesPlanned")
          .inc(plan.inputBytes().stream().mapToLong(Long::longValue).sum());
      context.output(Packed.of(Plan.class, plan));
    }
  }
}
