package dev.screed.benchmarks.tables;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.stream.LongStream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.GenericFileWriterFactory;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.deletes.EqualityDeleteWriter;
import org.apache.iceberg.deletes.PositionDelete;
import org.apache.iceberg.deletes.PositionDeleteWriter;

/** Writes delete files for the tables of {@link IcebergEvents}. */
public final class IcebergDeletes {
  private IcebergDeletes() {}

  /** Deletes every {@code step}th row of a file. */
  public static DeleteFile positions(Table table, DataFile file, int step) {
    PositionDeleteWriter<Record> writer =
        new GenericFileWriterFactory.Builder(table)
            .build()
            .newPositionDeleteWriter(
                IcebergEvents.newFile(table, FileFormat.PARQUET, file.partition()),
                table.spec(),
                file.partition());
    try (writer) {
      for (long position = 0; position < file.recordCount(); position += step) {
        writer.write(PositionDelete.<Record>create().set(file.location(), position));
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return writer.toDeleteFile();
  }

  /** Deletes every {@code step}th id of a range, in the partition of a file. */
  public static DeleteFile ids(Table table, DataFile beside, long first, long end, int step) {
    return ids(table, beside, LongStream.iterate(first, id -> id < end, id -> id + step));
  }

  static DeleteFile ids(Table table, DataFile beside, LongStream ids) {
    Schema key = table.schema().select("id");
    EqualityDeleteWriter<Record> writer =
        new GenericFileWriterFactory.Builder(table)
            .equalityFieldIds(new int[] {key.findField("id").fieldId()})
            .equalityDeleteRowSchema(key)
            .build()
            .newEqualityDeleteWriter(
                IcebergEvents.newFile(table, FileFormat.PARQUET, beside.partition()),
                table.spec(),
                beside.partition());
    try (writer) {
      ids.forEach(id -> writer.write(GenericRecord.create(key).copy("id", id)));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return writer.toDeleteFile();
  }
}
