package dev.screed.paimon.table;

import dev.screed.catalog.CatalogFile;
import dev.screed.catalog.CatalogNames;
import dev.screed.catalog.CatalogOpening;
import dev.screed.config.Settings;
import dev.screed.config.TablePattern;
import dev.screed.error.Failure;
import dev.screed.io.SharedConnections;
import dev.screed.spi.DatabaseMembers;
import dev.screed.table.Refusal;
import java.io.IOException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.paimon.catalog.Catalog;
import org.apache.paimon.catalog.CatalogContext;
import org.apache.paimon.catalog.CatalogFactory;
import org.apache.paimon.fs.FileIO;
import org.apache.paimon.fs.Path;
import org.apache.paimon.options.CatalogOptions;
import org.apache.paimon.options.Options;

/** Opens the Paimon catalog that a file describes, and lists what it holds. */
public final class PaimonCatalogs {
  private PaimonCatalogs() {}

  /** Opening it {@code onlyToRead} writes nothing, and gives a catalog that must not commit. */
  static Catalog open(CatalogFile file, boolean onlyToRead)
      throws IOException, SQLException, InterruptedException {
    Configuration hadoop = file.hadoop();
    String type = Options.fromMap(file.properties()).get(CatalogOptions.METASTORE);
    Options options = Options.fromMap(CatalogOpening.properties(file, type, hadoop));
    if (onlyToRead) {
      // A JDBC catalog creates the table of its locks when it starts.
      options.set(CatalogOptions.LOCK_ENABLED, false);
    }
    options.set(CatalogOptions.CACHE_ENABLED, false);
    CatalogContext context = CatalogContext.create(options, hadoop);
    Optional<Path> warehouse = warehouse(options, hadoop);
    if (warehouse.isPresent() && !FileIO.get(warehouse.get(), context).exists(warehouse.get())) {
      throw new Refusal(
          "The warehouse %s does not exist. Correct the line warehouse= in the catalog file %s."
              .formatted(warehouse.get(), file.location()));
    }
    return type.equals("jdbc")
        ? new JdbcCatalogOpener(context).open(file, onlyToRead)
        : CatalogFactory.createCatalog(context, PaimonCatalogs.class.getClassLoader());
  }

  /** The folder that Paimon would create if it were missing. A REST warehouse is only a name. */
  private static Optional<Path> warehouse(Options options, Configuration hadoop) {
    Optional<String> given = options.getOptional(CatalogOptions.WAREHOUSE);
    return switch (options.get(CatalogOptions.METASTORE)) {
      case "filesystem", "jdbc" -> given.map(Path::new);
      case "hive" -> {
        String hives = hadoop.get("hive.metastore.warehouse.dir", "/user/hive/warehouse");
        Path store = new Path(FileSystem.getDefaultUri(hadoop));
        yield Optional.of(new Path(store, given.orElse(hives)));
      }
      default -> Optional.empty();
    };
  }

  static SharedConnections.Lease<Catalog> lease(CatalogFile file, Settings settings)
      throws Exception {
    return SharedConnections.lease(
        settings,
        file.fingerprint() + settings.dryRun(),
        Catalog.class,
        () -> {
          Catalog catalog = open(file, settings.dryRun());
          return new SharedConnections.Lease<>(catalog, catalog);
        });
  }

  public static DatabaseMembers members(CatalogFile file, TablePattern pattern) throws Exception {
    try (Catalog catalog = open(file, /* onlyToRead= */ true)) {
      List<String> databases = catalog.listDatabases();
      if (!pattern.namespace().isEmpty() && !databases.contains(pattern.namespace())) {
        throw namesIn(file, catalog).noDatabase(pattern.namespace());
      }
      List<String> tables = new ArrayList<>();
      List<String> views = new ArrayList<>();
      List<String> misread = new ArrayList<>();
      Map<String, String> unlisted = new TreeMap<>();
      for (String database : databases.stream().filter(pattern::mayReach).toList()) {
        try {
          List<String> into = database.contains(".") ? misread : tables;
          catalog.listTables(database).forEach(name -> into.add(database + "." + name));
          catalog.listViews(database).forEach(name -> views.add(database + "." + name));
        } catch (Catalog.DatabaseNotExistException | Catalog.DatabaseNoPermissionException e) {
          unlisted.put(database, Failure.describe(e));
        }
      }
      return new DatabaseMembers(tables, views, List.of(), misread, unlisted);
    }
  }

  static CatalogNames namesIn(CatalogFile file, Catalog catalog) {
    String name = "The catalog of " + file.location();
    boolean jdbc = "jdbc".equals(file.properties().get(CatalogOptions.METASTORE.key()));
    String locatedBy = jdbc ? "the catalog-key" : "the warehouse";
    return new CatalogNames(name, locatedBy, catalog::listDatabases, catalog::listTables);
  }
}
