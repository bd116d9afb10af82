package dev.screed.benchmarks.tables;

import dev.screed.table.DataFormat;
import dev.screed.table.TableRef;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.paimon.data.BinaryString;
import org.apache.paimon.data.Decimal;
import org.apache.paimon.data.GenericRow;
import org.apache.paimon.data.Timestamp;
import org.apache.paimon.fs.Path;
import org.apache.paimon.fs.local.LocalFileIO;
import org.apache.paimon.schema.FileSystemSchemaManager;
import org.apache.paimon.schema.Schema;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.FileStoreTableFactory;
import org.apache.paimon.table.sink.BatchTableCommit;
import org.apache.paimon.table.sink.BatchTableWrite;
import org.apache.paimon.table.sink.BatchWriteBuilder;
import org.apache.paimon.table.sink.CommitMessage;
import org.apache.paimon.types.DataTypes;

/** Writes {@link Event}s into Paimon tables with Paimon's own writers, in zstd at level 3. */
public final class PaimonEvents {
  private static final Map<String, String> OPTIONS =
      Map.of("write-only", "true", "file.compression", "zstd", "file.compression.zstd-level", "3");

  static final List<String> COLUMNS = schema().build().rowType().getFieldNames();

  public static final List<FileShape> APPENDED =
      FileShape.zipf(20_000_000, 6, FileShape.BUCKETS, 10);

  public static final List<FileShape> UNCLUSTERED = FileShape.zipf(10_000_000, 6, 1, 20);

  /** The rows that a commit writes to one bucket. */
  interface BucketRows {
    /** {@code inBucket} says whether a row's bucket key belongs in the file. */
    Stream<GenericRow> of(FileShape file, Predicate<GenericRow> inBucket);
  }

  private PaimonEvents() {}

  /** An append table of 20 million rows: 6 days of 8 Zipf-sized buckets, with 10 files in each. */
  public static TableRef append(DataFormat format) throws Exception {
    return TableFolder.table(
        "paimon-append-" + format.label(),
        location ->
            write(
                create(location, schema().option("bucket-key", "user_id"))
                    .copy(Map.of("file.format", format.label())),
                APPENDED));
  }

  /** The same table, which is ORC and stays so. */
  public static TableRef orc() throws Exception {
    return TableFolder.table(
        "paimon-all-orc",
        location ->
            write(
                create(
                    location,
                    schema().option("bucket-key", "user_id").option("file.format", "orc")),
                APPENDED));
  }

  /** 10 million rows in 6 days, which are to be clustered by two columns. */
  public static TableRef unclustered() throws Exception {
    Schema.Builder schema =
        schema()
            .option("bucket", "-1")
            .option("clustering.incremental", "true")
            .option("clustering.columns", "user_id,time");
    return TableFolder.table(
        "paimon-clustering", location -> write(create(location, schema), UNCLUSTERED));
  }

  /** With Avro at level 0. */
  public static Schema.Builder keyedSchema() {
    return schema()
        .primaryKey("day", "user_id", "id")
        .option("bucket-key", "user_id")
        .option("file.format.per.level", "0:avro");
  }

  /** Partitioned by day, with fixed buckets and no key yet. */
  public static Schema.Builder schema() {
    return Schema.newBuilder()
        .column("id", DataTypes.BIGINT().notNull())
        .column("user_id", DataTypes.BIGINT().notNull())
        .column("day", DataTypes.DATE().notNull())
        .column("time", DataTypes.TIMESTAMP_WITH_LOCAL_TIME_ZONE(6).notNull())
        .column("type", DataTypes.STRING().notNull())
        .column("country", DataTypes.STRING())
        .column("url", DataTypes.STRING())
        .column("session", DataTypes.STRING())
        .column("price", DataTypes.DECIMAL(12, 2))
        .column("quantity", DataTypes.INT())
        .column("score", DataTypes.DOUBLE())
        .column("mobile", DataTypes.BOOLEAN())
        .partitionKeys("day")
        .options(OPTIONS)
        .option("bucket", Integer.toString(FileShape.BUCKETS));
  }

  public static FileStoreTable create(java.nio.file.Path location, Schema.Builder schema)
      throws Exception {
    new FileSystemSchemaManager(LocalFileIO.create(), new Path(location.toString()))
        .createTable(schema.build());
    return load(TableRef.path(location.toString()));
  }

  public static FileStoreTable load(TableRef table) {
    return FileStoreTableFactory.create(LocalFileIO.create(), new Path(table.name()));
  }

  /** One snapshot for each commit of the shapes. The table's bucket key must be user_id. */
  public static void write(FileStoreTable table, List<FileShape> shapes) throws Exception {
    write(table, shapes, (file, inBucket) -> events(file, inBucket).map(PaimonEvents::row));
  }

  static void write(FileStoreTable table, List<FileShape> shapes, BucketRows rows)
      throws Exception {
    for (List<FileShape> files :
        shapes.stream()
            .collect(Collectors.groupingBy(FileShape::commit, TreeMap::new, Collectors.toList()))
            .values()) {
      BatchWriteBuilder builder = table.newBatchWriteBuilder();
      try (BatchTableCommit commit = builder.newCommit()) {
        commit.commit(
            files.parallelStream().flatMap(shape -> write(table, shape, rows).stream()).toList());
      }
    }
  }

  private static List<CommitMessage> write(FileStoreTable table, FileShape shape, BucketRows rows) {
    // Only the postponed files of one writer have an order.
    try (BatchTableWrite write = table.newWrite("ingest", shape.day())) {
      Iterator<GenericRow> each =
          rows.of(shape, row -> Math.max(0, write.getBucket(row)) == shape.bucket()).iterator();
      while (each.hasNext()) {
        write.write(each.next());
      }
      return write.prepareCommit();
    } catch (Exception e) {
      throw new IllegalStateException(e);
    }
  }

  /** The events of a file, in a table whose bucket key is user_id. */
  static Stream<Event> events(FileShape file, Predicate<GenericRow> inBucket) {
    GenericRow probe = new GenericRow(COLUMNS.size());
    int column = COLUMNS.indexOf("user_id");
    return Event.of(
        file,
        user -> {
          probe.setField(column, user);
          return inBucket.test(probe);
        });
  }

  static GenericRow row(Event event) {
    return GenericRow.of(
        event.id(),
        event.userId(),
        (int) event.day().toEpochDay(),
        Timestamp.fromMicros(ChronoUnit.MICROS.between(Instant.EPOCH, event.time())),
        BinaryString.fromString(event.type()),
        BinaryString.fromString(event.country()),
        BinaryString.fromString(event.url()),
        BinaryString.fromString(event.session()),
        event.price() == null ? null : Decimal.fromBigDecimal(event.price(), 12, 2),
        event.quantity(),
        event.score(),
        event.mobile());
  }
}
