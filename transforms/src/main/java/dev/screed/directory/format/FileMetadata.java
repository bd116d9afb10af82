package dev.screed.directory.format;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.screed.directory.schema.DataType.Struct;
import dev.screed.directory.schema.Member;
import dev.screed.table.DataFormat;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.Type;
import org.jspecify.annotations.Nullable;

/**
 * Decides which key-value entries an output carries. Only known keys are kept, since there is no
 * telling whether another is still true of a merged file.
 */
final class FileMetadata {
  static final String SPARK_SCHEMA = "org.apache.spark.sql.parquet.row.metadata";
  static final String PANDAS = "pandas";

  /** These describe the Parquet schema down to the layout of its lists. */
  private static final List<String> OBJECT_MODEL =
      List.of(
          "parquet.avro.schema",
          "parquet.proto.class",
          "parquet.proto.descriptor",
          "parquet.proto.writeSpecsCompliant",
          "thrift.class",
          "thrift.descriptor");

  private static final ObjectMapper JSON = new ObjectMapper();

  private FileMetadata() {}

  /** The known entries of one file, less their parts that are true of its own rows only. */
  static Map<String, String> lasting(Map<String, String> all) {
    Map<String, String> kept = new TreeMap<>();
    all.forEach(
        (key, value) -> {
          if (key.equals(Calendars.SPARK_VERSION)
              || key.equals(SPARK_SCHEMA)
              || Calendars.MARKS.contains(key)
              || OBJECT_MODEL.contains(key)) {
            kept.put(key, value);
          } else if (key.equals(PANDAS)) {
            parse(value).ifPresent(pandas -> kept.put(key, withoutCounts(pandas)));
          } else if (key.equals(GeoMetadata.KEY)) {
            parse(value).ifPresent(geo -> kept.put(key, GeoMetadata.withoutBounds(geo)));
          } else if (key.equals(ArrowMetadata.KEY)) {
            ArrowMetadata.withoutEntries(value).ifPresent(arrow -> kept.put(key, arrow));
          }
        });
    return kept;
  }

  static Map<String, String> merge(Map<String, Header> inputs, Struct schema, DataFormat output) {
    List<Header> headers = List.copyOf(inputs.values());
    Map<String, String> merged = new TreeMap<>();
    Optional<String> geo = GeoMetadata.merge(inputs, output);
    if (output != DataFormat.ORC
        || headers.stream().allMatch(header -> header.format() == output)) {
      Calendars.MARKS.forEach(
          key -> agreed(headers, key).ifPresent(value -> merged.put(key, value)));
      sparkVersion(headers, schema).ifPresent(value -> merged.put(Calendars.SPARK_VERSION, value));
    }
    if (output == DataFormat.PARQUET) {
      geo.ifPresent(value -> merged.put(GeoMetadata.KEY, value));
      sparkSchema(headers, schema).ifPresent(value -> merged.put(SPARK_SCHEMA, value));
      if (headers.stream().allMatch(header -> header.schema().equals(schema))) {
        agreed(headers, PANDAS).ifPresent(value -> merged.put(PANDAS, value));
      }
      List<Type> written = ParquetTypes.write(schema).getFields();
      if (headers.stream()
          .allMatch(
              header ->
                  header.declared() instanceof MessageType own
                      && own.getFields().equals(written))) {
        OBJECT_MODEL.forEach(
            key -> agreed(headers, key).ifPresent(value -> merged.put(key, value)));
      }
      ArrowMetadata.merge(inputs, schema, Map.copyOf(merged))
          .ifPresent(value -> merged.put(ArrowMetadata.KEY, value));
    }
    return merged;
  }

  static Optional<ObjectNode> parse(@Nullable String text) {
    try {
      return text != null && JSON.readTree(text) instanceof ObjectNode object
          ? Optional.of(object)
          : Optional.empty();
    } catch (JsonProcessingException e) {
      // No reader can depend on it.
      return Optional.empty();
    }
  }

  /** Whether a file's own description of a column is true of the merged column. */
  static boolean hasAsMerged(Header header, Member column) {
    return header
        .schema()
        .find(column.name())
        .filter(own -> own.type().equals(column.type()))
        .isPresent();
  }

  private static Optional<String> agreed(List<Header> headers, String key) {
    String first = headers.get(0).metadata().get(key);
    return Optional.ofNullable(first)
        .filter(
            value -> headers.stream().allMatch(header -> value.equals(header.metadata().get(key))));
  }

  /** A file with no dates may be of another era than the rest, and must not speak for them. */
  private static Optional<String> sparkVersion(List<Header> headers, Struct schema) {
    if (!headers.stream()
        .allMatch(header -> header.metadata().containsKey(Calendars.SPARK_VERSION))) {
      return Optional.empty();
    }
    return headers.stream()
        .filter(header -> Calendars.of(schema, header.metadata()).equals(header.calendar()))
        .map(header -> header.metadata().get(Calendars.SPARK_VERSION))
        .reduce((older, newer) -> newer);
  }

  /**
   * pandas stores the range of its row numbers and the number of each column's categories. Without
   * them it counts from zero, and takes the categories from Arrow's schema.
   */
  private static String withoutCounts(ObjectNode pandas) {
    if (pandas.get("index_columns") instanceof ArrayNode indexes
        && pandas.get("columns") instanceof ArrayNode columns) {
      indexes.removeIf(JsonNode::isObject);
      columns.removeIf(
          column ->
              column.path("metadata").has("num_categories")
                  && indexes.valueStream().noneMatch(column.path("field_name")::equals));
    }
    return pandas.toString();
  }

  /** Spark trusts this over the Parquet schema, so it must list every merged column or go. */
  private static Optional<String> sparkSchema(List<Header> headers, Struct schema) {
    Map<String, ObjectNode> described = new HashMap<>();
    for (Header header : headers) {
      for (JsonNode field :
          parse(header.metadata().get(SPARK_SCHEMA))
              .orElseGet(JSON::createObjectNode)
              .path("fields")) {
        Optional<Member> column =
            schema.find(field.path("name").asText()).filter(merged -> hasAsMerged(header, merged));
        if (column.isPresent() && field instanceof ObjectNode object) {
          described.put(
              column.get().name(), column.get().nullable() ? object.put("nullable", true) : object);
        }
      }
    }
    ObjectNode struct = JSON.createObjectNode().put("type", "struct");
    ArrayNode fields = struct.putArray("fields");
    schema.members().forEach(column -> fields.add(described.get(column.name())));
    return described.size() == fields.size() ? Optional.of(struct.toString()) : Optional.empty();
  }
}
