package dev.screed.paimon;

import java.util.ArrayList;
import org.apache.paimon.table.sink.BatchTableCommit;
import org.apache.paimon.table.sink.BatchTableWrite;
import org.apache.paimon.table.sink.BatchWriteBuilder;
import java.util.function.BiFunction;
import org.apache.paimon.data.BinaryRow;
import org.apache.paimon.index.BucketAssigner;
import org.apache.paimon.table.BucketMode;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.FileStoreTableFactory;
import org.apache.paimon.data.GenericRow;
import org.apache.paimon.index.HashBucketAssigner;
import org.apache.paimon.disk.IOManager;
import java.util.List;
import org.apache.paimon.fs.local.LocalFileIO;
import java.util.Map;
import org.apache.paimon.table.source.ReadBuilder;
import org.apache.paimon.types.RowKind;
import org.apache.paimon.table.sink.RowPartitionKeyExtractor;
import org.apache.paimon.fs.Path;

/**
 * An application of Paimon's, which calls only what versions 1.3 and 2.1 share, so that a class
 * loader can run it on either. The table has the columns id and amount.
 */
public final class PaimonClient implements BiFunction<String, long[], List<String>> {
  /** Writes each id with itself times the first as its amount, deletes each negative one, and reads. */
  @Override
  public List<String> apply(String folder, long[] ids) {
    try {
      FileStoreTable table = FileStoreTableFactory.create(LocalFileIO.create(), new Path(folder));
      if (ids.length > 0) {
        write(table, ids);
      }
      List<String> rows = new ArrayList<>();
      ReadBuilder read = table.newReadBuilder();
      read.newRead().createReader(read.newScan().plan()).forEachRemaining(row -> rows.add(row.getLong(0) + "=" + row.getLong(1)));
      return rows;
    } catch (Exception e) {
      throw new IllegalStateException(e);
    }
  }

  private static void write(FileStoreTable table, long[] ids) throws Exception {
    // This writer also compacts, and on a table with deletion vectors it does so in every commit.
    BatchWriteBuilder builder = table.copy(Map.of("write-only", "false")).newBatchWriteBuilder();
    BucketAssigner buckets = table.bucketMode() != BucketMode.HASH_DYNAMIC ? null : assigner(table);
    try (IOManager spill = IOManager.create(System.getProperty("java.io.tmpdir")); BatchTableWrite write = builder.newWrite(); BatchTableCommit commit = builder.newCommit()) {
      write.withIOManager(spill);
      RowPartitionKeyExtractor keys = new RowPartitionKeyExtractor(table.schema());
      for (long id : ids) {
        GenericRow row = GenericRow.ofKind(id < 0 ? RowKind.DELETE : RowKind.INSERT, Math.abs(id), id * ids[0]);
        if (buckets == null) {
          write.write(row);
        } else {
          write.write(row, buckets.assign(BinaryRow.EMPTY_ROW, keys.trimmedPrimaryKey(row).hashCode()));
        }
      }
      commit.commit(write.prepareCommit());
    }
  }

  /** Finds each key's bucket in the table's hash index. */
  private static BucketAssigner assigner(FileStoreTable table) {
    return new HashBucketAssigner(table.snapshotManager(), "client", table.store().newIndexFileHandler(), 1, 1, 0, 400, -1);
  }
}
