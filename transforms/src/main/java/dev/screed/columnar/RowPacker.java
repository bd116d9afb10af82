package dev.screed.columnar;

import dev.screed.columnar.parquet.ParquetLayout;
import dev.screed.columnar.parquet.write.OutputSizeForecast;
import dev.screed.memory.ByteArrays;
import dev.screed.memory.ByteSink;
import dev.screed.sort.BinaryKey;
import dev.screed.sort.RowIntake;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;

/** Turns decoded columns into rows of bytes with keys, for a sorter. */
public final class RowPacker extends PackedOutput {
  /** This many bytes of rows stay in the processor's cache while their columns are moved. */
  static final int BATCH_BYTES = 128 << 10;

  static final int MOST_ROWS = 1024;

  private final ByteSink rows = new ByteSink();

  private final List<SortKeyColumn> keyColumns;
  private final BinaryKey key;
  private final RowIntake sorter;
  private final OutputSizeForecast read;
  private int[] positions = new int[MOST_ROWS];
  private int[] starts = new int[MOST_ROWS];

  /** Dictionaries hide how large rows are, so the first batch is a small one. */
  private double bytesPerRow = BATCH_BYTES / 16.0;

  public RowPacker(
      ParquetLayout layout,
      List<SortKeyColumn> keyColumns,
      BinaryKey key,
      RowIntake sorter,
      OutputSizeForecast read) {
    super(layout, BATCH_BYTES);
    this.keyColumns = keyColumns;
    this.key = key;
    this.sorter = sorter;
    this.read = read;
  }

  @Override
  public double bytesPerRow() {
    return Math.max(bytesPerRow, (double) BATCH_BYTES / MOST_ROWS);
  }

  @Override
  public void advance(long rowsKept, long rowsDropped) throws IOException {
    read.kept(rowsKept);
    read.dropped(rowsDropped);
    if (rowsKept > 0) {
      pack(Math.toIntExact(rowsKept));
    }
  }

  private void pack(int count) throws IOException {
    positions = ByteArrays.withRoom(positions, count);
    starts = ByteArrays.withRoom(starts, count);
    Arrays.fill(positions, 0, count, 0);
    columns().forEach(column -> column.measure(positions));
    rows.clear();
    for (int row = 0; row < count; row++) {
      // With slack after each row, columns are written in whole words.
      starts[row] = rows.extend(positions[row] + ByteArrays.SLACK);
      positions[row] = starts[row];
    }
    columns().forEach(column -> column.pack(rows.bytes(), positions));
    int[] values = new int[keyColumns.size()];
    for (int row = 0; row < count; row++) {
      key.clear();
      for (int i = 0; i < values.length; i++) {
        SortKeyColumn column = keyColumns.get(i);
        values[i] = columns().get(column.leaf()).addTo(key, row, values[i], column.order());
      }
      sorter.add(key, rows.bytes(), starts[row], positions[row] - starts[row]);
    }
    clear();
    bytesPerRow = (double) rows.size() / count;
  }
}
