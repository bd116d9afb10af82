package dev.screed.iceberg.scan;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.screed.config.GroupFilter;
import dev.screed.error.Failure;
import dev.screed.error.Secrets;
import dev.screed.iceberg.table.DataFileHandle;
import dev.screed.iceberg.table.DeleteFileHandle;
import dev.screed.iceberg.table.IcebergPartition;
import dev.screed.iceberg.table.IcebergSnapshots;
import dev.screed.iceberg.table.IcebergTableView;
import dev.screed.model.Group;
import dev.screed.model.LiveDelete;
import dev.screed.model.LiveFile;
import dev.screed.serde.Bytes;
import dev.screed.serde.RecordCodec;
import dev.screed.spi.Listing;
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
import java.util.stream.StreamSupport;
import org.apache.commons.lang3.EnumUtils;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileContent;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.ManifestFile;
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
import org.apache.iceberg.io.FileIO;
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

  /** Each share reads all delete manifests, which should not be most of its work by far. */
  private static final int DELETES_FOR_A_FILE = 4;

  private record Share(Listing.Span manifests, List<String> busyPartitions) {}

  private record Located(Group group, boolean accepted) {}

  private record Recent(int specId, StructLike tuple, Located located) {}

  private final Map<IcebergPartition, Located> groups = new HashMap<>();
  private final IdentityHashMap<DeleteFile, LiveDelete> deletes = new IdentityHashMap<>();
  private final Set<String> busyPartitions = new HashSet<>();
  private final Set<Integer> orphanedSpecs = new HashSet<>();
  private final IcebergTableView view;
  private final Map<Integer, PartitionSpec> specs;
  private final GroupFilter filter;
  private final long snapshotId;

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
    this.snapshotId = requireNonNull(view.state().snapshotId());
  }

  public static CloseableIterable<FileScanTask> scan(Table table, long snapshotId) {
    return scan(table, snapshotId, Expressions.alwaysTrue());
  }

  /** With residuals ignored, the filter picks files and never hides one of their deletes. */
  private static CloseableIterable<FileScanTask> scan(
      Table table, long snapshotId, Expression filter) {
    return table.newScan().useSnapshot(snapshotId).filter(filter).ignoreResiduals().planFiles();
  }

  public Listing list(long mostFiles, BiConsumer<Group, LiveFile> files) throws IOException {
    ListingNotes busy = new ListingNotes(findBusyPartitions(), Map.of());
    String name = Secrets.hide(view.table().name());
    LOG.info("{}: left out {} busy partitions", name, busyPartitions.size());
    LOG.debug("{}: the busy partitions are {}", name, busyPartitions);
    List<Listing.Span> spans = spans(mostFiles);
    if (spans.size() > 1) {
      List<String> leftOut = busyPartitions.stream().sorted().toList();
      return new Listing(
          busy.plus(ifNothingMatches()),
          spans.stream().map(span -> RecordCodec.encode(new Share(span, leftOut))).toList());
    }
    ListingNotes listed = busy.plus(list(view.table(), files));
    boolean found =
        groups.values().stream().anyMatch(Located::accepted) || !listed.ignoredFiles().isEmpty();
    return Listing.whole(found ? listed : listed.plus(ifNothingMatches()));
  }

  public ListingNotes listShare(Bytes encoded, BiConsumer<Group, LiveFile> files)
      throws IOException {
    Share share = RecordCodec.decode(Share.class, encoded);
    busyPartitions.addAll(share.busyPartitions);
    return list(new PartialSnapshot(snapshot(), share.manifests).in(view.table()), files);
  }

  private Snapshot snapshot() {
    return Optional.ofNullable(view.table().snapshot(snapshotId))
        .orElseThrow(
            () ->
                new Failure(
                    "the planned snapshot %d has expired. Run again.".formatted(snapshotId)));
  }

  private List<Listing.Span> spans(long mostFiles) {
    FileIO io = view.table().io();
    long deletes =
        snapshot().deleteManifests(io).stream().mapToLong(IcebergFileListing::weigh).sum();
    return Listing.spans(
        snapshot().dataManifests(io),
        IcebergFileListing::weigh,
        Math.max(mostFiles, deletes / DELETES_FOR_A_FILE));
  }

  /** Old writers of version 1 recorded no counts. */
  private static long weigh(ManifestFile manifest) {
    return Listing.weighManifest(
        (long) requireNonNullElse(manifest.addedFilesCount(), 0)
            + requireNonNullElse(manifest.existingFilesCount(), 0));
  }

  private ListingNotes list(Table table, BiConsumer<Group, LiveFile> files) throws IOException {
    long orphanedFiles = 0;
    try (CloseableIterable<FileScanTask> tasks =
        scan(table, snapshotId, ManifestPruning.of(table, filter.partitions()))) {
      for (FileScanTask task : tasks) {
        if (orphanedSpecs.contains(task.file().specId())) {
          orphanedFiles++;
          continue;
        }
        Located located = locate(task.file());
        if (located.accepted) {
          files.accept(located.group, describe(task));
        }
      }
    }
    return orphanedFiles == 0
        ? ListingNotes.PLAIN
        : new ListingNotes(
            List.of(
                "Files that are partitioned by a column that has since been dropped are left alone,"
                    + " because their partition cannot be written any more. An engine's own rewrite"
                    + " moves them to the current spec."),
            Map.of("partition column dropped", orphanedFiles));
  }

  private ListingNotes ifNothingMatches() throws IOException {
    if (filter.equals(GroupFilter.ALL)) {
      return ListingNotes.PLAIN;
    }
    try (CloseableIterable<FileScanTask> tasks = scan(view.table(), snapshotId)) {
      List<Group> examples =
          StreamSupport.stream(tasks.spliterator(), false)
              .limit(EXAMPLE_FILES)
              .filter(task -> !orphanedSpecs.contains(task.file().specId()))
              .map(task -> locate(task.file()).group)
              .toList();
      return new ListingNotes(List.of(), Map.of(), List.of(filter.matchesNothing(examples)));
    }
  }

  /**
   * A partition is busy if a recent snapshot, other than a compaction, changed its files, or if one
   * that has expired may have. Returns warnings.
   */
  private List<String> findBusyPartitions() throws IOException {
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
    boolean unread = false;
    for (DeleteFile delete : task.deletes()) {
      boolean byPosition = delete.content() == FileContent.POSITION_DELETES;
      String only = byPosition ? ContentFileUtil.referencedDataFileLocation(delete) : null;
      if (only == null || only.equals(file.location())) {
        unread |= byPosition && only == null;
        deletedRows += only == null ? 0 : delete.recordCount();
        applying.add(
            deletes.computeIfAbsent(
                delete, key -> DeleteFileHandle.describe(key, only == null ? 0 : 1)));
      }
    }
    long bytes = file.fileSizeInBytes();
    LiveFile live =
        new LiveFile(
            file.location(),
            format,
            bytes,
            file.recordCount(),
            0,
            bytes,
            requireNonNullElse(file.dataSequenceNumber(), 0L),
            view.expectedPath(format, !applying.isEmpty()),
            view.sizes().cuts(format, bytes, requireNonNullElse(file.splitOffsets(), List.of())),
            applying,
            DataFileHandle.of(file));
    LiveFile known =
        deletedRows == 0 ? live : live.withDeletedRows(Math.min(deletedRows, file.recordCount()));
    // A look at the table's health opens no delete file, and takes the planner's word.
    return unread && !view.settings().health() ? known.provisional() : known;
  }
}
