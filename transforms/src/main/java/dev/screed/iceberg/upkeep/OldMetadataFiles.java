package dev.screed.iceberg.upkeep;

import dev.screed.spi.DeletedFiles;
import dev.screed.spi.ListedFile;
import dev.screed.spi.UpkeepResult;
import java.io.IOException;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableProperties;

/**
 * Under {@code write.metadata.delete-after-commit.enabled}, deletes the table's earlier metadata
 * files that have left its log. A commit deletes only the one that it pushes out itself.
 */
record OldMetadataFiles(UpkeepTable table) {
  UpkeepResult remove() throws IOException {
    TableMetadata before = table.stored().refresh();
    if (!before.propertyAsBoolean(
        TableProperties.METADATA_DELETE_AFTER_COMMIT_ENABLED,
        TableProperties.METADATA_DELETE_AFTER_COMMIT_ENABLED_DEFAULT)) {
      return UpkeepResult.NOTHING;
    }
    List<ListedFile> listed = MetadataLineage.listFor(before, table.store());
    TableMetadata now = table.stored().refresh();
    Set<String> kept =
        table.keptMetadataFiles(now).stream().map(MetadataHead::nameOf).collect(Collectors.toSet());
    MetadataLineage lineage = new MetadataLineage(listed, now, table.stored().io());
    List<ListedFile> old =
        Stream.concat(lineage.own(), lineage.earlier())
            .filter(file -> !kept.contains(MetadataHead.nameOf(file.location())))
            .toList();
    DeletedFiles tally = new DeletedFiles(table.settings());
    table.store().delete(old, tally);
    table.countedAsDeleted(old);
    return tally.resultOrFailure();
  }
}
