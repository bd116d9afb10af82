package dev.screed.paimon.merge;

import dev.screed.columnar.rows.RowBatch;
import dev.screed.paimon.table.PaimonTableView;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;
import org.apache.avro.Schema;
import org.apache.paimon.utils.LazyField;

/** What one thread keeps from one bucket of a table to the next, so that it is made only once. */
public final class MergeWorkspace {
  /** Their arrays have grown to hold a page of each column. */
  private final Deque<RowBatch> idle = new ArrayDeque<>();

  private final Map<String, Schema> avroSchemas = new HashMap<>();
  private final LazyField<MergeSchema> schema;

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
    return idle.isEmpty() ? schema().newBatch() : idle.removeFirst();
  }

  void giveBack(RowBatch batch) {
    batch.clear();
    idle.addFirst(batch);
  }
}
