package dev.screed.iceberg;

import dev.screed.table.Committed;
import dev.screed.table.Filter;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Collection;
import java.util.List;
import java.util.stream.StreamSupport;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.ManifestReader;
import org.apache.iceberg.Table;
import org.apache.iceberg.actions.RemoveDanglingDeleteFilesAction;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.exceptions.ValidationException;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.util.DeleteFileSet;

/** Removes the delete files that apply to no live data file, in a commit of their own. */
final class DanglingDeletes {
  /** Iceberg's action refuses to commit if any other snapshot arrived while it looked. */
  private static final int ATTEMPTS = 3;

  private static final String STAMP = "screed.dangling-deletes-of";

  private final Table table;
  private final DeleteTargets targets;
  private final String branch;
  private final String runId;
  private final boolean filtered;

  DanglingDeletes(TableView view) {
    this.table = CheckedOperations.around(view.table());
    this.targets = new DeleteTargets(table.io());
    this.branch = view.state().branch();
    this.runId = view.settings().runId();
    this.filtered = !view.settings().filter().equals(Filter.ALL);
  }

  Committed remove() {
    // Looking takes a scan of the whole table, which a filtered run that did nothing should not
    // pay.
    if (filtered && stamped(RunHistory.RUN_ID).isEmpty()) {
      return Committed.NOTHING;
    }
    for (int attempt = 1; ; attempt++) {
      try {
        RemoveDanglingDeleteFilesAction action =
            new RemoveDanglingDeleteFilesAction(table, this::find).toBranch(branch);
        action.set(STAMP, runId);
        action.execute();
        break;
      } catch (ValidationException | CommitFailedException e) {
        if (attempt == ATTEMPTS) {
          return Committed.warning(
              "Other writers kept committing, so delete files that no longer apply are left to the"
                  + " next run.");
        }
        table.refresh();
      }
    }
    return new Committed(List.of(), stamped(STAMP), List.of());
  }

  private List<String> stamped(String key) {
    return StreamSupport.stream(table.snapshots().spliterator(), false)
        .filter(snapshot -> snapshot.summary() != null && runId.equals(snapshot.summary().get(key)))
        .map(snapshot -> Long.toString(snapshot.snapshotId()))
        .toList();
  }

  private Collection<DeleteFile> find(long snapshotId, List<ManifestFile> manifests) {
    DeleteFileSet dangling = DeleteFileSet.create();
    try {
      for (ManifestFile manifest : manifests) {
        try (ManifestReader<DeleteFile> files =
            RemoveDanglingDeleteFilesAction.readDeleteManifest(
                manifest, table.io(), table.specs())) {
          files.forEach(dangling::add);
        }
      }
      if (!dangling.isEmpty()) {
        try (CloseableIterable<FileScanTask> tasks = FileListing.scan(table, snapshotId)) {
          tasks.forEach(
              task ->
                  task.deletes().stream()
                      .filter(delete -> targets.applies(delete, task.file()))
                      .forEach(dangling::remove));
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return dangling;
  }
}
