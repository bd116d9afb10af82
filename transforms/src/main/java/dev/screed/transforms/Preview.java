package dev.screed.transforms;

import dev.screed.report.Report;
import dev.screed.table.Outcome;
import dev.screed.table.Piece;
import dev.screed.table.Task;
import dev.screed.table.Verdict;
import java.util.List;
import org.apache.beam.sdk.transforms.DoFn;
import org.apache.beam.sdk.transforms.PTransform;
import org.apache.beam.sdk.transforms.ParDo;
import org.apache.beam.sdk.values.KV;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.PCollectionView;

/** Stands in for Rewrite and Commit in a dry run: each piece becomes its line in the report. */
final class Preview extends PTransform<PCollection<KV<Integer, Piece>>, PCollection<TableResult>> {
  private static final long serialVersionUID = 1L;

  private final PCollectionView<Iterable<OpenTable>> tables;

  Preview(PCollectionView<Iterable<OpenTable>> tables) {
    this.tables = tables;
  }

  @Override
  public PCollection<TableResult> expand(PCollection<KV<Integer, Piece>> pieces) {
    return pieces
        .apply("Describe", ParDo.of(new DescribeFn(tables)).withSideInputs(tables))
        .setCoder(RecordCoder.of(TableResult.class));
  }

  static final class DescribeFn extends DoFn<KV<Integer, Piece>, TableResult> {
    private static final long serialVersionUID = 1L;

    private final PCollectionView<Iterable<OpenTable>> tables;

    DescribeFn(PCollectionView<Iterable<OpenTable>> tables) {
      this.tables = tables;
    }

    @ProcessElement
    public void process(ProcessContext context) {
      context.output(planned(context.element().getValue(), context.sideInput(tables)));
    }
  }

  private static TableResult planned(Piece piece, Iterable<OpenTable> tables) {
    int table = piece.group().table();
    TableResult.Row row =
        new PieceResult(piece, null, null, null)
            .toRow(
                OpenTable.find(tables, table).ref(),
                new Verdict(piece.group(), Outcome.PLANNED, null));
    return new TableResult(
        table,
        List.of(row),
        Report.Totals.NONE,
        Survey.count(piece.files()),
        expectedOutputs(piece),
        List.of(),
        List.of());
  }

  /** A task comes to about one file. */
  private static Report.Files expectedOutputs(Piece piece) {
    return Report.Files.of(piece.tasks(), task -> piece.group().outputFormat(), Task::outputBytes);
  }
}
