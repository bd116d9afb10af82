package dev.screed.rewrite;

import dev.screed.columnar.RowPacker;
import dev.screed.columnar.RowUnpacker;
import dev.screed.columnar.SortKeyColumn;
import dev.screed.columnar.SortKeyLayout;
import dev.screed.columnar.parquet.ColumnWorkspace;
import dev.screed.columnar.parquet.ParquetLayout;
import dev.screed.columnar.parquet.write.OutputSizeForecast;
import dev.screed.columnar.parquet.write.ParquetOutput;
import dev.screed.model.FilePart;
import dev.screed.model.KeyShare;
import dev.screed.model.LiveFile;
import dev.screed.model.NewFile;
import dev.screed.model.RewriteResult;
import dev.screed.model.Task;
import dev.screed.sort.BinaryKey;
import dev.screed.sort.EntryCursor;
import dev.screed.sort.KeySample;
import dev.screed.sort.RangeSorter;
import dev.screed.sort.RowIntake;
import dev.screed.sort.SortSettings;
import dev.screed.sort.Sorter;
import dev.screed.sort.TracedSorter;
import dev.screed.spi.ProgressMeter;
import dev.screed.table.RewritePath;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.apache.commons.io.function.IOFunction;
import org.apache.commons.io.function.IOSupplier;

/**
 * Rewrites some parts through a sorter: all their rows are read, and then written in order. A
 * writer that has only a share of the keys first reads those, to find its range.
 */
final class SortedRewrite<R> {
  /** Gives all the parts' rows to an intake, and returns why fast paths declined some. */
  private interface Reading {
    Set<String> into(RowIntake rows, OutputSizeForecast counts) throws IOException;
  }

  /** Writes the sorted rows, for which the job's one part stands. */
  private interface Writing<R> {
    List<NewFile> from(Sorter sorter, RewriteJob<R> kept) throws IOException;
  }

  private final RewriteSupport<R> kind;
  private final RewriteJob<R> job;
  private final RowOrder<R> order;
  private final KeyShare share;
  private final SortSettings sorting;

  SortedRewrite(RewriteSupport<R> kind, RewriteJob<R> job, RowOrder<R> order, KeyShare share) {
    this.kind = kind;
    this.job = job;
    this.order = order;
    this.share = share;
    this.sorting = order.sorting(job.context().memory());
  }

  /** From columns to columns, with no object per row. */
  RewriteResult byColumns(boolean toOrc) throws IOException {
    ParquetLayout layout = kind.layout();
    List<SortKeyColumn> key = order.keyColumns(layout.schema());
    SortKeyLayout keysOnly = SortKeyLayout.of(layout, key);
    return run(
        columns(keysOnly.layout(), keysOnly.key()),
        columns(layout, key),
        (sorter, kept) -> {
          RowUnpacker rows = new RowUnpacker(layout);
          if (toOrc) {
            return OrcRewrite.write(
                kind, job.parts(), kept, output -> rows.unpack(sorter.sorted(), output));
          }
          try (ColumnWorkspace workspace = ColumnWorkspace.forWriting(layout);
              ParquetOutput output =
                  kept.newOutput(
                      layout, kept.newForecast(), workspace, kind.newOutputs(job.parts()))) {
            rows.unpack(sorter.sorted(), output);
            return output.finish();
          }
        });
  }

  /** With a library's reader and writer. */
  RewriteResult byRows() throws IOException {
    return run(
        rows(row -> new byte[0]),
        rows(order::encode),
        (sorter, kept) -> {
          RowSource<R> sorted =
              (all, out) -> {
                for (EntryCursor row = sorter.sorted(); row.next(); ) {
                  int end = row.rowStart() + row.rowLength();
                  out.keep(order.decode(Arrays.copyOfRange(row.bytes(), row.rowStart(), end)));
                }
              };
          return RowRewrite.run(kind, job.parts(), kept, sorted).files();
        });
  }

  private RewriteResult run(Reading keys, Reading rows, Writing<R> writing) throws IOException {
    // Reading is half of the work, and writing the other.
    ProgressMeter reading = metered(share.isAll() ? 2 : 4 * share.of());
    RangeSorter ranged = null;
    if (!share.isAll()) {
      KeySample sample = sorting.newSample();
      keys.into(sample, new OutputSizeForecast(job.parts(), reading));
      ranged = sorting.newSorter(sample, share);
    }
    Optional<IOSupplier<OutputStream>> trace = kind.sortTrace();
    Sorter plain = ranged == null ? sorting.newSorter() : ranged;
    try (Sorter sorter = trace.isPresent() ? new TracedSorter(plain) : plain) {
      OutputSizeForecast read = new OutputSizeForecast(job.parts(), reading);
      Set<String> declined = rows.into(sorter, read);
      long kept =
          ranged == null
              ? read.rowsRead() - read.rowsDropped()
              : ranged.range().spans().get(0).rows();
      List<NewFile> files = writing.from(sorter, jobOf(kept));
      if (sorter instanceof TracedSorter traced) {
        traced.writeTrace(trace.orElseThrow().get());
      }
      int parts = job.parts().size();
      RewritePath path = sorter.cameInRuns(parts) ? RewritePath.MERGE : RewritePath.SORT;
      // Every writer drops the same rows, and the first counts them.
      long dropped = share.from() == 0 ? read.rowsDropped() : 0;
      RewriteResult result =
          RewriteResult.of(kept + dropped, dropped, files)
              .withTrail(read.resultOf(files).trail())
              .withPaths(Collections.nCopies(parts, path), declined);
      return ranged == null ? result : result.withRange(ranged.range());
    }
  }

  private Reading columns(ParquetLayout layout, List<SortKeyColumn> key) {
    return (rows, counts) -> {
      // A workspace of its own, so that the last input's bytes are let go before the writing.
      try (ColumnWorkspace workspace = ColumnWorkspace.forReading(layout)) {
        RowPacker packer = new RowPacker(layout, key, sorting.newKey(), rows, counts);
        ColumnarRewrite<R> reading = new ColumnarRewrite<>(kind, workspace, packer);
        job.forEachPart(counts, reading::add);
        return reading.declined;
      }
    };
  }

  private Reading rows(IOFunction<R, byte[]> encoder) {
    return (rows, counts) -> {
      BinaryKey key = sorting.newKey();
      RowSink<R> sink =
          new RowSink<>() {
            @Override
            public void keep(R row) throws IOException {
              key.clear();
              order.addKey(row, key);
              byte[] bytes = encoder.apply(row);
              rows.add(key, bytes, 0, bytes.length);
              counts.kept(1);
            }

            @Override
            public void drop() {
              counts.dropped(1);
            }
          };
      RowSource<R> source = kind.libraryReader();
      job.forEachPart(counts, part -> source.read(part, sink));
      return Set.of();
    };
  }

  /** Counts so many rows as one. */
  private ProgressMeter metered(int rowsForOne) {
    long[] uncounted = {0};
    return rows -> {
      uncounted[0] += rows;
      job.context().meter().rowsRead(uncounted[0] / rowsForOne);
      uncounted[0] %= rowsForOne;
    };
  }

  /** The rows in the sorter as one file, by which a writer sizes its outputs. */
  private RewriteJob<R> jobOf(long rows) {
    List<FilePart> parts = job.parts();
    LiveFile first = parts.get(0).file();
    String name = first.location() + (parts.size() > 1 ? " or a file that is sorted with it" : "");
    long bytes = Math.max(1, share.partOf(new Task(parts).outputBytes()));
    LiveFile all = LiveFile.plain(name, first.format(), bytes, rows);
    return new RewriteJob<>(
        kind, List.of(FilePart.whole(all)), job.sizes(), job.context().withMeter(metered(2)));
  }
}
