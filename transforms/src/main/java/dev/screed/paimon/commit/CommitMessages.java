package dev.screed.paimon.commit;

import static java.util.Objects.requireNonNull;

import dev.screed.model.ChangeSet;
import dev.screed.model.GroupTraits;
import dev.screed.model.LiveFile;
import dev.screed.paimon.mergetree.ClusterPicker;
import dev.screed.paimon.mergetree.MergePlan;
import dev.screed.paimon.mergetree.VectorMarks;
import dev.screed.paimon.postpone.RoutePlan;
import dev.screed.paimon.postpone.RoutedBucket;
import dev.screed.paimon.table.DeletionVectors;
import dev.screed.paimon.table.PaimonBucket;
import dev.screed.paimon.table.PaimonFileHandle;
import dev.screed.paimon.table.PaimonSerializers;
import dev.screed.paimon.table.PieceHandle;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.apache.paimon.data.Timestamp;
import org.apache.paimon.deletionvectors.DeletionVector;
import org.apache.paimon.deletionvectors.DeletionVectorsIndexFile;
import org.apache.paimon.index.IndexFileMeta;
import org.apache.paimon.io.CompactIncrement;
import org.apache.paimon.io.DataFileMeta;
import org.apache.paimon.io.DataIncrement;
import org.apache.paimon.table.BucketMode;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.sink.CommitMessage;
import org.apache.paimon.table.sink.CommitMessageImpl;

/** Describes a bucket's compaction to Paimon. The vectors are of the snapshot to commit on. */
record CommitMessages(FileStoreTable table, DeletionVectors vectors, ZoneId launcherZone) {
  List<CommitMessage> of(ChangeSet group) {
    PaimonBucket bucket = PaimonBucket.of(group.group());
    if (bucket.isPostponed()) {
      return ofPartition(bucket, group);
    }
    int buckets = PaimonFileHandle.of(group.inputs().get(0)).totalBuckets();
    return List.of(of(bucket, buckets, group, staying(group)));
  }

  /**
   * One message removes the postponed files, and there is one for each real bucket that changes.
   */
  private List<CommitMessage> ofPartition(PaimonBucket partition, ChangeSet group) {
    RoutePlan plan = RoutePlan.of(group.payloads().get(0));
    Map<Integer, List<LiveFile>> files = plan.byBucketWith(group.inputs());
    List<LiveFile> postponed = requireNonNull(files.get(partition.number()));
    List<CommitMessage> messages = new ArrayList<>();
    messages.add(
        of(
            partition,
            PaimonFileHandle.of(postponed.get(0)).totalBuckets(),
            new ChangeSet(group.group(), postponed, List.of(), List.of()),
            name -> false));
    for (RoutedBucket done :
        group.pieces().stream().flatMap(piece -> RoutedBucket.of(piece).stream()).toList()) {
      List<LiveFile> own = files.getOrDefault(done.number(), List.of());
      ChangeSet change =
          new ChangeSet(
              group.group(),
              own.stream().filter(done::replaces).toList(),
              List.of(),
              List.of(done.result()));
      Set<String> staying = new HashSet<>(namesOf(own));
      done.replaced().forEach(staying::remove);
      change.outputs().forEach(file -> staying.add(PaimonFileHandle.metaOf(file).fileName()));
      messages.add(
          of(partition.numbered(done.number()), plan.buckets(), change, staying::contains));
    }
    return messages;
  }

  private CommitMessage of(
      PaimonBucket bucket, int buckets, ChangeSet group, Predicate<String> stays) {
    boolean marksRows =
        group.pieces().stream().anyMatch(piece -> !PieceHandle.of(piece).marks().isEmpty());
    List<IndexFileMeta> spent =
        vectors.indexFiles(bucket).stream()
            .filter(index -> marksRows || !index.dvRanges().keySet().stream().allMatch(stays))
            .toList();
    List<IndexFileMeta> fresh =
        spent.isEmpty() && !marksRows ? List.of() : replace(spent, bucket, group, stays);
    List<DataFileMeta> before = group.inputs().stream().map(PaimonFileHandle::metaOf).toList();
    Set<String> old = namesOf(group.inputs());
    int level =
        group.group().traits().equals(GroupTraits.CLUSTERED_RUNS)
            ? ClusterPicker.levelOf(group.payloads().get(0))
            : 0;
    boolean dateMatters = table.coreOptions().partitionExpireTime() != null;
    List<DataFileMeta> after =
        group.outputs().stream()
            .map(PaimonFileHandle::metaOf)
            .map(file -> level > file.level() ? file.upgrade(level) : file)
            .map(file -> dateMatters && !old.contains(file.fileName()) ? datedNow(file) : file)
            .toList();
    List<DataFileMeta> changelog =
        group.pieces().stream()
            .flatMap(piece -> PieceHandle.of(piece).changelog().stream())
            .map(PaimonSerializers::dataFile)
            .toList();
    CompactIncrement change = new CompactIncrement(before, after, changelog, fresh, spent);
    return new CommitMessageImpl(
        bucket.partition(), bucket.number(), buckets, DataIncrement.emptyIncrement(), change);
  }

  /**
   * Paimon dates a file by the time of day where it was written, and expires partitions by that
   * date. From a worker further west than the launcher, they would expire early.
   */
  private DataFileMeta datedNow(DataFileMeta file) {
    return DataFileMeta.create(
        file.fileName(),
        file.fileSize(),
        file.rowCount(),
        file.minKey(),
        file.maxKey(),
        file.keyStats(),
        file.valueStats(),
        file.minSequenceNumber(),
        file.maxSequenceNumber(),
        file.schemaId(),
        file.level(),
        file.extraFiles(),
        Timestamp.fromLocalDateTime(LocalDateTime.now(launcherZone).truncatedTo(ChronoUnit.MILLIS)),
        file.deleteRowCount().orElse(null),
        file.embeddedIndex(),
        file.fileSource().orElse(null),
        file.valueStatsCols(),
        file.externalPath().orElse(null),
        file.firstRowId(),
        file.writeCols(),
        file.writeColsSequences());
  }

  /** Which files keep their vectors, by name. A merge knows its whole bucket. */
  private static Predicate<String> staying(ChangeSet group) {
    if (!group.group().traits().mergesByKey()) {
      return Predicate.not(namesOf(group.inputs())::contains);
    }
    MergePlan plan = MergePlan.of(group.payloads().get(0));
    Set<String> names = new HashSet<>(plan.promotions().keySet());
    names.addAll(namesOf(plan.bystanders()));
    return names::contains;
  }

  private static Set<String> namesOf(List<LiveFile> files) {
    return files.stream().map(PaimonFileHandle::nameOf).collect(Collectors.toSet());
  }

  /**
   * Moves the vectors of files that stay to new index files, with the rows that the writers have
   * marked. Of several index files for a bucket Paimon would keep only one, so this is done here,
   * once for the whole group.
   */
  private List<IndexFileMeta> replace(
      List<IndexFileMeta> spent, PaimonBucket bucket, ChangeSet group, Predicate<String> stays) {
    DeletionVectorsIndexFile index =
        table.store().newIndexFileHandler().dvIndex(bucket.partition(), bucket.number());
    Map<String, DeletionVector> kept = new HashMap<>();
    for (IndexFileMeta file : spent) {
      if (file.dvRanges().keySet().stream().anyMatch(stays)) {
        kept.putAll(index.readAllDeletionVectors(file));
      }
    }
    group.pieces().forEach(piece -> VectorMarks.addTo(kept, piece, index.bitmap64()));
    kept.keySet().removeIf(stays.negate());
    if (kept.isEmpty()) {
      return List.of();
    }
    // A real bucket has exactly one index file.
    return table.bucketMode() == BucketMode.BUCKET_UNAWARE
        ? index.writeWithRolling(kept)
        : List.of(index.writeSingleFile(kept));
  }
}
