package dev.screed.transforms.steps;

import dev.screed.engine.FinishedTable;
import dev.screed.engine.RunContext;
import dev.screed.engine.RunTable;
import dev.screed.engine.SelectionSurvey;
import dev.screed.engine.TableResult;
import dev.screed.engine.TableUpkeep;
import dev.screed.serde.Bytes;
import dev.screed.spi.UpkeepTask;
import dev.screed.upkeep.ShareResult;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.beam.sdk.transforms.DoFn;
import org.apache.beam.sdk.transforms.GroupByKey;
import org.apache.beam.sdk.transforms.ParDo;
import org.apache.beam.sdk.transforms.View;
import org.apache.beam.sdk.values.KV;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.PCollectionTuple;
import org.apache.beam.sdk.values.PCollectionView;
import org.apache.beam.sdk.values.TupleTag;
import org.apache.beam.sdk.values.TupleTagList;
import org.jspecify.annotations.Nullable;

/** The steps of each table's upkeep. Those that the settings do not need are not in the graph. */
public record UpkeepSteps(RunContext run, PCollectionView<Iterable<RunTable>> tables) {
  private static final TupleTag<PackedRecord<FinishedTable>> FINISHED = new TupleTag<>("finished");
  private static final TupleTag<KV<Integer, Share>> SHARES = new TupleTag<>("shares");

  private record Share(int table, Bytes work) {}

  /** Gives a step's element as a table whose commits are over. */
  private interface Arrival<T> extends Serializable {
    FinishedTable in(DoFn<T, PackedRecord<FinishedTable>>.ProcessContext context);
  }

  /** Waits for the commits, and then does each table's upkeep, whether it had work or not. */
  public PCollection<PackedRecord<FinishedTable>> run(
      PCollection<RunTable> opened,
      PCollection<PackedRecord<TableResult>> results,
      PCollection<KV<Integer, SelectionSurvey>> surveys) {
    PCollectionView<Iterable<PackedRecord<TableResult>>> committed =
        results.apply("Tidy/Results", View.asIterable());
    PCollectionView<Iterable<KV<Integer, SelectionSurvey>>> surveyed =
        surveys.apply("Tidy/Surveys", View.asIterable());
    boolean dryRun = run.settings().dryRun();
    Arrival<RunTable> afterCommits =
        context -> {
          RunTable table = context.element();
          List<TableResult> own = new ArrayList<>();
          context.sideInput(committed).forEach(result -> own.add(result.unpackOnce()));
          own.removeIf(result -> result.table() != table.index());
          List<SelectionSurvey> seen =
              OrphanSteps.ofTable(context.sideInput(surveyed), table.index());
          return new FinishedTable(table, SelectionSurvey.sum(seen), own, dryRun);
        };
    if (!TableUpkeep.sharesWork(run.settings())) {
      return finish(opened, afterCommits, List.of(committed, surveyed), null);
    }
    PCollectionTuple divided = divide(opened, afterCommits, List.of(committed, surveyed));
    PCollectionView<Iterable<KV<Integer, ShareResult>>> shared = runShares(divided.get(SHARES));
    return finish(
        divided.get(FINISHED), context -> context.element().unpack(), List.of(shared), shared);
  }

  private PCollectionTuple divide(
      PCollection<RunTable> opened, Arrival<RunTable> arrival, List<PCollectionView<?>> sides) {
    RunContext run = this.run;
    int[] keys = IntStream.range(0, run.shards()).map(run.shardKeys()).toArray();
    StepFn.Body<RunTable, PackedRecord<FinishedTable>> divide =
        context -> {
          FinishedTable table = arrival.in(context);
          try (TableUpkeep upkeep = new TableUpkeep(run, table.table(), table.results())) {
            int index = table.table().index();
            int shard = index;
            for (Bytes share : upkeep.divide()) {
              context.output(SHARES, KV.of(keys[shard++ % keys.length], new Share(index, share)));
            }
            context.output(PackedRecord.of(FinishedTable.class, table.with(upkeep.table())));
          }
        };
    PCollectionTuple divided =
        opened.apply(
            "Manifests/Divide",
            StepFn.of("Divide", divide)
                .withSideInputs(sides)
                .withOutputTags(FINISHED, TupleTagList.of(SHARES)));
    divided.get(FINISHED).setCoder(PackedRecord.coder(FinishedTable.class));
    divided.get(SHARES).setCoder(RecordCoder.byNumber(Share.class));
    return divided;
  }

  private PCollectionView<Iterable<KV<Integer, ShareResult>>> runShares(
      PCollection<KV<Integer, Share>> shares) {
    RunContext run = this.run;
    PCollectionView<Iterable<RunTable>> tables = this.tables;
    StepFn.Body<KV<Integer, Iterable<Share>>, KV<Integer, ShareResult>> rewrite =
        context -> {
          for (Share share : context.element().getValue()) {
            RunTable table = RunTable.find(context.sideInput(tables), share.table);
            try (TableUpkeep upkeep = new TableUpkeep(run, table, List.of())) {
              context.output(KV.of(share.table, upkeep.runShare(share.work)));
            }
          }
        };
    return shares
        .apply("Manifests/ByShard", GroupByKey.create())
        .apply("Manifests/Rewrite", StepFn.of("RewriteManifests", rewrite).withSideInputs(tables))
        .setCoder(RecordCoder.byNumber(ShareResult.class))
        .apply("Manifests/Written", View.asIterable());
  }

  private <T> PCollection<PackedRecord<FinishedTable>> finish(
      PCollection<T> input,
      Arrival<T> arrival,
      List<PCollectionView<?>> sides,
      @Nullable PCollectionView<Iterable<KV<Integer, ShareResult>>> shared) {
    RunContext run = this.run;
    StepFn.Body<T, PackedRecord<FinishedTable>> housekeep =
        context -> {
          FinishedTable table = arrival.in(context);
          int index = table.table().index();
          try (TableUpkeep upkeep = new TableUpkeep(run, table.table(), table.results())) {
            upkeep.finish(
                shared == null ? List.of() : OrphanSteps.ofTable(context.sideInput(shared), index),
                OrphanSteps.outputOf(context, index));
            context.output(PackedRecord.of(FinishedTable.class, table.with(upkeep.table())));
          }
        };
    ParDo.SingleOutput<T, PackedRecord<FinishedTable>> tidy =
        StepFn.of("Tidy", housekeep).withSideInputs(sides);
    if (!UpkeepTask.Job.REMOVE_ORPHANS.runs(run.settings())) {
      return input.apply("Tidy/Housekeep", tidy).setCoder(PackedRecord.coder(FinishedTable.class));
    }
    PCollectionTuple begun =
        input.apply("Tidy/Housekeep", tidy.withOutputTags(FINISHED, OrphanSteps.FINDINGS));
    return OrphanSteps.remove(
        run, tables, begun, begun.get(FINISHED).setCoder(PackedRecord.coder(FinishedTable.class)));
  }
}
