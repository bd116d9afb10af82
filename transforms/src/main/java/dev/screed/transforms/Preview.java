package dev.screed.transforms;

import dev.screed.report.Report;
import dev.screed.table.DataFormat;
import dev.screed.table.LiveFile;
import dev.screed.table.Outcome;
import dev.screed.table.Piece;
import dev.screed.table.Verdict;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.beam.sdk.transforms.DoFn;
import org.apache.beam.sdk.transforms.Flatten;
import org.apache.beam.sdk.transforms.PTransform;
import org.apache.beam.sdk.transforms.ParDo;
import org.apache.beam.sdk.transforms.windowing.GlobalWindow;
import org.apache.beam.sdk.values.KV;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.PCollectionList;
import org.apache.beam.sdk.values.PCollectionView;

/** Stands in for Rewrite and Commit in a dry run: each piece becomes its line in the report. */
final class Preview
    extends PTransform<PCollectionList<KV<Integer, Piece>>, PCollection<Packed<TableResult>>> {
  private static final long serialVersionUID = 1L;

  private final PCollectionView<Iterable<OpenTable>> tables;

  Preview(PCollectionView<Iterable<OpenTable>> tables) {
    this.tables = tables;
  }

  @Override
  public PCollection<Packed<TableResult>> expand(PCollectionList<KV<Integer, Piece>> waves) {
    return waves
        .apply(Flatten.pCollections())
        .apply("Describe", ParDo.of(new DescribeFn(tables)).withSideInputs(tables))
        .setCoder(Packed.coder(TableResult.class));
  }

  static final class DescribeFn extends DoFn<KV<Integer, Piece>, Packed<TableResult>> {
    private static final long serialVersionUID = 1L;

    private final PCollectionView<Iterable<OpenTable>> tables;

    private final Map<Integer, Tally> tallies = new HashMap<>();

    DescribeFn(PCollectionView<Iterable<OpenTable>> tables) {
      this.tables = tables;
    }

    @ProcessElement
    public void process(ProcessContext context) {
      Piece piece = context.element().getValue();
      tallies
          .computeIfAbsent(
              piece.group().table(),
              table -> new Tally(OpenTable.find(context.sideInput(tables), table)))
          .add(piece);
    }

    /** One result for a whole bundle, because runners charge by the element. */
    @FinishBundle
    public void finish(FinishBundleContext context) {
      for (Tally tally : tallies.values()) {
        context.output(
            Packed.of(TableResult.class, tally.result()),
            GlobalWindow.INSTANCE.maxTimestamp(),
            GlobalWindow.INSTANCE);
      }
      tallies.clear();
    }
  }

  private static final class Tally {
    /** A task comes to about one file. */
    private record Expected(DataFormat format, long bytes) {}

    private final List<TableResult.Row> rows = new ArrayList<>();
    private final List<LiveFile> inputs = new ArrayList<>();
    private final List<Expected> outputs = new ArrayList<>();
    private final OpenTable table;

    Tally(OpenTable table) {
      this.table = table;
    }

    void add(Piece piece) {
      rows.add(
          new PieceResult(piece, null, null, null)
              .toRow(table.ref(), new Verdict(piece.group(), Outcome.PLANNED, null)));
      inputs.addAll(piece.files());
      piece
          .tasks()
          .forEach(
              task -> outputs.add(new Expected(piece.group().outputFormat(), task.outputBytes())));
    }

    TableResult result() {
      return new TableResult(
          table.index(),
          rows,
          Report.Totals.NONE,
          Survey.count(inputs),
          Report.Files.of(outputs, Expected::format, Expected::bytes),
          List.of(),
          List.of());
    }
  }
}
