package dev.screed.paimon;

import static java.util.Objects.requireNonNullElse;

import dev.screed.table.Bytes;
import dev.screed.table.Group;
import dev.screed.table.Layout;
import dev.screed.table.PartitionPattern;
import org.apache.paimon.data.BinaryRow;
import org.apache.paimon.io.DataFilePathFactory;
import org.apache.paimon.table.BucketMode;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.utils.SerializationUtils;

/** A group, in Paimon's terms. The files of a table with no buckets lie in bucket 0. */
record Bucket(BinaryRow partition, int number) {
  static Bucket of(Group group) {
    return new Bucket(
        SerializationUtils.deserializeBinaryRow(group.identity().toArray()),
        requireNonNullElse(group.bucket(), BucketMode.UNAWARE_BUCKET));
  }

  Group toGroup(TableView view, PartitionNames names) {
    return new Group(
        view.index(),
        Bytes.wrap(SerializationUtils.serializeBinaryRow(partition)),
        PartitionPattern.Field.label(names.fields(partition)),
        view.layout() == Layout.UNORDERED ? null : number,
        partition.hashCode(),
        view.settings().ordering().isGiven() ? Layout.CLUSTERED : view.layout(),
        view.outputFormat());
  }

  DataFilePathFactory paths(FileStoreTable table) {
    return table.store().pathFactory().createDataFilePathFactory(partition, number);
  }
}
