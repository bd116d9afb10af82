package dev.screed.directory.schema;

import static java.util.Objects.requireNonNull;

import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A row of any {@link DataType} as bytes, and back. Each value starts with a letter for its class.
 */
public final class RowBytes {
  private RowBytes() {}

  public static byte[] encode(Object row) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream(256);
    write(row, new DataOutputStream(bytes));
    return bytes.toByteArray();
  }

  public static Object decode(byte[] bytes) {
    return requireNonNull(read(ByteBuffer.wrap(bytes)));
  }

  private static void write(@Nullable Object value, DataOutputStream out) throws IOException {
    if (value == null) {
      out.write('0');
    } else if (value instanceof Long whole) {
      out.write('L');
      out.writeLong(whole);
    } else if (value instanceof byte[] bytes) {
      out.write('B');
      out.writeInt(bytes.length);
      out.write(bytes);
    } else if (value instanceof Boolean flag) {
      out.write(flag ? 'Y' : 'N');
    } else if (value instanceof Double number) {
      out.write('D');
      out.writeLong(Double.doubleToRawLongBits(number));
    } else if (value instanceof Float number) {
      out.write('F');
      out.writeInt(Float.floatToRawIntBits(number));
    } else if (value instanceof Instant time) {
      out.write('T');
      out.writeLong(time.getEpochSecond());
      out.writeInt(time.getNano());
    } else if (value instanceof BigInteger unscaled) {
      out.write('U');
      write(unscaled.toByteArray(), out);
    } else {
      List<?> items = value instanceof Object[] members ? Arrays.asList(members) : (List<?>) value;
      out.write(value instanceof List ? 'A' : 'S');
      out.writeInt(items.size());
      for (Object item : items) {
        write(item, out);
      }
    }
  }

  private static @Nullable Object read(ByteBuffer in) {
    return switch (in.get()) {
      case 'L' -> in.getLong();
      case 'B' -> {
        byte[] bytes = new byte[in.getInt()];
        in.get(bytes);
        yield bytes;
      }
      case 'Y' -> true;
      case 'N' -> false;
      case 'D' -> in.getDouble();
      case 'F' -> in.getFloat();
      case 'T' -> Instant.ofEpochSecond(in.getLong(), in.getInt());
      case 'U' -> new BigInteger((byte[]) requireNonNull(read(in)));
      case 'A' -> Arrays.asList(items(in));
      case 'S' -> items(in);
      default -> null;
    };
  }

  private static @Nullable Object[] items(ByteBuffer in) {
    @Nullable Object[] items = new Object[in.getInt()];
    for (int i = 0; i < items.length; i++) {
      items[i] = read(in);
    }
    return items;
  }
}
