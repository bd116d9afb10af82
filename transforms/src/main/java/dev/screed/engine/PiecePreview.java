package dev.screed.engine;

import dev.screed.model.FileCounts;
import dev.screed.model.GroupVerdict;
import dev.screed.model.Piece;
import dev.screed.report.Report;
import dev.screed.table.DataFormat;
import dev.screed.table.Outcome;
import java.util.ArrayList;
import java.util.List;

/** What a dry run reports for pieces of one table, in place of rewriting and committing them. */
public final class PiecePreview {
  /** A task comes to about one file. */
  private record Expected(DataFormat format, long bytes) {}

  private final List<Report.GroupRow> rows = new ArrayList<>();

  private final List<Expected> outputs = new ArrayList<>();
  private final RunTable table;
  private Report.Files inputs = FileCounts.NONE;

  public PiecePreview(RunTable table) {
    this.table = table;
  }

  public void add(Piece piece) {
    GroupVerdict planned = new GroupVerdict(piece.group(), Outcome.PLANNED, null);
    rows.add(new PieceResult(piece, null, null, null).toRow(table.ref(), planned, text -> text));
    if (!piece.group().traits().rewritesRows()) {
      return;
    }
    inputs = FileCounts.plus(inputs, FileCounts.of(piece.files()));
    DataFormat format = piece.group().outputFormat();
    if (!piece.sharesASort()) {
      piece
          .tasks()
          .forEach(
              task -> outputs.add(new Expected(format, task.keys().partOf(task.outputBytes()))));
    } else if (piece.index() == 0) {
      piece.tasks().forEach(task -> outputs.add(new Expected(format, task.outputBytes())));
    }
  }

  public int pieces() {
    return rows.size();
  }

  public TableResult result() {

    Report.Files out = FileCounts.of(outputs, Expected::format, Expected::bytes);
    return new TableResult(
        table.index(), rows, List.of(), RunReport.NO_TOTALS, inputs, out, List.of(), List.of());
  }
}
