package dev.screed.paimon;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import org.apache.paimon.data.BinaryRow;
import org.apache.paimon.data.GenericRow;
import org.apache.paimon.disk.IOManager;
import org.apache.paimon.fs.Path;
import org.apache.paimon.fs.local.LocalFileIO;
import org.apache.paimon.index.BucketAssigner;
import org.apache.paimon.index.HashBucketAssigner;
import org.apache.paimon.table.BucketMode;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.FileStoreTableFactory;
import org.apache.paimon.table.sink.BatchTableCommit;
import org.apache.paimon.table.sink.BatchTableWrite;
import org.apache.paimon.table.sink.BatchWriteBuilder;
import org.apache.paimon.table.sink.RowPartitionKeyExtractor;
import org.apache.paimon.table.sink.TableWrite;
import org.apache.paimon.table.source.ReadBuilder;
import org.apache.paimon.types.RowKind;

/**
 * An application of Paimon's, which calls only what versions 1.3 and 2.1 share, so that a class
 * loader can run it on either. The table has the columns id and amount.
 */
public final class PaimonClient implements BiFunction<String, long[], List<String>> {
  private final boolean compacts;

  public PaimonClient(boolean compacts) {
    this.compacts = compacts;
  }

  /**
   * Writes each id with itself times the first as its amount, deletes each negative one, and reads.
   */
  @Override
  public List<String> apply(String folder, long[] ids) {
    try {
      FileStoreTable table = FileStoreTableFactory.create(LocalFileIO.create(), new Path(folder));
      if (ids.length > 0) {
        write(table, ids);
      }
      List<String> rows = new ArrayList<>();
      ReadBuilder read = table.newReadBuilder();
      read.newRead()
          .createReader(read.newScan().plan())
          .forEachRemaining(row -> rows.add(row.getLong(0) + "=" + row.getLong(1)));
      return rows;
    } catch (Exception e) {
      throw new IllegalStateException(e);
    }
  }

  private void write(FileStoreTable table, long[] ids) throws Exception {
    BatchWriteBuilder builder =
        table.copy(Map.of("write-only", Boolean.toString(!compacts))).newBatchWriteBuilder();
    BucketAssigner buckets = table.bucketMode() != BucketMode.HASH_DYNAMIC ? null : assigner(table);
    try (IOManager spill = IOManager.create(System.getProperty("java.io.tmpdir"));
        BatchTableWrite write = builder.newWrite();
        BatchTableCommit commit = builder.newCommit()) {
      ((TableWrite) write).withIOManager(spill);
      RowPartitionKeyExtractor keys = new RowPartitionKeyExtractor(table.schema());
      for (long id : ids) {
        GenericRow row =
            GenericRow.ofKind(id < 0 ? RowKind.DELETE : RowKind.INSERT, Math.abs(id), id * ids[0]);
        if (buckets == null) {
          write.write(row);
        } else {
          write.write(
              row, buckets.assign(BinaryRow.EMPTY_ROW, keys.trimmedPrimaryKey(row).hashCode()));
        }
      }
      commit.commit(write.prepareCommit());
    }
  }

  /** Finds each key's bucket in the table's hash index. */
  private static BucketAssigner assigner(FileStoreTable table) {
    return new HashBucketAssigner(
        table.snapshotManager(), "client", table.store().newIndexFileHandler(), 1, 1, 0, 400, -1);
  }
}
