package dev.screed.benchmarks;

import dev.screed.table.Settings;
import dev.screed.table.TableKinds;
import dev.screed.table.TableRef;
import dev.screed.table.TableSession;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.atomic.LongAdder;
import org.apache.paimon.data.BinaryRow;
import org.apache.paimon.io.CompactIncrement;
import org.apache.paimon.io.DataFileMeta;
import org.apache.paimon.io.DataIncrement;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.sink.BatchTableCommit;
import org.apache.paimon.table.sink.CommitMessage;
import org.apache.paimon.table.sink.CommitMessageImpl;

/** Screed's listing beside Paimon's own, on the metadata of this many files in groups of 20. */
public final class PaimonListing {
  private static final int FILES_PER_GROUP = 20;
  private static final int BUCKETS = 50;

  private PaimonListing() {}

  public static void main(String[] args) throws Exception {
    int files = Integer.parseInt(args[0]);
    TableRef ref = Data.table("paimon-metadata-" + files, location -> make(location, files));
    if (Data.onlyMake(args)) {
      return;
    }
    Settings settings = Settings.builder().build();
    for (int round = 0; round < 2; round++) {
      Measurement own = Measurement.of(() -> ownListing(ref));
      own.print("Paimon's listing", own);
      Measurement.of(() -> listing(ref, settings)).print("Screed's listing", own);
    }
  }

  /** Both return the bytes of the files that they found. */
  private static long ownListing(TableRef ref) {
    LongAdder bytes = new LongAdder();
    PaimonEvents.load(ref)
        .store()
        .newScan()
        .readFileIterator()
        .forEachRemaining(entry -> bytes.add(entry.file().fileSize()));
    return bytes.sum();
  }

  private static long listing(TableRef ref, Settings settings) throws IOException {
    LongAdder bytes = new LongAdder();
    try (TableSession session = TableKinds.connect(TableKinds.pin(0, ref, settings), settings)) {
      session.expand((group, file) -> bytes.add(file.bytes()));
    }
    return bytes.sum();
  }

  /** One real file, entered under many names. */
  private static void make(java.nio.file.Path location, int files) throws Exception {
    FileStoreTable table =
        PaimonEvents.create(
            location,
            PaimonEvents.schema()
                .option("bucket-key", "user_id")
                .option("bucket", Integer.toString(BUCKETS)));
    PaimonEvents.write(table, List.of(new FileShape(0, 0, 0, 0, 100)));
    DataFileMeta model = table.store().newScan().plan().files().get(0).file();
    for (long round = 1; round <= FILES_PER_GROUP; round++) {
      List<CommitMessage> messages = new ArrayList<>();
      for (int group = 0; group < files / FILES_PER_GROUP; group++) {
        DataFileMeta file =
            model
                .rename("data-" + UUID.randomUUID() + "-0.parquet")
                .assignSequenceNumber(round * 100, round * 100 + 99);
        messages.add(
            new CommitMessageImpl(
                BinaryRow.singleColumn(group / BUCKETS),
                group % BUCKETS,
                BUCKETS,
                new DataIncrement(List.of(file), List.of(), List.of()),
                CompactIncrement.emptyIncrement()));
      }
      try (BatchTableCommit commit = table.newBatchWriteBuilder().newCommit()) {
        commit.commit(messages);
      }
    }
  }
}
