package dev.screed.table;

import static java.util.Objects.requireNonNullElse;

import java.util.Comparator;
import org.jspecify.annotations.Nullable;

/**
 * The files of one (partition, bucket) of one table. A group commits whole or not at all.
 *
 * @param table the table's position in the run
 * @param identity the kind's typed encoding of the partition; this, never the label, tells groups
 *     apart
 * @param partition a label for people
 * @param partitionHash the same for all buckets of a partition
 */
public record Group(
    int table,
    Bytes identity,
    String partition,
    @Nullable Integer bucket,
    int partitionHash,
    Layout layout,
    DataFormat outputFormat)
    implements Comparable<Group> {
  private static final Comparator<Group> ORDER =
      Comparator.comparingInt(Group::table)
          .thenComparing(Group::partition)
          .thenComparingInt(group -> requireNonNullElse(group.bucket, -1))
          .thenComparing(Group::identity)
          .thenComparing(Group::outputFormat);

  /** Such as {@code dt=2026-01-01/bucket-3}. */
  public String label() {
    return bucket == null
        ? partition
        : (partition.isEmpty() ? "" : partition + "/") + "bucket-" + bucket;
  }

  @Override
  public int compareTo(Group other) {
    return ORDER.compare(this, other);
  }
}
