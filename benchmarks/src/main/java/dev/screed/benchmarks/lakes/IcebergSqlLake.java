package dev.screed.benchmarks.lakes;

import dev.screed.benchmarks.servers.Postgres;
import dev.screed.benchmarks.tables.FileShape;
import dev.screed.benchmarks.tables.IcebergEvents;
import dev.screed.io.Stores;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.StreamSupport;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.RowDelta;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotSummary;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.Transaction;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.data.GenericFileWriterFactory;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.deletes.EqualityDeleteWriter;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.io.DataWriter;
import org.apache.iceberg.io.OutputFileFactory;
import org.apache.iceberg.jdbc.JdbcCatalog;
import org.apache.iceberg.types.Types;

/** Iceberg's JDBC catalog. */
public final class IcebergSqlLake implements SqlLake {
  private static final String KEYED = "write.upsert.enabled";
  private static final Schema LIVE =
      new Schema(
          Types.NestedField.required(1, "id", Types.LongType.get()),
          Types.NestedField.required(2, "version", Types.LongType.get()));

  private final JdbcCatalog catalog = new JdbcCatalog();
  private final Path file;

  /** Outside the warehouse. It holds the files that the catalog's tables have copies of. */
  private final Table model;

  private final List<DataFile> small;

  public IcebergSqlLake(Postgres postgres, String database, Path folder) throws Exception {
    postgres.createDatabase(database);
    Path warehouse = Files.createDirectories(folder.resolve("warehouse"));
    Map<String, String> keys = Map.of("type", "jdbc", "name", "lake", "warehouse", "" + warehouse);
    file = SqlLake.describe(folder, "iceberg", keys, postgres.uri(database));
    catalog.setConf(Stores.configuration());
    catalog.initialize(
        "lake", Map.of("warehouse", "" + warehouse, "uri", postgres.uncountedUri(database)));
    Table events = IcebergEvents.create(folder.resolve("model"));
    model = events;
    small =
        SMALL.stream().map(one -> IcebergEvents.write(events, one, FileFormat.PARQUET)).toList();
  }

  @Override
  public Path file() {
    return file;
  }

  @Override
  public void createNamespace(String name) {
    catalog.createNamespace(Namespace.of(name), new HashMap<>());
  }

  @Override
  public Path createSmall(String table) throws IOException {
    Transaction making =
        events(table).withProperty(TableProperties.MAX_SNAPSHOT_AGE_MS, "1").createTransaction();
    for (int first = 0; first < small.size(); first += 2) {
      AppendFiles append = making.newFastAppend();
      for (DataFile original : small.subList(first, first + 2)) {
        append.appendFile(linked(making.table(), original));
      }
      append.commit();
    }
    making.commitTransaction();
    return folderOf(making.table(), small.get(0));
  }

  /** An Avro file of events, for {@link #link}. */
  public DataFile avro(FileShape shape) {
    return IcebergEvents.write(model, shape, FileFormat.AVRO);
  }

  /** Appends each file under a new name, to a table that it makes if there is none. */
  public void link(String name, List<DataFile> originals) throws IOException {
    Table table =
        catalog.tableExists(TableIdentifier.parse(name)) ? load(name) : events(name).create();
    AppendFiles append = table.newFastAppend();
    for (DataFile original : originals) {
      append.appendFile(linked(table, original));
    }
    append.commit();
  }

  /** Reads the column {@code id} alone. */
  public LongSummaryStatistics ids(String table) throws IOException {
    LongSummaryStatistics ids = new LongSummaryStatistics();
    try (CloseableIterable<Record> rows =
        IcebergGenerics.read(load(table)).select("id").reuseContainers().build()) {
      rows.forEach(row -> ids.accept(row.get(0, Long.class)));
    }
    return ids;
  }

  @Override
  public void createLive(String table, boolean keyed, Duration retention) {
    catalog
        .buildTable(TableIdentifier.parse(table), LIVE)
        .withProperty(KEYED, Boolean.toString(keyed))
        .withProperty(TableProperties.MAX_SNAPSHOT_AGE_MS, Long.toString(retention.toMillis()))
        .withProperty(TableProperties.METADATA_DELETE_AFTER_COMMIT_ENABLED, "true")
        .create();
  }

  @Override
  public void write(String name, List<Long> ids, long version) throws IOException {
    Table table = load(name);
    Schema key = LIVE.select("id");
    GenericFileWriterFactory writers =
        new GenericFileWriterFactory.Builder(table)
            .equalityFieldIds(new int[] {1})
            .equalityDeleteRowSchema(key)
            .build();
    OutputFileFactory files = OutputFileFactory.builderFor(table, 0, 0).build();
    DataWriter<Record> rows = writers.newDataWriter(files.newOutputFile(), table.spec(), null);
    try (rows) {
      ids.forEach(id -> rows.write(GenericRecord.create(LIVE).copy("id", id, "version", version)));
    }
    if (!Boolean.parseBoolean(table.properties().get(KEYED))) {
      table.newFastAppend().appendFile(rows.toDataFile()).commit();
      return;
    }
    EqualityDeleteWriter<Record> deletes =
        writers.newEqualityDeleteWriter(files.newOutputFile(), table.spec(), null);
    try (deletes) {
      ids.forEach(id -> deletes.write(GenericRecord.create(key).copy("id", id)));
    }
    RowDelta upsert = table.newRowDelta().addRows(rows.toDataFile());
    upsert.addDeletes(deletes.toDeleteFile()).commit();
  }

  @Override
  public List<String> rows(String table) throws IOException {
    Table loaded = load(table);
    List<String> found = new ArrayList<>();
    try (CloseableIterable<Record> rows = IcebergGenerics.read(loaded).build()) {
      for (Record row : rows) {
        found.add(
            IntStream.range(0, loaded.schema().columns().size())
                .mapToObj(column -> String.valueOf(row.get(column)))
                .collect(Collectors.joining("|")));
      }
    }
    return found.stream().sorted().toList();
  }

  @Override
  public long liveFiles(String table) {
    Snapshot now = load(table).currentSnapshot();
    return now == null
        ? 0
        : Long.parseLong(now.summary().get(SnapshotSummary.TOTAL_DATA_FILES_PROP))
            + Long.parseLong(now.summary().get(SnapshotSummary.TOTAL_DELETE_FILES_PROP));
  }

  @Override
  public long snapshots(String table) {
    return StreamSupport.stream(load(table).snapshots().spliterator(), false).count();
  }

  @Override
  public void close() {
    catalog.close();
  }

  public Table load(String table) {
    return catalog.loadTable(TableIdentifier.parse(table));
  }

  private Catalog.TableBuilder events(String table) {
    return catalog
        .buildTable(TableIdentifier.parse(table), model.schema())
        .withPartitionSpec(model.spec())
        .withProperties(model.properties());
  }

  private Path folderOf(Table table, DataFile original) {
    return Path.of(table.location(), "data", model.spec().partitionToPath(original.partition()));
  }

  private DataFile linked(Table table, DataFile original) throws IOException {
    Path name =
        Files.createDirectories(folderOf(table, original))
            .resolve(original.format().addExtension(UUID.randomUUID().toString()));
    Files.createLink(name, Path.of(original.location()));
    return DataFiles.builder(model.spec()).copy(original).withPath(name.toString()).build();
  }
}
