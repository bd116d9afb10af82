package dev.screed.transforms;

import dev.screed.report.Report;
import dev.screed.table.Outcome;
import dev.screed.table.Piece;
import dev.screed.table.TableRef;
import dev.screed.table.Task;
import dev.screed.table.Verdict;
import java.util.List;
import org.apache.beam.sdk.transforms.MapElements;
import org.apache.beam.sdk.transforms.PTransform;
import org.apache.beam.sdk.values.KV;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.TypeDescriptor;

/** Stands in for Rewrite and Commit in a dry run: each piece becomes its line in the report. */
final class Preview extends PTransform<PCollection<KV<Integer, Piece>>, PCollection<TableResult>> {
  private static final long serialVersionUID = 1L;

  private final Run run;

  Preview(Run run) {
    this.run = run;
  }

  @Override
  public PCollection<TableResult> expand(PCollection<KV<Integer, Piece>> pieces) {
    List<TableRef> tables = run.tables();
    return pieces
        .apply(
            "Describe",
            MapElements.into(TypeDescriptor.of(TableResult.class))
                .via((KV<Integer, Piece> keyed) -> planned(keyed.getValue(), tables)))
        .setCoder(RecordCoder.of(TableResult.class));
  }

  private static TableResult planned(Piece piece, List<TableRef> tables) {
    int table = piece.group().table();
    TableResult.Row row =
        new PieceResult(piece, null, null, null)
            .toRow(tables.get(table), new Verdict(piece.group(), Outcome.PLANNED, null));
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
