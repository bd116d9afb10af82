package dev.screed.transforms;

import dev.screed.plan.Selector;
import dev.screed.table.Group;
import dev.screed.table.Layout;
import dev.screed.table.LiveFile;
import dev.screed.table.Policy;
import dev.screed.table.Selection;
import dev.screed.table.Settings;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.beam.sdk.transforms.DoFn;
import org.apache.beam.sdk.transforms.PTransform;
import org.apache.beam.sdk.transforms.ParDo;
import org.apache.beam.sdk.values.KV;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.PCollectionTuple;
import org.apache.beam.sdk.values.PCollectionView;
import org.apache.beam.sdk.values.TupleTag;
import org.apache.beam.sdk.values.TupleTagList;
import org.jspecify.annotations.Nullable;

/** Turns each group's files into tasks, or into a reason for leaving it alone. */
final class Select
    extends PTransform<PCollection<KV<Group, Iterable<Expand.FileBatch>>>, PCollectionTuple> {
  private static final long serialVersionUID = 1L;

  static final TupleTag<SelectedGroup> GROUPS = new TupleTag<>("groups");
  static final TupleTag<KV<Integer, Survey>> SURVEYS = new TupleTag<>("surveys");

  private final Run run;
  private final PCollectionView<Iterable<OpenTable>> tables;

  Select(Run run, PCollectionView<Iterable<OpenTable>> tables) {
    this.run = run;
    this.tables = tables;
  }

  @Override
  public PCollectionTuple expand(PCollection<KV<Group, Iterable<Expand.FileBatch>>> groups) {
    PCollectionTuple selected =
        groups.apply(
            "Choose",
            ParDo.of(new SelectFn(run.settings(), tables))
                .withSideInputs(tables)
                .withOutputTags(GROUPS, TupleTagList.of(SURVEYS)));
    selected.get(GROUPS).setCoder(RecordCoder.of(SelectedGroup.class));
    selected.get(SURVEYS).setCoder(RecordCoder.byNumber(Survey.class));
    return selected;
  }

  static final class SelectFn extends DoFn<KV<Group, Iterable<Expand.FileBatch>>, SelectedGroup> {
    private static final long serialVersionUID = 1L;

    private final Settings settings;
    private final PCollectionView<Iterable<OpenTable>> tables;
    private transient @Nullable Sessions sessions;

    SelectFn(Settings settings, PCollectionView<Iterable<OpenTable>> tables) {
      this.settings = settings;
      this.tables = tables;
    }

    @ProcessElement
    public void process(ProcessContext context) {
      Group group = context.element().getKey();
      OpenTable table = OpenTable.find(context.sideInput(tables), group.table());
      if (table.usable().isEmpty()) {
        return;
      }
      List<LiveFile> files = new ArrayList<>();
      context.element().getValue().forEach(batch -> files.addAll(batch.files()));
      files.sort(LiveFile.OLDEST_FIRST);
      Survey survey =
          Problem.guard(
              () -> {
                Selection selection = select(table, group, files);
                if (!selection.tasks().isEmpty()) {
                  context.output(new SelectedGroup(group, selection));
                }
                return Survey.of(files, selection);
              },
              problem ->
                  new Survey(
                      Survey.count(files),
                      Map.of(),
                      "Cannot plan " + group.partition() + ": " + problem.message()));
      context.output(SURVEYS, KV.of(group.table(), survey));
    }

    private Selection select(OpenTable table, Group group, List<LiveFile> files)
        throws IOException {
      if (group.layout() != Layout.SORTED_RUNS) {
        Policy policy = table.usable().orElseThrow().policy();
        return new Selector(policy, settings.mode(), settings.deleteFileThreshold())
            .select(group, files);
      }
      if (sessions == null) {
        sessions = new Sessions(settings);
      }
      return sessions.of(table).pick(group, files);
    }

    @Teardown
    public void close() {
      if (sessions != null) {
        sessions.close();
      }
    }
  }
}
