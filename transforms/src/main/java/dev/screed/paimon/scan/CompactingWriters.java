package dev.screed.paimon.scan;

import dev.screed.model.Group;
import dev.screed.paimon.table.PaimonBucket;
import dev.screed.paimon.table.PaimonSnapshots;
import dev.screed.paimon.table.PaimonTableView;
import dev.screed.table.Refusal;
import dev.screed.table.TableRef;
import java.time.Duration;
import java.time.Instant;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;
import org.apache.paimon.Snapshot;
import org.apache.paimon.data.BinaryRow;
import org.apache.paimon.table.sink.BatchWriteBuilder;
import org.apache.paimon.table.source.ScanMode;
import org.apache.paimon.utils.SnapshotManager;

/**
 * Keeps a run away from other compactors of a primary-key table with deletion vectors. Such a
 * writer remembers a bucket's files between its commits. If they were replaced meanwhile, it marks
 * rows in files that are gone, Paimon accepts its commit, and their keys appear twice.
 *
 * <p>Only a streaming job can be seen in time. A batch job leaves no trace before its one commit,
 * which Paimon accepts unless a file that it removes is gone or its outputs overlap others of their
 * level. It may remove only files that this run never saw, so its harm can only be found
 * afterwards.
 */
final class CompactingWriters {
  /** Longer than the time between two checkpoints of a streaming job. */
  private static final Duration RECENT = Duration.ofHours(1);

  private final Set<BinaryRow> partitions = new HashSet<>();
  private final TableRef ref;

  CompactingWriters(PaimonTableView view, Snapshot pinned) {
    this.ref = view.ref();
    if (!view.traits().mergesByKey()
        || !view.options().deletionVectorsEnabled()
        || view.settings().noOtherWriters()) {
      return;
    }
    SnapshotManager snapshots = view.table().snapshotManager();
    long since = Instant.now().minus(RECENT).toEpochMilli();
    for (Optional<Snapshot> next = Optional.of(pinned);
        next.isPresent() && next.get().timeMillis() > since;
        next = PaimonSnapshots.find(snapshots, next.get().id() - 1)) {
      Snapshot snapshot = next.get();
      if (snapshot.commitKind() == Snapshot.CommitKind.COMPACT
          && snapshot.commitIdentifier() != BatchWriteBuilder.COMMIT_IDENTIFIER) {
        PaimonSnapshots.scan(view.table(), snapshot, ScanMode.DELTA)
            .readSimpleEntries()
            .forEach(entry -> partitions.add(entry.partition()));
      }
    }
  }

  void check(PaimonBucket bucket, Group group) {
    if (partitions.contains(bucket.partition())) {
      throw new Refusal(
          "%s has deletion vectors, and a streaming job compacted %s in the last hour. If that job is still running, compacting beside it can make keys appear twice. Stop that job or restart it with write-only=true, and wait an hour. If all writers have stopped, add withNoOtherWriters(true)."
              .formatted(ref.name(), group.partition().isEmpty() ? "it" : group.partition()));
    }
  }

  /** A warning about a bucket that has a deletion vector for a file that it does not hold. */
  static String harmDoneTo(TableRef table, Group bucket) {
    String partition = bucket.partition().isEmpty() ? "" : " of " + bucket.partition();
    return "%s has deletion vectors for files that it no longer holds, in bucket %s%s and perhaps in others. That happens when two compactors work on a bucket at once, and then updated or deleted rows may have come back. Stop the other compactor. withRewriteAll(true) removes keys that appear twice; deletes must be repeated."
        .formatted(table.name(), bucket.bucket(), partition);
  }
}
