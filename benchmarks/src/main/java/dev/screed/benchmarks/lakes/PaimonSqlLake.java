package dev.screed.benchmarks.lakes;

import dev.screed.benchmarks.servers.Postgres;
import dev.screed.benchmarks.tables.PaimonEvents;
import dev.screed.io.Stores;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.paimon.catalog.Catalog;
import org.apache.paimon.catalog.CatalogContext;
import org.apache.paimon.catalog.CatalogFactory;
import org.apache.paimon.catalog.Identifier;
import org.apache.paimon.data.GenericRow;
import org.apache.paimon.data.InternalRow;
import org.apache.paimon.options.Options;
import org.apache.paimon.schema.Schema;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.sink.BatchTableCommit;
import org.apache.paimon.table.sink.BatchTableWrite;
import org.apache.paimon.table.sink.BatchWriteBuilder;
import org.apache.paimon.table.source.ReadBuilder;
import org.apache.paimon.types.DataTypes;

/** Paimon's JDBC catalog. Its tables are write-only, and half of the small ones have a key. */
final class PaimonSqlLake implements SqlLake {
  private final Catalog catalog;
  private final Path file;

  /** Outside the warehouse. The small tables are copies of them. */
  private final Path models;

  PaimonSqlLake(Postgres postgres, String database, Path folder) throws Exception {
    postgres.createDatabase(database);
    Map<String, String> keys =
        Map.of(
            "metastore", "jdbc",
            "warehouse", Files.createDirectories(folder.resolve("warehouse")).toString(),
            "lock.enabled", "true",
            // A lock that an outage kept its owner from giving back lasts this long.
            "lock-acquire-timeout", "1min");
    file = SqlLake.describe(folder, "paimon", keys, postgres.uri(database));
    Options options = Options.fromMap(keys);
    options.set("uri", postgres.uncountedUri(database));
    options.set("cache-enabled", "false");
    catalog = CatalogFactory.createCatalog(CatalogContext.create(options, Stores.configuration()));
    models = folder.resolve("models");
    for (boolean keyed : List.of(false, true)) {
      PaimonEvents.write(PaimonEvents.create(model(models, keyed), small(keyed)), SMALL);
    }
  }

  @Override
  public Path file() {
    return file;
  }

  @Override
  public void createNamespace(String name) throws Exception {
    catalog.createDatabase(name, false);
  }

  @Override
  public Path createSmall(String table) throws Exception {
    boolean keyed = table.hashCode() % 2 == 0;
    catalog.createTable(Identifier.fromString(table), small(keyed).build(), false);
    Path root = Path.of(load(table).location().toUri().getPath());
    Path model = model(models, keyed);
    Path bucket = root;
    try (Stream<Path> all = Files.walk(model)) {
      for (Path original : all.filter(path -> !path.startsWith(model.resolve("schema"))).toList()) {
        Path copy = root.resolve(model.relativize(original));
        if (!Files.exists(copy)) {
          Files.copy(original, copy);
        }
        if (copy.endsWith("bucket-0")) {
          bucket = copy;
        }
      }
    }
    return bucket;
  }

  @Override
  public void createLive(String table, boolean keyed, Duration retention) throws Exception {
    Schema.Builder schema =
        Schema.newBuilder()
            .column("id", DataTypes.BIGINT().notNull())
            .column("version", DataTypes.BIGINT().notNull())
            .option("write-only", "true")
            .options(retaining(retention));
    catalog.createTable(
        Identifier.fromString(table),
        (keyed ? schema.primaryKey("id").option("bucket", "1") : schema).build(),
        false);
  }

  @Override
  public void write(String table, List<Long> ids, long version) throws Exception {
    BatchWriteBuilder builder = load(table).newBatchWriteBuilder();
    try (BatchTableWrite write = builder.newWrite();
        BatchTableCommit commit = builder.newCommit()) {
      for (long id : ids) {
        write.write(GenericRow.of(id, version));
      }
      commit.commit(write.prepareCommit());
    }
  }

  @Override
  public List<String> rows(String table) throws Exception {
    ReadBuilder read = load(table).newReadBuilder();
    List<InternalRow.FieldGetter> columns =
        IntStream.range(0, read.readType().getFieldCount())
            .mapToObj(at -> InternalRow.createFieldGetter(read.readType().getTypeAt(at), at))
            .toList();
    List<String> rows = new ArrayList<>();
    read.newRead()
        .createReader(read.newScan().plan())
        .forEachRemaining(
            row ->
                rows.add(
                    columns.stream()
                        .map(column -> String.valueOf(column.getFieldOrNull(row)))
                        .collect(Collectors.joining("|"))));
    return rows.stream().sorted().toList();
  }

  @Override
  public long liveFiles(String table) throws Exception {
    return load(table).store().newScan().plan().files().size();
  }

  @Override
  public long snapshots(String table) throws Exception {
    return load(table).snapshotManager().snapshotCount();
  }

  @Override
  public void close() throws IOException {
    try {
      catalog.close();
    } catch (Exception e) {
      throw new IOException(e);
    }
  }

  private FileStoreTable load(String table) throws Catalog.TableNotExistException {
    return (FileStoreTable) catalog.getTable(Identifier.fromString(table));
  }

  private static Path model(Path models, boolean keyed) {
    return models.resolve(keyed ? "keyed" : "append");
  }

  private static Schema.Builder small(boolean keyed) {
    Schema.Builder schema =
        PaimonEvents.schema()
            .option("bucket", "1")
            .option("bucket-key", "user_id")
            .options(retaining(Duration.ofMillis(1)));
    return keyed ? schema.primaryKey("day", "user_id", "id") : schema;
  }

  private static Map<String, String> retaining(Duration time) {
    return Map.of(
        "snapshot.time-retained", time.toMillis() + " ms", "snapshot.num-retained.min", "1");
  }
}
