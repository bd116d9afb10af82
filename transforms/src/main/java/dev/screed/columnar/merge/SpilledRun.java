package dev.screed.columnar.merge;

import com.github.luben.zstd.Zstd;
import dev.screed.columnar.rows.RowBatch;
import dev.screed.columnar.rows.RowTable;
import dev.screed.columnar.vector.ColumnBatch;
import dev.screed.columnar.vector.ColumnLevels;
import dev.screed.memory.ByteArrays;
import dev.screed.memory.ByteSink;
import dev.screed.sort.EntryCursor;
import dev.screed.sort.SpillFile;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.BitSet;
import java.util.stream.IntStream;

/** A run on the local disk, in blocks of which it holds one. */
final class SpilledRun implements RunCursor {
  private static final int FAST_ZSTD = -1;

  private final BitSet hidden = new BitSet(0);
  private final EntryCursor blocks;
  private final RowBatch batch;
  private int level;

  private SpilledRun(EntryCursor blocks, RowBatch batch) {
    this.blocks = blocks;
    this.batch = batch;
  }

  /** Writes the run from its present window on, and leaves out its hidden rows. */
  static SpilledRun of(RunCursor run, SpillFile file, int blockBytes) throws IOException {
    RowBatch batch = run.shown().batch();
    RowTable table = new RowTable(batch.allLeaves().size());
    table.add(batch);
    RowBatch block = batch.another();
    ByteSink bytes = new ByteSink();
    do {
      Shown shown = run.shown();
      int[] rows =
          IntStream.range(0, batch.rows()).filter(row -> !shown.hidden().get(row)).toArray();
      int step =
          1 + (int) (blockBytes / (batch.bytesPerRow() + Integer.BYTES * batch.allLeaves().size()));
      for (int from = 0; from < rows.length; from += step) {
        block.clear();
        bytes.clear();
        for (int leaf : batch.allLeaves()) {
          ColumnBatch column = block.batches().get(leaf);
          table.gather(leaf, rows, from, Math.min(rows.length, from + step), column);
          encode(column, bytes);
        }
        byte[] head =
            ByteBuffer.allocate(2 * Integer.BYTES)
                .putInt(shown.level())
                .putInt(bytes.size())
                .array();
        byte[] packed = Zstd.compress(Arrays.copyOf(bytes.bytes(), bytes.size()), FAST_ZSTD);
        file.add(head, head.length, packed, 0, packed.length);
      }
    } while (run.next());
    file.endRun();
    return new SpilledRun(file.open(file.runs() - 1, file.runs()).get(0), batch.another());
  }

  /** A byte for each level, of which no column has more than a few dozen. */
  private static void encode(ColumnBatch column, ByteSink out) {
    ColumnLevels levels = column.levels();
    out.writeInt(levels.size());
    for (int entry = 0; entry < levels.size(); entry++) {
      out.writeByte(levels.definitions()[entry]);
      if (levels.maxRepetition() > 0) {
        out.writeByte(levels.repetitions()[entry]);
      }
    }
    int lengthAt = out.extend(Integer.BYTES);
    column.values().writePlain(out);
    ByteArrays.putInt(out.bytes(), lengthAt, out.size() - lengthAt - Integer.BYTES);
  }

  @Override
  public boolean next() throws IOException {
    if (!blocks.next()) {
      return false;
    }
    ByteBuffer head = ByteBuffer.wrap(blocks.bytes(), blocks.keyStart(), blocks.keyLength());
    level = head.getInt();
    int size = head.getInt();
    byte[] bytes = new byte[size];
    Zstd.decompressByteArray(bytes, 0, size, blocks.bytes(), blocks.rowStart(), blocks.rowLength());
    batch.clear();
    int at = 0;
    for (ColumnBatch column : batch.batches()) {
      at = decode(bytes, at, column);
    }
    batch.index();
    batch.shows(0, batch.batches().get(0).rowsLeft());
    return true;
  }

  private static int decode(byte[] bytes, int from, ColumnBatch column) {
    ColumnLevels levels = column.levels();
    int at = from + Integer.BYTES;
    for (int left = ByteArrays.getInt(bytes, from); left > 0; left--) {
      int definition = bytes[at++] & 0xFF;
      levels.add(levels.maxRepetition() > 0 ? bytes[at++] & 0xFF : 0, definition);
    }
    int end = at + Integer.BYTES + ByteArrays.getInt(bytes, at);
    column.values().readPlain(bytes, at + Integer.BYTES, end, levels.valuesIn(0, levels.size()));
    return end;
  }

  @Override
  public Shown shown() {
    return new Shown(batch, hidden, level);
  }

  @Override
  public long heldBytes() {
    return batch.heldBytes();
  }

  @Override
  public void close() {}
}
