package dev.screed.iceberg.table;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.screed.columnar.SortKeyColumn;
import dev.screed.config.RequestedOrder;
import dev.screed.rewrite.RowOrder;
import dev.screed.serde.Bytes;
import dev.screed.sort.BinaryKey;
import dev.screed.sort.SortColumn;
import dev.screed.table.Refusal;
import dev.screed.table.TableRef;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.MetricsConfig;
import org.apache.iceberg.MetricsUtil;
import org.apache.iceberg.NullOrder;
import org.apache.iceberg.Schema;
import org.apache.iceberg.SortDirection;
import org.apache.iceberg.SortField;
import org.apache.iceberg.SortKey;
import org.apache.iceberg.SortOrder;
import org.apache.iceberg.SortOrderParser;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.InternalRecordWrapper;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.transforms.Transform;
import org.apache.iceberg.transforms.UnknownTransform;
import org.apache.iceberg.types.Conversions;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.parquet.schema.MessageType;
import org.jspecify.annotations.Nullable;

/**
 * The order in which a run writes a table's rows.
 *
 * @param declared whether it is one of the table's own, whose id the outputs then carry
 */
public record IcebergRowOrder(SortOrder order, boolean declared) {
  private static final Set<Type.TypeID> UNORDERED =
      EnumSet.of(Type.TypeID.GEOMETRY, Type.TypeID.GEOGRAPHY);

  /** What a pin holds of it. */
  record Pinned(String json, boolean declared) {
    IcebergRowOrder bind(Schema schema) {
      return new IcebergRowOrder(SortOrderParser.fromJson(schema, json), declared);
    }
  }

  /** Null where rows are left in the order in which they are read. */
  static @Nullable IcebergRowOrder choose(TableRef ref, Table table, RequestedOrder ordering) {
    if (ordering.isGiven()) {
      SortOrder given = given(ref, table.schema(), ordering);
      return table.sortOrders().values().stream()
          .filter(own -> ordering.kind() == RequestedOrder.Kind.SORT && own.sameOrder(given))
          .findFirst()
          .map(own -> new IcebergRowOrder(own, true))
          .orElse(new IcebergRowOrder(given, false));
    } else if (ordering.kind() == RequestedOrder.Kind.NONE || table.sortOrder().isUnsorted()) {
      return null;
    }
    for (SortField field : table.sortOrder().fields()) {
      Type source = table.schema().findType(field.sourceId());
      if (field.transform() instanceof UnknownTransform || source == null || !isSortable(source)) {
        throw new Refusal(
            "%s is sorted by %s, which Screed cannot compute. Add withSortBy(none) to compact it unsorted, or name columns with withSortBy()."
                .formatted(ref.name(), field));
      }
    }
    return new IcebergRowOrder(table.sortOrder(), true);
  }

  Pinned pin() {
    return new Pinned(SortOrderParser.toJson(order), declared);
  }

  /** Says which sort columns get no bounds in the manifests, by which a reader would skip files. */
  List<String> warnings(MetricsConfig metrics) {
    Set<String> warnings = new LinkedHashSet<>();
    for (SortField field : order.fields()) {
      String mode = MetricsUtil.metricsMode(order.schema(), metrics, field.sourceId()).toString();
      if (mode.matches("none|counts")) {
        String name = order.schema().findColumnName(field.sourceId());
        warnings.add(
            "The table keeps no bounds for the sort column %s, so readers cannot skip files by it. Set write.metadata.metrics.column.%s=full, in the table or with withTableOptions()."
                .formatted(name, name));
      }
    }
    return List.copyOf(warnings);
  }

  /** What the outputs are labelled with. */
  public SortOrder label() {
    return declared ? order : SortOrder.unsorted();
  }

  public List<RequestedOrder.Column> columns() {
    List<RequestedOrder.Column> columns = new ArrayList<>();
    for (SortField field : order.fields()) {
      String name = order.schema().findColumnName(field.sourceId());
      boolean descending = field.direction() == SortDirection.DESC;
      boolean nullsFirst = field.nullOrder() == NullOrder.NULLS_FIRST;
      columns.add(new RequestedOrder.Column(name, descending, nullsFirst));
    }
    return columns;
  }

  /** Makes the keys of rows that were read with this schema. */
  public BiConsumer<Record, BinaryKey> keysOf(Schema schema) {
    UnaryOperator<Record> fit = RowFit.of(schema, FileFormat.PARQUET);
    InternalRecordWrapper internal = new InternalRecordWrapper(schema.asStruct());
    SortKey values = new SortKey(schema, order);
    return (row, key) -> {
      values.wrap(internal.wrap(fit.apply(row)));
      for (int i = 0; i < values.size(); i++) {
        add(values.get(i, Object.class), key);
      }
    };
  }

  /** The same keys, from the columns of a Parquet file. */
  public List<SortKeyColumn> keyColumns(MessageType parquet) {
    List<Integer> ids =
        parquet.getColumns().stream()
            .map(column -> column.getPrimitiveType().getId().intValue())
            .toList();
    List<SortKeyColumn> columns = new ArrayList<>();
    for (SortField field : order.fields()) {
      Type source = order.schema().findType(field.sourceId());
      int leaf = ids.indexOf(field.sourceId());
      // Iceberg compares a UUID as two signed numbers, and Parquet as bytes.
      columns.add(
          field.transform().isIdentity() && source.typeId() != Type.TypeID.UUID
              ? SortKeyColumn.of(parquet, leaf)
              : new SortKeyColumn(leaf, new Transformed(source, bind(field.transform(), source))));
    }
    return columns;
  }

  private static SortOrder given(TableRef ref, Schema schema, RequestedOrder ordering) {
    Type root = schema.asStruct();
    SortColumn.find(
        ordering, root, IcebergRowOrder::members, IcebergRowOrder::isSortable, ref.name());
    SortOrder.Builder order = SortOrder.builderFor(schema);
    for (RequestedOrder.Column column : ordering.columns()) {
      order.sortBy(
          column.name(),
          column.descending() ? SortDirection.DESC : SortDirection.ASC,
          column.nullsFirst() ? NullOrder.NULLS_FIRST : NullOrder.NULLS_LAST);
    }
    return order.build();
  }

  private static List<Map.Entry<String, Type>> members(Type type) {
    List<Types.NestedField> fields = type.isStructType() ? type.asStructType().fields() : List.of();
    return fields.stream().map(field -> Map.entry(field.name(), field.type())).toList();
  }

  private static boolean isSortable(Type type) {
    return type.isPrimitiveType() && !UNORDERED.contains(type.typeId());
  }

  @SuppressWarnings("unchecked") // It is only given values of the type that it is bound to.
  private static Function<Object, ?> bind(Transform<?, ?> transform, Type source) {
    return ((Transform<Object, ?>) transform).bind(source);
  }

  /** Takes a value as Iceberg's comparators do. */
  public static void add(@Nullable Object value, BinaryKey key) {
    if (value instanceof CharSequence text) {
      key.addBytes(text.toString().getBytes(UTF_8));
    } else if (value instanceof UUID uuid) {
      key.addLongs(uuid.getMostSignificantBits(), uuid.getLeastSignificantBits());
    } else {
      RowOrder.addPlain(
          value instanceof ByteBuffer bytes ? Bytes.copyOf(bytes).toArray() : value, key);
    }
  }

  /** Gives Parquet's values to one of Iceberg's own transforms. */
  private record Transformed(Type source, Function<Object, ?> transform)
      implements SortKeyColumn.Order {
    @Override
    public void add(long bits, BinaryKey key) {
      Object value =
          switch (source.typeId()) {
            case INTEGER, DATE -> (Object) (int) bits;
            case DECIMAL -> BigDecimal.valueOf(bits, ((Types.DecimalType) source).scale());
            // No transform but void takes a boolean or a float, and that ignores its input.
            default -> bits;
          };
      IcebergRowOrder.add(transform.apply(value), key);
    }

    @Override
    public void add(byte[] bytes, int offset, int length, BinaryKey key) {
      Object value =
          source.typeId() == Type.TypeID.STRING
              ? new String(bytes, offset, length, UTF_8)
              : Conversions.fromByteBuffer(
                  source, ByteBuffer.wrap(Arrays.copyOfRange(bytes, offset, offset + length)));
      IcebergRowOrder.add(transform.apply(value), key);
    }
  }
}
