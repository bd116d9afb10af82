package dev.screed.paimon.mergetree;

import dev.screed.model.KeyRange;
import dev.screed.paimon.table.PaimonTableView;
import java.util.Map;
import java.util.function.Supplier;
import org.apache.paimon.data.BinaryRow;
import org.apache.paimon.data.InternalRow;
import org.apache.paimon.table.PostponeUtils;

/** Sends a partition's postponed rows to their buckets, for the writer of a range of those. */
public final class BucketRoutes {
  /** Of a row that another writer takes. */
  public static final int ELSEWHERE = -1;

  private final PostponeUtils.PostponeBucketRouter router;
  private final BinaryRow partition;
  private final int buckets;
  private final int from;
  private final int until;
  private final long[] nextSequence;
  private final long[] rowsByBucket;

  // By file: the rows of earlier writers, and this one's.
  private final long[] before;
  private final long[] taken;

  /**
   * @param firstSequences for each bucket from {@code from} on, a number above all that it has
   */
  public BucketRoutes(
      PaimonTableView view,
      BinaryRow partition,
      int buckets,
      int from,
      long[] firstSequences,
      int files) {
    this.router =
        PostponeUtils.createPostponeBucketRouter(view.table(), Map.of(partition, buckets));
    this.partition = partition;
    this.buckets = buckets;
    this.from = from;
    this.until = from + firstSequences.length;
    this.nextSequence = firstSequences.clone();
    this.rowsByBucket = new long[firstSequences.length];
    this.before = new long[files];
    this.taken = new long[files];
  }

  /** Counts a row of a file, and returns its bucket or {@link #ELSEWHERE}. */
  public int route(int file, Supplier<InternalRow> key) {
    int bucket = buckets == 1 ? 0 : router.bucket(partition, key.get());
    if (bucket < from) {
      before[file]++;
    }
    if (bucket < from || bucket >= until) {
      return ELSEWHERE;
    }
    taken[file]++;
    rowsByBucket[bucket - from]++;
    return bucket;
  }

  /** A key's rows must ask in the order in which they were written. */
  public long nextSequence(int bucket) {
    return nextSequence[bucket - from]++;
  }

  public long rowsOf(int bucket) {
    return rowsByBucket[bucket - from];
  }

  /** This writer's rows of a file, as if they lay in the order of their buckets. */
  public KeyRange.Span spanOf(int file) {
    return new KeyRange.Span(before[file], before[file] + taken[file]);
  }
}
