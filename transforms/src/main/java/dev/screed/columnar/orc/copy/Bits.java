package dev.screed.columnar.orc.copy;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import org.apache.orc.impl.PositionRecorder;
import org.apache.orc.impl.RunLengthByteWriter;
import org.jspecify.annotations.Nullable;

/** A stripe's booleans. Each input ends in the middle of a byte, so they are encoded afresh. */
final class Bits {
  private final BitSet zeros = new BitSet();
  private final List<Integer> groupStarts = new ArrayList<>();
  private int size;
  private BitSet inputZeros = new BitSet();
  private long inputLeft;
  private int inputAt;

  /** With no input, all bits are one. */
  void open(@Nullable StreamInput input) throws IOException {
    ByteBuffer bytes = input == null ? ByteBuffer.allocate(0) : input.readByteRuns();
    for (int i = 0; i < bytes.limit(); i++) {
      bytes.put(i, flipped(bytes.get(i)));
    }
    inputZeros = BitSet.valueOf(bytes);
    inputLeft = input == null ? Long.MAX_VALUE : (long) bytes.limit() * Byte.SIZE;
    inputAt = 0;
  }

  void mark() {
    groupStarts.add(size);
  }

  /** Returns how many of them are zero. */
  int add(int count) {
    inputLeft -= count;
    Unspliceable.unless(inputLeft >= 0, "a stream ends too early");
    BitSet added = inputZeros.get(inputAt, inputAt + count);
    for (int i = added.nextSetBit(0); i >= 0; i = added.nextSetBit(i + 1)) {
      zeros.set(size + i);
    }
    inputAt += count;
    size = Math.addExact(size, count);
    return added.cardinality();
  }

  boolean hasZeros() {
    return !zeros.isEmpty();
  }

  StreamOutput writeTo(StreamOutput stream) throws IOException {
    int length = (size + 7) / Byte.SIZE;
    zeros.set(size, length * Byte.SIZE);
    byte[] bytes = Arrays.copyOf(zeros.toByteArray(), length);
    RunLengthByteWriter runs = new RunLengthByteWriter(stream);
    int written = 0;
    for (int group = 0; group < groupStarts.size(); group++) {
      PositionRecorder mark = stream.newMark();
      runs.getPosition(mark);
      mark.addPosition(groupStarts.get(group) % Byte.SIZE);
      int end = group + 1 < groupStarts.size() ? groupStarts.get(group + 1) / Byte.SIZE : length;
      while (written < end) {
        runs.write(flipped(bytes[written++]));
      }
    }
    runs.flush();
    return stream;
  }

  /** ORC stores the first bit highest, and a {@link BitSet} here holds the zeros. */
  private static byte flipped(byte bits) {
    return (byte) (Integer.reverse(~bits) >>> 24);
  }
}
