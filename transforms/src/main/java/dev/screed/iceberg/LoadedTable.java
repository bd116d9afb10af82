package dev.screed.iceberg;

import static java.util.Objects.requireNonNullElse;

import dev.screed.store.CatalogFile;
import dev.screed.store.Stores;
import dev.screed.table.Refusal;
import dev.screed.table.TableRef;
import java.io.Closeable;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.CatalogUtil;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.NoSuchTableException;
import org.apache.iceberg.hadoop.HadoopTables;
import org.jspecify.annotations.Nullable;

/** A table as it is now, and the catalog connection that it came through. */
record LoadedTable(Table table, @Nullable Catalog catalog) implements Closeable {
  static LoadedTable load(TableRef ref) throws IOException {
    if (ref.catalog() == null) {
      return new LoadedTable(new HadoopTables(Stores.configuration()).load(ref.name()), null);
    }
    Map<String, String> properties = new HashMap<>(CatalogFile.read(ref.catalog()).properties());
    // A JDBC catalog files its tables under this name.
    String name = requireNonNullElse(properties.remove("name"), "default");
    Catalog catalog =
        CatalogUtil.buildIcebergCatalog(
            name, properties, new Configuration(Stores.configuration()));
    try {
      return new LoadedTable(catalog.loadTable(TableIdentifier.parse(ref.name())), catalog);
    } catch (NoSuchTableException e) {
      close(catalog);
      throw new Refusal(
          "The catalog '%s' of %s has no Iceberg table %s. Check the table's name, and the catalog's name in that file."
              .formatted(name, ref.catalog(), ref.name()),
          e);
    } catch (RuntimeException e) {
      close(catalog);
      throw e;
    }
  }

  @Override
  public void close() throws IOException {
    close(catalog);
  }

  private static void close(@Nullable Catalog catalog) throws IOException {
    if (catalog instanceof Closeable closeable) {
      closeable.close();
    }
  }
}
