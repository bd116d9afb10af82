package dev.screed.transforms.steps;

import dev.screed.engine.FinishedTable;
import dev.screed.engine.OrphanRemoval;
import dev.screed.engine.OrphanRemoval.Judgement;
import dev.screed.engine.RunContext;
import dev.screed.engine.RunTable;
import dev.screed.serde.Bytes;
import dev.screed.upkeep.Leads;
import dev.screed.upkeep.OrphanTally;
import dev.screed.upkeep.OrphanVerdict;
import dev.screed.upkeep.SearchOutput;
import dev.screed.upkeep.Trail;
import dev.screed.upkeep.Unreferenced;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.apache.beam.sdk.transforms.DoFn;
import org.apache.beam.sdk.transforms.Flatten;
import org.apache.beam.sdk.transforms.GroupByKey;
import org.apache.beam.sdk.values.KV;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.PCollectionList;
import org.apache.beam.sdk.values.PCollectionTuple;
import org.apache.beam.sdk.values.TupleTag;
import org.apache.beam.sdk.values.TupleTagList;

/** The steps that find and delete orphans. A key holds a table's index and one of its lanes. */
final class OrphanSteps {
  private static final TupleTag<KV<Integer, Leads>> LEADS = new TupleTag<>("leads");
  private static final TupleTag<KV<Integer, Seen>> SIGHTINGS = new TupleTag<>("sightings");
  private static final TupleTag<KV<Integer, Trail>> TRAILS = new TupleTag<>("trails");
  private static final TupleTag<KV<Integer, Unreferenced>> UNREFERENCED =
      new TupleTag<>("unreferenced");

  /** The outputs that a step needs for {@link #outputOf}. */
  static final TupleTagList FINDINGS = TupleTagList.of(LEADS).and(SIGHTINGS).and(TRAILS);

  private record Seen(Bytes sightings) {}

  private interface Round extends Serializable {
    void play(OrphanRemoval removal, List<Leads> leads, SearchOutput out);
  }

  private OrphanSteps() {}

  static SearchOutput outputOf(DoFn<?, ?>.ProcessContext context, int table) {
    return new SearchOutput() {
      @Override
      public void leads(int lane, Leads leads) {
        context.output(LEADS, KV.of(table * OrphanRemoval.MOST_LANES + lane, leads));
      }

      @Override
      public void sightings(int lane, Bytes sightings) {
        context.output(
            SIGHTINGS, KV.of(table * OrphanRemoval.MOST_LANES + lane, new Seen(sightings)));
      }

      @Override
      public void trail(Trail trail) {
        context.output(TRAILS, KV.of(table, trail));
      }
    };
  }

  /** Goes on from the search's beginning, and gives each table its row. */
  static PCollection<PackedRecord<FinishedTable>> remove(
      RunContext run,
      SideLookup<RunTable, RunTable> tables,
      PCollectionTuple begun,
      PCollection<PackedRecord<FinishedTable>> finished) {
    PCollectionTuple roots = follow("Roots", run, tables, coded(begun), OrphanRemoval::readRoots);
    PCollectionTuple manifests =
        follow("Manifests", run, tables, roots, OrphanRemoval::readManifests);
    PCollectionTuple compared = compare(gather("Sightings", SIGHTINGS, begun, roots, manifests));
    SideLookup<KV<Integer, Judgement>, List<Judgement>> judged =
        judge(run, tables, gather("Trails", TRAILS, begun, roots, manifests, compared));
    SideLookup<KV<Integer, OrphanTally>, List<OrphanTally>> deleted =
        delete(run, tables, compared.get(UNREFERENCED), judged);
    StepFn.Body<PackedRecord<FinishedTable>, PackedRecord<FinishedTable>> conclude =
        context -> {
          FinishedTable table = context.element().unpack();
          int index = table.table().index();
          List<OrphanTally> tallies =
              new ArrayList<>(deleted.in(context).getOrDefault(index, List.of()));
          judged
              .in(context)
              .getOrDefault(index, List.of())
              .forEach(one -> tallies.add(one.tally()));
          RunTable later = new OrphanRemoval(run, table.table()).conclude(tallies);
          context.output(PackedRecord.of(FinishedTable.class, table.with(later)));
        };
    return finished
        .apply(
            "Orphans/Conclude",
            StepFn.of("Conclude", conclude).withSideInputs(judged.view(), deleted.view()))
        .setCoder(PackedRecord.coder(FinishedTable.class));
  }

  private static PCollectionTuple follow(
      String name,
      RunContext run,
      SideLookup<RunTable, RunTable> tables,
      PCollectionTuple before,
      Round round) {
    StepFn.Body<KV<Integer, Iterable<Leads>>, KV<Integer, Leads>> follow =
        context -> {
          int table = context.element().getKey() / OrphanRemoval.MOST_LANES;
          try (OrphanRemoval removal = new OrphanRemoval(run, tables.of(context, table))) {
            round.play(removal, listOf(context.element().getValue()), outputOf(context, table));
          }
        };
    return coded(
        before
            .get(LEADS)
            .apply("Orphans/Spread" + name, GroupByKey.create())
            .apply(
                "Orphans/ListAndRead" + name,
                StepFn.of("Search", follow)
                    .withSideInputs(tables.view())
                    .withOutputTags(LEADS, TupleTagList.of(SIGHTINGS).and(TRAILS))));
  }

  private static PCollectionTuple compare(PCollection<KV<Integer, Iterable<Seen>>> lanes) {
    StepFn.Body<KV<Integer, Iterable<Seen>>, KV<Integer, Unreferenced>> compare =
        context -> {
          int table = context.element().getKey() / OrphanRemoval.MOST_LANES;
          int lane = context.element().getKey() % OrphanRemoval.MOST_LANES;
          Iterable<Seen> seen = context.element().getValue();
          Iterable<Bytes> batches =
              () -> StreamSupport.stream(seen.spliterator(), false).map(Seen::sightings).iterator();
          Trail trail =
              Unreferenced.find(lane, batches, files -> context.output(KV.of(table, files)));
          context.output(TRAILS, KV.of(table, trail));
        };
    PCollectionTuple compared =
        lanes.apply(
            "Orphans/Compare",
            StepFn.of("Compare", compare).withOutputTags(UNREFERENCED, TupleTagList.of(TRAILS)));
    compared.get(UNREFERENCED).setCoder(RecordCoder.byNumber(Unreferenced.class));
    compared.get(TRAILS).setCoder(RecordCoder.byNumber(Trail.class));
    return compared;
  }

  private static SideLookup<KV<Integer, Judgement>, List<Judgement>> judge(
      RunContext run,
      SideLookup<RunTable, RunTable> tables,
      PCollection<KV<Integer, Iterable<Trail>>> trails) {
    StepFn.Body<KV<Integer, Iterable<Trail>>, KV<Integer, Judgement>> judge =
        context -> {
          int table = context.element().getKey();
          try (OrphanRemoval removal = new OrphanRemoval(run, tables.of(context, table))) {
            context.output(KV.of(table, removal.judge(listOf(context.element().getValue()))));
          }
        };
    return SideLookup.ofLists(
        "Orphans/Verdicts",
        trails
            .apply("Orphans/Judge", StepFn.of("Judge", judge).withSideInputs(tables.view()))
            .setCoder(RecordCoder.byNumber(Judgement.class)));
  }

  private static SideLookup<KV<Integer, OrphanTally>, List<OrphanTally>> delete(
      RunContext run,
      SideLookup<RunTable, RunTable> tables,
      PCollection<KV<Integer, Unreferenced>> unreferenced,
      SideLookup<KV<Integer, Judgement>, List<Judgement>> judged) {
    StepFn.Body<KV<Integer, Unreferenced>, KV<Integer, OrphanTally>> delete =
        context -> {
          int table = context.element().getKey();
          OrphanVerdict verdict = judged.of(context, table).get(0).verdict();
          if (verdict != null) {
            try (OrphanRemoval removal = new OrphanRemoval(run, tables.of(context, table))) {
              context.output(KV.of(table, removal.delete(verdict, context.element().getValue())));
            }
          }
        };
    return SideLookup.ofLists(
        "Orphans/Deleted",
        unreferenced
            .apply(
                "Orphans/Delete",
                StepFn.of("Delete", delete).withSideInputs(tables.view(), judged.view()))
            .setCoder(RecordCoder.byNumber(OrphanTally.class)));
  }

  private static <T> PCollection<KV<Integer, Iterable<T>>> gather(
      String name, TupleTag<KV<Integer, T>> tag, PCollectionTuple... steps) {
    return PCollectionList.of(Stream.of(steps).map(step -> step.get(tag)).toList())
        .apply("Orphans/All" + name, Flatten.pCollections())
        .apply("Orphans/Gather" + name, GroupByKey.create());
  }

  private static PCollectionTuple coded(PCollectionTuple findings) {
    findings.get(LEADS).setCoder(RecordCoder.byNumber(Leads.class));
    findings.get(SIGHTINGS).setCoder(RecordCoder.byNumber(Seen.class));
    findings.get(TRAILS).setCoder(RecordCoder.byNumber(Trail.class));
    return findings;
  }

  private static <T> List<T> listOf(Iterable<T> values) {
    return StreamSupport.stream(values.spliterator(), false).toList();
  }
}
