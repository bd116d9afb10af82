package dev.screed.paimon;

import dev.screed.catalog.CatalogFile;
import dev.screed.catalog.CatalogTableKind;
import dev.screed.config.Settings;
import dev.screed.config.TablePattern;
import dev.screed.io.Stores;
import dev.screed.paimon.table.PaimonCatalogs;
import dev.screed.spi.DatabaseMembers;
import dev.screed.spi.PinnedTable;
import dev.screed.spi.TablePin;
import dev.screed.spi.TableSession;
import dev.screed.table.TableRef;
import java.io.IOException;
import org.apache.hadoop.fs.Path;

/** Apache Paimon tables, by path or in a catalog. */
public final class PaimonKind extends CatalogTableKind {
  @Override
  public String name() {
    return "paimon";
  }

  @Override
  protected boolean hasTableAt(String location) throws IOException {
    return Stores.list(new Path(location, "schema")).stream()
        .anyMatch(file -> file.getPath().getName().matches("schema-\\d+"));
  }

  @Override
  public TablePin pin(TableRef table, Settings settings) throws IOException {
    return PaimonAdmission.pin(table, settings);
  }

  @Override
  protected DatabaseMembers list(CatalogFile file, TablePattern pattern) throws Exception {
    return PaimonCatalogs.members(file, pattern);
  }

  @Override
  public TableSession connect(PinnedTable table, Settings settings) throws IOException {
    return PaimonSession.open(table, settings);
  }
}
