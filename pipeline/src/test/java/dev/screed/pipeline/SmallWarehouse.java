package dev.screed.pipeline;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.hadoop.HadoopCatalog;
import org.apache.iceberg.types.Types;

/** An Iceberg catalog in a folder, whose tables are in the database {@code db}. */
public final class SmallWarehouse {
  private static final Schema SCHEMA =
      new Schema(Types.NestedField.required(1, "id", Types.LongType.get()));

  private final Path file;
  private final Path root;
  private final HadoopCatalog catalog;
  private long rows;

  public SmallWarehouse(Path folder) throws IOException {
    root = Files.createDirectories(folder.resolve("lake"));
    file = folder.resolve("lake.properties");
    catalog = new HadoopCatalog(new Configuration(), root.toString());
    Files.write(file, List.of("format=iceberg", "type=hadoop", "warehouse=" + root));
  }

  public Table create(String name, int files) throws IOException {
    return create(name, files, Map.of());
  }

  public Table create(String name, int files, Map<String, String> properties) throws IOException {
    Table table = catalog.createTable(id(name), SCHEMA, PartitionSpec.unpartitioned(), properties);
    append(name, files);
    return table;
  }

  public void append(String name, int files) throws IOException {
    Table table = catalog.loadTable(id(name));
    for (int i = 0; i < files; i++) {
      IcebergRows.append(
          table, FileFormat.PARQUET, List.of(GenericRecord.create(SCHEMA).copy("id", rows++)));
    }
  }

  public void drop(String name) {
    catalog.dropTable(id(name));
  }

  public long dataFiles(String name) {
    Table table = catalog.loadTable(id(name));
    return Long.parseLong(table.currentSnapshot().summary().get("total-data-files"));
  }

  public List<String> rows(String name) throws IOException {
    return IcebergRows.of(folderOf(name).toString());
  }

  /** Copies a table's folder, as someone who wants a backup might. */
  public void copy(String name, String to) throws IOException {
    FileUtils.copyDirectory(folderOf(name).toFile(), folderOf(to).toFile());
  }

  public Path folderOf(String name) {
    return root.resolve("db").resolve(name);
  }

  /** Adds a line to the catalog file. */
  public void configure(String line) throws IOException {
    Files.write(file, List.of(line), StandardOpenOption.APPEND);
  }

  /** Until {@link #comeBack}, the catalog cannot be opened. */
  public void goDown() throws IOException {
    Files.move(file, file.resolveSibling("away"));
  }

  public void comeBack() throws IOException {
    Files.move(file.resolveSibling("away"), file);
  }

  /** The flags for a run over all its tables, and these. */
  public String[] flags(String... more) {
    return Stream.concat(Stream.of("--catalog=" + file, "--table=db.*"), Stream.of(more))
        .toArray(String[]::new);
  }

  public Invocation run(String... more) {
    return Invocation.of(flags(more));
  }

  private static TableIdentifier id(String name) {
    return TableIdentifier.of("db", name);
  }
}
