package dev.screed.rewrite;

import dev.screed.columnar.RowPacker;
import dev.screed.columnar.SortKeyColumn;
import dev.screed.columnar.parquet.ColumnWorkspace;
import dev.screed.columnar.parquet.ParquetLayout;
import dev.screed.columnar.parquet.write.OutputSizeForecast;
import dev.screed.columnar.parquet.write.ParquetFiles;
import dev.screed.columnar.parquet.write.ParquetOutput;
import dev.screed.model.FilePart;
import dev.screed.model.LiveFile;
import dev.screed.model.NewFile;
import dev.screed.model.RewriteResult;
import dev.screed.model.Task;
import dev.screed.sort.BinaryKey;
import dev.screed.sort.EntryCursor;
import dev.screed.sort.SortSettings;
import dev.screed.sort.Sorter;
import dev.screed.sort.TracedSorter;
import dev.screed.spi.ProgressMeter;
import dev.screed.spi.WriterContext;
import dev.screed.table.RewritePath;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.apache.commons.io.function.IOSupplier;

/** Rewrites some parts through a sorter: all their rows are read, and then written in order. */
final class SortedRewrite<R> {
  private final RewriteJob<R> job;
  private final SortSettings sorting;
  private final OutputSizeForecast read;
  private final Optional<IOSupplier<OutputStream>> trace;
  private long halfRows;

  SortedRewrite(
      RewriteJob<R> whole, SortSettings sorting, Optional<IOSupplier<OutputStream>> trace) {
    // Each row passes twice, and counts half each time.
    ProgressMeter halves =
        rows -> {
          halfRows += rows;
          whole.context().meter().rowsRead(halfRows / 2);
          halfRows %= 2;
        };
    WriterContext context = whole.context().withMeter(halves);
    this.job = new RewriteJob<>(whole.inputs(), whole.parts(), whole.sizes(), context);
    this.sorting = sorting;
    this.trace = trace;
    this.read = job.newForecast();
  }

  /** From columns to columns, with no object per row. */
  RewriteResult byColumns(ParquetLayout layout, List<SortKeyColumn> key, ParquetFiles files)
      throws IOException {
    try (Sorter sorter = newSorter()) {
      RowPacker packer = new RowPacker(layout, key, sorting.newKey(), sorter, read);
      Set<String> declined;
      // A workspace each, so that the last input's bytes are let go before the writing.
      try (ColumnWorkspace workspace = ColumnWorkspace.forReading(layout)) {
        ColumnarRewrite<R> reading = new ColumnarRewrite<>(job.inputs(), workspace, packer);
        job.forEachPart(read, reading::add);
        declined = reading.declined;
      }
      try (ColumnWorkspace workspace = ColumnWorkspace.forWriting(layout);
          ParquetOutput output = job.newOutput(layout, kept().newForecast(), workspace, files)) {
        packer.unpack(sorter.sorted(), output, count -> output.advance(count, 0));
        return result(output.finish(), sorter, declined);
      }
    }
  }

  /** With a library's reader and writer. */
  RewriteResult byRows(RowOrder<R> order, RewriteSupport<R> kind) throws IOException {
    try (Sorter sorter = newSorter()) {
      RowSink<R> sink = sinkInto(sorter, order);
      RowSource<R> source = kind.libraryReader();
      job.forEachPart(read, part -> source.read(part, sink));
      RowSource<R> sorted =
          (all, out) -> {
            for (EntryCursor row = sorter.sorted(); row.next(); ) {
              int end = row.rowStart() + row.rowLength();
              out.keep(order.decode(Arrays.copyOfRange(row.bytes(), row.rowStart(), end)));
            }
          };
      return result(RowRewrite.run(kind, job.parts(), kept(), sorted).files(), sorter, Set.of());
    }
  }

  private Sorter newSorter() {
    return trace.isPresent() ? new TracedSorter(sorting.newSorter()) : sorting.newSorter();
  }

  private RowSink<R> sinkInto(Sorter sorter, RowOrder<R> order) {
    BinaryKey key = sorting.newKey();
    return new RowSink<>() {
      @Override
      public void keep(R row) throws IOException {
        key.clear();
        order.addKey(row, key);
        byte[] bytes = order.encode(row);
        sorter.add(key, bytes, 0, bytes.length);
        read.kept(1);
      }

      @Override
      public void drop() {
        read.dropped(1);
      }
    };
  }

  /** The rows in the sorter as one file, by which a writer sizes its outputs. */
  private RewriteJob<R> kept() {
    List<FilePart> parts = job.parts();
    LiveFile first = parts.get(0).file();
    String name = first.location() + (parts.size() > 1 ? " or a file that is sorted with it" : "");
    long bytes = Math.max(1, new Task(parts).outputBytes());
    LiveFile all =
        LiveFile.plain(name, first.format(), bytes, read.rowsRead() - read.rowsDropped());
    return new RewriteJob<>(job.inputs(), List.of(FilePart.whole(all)), job.sizes(), job.context());
  }

  private RewriteResult result(List<NewFile> files, Sorter sorter, Set<String> declined)
      throws IOException {
    if (sorter instanceof TracedSorter traced) {
      traced.writeTrace(trace.orElseThrow().get());
    }
    int parts = job.parts().size();
    RewritePath path = sorter.cameInRuns(parts) ? RewritePath.MERGE : RewritePath.SORT;
    return read.resultOf(files).withPaths(Collections.nCopies(parts, path), declined);
  }
}
