package dev.screed.iceberg.deletes;

import dev.screed.columnar.ColumnScan;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.TreeSet;
import java.util.function.ToLongFunction;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Types;
import org.apache.parquet.column.values.bloomfilter.BloomFilter;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;
import org.jspecify.annotations.Nullable;

/**
 * The values that equality deletes have in each of their columns, by which parts of a data file are
 * ruled out. A column rules out nothing once it has a null, broken text, or too many values.
 */
final class KeyValues implements ColumnScan.Visitor {
  /** With more, hardly a page would be without one. */
  private static final int MOST = 200_000;

  private static final int LONGEST = 128;
  private static final Comparator<Binary> UNSIGNED = Binary::lexicographicCompare;

  /** One of the two sets stays empty. */
  record Column(NavigableSet<Long> numbers, NavigableSet<Binary> bytes) {
    /** Bounds are in Parquet's plain encoding. */
    boolean hasAnyIn(PrimitiveTypeName type, ByteBuffer least, ByteBuffer greatest) {
      return numbers.isEmpty()
          ? reaches(
              bytes,
              Binary.fromConstantByteBuffer(least),
              Binary.fromConstantByteBuffer(greatest),
              UNSIGNED)
          : reaches(numbers, number(type, least), number(type, greatest), Long::compare);
    }

    boolean hasAnyIn(PrimitiveTypeName type, BloomFilter filter) {
      ToLongFunction<Long> hash =
          value ->
              type == PrimitiveTypeName.INT32
                  ? filter.hash(value.intValue())
                  : filter.hash(value.longValue());
      return numbers.stream().mapToLong(hash).anyMatch(filter::findHash)
          || bytes.stream().mapToLong(filter::hash).anyMatch(filter::findHash);
    }

    private static <T> boolean reaches(
        NavigableSet<T> values, T least, T greatest, Comparator<T> order) {
      T next = values.ceiling(least);
      return next != null && order.compare(next, greatest) <= 0;
    }

    private static long number(PrimitiveTypeName type, ByteBuffer plain) {
      ByteBuffer bytes = plain.duplicate().order(ByteOrder.LITTLE_ENDIAN);
      return type == PrimitiveTypeName.INT32 ? bytes.getInt() : bytes.getLong();
    }
  }

  private final @Nullable Column[] columns;
  private final boolean[] isText;
  private int next;

  KeyValues(Schema schema, List<Integer> ids) {
    this.columns = new Column[ids.size()];
    this.isText = new boolean[ids.size()];
    for (int i = 0; i < columns.length; i++) {
      columns[i] = new Column(new TreeSet<>(), new TreeSet<>(UNSIGNED));
      isText[i] = Types.StringType.get().equals(schema.findType(ids.get(i)));
    }
  }

  /** Empty if its values are not all known. */
  Optional<Column> of(int column) {
    return Optional.ofNullable(columns[column]);
  }

  /** Some keys have passed by unseen. */
  void forget() {
    Arrays.fill(columns, null);
  }

  @Override
  public void addNull() {
    columns[next++] = null;
  }

  @Override
  public void addNumber(int column, long value) {
    Column values = columns[next++];
    if (values != null && values.numbers.add(value) && values.numbers.size() > MOST) {
      columns[column] = null;
    }
  }

  @Override
  public void addBytes(int column, byte[] bytes, int offset, int length) {
    Column values = columns[next++];
    if (values == null) {
      return;
    }
    Binary value = Binary.fromConstantByteArray(Arrays.copyOfRange(bytes, offset, offset + length));
    // Iceberg compares decoded text, in which all broken UTF-8 is alike.
    boolean broken = isText[column] && value.toStringUsingUTF8().indexOf(0xFFFD) >= 0;
    if (broken || length > LONGEST || (values.bytes.add(value) && values.bytes.size() > MOST)) {
      columns[column] = null;
    }
  }

  @Override
  public void endRow() {
    next = 0;
  }
}
