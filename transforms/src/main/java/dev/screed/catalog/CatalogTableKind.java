package dev.screed.catalog;

import dev.screed.config.TablePattern;
import dev.screed.spi.DatabaseMembers;
import dev.screed.spi.TableKind;
import dev.screed.table.TableRef;
import java.io.IOException;

/** A table format whose tables are named by their path, or in a catalog that a file describes. */
public abstract class CatalogTableKind implements TableKind {
  protected abstract boolean hasTableAt(String location) throws IOException;

  protected abstract DatabaseMembers list(CatalogFile file, TablePattern pattern) throws Exception;

  @Override
  public final boolean recognizes(TableRef table) throws IOException {
    return table.catalog() == null
        ? hasTableAt(table.name())
        : CatalogFile.read(table.catalog()).format().equals(name());
  }

  @Override
  public final DatabaseMembers members(String catalogFile, TablePattern pattern) {
    CatalogFile file = CatalogFile.read(catalogFile);
    return file.ask(() -> list(file, pattern));
  }
}
