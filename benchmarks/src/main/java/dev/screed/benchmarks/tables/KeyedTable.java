package dev.screed.benchmarks.tables;

import static dev.screed.benchmarks.tables.KeyedChanges.Trait.LATE_UPDATES;
import static dev.screed.benchmarks.tables.KeyedChanges.Trait.PARTIAL_UPDATES;
import static dev.screed.benchmarks.tables.KeyedChanges.Trait.SESSION_KEYS;

import dev.screed.benchmarks.tables.KeyedChanges.Trait;
import dev.screed.table.TableRef;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.paimon.manifest.BucketEntry;
import org.apache.paimon.schema.Schema;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.sink.BatchTableCommit;
import org.apache.paimon.table.sink.BatchTableWrite;
import org.apache.paimon.table.sink.BatchWriteBuilder;
import org.apache.paimon.table.sink.CommitMessage;

/**
 * Paimon tables of ten million keys, from 20 commits of {@link KeyedChanges}. Unless it says
 * otherwise, a table has 48 Zipf-sized buckets of Parquet files, all at level 0.
 */
public enum KeyedTable {
  /** With deletes, in Avro. */
  DELETES,
  /** The row with the latest time wins. */
  SEQUENCE,
  /** With deletes, and deletion vectors enabled. A write-only writer makes none. */
  VECTORS,
  /** Partial updates in the order of their times, in Avro. */
  PARTIAL,
  /** A sum and a maximum. */
  AGGREGATION,
  /** String keys, and a changelog that compaction has to write. */
  LOOKUP,
  /** With deletes, in one partition of one bucket. */
  ONE_BUCKET,
  /** An increasing key. Paimon compacts it fully, and then five commits add 2% more keys. */
  DAILY,
  /** With deletes. One of the 48 buckets holds half of the rows. */
  HALF_IN_ONE,
  /** All rows are postponed, by one writer for each day. Both programs leave no level 0. */
  POSTPONED;

  private static final long KEYS = 10_000_000;
  private static final int DAYS = 6;
  private static final int COMMITS = 20;

  public String label() {
    return "keys-" + name().toLowerCase(Locale.ROOT).replace('_', '-');
  }

  public TableRef table() throws Exception {
    return TableFolder.table(label(), location -> make(location, KEYS));
  }

  public long rowsLeft() {
    return changes(KEYS).rowsLeft();
  }

  void make(Path location, long keys) throws Exception {
    FileStoreTable table = PaimonEvents.create(location, schema());
    KeyedChanges changes = changes(keys);
    PaimonEvents.write(table, files(keys), changes::rows);
    if (this == DAILY) {
      compactFully(table);
      PaimonEvents.write(table, laterFiles(keys), changes::rowsWithRecentUpdates);
    }
  }

  KeyedChanges changes(long keys) {
    return new KeyedChanges(
        Stream.concat(files(keys).stream(), laterFiles(keys).stream()).toList(),
        switch (this) {
          case DELETES, VECTORS, ONE_BUCKET, HALF_IN_ONE -> List.of(Trait.DELETES);
          case SEQUENCE -> List.of(LATE_UPDATES);
          case PARTIAL -> List.of(LATE_UPDATES, PARTIAL_UPDATES);
          case LOOKUP -> List.of(SESSION_KEYS);
          case AGGREGATION, DAILY, POSTPONED -> List.of();
        });
  }

  private Schema.Builder schema() {
    return switch (this) {
      case DELETES -> PaimonEvents.keyedSchema();
      case SEQUENCE -> byUser().option("sequence.field", "time");
      case VECTORS -> byUser().option("deletion-vectors.enabled", "true");
      case PARTIAL ->
          PaimonEvents.keyedSchema()
              .option("merge-engine", "partial-update")
              .option("sequence.field", "time");
      case AGGREGATION ->
          byUser()
              .option("merge-engine", "aggregation")
              .option("fields.quantity.aggregate-function", "sum")
              .option("fields.score.aggregate-function", "max");
      case LOOKUP ->
          PaimonEvents.schema().primaryKey("day", "session").option("changelog-producer", "lookup");
      case ONE_BUCKET -> byUser().option("bucket", "1");
      case DAILY -> byUser().primaryKey("day", "id", "user_id");
      case HALF_IN_ONE -> byUser();
      case POSTPONED ->
          byUser()
              .option("bucket", "-2")
              .option("postpone.default-bucket-num", Integer.toString(FileShape.BUCKETS))
              .option("compaction.force-up-level-0", "true");
    };
  }

  private List<FileShape> files(long keys) {
    return switch (this) {
      case ONE_BUCKET -> FileShape.zipf(keys, 1, 1, COMMITS);
      case POSTPONED -> FileShape.zipf(keys, DAYS, 1, COMMITS);
      case HALF_IN_ONE -> FileShape.halfInOne(keys, DAYS, FileShape.BUCKETS, COMMITS);
      default -> FileShape.zipf(keys, DAYS, FileShape.BUCKETS, COMMITS);
    };
  }

  private List<FileShape> laterFiles(long keys) {
    long ids = FileShape.rows(files(keys));
    return this == DAILY
        ? FileShape.zipf(keys / 50, DAYS, FileShape.BUCKETS, 5).stream()
            .map(file -> file.after(COMMITS, ids))
            .toList()
        : List.of();
  }

  private static Schema.Builder byUser() {
    return PaimonEvents.schema().primaryKey("day", "user_id", "id").option("bucket-key", "user_id");
  }

  private static void compactFully(FileStoreTable table) throws Exception {
    BatchWriteBuilder builder = table.copy(Map.of("write-only", "false")).newBatchWriteBuilder();
    List<CommitMessage> messages = new ArrayList<>();
    for (BucketEntry bucket : table.newSnapshotReader().bucketEntries()) {
      try (BatchTableWrite write = builder.newWrite()) {
        write.compact(bucket.partition(), bucket.bucket(), true);
        messages.addAll(write.prepareCommit());
      }
    }
    try (BatchTableCommit commit = builder.newCommit()) {
      commit.commit(messages);
    }
  }
}
