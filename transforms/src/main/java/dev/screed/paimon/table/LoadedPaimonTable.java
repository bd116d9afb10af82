package dev.screed.paimon.table;

import dev.screed.catalog.CatalogFile;
import dev.screed.config.Settings;
import dev.screed.io.SharedConnections;
import dev.screed.io.Stores;
import dev.screed.memory.MemoryBudget;
import dev.screed.model.FilePart;
import dev.screed.paimon.io.LocalCommitFiles;
import dev.screed.paimon.io.LocalFiles;
import dev.screed.paimon.io.ReadAheadFiles;
import dev.screed.spi.PassedOver;
import dev.screed.table.Refusal;
import dev.screed.table.TableRef;
import java.io.Closeable;
import java.io.IOException;
import java.util.List;
import org.apache.paimon.catalog.Catalog;
import org.apache.paimon.catalog.CatalogContext;
import org.apache.paimon.catalog.Identifier;
import org.apache.paimon.fs.FileIO;
import org.apache.paimon.fs.Path;
import org.apache.paimon.fs.ResolvingFileIO;
import org.apache.paimon.fs.local.LocalFileIO;
import org.apache.paimon.options.Options;
import org.apache.paimon.schema.TableSchema;
import org.apache.paimon.table.CatalogEnvironment;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.FileStoreTableFactory;
import org.apache.paimon.utils.BranchManager;
import org.apache.paimon.utils.IOUtils;
import org.jspecify.annotations.Nullable;

/** Where a table's branch is, and the catalog connection that its commits go through. */
public record LoadedPaimonTable(
    FileIO io, Path location, CatalogEnvironment environment, @Nullable Closeable connection)
    implements Closeable {
  public static LoadedPaimonTable load(TableRef ref, String branch, Settings settings)
      throws IOException {
    if (ref.catalog() == null) {
      var given = new org.apache.hadoop.fs.Path(ref.name());
      Path location = new Path(Stores.fileSystem(given).makeQualified(given).toUri());
      FileIO io =
          location.toUri().getScheme().equals("file")
              ? new LocalFiles()
              : FileIO.get(location, CatalogContext.create(new Options(), Stores.configuration()));
      return new LoadedPaimonTable(
          ReadAheadFiles.around(io, location), location, CatalogEnvironment.empty(), null);
    }
    Identifier name = identifier(ref);
    CatalogFile file = CatalogFile.read(ref.catalog());
    return file.ask(() -> load(file, PaimonCatalogs.lease(file, settings), name, branch));
  }

  private static LoadedPaimonTable load(
      CatalogFile file, SharedConnections.Lease<Catalog> catalog, Identifier name, String branch)
      throws IOException {
    try {
      FileStoreTable table = find(file, catalog.connection(), name);
      CatalogEnvironment environment = table.catalogEnvironment();
      if (!BranchManager.isMainBranch(branch)) {
        environment =
            environment.copy(new Identifier(name.getDatabaseName(), name.getTableName(), branch));
      }
      return new LoadedPaimonTable(filesOf(table), table.location(), environment, catalog);
    } catch (RuntimeException | Error e) {
      IOUtils.closeQuietly(catalog);
      throw e;
    }
  }

  private static FileIO filesOf(FileStoreTable table) {
    FileIO io = table.fileIO();
    if (io instanceof LocalFileIO) {
      return new LocalFiles();
    }
    return io instanceof ResolvingFileIO && LocalFiles.holds(table.location())
        ? new LocalCommitFiles(io)
        : ReadAheadFiles.around(io, table.location());
  }

  /**
   * The table under exactly this schema and its options, reading and writing through {@code files}.
   */
  public FileStoreTable with(TableSchema schema, FileIO files) {
    return FileStoreTableFactory.createWithoutFallbackBranch(
        files, location, schema, new Options(), environment);
  }

  /** A REST catalog commits the tables that it manages. Its external ones commit by a rename. */
  public static boolean catalogCommits(CatalogEnvironment environment) {
    return environment.supportsVersionManagement() && environment.catalogLoader() != null;
  }

  /** Whether two commits of the same snapshot number cannot both succeed. */
  public boolean commitsAtomically() throws IOException {
    return catalogCommits(environment)
        || environment.lockFactory() != null
        || Stores.hasAtomicRename(new org.apache.hadoop.fs.Path(location.toUri()));
  }

  /**
   * Begins to fetch the small files among these, which the table's own reads then find in memory.
   */
  public void readAhead(List<FilePart> parts, MemoryBudget memory) {
    if (io instanceof ReadAheadFiles files) {
      files.ahead().start(parts, memory);
    }
  }

  @Override
  public void close() throws IOException {
    if (io instanceof ReadAheadFiles files) {
      files.ahead().close();
    }
    if (connection != null) {
      connection.close();
    }
  }

  private static Identifier identifier(TableRef ref) {
    if (!ref.name().matches("[^.$]+\\.[^$]+")) {
      throw new Refusal(
          "%s does not name a Paimon table. Give it as db.name, with no $ suffix; a branch goes in withBranch()."
              .formatted(ref.name()));
    }
    return Identifier.fromString(ref.name());
  }

  private static FileStoreTable find(CatalogFile file, Catalog catalog, Identifier name) {
    try {
      if (catalog.getTable(name) instanceof FileStoreTable table) {
        return table;
      }
      throw new Refusal(
          "%s is in a Paimon catalog, but has no snapshots of its own. If it is a folder of files, compact it by its path."
              .formatted(name.getFullName()),
          new PassedOver(PassedOver.Why.OTHER_FORMAT));
    } catch (Catalog.TableNotExistException e) {
      String what = "Paimon table " + name.getFullName();
      throw PaimonCatalogs.namesIn(file, catalog)
          .noTable(what, name.getDatabaseName(), name.getTableName(), e);
    }
  }
}
