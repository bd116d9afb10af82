package dev.screed.transforms.steps;

import dev.screed.config.Settings;
import dev.screed.engine.GroupChoice;
import dev.screed.engine.RunContext;
import dev.screed.engine.RunPlanning;
import dev.screed.engine.RunTable;
import dev.screed.engine.ShardRun.Assignment;
import dev.screed.engine.TableFinding;
import dev.screed.engine.TableListing;
import dev.screed.engine.TableOpening;
import dev.screed.engine.TableSessions;
import dev.screed.model.FileBatch;
import dev.screed.model.Piece;
import dev.screed.model.SelectedGroup;
import dev.screed.plan.GroupWeight;
import dev.screed.plan.Plan;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.apache.beam.sdk.coders.Coder;
import org.apache.beam.sdk.coders.CoderRegistry;
import org.apache.beam.sdk.coders.ListCoder;
import org.apache.beam.sdk.options.StreamingOptions;
import org.apache.beam.sdk.transforms.Combine;
import org.apache.beam.sdk.transforms.DoFn;
import org.apache.beam.sdk.transforms.Flatten;
import org.apache.beam.sdk.transforms.GroupByKey;
import org.apache.beam.sdk.transforms.ParDo;
import org.apache.beam.sdk.transforms.View;
import org.apache.beam.sdk.values.KV;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.PCollectionList;
import org.apache.beam.sdk.values.PCollectionTuple;
import org.apache.beam.sdk.values.PCollectionView;
import org.apache.beam.sdk.values.TupleTag;
import org.apache.beam.sdk.values.TupleTagList;
import org.jspecify.annotations.Nullable;

/** The steps from a run's start to each shard's pieces. They write no data file. */
public final class PlanningSteps {
  public static final TupleTag<KV<Integer, FileBatch>> FILES = new TupleTag<>("files");
  public static final TupleTag<RunTable> TABLES = new TupleTag<>("tables");
  public static final TupleTag<KV<Integer, SelectedGroup>> GROUPS = new TupleTag<>("groups");
  public static final TupleTag<KV<Integer, PackedRecord<TableNews>>> NEWS = new TupleTag<>("news");

  private static final TupleTag<KV<Integer, TableListing.Share>> SHARES = new TupleTag<>("shares");

  private PlanningSteps() {}

  /** Pins one snapshot and schema per table, after any upkeep that must precede a compaction. */
  public static PCollection<RunTable> openTables(RunContext run, PCollection<byte[]> start) {
    if (!run.settings().manyTables()) {
      StepFn.Body<byte[], RunTable> pinOne =
          context ->
              TableFinding.list(run)
                  .forEach(table -> context.output(TableOpening.open(run, table)));
      return start
          .apply("Open/Pin", StepFn.of("Pin", pinOne))
          .setCoder(RecordCoder.of(RunTable.class));
    }
    StepFn.Body<byte[], KV<Integer, RunTable>> list =
        context ->
            TableFinding.list(run)
                .forEach(one -> context.output(KV.of(run.laneOf(one.index()), one)));
    StepFn.Body<KV<Integer, Iterable<RunTable>>, RunTable> pin =
        context ->
            TableNews.shuffled(run, context.element().getValue())
                .forEach(table -> context.output(TableOpening.open(run, table)));
    PCollection<RunTable> opened =
        start
            .apply("Open/List", StepFn.of("List", list))
            .setCoder(RecordCoder.byNumber(RunTable.class))
            // Spreads the tables, so that they open and expand in parallel.
            .apply("Open/Spread", GroupByKey.create())
            .apply("Open/Pin", StepFn.of("Pin", pin))
            .setCoder(RecordCoder.of(RunTable.class));
    Settings settings = run.settings();
    boolean deletes = settings.maintain() || settings.expireSnapshots() || settings.removeOrphans();
    return deletes ? withoutTwins(run, opened) : opened;
  }

  private static PCollection<RunTable> withoutTwins(RunContext run, PCollection<RunTable> tables) {
    StepFn.Body<RunTable, KV<Integer, RunTable>> key =
        context ->
            context.output(
                KV.of(run.laneOf(TableOpening.twinKeyOf(context.element())), context.element()));
    StepFn.Body<KV<Integer, Iterable<RunTable>>, RunTable> compare =
        context ->
            TableOpening.refuseTwins(TableNews.shuffled(run, context.element().getValue()))
                .forEach(context::output);
    return tables
        .apply("Open/Identify", StepFn.of("Identify", key))
        .setCoder(RecordCoder.byNumber(RunTable.class))
        .apply("Open/ByIdentity", GroupByKey.create())
        .apply("Open/Compare", StepFn.of("Compare", compare))
        .setCoder(RecordCoder.of(RunTable.class));
  }

  /**
   * Lists each table's files, keyed by a hash of (table, partition, bucket). A table comes out
   * again when its listing is over, with a problem if it broke off, so that no step acts on half a
   * listing.
   */
  public static PCollectionTuple listFiles(RunContext run, PCollection<RunTable> tables) {
    int[] keys = run.keysOfShards();
    StepFn.Body<RunTable, KV<Integer, FileBatch>> begin =
        context -> {
          int shard = context.element().index();
          try (TableListing listing = listingInto(run, context)) {
            for (TableListing.Share share : listing.begin(context.element())) {
              context.output(SHARES, KV.of(keys[shard++ % keys.length], share));
            }
          }
        };
    StepFn.Body<KV<Integer, Iterable<TableListing.Share>>, KV<Integer, FileBatch>> list =
        context -> {
          try (TableListing listing = listingInto(run, context)) {
            for (TableListing.Share share : context.element().getValue()) {
              listing
                  .list(share)
                  .ifPresent(
                      table -> {
                        context.output(TABLES, table);
                        context.output(
                            NEWS, new TableNews(table.index(), table, null, null).keyed(run));
                      });
            }
          }
        };
    Coder<KV<Integer, FileBatch>> batches = RecordCoder.byNumber(FileBatch.class);
    PCollectionTuple small =
        tables.apply(
            "Expand/List",
            StepFn.of("Expand", begin).withOutputTags(FILES, TupleTagList.of(SHARES)));
    PCollectionTuple large =
        small
            .get(SHARES)
            .setCoder(RecordCoder.byNumber(TableListing.Share.class))
            .apply("Expand/Spread", GroupByKey.create())
            .apply(
                "Expand/Shares",
                StepFn.of("ListShares", list)
                    .withOutputTags(FILES, TupleTagList.of(TABLES).and(NEWS)));
    return PCollectionTuple.of(
            FILES,
            PCollectionList.of(small.get(FILES).setCoder(batches))
                .and(large.get(FILES).setCoder(batches))
                .apply("Expand/Files", Flatten.pCollections()))
        .and(TABLES, large.get(TABLES).setCoder(RecordCoder.of(RunTable.class)))
        .and(NEWS, large.get(NEWS).setCoder(TableNews.coder()));
  }

  private static TableListing listingInto(
      RunContext run, DoFn<?, KV<Integer, FileBatch>>.ProcessContext context) {
    return new TableListing(run, (key, batch) -> context.output(KV.of(key, batch)));
  }

  /**
   * Turns each group's files into tasks, under the key that they came with, or into a reason for
   * leaving it alone.
   */
  public static PCollectionTuple selectFiles(
      RunContext run,
      PCollection<KV<Integer, FileBatch>> files,
      SideLookup<RunTable, RunTable> tables) {
    ParDo.SingleOutput<KV<Integer, Iterable<FileBatch>>, KV<Integer, SelectedGroup>> choose =
        ParDo.of(new SelectFn(run, tables)).withSideInputs(tables.view());
    PCollectionTuple selected =
        files
            // Brings each group's files together. Groups share keys, and are parted again below.
            .apply("ByGroup", GroupByKey.create())
            .apply("Select/Choose", choose.withOutputTags(GROUPS, TupleTagList.of(NEWS)));
    selected.get(GROUPS).setCoder(RecordCoder.byNumber(SelectedGroup.class));
    selected.get(NEWS).setCoder(TableNews.coder());
    return selected;
  }

  /** Weighs the groups, and makes one plan for all tables, also when there is nothing to do. */
  public static PCollectionView<Iterable<PackedRecord<Plan>>> makePlan(
      RunContext run,
      PCollection<byte[]> start,
      PCollection<KV<Integer, SelectedGroup>> groups,
      SideLookup<RunTable, RunTable> tables) {
    PCollectionView<Iterable<KV<Integer, List<PackedRecord<GroupWeight>>>>> weights =
        groups
            .apply("Weigh/PerKey", Combine.perKey(new WeighFn()))
            .apply("MakePlan/Weights", View.asIterable());
    boolean streaming = start.getPipeline().getOptions().as(StreamingOptions.class).isStreaming();
    StepFn.Body<byte[], PackedRecord<Plan>> pack =
        context -> {
          List<GroupWeight> weighed = new ArrayList<>();
          context
              .sideInput(weights)
              .forEach(table -> table.getValue().forEach(group -> weighed.add(group.unpack())));
          Plan plan = RunPlanning.plan(run, tables.in(context).values(), weighed, streaming);
          plan.inputBytes().forEach(RunCounters.named("bytesPlanned")::inc);
          context.output(PackedRecord.of(Plan.class, plan));
        };
    return start
        .apply("MakePlan/Pack", StepFn.of("Plan", pack).withSideInputs(tables.view(), weights))
        .setCoder(PackedRecord.coder(Plan.class))
        // A singleton view would add a combine to the graph, and each step lengthens the start.
        .apply("MakePlan/Share", View.asIterable());
  }

  /** Cuts each group into the pieces that the plan gives it, by wave, keyed for their shards. */
  public static List<PCollection<KV<Integer, Assignment>>> assignPieces(
      RunContext run,
      PCollection<KV<Integer, SelectedGroup>> groups,
      PCollectionView<Iterable<PackedRecord<Plan>>> plan) {
    int[] keys = run.keysOfShards();
    List<TupleTag<KV<Integer, Assignment>>> tags =
        IntStream.range(0, run.waves()).mapToObj(PlanningSteps::tagOf).toList();
    TupleTagList later = TupleTagList.of(List.<TupleTag<?>>copyOf(tags.subList(1, tags.size())));
    ParDo.SingleOutput<KV<Integer, SelectedGroup>, KV<Integer, Assignment>> cut =
        ParDo.of(new AssignFn(keys, plan)).withSideInputs(plan);
    PCollectionTuple waves = groups.apply("Assign/Cut", cut.withOutputTags(tagOf(0), later));
    return tags.stream()
        .map(tag -> waves.get(tag).setCoder(RecordCoder.byNumber(Assignment.class)))
        .toList();
  }

  private static TupleTag<KV<Integer, Assignment>> tagOf(int wave) {
    return new TupleTag<>("wave-" + wave);
  }

  static final class SelectFn
      extends DoFn<KV<Integer, Iterable<FileBatch>>, KV<Integer, SelectedGroup>> {
    private final RunContext run;
    private final SideLookup<RunTable, RunTable> tables;

    /** A large table's groups come under several keys, which should not each open it. */
    private transient @Nullable TableSessions sessions;

    SelectFn(RunContext run, SideLookup<RunTable, RunTable> tables) {
      this.run = run;
      this.tables = tables;
    }

    @ProcessElement
    public void process(ProcessContext context) {
      if (sessions == null) {
        sessions = new TableSessions(run.settings());
      }
      Map<Integer, List<FileBatch>> byTable = new TreeMap<>();
      context
          .element()
          .getValue()
          .forEach(
              batch ->
                  byTable.computeIfAbsent(batch.table(), table -> new ArrayList<>()).add(batch));
      int key = context.element().getKey();
      for (Map.Entry<Integer, List<FileBatch>> files : byTable.entrySet()) {
        int index = files.getKey();
        new GroupChoice(run, tables.of(context, index), sessions)
            .choose(files.getValue(), work -> context.output(KV.of(key, work)))
            .ifPresent(
                survey ->
                    context.output(NEWS, new TableNews(index, null, null, survey).keyed(run)));
      }
    }

    @Teardown
    public void close() {
      if (sessions != null) {
        sessions.close();
      }
    }
  }

  /** Weighs each group, task by task. From here on the plan holds no files. */
  private static final class WeighFn
      extends Combine.CombineFn<
          SelectedGroup, List<PackedRecord<GroupWeight>>, List<PackedRecord<GroupWeight>>> {
    @Override
    public List<PackedRecord<GroupWeight>> createAccumulator() {
      return new ArrayList<>();
    }

    @Override
    public List<PackedRecord<GroupWeight>> addInput(
        List<PackedRecord<GroupWeight>> weights, SelectedGroup selected) {
      GroupWeight weight = GroupWeight.of(selected.group(), selected.selection().tasks());
      weights.add(PackedRecord.of(GroupWeight.class, weight));
      return weights;
    }

    @Override
    public List<PackedRecord<GroupWeight>> mergeAccumulators(
        Iterable<List<PackedRecord<GroupWeight>>> parts) {
      List<PackedRecord<GroupWeight>> merged = createAccumulator();
      parts.forEach(merged::addAll);
      return merged;
    }

    @Override
    public List<PackedRecord<GroupWeight>> extractOutput(List<PackedRecord<GroupWeight>> weights) {
      return weights;
    }

    @Override
    public Coder<List<PackedRecord<GroupWeight>>> getAccumulatorCoder(
        CoderRegistry registry, Coder<SelectedGroup> input) {
      return ListCoder.of(PackedRecord.coder(GroupWeight.class));
    }

    @Override
    public Coder<List<PackedRecord<GroupWeight>>> getDefaultOutputCoder(
        CoderRegistry registry, Coder<SelectedGroup> input) {
      return getAccumulatorCoder(registry, input);
    }
  }

  static final class AssignFn extends DoFn<KV<Integer, SelectedGroup>, KV<Integer, Assignment>> {
    private final int[] keys;
    private final PCollectionView<Iterable<PackedRecord<Plan>>> plan;

    /** A runner may decode the side input each time that it is walked. */
    private transient @Nullable Plan made;

    AssignFn(int[] keys, PCollectionView<Iterable<PackedRecord<Plan>>> plan) {
      this.keys = keys;
      this.plan = plan;
    }

    /** After a restart, the runner may have planned again. */
    @StartBundle
    public void start() {
      made = null;
    }

    @ProcessElement
    public void process(ProcessContext context) {
      SelectedGroup selected = context.element().getValue();
      if (made == null) {
        made = context.sideInput(plan).iterator().next().unpackOnce();
      }
      for (Piece piece : made.pieces(selected.group(), selected.selection())) {
        context.output(
            tagOf(made.waveOf(piece.group())),
            KV.of(
                keys[piece.shard()],
                new Assignment(
                    piece, made.turnOf(piece.group().table()), made.commitOf(piece.group()))));
      }
    }
  }
}
