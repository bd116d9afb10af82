package dev.screed.iceberg;

import dev.screed.columnar.OrcLimits;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.Schema;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.util.UUIDUtil;
import org.jspecify.annotations.Nullable;

/**
 * Makes a row fit the table or its writer, where Iceberg's readers and writers differ about a type.
 */
final class RowFit {
  /** Null for a primitive type that always fits. */
  private interface Leaves {
    @Nullable UnaryOperator<Object> fitter(Type type);
  }

  private RowFit() {}

  static UnaryOperator<Record> of(Schema schema, FileFormat format) {
    boolean orc = format == FileFormat.ORC;
    return rows(
        schema,
        type ->
            switch (type.typeId()) {
              case TIMESTAMP -> timestamp(((Types.TimestampType) type).shouldAdjustToUTC(), orc);
              case TIMESTAMP_NANO ->
                  timestamp(((Types.TimestampNanoType) type).shouldAdjustToUTC(), orc);
              // The Parquet reader gives a default value as bytes, which no writer takes.
              case UUID -> value -> value instanceof byte[] bytes ? UUIDUtil.convert(bytes) : value;
              default -> null;
            });
  }

  /** An imported file may hold nanoseconds, which engines drop and the generic readers pass on. */
  static UnaryOperator<Record> toMicros(Schema schema) {
    return rows(schema, type -> type.typeId() == Type.TypeID.TIMESTAMP ? RowFit::inMicros : null);
  }

  private static Object inMicros(Object time) {
    return time instanceof OffsetDateTime zoned
        ? zoned.truncatedTo(ChronoUnit.MICROS)
        : ((LocalDateTime) time).truncatedTo(ChronoUnit.MICROS);
  }

  private static UnaryOperator<Record> rows(Schema schema, Leaves leaves) {
    UnaryOperator<Object> fit = fitter(schema.asStruct(), leaves);
    return fit == null ? row -> row : row -> (Record) fit.apply(row);
  }

  /** Null for a type that always fits. Containers are changed in place. */
  private static @Nullable UnaryOperator<Object> fitter(Type type, Leaves leaves) {
    return switch (type.typeId()) {
      case STRUCT -> struct(type.asStructType(), leaves);
      case LIST -> {
        UnaryOperator<Object> element = fitter(type.asListType().elementType(), leaves);
        yield element == null
            ? null
            : list ->
                ((List<?>) list)
                    .stream()
                        .map(item -> apply(element, item))
                        .collect(Collectors.toCollection(ArrayList::new));
      }
      case MAP ->
          map(
              fitter(type.asMapType().keyType(), leaves),
              fitter(type.asMapType().valueType(), leaves));
      default -> leaves.fitter(type);
    };
  }

  private static @Nullable UnaryOperator<Object> struct(Types.StructType type, Leaves leaves) {
    record Member(int position, UnaryOperator<Object> fitter) {}
    List<Member> members = new ArrayList<>();
    for (int i = 0; i < type.fields().size(); i++) {
      UnaryOperator<Object> fitter = fitter(type.fields().get(i).type(), leaves);
      if (fitter != null) {
        members.add(new Member(i, fitter));
      }
    }
    if (members.isEmpty()) {
      return null;
    }
    return value -> {
      Record row = (Record) value;
      for (Member member : members) {
        row.set(member.position, apply(member.fitter, row.get(member.position)));
      }
      return row;
    };
  }

  private static @Nullable UnaryOperator<Object> map(
      @Nullable UnaryOperator<Object> key, @Nullable UnaryOperator<Object> value) {
    if (key == null && value == null) {
      return null;
    }
    return map -> {
      Map<@Nullable Object, @Nullable Object> fitted = new LinkedHashMap<>();
      ((Map<?, ?>) map).forEach((k, v) -> fitted.put(apply(key, k), apply(value, v)));
      return fitted;
    };
  }

  private static @Nullable Object apply(
      @Nullable UnaryOperator<Object> fitter, @Nullable Object value) {
    return fitter == null || value == null ? value : fitter.apply(value);
  }

  /** Readers follow the file's zone flag (INT96 always has one), and writers the table's. */
  private static UnaryOperator<Object> timestamp(boolean zoned, boolean orc) {
    return value -> {
      if (!orc && zoned == value instanceof OffsetDateTime) {
        return value;
      }
      LocalDateTime time =
          value instanceof OffsetDateTime offset ? offset.toLocalDateTime() : (LocalDateTime) value;
      if (orc) {
        OrcLimits.checkTimestamp(time.toInstant(ZoneOffset.UTC));
      }
      return zoned ? time.atOffset(ZoneOffset.UTC) : time;
    };
  }
}
