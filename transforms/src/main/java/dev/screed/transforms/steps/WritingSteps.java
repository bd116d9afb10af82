package dev.screed.transforms.steps;

import dev.screed.engine.FinishedTable;
import dev.screed.engine.PiecePreview;
import dev.screed.engine.RunContext;
import dev.screed.engine.RunReport;
import dev.screed.engine.RunTable;
import dev.screed.engine.ShardRun;
import dev.screed.engine.ShardRun.Assignment;
import dev.screed.engine.TableResult;
import dev.screed.error.Failure;
import dev.screed.model.Piece;
import dev.screed.plan.Plan;
import dev.screed.report.Report;
import dev.screed.report.Status;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.apache.beam.sdk.transforms.DoFn;
import org.apache.beam.sdk.transforms.Flatten;
import org.apache.beam.sdk.transforms.GroupByKey;
import org.apache.beam.sdk.transforms.ParDo;
import org.apache.beam.sdk.transforms.View;
import org.apache.beam.sdk.transforms.windowing.GlobalWindow;
import org.apache.beam.sdk.values.KV;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.PCollectionList;
import org.apache.beam.sdk.values.PCollectionTuple;
import org.apache.beam.sdk.values.PCollectionView;
import org.apache.beam.sdk.values.TupleTag;
import org.apache.beam.sdk.values.TupleTagList;

/** The steps from each shard's pieces to the report. */
public final class WritingSteps {
  private WritingSteps() {}

  private static final TupleTag<KV<Integer, ShardRun.Written>> WRITTEN = new TupleTag<>("written");

  /** Rewrites and commits one wave after another. */
  public static List<PCollection<KV<Integer, PackedRecord<TableNews>>>> rewriteAndCommit(
      RunContext run,
      List<PCollection<KV<Integer, Assignment>>> waves,
      SideLookup<RunTable, RunTable> tables) {
    StepFn.Body<KV<Integer, Iterable<Assignment>>, KV<Integer, ShardRun.Written>> write =
        context ->
            new ShardRun(run, tables.in(context), RunCounters.named("bytesDone")::inc)
                .work(
                    context.element().getValue(),
                    (table, piece) -> context.output(KV.of(table, piece)),
                    (table, result) ->
                        context.output(
                            PlanningSteps.NEWS,
                            new TableNews(
                                    table.index(), table.isFinished() ? table : null, result, null)
                                .keyed(run)));
    StepFn.Body<KV<Integer, Iterable<ShardRun.Written>>, KV<Integer, PackedRecord<TableNews>>>
        replace =
            context -> {
              RunTable table = tables.of(context, context.element().getKey());
              TableResult result = ShardRun.commit(run, table, context.element().getValue());
              context.output(new TableNews(table.index(), null, result, null).keyed(run));
            };
    List<PCollection<KV<Integer, PackedRecord<TableNews>>>> news = new ArrayList<>();
    for (int wave = 0; wave < waves.size(); wave++) {
      String number = waves.size() == 1 ? "" : Integer.toString(wave + 1);
      UnaryOperator<String> name = step -> "Replace/" + step + number;
      // A step does not start before its side inputs are complete.
      List<PCollectionView<?>> sides = new ArrayList<>(List.of(tables.view()));
      if (wave > 0) {
        sides.add(news.get(news.size() - 1).apply(name.apply("Before"), View.asIterable()));
      }
      PCollectionTuple rewritten =
          waves
              .get(wave)
              // Takes each shard's pieces to one writer.
              .apply(name.apply("ByShard"), GroupByKey.create())
              .apply(
                  name.apply("Rewrite") + "/Write",
                  StepFn.of("Rewrite", write)
                      .withSideInputs(sides)
                      .withOutputTags(WRITTEN, TupleTagList.of(PlanningSteps.NEWS)));
      news.add(rewritten.get(PlanningSteps.NEWS).setCoder(TableNews.coder()));
      news.add(
          rewritten
              .get(WRITTEN)
              .setCoder(RecordCoder.byNumber(ShardRun.Written.class))
              // Fixes the outputs, so that a retried commit sees the same files.
              .apply(name.apply("ByTable"), GroupByKey.create())
              .apply(
                  name.apply("Commit") + "/Replace",
                  StepFn.of("Commit", replace).withSideInputs(tables.view()))
              .setCoder(TableNews.coder()));
    }
    return news;
  }

  /** Stands in for {@link #rewriteAndCommit} in a dry run: each piece becomes its report row. */
  public static List<PCollection<KV<Integer, PackedRecord<TableNews>>>> previewPieces(
      RunContext run,
      List<PCollection<KV<Integer, Assignment>>> waves,
      SideLookup<RunTable, RunTable> tables) {
    return List.of(
        PCollectionList.of(waves)
            .apply("Preview/Flatten", Flatten.pCollections())
            .apply(
                "Preview/Describe",
                ParDo.of(new DescribeFn(run, tables)).withSideInputs(tables.view()))
            .setCoder(TableNews.coder()));
  }

  /** Builds the report, writes it, and counts the outcome for a launcher that cannot read it. */
  public static PCollection<Report> buildReport(
      RunContext run,
      PCollection<byte[]> start,
      PCollectionView<Iterable<PackedRecord<Plan>>> plan,
      PCollection<PackedRecord<FinishedTable>> finished) {
    PCollectionView<Iterable<PackedRecord<FinishedTable>>> tables =
        finished.apply("Summarize/Finished", View.asIterable());
    StepFn.Body<byte[], Report> build =
        context -> {
          List<FinishedTable> all = new ArrayList<>();
          context.sideInput(tables).forEach(table -> all.add(table.unpack()));
          Plan made = context.sideInput(plan).iterator().next().unpackOnce();
          Report report = RunReport.publish(run, made, all);
          Status status = report.status();
          RunCounters.named(status.label()).inc();
          RunCounters.named("filesRemoved").inc(report.totals().filesRemoved());
          RunCounters.named("filesAdded").inc(report.totals().filesAdded());
          if (run.jobFailure() && (status == Status.FAILED || status == Status.REFUSED)) {
            throw new Failure(
                "The run ended as " + status.label() + ". Its report gives the causes.");
          }
          context.output(report);
        };
    return start
        .apply("Summarize/Report", StepFn.of("Report", build).withSideInputs(plan, tables))
        .setCoder(RecordCoder.of(Report.class));
  }

  static final class DescribeFn
      extends DoFn<KV<Integer, Assignment>, KV<Integer, PackedRecord<TableNews>>> {
    private static final int PIECES_IN_A_RESULT = 10_000;

    private final RunContext run;
    private final Map<Integer, PiecePreview> previews = new HashMap<>();
    private final SideLookup<RunTable, RunTable> tables;

    DescribeFn(RunContext run, SideLookup<RunTable, RunTable> tables) {
      this.run = run;
      this.tables = tables;
    }

    @ProcessElement
    public void process(ProcessContext context) {
      Piece piece = context.element().getValue().piece();
      Function<Integer, PiecePreview> open = table -> new PiecePreview(tables.of(context, table));
      int table = piece.group().table();
      PiecePreview preview = previews.computeIfAbsent(table, open);
      preview.add(piece);
      if (preview.pieces() == PIECES_IN_A_RESULT) {
        context.output(new TableNews(table, null, preview.result(), null).keyed(run));
        previews.remove(table);
      }
    }

    /** One result for many pieces, because runners charge by the element. */
    @FinishBundle
    public void finish(FinishBundleContext context) {
      for (PiecePreview preview : previews.values()) {
        TableResult result = preview.result();
        context.output(
            new TableNews(result.table(), null, result, null).keyed(run),
            GlobalWindow.INSTANCE.maxTimestamp(),
            GlobalWindow.INSTANCE);
      }
      previews.clear();
    }
  }
}
