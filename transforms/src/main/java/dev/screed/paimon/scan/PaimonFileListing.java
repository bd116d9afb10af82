package dev.screed.paimon.scan;

import static org.apache.paimon.CoreOptions.PartitionExpireStrategy.VALUES_TIME;

import dev.screed.config.GroupFilter;
import dev.screed.error.Secrets;
import dev.screed.model.Group;
import dev.screed.model.LiveDelete;
import dev.screed.model.LiveFile;
import dev.screed.paimon.table.DeletionVectors;
import dev.screed.paimon.table.PaimonBucket;
import dev.screed.paimon.table.PaimonFileHandle;
import dev.screed.paimon.table.PaimonTableView;
import dev.screed.paimon.table.PartitionNames;
import dev.screed.paimon.table.UnsupportedTables;
import dev.screed.spi.ListingNotes;
import dev.screed.table.DataFormat;
import java.time.Duration;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.stream.Collectors;
import org.apache.paimon.CoreOptions;
import org.apache.paimon.Snapshot;
import org.apache.paimon.data.BinaryRow;
import org.apache.paimon.io.DataFileMeta;
import org.apache.paimon.manifest.ManifestEntry;
import org.apache.paimon.manifest.PartitionEntry;
import org.apache.paimon.operation.FileStoreScan;
import org.apache.paimon.partition.PartitionValuesTimeExpireStrategy;
import org.apache.paimon.types.RowType;
import org.apache.paimon.utils.FileStorePathFactory;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Lists a snapshot from its manifests. A read scan would hide level 0 of some tables. */
public final class PaimonFileListing {
  private static final Logger LOG = LoggerFactory.getLogger(PaimonFileListing.class);

  /** The low bits of an ordered file's sequence hold its place in the manifests. */
  private static final long MOST_FILES_IN_ORDER = 1 << 20;

  private final Map<PaimonBucket, BucketFiles> buckets = new LinkedHashMap<>();
  private final Map<BinaryRow, String> partitionFolders = new HashMap<>();
  private final PaimonTableView view;
  private final Snapshot snapshot;
  private final BiConsumer<Group, LiveFile> sink;
  private final GroupFilter filter;
  private final PartitionNames names;
  private final FileStorePathFactory pathFactory;
  private final DeletionVectors vectors;
  private final CompactingWriters rivals;
  private final boolean keepsOrder;

  public PaimonFileListing(
      PaimonTableView view, Snapshot snapshot, BiConsumer<Group, LiveFile> sink) {
    this.view = view;
    this.snapshot = snapshot;
    this.sink = sink;
    this.filter = view.settings().filter();
    this.names = new PartitionNames(view.table());
    this.pathFactory = view.table().store().pathFactory();
    this.vectors = new DeletionVectors(view, snapshot);
    this.rivals = new CompactingWriters(view, snapshot);
    this.keepsOrder = view.traits().keepsOrder() && view.options().bucketAppendOrdered();
  }

  public ListingNotes list() {
    Set<BinaryRow> busy = new BusyPartitions(view, this::partitionScan).backFrom(snapshot);
    Set<BinaryRow> expired = expiredPartitions();
    FileStoreScan scan = partitionScan().withSnapshot(snapshot);
    if (!filter.buckets().isEmpty()) {
      scan.withBucketFilter(filter::acceptsBucket);
    }
    // A file of a merge tree keeps its statistics when it only moves to another level.
    if (!view.traits().mergesByKey()) {
      scan.dropStats();
    }
    long expiredFiles = 0;
    for (Iterator<ManifestEntry> entries = scan.readFileIterator(); entries.hasNext(); ) {
      ManifestEntry entry = entries.next();
      if (busy.contains(entry.partition())) {
        continue;
      }
      if (expired.contains(entry.partition())) {
        expiredFiles++;
      } else {
        PaimonBucket bucket = new PaimonBucket(entry.partition(), entry.bucket());
        buckets.computeIfAbsent(bucket, BucketFiles::new).add(entry);
      }
    }
    List<Group> withStrayVectors = new ArrayList<>();
    for (BucketFiles files : buckets.values()) {
      files.release(false);
      if (!files.deletes.isEmpty()) {
        withStrayVectors.add(files.group);
      }
    }
    String name = Secrets.hide(view.ref().name());
    LOG.info("{}: left out {} busy and {} expired partitions", name, busy.size(), expired.size());
    List<String> warnings = new ArrayList<>(rivals.harmDoneTo(withStrayVectors));
    if (expiredFiles > 0) {
      warnings.add(
          "%d files in partitions older than partition.expiration-time were left, as compaction.skip-expired-partitions asks."
              .formatted(expiredFiles));
      return new ListingNotes(warnings, Map.of("in an expired partition", expiredFiles));
    } else if (buckets.isEmpty() && !filter.equals(GroupFilter.ALL)) {
      warnings.add(filter.matchesNothing(allGroups()));
    }
    return new ListingNotes(warnings, Map.of());
  }

  /** Those that the table asks to be skipped. As in Paimon, only a partition's values can tell. */
  private Set<BinaryRow> expiredPartitions() {
    CoreOptions options = view.options();
    Duration life = options.partitionExpireTime();
    boolean byValues = VALUES_TIME.toString().equals(options.partitionExpireStrategy());
    if (!options.compactionSkipExpiredPartitions() || life == null || !byValues) {
      return Set.of();
    }
    RowType type = view.table().schema().logicalPartitionType();
    FileStoreScan scan = view.table().store().newScan().withSnapshot(snapshot);
    LocalDateTime oldestKept = LocalDateTime.now(view.settings().timeZone()).minus(life);
    return new PartitionValuesTimeExpireStrategy(options, type)
        .selectExpiredPartitions(scan, oldestKept).stream()
            .map(PartitionEntry::partition)
            .collect(Collectors.toSet());
  }

  private FileStoreScan partitionScan() {
    FileStoreScan scan = view.table().store().newScan();
    return filter.partitions().isEmpty()
        ? scan
        : scan.withPartitionFilter(new PartitionFilter(view.table(), filter));
  }

  private List<Group> allGroups() {
    return view.table().store().newScan().withSnapshot(snapshot).readBucketEntries().stream()
        .map(entry -> new PaimonBucket(entry.partition(), entry.bucket()).toGroup(view, names))
        .toList();
  }

  /**
   * One bucket's files. Paimon's own compaction gives all outputs of an ordered bucket the same
   * sequence number, and then only the manifests tell their order. To see such ties, a file is held
   * until the next one comes.
   */
  private final class BucketFiles {
    private final Group group;
    private final String folder;

    /** The vectors whose files have not been listed yet. */
    private final Map<String, LiveDelete> deletes;

    private @Nullable ManifestEntry held;
    private long count;
    private double deletedShareOfTie;

    BucketFiles(PaimonBucket bucket) {
      if (bucket.number() < 0) {
        throw UnsupportedTables.refusal(
            view.ref(),
            "has files in a postpone bucket, whose rows must first be shuffled to real buckets");
      }
      this.group = bucket.toGroup(view, names);
      rivals.check(bucket, group);
      String parent =
          partitionFolders.computeIfAbsent(
              bucket.partition(), row -> pathFactory.bucketPath(row, 0).getParent() + "/");
      this.folder = parent + FileStorePathFactory.BUCKET_PATH_PREFIX + bucket.number() + "/";
      this.deletes = vectors.of(bucket);
    }

    void add(ManifestEntry entry) {
      release(held != null && held.file().minSequenceNumber() == entry.file().minSequenceNumber());
      held = entry;
      if (!keepsOrder) {
        release(false);
      }
    }

    void release(boolean tiedWithNext) {
      if (held != null) {
        sink.accept(group, describe(held.file(), held.totalBuckets(), tiedWithNext));
        held = null;
      }
    }

    private LiveFile describe(DataFileMeta file, int totalBuckets, boolean tiedWithNext) {
      DataFormat format = PaimonFileHandle.formatOf(file);
      LiveDelete vector = deletes.remove(file.fileName());
      long marked = vector == null ? 0 : vector.rows();
      double deletedShare = (double) marked / Math.max(1, file.rowCount());
      // A rewritten file goes to the end of its tie, so the files after it must be chosen with it.
      long deletedRows = Math.max(marked, (long) Math.ceil(deletedShareOfTie * file.rowCount()));
      deletedShareOfTie = tiedWithNext ? Math.max(deletedShareOfTie, deletedShare) : 0;
      long sequence = file.minSequenceNumber();
      if (keepsOrder) {
        long place = Math.min(count++, MOST_FILES_IN_ORDER - 1);
        sequence = Math.multiplyExact(sequence, MOST_FILES_IN_ORDER) + place;
      }
      String location = file.externalPath().orElseGet(() -> folder + file.fileName());
      return new LiveFile(
          location,
          format,
          file.fileSize(),
          file.rowCount(),
          deletedRows,
          Math.round(file.fileSize() * (1 - deletedShare)),
          sequence,
          view.expectedPath(format, vector != null),
          List.of(),
          vector == null ? List.of() : List.of(vector),
          PaimonFileHandle.encode(file, location, totalBuckets, tiedWithNext));
    }
  }
}
