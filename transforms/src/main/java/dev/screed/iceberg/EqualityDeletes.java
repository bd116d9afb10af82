package dev.screed.iceberg;

import java.nio.ByteBuffer;
import java.time.OffsetDateTime;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BinaryOperator;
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
  private final Map<List<Optional<Object>>, Long> newestByKey = new HashMap<>();
  private final Set<String> loaded = new HashSet<>();
  private final List<Integer> ids;
  private final Schema keySchema;

  EqualityDeletes(Schema withKeys, List<Integer> ids) {
    this.ids = ids;
    this.keySchema = TypeUtil.select(withKeys, Set.copyOf(ids));
  }

  void load(FileIO io, DeleteFile file, long sequence) {
    if (loaded.add(file.location())) {
      Function<Record, List<Optional<Object>>> keyOf = keyReader(keySchema);
      Long boxed = sequence;
      DeleteRows.forEach(
          io,
          file,
          keySchema,
          row -> newestByKey.merge(keyOf.apply(row), boxed, BinaryOperator.maxBy(Long::compare)));
    }
  }

  /** Tests rows of the given schema, from a data file of the given sequence number. */
  Predicate<Record> deletes(Schema rowSchema, long fileSequence) {
    Function<Record, List<Optional<Object>>> keyOf = keyReader(rowSchema);
    return row -> newestByKey.getOrDefault(keyOf.apply(row), Long.MIN_VALUE) > fileSequence;
  }

  private Function<Record, List<Optional<Object>>> keyReader(Schema schema) {
    List<List<Integer>> paths = ids.stream().map(id -> pathTo(schema.asStruct(), id)).toList();
    if (paths.size() == 1) {
      return row -> List.of(valueAt(row, paths.get(0)));
    }
    return row -> paths.stream().map(path -> valueAt(row, path)).toList();
  }

  private static Optional<Object> valueAt(Record row, List<Integer> path) {
    Object value = row;
    for (int i = 0; i < path.size() && value != null; i++) {
      value = ((Record) value).get(path.get(i));
    }
    if (value instanceof byte[] fixed) {
      return Optional.of(ByteBuffer.wrap(fixed));
    }
    // Readers give a timestamp with or without an offset, as the file's own type says.
    return Optional.ofNullable(
        value instanceof OffsetDateTime time ? time.toLocalDateTime() : value);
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
