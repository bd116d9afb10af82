package dev.screed.paimon.format;

import dev.screed.columnar.schema.StoredColumn;
import dev.screed.columnar.vector.ByteValues;
import dev.screed.columnar.vector.ColumnValues;
import dev.screed.columnar.vector.LongValues;
import dev.screed.error.FileDamage;
import dev.screed.memory.ByteArrays;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.concurrent.TimeUnit;
import org.apache.paimon.data.BinaryString;
import org.apache.paimon.data.Decimal;
import org.apache.paimon.data.Timestamp;
import org.apache.paimon.types.DataType;
import org.apache.paimon.types.DataTypeChecks;
import org.apache.paimon.types.DecimalType;

/** Turns the values of a leaf column into Paimon's, and back, as its Parquet files have them. */
public final class LeafValues {
  private static final long MILLIS_PER_DAY = TimeUnit.DAYS.toMillis(1);
  private static final long NANOS_PER_MILLI = TimeUnit.MILLISECONDS.toNanos(1);
  private static final int JULIAN_DAY_OF_EPOCH = 2_440_588;

  private LeafValues() {}

  /** A string shares the column's bytes, and lasts as long as those. */
  public static Object read(DataType type, ColumnValues values, int index) {
    if (values instanceof LongValues numbers) {
      return number(type, numbers.data()[index]);
    }
    ByteValues strings = (ByteValues) values;
    byte[] bytes = strings.bytes();
    int start = strings.start(index);
    int length = strings.end(index) - start;
    return switch (type.getTypeRoot()) {
      case CHAR, VARCHAR -> BinaryString.fromBytes(bytes, start, length);
      case BINARY, VARBINARY -> Arrays.copyOfRange(bytes, start, start + length);
      case DECIMAL -> decimal((DecimalType) type, new BigInteger(bytes, start, length));
      default -> {
        long nanos = ByteArrays.getLong(bytes, start);
        long day = ByteArrays.getInt(bytes, start + Long.BYTES) - (long) JULIAN_DAY_OF_EPOCH;
        yield Timestamp.fromEpochMillis(
            day * MILLIS_PER_DAY + Math.floorDiv(nanos, NANOS_PER_MILLI),
            (int) Math.floorMod(nanos, NANOS_PER_MILLI));
      }
    };
  }

  private static Object number(DataType type, long bits) {
    return switch (type.getTypeRoot()) {
      case BOOLEAN -> bits != 0;
      case TINYINT -> (byte) bits;
      case SMALLINT -> (short) bits;
      case BIGINT -> bits;
      case FLOAT -> Float.intBitsToFloat((int) bits);
      case DOUBLE -> Double.longBitsToDouble(bits);
      case DECIMAL ->
          Decimal.fromUnscaledLong(
              bits, ((DecimalType) type).getPrecision(), ((DecimalType) type).getScale());
      case TIMESTAMP_WITHOUT_TIME_ZONE, TIMESTAMP_WITH_LOCAL_TIME_ZONE ->
          inMillis(type) ? Timestamp.fromEpochMillis(bits) : Timestamp.fromMicros(bits);
      default -> (int) bits;
    };
  }

  private static Decimal decimal(DecimalType type, BigInteger unscaled) {
    Decimal value =
        Decimal.fromBigDecimal(
            new BigDecimal(unscaled, type.getScale()), type.getPrecision(), type.getScale());
    FileDamage.check(value != null, "a decimal exceeds its precision");
    return value;
  }

  public static void write(DataType type, Object value, ColumnValues to) {
    if (value instanceof Decimal decimal) {
      byte[] unscaled = decimal.toUnscaledBytes();
      to.addTwosComplement(unscaled, 0, unscaled.length);
    } else if (to instanceof LongValues numbers) {
      numbers.add(bits(type, value));
    } else {
      byte[] bytes = bytes(value);
      ((ByteValues) to).add(bytes, 0, bytes.length);
    }
  }

  private static long bits(DataType type, Object value) {
    return switch (type.getTypeRoot()) {
      case BOOLEAN -> (Boolean) value ? 1 : 0;
      case FLOAT -> Float.floatToRawIntBits((Float) value);
      case DOUBLE -> Double.doubleToRawLongBits((Double) value);
      case TIMESTAMP_WITHOUT_TIME_ZONE, TIMESTAMP_WITH_LOCAL_TIME_ZONE ->
          inMillis(type) ? ((Timestamp) value).getMillisecond() : ((Timestamp) value).toMicros();
      default -> ((Number) value).longValue();
    };
  }

  private static byte[] bytes(Object value) {
    if (value instanceof Timestamp time) {
      long millisOfDay = Math.floorMod(time.getMillisecond(), MILLIS_PER_DAY);
      long day = Math.floorDiv(time.getMillisecond(), MILLIS_PER_DAY);
      return ByteBuffer.allocate(Long.BYTES + Integer.BYTES)
          .order(ByteOrder.LITTLE_ENDIAN)
          .putLong(millisOfDay * NANOS_PER_MILLI + time.getNanoOfMillisecond())
          .putInt(Math.toIntExact(day + JULIAN_DAY_OF_EPOCH))
          .array();
    }
    return value instanceof BinaryString text ? text.toBytes() : (byte[]) value;
  }

  private static boolean inMillis(DataType type) {
    return DataTypeChecks.getPrecision(type) <= StoredColumn.MILLIS;
  }
}
