package dev.screed.columnar;

import dev.screed.table.FilePart;
import dev.screed.table.RewritePath;
import java.io.IOException;
import java.util.List;
import java.util.Optional;

/** Moves files of any format into an output. The decoders share their batches. */
final class Decoders {
  private final Splicer splicer;
  private final Transcoder transcoder;
  private final OrcDecoder orc;

  Decoders(ColumnOutput output, Workspace workspace) {
    List<ColumnBatch> batches =
        output.columns().stream().map(column -> new ColumnBatch(column.column())).toList();
    this.splicer = new Splicer(output, workspace, batches);
    this.transcoder = new Transcoder(output, workspace, batches);
    this.orc = new OrcDecoder(output, workspace, batches);
  }

  /** Reads the file that the window is on. Empty, with nothing written, if it needs the library. */
  Optional<RewritePath> add(FilePart part, Binding binding, DeletedRows deleted)
      throws IOException {
    return switch (part.file().format()) {
      case AVRO -> transcoder.add(part, binding, deleted);
      case PARQUET -> splicer.add(part, binding, deleted);
      case ORC -> orc.add(part, binding, deleted);
    };
  }
}
