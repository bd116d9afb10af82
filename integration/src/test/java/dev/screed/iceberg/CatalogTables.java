package dev.screed.iceberg;

import dev.screed.contract.TableFixture;
import dev.screed.table.TableRef;
import java.util.Map;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.TableIdentifier;

/** Lends the Iceberg tests' table to the tests of other packages. */
public final class CatalogTables {
  private CatalogTables() {}

  public static TableFixture create(Catalog catalog, TableRef ref) {
    return new TestTable(
        catalog.createTable(
            TableIdentifier.parse(ref.name()),
            TestTable.SCHEMA,
            TestTable.BY_PART,
            Map.of("commit.retry.num-retries", "0")),
        ref);
  }
}
