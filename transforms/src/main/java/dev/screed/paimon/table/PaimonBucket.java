package dev.screed.paimon.table;

import static java.util.Objects.requireNonNullElse;

import dev.screed.config.PartitionPattern;
import dev.screed.model.Group;
import dev.screed.model.GroupTraits;
import dev.screed.serde.Bytes;
import org.apache.paimon.data.BinaryRow;
import org.apache.paimon.io.DataFilePathFactory;
import org.apache.paimon.table.BucketMode;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.utils.SerializationUtils;

/** A group, in Paimon's terms. The files of a table with no buckets lie in bucket 0. */
public record PaimonBucket(BinaryRow partition, int number) {
  public static PaimonBucket of(Group group) {
    return new PaimonBucket(
        SerializationUtils.deserializeBinaryRow(group.identity().toArray()),
        requireNonNullElse(
            group.bucket(),
            group.traits().mergesByKey() ? BucketMode.POSTPONE_BUCKET : BucketMode.UNAWARE_BUCKET));
  }

  /** Its group is then the whole partition, with the files of the real buckets too. */
  public boolean isPostponed() {
    return number == BucketMode.POSTPONE_BUCKET;
  }

  public PaimonBucket numbered(int other) {
    return new PaimonBucket(partition, other);
  }

  public Group toGroup(PaimonTableView view, PartitionNames names) {
    return new Group(
        view.index(),
        Bytes.wrap(SerializationUtils.serializeBinaryRow(partition)),
        PartitionPattern.Field.label(names.fields(partition)),
        view.table().bucketMode() == BucketMode.BUCKET_UNAWARE || isPostponed() ? null : number,
        partition.hashCode(),
        view.settings().ordering().isGiven() && !view.traits().isPickedByKind()
            ? GroupTraits.CLUSTERED
            : view.traits(),
        view.outputFormat());
  }

  public DataFilePathFactory paths(FileStoreTable table) {
    return table.store().pathFactory().createDataFilePathFactory(partition, number);
  }
}
