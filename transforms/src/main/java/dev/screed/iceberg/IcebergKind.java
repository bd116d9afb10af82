package dev.screed.iceberg;

import dev.screed.catalog.CatalogFile;
import dev.screed.catalog.CatalogTableKind;
import dev.screed.config.Settings;
import dev.screed.config.TablePattern;
import dev.screed.iceberg.table.ForeignMetadata;
import dev.screed.iceberg.table.IcebergAdmission;
import dev.screed.iceberg.table.IcebergCatalogs;
import dev.screed.io.StoreFiles;
import dev.screed.io.Stores;
import dev.screed.spi.DatabaseMembers;
import dev.screed.spi.PinnedTable;
import dev.screed.spi.TableAdmission;
import dev.screed.spi.TablePin;
import dev.screed.spi.TableSession;
import dev.screed.table.Refusal;
import dev.screed.table.TableRef;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import org.apache.hadoop.fs.Path;
import org.apache.iceberg.hadoop.HadoopFileIO;
import org.apache.iceberg.io.FileIO;

/** Apache Iceberg tables, by path or in a catalog. */
public final class IcebergKind extends CatalogTableKind {
  /**
   * A catalog starts its metadata files' names with a version number. A failed commit by path
   * leaves one that is named by a UUID alone, which may start with digits too.
   */
  private static final Pattern CATALOG_METADATA =
      Pattern.compile("(?!\\d{8}(-\\p{XDigit}{4}){3}-\\p{XDigit}{12}\\.)\\d+-.*");

  @Override
  public String name() {
    return "iceberg";
  }

  @Override
  protected DatabaseMembers list(CatalogFile file, TablePattern pattern) throws Exception {
    return IcebergCatalogs.members(file, pattern);
  }

  @Override
  protected boolean hasTableAt(String location) throws IOException {
    return !metadataFiles(location).isEmpty();
  }

  @Override
  public TablePin pin(TableRef table, Settings settings) throws IOException {
    TableAdmission admission = new TableAdmission(table, settings);
    if (table.catalog() == null) {
      checkPathOwnsTable(table.name(), admission);
    } else if (admission.needsAtomicCommits()) {
      checkCatalogGuardsCommits(table, CatalogFile.read(table.catalog()));
    }
    return IcebergAdmission.pin(table, settings);
  }

  @Override
  public TableSession connect(PinnedTable table, Settings settings) throws IOException {
    return IcebergSession.open(table, settings);
  }

  private static void checkCatalogGuardsCommits(TableRef table, CatalogFile file)
      throws IOException {
    String warehouse = file.properties().getOrDefault("warehouse", "");
    if (!warehouse.isEmpty()
        && IcebergCatalogs.commitsByRename(file)
        && !Stores.hasAtomicRename(new Path(warehouse))) {
      throw new Refusal(
          "%s is in a Hadoop catalog on a store with no atomic rename, where two commits can erase each other. Set the lock-impl that its writers use in %s, or add withNoOtherWriters(true) if nothing else writes to it."
              .formatted(table.name(), file.location()));
    }
  }

  private static void checkPathOwnsTable(String location, TableAdmission admission)
      throws IOException {
    Optional<String> foreign =
        metadataFiles(location).stream().filter(CATALOG_METADATA.asMatchPredicate()).findFirst();
    if (foreign.isPresent()) {
      try (FileIO io = new HadoopFileIO(Stores.configuration())) {
        // Its catalog would be no way out.
        ForeignMetadata.refuse(location, ForeignMetadata.at(location, io));
      }
      throw new Refusal(
          "%s belongs to a catalog (it has metadata/%s), which would not see a commit made by path. Name it as TableRef.inCatalog(FILE, db.name)."
              .formatted(location, foreign.get()));
    }
    if (admission.needsAtomicCommits() && !Stores.hasAtomicRename(new Path(location))) {
      throw new Refusal(
          "%s is on a store with no atomic rename, where two commits can erase each other. Use its catalog (TableRef.inCatalog()), or add withNoOtherWriters(true) if nothing else writes to it."
              .formatted(location));
    }
  }

  private static List<String> metadataFiles(String location) throws IOException {
    Path folder = new Path(location, "metadata");
    List<String> names = new ArrayList<>();
    new StoreFiles(Stores.fileSystem(folder))
        .list(
            folder.toString(),
            file -> names.add(file.location().substring(file.location().lastIndexOf('/') + 1)),
            subfolder -> {});
    return names.stream()
        .filter(name -> name.endsWith(".metadata.json") || name.endsWith(".metadata.json.gz"))
        .sorted()
        .toList();
  }
}
