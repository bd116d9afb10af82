package dev.screed.paimon.merge;

import dev.screed.columnar.rows.RowBatch;
import dev.screed.io.ReadBuffer;
import dev.screed.memory.MemoryBudget;
import dev.screed.paimon.merge.engine.MergeSchema;
import dev.screed.paimon.table.PaimonTableView;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;
import org.apache.avro.Schema;
import org.apache.paimon.utils.LazyField;

/** What one thread keeps from one bucket of a table to the next, so that it is made only once. */
public final class MergeWorkspace {
  /** A batch whose arrays have grown to hold a page of each column. */
  private record Idle(RowBatch batch, long bytes) {}

  private final Deque<Idle> idle = new ArrayDeque<>();
  private final Deque<ReadBuffer> idleBuffers = new ArrayDeque<>();
  private final Map<String, Schema> avroSchemas = new HashMap<>();
  private final LazyField<MergeSchema> schema;
  private long idleBytes;

  public MergeWorkspace(PaimonTableView view) {
    this.schema = new LazyField<>(() -> new MergeSchema(view));
  }

  MergeSchema schema() {
    return schema.get();
  }

  /** By their text. */
  Map<String, Schema> avroSchemas() {
    return avroSchemas;
  }

  RowBatch borrowBatch() {
    if (idle.isEmpty()) {
      return schema().newBatch();
    }
    idleBytes -= idle.getFirst().bytes;
    return idle.removeFirst().batch;
  }

  void giveBack(RowBatch batch, MemoryBudget memory) {
    long held = batch.heldBytes();
    if (idleBytes + held <= memory.heldRowsBytes() / 2) {
      idle.addFirst(new Idle(batch, held));
      idleBytes += held;
    }
  }

  ReadBuffer borrowBuffer() {
    return idleBuffers.isEmpty() ? new ReadBuffer() : idleBuffers.removeFirst();
  }

  void giveBack(ReadBuffer buffer) {
    buffer.release();
    idleBuffers.addFirst(buffer);
  }
}
