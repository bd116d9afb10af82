package dev.screed.paimon.merge;

import dev.screed.columnar.rows.FileRows;
import dev.screed.columnar.rows.RowBatch;
import dev.screed.error.Failure;
import dev.screed.paimon.format.StorableValues;
import dev.screed.paimon.merge.engine.MergeSchema;
import java.io.IOException;
import java.util.Iterator;
import java.util.List;
import org.apache.paimon.KeyValue;
import org.apache.paimon.io.KeyValueFileReaderFactory;
import org.apache.paimon.utils.CloseableIterator;
import org.jspecify.annotations.Nullable;

/** A file that only Paimon's reader understands, put into columns a few rows at a time. */
final class LibraryFileRows implements FileRows {
  private static final int BLOCK_ROWS = 1024;
  private static final int BLOCK_BYTES = 1 << 20;

  /** Few, as a row may have megabytes. */
  private static final int ROWS_BETWEEN_CHECKS = 8;

  /** A guess at the vectors and buffers of Paimon's reader, beside a stripe or a row group. */
  private static final long READER_BYTES = 4 << 20;

  private static final long LARGEST_STRIPE = 128 << 20;

  private final BucketFile file;
  private final KeyValueFileReaderFactory readers;
  private final StorableValues storable;
  private final MergeSchema schema;
  private final RowBatch batch;
  private @Nullable CloseableIterator<KeyValue> rows;
  private long blockStart;
  private long blockEnd;

  LibraryFileRows(
      BucketFile file,
      KeyValueFileReaderFactory readers,
      StorableValues storable,
      MergeSchema schema,
      RowBatch batch) {
    this.file = file;
    this.readers = readers;
    this.storable = storable;
    this.schema = schema;
    this.batch = batch;
  }

  @Override
  public void show(long position, List<Integer> leaves) throws IOException {
    if (rows == null || position < blockStart) {
      close();
      rows = readers.createRecordReader(file.meta()).toCloseableIterator();
      blockEnd = 0;
    }
    if (position >= blockEnd) {
      readFrom(position, rows);
    }
    batch.allLeaves().forEach(leaf -> batch.column(leaf).startAt((int) (position - blockStart)));
    batch.shows(position, blockEnd - position);
  }

  private void readFrom(long position, Iterator<KeyValue> source) {
    batch.clear();
    blockStart = position;
    while (!isFull(blockEnd - position) && source.hasNext()) {
      KeyValue row = source.next();
      if (blockEnd++ >= position) {
        storable.check(row.value());
        schema.append(row, batch);
      }
    }
    long recorded = file.meta().rowCount();
    if (blockEnd >= recorded || !source.hasNext()) {
      long actual = blockEnd;
      for (; source.hasNext(); source.next()) {
        actual++;
      }
      if (actual != recorded) {
        throw Failure.wrongRowCount(file.live().location(), recorded, actual);
      }
    }
    batch.index();
  }

  private boolean isFull(long count) {
    return count >= BLOCK_ROWS
        || (count > 0
            && count % ROWS_BETWEEN_CHECKS == 0
            && batch.batches().stream().mapToLong(column -> column.values().plainBytes()).sum()
                >= BLOCK_BYTES);
  }

  @Override
  public boolean seeks() {
    return false;
  }

  @Override
  public long heldBytes() {
    return READER_BYTES + Math.min(LARGEST_STRIPE, file.live().bytes());
  }

  @Override
  public void close() throws IOException {
    try {
      if (rows != null) {
        rows.close();
      }
    } catch (Exception e) {
      throw new IOException(e);
    }
  }
}
