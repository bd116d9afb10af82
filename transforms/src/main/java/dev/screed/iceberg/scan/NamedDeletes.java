package dev.screed.iceberg.scan;

import dev.screed.iceberg.deletes.DeleteTargets;
import dev.screed.iceberg.table.DeleteFileHandle;
import dev.screed.iceberg.table.IcebergPartition;
import dev.screed.iceberg.table.IcebergTableView;
import dev.screed.model.Group;
import dev.screed.model.LiveDelete;
import dev.screed.model.LiveFile;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.StructLike;

/** Reads a group's position delete files that name several data files, to learn which they name. */
public final class NamedDeletes {
  private final Map<LiveDelete, DeleteFile> entries = new HashMap<>();
  private final Map<LiveDelete, LiveDelete> counted = new HashMap<>();
  private final IcebergTableView view;
  private final DeleteTargets targets;
  private final PartitionSpec spec;
  private final StructLike tuple;

  private NamedDeletes(IcebergTableView view, IcebergPartition partition) {
    this.view = view;
    this.targets = new DeleteTargets(view.table().io());
    this.spec = IcebergPartition.keepingTuples(partition.spec(view.table()));
    this.tuple = partition.tuple(partition.spec(view.table()));
  }

  /** The same files, each with only the deletes that really apply to it. */
  public static List<LiveFile> of(IcebergTableView view, Group group, List<LiveFile> files) {
    NamedDeletes deletes = new NamedDeletes(view, IcebergPartition.of(group));
    return files.stream().map(file -> file.isProvisional() ? deletes.resolve(file) : file).toList();
  }

  private LiveFile resolve(LiveFile file) {
    List<LiveDelete> applying = new ArrayList<>();
    long deletedRows = file.deletedRows();
    for (LiveDelete delete : file.deletes()) {
      if (!entries.containsKey(delete)
          && (delete.byKey() || DeleteFileHandle.of(delete).namedFiles() > 0)) {
        applying.add(delete);
        continue;
      }
      Map<String, Long> named =
          targets.of(
              entries.computeIfAbsent(
                  delete, unread -> DeleteFileHandle.rebuild(unread, spec, tuple)));
      Long rows = named.get(file.location());
      if (rows != null) {
        deletedRows += rows;
        applying.add(
            counted.computeIfAbsent(
                delete, unread -> DeleteFileHandle.naming(unread, named.size())));
      }
    }
    return file.withDeletes(applying)
        .withDeletedRows(Math.min(deletedRows, file.rows()))
        .withPath(view.expectedPath(file.format(), !applying.isEmpty()));
  }
}
