package dev.screed.paimon.upkeep;

import dev.screed.config.Settings;
import dev.screed.paimon.commit.IcebergView;
import dev.screed.paimon.io.ExpiringFiles;
import dev.screed.paimon.io.RehearsedFiles;
import dev.screed.paimon.table.PaimonSnapshots;
import dev.screed.paimon.table.PaimonTableView;
import dev.screed.spi.DeletedFiles;
import dev.screed.spi.UpkeepTask;
import java.io.IOException;
import java.time.LocalDateTime;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.paimon.CoreOptions;
import org.apache.paimon.Snapshot;
import org.apache.paimon.fs.FileIO;
import org.apache.paimon.iceberg.IcebergOptions;
import org.apache.paimon.iceberg.IcebergOptions.StorageType;
import org.apache.paimon.options.Options;
import org.apache.paimon.table.CatalogEnvironment;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.FileStoreTableFactory;
import org.apache.paimon.utils.SnapshotManager;

/**
 * The table that the tasks work on. In a dry run it is a rehearsal, in which each task sees what
 * the earlier ones did and nothing reaches the store, the catalog or a callback.
 */
record UpkeptTable(PaimonTableView view, FileStoreTable table) {
  static UpkeptTable of(PaimonTableView view) {
    FileStoreTable real = view.table();
    Map<String, String> options = new HashMap<>(real.options());
    options.putIfAbsent(
        CoreOptions.SINK_PROCESS_TIME_ZONE.key(), view.settings().timeZone().getId());
    options.put(CoreOptions.MANIFEST_MERGE_SKIP_ON_WRITE_ONLY.key(), "false");
    if (!view.settings().dryRun()) {
      return new UpkeptTable(view, open(real, options, real.fileIO(), real.catalogEnvironment()));
    }
    options.remove(CoreOptions.COMMIT_CALLBACKS.key());
    options.remove(CoreOptions.TAG_CALLBACKS.key());
    options.remove(CoreOptions.VISIBILITY_CALLBACK_ENABLED.key());
    // The view bears on what expires. This storage has it in the same folder, and tells no catalog.
    if (Options.fromMap(options)
        .get(IcebergOptions.METADATA_ICEBERG_STORAGE)
        .requiresMetadataCommitter()) {
      options.put(
          IcebergOptions.METADATA_ICEBERG_STORAGE.key(), StorageType.HADOOP_CATALOG.toString());
    }
    return new UpkeptTable(
        view, open(real, options, new RehearsedFiles(real.fileIO()), CatalogEnvironment.empty()));
  }

  private static FileStoreTable open(
      FileStoreTable like, Map<String, String> options, FileIO files, CatalogEnvironment catalog) {
    return FileStoreTableFactory.createWithoutFallbackBranch(
        files, like.location(), like.schema().copy(options), new Options(), catalog);
  }

  Settings settings() {
    return view.settings();
  }

  CoreOptions options() {
    return table.coreOptions();
  }

  boolean isByPath() {
    return view.ref().catalog() == null;
  }

  /** Paimon keeps times without a zone, so they are compared with the launcher's clock. */
  LocalDateTime startOfRun() {
    return LocalDateTime.ofInstant(settings().startedAt(), settings().timeZone());
  }

  /** The same table, whose deletions are counted. */
  FileStoreTable expiring(DeletedFiles tally, Predicate<String> spared) {
    FileIO files = new ExpiringFiles(table.fileIO(), tally, spared, settings());
    return open(table, table.options(), files, table.catalogEnvironment());
  }

  /** The same table, whose commits go through {@code catalog} and leave its Iceberg view right. */
  FileStoreTable committing(Map<String, String> changes, CatalogEnvironment catalog)
      throws IOException {
    Map<String, String> options = new HashMap<>(table.options());
    options.putAll(changes);
    return IcebergView.keptRightBy(view.ref(), open(table, options, table.fileIO(), catalog));
  }

  String commitUser(UpkeepTask.Job job) {
    return PaimonSnapshots.userPrefix(view) + job.label();
  }

  /** What this job has committed in this run, in any attempt, the oldest first. */
  List<Snapshot> commitsOf(UpkeepTask.Job job) {
    long pinned = view.snapshot().map(Snapshot::id).orElse(0L);
    return snapshotsAfter(pinned).filter(one -> one.commitUser().equals(commitUser(job))).toList();
  }

  /** Those that have not expired, the oldest first. */
  Stream<Snapshot> snapshotsAfter(long id) {
    SnapshotManager snapshots = table.snapshotManager();
    Snapshot latest = snapshots.latestSnapshot();
    if (latest == null || latest.id() <= id) {
      return Stream.empty();
    }
    return Stream.concat(
        LongStream.range(id + 1, latest.id())
            .boxed()
            .flatMap(next -> PaimonSnapshots.find(snapshots, next).stream()),
        Stream.of(latest));
  }

  static List<String> idsOf(Collection<Snapshot> snapshots) {
    return snapshots.stream().map(Snapshot::id).distinct().sorted().map(String::valueOf).toList();
  }
}
