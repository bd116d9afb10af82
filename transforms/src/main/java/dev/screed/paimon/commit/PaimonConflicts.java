package dev.screed.paimon.commit;

import static java.util.stream.Collectors.toSet;

import dev.screed.error.Failure;
import dev.screed.error.FailureCauses;
import dev.screed.model.ChangeSet;
import dev.screed.model.Group;
import dev.screed.model.LiveDelete;
import dev.screed.model.LiveFile;
import dev.screed.paimon.mergetree.MergePlan;
import dev.screed.paimon.postpone.RoutePlan;
import dev.screed.paimon.table.DeletionVectors;
import dev.screed.paimon.table.PaimonBucket;
import dev.screed.paimon.table.PaimonFileHandle;
import dev.screed.paimon.table.PaimonTableView;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiPredicate;
import java.util.stream.Stream;
import org.apache.paimon.CoreOptions;
import org.apache.paimon.Snapshot;
import org.apache.paimon.data.BinaryRow;
import org.apache.paimon.fs.Path;
import org.apache.paimon.io.DataFileMeta;
import org.apache.paimon.manifest.SimpleFileEntry;
import org.apache.paimon.operation.FileStoreScan;
import org.apache.paimon.table.FileStoreTable;

/**
 * Compares planned buckets with a later snapshot. Paimon's own check fails a whole commit for one
 * bucket, and does not see that a bucket's deletion vectors have changed.
 */
final class PaimonConflicts {
  private final Map<PaimonBucket, Map<String, Integer>> levels = new HashMap<>();
  private final Set<Group> undecided = new HashSet<>();
  private final Map<BinaryRow, Set<PaimonBucket>> byPartition = new HashMap<>();
  private final DeletionVectors vectors;
  private final boolean unchanged;
  private final boolean vectorsSwitched;

  PaimonConflicts(PaimonTableView view, PaimonRunHistory history, List<ChangeSet> groups) {
    Snapshot latest = history.latest();
    FileStoreTable table = view.table();
    CoreOptions now = new CoreOptions(table.schemaManager().schema(latest.schemaId()).options());
    this.vectors = history.vectors();
    this.unchanged = latest.equals(view.snapshot().orElseThrow());
    this.vectorsSwitched = now.deletionVectorsEnabled() != view.options().deletionVectorsEnabled();
    if (!unchanged) {
      Stream<PaimonBucket> buckets = groups.stream().map(group -> PaimonBucket.of(group.group()));
      List<BinaryRow> partitions = buckets.map(PaimonBucket::partition).distinct().toList();
      FileStoreScan scan = table.store().newScan().withSnapshot(latest);
      for (SimpleFileEntry entry : scan.withPartitionFilter(partitions).readSimpleEntries()) {
        PaimonBucket bucket = new PaimonBucket(entry.partition(), entry.bucket());
        levels.computeIfAbsent(bucket, key -> new HashMap<>()).put(entry.fileName(), entry.level());
        byPartition.computeIfAbsent(entry.partition(), key -> new HashSet<>()).add(bucket);
      }
    }
  }

  /** What another writer did that forbids this group's commit. */
  Optional<String> of(ChangeSet group) {
    if (unchanged) {
      return Optional.empty();
    }
    if (vectorsSwitched) {
      return conflict("turned deletion vectors on or off");
    }
    PaimonBucket bucket = PaimonBucket.of(group.group());
    if (bucket.isPostponed()) {
      return ofPartition(bucket, group);
    } else if (!group.group().traits().mergesByKey()) {
      return in(group.group(), bucket, group.inputs(), (name, level) -> false);
    }
    // A merge also depends on the files that it leaves alone.
    Set<String> marked = vectors.of(bucket).keySet();
    return in(
        group.group(),
        bucket,
        MergePlan.of(group.payloads().get(0)).with(group.inputs()),
        (name, level) -> level > 0 || marked.contains(name));
  }

  /** Any new file in a real bucket has sequence numbers that the routed rows may have too. */
  private Optional<String> ofPartition(PaimonBucket partition, ChangeSet group) {
    Map<Integer, List<LiveFile>> planned =
        RoutePlan.of(group.payloads().get(0)).byBucketWith(group.inputs());
    return Stream.concat(planned.keySet().stream().map(partition::numbered), bucketsOf(partition))
        .distinct()
        .flatMap(
            bucket ->
                in(
                    group.group(),
                    bucket,
                    planned.getOrDefault(bucket.number(), List.of()),
                    (name, level) -> !bucket.isPostponed())
                    .stream())
        .findFirst();
  }

  private Stream<PaimonBucket> bucketsOf(PaimonBucket bucket) {
    return bucket.isPostponed()
        ? byPartition.getOrDefault(bucket.partition(), Set.of()).stream()
        : Stream.of(bucket);
  }

  /** {@code harms} judges a file that the bucket has beside the planned ones, by name and level. */
  private Optional<String> in(
      Group group, PaimonBucket bucket, List<LiveFile> files, BiPredicate<String, Integer> harms) {
    Map<String, Integer> others = new HashMap<>(levels.getOrDefault(bucket, Map.of()));
    Map<String, LiveDelete> deletes = vectors.of(bucket);
    for (LiveFile file : files) {
      DataFileMeta planned = PaimonFileHandle.metaOf(file);
      if (!Objects.equals(others.remove(planned.fileName()), planned.level())) {
        return conflict("replaced or removed " + file.location());
      }
      try {
        if (!vectors.deleteTheSame(file, deletes.get(planned.fileName()))) {
          return conflict("changed the deletion vector of " + file.location());
        }
      } catch (Failure e) {
        if (FailureCauses.areTransient(e)) {
          throw e;
        }
        // The planned one may have expired, after another attempt found it unchanged.
        undecided.add(group);
        return Optional.of(
            "The deletion vector of %s has moved during the run, and cannot be compared, so the new files are kept. Run again. %s"
                .formatted(file.location(), Failure.describe(e)));
      }
    }
    return others.entrySet().stream()
        .filter(file -> harms.test(file.getKey(), file.getValue()))
        .findAny()
        .flatMap(
            file ->
                conflict(
                    file.getValue() == 0 && !deletes.containsKey(file.getKey())
                        ? "wrote to this partition's real buckets"
                        : "compacted this bucket"));
  }

  /**
   * Whether a conflicted group's new files can go. An attempt that looked before the conflict arose
   * must fail on it too, and Paimon's commit does not look for a change of options. They may also
   * be live, if a writer built on this run's snapshot before a third one's rename replaced it.
   */
  boolean mayDiscard(ChangeSet group, List<String> created) {
    Set<String> live =
        bucketsOf(PaimonBucket.of(group.group()))
            .flatMap(bucket -> levels.getOrDefault(bucket, Map.of()).keySet().stream())
            .collect(toSet());
    return !vectorsSwitched
        && !undecided.contains(group.group())
        && created.stream().noneMatch(file -> live.contains(new Path(file).getName()));
  }

  private static Optional<String> conflict(String deed) {
    return Optional.of("Another writer " + deed + " during the run. Run again.");
  }
}
