package dev.screed.iceberg.upkeep;

import dev.screed.config.Settings;
import dev.screed.spi.StreamingWriter;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotRef;
import org.apache.iceberg.StaticTableOperations;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.util.SnapshotUtil;

/**
 * The snapshots that may go from one version of a table: those that Iceberg's own expiry picks,
 * less those that a tag, a branch or a streaming writer needs.
 */
record SnapshotRetention(Set<Long> expired, List<String> warnings) {
  static SnapshotRetention of(TableMetadata metadata, Settings settings, FileIO io) {
    Table table =
        new BaseTable(
            new StaticTableOperations(withLastingRefs(metadata, settings.tableOptions()), io), "");
    Set<Long> expired = new HashSet<>();
    table.expireSnapshots().apply().forEach(snapshot -> expired.add(snapshot.snapshotId()));
    Set<String> warnings = new TreeSet<>();
    for (SnapshotRef ref : metadata.refs().values()) {
      if (ref.isBranch() && metadata.formatVersion() >= 3) {
        List<Snapshot> history = new ArrayList<>();
        SnapshotUtil.ancestorsOf(ref.snapshotId(), metadata::snapshot).forEach(history::add);
        keepWholeForUpserts(history, settings, expired, warnings);
      }
      if (ref.isBranch()) {
        keepForWriters(
            SnapshotUtil.ancestorsOf(ref.snapshotId(), metadata::snapshot),
            settings,
            expired,
            warnings);
      }
    }
    return new SnapshotRetention(expired, List.copyOf(warnings));
  }

  /** Iceberg would drop the tags and branches that are past their age, which is another task. */
  private static TableMetadata withLastingRefs(
      TableMetadata metadata, Map<String, String> overrides) {
    TableMetadata.Builder lasting = TableMetadata.buildFrom(metadata).setProperties(overrides);
    for (Map.Entry<String, SnapshotRef> ref : metadata.refs().entrySet()) {
      if (!ref.getKey().equals(SnapshotRef.MAIN_BRANCH)) {
        SnapshotRef.Builder ageless = SnapshotRef.builderFrom(ref.getValue());
        lasting.setRef(ref.getKey(), ageless.maxRefAgeMs(Long.MAX_VALUE).build());
      }
    }
    return lasting.build();
  }

  /** A history that is cut already cannot be mended, so nothing is gained by keeping it. */
  private static void keepWholeForUpserts(
      List<Snapshot> newestFirst, Settings settings, Set<Long> expired, Set<String> warnings) {
    List<Long> ids = newestFirst.stream().map(Snapshot::snapshotId).toList();
    if (newestFirst.get(ids.size() - 1).parentId() != null
        || ids.stream().noneMatch(expired::contains)) {
      return;
    }
    newestFirst.stream()
        .flatMap(snapshot -> IcebergWriters.needingWholeHistory(snapshot).stream())
        .filter(writer -> writer.mayReturn(settings))
        .findFirst()
        .ifPresent(
            writer -> {
              ids.forEach(expired::remove);
              warnings.add(
                  "No snapshot of the branch was expired, because %s upserts into it. On format version 3, the sink of Iceberg 1.12 fails for good once any snapshot has expired. If that job is gone, or has a sink without this fault, set withWriterIdleTime() to less than the time since its last commit with the old sink."
                      .formatted(writer.name()));
            });
  }

  /** A writer walks back from the branch's head to its own last commit, so none between may go. */
  private static void keepForWriters(
      Iterable<Snapshot> newestFirst, Settings settings, Set<Long> expired, Set<String> warnings) {
    Set<String> met = new HashSet<>();
    List<Long> walked = new ArrayList<>();
    for (Snapshot snapshot : newestFirst) {
      walked.add(snapshot.snapshotId());
      for (StreamingWriter writer : IcebergWriters.of(snapshot)) {
        if (met.add(writer.name())
            && writer.mayReturn(settings)
            && walked.stream().anyMatch(expired::contains)) {
          walked.forEach(expired::remove);
          warnings.add(writer.holdsBackExpiry());
        }
      }
    }
  }
}
