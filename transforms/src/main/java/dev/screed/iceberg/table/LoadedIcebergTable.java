package dev.screed.iceberg.table;

import dev.screed.catalog.CatalogFile;
import dev.screed.config.Settings;
import dev.screed.io.ReadAhead;
import dev.screed.io.SharedConnections;
import dev.screed.io.Stores;
import dev.screed.memory.MemoryBudget;
import dev.screed.model.Piece;
import dev.screed.table.TableRef;
import java.io.Closeable;
import java.io.IOException;
import org.apache.commons.io.IOUtils;
import org.apache.hadoop.fs.Path;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.encryption.PlaintextEncryptionManager;
import org.apache.iceberg.exceptions.NoSuchTableException;
import org.apache.iceberg.hadoop.HadoopTables;
import org.apache.iceberg.io.FileIO;
import org.jspecify.annotations.Nullable;

/**
 * A table as it is now, and the catalog connection that it came through.
 *
 * @param ahead null where the table's reads do not go through one
 */
public record LoadedIcebergTable(
    Table table, @Nullable Closeable connection, @Nullable ReadAhead ahead) implements Closeable {
  /** For reading only. */
  public static LoadedIcebergTable load(TableRef ref, Settings settings) throws IOException {
    return load(ref, settings, /* onlyToRead= */ true);
  }

  public static LoadedIcebergTable loadToCommit(TableRef ref, Settings settings)
      throws IOException {
    return load(ref, settings, /* onlyToRead= */ false);
  }

  private static LoadedIcebergTable load(TableRef ref, Settings settings, boolean onlyToRead)
      throws IOException {
    if (ref.catalog() == null) {
      return of(byPath(ref.name()), null);
    }
    CatalogFile file = CatalogFile.read(ref.catalog());
    TableIdentifier name = TableIdentifier.parse(ref.name());
    return file.ask(() -> load(file, name, IcebergCatalogs.lease(file, settings, onlyToRead)));
  }

  /** Begins to fetch the piece's small files, which the table's own reads then find in memory. */
  public void readAhead(Piece piece, MemoryBudget memory) {
    if (ahead != null) {
      ahead.start(piece.parts(), memory);
    }
  }

  @Override
  public void close() throws IOException {
    try {
      if (ahead != null) {
        ahead.close();
      }
    } finally {
      IOUtils.close(connection);
    }
  }

  private static Table byPath(String location) throws IOException {
    HadoopTables tables = new HadoopTables(Stores.configuration());
    try {
      return tables.load(location);
    } catch (NoSuchTableException e) {
      // Iceberg takes a store's failure for a missing table. A listing shows that, if it lasts.
      if (Stores.list(new Path(location, "metadata")).isEmpty()) {
        throw e;
      }
      return tables.load(location);
    }
  }

  private static LoadedIcebergTable load(
      CatalogFile file, TableIdentifier name, SharedConnections.Lease<Catalog> catalog)
      throws IOException {
    try {
      return of(plannedHere(catalog.connection().loadTable(name)), catalog);
    } catch (NoSuchTableException | org.apache.iceberg.exceptions.NoSuchNamespaceException e) {
      try (catalog) {
        throw IcebergCatalogs.noTable(file, catalog.connection(), name, e);
      }
    } catch (RuntimeException | Error e) {
      catalog.close();
      throw e;
    }
  }

  /**
   * A REST server's own scan planning gives no sequence numbers, on which deletes and row lineage
   * rest. A plain table reads the manifests, as a commit must anyway.
   */
  private static Table plannedHere(Table table) {
    return table instanceof BaseTable base
        ? new BaseTable(base.operations(), base.name(), base.reporter())
        : table;
  }

  private static LoadedIcebergTable of(Table table, @Nullable Closeable catalog) {
    FileIO io = table.io();
    ReadAhead readAhead = new ReadAhead(file -> new IcebergFileSource(io, file));
    // An encrypted file is opened with its key, which a plain location does not carry.
    if (!(table instanceof BaseTable base)
        || !ReadAhead.suits(table.location())
        || !(table.encryption() instanceof PlaintextEncryptionManager)) {
      return new LoadedIcebergTable(table, catalog, null);
    }
    FileIO served = new ReadAheadIo(io, readAhead);
    return new LoadedIcebergTable(
        new BaseTable(base.operations(), base.name()) {
          @Override
          public FileIO io() {
            return served;
          }
        },
        catalog,
        readAhead);
  }
}
