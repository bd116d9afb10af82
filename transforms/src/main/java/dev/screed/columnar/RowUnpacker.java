package dev.screed.columnar;

import dev.screed.columnar.bind.ColumnOutput;
import dev.screed.columnar.parquet.ParquetLayout;
import dev.screed.columnar.vector.ColumnBatch;
import dev.screed.memory.ByteSink;
import dev.screed.sort.EntryCursor;
import java.io.IOException;
import java.util.List;

/** Turns the rows that a {@link RowPacker} made into columns again. */
public final class RowUnpacker {
  private final ByteSink rows = new ByteSink();
  private final int[] positions = new int[RowPacker.MOST_ROWS];
  private final List<PackedColumn> columns;

  public RowUnpacker(ParquetLayout layout) {
    this.columns = layout.schema().getColumns().stream().map(PackedColumn::new).toList();
  }

  public void unpack(EntryCursor sorted, ColumnOutput output) throws IOException {
    for (boolean more = sorted.next(); more; ) {
      // Rows are seldom smaller here than in Parquet, so this many bytes will about fit.
      long room = Math.min(RowPacker.BATCH_BYTES, output.room());
      int count = 0;
      for (rows.clear();
          more && rows.size() < room && count < positions.length;
          more = sorted.next()) {
        positions[count++] = rows.size();
        rows.write(sorted.bytes(), sorted.rowStart(), sorted.rowLength());
      }
      for (int leaf = 0; leaf < columns.size(); leaf++) {
        ColumnBatch batch = columns.get(leaf).unpack(rows.bytes(), positions, count);
        output.columns().get(leaf).write(batch, count);
      }
      output.advance(count, 0);
    }
  }
}
