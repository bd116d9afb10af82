package dev.screed.model;

import static java.util.Objects.requireNonNullElse;

import dev.screed.serde.Bytes;
import dev.screed.table.DataFormat;
import org.jspecify.annotations.Nullable;

/**
 * The files of one (partition, bucket) of one table. Those whose deletes are only converted are a
 * group of their own.
 *
 * @param table the table's position in the run
 * @param identity the kind's typed encoding of the partition; this, never the label, tells groups
 *     apart
 * @param partition a label for people
 * @param partitionHash the same for all buckets of a partition
 * @param unit tells apart the units into which a large group is cut. Each is a group from then on.
 */
public record Group(
    int table,
    Bytes identity,
    String partition,
    @Nullable Integer bucket,
    int partitionHash,
    GroupTraits traits,
    DataFormat outputFormat,
    int unit)
    implements Comparable<Group> {
  public Group(
      int table,
      Bytes identity,
      String partition,
      @Nullable Integer bucket,
      int partitionHash,
      GroupTraits traits,
      DataFormat outputFormat) {
    this(table, identity, partition, bucket, partitionHash, traits, outputFormat, 0);
  }

  public Group asUnit(int number) {
    return new Group(
        table, identity, partition, bucket, partitionHash, traits, outputFormat, number);
  }

  /** Such as {@code dt=2026-01-01/bucket-3}. */
  public String label() {
    String prefix = partition.isEmpty() ? "" : partition + "/";
    return bucket == null ? partition : prefix + "bucket-" + bucket;
  }

  public Group forDeletesOnly() {
    return new Group(
        table, identity, partition, bucket, partitionHash, GroupTraits.DELETES_ONLY, outputFormat);
  }

  /** Written out, since a plan compares groups millions of times. */
  @Override
  public int compareTo(Group other) {
    int order = Integer.compare(table, other.table);
    order = order != 0 ? order : partition.compareTo(other.partition);
    if (order == 0) {
      order = Integer.compare(requireNonNullElse(bucket, -1), requireNonNullElse(other.bucket, -1));
    }
    order = order != 0 ? order : identity.compareTo(other.identity);
    order = order != 0 ? order : outputFormat.compareTo(other.outputFormat);
    order = order != 0 ? order : Integer.compare(unit, other.unit);
    return order != 0 ? order : Boolean.compare(other.traits.rewritesRows(), traits.rewritesRows());
  }
}
