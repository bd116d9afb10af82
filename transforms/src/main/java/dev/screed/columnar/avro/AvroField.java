package dev.screed.columnar.avro;

import dev.screed.columnar.vector.ByteValues;
import dev.screed.columnar.vector.ColumnBatch;
import dev.screed.columnar.vector.ColumnLevels;
import dev.screed.columnar.vector.LongValues;
import java.util.Arrays;
import org.apache.avro.LogicalTypes;
import org.apache.avro.Schema;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;
import org.apache.parquet.schema.Type;
import org.jspecify.annotations.Nullable;

/** A field of an Avro file's rows, and where {@link AvroRows} puts its values. */
final class AvroField {
  /** The common types have code of their own in the loop over a row. */
  enum Kind {
    LONG,
    INT,
    DOUBLE,
    BOOLEAN,
    /** A decimal of up to eight bytes. */
    SHORT_DECIMAL,
    /** A decimal of up to eighteen digits, as bytes with a length. */
    SIZED_DECIMAL,
    /** A string or bytes. */
    SIZED,
    SKIPPED_NUMBER,
    /** Its node reads it, with its union's branch and its levels. */
    OTHER
  }

  static final int NOT_NULLABLE = -1;

  final Kind kind;
  final AvroNode node;

  /** The byte that says null: 0 or 2. The other one says that a value follows. */
  final int nullByte;

  final int width;
  final @Nullable ByteValues strings;
  private final @Nullable ColumnLevels levels;
  private final @Nullable LongValues longs;

  // Between open and close, the batch's own arrays.
  int[] definitions = {};
  int firstEntry;
  long[] numbers = {};
  int count;

  private AvroField(
      Kind kind, AvroNode node, int nullByte, int width, @Nullable ColumnBatch batch) {
    this.kind = kind;
    this.node = node;
    this.nullByte = nullByte;
    this.width = width;
    this.levels = batch == null ? null : batch.levels();
    this.longs = batch != null && batch.values() instanceof LongValues own ? own : null;
    this.strings = batch != null && batch.values() instanceof ByteValues own ? own : null;
  }

  static AvroField skipped(Schema avro, AvroNode node) {
    boolean number = avro.getType() == Schema.Type.INT || avro.getType() == Schema.Type.LONG;
    return new AvroField(number ? Kind.SKIPPED_NUMBER : Kind.OTHER, node, NOT_NULLABLE, 0, null);
  }

  /** That there is a node shows that the two types mean the same. The batch is the first leaf's. */
  static AvroField of(Schema avro, Type target, ColumnBatch batch, AvroNode node) {
    int nullBranch = AvroColumnMatch.nullBranch(avro);
    Schema value = nullBranch < 0 ? avro : avro.getTypes().get(1 - nullBranch);
    Kind kind =
        target.isPrimitive() && (nullBranch < 0 || target.isRepetition(Type.Repetition.OPTIONAL))
            ? kindOf(value, target.asPrimitiveType().getPrimitiveTypeName())
            : Kind.OTHER;
    return kind == Kind.OTHER
        ? new AvroField(kind, node, NOT_NULLABLE, 0, null)
        : new AvroField(
            kind,
            node,
            nullBranch < 0 ? NOT_NULLABLE : 2 * nullBranch,
            kind == Kind.SHORT_DECIMAL ? value.getFixedSize() : 0,
            batch);
  }

  /** Makes room for this many rows, none of them null so far. */
  void open(int rows) {
    if (levels != null) {
      firstEntry = levels.extend(rows);
      definitions = levels.definitions();
      if (levels.maxDefinition() > 0) {
        Arrays.fill(definitions, firstEntry, firstEntry + rows, levels.maxDefinition());
      }
    }
    if (longs != null) {
      count = longs.extend(rows);
      numbers = longs.data();
    }
  }

  void close(int rows) {
    if (levels != null) {
      levels.truncate(firstEntry + rows);
    }
    if (longs != null) {
      longs.truncate(count);
    }
  }

  private static Kind kindOf(Schema avro, PrimitiveTypeName target) {
    if (avro.getLogicalType() instanceof LogicalTypes.Decimal) {
      int room =
          target == PrimitiveTypeName.INT64
              ? Long.BYTES
              : target == PrimitiveTypeName.INT32 ? Integer.BYTES : 0;
      int size = avro.getType() == Schema.Type.FIXED ? avro.getFixedSize() : 0;
      if (avro.getType() == Schema.Type.BYTES && room == Long.BYTES) {
        return Kind.SIZED_DECIMAL;
      }
      return size > 0 && size <= room ? Kind.SHORT_DECIMAL : Kind.OTHER;
    }
    return switch (avro.getType()) {
      case LONG -> Kind.LONG;
      case INT -> Kind.INT;
      case DOUBLE -> Kind.DOUBLE;
      case BOOLEAN -> Kind.BOOLEAN;
      case STRING, BYTES -> Kind.SIZED;
      default -> Kind.OTHER;
    };
  }
}
