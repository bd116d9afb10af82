package dev.screed.iceberg;

import dev.screed.columnar.RowRewrite;
import dev.screed.table.FilePart;
import dev.screed.table.Piece;
import dev.screed.table.RewritePath;
import dev.screed.table.Rewritten;
import java.io.IOException;
import java.util.List;

/** Rewrites one piece, on the fast paths where its files allow. */
final class PieceRewrite {
  private final TableView view;
  private final List<FilePart> parts;
  private final Partition partition;
  private final RowReader reader;
  private final Outputs outputs;

  PieceRewrite(TableView view, Piece piece) {
    this.view = view;
    this.parts = piece.parts();
    this.partition = Partition.of(piece.group());
    this.reader = new RowReader(view, partition, parts);
    this.outputs = new Outputs(view, partition, piece);
  }

  Rewritten run() throws IOException {
    try {
      boolean allRows = parts.stream().allMatch(part -> part.file().path() == RewritePath.ROWS);
      return allRows
          ? RowRewrite.run(
              view.sizes(),
              parts,
              reader::read,
              () -> outputs.rowFile(outputs.create()),
              outputs::deleteAll)
          : new FastRewrite(view, partition, reader, outputs).run(parts);
    } catch (IOException | RuntimeException | Error e) {
      try {
        outputs.deleteAll();
      } catch (RuntimeException cleanUp) {
        e.addSuppressed(cleanUp);
      }
      throw e;
    }
  }
}
