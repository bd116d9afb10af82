package dev.screed.iceberg.upkeep;

import static java.util.Objects.requireNonNullElse;

import dev.screed.error.Failure;
import dev.screed.error.FailureCauses;
import dev.screed.iceberg.commit.AssignedRowIds;
import dev.screed.iceberg.commit.IcebergRunHistory;
import dev.screed.iceberg.table.IcebergSnapshots;
import dev.screed.spi.UpkeepResult;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.BlobMetadata;
import org.apache.iceberg.GenericStatisticsFile;
import org.apache.iceberg.PartitionStatisticsFile;
import org.apache.iceberg.PartitionStatsHandler;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.StatisticsFile;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.puffin.StandardBlobTypes;
import org.apache.iceberg.util.SnapshotUtil;

/**
 * Gives Screed's newest snapshot the statistics that the table had, since engines find them by
 * snapshot id and expiry deletes them with their snapshot. That snapshot may be of an earlier run,
 * which was killed before this step. A run that maintains the table also counts the partitions of
 * other writers' commits.
 */
final class CarriedStatistics {
  private static final Set<String> STAMPS =
      Set.of(
          IcebergRunHistory.RUN_ID,
          DanglingDeletes.STAMP,
          AssignedRowIds.STAMP,
          ManifestRewrite.STAMP);

  private final List<String> warnings = new ArrayList<>();
  private final UpkeepTable upkeep;
  private final BaseTable table;
  private int carried;

  CarriedStatistics(UpkeepTable upkeep) {
    this.upkeep = upkeep;
    this.table = upkeep.table();
  }

  UpkeepResult carry() throws IOException {
    Snapshot head = table.snapshot(upkeep.view().state().branch());
    if (head == null
        || (table.statisticsFiles().isEmpty() && table.partitionStatisticsFiles().isEmpty())) {
      return UpkeepResult.of(0, 0, warnings);
    }
    List<Snapshot> newestFirst = new ArrayList<>();
    SnapshotUtil.ancestorsOf(head.snapshotId(), table::snapshot).forEach(newestFirst::add);
    List<Snapshot> fromOwn =
        newestFirst.stream().dropWhile(one -> stampsOf(one).findAny().isEmpty()).toList();
    if (!fromOwn.isEmpty()) {
      carryDistinctCounts(fromOwn);
    }
    List<Snapshot> toCount = upkeep.settings().maintain() ? newestFirst : fromOwn;
    if (!toCount.isEmpty()) {
      recountPartitions(toCount);
    }
    return UpkeepResult.of(carried, 0, warnings);
  }

  /** They stay true for as long as no row changes. */
  private void carryDistinctCounts(List<Snapshot> newestFirst) {
    Snapshot own = newestFirst.get(0);
    for (Snapshot snapshot : newestFirst) {
      Optional<StatisticsFile> found =
          table.statisticsFiles().stream()
              .filter(file -> file.snapshotId() == snapshot.snapshotId())
              .findFirst();
      if (found.isPresent()) {
        found.filter(file -> !snapshot.equals(own)).ifPresent(file -> share(file, own));
        return;
      }
      if (!IcebergSnapshots.keepsRows(snapshot) && stampsOf(snapshot).findAny().isEmpty()) {
        return;
      }
    }
  }

  /** The file is shared: expiry deletes one only when no snapshot names it any more. */
  private void share(StatisticsFile file, Snapshot own) {
    List<BlobMetadata> kept = new ArrayList<>();
    Set<String> unknown = new LinkedHashSet<>();
    for (BlobMetadata blob : file.blobMetadata()) {
      if (blob.type().equals(StandardBlobTypes.APACHE_DATASKETCHES_THETA_V1)) {
        kept.add(blob);
      } else {
        unknown.add(blob.type());
      }
    }
    if (!unknown.isEmpty()) {
      warn(
          own,
          "Statistics of the types %s stay with the old snapshot, because they may describe its files. Compute them again with the engine that wrote them."
              .formatted(unknown));
    }
    if (!kept.isEmpty()) {
      long footer = file.fileFooterSizeInBytes();
      StatisticsFile shared =
          new GenericStatisticsFile(
              own.snapshotId(), file.path(), file.fileSizeInBytes(), footer, kept);
      commit(own, file.snapshotId(), metadata -> metadata.setStatistics(shared));
    }
  }

  /** They count files, so they are computed again. */
  private void recountPartitions(List<Snapshot> newestFirst) throws IOException {
    Snapshot own = newestFirst.get(0);
    Set<Long> counted = new HashSet<>();
    table.partitionStatisticsFiles().forEach(file -> counted.add(file.snapshotId()));
    if (counted.contains(own.snapshotId())
        || newestFirst.stream().map(Snapshot::snapshotId).noneMatch(counted::contains)) {
      return;
    }

    PartitionStatisticsFile file;
    try {
      file = PartitionStatsHandler.computeAndWriteStatsFile(table, own.snapshotId());
    } catch (RuntimeException e) {
      if (FailureCauses.areTransient(e)) {
        throw e;
      }
      // Iceberg cannot write them as ORC, for one.
      warn(
          own,
          "Partition statistics could not be computed for the new snapshot (%s). Compute them with an engine's compute_partition_stats."
              .formatted(Failure.describe(e)));
      return;
    }
    if (file != null) {
      commit(own, own.snapshotId(), metadata -> metadata.setPartitionStatistics(file));
    }
  }

  /** Nothing is set if a snapshot has expired meanwhile, since the file may have gone with it. */
  private void commit(Snapshot own, long sourceId, UnaryOperator<TableMetadata.Builder> change) {
    TableOperations operations = table.operations();
    upkeep.onNewest(
        base -> {
          if (base.snapshot(own.snapshotId()) != null && base.snapshot(sourceId) != null) {
            operations.commit(base, change.apply(TableMetadata.buildFrom(base)).build());
            carried++;
          }
          return base;
        });
  }

  /** Later runs meet the same, and should not repeat it. */
  private void warn(Snapshot own, String warning) {
    if (stampsOf(own).findAny().isEmpty()
        || stampsOf(own).anyMatch(upkeep.settings().runId()::equals)) {
      warnings.add(warning);
    }
  }

  /** The id of the run that made the snapshot, if Screed did. */
  private static Stream<String> stampsOf(Snapshot snapshot) {
    Map<String, String> summary = requireNonNullElse(snapshot.summary(), Map.of());
    return STAMPS.stream().flatMap(key -> Stream.ofNullable(summary.get(key)));
  }
}
