package dev.screed.iceberg.upkeep;

import dev.screed.config.Settings;
import dev.screed.iceberg.commit.CheckedOperations;
import dev.screed.iceberg.commit.IcebergCommitRetries;
import dev.screed.iceberg.table.IcebergTableView;
import dev.screed.spi.ListedFile;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.util.PropertyUtil;

/** A table as its upkeep works on it. In a dry run, that is a rehearsal which all tasks share. */
final class UpkeepTable {
  /** The metadata files that a dry run has counted as deleted already. */
  private final Set<String> counted = new HashSet<>();

  private final IcebergTableView view;
  private final BaseTable table;

  UpkeepTable(IcebergTableView view) {
    this.view = view;
    this.table =
        view.settings().dryRun()
            ? new BaseTable(new RehearsedOperations(stored()), view.table().name())
            : CheckedOperations.around(view);
  }

  IcebergTableView view() {
    return view;
  }

  Settings settings() {
    return view.settings();
  }

  BaseTable table() {
    return table;
  }

  TableOperations operations() {
    return table.operations();
  }

  /** The table as its catalog has it, also in a dry run. */
  TableOperations stored() {
    return ((HasTableOperations) view.table()).operations();
  }

  IcebergStore store() {
    return new IcebergStore(stored().io(), settings());
  }

  /** Runs work on the newest metadata, and again if another commit is in its way. */
  <T> T onNewest(Function<TableMetadata, T> work) {
    return new IcebergCommitRetries(view).onNewest(operations(), work);
  }

  /** A warning that starts with {@code what}, if the table or the run forbids deleting files. */
  Optional<String> whyFilesStay(String what) {
    boolean allowed =
        operations().refresh().propertyAsBoolean(TableProperties.GC_ENABLED, true)
            && PropertyUtil.propertyAsBoolean(
                settings().tableOptions(), TableProperties.GC_ENABLED, true);
    return allowed
        ? Optional.empty()
        : Optional.of(
            what
                + ", because the table has gc.enabled=false: its files may belong to another table"
                + " too.");
  }

  /** The current metadata file, and those in its log. */
  static Set<String> metadataFilesOf(TableMetadata metadata) {
    return Stream.concat(
            Stream.ofNullable(metadata.metadataFileLocation()),
            metadata.previousFiles().stream().map(TableMetadata.MetadataLogEntry::file))
        .collect(Collectors.toSet());
  }

  /** Those that are no orphans. A dry run's commits would have pushed some out of the log. */
  Set<String> keptMetadataFiles(TableMetadata now) {
    Set<String> kept = new HashSet<>(counted);
    kept.addAll(metadataFilesOf(settings().dryRun() ? operations().current() : now));
    return kept;
  }

  void countedAsDeleted(List<ListedFile> metadataFiles) {
    metadataFiles.forEach(file -> counted.add(file.location()));
  }
}
