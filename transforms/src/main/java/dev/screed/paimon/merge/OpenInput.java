package dev.screed.paimon.merge;

import dev.screed.columnar.bind.ColumnOutput;
import dev.screed.columnar.merge.UndefinedOrder;
import dev.screed.columnar.parquet.read.ParquetFileRows;
import dev.screed.columnar.rows.FileRows;
import dev.screed.columnar.rows.IndexedColumn;
import dev.screed.columnar.rows.RowBatch;
import dev.screed.error.Failure;
import dev.screed.error.FileDamage;
import dev.screed.paimon.merge.engine.MergeSchema;
import java.io.IOException;
import java.util.List;
import org.apache.commons.io.function.IORunnable;
import org.apache.paimon.io.DataFileMeta;
import org.apache.paimon.types.RowKind;

/** An open file. It checks what it shows, and names itself in any failure. */
record OpenInput(
    BucketFile file, FileRows rows, RowBatch batch, MergeSchema schema, Runnable whenClosed)
    implements FileRows {
  @Override
  public void show(long position, List<Integer> leaves) {
    showUnsorted(position, leaves);
    DataFileMeta meta = file.meta();
    int last = batch.rows() - 1;
    if ((position == 0 && batch.keys().compare(0, schema.columnsOf(meta.minKey()), 0) < 0)
        || (position + last == meta.rowCount() - 1
            && batch.keys().compare(last, schema.columnsOf(meta.maxKey()), 0) > 0)) {
      throw new UndefinedOrder("a file has keys beyond those that the table records");
    }
  }

  /** For a postponed file, whose recorded keys are only its first and its last. */
  void showUnsorted(long position, List<Integer> leaves) {
    naming(
        () -> {
          rows.show(position, leaves);
          if (leaves.contains(MergeSchema.KIND)) {
            checkKinds(batch.column(MergeSchema.KIND), batch.rows());
          }
        });
  }

  private static void checkKinds(IndexedColumn kinds, int count) {
    long bits = 0;
    for (int row = 0; row < count; row++) {
      bits |= kinds.number(row);
    }
    FileDamage.check(bits >= 0 && bits < RowKind.values().length, "a row is of no known kind");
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
    whenClosed.run();
    rows.close();
  }

  private void naming(IORunnable read) {
    try {
      read.run();
    } catch (IOException | RuntimeException | OutOfMemoryError | StackOverflowError e) {
      throw Failure.rewriting(file.live().location(), e);
    }
  }
}
