package dev.screed.transforms;

import dev.screed.plan.Selector;
import dev.screed.table.Failure;
import dev.screed.table.Group;
import dev.screed.table.Layout;
import dev.screed.table.LiveFile;
import dev.screed.table.Policy;
import dev.screed.table.Selection;
import dev.screed.table.Settings;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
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

/** Turns each group's files into tasks, keyed by table, or into a reason for leaving it alone. */
final class Select
    extends PTransform<PCollection<KV<Integer, Iterable<Expand.FileBatch>>>, PCollectionTuple> {
  private static final long serialVersionUID = 1L;

  static final TupleTag<KV<Integer, SelectedGroup>> GROUPS = new TupleTag<>("groups");
  static final TupleTag<KV<Integer, Survey>> SURVEYS = new TupleTag<>("surveys");

  private final Run run;
  private final PCollectionView<Iterable<OpenTable>> tables;

  Select(Run run, PCollectionView<Iterable<OpenTable>> tables) {
    this.run = run;
    this.tables = tables;
  }

  @Override
  public PCollectionTuple expand(PCollection<KV<Integer, Iterable<Expand.FileBatch>>> groups) {
    PCollectionTuple selected =
        groups.apply(
            "Choose",
            ParDo.of(new SelectFn(run.settings(), tables))
                .withSideInputs(tables)
                .withOutputTags(GROUPS, TupleTagList.of(SURVEYS)));
    selected.get(GROUPS).setCoder(RecordCoder.byNumber(SelectedGroup.class));
    selected.get(SURVEYS).setCoder(RecordCoder.byNumber(Survey.class));
    return selected;
  }

  static final class SelectFn
      extends DoFn<KV<Integer, Iterable<Expand.FileBatch>>, KV<Integer, SelectedGroup>> {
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
      Map<Group, List<LiveFile>> groups = new HashMap<>();
      for (Expand.FileBatch batch : context.element().getValue()) {
        groups.computeIfAbsent(batch.group(), group -> new ArrayList<>()).addAll(batch.files());
      }
      OpenTable table =
          OpenTable.find(context.sideInput(tables), groups.keySet().iterator().next().table());
      if (table.usable().isPresent()) {
        List<Survey> surveys = new ArrayList<>();
        groups.forEach((group, files) -> surveys.add(survey(table, group, files, context)));
        context.output(SURVEYS, KV.of(table.index(), Survey.sum(surveys)));
      }
    }

    private Survey survey(
        OpenTable table, Group group, List<LiveFile> files, ProcessContext context) {
      files.sort(LiveFile.OLDEST_FIRST);
      return Problem.guard(
          () -> {
            Selection selection = select(table, group, files);
            if (!selection.tasks().isEmpty()) {
              checkListedOnce(files);
              context.output(KV.of(table.index(), new SelectedGroup(group, selection)));
            }
            return Survey.of(files, selection);
          },
          problem ->
              new Survey(
                  Survey.count(files),
                  Map.of(),
                  "Cannot plan " + group.label() + ": " + problem.message()));
    }

    /** A commit removes files by location, so it would take the entry that was not read as well. */
    private static void checkListedOnce(List<LiveFile> files) {
      Set<String> locations = new HashSet<>();
      for (LiveFile file : files) {
        if (!locations.add(file.location())) {
          throw new Failure(
              "the table lists "
                  + file.location()
                  + " twice. Rewrite that partition with an engine first.");
        }
      }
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
