package dev.screed.benchmarks.tables;

import dev.screed.io.Stores;
import dev.screed.table.TableRef;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.PartitionData;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.RowDelta;
import org.apache.iceberg.Schema;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.data.GenericFileWriterFactory;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.encryption.EncryptedOutputFile;
import org.apache.iceberg.hadoop.HadoopTables;
import org.apache.iceberg.io.DataWriter;
import org.apache.iceberg.io.OutputFileFactory;
import org.apache.iceberg.transforms.Transforms;
import org.apache.iceberg.types.Types;

/** Writes {@link Event}s into Iceberg tables with Iceberg's own writers, in zstd at level 3. */
public final class IcebergEvents {
  public static final Schema SCHEMA =
      new Schema(
          Types.NestedField.required(1, "id", Types.LongType.get()),
          Types.NestedField.required(2, "user_id", Types.LongType.get()),
          Types.NestedField.required(3, "day", Types.DateType.get()),
          Types.NestedField.required(4, "time", Types.TimestampType.withZone()),
          Types.NestedField.required(5, "type", Types.StringType.get()),
          Types.NestedField.optional(6, "country", Types.StringType.get()),
          Types.NestedField.optional(7, "url", Types.StringType.get()),
          Types.NestedField.optional(8, "session", Types.StringType.get()),
          Types.NestedField.optional(9, "price", Types.DecimalType.of(12, 2)),
          Types.NestedField.optional(10, "quantity", Types.IntegerType.get()),
          Types.NestedField.optional(11, "score", Types.DoubleType.get()),
          Types.NestedField.optional(12, "mobile", Types.BooleanType.get()));

  private static final Function<Long, Integer> BUCKET =
      Transforms.<Long>bucket(FileShape.BUCKETS).bind(Types.LongType.get());

  private IcebergEvents() {}

  /** The usual table of 20 million rows. */
  public static TableRef usual(FileFormat format) throws Exception {
    return TableFolder.table(
        "iceberg-" + format.name().toLowerCase(Locale.ROOT),
        location -> append(create(location), FileShape.usual(20_000_000), file -> format));
  }

  /** The usual table, with the first row of each file deleted. */
  public static TableRef withFewDeletes() throws Exception {
    return TableFolder.table(
        "iceberg-few-deletes",
        location -> {
          Table table = create(location);
          List<DataFile> files =
              append(table, FileShape.usual(20_000_000), file -> FileFormat.PARQUET);
          RowDelta delta = table.newRowDelta();
          files.forEach(
              file -> delta.addDeletes(IcebergDeletes.positions(table, file, Integer.MAX_VALUE)));
          delta.commit();
        });
  }

  /** The usual table, which is ORC and stays so. */
  public static TableRef orc() throws Exception {
    return TableFolder.table(
        "iceberg-all-orc",
        location -> {
          Table table = create(location);
          table
              .updateProperties()
              .set(TableProperties.DEFAULT_FILE_FORMAT, "orc")
              .set(TableProperties.ORC_COMPRESSION, "zstd")
              .commit();
          append(table, FileShape.usual(20_000_000), file -> FileFormat.ORC);
        });
  }

  /** 20 million rows: a day of Avro, a day of Parquet with deletes, and two of plain Parquet. */
  public static TableRef mixed() throws Exception {
    return TableFolder.table(
        "iceberg-mixed",
        location -> {
          Table table = create(location);
          List<FileShape> shapes = FileShape.zipf(20_000_000, 4, FileShape.BUCKETS, 40);
          List<DataFile> files =
              append(
                  table, shapes, shape -> shape.day() == 0 ? FileFormat.AVRO : FileFormat.PARQUET);
          RowDelta delta = table.newRowDelta();
          for (int i = 0; i < shapes.size(); i++) {
            FileShape shape = shapes.get(i);
            if (shape.day() == 1) {
              delta.addDeletes(
                  shape.commit() % 2 == 0
                      ? IcebergDeletes.positions(table, files.get(i), 20)
                      : IcebergDeletes.ids(
                          table,
                          files.get(i),
                          shape.firstId(),
                          shape.firstId() + shape.rows(),
                          20));
            }
          }
          delta.commit();
        });
  }

  public static Table create(Path location) {
    return create(location, SCHEMA);
  }

  /** The schema starts with the columns of {@link #SCHEMA}. */
  public static Table create(Path location, Schema schema) {
    PartitionSpec spec =
        PartitionSpec.builderFor(schema)
            .identity("day")
            .bucket("user_id", FileShape.BUCKETS)
            .build();
    Map<String, String> properties =
        Map.of(
            TableProperties.PARQUET_COMPRESSION, "zstd",
            TableProperties.PARQUET_COMPRESSION_LEVEL, "3",
            TableProperties.AVRO_COMPRESSION, "zstd",
            TableProperties.AVRO_COMPRESSION_LEVEL, "3");
    return new HadoopTables(Stores.configuration())
        .create(schema, spec, properties, location.toString());
  }

  public static Table load(TableRef table) {
    return new HadoopTables(Stores.configuration()).load(table.name());
  }

  /** Returns the files in the order of their shapes. */
  public static List<DataFile> append(
      Table table, List<FileShape> shapes, Function<FileShape, FileFormat> formats) {
    List<DataFile> files =
        shapes.parallelStream().map(shape -> write(table, shape, formats.apply(shape))).toList();
    AppendFiles append = table.newAppend();
    files.forEach(append::appendFile);
    append.commit();
    return files;
  }

  public static StructLike partition(Table table, int day, int bucket) {
    PartitionData partition = new PartitionData(table.spec().partitionType());
    partition.set(0, (int) Event.FIRST_DAY.plusDays(day).toEpochDay());
    partition.set(1, bucket);
    return partition;
  }

  public static DataWriter<Record> writer(Table table, FileFormat format, StructLike partition) {
    return new GenericFileWriterFactory.Builder(table)
        .dataFileFormat(format)
        .build()
        .newDataWriter(newFile(table, format, partition), table.spec(), partition);
  }

  static EncryptedOutputFile newFile(Table table, FileFormat format, StructLike partition) {
    return OutputFileFactory.builderFor(table, 0, 0)
        .format(format)
        .build()
        .newOutputFile(table.spec(), partition);
  }

  public static DataFile write(Table table, FileShape shape, FileFormat format) {
    return write(table, shape, format, event -> event);
  }

  public static DataFile write(
      Table table, FileShape shape, FileFormat format, UnaryOperator<Event> change) {
    return write(table, shape, format, change, row -> {});
  }

  public static DataFile write(
      Table table,
      FileShape shape,
      FileFormat format,
      UnaryOperator<Event> change,
      Consumer<Record> fillMore) {
    DataWriter<Record> writer =
        writer(table, format, partition(table, shape.day(), shape.bucket()));
    Record row = GenericRecord.create(table.schema());
    try (writer) {
      Event.of(shape, user -> BUCKET.apply(user) == shape.bucket())
          .forEach(
              event -> {
                fillMore.accept(row);
                writer.write(fill(row, change.apply(event)));
              });
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return writer.toDataFile();
  }

  static Record fill(Record row, Event event) {
    row.set(0, event.id());
    row.set(1, event.userId());
    row.set(2, event.day());
    row.set(3, event.time().atOffset(ZoneOffset.UTC));
    row.set(4, event.type());
    row.set(5, event.country());
    row.set(6, event.url());
    row.set(7, event.session());
    row.set(8, event.price());
    row.set(9, event.quantity());
    row.set(10, event.score());
    row.set(11, event.mobile());
    return row;
  }
}
