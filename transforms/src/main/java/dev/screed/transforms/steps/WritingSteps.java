package dev.screed.transforms.steps;

import dev.screed.engine.FinishedTable;
import dev.screed.engine.PiecePreview;
import dev.screed.engine.PieceResult;
import dev.screed.engine.RunContext;
import dev.screed.engine.RunReport;
import dev.screed.engine.RunTable;
import dev.screed.engine.ShardWriter;
import dev.screed.engine.TableCommit;
import dev.screed.engine.TableResult;
import dev.screed.engine.TableSessions;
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
import java.util.function.LongConsumer;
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
import org.apache.beam.sdk.values.PCollectionView;

/** The steps from each shard's pieces to the report. */
public final class WritingSteps {
  private WritingSteps() {}

  /** Rewrites and commits one wave after another. */
  public static PCollection<PackedRecord<TableResult>> rewriteAndCommit(
      RunContext run,
      List<PCollection<KV<Integer, Piece>>> waves,
      PCollectionView<Iterable<RunTable>> tables) {
    StepFn.Body<KV<Integer, Iterable<Piece>>, KV<Integer, PieceResult>> write =
        context -> {
          try (TableSessions sessions = new TableSessions(run.settings())) {
            LongConsumer bytesDone = RunCounters.named("bytesDone")::inc;
            new ShardWriter(run, context.sideInput(tables), sessions, bytesDone)
                .write(
                    context.element().getValue(),
                    result -> context.output(KV.of(result.piece().group().table(), result)));
          }
        };
    StepFn.Body<KV<Integer, Iterable<PieceResult>>, PackedRecord<TableResult>> replace =
        context -> {
          RunTable table = RunTable.find(context.sideInput(tables), context.element().getKey());
          try (TableSessions sessions = new TableSessions(run.settings())) {
            TableCommit commit =
                new TableCommit(table, sessions, run, context.element().getValue());
            context.output(PackedRecord.of(TableResult.class, commit.commit()));
          }
        };
    List<PCollection<PackedRecord<TableResult>>> results = new ArrayList<>();
    for (int wave = 0; wave < waves.size(); wave++) {
      String number = waves.size() == 1 ? "" : Integer.toString(wave + 1);
      UnaryOperator<String> name = step -> "Replace/" + step + number;
      // A step does not start before its side inputs are complete.
      List<PCollectionView<?>> sides = new ArrayList<>(List.of(tables));
      if (wave > 0) {
        sides.add(results.get(wave - 1).apply(name.apply("Before"), View.asIterable()));
      }
      String rewrite = name.apply("Rewrite") + "/Write";
      String commit = name.apply("Commit") + "/Replace";
      results.add(
          waves
              .get(wave)
              // Takes each shard's pieces to one writer.
              .apply(name.apply("ByShard"), GroupByKey.create())
              .apply(rewrite, StepFn.of("Rewrite", write).withSideInputs(sides))
              .setCoder(RecordCoder.byNumber(PieceResult.class))
              // Fixes the outputs, so that a retried commit sees the same files.
              .apply(name.apply("ByTable"), GroupByKey.create())
              .apply(commit, StepFn.of("Commit", replace).withSideInputs(tables))
              .setCoder(PackedRecord.coder(TableResult.class)));
    }
    return results.size() == 1 ? results.get(0) : flatten("Replace", results);
  }

  /** Stands in for {@link #rewriteAndCommit} in a dry run: each piece becomes its report row. */
  public static PCollection<PackedRecord<TableResult>> previewPieces(
      List<PCollection<KV<Integer, Piece>>> waves, PCollectionView<Iterable<RunTable>> tables) {
    return flatten("Preview", waves)
        .apply("Preview/Describe", ParDo.of(new DescribeFn(tables)).withSideInputs(tables))
        .setCoder(PackedRecord.coder(TableResult.class));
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

  private static <T> PCollection<T> flatten(String step, List<PCollection<T>> waves) {
    return PCollectionList.of(waves).apply(step + "/Flatten.PCollections", Flatten.pCollections());
  }

  static final class DescribeFn extends DoFn<KV<Integer, Piece>, PackedRecord<TableResult>> {
    private final Map<Integer, PiecePreview> previews = new HashMap<>();
    private final PCollectionView<Iterable<RunTable>> tables;

    DescribeFn(PCollectionView<Iterable<RunTable>> tables) {
      this.tables = tables;
    }

    @ProcessElement
    public void process(ProcessContext context) {
      Piece piece = context.element().getValue();
      Function<Integer, PiecePreview> open =
          table -> new PiecePreview(RunTable.find(context.sideInput(tables), table));
      previews.computeIfAbsent(piece.group().table(), open).add(piece);
    }

    /** One result for a whole bundle, because runners charge by the element. */
    @FinishBundle
    public void finish(FinishBundleContext context) {
      for (PiecePreview preview : previews.values()) {
        PackedRecord<TableResult> result = PackedRecord.of(TableResult.class, preview.result());
        context.output(result, GlobalWindow.INSTANCE.maxTimestamp(), GlobalWindow.INSTANCE);
      }
      previews.clear();
    }
  }
}
