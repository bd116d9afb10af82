package dev.screed.paimon;

import dev.screed.store.CatalogFile;
import dev.screed.store.Stores;
import dev.screed.table.Members;
import dev.screed.table.Pin;
import dev.screed.table.PinnedTable;
import dev.screed.table.Settings;
import dev.screed.table.TableKind;
import dev.screed.table.TableRef;
import dev.screed.table.TableSession;
import java.io.IOException;
import org.apache.hadoop.fs.Path;

/** Apache Paimon tables, by path or in a catalog. */
public final class PaimonKind implements TableKind {
  @Override
  public String name() {
    return "paimon";
  }

  @Override
  public boolean recognizes(TableRef table) throws IOException {
    return table.catalog() == null
        ? Stores.list(new Path(table.name(), "schema")).stream()
            .anyMatch(file -> file.getPath().getName().matches("schema-\\d+"))
        : CatalogFile.read(table.catalog()).format().equals(name());
  }

  @Override
  public Pin pin(TableRef table, Settings settings) throws IOException {
    return Admission.pin(table, settings);
  }

  @Override
  public Members members(String catalogFile, String database) {
    CatalogFile file = CatalogFile.read(catalogFile);
    return file.ask(() -> Catalogs.members(file, database));
  }

  @Override
  public TableSession connect(PinnedTable table, Settings settings) throws IOException {
    return PaimonSession.open(table, settings);
  }
}
