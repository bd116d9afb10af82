package dev.screed.transforms;

import dev.screed.plan.TaskWeight;
import dev.screed.table.Group;
import dev.screed.table.Task;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.apache.beam.sdk.coders.Coder;
import org.apache.beam.sdk.coders.CoderRegistry;
import org.apache.beam.sdk.coders.ListCoder;
import org.apache.beam.sdk.transforms.Combine;
import org.apache.beam.sdk.transforms.DoFn;
import org.apache.beam.sdk.transforms.PTransform;
import org.apache.beam.sdk.transforms.ParDo;
import org.apache.beam.sdk.values.KV;
import org.apache.beam.sdk.values.PCollection;

/** Weighs each group, task by task. From here on the plan holds no files. */
final class Weigh
    extends PTransform<PCollection<SelectedGroup>, PCollection<KV<Group, List<TaskWeight>>>> {
  private static final long serialVersionUID = 1L;

  @Override
  public PCollection<KV<Group, List<TaskWeight>>> expand(PCollection<SelectedGroup> groups) {
    return groups
        .apply("Tasks", ParDo.of(new TasksFn()))
        .setCoder(RecordCoder.byGroup(TaskWeight.class))
        .apply("PerGroup", Combine.perKey(new InOrder()));
  }

  static final class TasksFn extends DoFn<SelectedGroup, KV<Group, TaskWeight>> {
    private static final long serialVersionUID = 1L;

    @ProcessElement
    public void process(ProcessContext context) {
      List<Task> tasks = context.element().selection().tasks();
      for (int index = 0; index < tasks.size(); index++) {
        context.output(KV.of(context.element().group(), TaskWeight.of(index, tasks.get(index))));
      }
    }
  }

  private static final class InOrder
      extends Combine.CombineFn<TaskWeight, List<TaskWeight>, List<TaskWeight>> {
    private static final long serialVersionUID = 1L;

    @Override
    public List<TaskWeight> createAccumulator() {
      return new ArrayList<>();
    }

    @Override
    public List<TaskWeight> addInput(List<TaskWeight> tasks, TaskWeight task) {
      tasks.add(task);
      return tasks;
    }

    @Override
    public List<TaskWeight> mergeAccumulators(Iterable<List<TaskWeight>> parts) {
      List<TaskWeight> merged = createAccumulator();
      parts.forEach(merged::addAll);
      return merged;
    }

    @Override
    public List<TaskWeight> extractOutput(List<TaskWeight> tasks) {
      return tasks.stream().sorted(Comparator.comparingInt(TaskWeight::index)).toList();
    }

    @Override
    public Coder<List<TaskWeight>> getAccumulatorCoder(
        CoderRegistry registry, Coder<TaskWeight> input) {
      return ListCoder.of(input);
    }

    @Override
    public Coder<List<TaskWeight>> getDefaultOutputCoder(
        CoderRegistry registry, Coder<TaskWeight> input) {
      return ListCoder.of(input);
    }
  }
}
