package dev.screed.iceberg.scan;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.screed.config.GroupFilter;
import dev.screed.error.Secrets;
import dev.screed.iceberg.deletes.DeleteTargets;
import dev.screed.iceberg.rewrite.IcebergRewriteSupport;
import dev.screed.iceberg.table.DataFileHandle;
import dev.screed.iceberg.table.DeleteFileHandle;
import dev.screed.iceberg.table.IcebergPartition;
import dev.screed.iceberg.table.IcebergSnapshots;
import dev.screed.iceberg.table.IcebergTableView;
import dev.screed.model.Group;
import dev.screed.model.LiveDelete;
import dev.screed.model.LiveFile;
import dev.screed.rewrite.OutputEstimate;
import dev.screed.spi.ListingNotes;
import dev.screed.table.DataFormat;
import dev.screed.table.Refusal;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.apache.commons.lang3.EnumUtils;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileContent;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.PartitionField;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotChanges;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.util.ContentFileUtil;
import org.apache.iceberg.util.SnapshotUtil;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Lists a snapshot through Iceberg's own planner, which attaches each file's deletes. */
public final class IcebergFileListing {
  private static final Logger LOG = LoggerFactory.getLogger(IcebergFileListing.class);

  /** Enough to show what the table's partitions look like. */
  private static final int EXAMPLE_FILES = 10_000;

  private record Located(Group group, boolean accepted) {}

  private record Recent(int specId, StructLike tuple, Located located) {}

  private final Map<IcebergPartition, Located> groups = new HashMap<>();
  private final IdentityHashMap<DeleteFile, LiveDelete> deletes = new IdentityHashMap<>();
  private final Set<String> busyPartitions = new HashSet<>();
  private final Set<Integer> orphanedSpecs = new HashSet<>();
  private final IcebergTableView view;
  private final Map<Integer, PartitionSpec> specs;
  private final GroupFilter filter;
  private final DeleteTargets targets;

  private @Nullable Recent last;

  public IcebergFileListing(IcebergTableView view) {
    this.view = view;
    this.specs = view.table().specs();
    this.filter = view.settings().filter();
    for (PartitionSpec spec : specs.values()) {
      for (PartitionField field : spec.fields()) {
        if (!field.transform().isVoid() && spec.schema().findField(field.sourceId()) == null) {
          orphanedSpecs.add(spec.specId());
        }
      }
    }
    this.targets = new DeleteTargets(view.table().io());
  }

  public static CloseableIterable<FileScanTask> scan(Table table, long snapshotId) {
    return scan(table, snapshotId, Expressions.alwaysTrue());
  }

  /** With residuals ignored, the filter picks files and never hides one of their deletes. */
  private static CloseableIterable<FileScanTask> scan(
      Table table, long snapshotId, Expression filter) {
    return table.newScan().useSnapshot(snapshotId).filter(filter).ignoreResiduals().planFiles();
  }

  public ListingNotes list(long snapshotId, BiConsumer<Group, LiveFile> files) throws IOException {
    List<String> warnings = new ArrayList<>(findBusyPartitions(snapshotId));
    OutputEstimate estimate = new OutputEstimate(files, view.settings());
    long orphanedFiles = 0;
    try (CloseableIterable<FileScanTask> tasks =
        scan(view.table(), snapshotId, ManifestPruning.of(view.table(), filter.partitions()))) {
      for (FileScanTask task : tasks) {
        if (orphanedSpecs.contains(task.file().specId())) {
          orphanedFiles++;
          continue;
        }
        Located located = locate(task.file());
        if (located.accepted) {
          estimate.add(located.group, describe(task));
        }
      }
    }
    estimate.finish((group, part) -> IcebergRewriteSupport.sample(view, group, part));
    String name = Secrets.hide(view.table().name());
    LOG.info("{}: left out {} busy partitions", name, busyPartitions.size());
    LOG.debug("{}: the busy partitions are {}", name, busyPartitions);
    if (orphanedFiles > 0) {
      warnings.add(
          "Files that are partitioned by a column that has since been dropped are left alone,"
              + " because their partition cannot be written any more. An engine's own rewrite"
              + " moves them to the current spec.");
      return new ListingNotes(warnings, Map.of("partition column dropped", orphanedFiles));
    }
    if (!filter.equals(GroupFilter.ALL) && groups.values().stream().noneMatch(Located::accepted)) {
      try (CloseableIterable<FileScanTask> tasks = scan(view.table(), snapshotId)) {
        Stream<FileScanTask> some =
            StreamSupport.stream(tasks.spliterator(), false).limit(EXAMPLE_FILES);
        warnings.add(filter.matchesNothing(some.map(task -> locate(task.file()).group).toList()));
      }
    }
    return new ListingNotes(warnings, Map.of());
  }

  /**
   * A partition is busy if a recent snapshot, other than a compaction, changed its files, or if one
   * that has expired may have. Returns warnings.
   */
  private List<String> findBusyPartitions(long snapshotId) throws IOException {
    Snapshot oldest = null;
    for (Snapshot snapshot : SnapshotUtil.ancestorsOf(snapshotId, view.table()::snapshot)) {
      if (filter.isIdle(snapshot.timestampMillis())) {
        oldest = null;
        break;
      }
      oldest = snapshot;
      if (!IcebergSnapshots.keepsRows(snapshot)) {
        SnapshotChanges changes = IcebergSnapshots.changesOf(view.table(), snapshot);
        changes.addedDataFiles().forEach(this::markBusy);
        changes.removedDataFiles().forEach(this::markBusy);
        changes.addedDeleteFiles().forEach(this::markBusy);
      }
    }
    int known = busyPartitions.size();
    Optional<ExpiredWrites> expired =
        oldest == null ? Optional.empty() : ExpiredWrites.before(oldest, view);
    if (expired.isPresent()) {
      try (CloseableIterable<FileScanTask> tasks =
          scan(view.table(), snapshotId, ManifestPruning.of(view.table(), filter.partitions()))) {
        for (FileScanTask task : tasks) {
          if (!orphanedSpecs.contains(task.file().specId())
              && (expired.get().mayHaveAdded(task.file())
                  || task.deletes().stream().anyMatch(expired.get()::mayHaveAdded))) {
            markBusy(task.file());
          }
        }
      }
    }
    groups.clear();
    return busyPartitions.size() == known
        ? List.of()
        : List.of(
            "Partitions that are left alone because the snapshots that wrote them have expired, so that they may not be idle: %d. Keep snapshots for longer than withPartitionIdleTime() (%s)."
                .formatted(busyPartitions.size() - known, TableProperties.MAX_SNAPSHOT_AGE_MS));
  }

  private void markBusy(ContentFile<?> file) {
    busyPartitions.add(lookUp(file).group.partition());
  }

  /** A manifest mostly lists a partition's files together. */
  private Located locate(ContentFile<?> file) {
    if (last == null || last.specId != file.specId() || !last.tuple.equals(file.partition())) {
      last = new Recent(file.specId(), file.partition(), lookUp(file));
    }
    return last.located;
  }

  private Located lookUp(ContentFile<?> file) {
    PartitionSpec spec = requireNonNull(specs.get(file.specId()));
    return groups.computeIfAbsent(
        IcebergPartition.of(spec, file.partition()),
        partition -> {
          Group group = view.groupOf(partition, spec);
          boolean accepted =
              (filter.partitions().isEmpty() || filter.acceptsPartition(partition.fields(spec)))
                  && filter.acceptsBucket(group.bucket())
                  && !busyPartitions.contains(group.partition());
          return new Located(group, accepted);
        });
  }

  private LiveFile describe(FileScanTask task) {
    DataFile file = task.file();
    DataFormat format = EnumUtils.getEnum(DataFormat.class, file.format().name());
    if (format == null) {
      throw new Refusal(
          "%s is a %s file, and Screed reads Avro, Parquet and ORC."
              .formatted(file.location(), file.format()));
    }
    List<LiveDelete> applying = new ArrayList<>();
    long deletedRows = 0;
    for (DeleteFile delete : task.deletes()) {
      // A look at the table's health opens no delete file, and takes the planner's word.
      boolean unread =
          view.settings().health() && ContentFileUtil.referencedDataFileLocation(delete) == null;
      if (unread || targets.applies(delete, file)) {
        Map<String, Long> named =
            !unread && delete.content() == FileContent.POSITION_DELETES
                ? targets.of(delete)
                : Map.of();
        deletedRows += named.getOrDefault(file.location(), 0L);
        applying.add(
            deletes.computeIfAbsent(delete, key -> DeleteFileHandle.describe(key, named.size())));
      }
    }
    long bytes = file.fileSizeInBytes();
    return new LiveFile(
        file.location(),
        format,
        bytes,
        file.recordCount(),
        Math.min(deletedRows, file.recordCount()),
        bytes,
        requireNonNullElse(file.dataSequenceNumber(), 0L),
        view.expectedPath(format, !applying.isEmpty()),
        view.sizes().cuts(format, bytes, requireNonNullElse(file.splitOffsets(), List.of())),
        applying,
        DataFileHandle.of(file));
  }
}
