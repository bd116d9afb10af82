package dev.screed.paimon;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.apache.paimon.data.BinaryRow;
import org.apache.paimon.data.GenericRow;
import org.apache.paimon.data.InternalRow;
import org.apache.paimon.disk.IOManager;
import org.apache.paimon.io.CompactIncrement;
import org.apache.paimon.io.DataIncrement;
import org.apache.paimon.postpone.BucketFiles;
import org.apache.paimon.table.BucketMode;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.PostponeUtils;
import org.apache.paimon.table.sink.CommitMessage;
import org.apache.paimon.table.sink.CommitMessageImpl;
import org.apache.paimon.table.sink.TableCommitImpl;
import org.apache.paimon.table.sink.TableWriteImpl;
import org.apache.paimon.table.source.DataSplit;

/** One streaming writer of a table with postponed buckets, whose files have an order. */
public final class PostponedWriter {
  private final PaimonTable table;
  private final int number;
  private long checkpoint;

  public PostponedWriter(PaimonTable table, int number) {
    this.table = table;
    this.number = number;
  }

  public void commit(List<GenericRow> rows) throws Exception {
    FileStoreTable loaded = table.load();
    // Files are ordered by the millisecond of their creation.
    Thread.sleep(2);
    try (TableWriteImpl<?> write = loaded.newWrite("ingest-" + number, number);
        TableCommitImpl commit = loaded.newCommit("ingest-" + number)) {
      for (GenericRow row : rows) {
        write.write(row);
      }
      commit.commit(++checkpoint, write.prepareCommit(true, checkpoint));
    }
  }

  /** What Paimon's job on Flink does, with the same calls of its library and no shuffle. */
  public static void routeWithPaimon(PaimonTable source) throws Exception {
    FileStoreTable table = source.load();
    long snapshot = source.latest().id();
    var counts = PostponeUtils.createPostponeBucketNumResolver(table, snapshot);
    List<CommitMessage> messages = new ArrayList<>();
    for (DataSplit split :
        table.newSnapshotReader().withBucket(BucketMode.POSTPONE_BUCKET).read().dataSplits()) {
      messages.add(
          new CommitMessageImpl(
              split.partition(),
              split.bucket(),
              split.totalBuckets(),
              DataIncrement.emptyIncrement(),
              new CompactIncrement(split.dataFiles(), List.of(), List.of())));
    }
    for (BinaryRow partition :
        messages.stream().map(CommitMessage::partition).distinct().toList()) {
      FileStoreTable real =
          PostponeUtils.tableForPostponeRewrite(table, counts.numBuckets(partition), snapshot);
      messages.addAll(route(real, partition));
    }
    try (TableCommitImpl commit = table.newCommit("paimon")) {
      commit.commit(messages);
    }
  }

  private static List<CommitMessage> route(FileStoreTable real, BinaryRow partition)
      throws Exception {
    List<DataSplit> postponed =
        real.newSnapshotReader()
            .withPartitionFilter(List.of(partition))
            .withBucket(BucketMode.POSTPONE_BUCKET)
            .read()
            .dataSplits();
    Map<Integer, BucketFiles> buckets = new TreeMap<>();
    try (IOManager spill = IOManager.create(System.getProperty("java.io.tmpdir"));
        TableWriteImpl<?> write = real.newWrite("paimon").withIOManager(spill)) {
      Set<Integer> touched = new TreeSet<>();
      for (DataSplit split : PostponeUtils.groupPostponeFiles(postponed)) {
        // The raw reader would take every row for an insert, and the job never uses it.
        DataSplit withKinds =
            DataSplit.builder()
                .withPartition(partition)
                .withBucket(split.bucket())
                .withBucketPath(split.bucketPath())
                .withDataFiles(split.dataFiles())
                .build();
        try (var rows = real.newRead().createReader(withKinds).toCloseableIterator()) {
          while (rows.hasNext()) {
            InternalRow row = rows.next();
            touched.add(write.getBucket(row));
            write.write(row);
          }
        }
      }
      for (int bucket : touched) {
        write.compact(partition, bucket, false);
      }
      for (CommitMessage message : write.prepareCommit(true, Long.MAX_VALUE)) {
        buckets
            .computeIfAbsent(
                message.bucket(),
                bucket ->
                    new BucketFiles(
                        real.store().pathFactory().createDataFilePathFactory(partition, bucket),
                        real.fileIO()))
            .update((CommitMessageImpl) message);
      }
    }
    return buckets.entrySet().stream()
        .<CommitMessage>map(bucket -> bucket.getValue().makeMessage(partition, bucket.getKey()))
        .toList();
  }
}
