package dev.screed.benchmarks.tables;

import dev.screed.table.TableRef;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.RowDelta;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.io.DataWriter;

/**
 * 20 million rows in eight files of the target size, and then 100 commits that between them upsert
 * 1% of the keys. Those are drawn at random, so no page of the large files is without one.
 */
public final class UpsertedTable {
  private static final int ROWS_IN_BUCKET = 2_500_000;
  private static final int COMMITS = 100;
  private static final int ONE_KEY_IN = 100;

  private record Bucket(DataFile file, List<Event> changed) {}

  private UpsertedTable() {}

  public static TableRef table() throws Exception {
    return TableFolder.table(
        "iceberg-upserted",
        location -> {
          Table table = IcebergEvents.create(location);
          table
              .updateProperties()
              .set(TableProperties.WRITE_TARGET_FILE_SIZE_BYTES, Long.toString(128 << 20))
              .commit();
          List<Bucket> buckets =
              IntStream.range(0, FileShape.BUCKETS)
                  .parallel()
                  .mapToObj(bucket -> fill(table, bucket))
                  .toList();
          AppendFiles append = table.newAppend();
          buckets.forEach(bucket -> append.appendFile(bucket.file));
          append.commit();
          for (int commit = 0; commit < COMMITS; commit++) {
            RowDelta delta = table.newRowDelta();
            for (Bucket bucket : buckets) {
              int count = bucket.changed.size();
              upsert(
                  table,
                  bucket.file,
                  bucket.changed.subList(count * commit / COMMITS, count * (commit + 1) / COMMITS),
                  delta);
            }
            delta.commit();
          }
        });
  }

  private static Bucket fill(Table table, int bucket) {
    Random random = new Random(bucket);
    List<Event> changed = new ArrayList<>();
    FileShape shape = new FileShape(0, bucket, 0, (long) bucket * ROWS_IN_BUCKET, ROWS_IN_BUCKET);
    DataFile file =
        IcebergEvents.write(
            table,
            shape,
            FileFormat.PARQUET,
            event -> {
              if (random.nextInt(ONE_KEY_IN) == 0) {
                changed.add(event.revised(Duration.ofSeconds(1)));
              }
              return event;
            });
    Collections.shuffle(changed, random);
    return new Bucket(file, changed);
  }

  private static void upsert(Table table, DataFile beside, List<Event> events, RowDelta delta)
      throws IOException {
    DataWriter<Record> rows = IcebergEvents.writer(table, FileFormat.PARQUET, beside.partition());
    try (rows) {
      Record row = GenericRecord.create(table.schema());
      events.forEach(event -> rows.write(IcebergEvents.fill(row, event)));
    }
    delta
        .addRows(rows.toDataFile())
        .addDeletes(IcebergDeletes.ids(table, beside, events.stream().mapToLong(Event::id)));
  }
}
