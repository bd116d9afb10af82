package dev.screed.columnar.vector;

import dev.screed.error.FileDamage;
import dev.screed.memory.ByteArrays;
import dev.screed.memory.ByteSink;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.LongBuffer;
import java.util.Arrays;
import org.apache.parquet.column.statistics.Statistics;
import org.apache.parquet.column.values.ValuesReader;
import org.apache.parquet.column.values.ValuesWriter;
import org.apache.parquet.column.values.bloomfilter.BloomFilter;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;

/** Booleans, integers and floating-point numbers, each as the bits of a long. */
public final class LongValues extends ColumnValues {
  private final PrimitiveType type;
  private final PrimitiveTypeName physical;
  private final int width;
  private long[] data = new long[16];

  public LongValues(PrimitiveType type) {
    this.type = type;
    this.physical = type.getPrimitiveTypeName();
    this.width =
        switch (physical) {
          case BOOLEAN -> 1;
          case INT32, FLOAT -> Integer.BYTES;
          default -> Long.BYTES;
        };
  }

  public long[] data() {
    return data;
  }

  public void add(long value) {
    int at = extend(1);
    data[at] = value;
  }

  /** Adds values for the caller to fill, and returns where they start. */
  public int extend(int count) {
    if (size + count > data.length) {
      data = Arrays.copyOf(data, ByteArrays.grown(data.length, (long) size + count));
    }
    size += count;
    return size - count;
  }

  @Override
  public void truncate(int newSize) {
    size = newSize;
  }

  @Override
  public long plainBytes() {
    return (long) size * width;
  }

  @Override
  public long plainBytes(int[] ids, int from, int to) {
    return (long) (to - from) * width;
  }

  @Override
  public void append(ColumnValues source, int from, int to) {
    int at = extend(to - from);
    System.arraycopy(((LongValues) source).data, from, data, at, to - from);
  }

  @Override
  public void gather(ColumnValues source, int[] ids, int from, int to) {
    int shift = extend(to - from) - from;
    long[] entries = ((LongValues) source).data;
    for (int i = from; i < to; i++) {
      data[i + shift] = entries[ids[i]];
    }
  }

  @Override
  public void addTwosComplement(byte[] bytes, int offset, int length) {
    long value = fromTwosComplement(bytes, offset, length);
    add(width == Integer.BYTES ? Math.toIntExact(value) : value);
  }

  public static long fromTwosComplement(byte[] bytes, int offset, int length) {
    long value = length == 0 ? 0 : bytes[offset];
    if (length > Long.BYTES) {
      value = new BigInteger(bytes, offset, length).longValueExact();
    } else if (length > 0 && offset + Long.BYTES <= bytes.length) {
      value =
          Long.reverseBytes(ByteArrays.getLong(bytes, offset))
              >> (Byte.SIZE * (Long.BYTES - length));
    } else {
      for (int i = 1; i < length; i++) {
        value = value << 8 | (bytes[offset + i] & 0xFF);
      }
    }
    return value;
  }

  @Override
  public void readPlain(byte[] bytes, int from, int end, int count) {
    FileDamage.check(
        (width == 1 ? (count + 7L) / 8 : (long) count * width) <= end - from,
        "a page ends too early");
    int at = extend(count);
    if (width == Long.BYTES) {
      longs(bytes, from, end - from).get(data, at, count);
    } else if (width == Integer.BYTES) {
      for (int i = 0; i < count; i++) {
        data[at + i] = ByteArrays.getInt(bytes, from + i * Integer.BYTES);
      }
    } else {
      for (int i = 0; i < count; i++) {
        data[at + i] = (bytes[from + (i >>> 3)] >>> (i & 7)) & 1L;
      }
    }
  }

  @Override
  public void writePlain(ByteSink out) {
    int length = width == 1 ? (size + 7) / 8 : size * width;
    int at = out.extend(length);
    byte[] bytes = out.bytes();
    if (width == Long.BYTES) {
      longs(bytes, at, length).put(data, 0, size);
    } else if (width == Integer.BYTES) {
      for (int i = 0; i < size; i++) {
        ByteArrays.putInt(bytes, at + i * Integer.BYTES, (int) data[i]);
      }
    } else {
      Arrays.fill(bytes, at, at + length, (byte) 0);
      for (int i = 0; i < size; i++) {
        bytes[at + (i >>> 3)] |= (byte) (data[i] << (i & 7));
      }
    }
  }

  private static LongBuffer longs(byte[] bytes, int from, int length) {
    return ByteBuffer.wrap(bytes, from, length).order(ByteOrder.LITTLE_ENDIAN).asLongBuffer();
  }

  @Override
  public void read(ValuesReader reader, int count) {
    for (int i = 0; i < count; i++) {
      add(
          switch (physical) {
            case BOOLEAN -> reader.readBoolean() ? 1 : 0;
            case INT32 -> reader.readInteger();
            case FLOAT -> Float.floatToRawIntBits(reader.readFloat());
            case DOUBLE -> Double.doubleToRawLongBits(reader.readDouble());
            default -> reader.readLong();
          });
    }
  }

  @Override
  public void write(ValuesWriter writer) {
    for (int i = 0; i < size; i++) {
      switch (physical) {
        case BOOLEAN -> writer.writeBoolean(data[i] != 0);
        case INT32 -> writer.writeInteger((int) data[i]);
        case FLOAT -> writer.writeFloat(Float.intBitsToFloat((int) data[i]));
        case DOUBLE -> writer.writeDouble(Double.longBitsToDouble(data[i]));
        default -> writer.writeLong(data[i]);
      }
    }
  }

  @Override
  public void addTo(Statistics<?> statistics) {
    if (physical == PrimitiveTypeName.FLOAT || physical == PrimitiveTypeName.DOUBLE) {
      addFloatsTo(statistics);
    } else if (size > 0) {
      boolean unsigned =
          type.getLogicalTypeAnnotation()
                  instanceof LogicalTypeAnnotation.IntLogicalTypeAnnotation integer
              && !integer.isSigned();
      long flip = unsigned ? Long.MIN_VALUE : 0;
      long least = Long.MAX_VALUE;
      long most = Long.MIN_VALUE;
      for (int i = 0; i < size; i++) {
        least = Math.min(least, data[i] ^ flip);
        most = Math.max(most, data[i] ^ flip);
      }
      update(statistics, least ^ flip);
      update(statistics, most ^ flip);
    }
  }

  /** Orders by bits, which puts -0 below +0. Each NaN goes to the library, which counts it. */
  private void addFloatsTo(Statistics<?> statistics) {
    long magnitude = width == Long.BYTES ? Long.MAX_VALUE : Integer.MAX_VALUE;
    long infinity = width == Long.BYTES ? 0x7FF0000000000000L : 0x7F800000L;
    long least = Long.MAX_VALUE;
    long most = Long.MIN_VALUE;
    for (int i = 0; i < size; i++) {
      long bits = data[i];
      if ((bits & magnitude) > infinity) {
        update(statistics, bits);
      } else {
        long ordered = bits ^ ((bits >> 63) & magnitude);
        least = Math.min(least, ordered);
        most = Math.max(most, ordered);
      }
    }
    if (least <= most) {
      update(statistics, least ^ ((least >> 63) & magnitude));
      update(statistics, most ^ ((most >> 63) & magnitude));
    }
  }

  private void update(Statistics<?> statistics, long bits) {
    switch (physical) {
      case BOOLEAN -> statistics.updateStats(bits != 0);
      case INT32 -> statistics.updateStats((int) bits);
      case FLOAT -> statistics.updateStats(Float.intBitsToFloat((int) bits));
      case DOUBLE -> statistics.updateStats(Double.longBitsToDouble(bits));
      default -> statistics.updateStats(bits);
    }
  }

  @Override
  public void addTo(BloomFilter filter) {
    // A number is hashed as its plain bytes, so the bits of a float hash as the float does.
    for (int i = 0; i < size; i++) {
      filter.insertHash(width == Long.BYTES ? filter.hash(data[i]) : filter.hash((int) data[i]));
    }
    if (physical == PrimitiveTypeName.FLOAT || physical == PrimitiveTypeName.DOUBLE) {
      addOtherZeroTo(filter);
    }
  }

  /** Engines take the two zeros as equal, but ask a filter only for the one in the query. */
  private void addOtherZeroTo(BloomFilter filter) {
    long magnitude = width == Long.BYTES ? Long.MAX_VALUE : Integer.MAX_VALUE;
    if (Arrays.stream(data, 0, size).anyMatch(bits -> (bits & magnitude) == 0)) {
      filter.insertHash(width == Long.BYTES ? filter.hash(0.0) : filter.hash(0f));
      filter.insertHash(width == Long.BYTES ? filter.hash(-0.0) : filter.hash(-0f));
    }
  }

  @Override
  public DictionaryBuilder newDictionary() {
    return new DictionaryBuilder.OfLongs(new LongValues(type));
  }
}
