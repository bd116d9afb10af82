package dev.screed.iceberg;

import dev.screed.columnar.RowRewrite;
import dev.screed.columnar.SortedRewrite;
import dev.screed.table.DataFormat;
import dev.screed.table.Failure;
import dev.screed.table.FilePart;
import dev.screed.table.Leftovers;
import dev.screed.table.Meter;
import dev.screed.table.Piece;
import dev.screed.table.RewritePath;
import dev.screed.table.Rewritten;
import java.io.IOException;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Optional;
import org.apache.iceberg.FileFormat;

/**
 * Rewrites one piece: on the fast paths where its files allow, and sorted where the run has an
 * order.
 */
final class PieceRewrite {
  private final TableView view;
  private final Partition partition;
  private final List<FilePart> parts;
  private final Meter meter;
  private final boolean fast;

  PieceRewrite(TableView view, Piece piece, Meter meter) {
    this.view = view;
    this.partition = Partition.of(piece.group());
    this.parts = piece.parts();
    this.meter = meter;
    this.fast = parts.stream().anyMatch(part -> part.file().path() != RewritePath.ROWS);
  }

  Rewritten run() throws IOException {
    RowOrder order = view.order();
    if (order == null) {
      return join(parts);
    }
    Optional<List<FilePart>> chain = Chain.of(view, order, reader(), parts);
    if (chain.isEmpty()) {
      return sort(order);
    }
    Rewritten done = join(chain.get());
    IdentityHashMap<FilePart, RewritePath> paths = new IdentityHashMap<>();
    for (FilePart part : chain.get()) {
      paths.put(part, done.paths().get(paths.size()));
    }
    return new Rewritten(
        done.rowsRead(),
        done.rowsDeleted(),
        done.files(),
        parts.stream().map(paths::get).toList(),
        done.handle());
  }

  private Rewritten join(List<FilePart> inOrder) throws IOException {
    if (!fast) {
      return joinByRows(inOrder);
    }
    FastRewrite rewrite = new FastRewrite(view, partition, inOrder);
    if (!toOrc()) {
      return rewrite.run(meter);
    }
    try {
      return rewrite.runToOrc(outputs(), meter);
    } catch (Failure e) {
      // Iceberg's ORC takes values that columns of Parquet's do not, such as a null in a required
      // field.
      boolean unfit =
          e.getCause() instanceof IllegalArgumentException
              || e.getCause() instanceof NullPointerException;
      if (!unfit || !Leftovers.of(e).isEmpty()) {
        throw e;
      }
      return joinByRows(inOrder);
    }
  }

  private Rewritten joinByRows(List<FilePart> inOrder) throws IOException {
    Outputs outputs = outputs();
    return outputs.keptOnlyIf(
        () ->
            RowRewrite.run(
                view.sizes(),
                inOrder,
                reader()::read,
                () -> outputs.rowFile(outputs.create()),
                outputs::deleteAll,
                meter));
  }

  private Rewritten sort(RowOrder order) throws IOException {
    SortedRewrite sorted =
        new SortedRewrite(order.sorting(view.settings()), view.sizes(), parts, meter);
    if (fast && !toOrc()) {
      return new FastRewrite(view, partition, parts).run(sorted, order);
    }
    Outputs outputs = outputs();
    return outputs.keptOnlyIf(
        () ->
            sorted.byRows(
                new RecordBytes(view.schema(), order),
                reader()::read,
                () -> outputs.rowFile(outputs.create()),
                outputs::deleteAll));
  }

  private boolean toOrc() {
    return view.state().outputFormat() == DataFormat.ORC;
  }

  private RowReader reader() {
    return new RowReader(view, partition, parts);
  }

  private Outputs outputs() {
    return new Outputs(view, partition, FileFormat.valueOf(view.state().outputFormat().name()));
  }
}
