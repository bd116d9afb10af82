package dev.screed.iceberg.table;

import static java.util.Objects.requireNonNullElse;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.apache.iceberg.DataOperations;
import org.apache.iceberg.RowLevelOperationMode;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotChanges;
import org.apache.iceberg.SnapshotSummary;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;

/** Questions about a branch's snapshots. */
public final class IcebergSnapshots {
  /** In the summary of a snapshot that turns equality deletes into position deletes. */
  public static final String CONVERSION = "screed.converted-deletes";

  private IcebergSnapshots() {}

  /** Whether the table has the same rows after it as before. */
  public static boolean keepsRows(Snapshot snapshot) {
    return DataOperations.REPLACE.equals(snapshot.operation())
        || summaryOf(snapshot).containsKey(CONVERSION);
  }

  /** Old writers of version 1 left none. */
  public static Map<String, String> summaryOf(Snapshot snapshot) {
    return requireNonNullElse(snapshot.summary(), Map.of());
  }

  /**
   * Those after {@code since} and up to {@code head}, oldest first, unless some have expired or
   * were rolled back.
   */
  public static Optional<List<Snapshot>> between(Table table, long since, long head) {
    Deque<Snapshot> found = new ArrayDeque<>();
    for (long id = head; id != since; ) {
      Snapshot snapshot = table.snapshot(id);
      if (snapshot == null || snapshot.parentId() == null) {
        return Optional.empty();
      }
      found.addFirst(snapshot);
      id = snapshot.parentId();
    }
    return Optional.of(List.copyOf(found));
  }

  public static SnapshotChanges changesOf(Table table, Snapshot snapshot) {
    return SnapshotChanges.builderFor(table).snapshot(snapshot).build();
  }

  /** Whether the table's writers delete rows in delete files, as far as its metadata shows. */
  public static boolean showDeleteFiles(Table table) {
    return Stream.of(
                TableProperties.DELETE_MODE,
                TableProperties.UPDATE_MODE,
                TableProperties.MERGE_MODE)
            .map(table.properties()::get)
            .anyMatch(RowLevelOperationMode.MERGE_ON_READ.modeName()::equalsIgnoreCase)
        || StreamSupport.stream(table.snapshots().spliterator(), false)
            .map(
                snapshot ->
                    summaryOf(snapshot).getOrDefault(SnapshotSummary.TOTAL_DELETE_FILES_PROP, "0"))
            .anyMatch(count -> !count.equals("0"));
  }
}
