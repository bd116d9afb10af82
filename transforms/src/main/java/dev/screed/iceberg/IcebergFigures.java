package dev.screed.iceberg;

import static java.util.Objects.requireNonNullElse;

import dev.screed.iceberg.commit.IcebergRunHistory;
import dev.screed.iceberg.table.IcebergTableView;
import dev.screed.spi.TableFigures;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotRef;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.util.SnapshotUtil;
import org.jspecify.annotations.Nullable;

/** Measures a branch from its newest manifest list. */
final class IcebergFigures {
  private IcebergFigures() {}

  /** An equality delete counts as one deleted row, whatever it matches. */
  static TableFigures of(IcebergTableView view) {
    TableMetadata table = ((HasTableOperations) view.table()).operations().refresh();
    SnapshotRef branch = table.ref(view.state().branch());
    if (branch == null) {
      return TableFigures.NONE;
    }
    Snapshot head = table.snapshot(branch.snapshotId());
    FileIO io = view.table().io();
    List<ManifestFile> deletes = head.deleteManifests(io);
    return new TableFigures(
        liveRows(head.dataManifests(io)),
        liveRows(deletes),
        sum(deletes, ManifestFile::addedFilesCount)
            + sum(deletes, ManifestFile::existingFilesCount),
        0,
        head.allManifests(io).size(),
        sum(head.allManifests(io), ManifestFile::length),
        table.snapshots().size(),
        servedMillis(head, table));
  }

  private static long liveRows(List<ManifestFile> manifests) {
    return sum(manifests, ManifestFile::addedRowsCount)
        + sum(manifests, ManifestFile::existingRowsCount);
  }

  /** Old writers of version 1 recorded no counts. */
  private static long sum(
      List<ManifestFile> manifests, Function<ManifestFile, @Nullable Number> count) {
    return manifests.stream()
        .flatMap(one -> Stream.ofNullable(count.apply(one)))
        .mapToLong(Number::longValue)
        .sum();
  }

  private static long servedMillis(Snapshot head, TableMetadata table) {
    Snapshot oldest = head;
    for (Snapshot snapshot : SnapshotUtil.ancestorsOf(head.snapshotId(), table::snapshot)) {
      Map<String, String> summary = requireNonNullElse(snapshot.summary(), Map.of());
      if (summary.containsKey(IcebergRunHistory.RUN_ID)) {
        return snapshot.timestampMillis();
      }
      oldest = snapshot;
    }
    return oldest.parentId() == null ? 0 : oldest.timestampMillis();
  }
}
