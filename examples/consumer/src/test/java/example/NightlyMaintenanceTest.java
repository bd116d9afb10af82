package example;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.GenericFileWriterFactory;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.hadoop.HadoopTables;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.io.DataWriter;
import org.apache.iceberg.io.OutputFileFactory;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class NightlyMaintenanceTest {
  @TempDir Path folder;

  @Test
  void icebergTableIsCompactedWithNoPaimonOnTheClassPath() throws IOException {
    assertThrows(ClassNotFoundException.class, () -> Class.forName("org.apache.paimon.Snapshot"));
    Schema schema = new Schema(Types.NestedField.required(1, "name", Types.StringType.get()));
    Table table = new HadoopTables(new Configuration()).create(schema, folder + "/table");
    List.of(FileFormat.AVRO, FileFormat.ORC, FileFormat.PARQUET).forEach(f -> append(table, f));
    Path note = folder.resolve("note.txt");

    NightlyMaintenance.main(new String[] {table.location(), note.toString()});

    assertEquals(List.of("COMPACTED: 3 files became 1"), Files.readAllLines(note));
    table.refresh();
    List<String> names = new ArrayList<>();
    try (CloseableIterable<Record> rows = IcebergGenerics.read(table).build()) {
      rows.forEach(row -> names.add(row.get(0, String.class)));
    }
    assertEquals(List.of("AVRO", "ORC", "PARQUET"), names.stream().sorted().toList());
  }

  private static void append(Table table, FileFormat format) {
    OutputFileFactory files = OutputFileFactory.builderFor(table, 0, 0).format(format).build();
    DataWriter<Record> writer =
        new GenericFileWriterFactory.Builder(table)
            .dataFileFormat(format)
            .build()
            .newDataWriter(files.newOutputFile(), table.spec(), null);
    try (writer) {
      writer.write(GenericRecord.create(table.schema()).copy("name", format.name()));
    } catch (IOException e) {
      throw new AssertionError(e);
    }
    table.newAppend().appendFile(writer.toDataFile()).commit();
  }
}
