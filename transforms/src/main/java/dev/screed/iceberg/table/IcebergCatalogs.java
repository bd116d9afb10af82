package dev.screed.iceberg.table;

import dev.screed.catalog.CatalogFile;
import dev.screed.catalog.CatalogNames;
import dev.screed.catalog.CatalogOpening;
import dev.screed.config.Settings;
import dev.screed.config.TablePattern;
import dev.screed.error.Failure;
import dev.screed.error.FailureCauses;
import dev.screed.error.Secrets;
import dev.screed.io.SharedConnections;
import dev.screed.spi.DatabaseMembers;
import dev.screed.table.Refusal;
import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.CatalogProperties;
import org.apache.iceberg.CatalogUtil;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.SupportsNamespaces;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.catalog.ViewCatalog;
import org.apache.iceberg.exceptions.ForbiddenException;
import org.apache.iceberg.exceptions.NoSuchNamespaceException;
import org.slf4j.LoggerFactory;

/** Opens the Iceberg catalog that a file describes, and lists what it holds. */
public final class IcebergCatalogs {
  private static final Map<String, String> TYPES_BY_CLASS =
      Map.of(
          CatalogUtil.ICEBERG_CATALOG_HIVE, "hive", CatalogUtil.ICEBERG_CATALOG_HADOOP, "hadoop");

  private IcebergCatalogs() {}

  /** A JDBC catalog files its tables under this name. */
  private static String nameOf(CatalogFile file) {
    return file.properties().getOrDefault("name", "default");
  }

  private static void close(Catalog catalog) throws IOException {
    if (catalog instanceof Closeable closeable) {
      closeable.close();
    }
  }

  /** Whether it commits by renaming a file, with no lock that other processes would see. */
  public static boolean commitsByRename(CatalogFile file) {
    String lock = file.properties().getOrDefault(CatalogProperties.LOCK_IMPL, "");
    return typeOf(file).equals("hadoop") && lock.matches("|.*InMemoryLockManager");
  }

  public static DatabaseMembers members(CatalogFile file, TablePattern pattern) throws Exception {
    Catalog catalog = open(file, /* onlyToRead= */ true);
    try {
      List<String> tables = new ArrayList<>();
      List<String> views = new ArrayList<>();
      List<String> misread = new ArrayList<>();
      Map<String, String> unlisted = new TreeMap<>();
      Namespace top =
          pattern.namespace().isEmpty() ? Namespace.empty() : namespace(pattern.namespace());
      List<Namespace> reached = new ArrayList<>(List.of(top));
      for (int next = 0; next < reached.size(); next++) {
        Namespace namespace = reached.get(next);
        try {
          if (!namespace.isEmpty()) {
            for (TableIdentifier table : catalog.listTables(namespace)) {
              String name = table.toString();
              (TableIdentifier.parse(name).equals(table) ? tables : misread).add(name);
            }
            views.addAll(views(catalog, namespace));
          }
          reached.addAll(below(catalog, namespace, pattern));
        } catch (ForbiddenException | NoSuchNamespaceException e) {
          if (namespace.equals(top)) {
            throw e;
          }
          unlisted.put(namespace.toString(), Failure.describe(e));
        }
      }
      reached.remove(Namespace.empty());
      List<String> others =
          new ArrayList<>(
              typeOf(file).equals("hive") ? everythingInHive(file, reached) : List.of());
      others.removeAll(Set.copyOf(tables));
      others.removeAll(Set.copyOf(views));
      return new DatabaseMembers(tables, views, others, misread, unlisted);
    } catch (NoSuchNamespaceException e) {
      throw namesIn(file, catalog).noDatabase(pattern.namespace());
    } finally {
      close(catalog);
    }
  }

  private static List<Namespace> below(Catalog catalog, Namespace parent, TablePattern pattern) {
    try {
      // A server that knows no nesting may answer with its top level again.
      return ((SupportsNamespaces) catalog)
          .listNamespaces(parent).stream()
              .filter(
                  child -> child.length() > parent.length() && pattern.mayReach(child.toString()))
              .toList();
    } catch (RuntimeException e) {
      if (parent.isEmpty() || FailureCauses.areTransient(e)) {
        throw e;
      }
      // Many catalogs have one level only, and each refuses the question in its own way.
      LoggerFactory.getLogger(IcebergCatalogs.class)
          .info("Cannot list namespaces in {}", parent, Secrets.hide(e));
      return List.of();
    }
  }

  static SharedConnections.Lease<Catalog> lease(
      CatalogFile file, Settings settings, boolean onlyToRead) throws Exception {
    return SharedConnections.lease(
        settings,
        file.fingerprint() + onlyToRead,
        Catalog.class,
        () -> {
          Catalog catalog = open(file, onlyToRead);
          return new SharedConnections.Lease<>(catalog, () -> close(catalog));
        });
  }

  static Refusal noTable(CatalogFile file, Catalog catalog, TableIdentifier name, Exception cause) {
    CatalogNames names = namesIn(file, catalog);
    String prefix = nameOf(file) + ".";
    if (name.namespace().length() > 1 && name.toString().startsWith(prefix)) {
      return new Refusal(
          "%s has no Iceberg table %s. Leave out the catalog's name, and give %s."
              .formatted(names.catalog(), name, name.toString().substring(prefix.length())),
          cause);
    }
    return names.noTable("Iceberg table " + name, name.namespace().toString(), name.name(), cause);
  }

  private static CatalogNames namesIn(CatalogFile file, Catalog catalog) {
    return new CatalogNames(
        "The catalog '%s' of %s".formatted(nameOf(file), file.location()),
        "the catalog's name",
        () ->
            catalog instanceof SupportsNamespaces nested
                ? nested.listNamespaces().stream().map(Namespace::toString).toList()
                : List.of(),
        database ->
            catalog.listTables(namespace(database)).stream().map(TableIdentifier::name).toList());
  }

  static Catalog open(CatalogFile file, boolean onlyToRead) {
    Configuration hadoop = file.hadoop();
    Map<String, String> properties = CatalogOpening.properties(file, typeOf(file), hadoop);
    if (onlyToRead) {
      // DynamoDB's lock manager creates its table when it starts.
      properties.remove(CatalogProperties.LOCK_IMPL);
    }
    properties.putIfAbsent("rest.client.connection-timeout-ms", "10000");
    // Opening a catalog must neither create nor migrate it. Its schema's version is detected.
    properties.put("jdbc.init-catalog-tables", "false");
    properties.remove("jdbc.schema-version");
    properties.remove("name");
    properties.remove(CatalogUtil.ICEBERG_CATALOG_TYPE);
    if (!properties.containsKey(CatalogProperties.CATALOG_IMPL)) {
      properties.put(CatalogUtil.ICEBERG_CATALOG_TYPE, typeOf(file));
    }
    return CatalogUtil.buildIcebergCatalog(nameOf(file), properties, hadoop);
  }

  /**
   * A type, or the name of a class. Flink's key beats {@code type}, which there is always
   * "iceberg".
   */
  private static String typeOf(CatalogFile file) {
    Map<String, String> properties = file.properties();
    String implementation = properties.get(CatalogProperties.CATALOG_IMPL);
    if (implementation != null) {
      return TYPES_BY_CLASS.getOrDefault(implementation, implementation);
    }
    String uri = properties.getOrDefault(CatalogProperties.URI, "");
    String implied = uri.startsWith("http") ? "rest" : uri.startsWith("jdbc:") ? "jdbc" : "hive";
    String given =
        properties.getOrDefault("catalog-type", properties.getOrDefault("type", implied));
    return given.equals("iceberg") ? implied : given.toLowerCase(Locale.ROOT);
  }

  private static List<String> everythingInHive(CatalogFile file, List<Namespace> namespaces)
      throws IOException {
    Map<String, String> all = new HashMap<>(file.properties());
    all.put("list-all-tables", "true");
    Catalog catalog =
        open(new CatalogFile(file.location(), file.format(), all), /* onlyToRead= */ true);
    try {
      return namespaces.stream().flatMap(one -> names(catalog.listTables(one)).stream()).toList();
    } finally {
      close(catalog);
    }
  }

  private static List<String> views(Catalog catalog, Namespace namespace) {
    try {
      return catalog instanceof ViewCatalog views ? names(views.listViews(namespace)) : List.of();
    } catch (RuntimeException e) {
      // An older catalog has no views, and a user may be allowed to see only tables.
      LoggerFactory.getLogger(IcebergCatalogs.class).info("Cannot list views", Secrets.hide(e));
      return List.of();
    }
  }

  private static Namespace namespace(String database) {
    return Namespace.of(database.split("\\.", -1));
  }

  private static List<String> names(List<TableIdentifier> identifiers) {
    return identifiers.stream().map(TableIdentifier::toString).toList();
  }
}
