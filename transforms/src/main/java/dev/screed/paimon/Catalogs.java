package dev.screed.paimon;

import dev.screed.store.CatalogFile;
import dev.screed.table.Members;
import dev.screed.table.Nearest;
import dev.screed.table.Refusal;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.paimon.catalog.Catalog;
import org.apache.paimon.catalog.CatalogContext;
import org.apache.paimon.catalog.CatalogFactory;
import org.apache.paimon.catalog.Identifier;
import org.apache.paimon.options.CatalogOptions;
import org.apache.paimon.options.Options;
import org.apache.paimon.table.FileStoreTable;

/** Opens the Paimon catalog that a file describes, and lists what it holds. */
final class Catalogs {
  private Catalogs() {}

  static Catalog open(CatalogFile file) {
    Options options = Options.fromMap(file.properties());
    options.set(CatalogOptions.CACHE_ENABLED, false);
    Configuration hadoop = file.hadoop();
    if (options.get(CatalogOptions.METASTORE).equals("hive")
        && !options.contains(CatalogOptions.URI)
        && hadoop.get("hive.metastore.uris", "").isBlank()) {
      throw new Refusal(
          "The catalog file %s does not say where the metastore is. Add a line such as uri=thrift://host:9083."
              .formatted(file.location()));
    }
    return CatalogFactory.createCatalog(
        CatalogContext.create(options, hadoop), Catalogs.class.getClassLoader());
  }

  static Members members(CatalogFile file, String database) throws Exception {
    try (Catalog catalog = open(file)) {
      if (!catalog.listDatabases().contains(database)) {
        throw new Refusal(
            "The catalog of %s has no database %s.%s Check that name, and the warehouse in that file."
                .formatted(
                    file.location(), database, Nearest.hint(database, catalog.listDatabases())));
      }
      List<String> tables = new ArrayList<>();
      List<String> others = new ArrayList<>();
      for (String name : catalog.listTables(database)) {
        (hasSnapshots(catalog, Identifier.create(database, name)) ? tables : others)
            .add(database + "." + name);
      }
      return new Members(
          tables,
          catalog.listViews(database).stream().map(name -> database + "." + name).toList(),
          others);
    }
  }

  /** The name that the user may have meant, as a sentence to append, or "". */
  static String hint(Catalog catalog, Identifier missing) {
    try {
      String database =
          Nearest.among(missing.getDatabaseName(), catalog.listDatabases())
              .orElse(missing.getDatabaseName());
      return Nearest.among(missing.getTableName(), catalog.listTables(database))
          .map(name -> " Did you mean " + database + "." + name + "?")
          .orElse("");
    } catch (Catalog.DatabaseNotExistException | RuntimeException e) {
      // The database is missing too, or the user may not list it.
      return "";
    }
  }

  private static boolean hasSnapshots(Catalog catalog, Identifier name) {
    try {
      return catalog.getTable(name) instanceof FileStoreTable;
    } catch (Catalog.TableNotExistException e) {
      return false;
    } catch (RuntimeException e) {
      // It is opened again by its name, and then fails alone and with its cause.
      return true;
    }
  }
}
