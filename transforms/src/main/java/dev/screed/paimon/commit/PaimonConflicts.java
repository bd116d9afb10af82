package dev.screed.paimon.commit;

import dev.screed.error.Failure;
import dev.screed.error.FailureCauses;
import dev.screed.model.ChangeSet;
import dev.screed.model.Group;
import dev.screed.model.LiveDelete;
import dev.screed.model.LiveFile;
import dev.screed.paimon.mergetree.MergePlan;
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
      }
    }
  }

  /** What another writer did that forbids this group's commit. Appends never do. */
  Optional<String> of(ChangeSet group) {
    if (unchanged) {
      return Optional.empty();
    }
    if (vectorsSwitched) {
      return conflict("turned deletion vectors on or off");
    }
    PaimonBucket bucket = PaimonBucket.of(group.group());
    Map<String, Integer> others = new HashMap<>(levels.getOrDefault(bucket, Map.of()));
    Map<String, LiveDelete> deletes = vectors.of(bucket);
    boolean keyed = group.group().traits().mergesByKey();
    // A merge also depends on the files that it leaves alone.
    for (LiveFile file :
        keyed ? MergePlan.of(group.payloads().get(0)).with(group.inputs()) : group.inputs()) {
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
        undecided.add(group.group());
        return Optional.of(
            "The deletion vector of %s has moved during the run, and cannot be compared, so the new files are kept. Run again. %s"
                .formatted(file.location(), Failure.describe(e)));
      }
    }
    boolean compacted =
        keyed
            && others.entrySet().stream()
                .anyMatch(file -> file.getValue() > 0 || deletes.containsKey(file.getKey()));
    return compacted ? conflict("compacted this bucket") : Optional.empty();
  }

  /**
   * Whether a conflicted group's new files can go. An attempt that looked before the conflict arose
   * must fail on it too, and Paimon's commit does not look for a change of options. They may also
   * be live, if a writer built on this run's snapshot before a third one's rename replaced it.
   */
  boolean mayDiscard(ChangeSet group, List<String> created) {
    Map<String, Integer> live = levels.getOrDefault(PaimonBucket.of(group.group()), Map.of());
    return !vectorsSwitched
        && !undecided.contains(group.group())
        && created.stream().noneMatch(file -> live.containsKey(new Path(file).getName()));
  }

  private static Optional<String> conflict(String deed) {
    return Optional.of("Another writer " + deed + " during the run. Run again.");
  }
}
