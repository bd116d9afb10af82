package dev.screed.transforms;

import dev.screed.plan.GroupWeight;
import java.util.ArrayList;
import java.util.List;
import org.apache.beam.sdk.coders.Coder;
import org.apache.beam.sdk.coders.CoderRegistry;
import org.apache.beam.sdk.coders.ListCoder;
import org.apache.beam.sdk.transforms.Combine;
import org.apache.beam.sdk.transforms.PTransform;
import org.apache.beam.sdk.values.KV;
import org.apache.beam.sdk.values.PCollection;

/** Weighs each group, task by task. From here on the plan holds no files. */
final class Weigh
    extends PTransform<
        PCollection<KV<Integer, SelectedGroup>>,
        PCollection<KV<Integer, List<Packed<GroupWeight>>>>> {
  private static final long serialVersionUID = 1L;

  @Override
  public PCollection<KV<Integer, List<Packed<GroupWeight>>>> expand(
      PCollection<KV<Integer, SelectedGroup>> groups) {
    return groups.apply("PerTable", Combine.perKey(new WeighFn()));
  }

  private static final class WeighFn
      extends Combine.CombineFn<
          SelectedGroup, List<Packed<GroupWeight>>, List<Packed<GroupWeight>>> {
    private static final long serialVersionUID = 1L;

    @Override
    public List<Packed<GroupWeight>> createAccumulator() {
      return new ArrayList<>();
    }

    @Override
    public List<Packed<GroupWeight>> addInput(
        List<Packed<GroupWeight>> weights, SelectedGroup selected) {
      weights.add(
          Packed.of(
              GroupWeight.class, GroupWeight.of(selected.group(), selected.selection().tasks())));
      return weights;
    }

    @Override
    public List<Packed<GroupWeight>> mergeAccumulators(Iterable<List<Packed<GroupWeight>>> parts) {
      List<Packed<GroupWeight>> merged = createAccumulator();
      parts.forEach(merged::addAll);
      return merged;
    }

    @Override
    public List<Packed<GroupWeight>> extractOutput(List<Packed<GroupWeight>> weights) {
      return weights;
    }

    @Override
    public Coder<List<Packed<GroupWeight>>> getAccumulatorCoder(
        CoderRegistry registry, Coder<SelectedGroup> input) {
      return ListCoder.of(Packed.coder(GroupWeight.class));
    }

    @Override
    public Coder<List<Packed<GroupWeight>>> getDefaultOutputCoder(
        CoderRegistry registry, Coder<SelectedGroup> input) {
      return getAccumulatorCoder(registry, input);
    }
  }
}
