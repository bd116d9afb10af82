package dev.screed.columnar.vector;

import dev.screed.memory.ByteSink;
import org.apache.parquet.column.statistics.Statistics;
import org.apache.parquet.column.values.ValuesReader;
import org.apache.parquet.column.values.ValuesWriter;
import org.apache.parquet.column.values.bloomfilter.BloomFilter;
import org.apache.parquet.schema.PrimitiveType;

/** The non-null values of one column, held in flat arrays with no object per value. */
public abstract sealed class ColumnValues permits LongValues, ByteValues {
  int size;

  public static ColumnValues of(PrimitiveType type) {
    return switch (type.getPrimitiveTypeName()) {
      case BOOLEAN, INT32, INT64, FLOAT, DOUBLE -> new LongValues(type);
      case BINARY, FIXED_LEN_BYTE_ARRAY, INT96 -> new ByteValues(type);
    };
  }

  public final int size() {
    return size;
  }

  public abstract void truncate(int size);

  /** The size in the plain encoding, with a boolean as a byte. */
  public abstract long plainBytes();

  /** The plain size of the values with these ids. */
  public abstract long plainBytes(int[] ids, int from, int to);

  public abstract void append(ColumnValues source, int from, int to);

  /** Appends the values of {@code source} that {@code ids} point at. */
  public abstract void gather(ColumnValues source, int[] ids, int from, int to);

  /** Appends a decimal's big-endian unscaled value. */
  public abstract void addTwosComplement(byte[] bytes, int offset, int length);

  public abstract void readPlain(byte[] bytes, int from, int end, int count);

  /** As {@link #readPlain}, but it may keep a huge page's array, and leave the page empty. */
  public void takePlain(ByteSink page, int from, int count) {
    readPlain(page.bytes(), from, page.size(), count);
  }

  /** Empties it, and lets go of a huge page's array. */
  void release() {
    truncate(0);
  }

  public abstract void writePlain(ByteSink out);

  public abstract void read(ValuesReader reader, int count);

  public abstract void write(ValuesWriter writer);

  public abstract void addTo(Statistics<?> statistics);

  public abstract void addTo(BloomFilter filter);

  /** An empty dictionary for this type of value. */
  public abstract DictionaryBuilder newDictionary();
}
