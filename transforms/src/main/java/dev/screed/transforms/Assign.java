package dev.screed.transforms;

import dev.screed.plan.Plan;
import dev.screed.table.Piece;
import java.util.stream.IntStream;
import org.apache.beam.sdk.transforms.DoFn;
import org.apache.beam.sdk.transforms.PTransform;
import org.apache.beam.sdk.transforms.ParDo;
import org.apache.beam.sdk.values.KV;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.PCollectionView;

/** Cuts each group into the pieces that the plan gives it, keyed for their shards. */
final class Assign
    extends PTransform<PCollection<KV<Integer, SelectedGroup>>, PCollection<KV<Integer, Piece>>> {
  private static final long serialVersionUID = 1L;

  private final Run run;
  private final PCollectionView<Plan> plan;

  Assign(Run run, PCollectionView<Plan> plan) {
    this.run = run;
    this.plan = plan;
  }

  @Override
  public PCollection<KV<Integer, Piece>> expand(PCollection<KV<Integer, SelectedGroup>> groups) {
    int[] keys = IntStream.range(0, run.shards()).map(run.placement()::keyOf).toArray();
    return groups
        .apply("Cut", ParDo.of(new AssignFn(keys, plan)).withSideInputs(plan))
        .setCoder(RecordCoder.byNumber(Piece.class));
  }

  static final class AssignFn extends DoFn<KV<Integer, SelectedGroup>, KV<Integer, Piece>> {
    private static final long serialVersionUID = 1L;

    private final int[] keys;
    private final PCollectionView<Plan> plan;

    AssignFn(int[] keys, PCollectionView<Plan> plan) {
      this.keys = keys;
      this.plan = plan;
    }

    @ProcessElement
    public void process(ProcessContext context) {
      SelectedGroup selected = context.element().getValue();
      for (Piece piece : context.sideInput(plan).pieces(selected.group(), selected.selection())) {
        context.output(KV.of(keys[piece.shard()], piece));
      }
    }
  }
}
