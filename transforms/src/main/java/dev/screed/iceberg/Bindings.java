package dev.screed.iceberg;

import dev.screed.columnar.Binding;
import dev.screed.columnar.FieldMatch;
import dev.screed.columnar.Fill;
import dev.screed.columnar.Scalar;
import dev.screed.table.Bytes;
import dev.screed.table.LiveFile;
import java.math.BigDecimal;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.avro.AvroSchemaUtil;
import org.apache.iceberg.mapping.MappedField;
import org.apache.iceberg.mapping.NameMapping;
import org.apache.iceberg.types.Conversions;
import org.apache.iceberg.types.Types;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.PrimitiveType;
import org.jspecify.annotations.Nullable;

/** Says, for each file, which of its columns feed which output column, and what a reader adds. */
final class Bindings {
  private final Map<String, Fill> fills = new HashMap<>();
  private final @Nullable NameMapping mapping;
  private final MessageType output;
  private final FieldMatch match = this::feeds;
  private final boolean rowLineage;
  private final boolean nestedIdentity;

  Bindings(TableView view, Partition partition, MessageType output) {
    this.mapping = view.nameMapping();
    this.output = output;
    this.rowLineage = view.state().rowLineage();
    List<Types.NestedField> columns = view.schema().columns();
    for (Types.NestedField column : columns) {
      if (column.initialDefault() != null) {
        fills.put(nameOf(column), new Fill.IfAbsent(scalar(column, column.initialDefault())));
      }
    }
    Map<Types.NestedField, Optional<Object>> identities =
        partition.identityValues(partition.spec(view.table()), view.schema());
    this.nestedIdentity = !columns.containsAll(identities.keySet());
    if (!nestedIdentity) {
      identities.forEach(
          (column, value) ->
              fills.put(
                  nameOf(column),
                  new Fill.Always(value.map(present -> scalar(column, present)).orElse(null))));
    }
  }

  /** Empty where only Iceberg's own reader knows what the file means. */
  Optional<Binding> of(LiveFile file) {
    if (nestedIdentity) {
      return Optional.empty();
    }
    Map<String, Fill> all = new HashMap<>(fills);
    if (rowLineage) {
      Long firstRowId = DataHandle.of(file).firstRowId();
      // A file from before version 3 has no lineage until a commit assigns it.
      all.put(
          nameOf(MetadataColumns.ROW_ID),
          firstRowId == null ? new Fill.Always(null) : new Fill.IfNull(firstRowId, 1));
      all.put(
          nameOf(MetadataColumns.LAST_UPDATED_SEQUENCE_NUMBER),
          firstRowId == null ? new Fill.Always(null) : new Fill.IfNull(file.sequence(), 0));
    }
    return Optional.of(new Binding(match, mapping == null, all));
  }

  private boolean feeds(FieldMatch.Candidate candidate, org.apache.parquet.schema.Type target) {
    int id = target.getId().intValue();
    if (candidate.fileHasIds()) {
      return candidate.id() != null && candidate.id() == id;
    }
    MappedField mapped = mapping == null ? null : mapping.find(id);
    return mapped != null && mapped.names().contains(candidate.name());
  }

  private static String nameOf(Types.NestedField column) {
    return AvroSchemaUtil.makeCompatibleName(column.name());
  }

  private Scalar scalar(Types.NestedField column, Object value) {
    PrimitiveType type = output.getType(nameOf(column)).asPrimitiveType();
    if (value instanceof BigDecimal decimal) {
      return Scalar.ofUnscaled(type, decimal.unscaledValue());
    }
    // For all else, Iceberg's single-value encoding is Parquet's plain one.
    return new Scalar(Bytes.copyOf(Conversions.toByteBuffer(column.type(), value)));
  }
}
