package dev.screed.iceberg;

import dev.screed.contract.UpkeepFaultContract;
import dev.screed.contract.UpkeepFixture;
import dev.screed.io.Stores;
import dev.screed.table.TableRef;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.iceberg.CatalogUtil;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.jdbc.JdbcCatalog;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Nested;

/** Faults of the store under a table by path, and of a catalog too. */
class IcebergUpkeepFaultTest {
  @Nested
  class ByPath extends UpkeepFaultContract {
    @Override
    protected UpkeepFixture create(String location) {
      IcebergUpkeepFixture table = IcebergUpkeepFixture.byPath(location, 2);
      table
          .table()
          .updateProperties()
          .set("write.metadata.previous-versions-max", "3")
          .set("write.metadata.delete-after-commit.enabled", "true")
          .commit();
      return table;
    }
  }

  @Nested
  class InCatalog extends UpkeepFaultContract {
    private final TableIdentifier name = TableIdentifier.of("db", "t");
    private Map<String, String> properties;
    private JdbcCatalog catalog;

    @Override
    protected UpkeepFixture create(String watched) throws IOException {
      properties =
          Map.of(
              "catalog-impl",
              WatchedCatalog.class.getName(),
              "uri",
              "jdbc:sqlite:" + folder.resolve("catalog.db") + "?synchronous=OFF",
              "warehouse",
              watched + "/warehouse");
      Path file =
          Files.write(
              folder.resolve("catalog.properties"),
              Stream.concat(
                      Stream.of("format=iceberg"),
                      properties.entrySet().stream().map(Map.Entry::toString))
                  .toList());
      connect();
      catalog.createTable(
          name, TestTable.SCHEMA, TestTable.BY_PART, IcebergUpkeepFixture.keeping(2));
      return new IcebergUpkeepFixture(
          this::reload, TableRef.inCatalog(file.toString(), name.toString()));
    }

    /** SQLite would not notice that its file has been put back. */
    private Table reload() {
      disconnect();
      connect();
      return catalog.loadTable(name);
    }

    private void connect() {
      catalog =
          (JdbcCatalog)
              CatalogUtil.buildIcebergCatalog("default", properties, Stores.configuration());
    }

    @AfterEach
    void disconnect() {
      catalog.close();
    }
  }
}
