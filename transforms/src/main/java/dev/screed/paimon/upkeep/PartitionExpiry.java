package dev.screed.paimon.upkeep;

import static dev.screed.spi.UpkeepTask.Job.EXPIRE_PARTITIONS;
import static java.util.Objects.requireNonNull;

import dev.screed.config.PartitionPattern;
import dev.screed.error.Failure;
import dev.screed.error.FailureCauses;
import dev.screed.error.Secrets;
import dev.screed.paimon.table.PaimonSnapshots;
import dev.screed.paimon.table.PartitionNames;
import dev.screed.paimon.table.UnsupportedTables;
import dev.screed.paimon.table.WatchedCommits;
import dev.screed.spi.UpkeepResult;
import java.io.IOException;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.LongStream;
import org.apache.paimon.CoreOptions;
import org.apache.paimon.Snapshot;
import org.apache.paimon.catalog.Catalog;
import org.apache.paimon.data.BinaryRow;
import org.apache.paimon.manifest.ManifestCommittable;
import org.apache.paimon.manifest.PartitionEntry;
import org.apache.paimon.operation.FileStoreCommit;
import org.apache.paimon.partition.PartitionExpireStrategy;
import org.apache.paimon.partition.PartitionUpdateTimeExpireStrategy;
import org.apache.paimon.partition.PartitionValuesTimeExpireStrategy;
import org.apache.paimon.table.CatalogEnvironment;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.PartitionModification;
import org.apache.paimon.table.sink.BatchWriteBuilder;
import org.apache.paimon.table.source.ScanMode;
import org.apache.paimon.types.DataType;
import org.apache.paimon.types.DataTypeFamily;
import org.apache.paimon.utils.IOUtils;
import org.apache.paimon.utils.RetryWaiter;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Drops the partitions that are past {@code partition.expiration-time}, which removes live rows.
 * The table's own strategy picks them, by the launcher's clock.
 */
final class PartitionExpiry {
  private static final Logger LOG = LoggerFactory.getLogger(PartitionExpiry.class);

  private final Set<BinaryRow> dropped = new HashSet<>();
  private final List<Snapshot> commits = new ArrayList<>();
  private final List<String> warnings = new ArrayList<>();
  private final UpkeptTable upkept;
  private final FileStoreTable table;
  private final CoreOptions options;
  private final PartitionNames names;
  private final PartitionExpireStrategy strategy;

  PartitionExpiry(UpkeptTable upkept) {
    this.upkept = upkept;
    this.table = upkept.table();
    this.options = upkept.options();
    this.names = new PartitionNames(table);
    CatalogEnvironment catalog = upkept.view().table().catalogEnvironment();
    this.strategy =
        PartitionExpireStrategy.createPartitionExpireStrategy(
            options,
            table.schema().logicalPartitionType(),
            catalog.catalogLoader(),
            catalog.identifier());
  }

  UpkeepResult run() throws IOException {
    if (options.partitionedTableInMetastore() && upkept.isByPath()) {
      return UpkeepResult.skipped(
          "No partitions were expired: the metastore must learn of it"
              + " (metastore.partitioned-table). Give TableRef.inCatalog(FILE, db.name).");
    }
    recallCommits();
    // Null unless the catalog keeps a list of partitions, as Hive's does.
    PartitionModification metastore =
        options.partitionedTableInMetastore()
            ? upkept.view().table().catalogEnvironment().partitionModification()
            : null;
    try {
      dropAll(metastore);
      return result();
    } catch (IOException | RuntimeException e) {
      recallCommits();
      if (dropped.isEmpty() || FailureCauses.areTransient(e)) {
        throw e;
      }
      // The rows that are gone must be named even so.
      return result().failing(Failure.describe(e));
    } finally {
      IOUtils.closeQuietly(metastore);
    }
  }

  private UpkeepResult result() {
    return UpkeepResult.NOTHING
        .naming(dropped.stream().map(this::nameOf).toList())
        .judgedIn(upkept.settings().timeZone())
        .afterCommits(UpkeptTable.idsOf(commits))
        .warning(warnings);
  }

  /** An attempt that failed may have committed. */
  private void recallCommits() {
    for (Snapshot own : upkept.commitsOf(EXPIRE_PARTITIONS)) {
      commits.add(own);
      dropped.addAll(partitionsChangedBy(own));
    }
  }

  /**
   * Paimon's writers come back every hour for 100 more, so that default only divides the work. A
   * limit that the table states is how its procedures cap one call, and it caps one run.
   */
  private void dropAll(@Nullable PartitionModification metastore) throws IOException {
    int round = options.partitionExpireMaxNum();
    int most =
        options.toConfiguration().contains(CoreOptions.PARTITION_EXPIRATION_MAX_NUM)
            ? round
            : Integer.MAX_VALUE;
    int batch = options.partitionExpireBatchSize() > 0 ? options.partitionExpireBatchSize() : round;
    RetryWaiter waiter =
        new RetryWaiter(options.commitMinRetryWait(), options.commitMaxRetryWait());
    for (int lost = 0; lost <= options.commitMaxRetries(); ) {
      Snapshot base = table.snapshotManager().latestSnapshot();
      List<BinaryRow> due = base == null ? List.of() : dueIn(base);
      if (base == null || due.isEmpty()) {
        return;
      } else if (dropped.size() >= most) {
        warnings.add(
            "Expired partitions are left for later runs, %d of them, because partition.expiration-max-num is %d. Raise it, or run again."
                .formatted(due.size(), most));
        return;
      }
      List<BinaryRow> next = due.stream().limit(Math.min(batch, most - dropped.size())).toList();
      if (metastore == null ? drop(next, base) : dropThrough(metastore, next, base)) {
        dropped.addAll(next);
        next.forEach(this::log);
      } else {
        waiter.retryWait(lost++);
      }
    }
    throw new Failure(
        "other writers committed first at every try (commit.max-retries). Run again.");
  }

  /** In Paimon's order, by their values as text. */
  private List<BinaryRow> dueIn(Snapshot base) {
    LocalDateTime cutoff = upkept.startOfRun().minus(requireNonNull(options.partitionExpireTime()));
    return strategy
        .selectExpiredPartitions(table.store().newScan().withSnapshot(base), cutoff)
        .stream()
        .filter(entry -> !dropped.contains(entry.partition()))
        .filter(
            entry ->
                !(strategy instanceof PartitionUpdateTimeExpireStrategy)
                    || writtenAt(entry).isBefore(cutoff))
        .map(PartitionEntry::partition)
        .sorted(Comparator.comparing(partition -> String.join(",", valuesOf(partition))))
        .toList();
  }

  /**
   * The time of day that the writer recorded. Paimon compares it by way of the worker's zone, where
   * the cutoff may fall in the hour that summer time skips.
   */
  private static LocalDateTime writtenAt(PartitionEntry entry) {
    return LocalDateTime.ofInstant(
        Instant.ofEpochMilli(entry.lastFileCreationTime()), ZoneId.systemDefault());
  }

  /** False if another writer came first, after which the partitions must be picked again. */
  private boolean drop(List<BinaryRow> partitions, Snapshot base) throws IOException {
    UnsupportedTables.checkListsAreWhole(table, base);
    WatchedCommits catalog =
        new WatchedCommits(table.catalogEnvironment(), id -> areStillDue(partitions, base, id));
    FileStoreTable target =
        upkept.committing(
            Map.of(
                CoreOptions.DYNAMIC_PARTITION_OVERWRITE.key(), "false",
                CoreOptions.COMMIT_MAX_RETRIES.key(), "0"),
            catalog);
    String user = upkept.commitUser(EXPIRE_PARTITIONS);
    try (FileStoreCommit commit = target.store().newCommit(user, target)) {
      commit.overwriteStaticPartitions(
          partitions, new ManifestCommittable(BatchWriteBuilder.COMMIT_IDENTIFIER));
    } catch (RuntimeException e) {
      if (!catalog.wasOvertaken()) {
        throw e;
      }
      // A store can report a rename as lost that it has made.
      recallCommits();
      return false;
    }
    upkept
        .snapshotsAfter(base.id())
        .filter(one -> one.commitUser().equals(user))
        .forEach(commits::add);
    return true;
  }

  /** Paimon would drop the rows that have just made a partition young again. */
  private boolean areStillDue(List<BinaryRow> partitions, Snapshot base, long nextId) {
    if (strategy instanceof PartitionValuesTimeExpireStrategy) {
      return true;
    }
    return LongStream.range(base.id() + 1, nextId)
        .mapToObj(id -> PaimonSnapshots.find(table.snapshotManager(), id))
        .allMatch(
            since ->
                since.isPresent()
                    && Collections.disjoint(partitionsChangedBy(since.get()), partitions));
  }

  /**
   * Such a catalog commits the drop itself, under a name of its own. As in Paimon, it is then told
   * to drop the partitions' done markers, which makes a second snapshot.
   */
  private boolean dropThrough(
      PartitionModification metastore, List<BinaryRow> partitions, Snapshot base)
      throws IOException {
    List<DataType> keys = table.schema().logicalPartitionType().getFieldTypes();
    // Paimon cannot read a marker's name as a value of any other type.
    boolean markers = keys.get(keys.size() - 1).is(DataTypeFamily.CHARACTER_STRING);
    if (upkept.settings().dryRun()) {
      return drop(partitions, base)
          && (!markers || drop(partitions, table.snapshotManager().latestSnapshot()));
    }
    try {
      metastore.dropPartitions(partitions.stream().map(one -> specOf(one, "")).toList());
      dropped.addAll(partitions);
      if (markers) {
        metastore.dropPartitions(partitions.stream().map(one -> specOf(one, ".done")).toList());
      }
    } catch (Catalog.TableNotExistException e) {
      throw new Failure(upkept.view().ref().name() + " was dropped during the run.", e);
    }
    upkept
        .snapshotsAfter(base.id())
        .filter(one -> one.operation() == Snapshot.Operation.TRUNCATE)
        .forEach(commits::add);
    return true;
  }

  private Map<String, String> specOf(BinaryRow partition, String ending) {
    List<String> values = new ArrayList<>(valuesOf(partition));
    values.set(values.size() - 1, values.get(values.size() - 1) + ending);
    return strategy.toPartitionString(values.toArray());
  }

  private List<String> valuesOf(BinaryRow partition) {
    return strategy.toPartitionValue(strategy.convertPartition(partition));
  }

  private Set<BinaryRow> partitionsChangedBy(Snapshot snapshot) {
    Set<BinaryRow> partitions = new HashSet<>();
    PaimonSnapshots.scan(table, snapshot, ScanMode.DELTA)
        .readFileIterator()
        .forEachRemaining(entry -> partitions.add(entry.partition()));
    return partitions;
  }

  private String nameOf(BinaryRow partition) {
    return PartitionPattern.Field.label(names.fields(partition));
  }

  private void log(BinaryRow partition) {
    LOG.info(
        "{}: {} the partition {}",
        Secrets.hide(upkept.view().ref().name()),
        upkept.settings().dryRun() ? "would expire" : "expired",
        nameOf(partition));
  }
}
