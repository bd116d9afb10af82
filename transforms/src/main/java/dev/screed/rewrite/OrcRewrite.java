package dev.screed.rewrite;

import static java.util.Objects.requireNonNull;

import dev.screed.columnar.PackedColumn;
import dev.screed.columnar.PackedOutput;
import dev.screed.columnar.bind.ColumnOutput;
import dev.screed.columnar.orc.OrcVectorFiller;
import dev.screed.columnar.parquet.ColumnWorkspace;
import dev.screed.columnar.parquet.ParquetLayout;
import dev.screed.columnar.parquet.write.WrittenParquetFile;
import dev.screed.columnar.vector.ColumnBatch;
import dev.screed.config.SizeRules;
import dev.screed.model.FilePart;
import dev.screed.model.NewFile;
import dev.screed.model.RewriteResult;
import dev.screed.table.RewritePath;
import java.io.IOException;
import java.util.List;
import org.apache.commons.io.function.IOConsumer;
import org.apache.orc.storage.ql.exec.vector.VectorizedRowBatch;
import org.jspecify.annotations.Nullable;

/**
 * Rewrites a piece into ORC by batches. Inputs are decoded as for a Parquet output, their columns
 * are put into the vectors of a library's writer, and its files are sized as on the {@code rows}
 * path.
 */
public final class OrcRewrite extends PackedOutput {
  private static final int BATCH_BYTES = 128 << 10;

  /** Decoded rows, which a writer takes in one go or in several. */
  public static final class Rows {
    private final List<PackedColumn> columns;
    private final List<OrcVectorFiller> fillers;
    private int left;

    private Rows(List<PackedColumn> columns, List<OrcVectorFiller> fillers) {
      this.columns = columns;
      this.fillers = fillers;
    }

    public boolean isEmpty() {
      return left == 0;
    }

    /** A leaf's totals so far, with all these rows added. The statistics are changed in place. */
    public WrittenParquetFile.Column addTo(WrittenParquetFile.Column totals, int leaf) {
      ColumnBatch column = columns.get(leaf).batch();
      column.values().addTo(totals.statistics());
      totals.statistics().incrementNumNulls(column.levels().size() - column.values().size());
      return new WrittenParquetFile.Column(
          totals.values() + column.levels().size(), totals.statistics());
    }

    /** Moves as many as the batch has room for. */
    public void moveTo(VectorizedRowBatch batch) {
      int count = Math.min(left, batch.getMaxSize() - batch.size);
      for (int leaf = 0; leaf < columns.size(); leaf++) {
        ColumnBatch column = columns.get(leaf).batch();
        column.take(count);
        fillers.get(leaf).fill(column, batch);
      }
      batch.size += count;
      left -= count;
    }
  }

  private final Rows rows;
  private @Nullable RowRewrite<Rows> attempt;
  private double bytesPerRow;

  private OrcRewrite(ParquetLayout layout, SizeRules sizes) {
    super(
        layout,
        Math.max(1, Math.min(BATCH_BYTES, sizes.target() / BatchCopy.FEWEST_BATCHES_IN_FILE)));
    this.rows = new Rows(columns(), OrcVectorFiller.of(layout.schema()));
    // Dictionaries hide how large rows are, so the first batch is a small one.
    this.bytesPerRow = rowGroupBytes() / 16.0;
  }

  /** The writer's ORC type must have the shape of the layout's schema. */
  static <R> RewriteResult run(RewriteSupport<R> kind, RewriteJob<R> job) throws IOException {
    OrcRewrite output = new OrcRewrite(kind.layout(), job.sizes());
    try (ColumnWorkspace workspace = ColumnWorkspace.forReading(output.layout())) {
      ColumnarRewrite<R> columns = new ColumnarRewrite<>(kind, workspace, output);
      RowRewrite.Reading<Rows> reading =
          (part, attempt) -> {
            output.begin(attempt);
            return columns.add(part) == RewritePath.ROWS ? RewritePath.ROWS : RewritePath.CONVERT;
          };
      RewriteResult done =
          RowRewrite.run(
              job, kind.created(), reading, () -> output.opener(kind.newOutputs(job.parts())));
      return done.withPaths(done.paths(), columns.declined);
    }
  }

  /**
   * Writes what {@code rows} gives to an output, in place of {@code inputs}. It may be asked again.
   */
  static <R> List<NewFile> write(
      RewriteSupport<R> kind,
      List<FilePart> inputs,
      RewriteJob<R> job,
      IOConsumer<ColumnOutput> rows)
      throws IOException {
    OrcRewrite output = new OrcRewrite(kind.layout(), job.sizes());
    RowRewrite.Reading<Rows> reading =
        (all, attempt) -> {
          output.begin(attempt);
          rows.accept(output);
          return RewritePath.CONVERT;
        };
    return RowRewrite.run(
            job, kind.created(), reading, () -> output.opener(kind.newOutputs(inputs)))
        .files();
  }

  private void begin(RowRewrite<Rows> next) {
    attempt = next;
    // An attempt that was given up may have left rows behind.
    clear();
  }

  private RowRewrite.Opener<Rows> opener(RewriteSupport.Outputs<?> outputs) {
    return () -> outputs.newOrcFile(bytesPerRow);
  }

  @Override
  public double bytesPerRow() {
    return bytesPerRow;
  }

  @Override
  public void advance(long rowsKept, long rowsDropped) throws IOException {
    requireNonNull(attempt).drop(rowsDropped);
    if (rowsKept > 0) {
      columns().forEach(column -> column.batch().seal());
      bytesPerRow =
          columns().stream()
              .mapToDouble(column -> Integer.BYTES + column.batch().bytesPerRow())
              .sum();
      rows.left = Math.toIntExact(rowsKept);
      attempt.keep(rows, rowsKept);
      clear();
    }
  }
}
