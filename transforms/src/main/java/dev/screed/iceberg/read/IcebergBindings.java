package dev.screed.iceberg.read;

import dev.screed.columnar.bind.FileBinding;
import dev.screed.columnar.vector.PlainValue;
import dev.screed.columnar.vector.SuppliedValues;
import dev.screed.iceberg.table.DataFileHandle;
import dev.screed.iceberg.table.IcebergPartition;
import dev.screed.iceberg.table.IcebergTableView;
import dev.screed.model.FastPath;
import dev.screed.model.LiveFile;
import dev.screed.serde.Bytes;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.avro.AvroSchemaUtil;
import org.apache.iceberg.mapping.NameMapping;
import org.apache.iceberg.types.Conversions;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.PrimitiveType;

/** Says, for each file, which of its columns feed which output column, and what a reader adds. */
public final class IcebergBindings {
  private final Map<String, SuppliedValues> fills = new HashMap<>();
  private final Map<Integer, Optional<ByteBuffer>> partitionValues = new HashMap<>();
  private final MessageType output;
  private final ColumnIdentities match;
  private final boolean needsIds;
  private final boolean rowLineage;
  private final boolean nestedIdentity;

  public IcebergBindings(IcebergTableView view, IcebergPartition partition, MessageType output) {
    this.output = output;
    this.rowLineage = view.state().rowLineage();
    List<Types.NestedField> columns = view.schema().columns();
    for (Types.NestedField column : columns) {
      if (column.initialDefault() != null) {
        fills.put(
            nameOf(column), new SuppliedValues.IfAbsent(scalar(column, column.initialDefault())));
      }
    }
    Map<Types.NestedField, Optional<Object>> identities =
        partition.identityValues(partition.spec(view.table()), view.schema());
    NameMapping mapping = view.nameMapping();
    Set<Integer> supplied =
        identities.keySet().stream().map(Types.NestedField::fieldId).collect(Collectors.toSet());
    this.match = ColumnIdentities.ofData(view, view.schema(), supplied);
    // What a missing or partial mapping means for a file is decided with its whole schema in view.
    this.needsIds =
        mapping == null
            || TypeUtil.indexById(view.schema().asStruct()).keySet().stream()
                .anyMatch(id -> mapping.find(id) == null && match.isStored(id));
    this.nestedIdentity = !columns.containsAll(identities.keySet());
    if (!nestedIdentity) {
      identities.forEach(
          (column, value) -> {
            PlainValue plain = value.map(present -> scalar(column, present)).orElse(null);
            fills.put(nameOf(column), new SuppliedValues.Always(plain));
            partitionValues.put(
                column.fieldId(),
                value.map(present -> Conversions.toByteBuffer(column.type(), present)));
          });
    }
  }

  /** What readers take from the partition, by field id and in the single-value encoding. */
  public Map<Integer, Optional<ByteBuffer>> partitionValues() {
    return partitionValues;
  }

  /** Declines where only Iceberg's own reader knows what the file means. */
  public FastPath<FileBinding> of(LiveFile file) {
    if (nestedIdentity) {
      return FastPath.declined("the table is partitioned by a field inside a struct");
    }
    Map<String, SuppliedValues> all = new HashMap<>(fills);
    if (rowLineage) {
      Long firstRowId = DataFileHandle.of(file).firstRowId();
      // A file from before version 3 has no lineage until a commit assigns it.
      SuppliedValues none = new SuppliedValues.Always(null);
      all.put(
          nameOf(MetadataColumns.ROW_ID),
          firstRowId == null ? none : new SuppliedValues.IfNull(firstRowId, 1));
      all.put(
          nameOf(MetadataColumns.LAST_UPDATED_SEQUENCE_NUMBER),
          firstRowId == null ? none : new SuppliedValues.IfNull(file.sequence(), 0));
    }
    return FastPath.taken(new FileBinding(match, needsIds, all));
  }

  private static String nameOf(Types.NestedField column) {
    return AvroSchemaUtil.makeCompatibleName(column.name());
  }

  private PlainValue scalar(Types.NestedField column, Object value) {
    PrimitiveType type = output.getType(nameOf(column)).asPrimitiveType();
    if (value instanceof BigDecimal decimal) {
      return PlainValue.ofUnscaled(type, decimal.unscaledValue());
    }
    // For all else, Iceberg's single-value encoding is Parquet's plain one.
    return new PlainValue(Bytes.copyOf(Conversions.toByteBuffer(column.type(), value)));
  }
}
