package dev.screed.iceberg.upkeep;

import static java.util.Objects.requireNonNullElse;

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
  private static final String FLINK_CHECKPOINT = "flink.max-committed-checkpoint-id";
  private static final String CONNECT_OFFSETS = "kafka.connect.offsets";
  private static final String SPARK_QUERY = "spark.sql.streaming.queryId";

  /** {@code overrides} are this run's table options. */
  static SnapshotRetention of(TableMetadata metadata, Map<String, String> overrides, FileIO io) {
    Table table =
        new BaseTable(new StaticTableOperations(withLastingRefs(metadata, overrides), io), "");
    Set<Long> expired = new HashSet<>();
    table.expireSnapshots().apply().forEach(snapshot -> expired.add(snapshot.snapshotId()));
    Set<String> warnings = new TreeSet<>();
    for (SnapshotRef ref : metadata.refs().values()) {
      if (ref.isBranch()) {
        keepForWriters(
            SnapshotUtil.ancestorsOf(ref.snapshotId(), metadata::snapshot), expired, warnings);
      }
    }
    return new SnapshotRetention(expired, List.copyOf(warnings));
  }

  /** Iceberg would drop the tags and branches that are past their own age. */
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

  /** A writer walks back from the branch's head to its own last commit, so none between may go. */
  private static void keepForWriters(
      Iterable<Snapshot> newestFirst, Set<Long> expired, Set<String> warnings) {
    Set<String> met = new HashSet<>();
    List<Long> walked = new ArrayList<>();
    for (Snapshot snapshot : newestFirst) {
      walked.add(snapshot.snapshotId());
      for (String writer : writersOf(requireNonNullElse(snapshot.summary(), Map.of()))) {
        if (met.add(writer) && walked.stream().anyMatch(expired::contains)) {
          walked.forEach(expired::remove);
          warnings.add(
              new StreamingWriter(writer, snapshot.snapshotId(), snapshot.timestampMillis())
                  .holdsBackExpiry());
        }
      }
    }
  }

  private static List<String> writersOf(Map<String, String> summary) {
    List<String> writers = new ArrayList<>();
    if (summary.containsKey(FLINK_CHECKPOINT)) {
      String operator = summary.get("flink.operator-id");
      writers.add(
          "the Flink job "
              + summary.get("flink.job-id")
              + (operator == null ? "" : " (operator " + operator + ")"));
    }
    if (summary.containsKey(SPARK_QUERY)) {
      writers.add("the Spark streaming query " + summary.get(SPARK_QUERY));
    }
    // The key ends in the sink's control topic and consumer group.
    summary.keySet().stream()
        .filter(key -> key.startsWith(CONNECT_OFFSETS))
        .forEach(key -> writers.add("the Kafka Connect sink that records " + key));
    return writers;
  }
}
