package dev.screed.columnar.avro;

import static java.util.Objects.requireNonNull;

import dev.screed.columnar.bind.ColumnMatch;
import dev.screed.columnar.bind.FileBinding;
import dev.screed.columnar.bind.SuppliedColumn;
import dev.screed.columnar.rows.FileRows;
import dev.screed.columnar.rows.IndexedColumn;
import dev.screed.columnar.rows.RowBatch;
import dev.screed.columnar.schema.StoredSchemas;
import dev.screed.error.Failure;
import dev.screed.error.FileDamage;
import dev.screed.io.ReadBuffer;
import dev.screed.model.FastPath;
import java.io.IOException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import org.apache.avro.Schema;
import org.jspecify.annotations.Nullable;

/** An Avro file's rows by position. It holds a few decoded blocks. */
public final class AvroFileRows implements FileRows {
  /** Each window costs a merge a round, so small blocks that are read in order are joined. */
  private static final int WINDOW_BYTES = 256 << 10;

  private final AvroCursor cursor = new AvroCursor();
  private final List<IndexedColumn> stored = new ArrayList<>();
  private final String location;
  private final long recordedRows;
  private final AvroBlockIndex index;
  private final RowBatch batch;
  private final ReadBuffer buffer;
  private final AvroBlocks blocks;
  private final AvroDecompressor decompressor;
  private @Nullable AvroRows reader;
  private long blockStart;
  private long blockEnd;

  /** Reads the file that the buffer is on. All files of one thread may share the decompressor. */
  public AvroFileRows(
      String location,
      ReadBuffer buffer,
      long recordedRows,
      AvroBlockIndex index,
      RowBatch batch,
      AvroDecompressor decompressor)
      throws IOException {
    this.location = location;
    this.recordedRows = recordedRows;
    this.index = index;
    this.batch = batch;
    this.buffer = buffer;
    this.blocks = new AvroBlocks(buffer);
    this.decompressor = decompressor;
  }

  /** It shows rows only once this is taken. {@code schemas} keeps the parsed ones by their text. */
  public FastPath<AvroFileRows> bind(FileBinding binding, Map<String, Schema> schemas) {
    Schema schema = schemas.computeIfAbsent(blocks.schemaJson(), StoredSchemas::parseAvro);
    return new AvroColumnMatch(schema, batch.schema(), binding, batch.batches())
        .reading()
        .map(reading -> use(reading, binding));
  }

  private AvroFileRows use(AvroColumnMatch.Reading reading, FileBinding binding) {
    reader = reading.rows();
    BitSet fed = ColumnMatch.leavesOf(reading.columns());
    for (int leaf : batch.allLeaves()) {
      IndexedColumn column = batch.column(leaf);
      if (fed.get(leaf)) {
        stored.add(column);
      } else {
        new SuppliedColumn(column.column(), binding.fillOf(column.column()))
            .fill(column.batch(), 0, RowBatch.MOST_ROWS);
        column.index();
      }
    }
    return this;
  }

  @Override
  public void show(long position, List<Integer> leaves) throws IOException {
    if (position < blockStart || position >= blockEnd) {
      decode(position, position == blockEnd && leaves.size() == batch.allLeaves().size());
    }
    for (IndexedColumn column : stored) {
      column.startAt((int) (position - blockStart));
    }
    batch.shows(position, blockEnd - position);
  }

  @Override
  public boolean seeks() {
    return true;
  }

  @Override
  public long heldBytes() {
    return buffer.bytes().length;
  }

  private void decode(long position, boolean readsOn) throws IOException {
    stored.forEach(column -> column.batch().clear());
    blockStart = moveTo(position);
    blockEnd = blockStart;
    long bytes = decodeBlock();
    while (readsOn && bytes < WINDOW_BYTES && blockEnd < recordedRows) {
      moveTo(blockEnd);
      bytes += decodeBlock();
    }
    stored.forEach(IndexedColumn::index);
    if (blockEnd >= recordedRows && index.countRows(blocks) != recordedRows) {
      throw wrongRowCount();
    }
  }

  private long moveTo(long position) throws IOException {
    OptionalLong first = index.find(blocks, position);
    if (first.isEmpty()) {
      throw wrongRowCount();
    }
    return first.getAsLong();
  }

  /** Appends the block's rows to the batch, and returns their size as Avro. */
  private int decodeBlock() throws IOException {
    blocks.open(decompressor, cursor);
    int bytes = cursor.remaining();
    FileDamage.check(blocks.rows() <= bytes, "a block has more rows than bytes");
    for (int left = (int) blocks.rows(); left > 0; ) {
      left -= requireNonNull(reader).read(cursor, left, cursor.remaining() + 1L);
    }
    FileDamage.check(cursor.remaining() == 0, "a block is longer than its rows");
    blockEnd += blocks.rows();
    return bytes;
  }

  private Failure wrongRowCount() throws IOException {
    return Failure.wrongRowCount(location, recordedRows, index.countRows(blocks));
  }
}
