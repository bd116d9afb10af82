package dev.screed.directory.format;

import dev.screed.directory.schema.DataType.Struct;
import dev.screed.directory.schema.Member;
import dev.screed.table.Refusal;
import java.nio.ByteBuffer;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.DictionaryEncoding;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.FieldType;
import org.apache.arrow.vector.types.pojo.Schema;

/** Arrow's schema entry: time zones, durations, categories and extension types live only there. */
final class ArrowMetadata {
  static final String KEY = "ARROW:schema";

  private ArrowMetadata() {}

  /** The entry holds a second copy of the file's other entries, which would go stale too. */
  static Optional<String> withoutEntries(String text) {
    try {
      return Optional.of(encode(new Schema(decode(text).getFields())));
    } catch (RuntimeException e) {
      // It cannot be shown to be true, and the Parquet schema is enough to read the file.
      return Optional.empty();
    }
  }

  /** Empty unless the files describe every merged column. Arrow reads the entries from here. */
  static Optional<String> merge(
      Map<String, Header> inputs, Struct schema, Map<String, String> entries) {
    Map<String, Field> described = new HashMap<>();
    Map<String, Map.Entry<String, List<ArrowType>>> durations = new HashMap<>();
    inputs.forEach(
        (file, header) -> {
          String text = header.metadata().get(KEY);
          for (Field field : text == null ? List.<Field>of() : decode(text).getFields()) {
            List<ArrowType> own = durations(field).toList();
            Map.Entry<String, List<ArrowType>> other =
                own.isEmpty() ? null : durations.putIfAbsent(field.getName(), Map.entry(file, own));
            if (other != null && !other.getValue().equals(own)) {
              throw new Refusal(
                  "The column %s is %s in %s, but %s in %s. Move one kind of file to another folder."
                      .formatted(field.getName(), other.getValue(), other.getKey(), own, file));
            }
            schema
                .find(field.getName())
                .filter(column -> FileMetadata.hasAsMerged(header, column))
                .ifPresent(column -> described.put(column.name(), widened(field, column)));
          }
        });
    return described.size() == schema.members().size()
        ? Optional.of(
            encode(
                new Schema(
                    schema.members().stream().map(column -> described.get(column.name())).toList(),
                    entries)))
        : Optional.empty();
  }

  /** Parquet stores a duration as a bare number, so its unit is the one thing that can clash. */
  private static Stream<ArrowType> durations(Field field) {
    return field.getType() instanceof ArrowType.Duration
        ? Stream.of(field.getType())
        : field.getChildren().stream().flatMap(ArrowMetadata::durations);
  }

  /** The categories of many files may outnumber what one file's index type can count. */
  private static Field widened(Field field, Member column) {
    DictionaryEncoding own = field.getDictionary();
    DictionaryEncoding wide =
        own == null || own.getIndexType().getBitWidth() >= Integer.SIZE
            ? own
            : new DictionaryEncoding(
                own.getId(), own.isOrdered(), new ArrowType.Int(Integer.SIZE, true));
    return new Field(
        field.getName(),
        new FieldType(column.nullable(), field.getType(), wide, field.getMetadata()),
        field.getChildren());
  }

  private static Schema decode(String text) {
    return Schema.deserializeMessage(ByteBuffer.wrap(Base64.getDecoder().decode(text)));
  }

  private static String encode(Schema schema) {
    return Base64.getEncoder().encodeToString(schema.serializeAsMessage());
  }
}
