package dev.screed.columnar.orc.copy;

import dev.screed.columnar.vector.ByteValues;
import dev.screed.columnar.vector.ColumnValues;
import dev.screed.columnar.vector.DictionaryBuilder;
import dev.screed.memory.ByteArrays;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.commons.io.function.IORunnable;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.Types;

/** A stripe's distinct texts, and which one each value is. */
final class StripeDictionary {
  /** Takes the values by their ids. */
  interface IdSink {
    void add(int id) throws IOException;
  }

  /** What the table over the entries takes for each. */
  private static final int ENTRY_BYTES = 32;

  private final ByteValues single = newTexts();
  private final DictionaryBuilder builder = single.newDictionary();
  final ByteValues entries = (ByteValues) builder.entries();
  private final List<Integer> groupStarts = new ArrayList<>();
  private final Chunks chunks;
  private int[] ids = new int[0];
  private int size;
  private long held;

  StripeDictionary(Chunks chunks) {
    this.chunks = chunks;
  }

  static ByteValues newTexts() {
    return (ByteValues)
        ColumnValues.of(Types.required(PrimitiveType.PrimitiveTypeName.BINARY).named("text"));
  }

  /** Adds an input's dictionary, and returns the ids that its entries have here. */
  int[] idsOf(ByteValues others) {
    int[] own = new int[others.size()];
    builder.encode(others, 0, others.size(), own, 0);
    return own;
  }

  /** Call it before so many values are added. */
  void reserve(int count) {
    account(size + (long) count);
    ids = ByteArrays.withRoom(ids, size + count);
  }

  void add(int id) {
    ids[size++] = id;
  }

  void add(byte[] bytes, int offset, int length) {
    single.truncate(0);
    single.add(bytes, offset, length);
    builder.encode(single, 0, 1, ids, size++);
    account(size);
  }

  private void account(long values) {
    long needed =
        entries.plainBytes() + (long) ENTRY_BYTES * entries.size() + Integer.BYTES * values;
    chunks.hold(needed - held);
    held = needed;
  }

  void mark() {
    groupStarts.add(size);
  }

  int size() {
    return size;
  }

  boolean paysOff() {
    return entries.size() <= OrcLayout.MOST_DISTINCT * size;
  }

  /** The ids in the order of their bytes, as ORC stores them. */
  int[] sorted() {
    byte[] bytes = entries.bytes();
    return IntStream.range(0, entries.size())
        .boxed()
        .sorted(
            (a, b) ->
                Arrays.compareUnsigned(
                    bytes,
                    entries.start(a),
                    entries.end(a),
                    bytes,
                    entries.start(b),
                    entries.end(b)))
        .mapToInt(Integer::intValue)
        .toArray();
  }

  /** Gives up the values, and the starts of the row groups among them. */
  void drain(IORunnable mark, IdSink sink) throws IOException {
    chunks.hold(-held);
    for (int group = 0; group < groupStarts.size(); group++) {
      mark.run();
      int end = group + 1 < groupStarts.size() ? groupStarts.get(group + 1) : size;
      for (int i = groupStarts.get(group); i < end; i++) {
        sink.add(ids[i]);
      }
    }
  }
}
