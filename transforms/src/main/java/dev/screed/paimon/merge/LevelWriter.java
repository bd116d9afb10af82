package dev.screed.paimon.merge;

import dev.screed.columnar.parquet.ColumnWorkspace;
import dev.screed.columnar.parquet.ParquetLayout;
import dev.screed.columnar.parquet.write.OutputSizeForecast;
import dev.screed.columnar.parquet.write.ParquetOutput;
import dev.screed.columnar.rows.RowBatch;
import dev.screed.columnar.rows.RowTable;
import dev.screed.columnar.vector.ColumnBatch;
import dev.screed.config.SizeRules;
import dev.screed.memory.MemoryBudget;
import dev.screed.paimon.merge.engine.MergeSchema;
import dev.screed.paimon.table.PaimonFileHandle;
import java.io.IOException;
import java.util.List;
import org.apache.paimon.io.DataFileMeta;

/** Writes a merge's rows to Parquet a column at a time. */
final class LevelWriter implements PickWriter {
  /** A column of this much stays in the processor's cache until it is encoded. */
  private static final int STEP_BYTES = 1 << 20;

  private final ColumnWorkspace workspace;
  private final ParquetOutput output;
  private final List<ColumnBatch> gathered;
  private final LevelFiles files;

  LevelWriter(
      ParquetLayout layout,
      SizeRules sizes,
      MemoryBudget memory,
      OutputSizeForecast forecast,
      LevelFiles files) {
    this.workspace = ColumnWorkspace.forWriting(layout);
    this.output = new ParquetOutput(layout, sizes, memory, forecast, workspace, files);
    this.gathered =
        output.columns().stream().map(column -> new ColumnBatch(column.column())).toList();
    this.files = files;
  }

  @Override
  public void write(RowPicks rows, RowTable table, double largestRow) throws IOException {
    int[] references = rows.references();
    long dropped = 0;
    for (int from = 0, to; from < rows.size(); from = to) {
      double bytesPerRow = output.bytesPerRow() > 0 ? output.bytesPerRow() : largestRow;
      long fit =
          Math.min(rowsThatFit(bytesPerRow), 1 + (long) (STEP_BYTES / Math.max(1, largestRow)));
      to = (int) Math.min(rows.size(), from + fit);
      for (int leaf = 0; leaf < gathered.size(); leaf++) {
        ColumnBatch column = gathered.get(leaf);
        column.clear();
        if (leaf == MergeSchema.KIND) {
          files.countRetractions(rows.writeKinds(from, to, column));
        } else {
          table.gather(leaf, references, from, to, column);
        }
        column.seal();
        output.columns().get(leaf).write(column, to - from);
      }
      files.noteFirst(table.batchOf(references[from]).keys(), RowTable.rowOf(references[from]));
      files.noteLast(table.batchOf(references[to - 1]).keys(), RowTable.rowOf(references[to - 1]));
      // In step with the kept ones, so that the forecast sees their true share.
      long droppedSoFar = rows.dropped() * to / rows.size();
      output.advance(to - from, droppedSoFar - dropped);
      dropped = droppedSoFar;
    }
    if (dropped < rows.dropped()) {
      output.advance(0, rows.dropped() - dropped);
    }
  }

  /** Takes some rows of a Parquet file, none of them a retraction, by whole pages where it can. */
  void copy(OpenInput file, long from, long until, double bytesPerRow) throws IOException {
    RowBatch batch = file.batch();
    for (long at = from, end; at < until; at = end) {
      end = Math.min(until, at + rowsThatFit(Math.max(bytesPerRow, output.bytesPerRow())));
      file.show(at, batch.keyLeaves());
      files.noteFirst(batch.keys(), 0);
      file.copy(at, end - at, output);
      file.show(end - 1, batch.keyLeaves());
      files.noteLast(batch.keys(), 0);
      output.advance(end - at, 0);
    }
  }

  private long rowsThatFit(double bytesPerRow) {
    return 1 + (long) (output.room() / Math.max(1, bytesPerRow));
  }

  @Override
  public List<DataFileMeta> finish() throws IOException {
    return output.finish().stream().map(PaimonFileHandle::metaOf).toList();
  }

  @Override
  public void close() throws IOException {
    try (workspace) {
      output.close();
    }
  }
}
