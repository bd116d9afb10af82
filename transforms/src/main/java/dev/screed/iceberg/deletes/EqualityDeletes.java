package dev.screed.iceberg.deletes;

import dev.screed.model.LiveDelete;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.Schema;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types;

/**
 * The equality deletes of one piece that share their key columns. Each delete file is read once; a
 * key remembers the newest sequence number that deleted it.
 */
final class EqualityDeletes {
  private final DeleteKeyTable newestByKey;
  private final DeleteKey key = new DeleteKey();
  private final Set<String> loaded = new HashSet<>();
  private final List<Integer> ids;
  private final KeyValues values;
  private final Schema keySchema;

  EqualityDeletes(Schema withKeys, List<Integer> ids, SpillingBuffers pages) {
    this.newestByKey = new DeleteKeyTable(pages);
    this.ids = ids;
    this.values = new KeyValues(withKeys, ids);
    this.keySchema = TypeUtil.select(withKeys, Set.copyOf(ids));
  }

  List<Integer> ids() {
    return ids;
  }

  KeyValues values() {
    return values;
  }

  /** Whether a delete file has yet to be loaded. It counts as loaded from now on. */
  boolean lacks(LiveDelete delete) {
    return loaded.add(delete.location());
  }

  void add(DeleteKey deleted, long sequence) {
    newestByKey.putGreatest(deleted, sequence);
  }

  void load(FileIO io, DeleteFile file, long sequence) {
    values.forget();
    Function<Record, DeleteKey> keyOf = keyReader(keySchema);
    DeleteRows.forEach(io, file, keySchema, row -> add(keyOf.apply(row), sequence));
  }

  /** Whether a key is deleted from a data file of the given sequence number. */
  boolean deletes(DeleteKey rowKey, long fileSequence) {
    return newestByKey.get(rowKey) > fileSequence;
  }

  /** Tests rows of the given schema, from a data file of the given sequence number. */
  Predicate<Record> deletes(Schema rowSchema, long fileSequence) {
    Function<Record, DeleteKey> keyOf = keyReader(rowSchema);
    return row -> deletes(keyOf.apply(row), fileSequence);
  }

  private Function<Record, DeleteKey> keyReader(Schema schema) {
    List<List<Integer>> paths = ids.stream().map(id -> pathTo(schema.asStruct(), id)).toList();
    return row -> {
      key.clear();
      for (List<Integer> path : paths) {
        Object value = row;
        for (int i = 0; i < path.size() && value != null; i++) {
          value = ((Record) value).get(path.get(i));
        }
        key.add(value);
      }
      return key;
    };
  }

  /** The positions that lead through structs to a field, or none if it is not there. */
  private static List<Integer> pathTo(Types.StructType struct, int id) {
    for (int i = 0; i < struct.fields().size(); i++) {
      Types.NestedField field = struct.fields().get(i);
      List<Integer> below =
          field.type().isStructType() ? pathTo(field.type().asStructType(), id) : List.of();
      if (field.fieldId() == id || !below.isEmpty()) {
        return Stream.concat(Stream.of(i), below.stream()).toList();
      }
    }
    return List.of();
  }
}
