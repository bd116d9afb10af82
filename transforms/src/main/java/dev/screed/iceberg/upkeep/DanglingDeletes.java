package dev.screed.iceberg.upkeep;

import static java.util.Objects.requireNonNull;

import dev.screed.config.GroupFilter;
import dev.screed.config.Settings;
import dev.screed.iceberg.commit.IcebergRunHistory;
import dev.screed.iceberg.commit.LocalCommitRace;
import dev.screed.iceberg.deletes.DeleteTargets;
import dev.screed.iceberg.scan.IcebergFileListing;
import dev.screed.iceberg.table.IcebergPartition;
import dev.screed.iceberg.table.IcebergPin;
import dev.screed.spi.UpkeepResult;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeSet;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileContent;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.ManifestReader;
import org.apache.iceberg.Table;
import org.apache.iceberg.actions.RemoveDanglingDeleteFilesAction;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.exceptions.ValidationException;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.util.DeleteFileSet;
import org.apache.iceberg.util.ScanTaskUtil;

/** Removes the delete files that apply to no live data file, in a commit of their own. */
final class DanglingDeletes {
  /** Iceberg's action refuses to commit if any other snapshot arrived while it looked. */
  private static final int ATTEMPTS = 3;

  static final String STAMP = "screed.dangling-deletes-of";

  /** Those that the run applied to some files, and that other files still need. */
  private final NavigableSet<String> staying = new TreeSet<>();

  private final Table table;
  private final DeleteTargets targets;
  private final IcebergPin state;
  private final Settings settings;

  DanglingDeletes(UpkeepTable upkeep) {
    this.table = upkeep.table();
    this.targets = new DeleteTargets(table.io());
    this.state = upkeep.view().state();
    this.settings = upkeep.settings();
  }

  UpkeepResult remove() {
    String runId = settings.runId();
    // Looking scans the whole table, which a filtered run that did nothing should not pay for.
    if (!settings.maintain()
        && !settings.filter().equals(GroupFilter.ALL)
        && IcebergRunHistory.stamped(table, IcebergRunHistory.RUN_ID, runId).isEmpty()) {
      return UpkeepResult.skipped();
    }
    for (int attempt = 1; ; attempt++) {
      try {
        RemoveDanglingDeleteFilesAction action =
            new RemoveDanglingDeleteFilesAction(table, this::find).toBranch(state.branch());
        action.set(STAMP, runId);
        return resultOf(action.execute().removedDeleteFiles())
            .afterCommits(IcebergRunHistory.stamped(table, STAMP, runId));
      } catch (ValidationException | CommitFailedException | LocalCommitRace.Lost e) {
        if (attempt == ATTEMPTS) {
          return UpkeepResult.skipped(
              "Other writers kept committing, so delete files that no longer apply are left to the"
                  + " next run.");
        }
        table.refresh();
      }
    }
  }

  private UpkeepResult resultOf(Iterable<DeleteFile> removed) {
    LongSummaryStatistics bytes = new LongSummaryStatistics();
    removed.forEach(file -> bytes.accept(ScanTaskUtil.contentSizeInBytes(file)));
    List<String> warnings = new ArrayList<>();
    if (!staying.isEmpty()) {
      warnings.add(
          "Delete files that stay in the rewritten partitions: %d, such as %s. They also apply to data files that this run did not rewrite. A run with withMode(full) and no filter or budget removes them."
              .formatted(staying.size(), staying.first()));
    }
    return UpkeepResult.of(bytes.getCount(), bytes.getSum(), warnings);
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
        findApplying(snapshotId).forEach(dangling::remove);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return dangling;
  }

  private DeleteFileSet findApplying(long snapshotId) throws IOException {
    Set<String> outputs =
        IcebergRunHistory.read(table, state, settings.runId(), Set.of(), input -> false)
            .addedFiles();
    Set<IcebergPartition> rewritten = new HashSet<>();
    DeleteFileSet applying = DeleteFileSet.create();
    try (CloseableIterable<FileScanTask> tasks = IcebergFileListing.scan(table, snapshotId)) {
      for (FileScanTask task : tasks) {
        if (outputs.contains(task.file().location())) {
          rewritten.add(partitionOf(task.file()));
        }
        task.deletes().stream()
            .filter(delete -> targets.applies(delete, task.file()))
            .forEach(applying::add);
      }
    }
    staying.clear();
    applying.stream()
        .filter(delete -> !rewritten.isEmpty() && mayBeShared(delete, rewritten))
        .forEach(delete -> staying.add(delete.location()));
    return applying;
  }

  private boolean mayBeShared(DeleteFile delete, Set<IcebergPartition> rewritten) {
    IcebergPartition partition = partitionOf(delete);
    return delete.dataSequenceNumber() <= state.sequenceNumber()
        && (delete.content() == FileContent.EQUALITY_DELETES || targets.of(delete).size() > 1)
        && (partition.values().isEmpty() || rewritten.contains(partition));
  }

  private IcebergPartition partitionOf(ContentFile<?> file) {
    return IcebergPartition.of(requireNonNull(table.specs().get(file.specId())), file.partition());
  }
}
