package dev.screed.paimon.mergetree;

import dev.screed.model.KeyRange;
import dev.screed.serde.Bytes;
import java.util.Comparator;
import java.util.List;
import org.apache.paimon.data.BinaryRow;
import org.apache.paimon.data.InternalRow;
import org.apache.paimon.io.DataFileMeta;
import org.apache.paimon.utils.SerializationUtils;
import org.jspecify.annotations.Nullable;

/** The keys of a bucket from one up to, and without, another. Null leaves that side open. */
public record KeyInterval(
    @Nullable BinaryRow from, @Nullable BinaryRow until, Comparator<InternalRow> order) {
  public static KeyInterval of(KeyRange range, Comparator<InternalRow> order) {
    return new KeyInterval(unpack(range.from()), unpack(range.until()), order);
  }

  public KeyRange toRange(List<KeyRange.Span> spans) {
    return new KeyRange(pack(from), pack(until), spans);
  }

  public boolean startsAfter(InternalRow key) {
    return from != null && order.compare(key, from) < 0;
  }

  public boolean endsAfter(InternalRow key) {
    return until == null || order.compare(key, until) < 0;
  }

  public boolean contains(InternalRow key) {
    return !startsAfter(key) && endsAfter(key);
  }

  public boolean overlaps(DataFileMeta file) {
    return !startsAfter(file.maxKey()) && endsAfter(file.minKey());
  }

  /** The rows of a file that is not cut. They all belong to the range of its first key. */
  public KeyRange.Span allOrNoneOf(DataFileMeta file) {
    return new KeyRange.Span(
        startsAfter(file.minKey()) ? file.rowCount() : 0,
        endsAfter(file.minKey()) ? file.rowCount() : 0);
  }

  private static Bytes pack(@Nullable BinaryRow key) {
    return key == null ? Bytes.EMPTY : Bytes.wrap(SerializationUtils.serializeBinaryRow(key));
  }

  private static @Nullable BinaryRow unpack(Bytes key) {
    return key.equals(Bytes.EMPTY) ? null : SerializationUtils.deserializeBinaryRow(key.toArray());
  }
}
