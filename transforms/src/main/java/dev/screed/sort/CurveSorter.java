package dev.screed.sort;

import dev.screed.memory.ByteSink;
import java.io.IOException;

/** Sorts along a {@link Curve}. That needs a sample of all rows, so they first wait on disk. */
final class CurveSorter implements Sorter {
  private final KeySample sample = new KeySample(true);
  private final ByteSink columns = new ByteSink();
  private final int columnCount;
  private final SpillFile waiting;
  private final MergeSorter sorter;
  private boolean ended;

  CurveSorter(int columnCount, SpillFile waiting, MergeSorter sorter) {
    this.columnCount = columnCount;
    this.waiting = waiting;
    this.sorter = sorter;
  }

  @Override
  public void add(BinaryKey key, byte[] row, int offset, int length) {
    sample.add(key, row, offset, length);
    Curve.columnsOf(key, columns);
    waiting.add(columns.bytes(), columns.size(), row, offset, length);
  }

  @Override
  public boolean cameInRuns(int runs) {
    return false;
  }

  @Override
  public EntryCursor sorted() throws IOException {
    if (!ended) {
      ended = true;
      try (waiting) {
        waiting.endRun();
        Curve curve = sample.curve(columnCount);
        for (EntryCursor row = waiting.open(0, 1).get(0); row.next(); ) {
          byte[] key = curve.positionOf(row.bytes(), row.keyStart());
          sorter.add(key, key.length, row.bytes(), row.rowStart(), row.rowLength());
        }
      }
    }
    return sorter.sorted();
  }

  @Override
  public void close() throws IOException {
    try (sorter) {
      waiting.close();
    }
  }
}
