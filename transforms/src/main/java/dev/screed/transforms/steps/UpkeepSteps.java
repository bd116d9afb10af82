package dev.screed.transforms.steps;

import dev.screed.engine.FinishedTable;
import dev.screed.engine.RunContext;
import dev.screed.engine.RunTable;
import dev.screed.engine.TableUpkeep;
import dev.screed.serde.Bytes;
import dev.screed.spi.UpkeepTask;
import dev.screed.upkeep.ShareResult;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.beam.sdk.transforms.Flatten;
import org.apache.beam.sdk.transforms.GroupByKey;
import org.apache.beam.sdk.transforms.ParDo;
import org.apache.beam.sdk.values.KV;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.PCollectionList;
import org.apache.beam.sdk.values.PCollectionTuple;
import org.apache.beam.sdk.values.TupleTag;
import org.apache.beam.sdk.values.TupleTagList;

/** The steps of each table's upkeep. Those that the settings do not need are not in the graph. */
public record UpkeepSteps(RunContext run, SideLookup<RunTable, RunTable> tables) {
  private static final TupleTag<PackedRecord<FinishedTable>> FINISHED = new TupleTag<>("finished");
  private static final TupleTag<KV<Integer, Share>> SHARES = new TupleTag<>("shares");

  private record Share(int table, Bytes work) {}

  /** Waits for the commits, and then does each table's upkeep, whether it had work or not. */
  public PCollection<PackedRecord<FinishedTable>> run(
      List<PCollection<KV<Integer, PackedRecord<TableNews>>>> news) {
    PCollectionTuple arrived = gather(news);
    PCollection<PackedRecord<FinishedTable>> all =
        arrived.get(FINISHED).setCoder(PackedRecord.coder(FinishedTable.class));
    PCollection<KV<Integer, Share>> shares =
        arrived.get(SHARES).setCoder(RecordCoder.byNumber(Share.class));
    return finish(
        all, TableUpkeep.sharesWork(run.settings()) ? List.of(runShares(shares)) : List.of());
  }

  /** Finishes the small tables, and takes the others as far as the work that is to be shared. */
  private PCollectionTuple gather(List<PCollection<KV<Integer, PackedRecord<TableNews>>>> news) {
    RunContext run = this.run;
    int[] keys = run.keysOfShards();
    StepFn.Body<KV<Integer, Iterable<PackedRecord<TableNews>>>, PackedRecord<FinishedTable>> begin =
        context -> {
          Map<Integer, List<PackedRecord<TableNews>>> byTable = new TreeMap<>();
          context
              .element()
              .getValue()
              .forEach(
                  one ->
                      byTable
                          .computeIfAbsent(one.unpackOnce().table(), table -> new ArrayList<>())
                          .add(one));
          for (List<PackedRecord<TableNews>> own : TableNews.shuffled(run, byTable.values())) {
            FinishedTable table =
                TableNews.sum(
                    own.stream().map(PackedRecord::unpackOnce).toList(), run.settings().dryRun());
            try (TableUpkeep upkeep = new TableUpkeep(run, table.table(), table.results())) {
              RunTable later = upkeep.begin();
              if (!later.isFinished() && TableUpkeep.sharesWork(run.settings())) {
                int shard = later.index();
                for (Bytes share : upkeep.divide()) {
                  context.output(
                      SHARES, KV.of(keys[shard++ % keys.length], new Share(later.index(), share)));
                }
                later = upkeep.table();
              }
              context.output(PackedRecord.of(FinishedTable.class, table.with(later)));
            }
          }
        };
    return PCollectionList.of(news)
        .apply("Tidy/News", Flatten.pCollections())
        .apply("Tidy/ByTable", GroupByKey.create())
        .apply(
            "Tidy/Begin",
            StepFn.of("Begin", begin).withOutputTags(FINISHED, TupleTagList.of(SHARES)));
  }

  private SideLookup<KV<Integer, ShareResult>, List<ShareResult>> runShares(
      PCollection<KV<Integer, Share>> shares) {
    RunContext run = this.run;
    SideLookup<RunTable, RunTable> tables = this.tables;
    StepFn.Body<KV<Integer, Iterable<Share>>, KV<Integer, ShareResult>> rewrite =
        context -> {
          for (Share share : context.element().getValue()) {
            RunTable table = tables.of(context, share.table);
            try (TableUpkeep upkeep = new TableUpkeep(run, table, List.of())) {
              context.output(KV.of(share.table, upkeep.runShare(share.work)));
            }
          }
        };
    return SideLookup.ofLists(
        "Manifests/Written",
        shares
            .apply("Manifests/ByShard", GroupByKey.create())
            .apply(
                "Manifests/Rewrite",
                StepFn.of("RewriteManifests", rewrite).withSideInputs(tables.view()))
            .setCoder(RecordCoder.byNumber(ShareResult.class)));
  }

  private PCollection<PackedRecord<FinishedTable>> finish(
      PCollection<PackedRecord<FinishedTable>> input,
      List<SideLookup<KV<Integer, ShareResult>, List<ShareResult>>> shared) {
    RunContext run = this.run;
    StepFn.Body<PackedRecord<FinishedTable>, PackedRecord<FinishedTable>> housekeep =
        context -> {
          FinishedTable table = context.element().unpack();
          int index = table.table().index();
          List<ShareResult> shares = new ArrayList<>();
          shared.forEach(
              written -> shares.addAll(written.in(context).getOrDefault(index, List.of())));
          try (TableUpkeep upkeep = new TableUpkeep(run, table.table(), table.results())) {
            upkeep.finish(shares, OrphanSteps.outputOf(context, index));
            context.output(PackedRecord.of(FinishedTable.class, table.with(upkeep.table())));
          }
        };
    ParDo.SingleOutput<PackedRecord<FinishedTable>, PackedRecord<FinishedTable>> tidy =
        StepFn.of("Tidy", housekeep).withSideInputs(shared.stream().map(SideLookup::view).toList());
    if (!UpkeepTask.Job.REMOVE_ORPHANS.runs(run.settings())) {
      return input.apply("Tidy/Housekeep", tidy).setCoder(PackedRecord.coder(FinishedTable.class));
    }
    PCollectionTuple begun =
        input.apply("Tidy/Housekeep", tidy.withOutputTags(FINISHED, OrphanSteps.FINDINGS));
    return OrphanSteps.remove(
        run, tables, begun, begun.get(FINISHED).setCoder(PackedRecord.coder(FinishedTable.class)));
  }
}
