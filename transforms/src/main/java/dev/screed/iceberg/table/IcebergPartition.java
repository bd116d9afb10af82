package dev.screed.iceberg.table;

import static java.util.Objects.requireNonNull;

import dev.screed.config.PartitionPattern;
import dev.screed.model.Group;
import dev.screed.model.GroupTraits;
import dev.screed.serde.Bytes;
import dev.screed.serde.RecordCodec;
import dev.screed.table.DataFormat;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.iceberg.PartitionData;
import org.apache.iceberg.PartitionField;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.Table;
import org.apache.iceberg.transforms.Transform;
import org.apache.iceberg.types.Conversions;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/** A spec and a partition tuple, typed and comparable by bytes. */
public record IcebergPartition(int specId, List<Value> values) {
  /** One field's value in Iceberg's single-value encoding. */
  record Value(@Nullable Bytes bytes) {
    static Value of(@Nullable Object value, Type type) {
      boolean absent = value == null || type.typeId() == Type.TypeID.UNKNOWN;
      return new Value(absent ? null : Bytes.copyOf(Conversions.toByteBuffer(type, value)));
    }

    @Nullable Object as(Type type) {
      Object value = bytes == null ? null : Conversions.fromByteBuffer(type, bytes.toBuffer());
      return value instanceof CharSequence text ? text.toString() : value;
    }
  }

  public static IcebergPartition of(Group group) {
    return RecordCodec.decode(IcebergPartition.class, group.identity());
  }

  public static IcebergPartition of(PartitionSpec spec, StructLike tuple) {
    List<Value> values = new ArrayList<>();
    for (Types.NestedField field : spec.partitionType().fields()) {
      Object value = widened(tuple.get(values.size(), Object.class), field.type());
      values.add(Value.of(value, field.type()));
    }
    return new IcebergPartition(spec.specId(), values);
  }

  /** The same partition, encoded in the types that its columns have now. */
  public IcebergPartition inTypesOf(Table table) {
    List<Types.NestedField> fields = spec(table).partitionType().fields();
    List<Value> now = new ArrayList<>();
    for (Types.NestedField field : fields) {
      now.add(Value.of(values.get(now.size()).as(field.type()), field.type()));
    }
    return new IcebergPartition(specId, now);
  }

  /** A scan of an older snapshot gives values in the types of that time. */
  private static @Nullable Object widened(@Nullable Object value, Type type) {
    if (value instanceof Integer number && type.typeId() == Type.TypeID.LONG) {
      return number.longValue();
    }
    return value instanceof Float number && type.typeId() == Type.TypeID.DOUBLE
        ? (Object) number.doubleValue()
        : value;
  }

  /**
   * Version 1 keeps dropped partition fields as void ones. If no others remain, Iceberg's builders
   * drop a file's tuple of nulls, and a commit then misses the file. This stand-in keeps it.
   */
  public static PartitionSpec keepingTuples(PartitionSpec spec) {
    if (spec.isPartitioned() || spec.fields().isEmpty()) {
      return spec;
    }
    List<Types.NestedField> fields = new ArrayList<>();
    for (PartitionField field : spec.fields()) {
      fields.add(
          Types.NestedField.optional(field.fieldId(), field.name(), Types.IntegerType.get()));
    }
    Schema columns = new Schema(fields);
    PartitionSpec.Builder standIn = PartitionSpec.builderFor(columns).withSpecId(spec.specId());
    spec.fields().forEach(field -> standIn.identity(field.name()));
    return standIn.build();
  }

  public PartitionSpec spec(Table table) {
    return requireNonNull(table.specs().get(specId));
  }

  public StructLike tuple(PartitionSpec spec) {
    PartitionData tuple = new PartitionData(spec.partitionType());
    for (int i = 0; i < values.size(); i++) {
      tuple.set(i, values.get(i).as(tuple.getType(i)));
    }
    return tuple;
  }

  /** The spec's first bucket field is the group's bucket; its other fields are the partition. */
  public Group toGroup(PartitionSpec spec, int table, GroupTraits traits, DataFormat outputFormat) {
    int bucketAt = bucketPosition(spec);
    Integer bucket =
        bucketAt < 0 ? null : (Integer) values.get(bucketAt).as(Types.IntegerType.get());
    String label = PartitionPattern.Field.label(fields(spec));
    return new Group(
        table, RecordCodec.encode(this), label, bucket, label.hashCode(), traits, outputFormat);
  }

  /** The partition as people read it, without its bucket. */
  public List<PartitionPattern.Field> fields(PartitionSpec spec) {
    List<PartitionPattern.Field> fields = new ArrayList<>();
    int bucketAt = bucketPosition(spec);
    for (int i = 0; i < values.size(); i++) {
      PartitionField field = spec.fields().get(i);
      Type type = spec.partitionType().fields().get(i).type();
      if (i != bucketAt && !field.transform().isVoid()) {
        String text = humanString(field.transform(), type, values.get(i).as(type));
        fields.add(new PartitionPattern.Field(field.name(), text));
      }
    }
    return fields;
  }

  /** Rows with a null key have no bucket, and stay a partition of their own. */
  private int bucketPosition(PartitionSpec spec) {
    for (int i = 0; i < values.size(); i++) {
      String transform = spec.fields().get(i).transform().toString();
      if (values.get(i).bytes != null && transform.startsWith("bucket[")) {
        return i;
      }
    }
    return -1;
  }

  /** The columns whose values a reader takes from the partition, in Iceberg's internal form. */
  public Map<Types.NestedField, Optional<Object>> identityValues(
      PartitionSpec spec, Schema schema) {
    Map<Types.NestedField, Optional<Object>> constants = new HashMap<>();
    for (int i = 0; i < values.size(); i++) {
      Types.NestedField source = schema.findField(spec.fields().get(i).sourceId());
      if (source != null && spec.fields().get(i).transform().isIdentity()) {
        constants.put(source, Optional.ofNullable(values.get(i).as(source.type())));
      }
    }
    return constants;
  }

  @SuppressWarnings("unchecked") // The value was decoded as the transform's result type.
  private static <T> String humanString(
      Transform<?, T> transform, Type type, @Nullable Object value) {
    return transform.toHumanString(type, (T) value);
  }
}
