package dev.screed.rewrite;

import dev.screed.columnar.FileDecoders;
import dev.screed.columnar.bind.ColumnOutput;
import dev.screed.columnar.bind.FileBinding;
import dev.screed.columnar.parquet.ColumnWorkspace;
import dev.screed.columnar.parquet.ParquetLayout;
import dev.screed.columnar.parquet.write.OutputSizeForecast;
import dev.screed.columnar.parquet.write.ParquetFiles;
import dev.screed.columnar.parquet.write.ParquetOutput;
import dev.screed.error.Secrets;
import dev.screed.io.SeekableSource;
import dev.screed.model.FastPath;
import dev.screed.model.FilePart;
import dev.screed.model.LiveFile;
import dev.screed.model.RewriteResult;
import dev.screed.table.DataFormat;
import dev.screed.table.RewritePath;
import java.io.IOException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Rewrites a piece into Parquet on the fast paths. A file that they cannot take goes through the
 * library's reader and writer into memory, and is spliced from there. So one odd file costs only
 * its own time, and a piece of mixed files still ends in evenly sized outputs.
 */
final class ColumnarRewrite<R> {
  private static final Logger LOG = LoggerFactory.getLogger(ColumnarRewrite.class);

  /** How much the library writes into memory before it is spliced. */
  private static final long CONVERTED_BYTES = 32 << 20;

  /** Why parts have gone through the library so far. */
  final Set<String> declined = new LinkedHashSet<>();

  private final RewriteInputs<R> inputs;
  private final ColumnWorkspace workspace;
  private final ColumnOutput output;
  private final FileDecoders decoders;

  ColumnarRewrite(RewriteInputs<R> inputs, ColumnWorkspace workspace, ColumnOutput output) {
    this.inputs = inputs;
    this.workspace = workspace;
    this.output = output;
    this.decoders = new FileDecoders(output, workspace);
  }

  static <R> RewriteResult run(RewriteJob<R> job, ParquetLayout layout, ParquetFiles files)
      throws IOException {
    OutputSizeForecast counts = job.newForecast();
    try (ColumnWorkspace workspace = ColumnWorkspace.forWriting(layout);
        ParquetOutput output = job.newOutput(layout, counts, workspace, files)) {
      ColumnarRewrite<R> reading = new ColumnarRewrite<>(job.inputs(), workspace, output);
      List<RewritePath> paths = new ArrayList<>();
      job.forEachPart(counts, part -> paths.add(reading.add(part)));
      return counts.resultOf(output.finish()).withPaths(paths, reading.declined);
    }
  }

  RewritePath add(FilePart part) throws IOException {
    FastPath<RewritePath> path = decode(part);
    if (LOG.isDebugEnabled()) {
      LOG.debug("{}: fast path {}", Secrets.hide(part.file().location()), path);
    }
    if (path instanceof FastPath.Taken<RewritePath> taken) {
      return taken.value();
    }
    declined.add(path.reason());
    Conversion conversion = new Conversion();
    inputs.read(part, conversion);
    conversion.splice();
    return RewritePath.ROWS;
  }

  private FastPath<RewritePath> decode(FilePart part) throws IOException {
    FastPath<FileBinding> binding = inputs.bind(part);
    if (!(binding instanceof FastPath.Taken<FileBinding> bound)) {
      return binding.asDeclined();
    }
    try (SeekableSource source = inputs.open(part)) {
      workspace.readBuffer.attach(source);
      return decoders.add(part, bound.value(), () -> inputs.deletedRows(part));
    }
  }

  private final class Conversion implements RowSink<R> {
    /** Few, as a row may have megabytes. */
    private static final int ROWS_BETWEEN_CHECKS = 8;

    private RewriteInputs.@Nullable MemoryFile<R> file;
    private long rows;
    private long dropped;

    @Override
    public void keep(R row) throws IOException {
      if (file == null) {
        file = inputs.newMemoryFile();
      }
      file.rows().write(row);
      if (++rows % ROWS_BETWEEN_CHECKS == 0 && file.rows().estimatedBytes() >= CONVERTED_BYTES) {
        splice();
      }
    }

    @Override
    public void drop() {
      dropped++;
    }

    void splice() throws IOException {
      output.advance(0, dropped);
      dropped = 0;
      if (file == null) {
        return;
      }
      String location = file.rows().finish().location();
      byte[] content = file.content().get();
      workspace.readBuffer.attach(SeekableSource.of(location, content));
      LiveFile converted = LiveFile.plain(location, DataFormat.PARQUET, content.length, rows);
      FastPath<?> path = decoders.add(FilePart.whole(converted), FileBinding.BY_NAME, BitSet::new);
      if (path.objection().isPresent()) {
        throw new IllegalStateException("The library wrote another schema than the output has.");
      }
      file = null;
      rows = 0;
    }
  }
}
