package dev.screed.spi;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.screed.error.Failure;
import dev.screed.serde.Bytes;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.apache.commons.codec.digest.MurmurHash3;
import org.jspecify.annotations.Nullable;

/** A checksum of all values of some rows, whatever the order of the rows. */
public final class RowChecksum {
  private static final long NULL = 0x6A09E667F3BCC908L;
  private static final long LIST = 0x3C6EF372FE94F82BL;

  private final UnaryOperator<Object> plain;
  private final ProgressMeter meter;
  private long rows;
  private long sum;

  /**
   * {@code plain} turns a library's own values into the JDK's, a level at a time: a struct into a
   * list, say. Of what is neither a number, bytes nor a collection, the text counts.
   */
  public RowChecksum(UnaryOperator<Object> plain, ProgressMeter meter) {
    this.plain = plain;
    this.meter = meter;
  }

  /** Names what was being read, unless the cause already speaks to the user. */
  public static Failure unreadable(String what, Exception cause) {
    return cause instanceof Failure own
        ? own
        : new Failure("Cannot verify " + what + ": " + Failure.describe(cause), cause);
  }

  public void add(Object row) {
    sum += hash(row);
    rows++;
    meter.rowsRead(1);
  }

  long rows() {
    return rows;
  }

  long sum() {
    return sum;
  }

  private long hash(@Nullable Object given) {
    if (given == null) {
      return NULL;
    }
    Object value = plain.apply(given);
    if (value instanceof Long || value instanceof Integer) {
      return mix(((Number) value).longValue());
    } else if (value instanceof Double || value instanceof Float) {
      return mix(Double.doubleToLongBits(((Number) value).doubleValue()));
    } else if (value instanceof Object[] values) {
      return inOrder(Arrays.asList(values));
    } else if (value instanceof List<?> values) {
      return inOrder(values);
    } else if (value instanceof Map<?, ?> map) {
      return mix(
          map.entrySet().stream()
              .mapToLong(entry -> inOrder(Arrays.asList(entry.getKey(), entry.getValue())))
              .sum());
    } else if (value instanceof ByteBuffer buffer) {
      return hash(Bytes.copyOf(buffer).toArray());
    }
    return MurmurHash3.hash128x64(
        value instanceof byte[] bytes ? bytes : value.toString().getBytes(UTF_8))[0];
  }

  private long inOrder(List<?> values) {
    long hash = LIST;
    for (Object value : values) {
      hash = mix(hash) + hash(value);
    }
    return mix(hash);
  }

  /** SplitMix64's step, under which sums of different values do not cancel out. */
  private static long mix(long value) {
    long bits = value + 0x9E3779B97F4A7C15L;
    bits = (bits ^ (bits >>> 30)) * 0xBF58476D1CE4E5B9L;
    bits = (bits ^ (bits >>> 27)) * 0x94D049BB133111EBL;
    return bits ^ (bits >>> 31);
  }
}
