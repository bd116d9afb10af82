package dev.screed.columnar.vector;

import dev.screed.error.FileDamage;
import dev.screed.memory.ByteArrays;
import dev.screed.memory.ByteSink;
import java.math.BigInteger;
import java.util.Arrays;
import org.apache.parquet.column.statistics.Statistics;
import org.apache.parquet.column.values.ValuesReader;
import org.apache.parquet.column.values.ValuesWriter;
import org.apache.parquet.column.values.bloomfilter.BloomFilter;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;

/** Byte strings, back to back in Parquet's plain layout, so that a page is one copy away. */
public final class ByteValues extends ColumnValues {
  private static final int INT96_BYTES = 12;

  private final ByteSink data = new ByteSink();
  private final PrimitiveType type;

  /** The bytes of length before each value: four, or none in a column of fixed width. */
  private final int prefix;

  private final int fixedLength;
  private int[] offsets = new int[16];

  ByteValues(PrimitiveType type) {
    this.type = type;
    this.prefix = type.getPrimitiveTypeName() == PrimitiveTypeName.BINARY ? Integer.BYTES : 0;
    this.fixedLength =
        type.getPrimitiveTypeName() == PrimitiveTypeName.INT96 ? INT96_BYTES : type.getTypeLength();
  }

  public byte[] bytes() {
    return data.bytes();
  }

  public int start(int index) {
    return offsets[index] + prefix;
  }

  public int end(int index) {
    return offsets[index + 1];
  }

  int largest() {
    int largest = 0;
    for (int i = 0; i < size; i++) {
      largest = Math.max(largest, end(i) - start(i));
    }
    return largest;
  }

  public void add(byte[] bytes, int offset, int length) {
    int at = extend(length);
    System.arraycopy(bytes, offset, data.bytes(), at, length);
  }

  /** As {@link #add}, from an array with {@link ByteArrays#SLACK} after the value. */
  public void addFromSlack(byte[] bytes, int offset, int length) {
    int at = extend(length);
    ByteArrays.copy(bytes, offset, data.bytes(), at, length);
  }

  /** Adds a value for the caller to fill, and returns where its bytes start. */
  private int extend(int length) {
    int at = data.extend(prefix + length);
    if (prefix > 0) {
      ByteArrays.putInt(data.bytes(), at, length);
    }
    if (size + 2 > offsets.length) {
      offsets = ByteArrays.withRoom(offsets, size + 2);
    }
    offsets[++size] = data.size();
    return at + prefix;
  }

  @Override
  public void truncate(int newSize) {
    size = newSize;
    data.truncate(offsets[size]);
  }

  @Override
  public long plainBytes() {
    return data.size();
  }

  @Override
  public long plainBytes(int[] ids, int from, int to) {
    long bytes = 0;
    for (int i = from; i < to; i++) {
      bytes += offsets[ids[i] + 1] - offsets[ids[i]];
    }
    return bytes;
  }

  @Override
  public void append(ColumnValues source, int from, int to) {
    ByteValues other = (ByteValues) source;
    int shift = data.size() - other.offsets[from];
    data.write(other.bytes(), other.offsets[from], other.offsets[to] - other.offsets[from]);
    offsets = ByteArrays.withRoom(offsets, size + to - from + 1);
    for (int i = 1; i <= to - from; i++) {
      offsets[size + i] = other.offsets[from + i] + shift;
    }
    size += to - from;
  }

  @Override
  public void gather(ColumnValues source, int[] ids, int from, int to) {
    ByteValues other = (ByteValues) source;
    for (int i = from; i < to; i++) {
      addFrom(other, ids[i]);
    }
  }

  /** Appends a value of a column of the same type, with its length in the same copy. */
  public void addFrom(ByteValues source, int index) {
    int start = source.offsets[index];
    int length = source.offsets[index + 1] - start;
    int at = data.extend(length);
    ByteArrays.copy(source.data.bytes(), start, data.bytes(), at, length);
    if (size + 2 > offsets.length) {
      offsets = ByteArrays.withRoom(offsets, size + 2);
    }
    offsets[++size] = at + length;
  }

  @Override
  public void addTwosComplement(byte[] bytes, int offset, int length) {
    if (prefix > 0) {
      add(bytes, offset, length);
    } else if (length > fixedLength) {
      byte[] shortest = new BigInteger(bytes, offset, length).toByteArray();
      FileDamage.check(shortest.length <= fixedLength, "a decimal exceeds its precision");
      addTwosComplement(shortest, 0, shortest.length);
    } else {
      int at = extend(fixedLength);
      int padding = fixedLength - length;
      Arrays.fill(
          data.bytes(), at, at + padding, (byte) (length > 0 && bytes[offset] < 0 ? -1 : 0));
      System.arraycopy(bytes, offset, data.bytes(), at + padding, length);
    }
  }

  @Override
  public void readPlain(byte[] bytes, int from, int end, int count) {
    data.write(bytes, from, index(bytes, from, end, count));
  }

  @Override
  public void takePlain(ByteSink page, int from, int count) {
    if (size == 0 && page.isLarge()) {
      data.takeOver(page, from, index(page.bytes(), from, page.size(), count));
    } else {
      super.takePlain(page, from, count);
    }
  }

  @Override
  void release() {
    size = 0;
    data.release();
  }

  /** Adds the offsets of plain values whose bytes the caller appends, and returns their length. */
  private int index(byte[] bytes, int from, int end, int count) {
    FileDamage.check(
        (long) count * (prefix > 0 ? prefix : fixedLength) <= end - from, "a page ends too early");
    offsets = ByteArrays.withRoom(offsets, size + count + 1);
    int shift = data.size() - from;
    int at = from;
    for (int i = 1; i <= count; i++) {
      int length = prefix > 0 ? ByteArrays.getInt(bytes, at) : fixedLength;
      FileDamage.check(
          length >= 0 && length <= end - at - prefix, "a value is longer than its page");
      at += prefix + length;
      offsets[size + i] = at + shift;
    }
    size += count;
    return at - from;
  }

  @Override
  public void writePlain(ByteSink out) {
    out.write(data.bytes(), 0, data.size());
  }

  @Override
  public void read(ValuesReader reader, int count) {
    for (int i = 0; i < count; i++) {
      byte[] value = reader.readBytes().getBytesUnsafe();
      FileDamage.check(prefix > 0 || value.length == fixedLength, "a value has the wrong width");
      add(value, 0, value.length);
    }
  }

  @Override
  public void write(ValuesWriter writer) {
    for (int i = 0; i < size; i++) {
      writer.writeBytes(binary(i));
    }
  }

  @Override
  public void addTo(Statistics<?> statistics) {
    LogicalTypeAnnotation logical = type.getLogicalTypeAnnotation();
    boolean decimal = logical instanceof LogicalTypeAnnotation.DecimalLogicalTypeAnnotation;
    if ((decimal && prefix > 0)
        || logical instanceof LogicalTypeAnnotation.Float16LogicalTypeAnnotation
        || type.getPrimitiveTypeName() == PrimitiveTypeName.INT96) {
      // These do not sort by their bytes.
      for (int i = 0; i < size; i++) {
        statistics.updateStats(binary(i));
      }
    } else if (size > 0) {
      ByteExtremes extremes = ByteExtremes.of(this, decimal);
      statistics.updateStats(binary(extremes.least()));
      statistics.updateStats(binary(extremes.most()));
    }
  }

  @Override
  public void addTo(BloomFilter filter) {
    for (int i = 0; i < size; i++) {
      filter.insertHash(filter.hash(binary(i)));
    }
  }

  private Binary binary(int index) {
    return Binary.fromReusedByteArray(bytes(), start(index), end(index) - start(index));
  }

  @Override
  public DictionaryBuilder newDictionary() {
    return new DictionaryBuilder.OfBytes(new ByteValues(type));
  }
}
