package dev.screed.pipeline;

import java.io.IOException;
import java.util.List;
import java.util.stream.StreamSupport;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.PartitionKey;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.GenericFileWriterFactory;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.data.InternalRecordWrapper;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.deletes.EqualityDeleteWriter;
import org.apache.iceberg.hadoop.HadoopTables;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.io.DataWriter;
import org.apache.iceberg.io.OutputFileFactory;

/** Writes and reads a table with Iceberg's own library. */
public final class IcebergRows {
  private IcebergRows() {}

  public static Table load(String location) {
    return new HadoopTables(new Configuration()).load(location);
  }

  static List<String> of(String location) throws IOException {
    try (CloseableIterable<Record> rows = IcebergGenerics.read(load(location)).build()) {
      return StreamSupport.stream(rows.spliterator(), false)
          .map(Record::toString)
          .sorted()
          .toList();
    }
  }

  /** Commits one file of rows that share a partition. */
  public static void append(Table table, FileFormat format, List<Record> rows) throws IOException {
    PartitionKey partition = new PartitionKey(table.spec(), table.schema());
    partition.partition(new InternalRecordWrapper(table.schema().asStruct()).wrap(rows.get(0)));
    DataWriter<Record> writer =
        new GenericFileWriterFactory.Builder(table)
            .dataFileFormat(format)
            .build()
            .newDataWriter(
                OutputFileFactory.builderFor(table, 0, 0).format(format).build().newOutputFile(),
                table.spec(),
                partition);
    try (writer) {
      rows.forEach(writer::write);
    }
    table.newAppend().appendFile(writer.toDataFile()).commit();
  }

  /** Commits an equality delete for the first column of some row. */
  public static void deleteFirstKey(Table table) throws IOException {
    Record row;
    try (CloseableIterable<Record> rows = IcebergGenerics.read(table).build()) {
      row = rows.iterator().next();
    }
    PartitionKey partition = new PartitionKey(table.spec(), table.schema());
    partition.partition(new InternalRecordWrapper(table.schema().asStruct()).wrap(row));
    Schema key = new Schema(table.schema().columns().get(0));
    EqualityDeleteWriter<Record> writer =
        new GenericFileWriterFactory.Builder(table)
            .equalityDeleteRowSchema(key)
            .equalityFieldIds(new int[] {key.columns().get(0).fieldId()})
            .build()
            .newEqualityDeleteWriter(
                OutputFileFactory.builderFor(table, 0, 0).build().newOutputFile(),
                table.spec(),
                partition);
    try (writer) {
      writer.write(GenericRecord.create(key).copy(key.columns().get(0).name(), row.get(0)));
    }
    table.newRowDelta().addDeletes(writer.toDeleteFile()).commit();
  }
}
