package dev.screed.paimon.table;

import java.time.Duration;
import java.time.Instant;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiPredicate;
import org.apache.paimon.CoreOptions;
import org.apache.paimon.Snapshot;
import org.apache.paimon.options.ConfigOption;
import org.apache.paimon.options.ConfigOptions;
import org.apache.paimon.table.source.ScanMode;

/**
 * Says which buckets of a primary-key table are due for a compaction that the table asks for every
 * so many commits, or so often. Paimon's job counts its checkpoints. A run remembers nothing, so it
 * looks back through one such period of snapshots for the buckets that have had theirs.
 *
 * @param periodHasPassed false if the table asks for none, or is younger than one period
 */
public record CompactionSchedule(boolean periodHasPassed, Set<PaimonBucket> done) {
  /** Paimon declares it in its Flink connector. */
  private static final ConfigOption<Duration> INTERVAL =
      ConfigOptions.key("changelog-producer.compaction-interval").durationType().noDefaultValue();

  private static final CompactionSchedule NOT_YET = new CompactionSchedule(false, Set.of());

  /** Whether a rewrite can fall due with no commit. */
  public static boolean goesByClock(CoreOptions options) {
    return options.toConfiguration().contains(INTERVAL) || options.recordLevelExpireTime() != null;
  }

  /** Merges into the top level, which alone produce a full-compaction changelog. */
  static CompactionSchedule ofFullMerges(PaimonTableView view) {
    CoreOptions options = view.options();
    int top = options.numLevels() - 1;
    Integer commits = options.fullCompactionDeltaCommits();
    Optional<Duration> interval = options.toConfiguration().getOptional(INTERVAL);
    if (commits != null) {
      return lookBack(view, top, (snapshot, seen) -> seen >= commits);
    } else if (interval.isPresent()) {
      long since = Instant.now().minus(interval.get()).toEpochMilli();
      return lookBack(view, top, (snapshot, seen) -> snapshot.timeMillis() <= since);
    }
    return options.changelogProducer() == CoreOptions.ChangelogProducer.FULL_COMPACTION
        ? new CompactionSchedule(true, Set.of())
        : NOT_YET;
  }

  /** Merges of level 0 under lookup-compact=gentle, before which its rows can be invisible. */
  static CompactionSchedule ofGentleLookups(PaimonTableView view) {
    int commits = view.options().lookupCompactMaxInterval();
    return lookBack(view, 0, (snapshot, seen) -> seen >= commits);
  }

  public boolean isDue(PaimonBucket bucket) {
    return periodHasPassed && !done.contains(bucket);
  }

  /** {@code endsPeriod} is asked of each snapshot, newest first, with the commits seen so far. */
  private static CompactionSchedule lookBack(
      PaimonTableView view, int leastLevel, BiPredicate<Snapshot, Integer> endsPeriod) {
    Set<PaimonBucket> done = new HashSet<>();
    int commits = 0;
    for (long id = view.snapshot().orElseThrow().id(); id >= Snapshot.FIRST_SNAPSHOT_ID; id--) {
      Snapshot snapshot = PaimonSnapshots.find(view.table().snapshotManager(), id).orElse(null);
      if (snapshot == null) {
        // The rest of the period has expired. Early is better than never.
        return new CompactionSchedule(true, done);
      }
      Snapshot.CommitKind kind = snapshot.commitKind();
      if (kind == Snapshot.CommitKind.APPEND || kind == Snapshot.CommitKind.OVERWRITE) {
        commits++;
      }
      if (endsPeriod.test(snapshot, commits)) {
        return new CompactionSchedule(true, done);
      } else if (kind == Snapshot.CommitKind.COMPACT) {
        PaimonSnapshots.scan(view.table(), snapshot, ScanMode.DELTA).readSimpleEntries().stream()
            .filter(entry -> entry.level() >= leastLevel)
            .forEach(entry -> done.add(new PaimonBucket(entry.partition(), entry.bucket())));
      }
    }
    return NOT_YET;
  }
}
