package dev.screed.iceberg;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.screed.table.DataFormat;
import dev.screed.table.Group;
import dev.screed.table.Labelled;
import dev.screed.table.LiveDelete;
import dev.screed.table.LiveFile;
import dev.screed.table.Refusal;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileContent;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Table;
import org.apache.iceberg.io.CloseableIterable;

/** Lists a snapshot through Iceberg's own planner, which attaches each file's deletes. */
final class FileListing {
  private final Map<Partition, Group> groups = new HashMap<>();
  private final IdentityHashMap<DeleteFile, LiveDelete> deletes = new IdentityHashMap<>();
  private final TableView view;
  private final DeleteTargets targets;

  FileListing(TableView view) {
    this.view = view;
    this.targets = new DeleteTargets(view.table().io());
  }

  static CloseableIterable<FileScanTask> scan(Table table, long snapshotId) {
    return table.newScan().useSnapshot(snapshotId).ignoreResiduals().planFiles();
  }

  void list(long snapshotId, BiConsumer<Group, LiveFile> files) throws IOException {
    try (CloseableIterable<FileScanTask> tasks = scan(view.table(), snapshotId)) {
      for (FileScanTask task : tasks) {
        PartitionSpec spec = requireNonNull(view.table().specs().get(task.file().specId()));
        Group group =
            groups.computeIfAbsent(
                Partition.of(spec, task.file().partition()),
                partition -> partition.toGroup(spec, view.index(), view.state().outputFormat()));
        files.accept(group, describe(task));
      }
    }
  }

  private LiveFile describe(FileScanTask task) {
    DataFile file = task.file();
    DataFormat format =
        Labelled.find(DataFormat.class, file.format().name())
            .orElseThrow(
                () ->
                    new Refusal(
                        "%s is a %s file, and Screed reads Avro, Parquet and ORC."
                            .formatted(file.location(), file.format())));
    List<LiveDelete> applying = new ArrayList<>();
    long deletedRows = 0;
    for (DeleteFile delete : task.deletes()) {
      if (targets.applies(delete, file)) {
        Map<String, Long> named =
            delete.content() == FileContent.POSITION_DELETES ? targets.of(delete) : Map.of();
        deletedRows += named.getOrDefault(file.location(), 0L);
        applying.add(
            deletes.computeIfAbsent(delete, key -> DeleteHandle.describe(delete, named.size())));
      }
    }
    long bytes = file.fileSizeInBytes();
    deletedRows = Math.min(deletedRows, file.recordCount());
    return new LiveFile(
        file.location(),
        format,
        bytes,
        file.recordCount(),
        deletedRows,
        Math.round(bytes * (1 - (double) deletedRows / Math.max(1, file.recordCount()))),
        requireNonNullElse(file.dataSequenceNumber(), 0L),
        view.expectedPath(format, !applying.isEmpty()),
        view.sizes().cuts(format, bytes, requireNonNullElse(file.splitOffsets(), List.of())),
        applying,
        DataHandle.of(file));
  }
}
