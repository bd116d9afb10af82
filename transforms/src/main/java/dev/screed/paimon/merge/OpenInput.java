package dev.screed.paimon.merge;

import dev.screed.columnar.bind.ColumnOutput;
import dev.screed.columnar.parquet.read.ParquetFileRows;
import dev.screed.columnar.rows.FileRows;
import dev.screed.error.Failure;
import java.io.IOException;
import java.util.List;
import org.apache.commons.io.function.IORunnable;

/** An open file that names itself in any failure. */
record OpenInput(String location, FileRows rows) implements FileRows {
  @Override
  public void show(long position, List<Integer> leaves) {
    naming(() -> rows.show(position, leaves));
  }

  /** Only where {@link #rows} are those of a Parquet file. */
  void copy(long position, long count, ColumnOutput output) {
    naming(() -> ((ParquetFileRows) rows).copy(position, count, output));
  }

  @Override
  public boolean seeks() {
    return rows.seeks();
  }

  @Override
  public long heldBytes() {
    return rows.heldBytes();
  }

  @Override
  public void close() throws IOException {
    rows.close();
  }

  private void naming(IORunnable read) {
    try {
      read.run();
    } catch (IOException | RuntimeException | OutOfMemoryError | StackOverflowError e) {
      throw Failure.rewriting(location, e);
    }
  }
}
