package dev.screed.iceberg;

import dev.screed.io.Stores;
import dev.screed.table.TableRef;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.iceberg.CatalogUtil;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.jdbc.JdbcCatalog;

/** A JDBC catalog in SQLite, whose files go through {@link TestFileIo}. */
public final class TestCatalog {
  private static final TableIdentifier NAME = TableIdentifier.of("db", "t");

  private final Path file;
  private final Catalog catalog;

  /** {@code root} is where paths that were recorded elsewhere are looked for. */
  public TestCatalog(Path folder, Path root) throws IOException {
    this(folder, root, JdbcCatalog.class);
  }

  public TestCatalog(Path folder, Path root, Class<? extends JdbcCatalog> implementation)
      throws IOException {
    Map<String, String> properties =
        Map.of(
            "catalog-impl",
            implementation.getName(),
            "uri",
            "jdbc:sqlite:" + folder.resolve("catalog.db"),
            "warehouse",
            folder.resolve("warehouse").toString(),
            "jdbc.schema-version",
            "V1",
            "io-impl",
            TestFileIo.class.getName(),
            TestFileIo.ROOT,
            root.toString());
    this.catalog = CatalogUtil.buildIcebergCatalog("default", properties, Stores.configuration());
    this.file = folder.resolve("catalog.properties");
    Files.write(
        file,
        Stream.concat(
                Stream.of("format=iceberg"),
                properties.entrySet().stream().map(Map.Entry::toString))
            .toList());
  }

  public static TestTable create(Path folder, int formatVersion) throws IOException {
    TestCatalog catalog = new TestCatalog(folder, folder);
    return catalog.wrap(
        catalog.catalog.createTable(
            NAME,
            TestTable.SCHEMA,
            TestTable.BY_PART,
            Map.of("format-version", Integer.toString(formatVersion))));
  }

  public TableRef ref(String name) {
    return TableRef.inCatalog(file.toString(), name);
  }

  public TestTable create(String name, Map<String, String> properties) {
    return createNamed("db." + name, properties);
  }

  public TestTable createNamed(String fullName, Map<String, String> properties) {
    Table table =
        catalog.createTable(
            TableIdentifier.parse(fullName), TestTable.SCHEMA, TestTable.BY_PART, properties);
    return new TestTable(table, ref(fullName));
  }

  public TestTable register(Path metadataFile) {
    return wrap(catalog.registerTable(NAME, metadataFile.toString()));
  }

  private TestTable wrap(Table table) {
    return new TestTable(table, TableRef.inCatalog(file.toString(), NAME.toString()));
  }
}
