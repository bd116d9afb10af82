package dev.screed.sort;

import dev.screed.memory.ByteSink;
import dev.screed.model.KeyRange;
import dev.screed.model.KeyShare;
import dev.screed.serde.Bytes;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Is given all rows of a divided sort, and keeps one writer's range of them. Every writer takes the
 * same sample, so neighbours agree on where their ranges meet.
 */
public final class RangeSorter implements Sorter {
  private final ByteSink columns = new ByteSink();
  private final @Nullable Curve curve;
  private final @Nullable Cut from;
  private final @Nullable Cut until;
  private final MergeSorter sorter;
  private long rows;
  private long below;
  private long taken;

  RangeSorter(KeySample sample, @Nullable Curve curve, KeyShare share, MergeSorter sorter) {
    List<RowPlace> places = sample.sorted(curve);
    this.curve = curve;
    this.from = share.from() == 0 ? null : new Cut(places, share.from(), share.of());
    this.until = share.until() == share.of() ? null : new Cut(places, share.until(), share.of());
    this.sorter = sorter;
  }

  @Override
  public void add(BinaryKey key, byte[] row, int offset, int length) throws IOException {
    if (curve == null) {
      if (takes(key.bytes(), key.length())) {
        sorter.add(key, row, offset, length);
      }
      return;
    }
    Curve.columnsOf(key, columns);
    byte[] position = curve.positionOf(columns.bytes(), 0);
    if (takes(position, position.length)) {
      sorter.add(position, position.length, row, offset, length);
    }
  }

  /** What it has taken so far, for the commit to check against the other writers' ranges. */
  public KeyRange range() {
    return new KeyRange(
        from == null ? Bytes.EMPTY : from.encode(),
        until == null ? Bytes.EMPTY : until.encode(),
        List.of(new KeyRange.Span(below, below + taken)));
  }

  @Override
  public boolean cameInRuns(int runs) {
    return curve == null && sorter.cameInRuns(runs);
  }

  @Override
  public EntryCursor sorted() throws IOException {
    return sorter.sorted();
  }

  @Override
  public void close() throws IOException {
    sorter.close();
  }

  private boolean takes(byte[] key, int length) {
    long row = rows++;
    if (from != null && from.isAfter(key, length, row)) {
      below++;
      return false;
    }
    boolean inside = until == null || until.isAfter(key, length, row);
    taken += inside ? 1 : 0;
    return inside;
  }

  /** Where one slice of the sampled rows starts. */
  private static final class Cut {
    private final byte[] key;
    private final long row;

    Cut(List<RowPlace> sorted, int slice, int slices) {
      RowPlace place =
          sorted.isEmpty()
              ? new RowPlace(Bytes.EMPTY, 0)
              : sorted.get(sorted.size() * slice / slices);
      this.key = place.key().toArray();
      this.row = place.row();
    }

    boolean isAfter(byte[] otherKey, int length, long otherRow) {
      int order = Arrays.compareUnsigned(otherKey, 0, length, key, 0, key.length);
      return order < 0 || (order == 0 && otherRow < row);
    }

    Bytes encode() {
      return Bytes.wrap(ByteBuffer.allocate(key.length + Long.BYTES).put(key).putLong(row).array());
    }
  }
}
