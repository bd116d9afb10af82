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
import dev.screed.paimon.table.PaimonSnapshots;
import dev.screed.paimon.table.PaimonTableView;
import dev.screed.paimon.table.PartitionNames;
import dev.screed.serde.Bytes;
import dev.screed.serde.RecordCodec;
import dev.screed.spi.Listing;
import dev.screed.spi.ListingNotes;
import dev.screed.table.DataFormat;
import dev.screed.table.Refusal;
import java.time.Duration;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.stream.Collectors;
import org.apache.paimon.CoreOptions;
import org.apache.paimon.Snapshot;
import org.apache.paimon.data.BinaryRow;
import org.apache.paimon.io.DataFileMeta;
import org.apache.paimon.manifest.FileEntry;
import org.apache.paimon.manifest.ManifestEntry;
import org.apache.paimon.manifest.ManifestFileMeta;
import org.apache.paimon.manifest.PartitionEntry;
import org.apache.paimon.operation.FileStoreScan;
import org.apache.paimon.partition.PartitionValuesTimeExpireStrategy;
import org.apache.paimon.table.BucketMode;
import org.apache.paimon.table.source.ScanMode;
import org.apache.paimon.types.RowType;
import org.apache.paimon.utils.FileStorePathFactory;
import org.apache.paimon.utils.SerializationUtils;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Lists a snapshot from its manifests. A read scan would hide level 0 of some tables. */
public final class PaimonFileListing {
  private static final Logger LOG = LoggerFactory.getLogger(PaimonFileListing.class);

  /** Enough to show what the table's partitions look like. */
  private static final int EXAMPLE_FILES = 10_000;

  /**
   * The partitions to leave out, or to take whole, are found once, so that no bucket is ever listed
   * in part.
   */
  private record Share(
      Listing.Span manifests, List<Bytes> busy, List<Bytes> expired, List<Bytes> postponed) {}

  private final Map<PaimonBucket, BucketFiles> buckets = new HashMap<>();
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
    this.vectors = view.vectors();
    this.rivals = new CompactingWriters(view, snapshot);
    this.keepsOrder = WholeBucket.isOrdered(view);
  }

  public Listing list(long mostFiles) {
    List<Bytes> busy = encode(new BusyPartitions(view, this::partitionScan).backFrom(snapshot));
    List<Bytes> expired = encode(expiredPartitions());
    String name = Secrets.hide(view.ref().name());
    LOG.info("{}: left out {} busy and {} expired partitions", name, busy.size(), expired.size());
    List<Bytes> postponed = encode(partitionsWithPostponedFiles());
    FileStoreScan scan = fileScan();
    List<ManifestFileMeta> manifests = manifestsOf(scan);
    List<Share> shares =
        Listing.spans(manifests, one -> Listing.weighManifest(one.numAddedFiles()), mostFiles)
            .stream()
            .map(span -> new Share(span, busy, expired, postponed))
            .toList();
    if (shares.size() > 1) {
      return new Listing(ifNothingMatches(), shares.stream().map(RecordCodec::encode).toList());
    }
    ListingNotes listed = list(scan, manifests, shares.get(0));
    return Listing.whole(
        buckets.isEmpty() && listed.ignoredFiles().isEmpty() ? ifNothingMatches() : listed);
  }

  public ListingNotes listShare(Bytes share) {
    FileStoreScan scan = fileScan();
    return list(scan, manifestsOf(scan), RecordCodec.decode(Share.class, share));
  }

  private ListingNotes list(FileStoreScan scan, List<ManifestFileMeta> manifests, Share share) {
    Set<BinaryRow> busy = decode(share.busy);
    Set<BinaryRow> expired = decode(share.expired);
    Set<BinaryRow> postponed = decode(share.postponed);
    List<ManifestFileMeta> others = new ArrayList<>(manifests);
    share.manifests.of(others).clear();
    // Any manifest may take back an entry of another.
    Set<FileEntry.Identifier> removed =
        FileEntry.readDeletedEntries(
            view.table().store().manifestFileFactory().create(), others, scan.parallelism());
    long place = (long) share.manifests.from() << Integer.SIZE;
    long expiredFiles = 0;
    for (Iterator<ManifestEntry> entries = scan.readFileIterator(share.manifests.of(manifests));
        entries.hasNext(); ) {
      ManifestEntry entry = entries.next();
      if (busy.contains(entry.partition())
          || (!removed.isEmpty() && removed.contains(entry.identifier()))) {
        continue;
      }
      if (expired.contains(entry.partition())) {
        expiredFiles++;
      } else {
        PaimonBucket bucket = new PaimonBucket(entry.partition(), entry.bucket());
        buckets
            .computeIfAbsent(
                bucket, key -> new BucketFiles(key, postponed.contains(key.partition())))
            .add(entry, place++);
      }
    }
    return expiredFiles == 0
        ? ListingNotes.PLAIN
        : new ListingNotes(
            List.of(
                "The files in partitions older than partition.expiration-time were left, as"
                    + " compaction.skip-expired-partitions asks."),
            Map.of("in an expired partition", expiredFiles));
  }

  /** None under a filter on buckets, which takes only real ones. */
  private Set<BinaryRow> partitionsWithPostponedFiles() {
    Set<BinaryRow> partitions = new HashSet<>();
    if (view.postpones() && filter.buckets().isEmpty()) {
      partitionScan()
          .withSnapshot(snapshot)
          .withBucket(BucketMode.POSTPONE_BUCKET)
          .dropStats()
          .readFileIterator()
          .forEachRemaining(entry -> partitions.add(entry.partition()));
    }
    return partitions;
  }

  private FileStoreScan fileScan() {
    FileStoreScan scan = partitionScan().withSnapshot(snapshot);
    if (!filter.buckets().isEmpty()) {
      scan.withBucketFilter(filter::acceptsBucket);
    }
    // A file of a merge tree keeps its statistics when it only moves to another level.
    return view.traits().mergesByKey() ? scan : scan.dropStats();
  }

  private List<ManifestFileMeta> manifestsOf(FileStoreScan scan) {
    return scan.manifestsReader().read(snapshot, ScanMode.ALL).filteredManifests;
  }

  private static List<Bytes> encode(Set<BinaryRow> partitions) {
    return partitions.stream()
        .map(row -> Bytes.wrap(SerializationUtils.serializeBinaryRow(row)))
        .sorted()
        .toList();
  }

  private static Set<BinaryRow> decode(List<Bytes> partitions) {
    return partitions.stream()
        .map(bytes -> SerializationUtils.deserializeBinaryRow(bytes.toArray()))
        .collect(Collectors.toSet());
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

  private ListingNotes ifNothingMatches() {
    if (filter.equals(GroupFilter.ALL)) {
      return ListingNotes.PLAIN;
    }
    Set<PaimonBucket> examples = new LinkedHashSet<>();
    Iterator<ManifestEntry> entries =
        PaimonSnapshots.scan(view.table(), snapshot, ScanMode.ALL).readFileIterator();
    for (int seen = 0; seen < EXAMPLE_FILES && entries.hasNext(); seen++) {
      ManifestEntry entry = entries.next();
      examples.add(new PaimonBucket(entry.partition(), entry.bucket()));
    }
    List<Group> groups = examples.stream().map(bucket -> bucket.toGroup(view, names)).toList();
    return new ListingNotes(List.of(), Map.of(), List.of(filter.matchesNothing(groups)));
  }

  /** Describes one bucket's files. */
  private final class BucketFiles {
    private final Group group;
    private final String folder;
    private final boolean goesByPlace;
    private final Map<String, LiveDelete> deletes;

    BucketFiles(PaimonBucket bucket, boolean wholePartition) {
      if (bucket.number() < 0 && !wholePartition) {
        throw new Refusal(
            "%s has postponed files, although its option bucket is no longer -2. Set bucket=-2 again, and run Screed before you change it. Their rows will then count as newer than all others."
                .formatted(view.ref().name()));
      }
      this.group =
          (wholePartition ? bucket.numbered(BucketMode.POSTPONE_BUCKET) : bucket)
              .toGroup(view, names);
      rivals.check(bucket, group);
      String parent =
          partitionFolders.computeIfAbsent(
              bucket.partition(), row -> pathFactory.bucketPath(row, 0).getParent() + "/");
      this.folder =
          bucket.isPostponed()
              ? pathFactory.bucketPath(bucket.partition(), bucket.number()) + "/"
              : parent + FileStorePathFactory.BUCKET_PATH_PREFIX + bucket.number() + "/";
      this.goesByPlace =
          keepsOrder || bucket.isPostponed() || view.options().clusteringIncrementalEnabled();
      this.deletes = vectors.of(bucket);
    }

    /** {@code place} is the entry's among those of all manifests. */
    void add(ManifestEntry entry, long place) {
      DataFileMeta file = entry.file();
      DataFormat format = PaimonFileHandle.formatOf(file);
      LiveDelete vector = deletes.get(file.fileName());
      String location = file.externalPath().orElseGet(() -> folder + file.fileName());
      LiveFile live =
          new LiveFile(
              location,
              format,
              file.fileSize(),
              file.rowCount(),
              0,
              file.fileSize(),
              goesByPlace ? place : file.minSequenceNumber(),
              view.expectedPath(format, vector != null),
              List.of(),
              vector == null ? List.of() : List.of(vector),
              PaimonFileHandle.encode(file, location, entry.bucket(), entry.totalBuckets()));
      LiveFile known = vector == null ? live : live.withDeletedRows(vector.rows());
      boolean mayHaveStrayVectors =
          view.traits().mergesByKey() && group.bucket() != null && !deletes.isEmpty();
      sink.accept(group, keepsOrder || mayHaveStrayVectors ? known.provisional() : known);
    }
  }
}
