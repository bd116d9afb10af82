package dev.screed.iceberg.rewrite;

import dev.screed.iceberg.deletes.DeleteScans;
import dev.screed.iceberg.read.IcebergBindings;
import dev.screed.iceberg.table.IcebergPartition;
import dev.screed.iceberg.table.IcebergTableView;
import dev.screed.memory.MemoryBudget;
import dev.screed.model.FilePart;
import dev.screed.model.Group;
import dev.screed.model.LiveFile;
import dev.screed.model.Task;
import java.io.IOException;
import java.util.BitSet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Finds the deleted rows of some whole files of one group. Only their key columns are read. */
public final class DeletedRows implements AutoCloseable {
  private final @Nullable DeleteScans scans;
  private final IcebergRowReader reader;

  public DeletedRows(
      IcebergTableView view, Group group, List<LiveFile> files, MemoryBudget memory) {
    IcebergPartition partition = IcebergPartition.of(group);
    this.scans =
        view.settings().fastPaths() && view.whyNoFastPaths().isEmpty()
            ? new DeleteScans(
                view, new IcebergBindings(view, partition, view.parquetLayout().schema()), memory)
            : null;
    this.reader = new IcebergRowReader(view, partition, Task.of(files).parts(), memory, scans);
  }

  /** By deletes of both kinds. */
  public BitSet of(LiveFile file) throws IOException {
    return reader.deletedRows(FilePart.whole(file));
  }

  public BitSet byPosition(LiveFile file) throws IOException {
    return of(file.withDeletes(file.deletesByPosition()));
  }

  @Override
  public void close() {
    if (scans != null) {
      scans.close();
    }
  }
}
