package dev.screed.paimon;

import dev.screed.columnar.RowRewrite;
import dev.screed.columnar.SortedRewrite;
import dev.screed.sort.Sorting;
import dev.screed.table.Failure;
import dev.screed.table.FilePart;
import dev.screed.table.Layout;
import dev.screed.table.LiveFile;
import dev.screed.table.Meter;
import dev.screed.table.Piece;
import dev.screed.table.RecordCodec;
import dev.screed.table.RewritePath;
import dev.screed.table.Rewritten;
import dev.screed.table.Task;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** Rewrites one piece of an append table, on the fast paths where its files allow. */
final class AppendRewrite {
  private final TableView view;
  private final Piece piece;
  private final CreatedFiles created;
  private final Meter meter;
  private final Bucket bucket;
  private final AppendReader reader;

  AppendRewrite(TableView view, Piece piece, CreatedFiles created, Meter meter) {
    this.view = view;
    this.piece = piece;
    this.created = created;
    this.meter = meter;
    this.bucket = Bucket.of(piece.group());
    this.reader = new AppendReader(view, bucket);
  }

  Rewritten run() throws IOException {
    // In an ordered bucket each task is a run of neighbours, and other files lie between two tasks.
    List<List<FilePart>> runs =
        piece.group().layout() == Layout.ORDERED
            ? piece.tasks().stream().map(Task::parts).toList()
            : List.of(piece.parts());
    List<Rewritten> results = new ArrayList<>();
    for (List<FilePart> run : runs) {
      results.add(rewrite(run));
    }
    return new Rewritten(
        results.stream().mapToLong(Rewritten::rowsRead).sum(),
        results.stream().mapToLong(Rewritten::rowsDeleted).sum(),
        results.stream().flatMap(result -> result.files().stream()).toList(),
        results.stream().flatMap(result -> result.paths().stream()).toList(),
        RecordCodec.encode(new PieceHandle(List.of(), null, created.locations())));
  }

  private Rewritten rewrite(List<FilePart> run) throws IOException {
    LiveFile last = run.get(run.size() - 1).file();
    if (FileHandle.of(last).tiedWithNext()) {
      throw new Failure(
          "%s has the same sequence number as the file after it, so rewriting it alone would change the order of the rows. Run once with --rewriteAll for this --partition and --buckets."
              .formatted(last.location()));
    }
    AppendOutputs outputs = new AppendOutputs(view, bucket, created, run);
    boolean byRows = run.stream().allMatch(part -> part.file().path() == RewritePath.ROWS);
    if (piece.group().layout() == Layout.CLUSTERED) {
      Sorting sorting = Sorting.of(view.settings().ordering().columns(), view.settings());
      SortedRewrite sorted = new SortedRewrite(sorting, view.policy().sizes(), run, meter);
      return byRows
          ? sorted.byRows(new RowOrder(view), reader, outputs::open, outputs::startAgain)
          : new FastRewrite(view, bucket, reader, outputs).run(sorted);
    }
    return byRows
        ? RowRewrite.run(
            view.policy().sizes(), run, reader, outputs::open, outputs::startAgain, meter)
        : new FastRewrite(view, bucket, reader, outputs).run(run, meter);
  }
}
