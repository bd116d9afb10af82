package dev.screed.iceberg.upkeep;

import static java.util.Objects.requireNonNullElse;

import dev.screed.iceberg.table.IcebergSnapshots;
import dev.screed.spi.StreamingWriter;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.BinaryOperator;
import java.util.regex.Pattern;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotSummary;

/** Recognizes streaming writers by what they record in their snapshots. */
final class IcebergWriters {
  private static final String FLINK_CHECKPOINT = "flink.max-committed-checkpoint-id";
  private static final String CONNECT_OFFSETS = "kafka.connect.offsets";
  private static final String SPARK_QUERY = "spark.sql.streaming.queryId";

  /** Up to the newest release that is known to have the fault. */
  private static final Pattern VALIDATES_FROM_THE_START = Pattern.compile("Iceberg 1\\.1[0-2]\\.");

  private IcebergWriters() {}

  /** Each writer once, with the last of these snapshots that it made. */
  static List<StreamingWriter> lastCommits(List<Snapshot> snapshots) {
    Map<String, StreamingWriter> last = new TreeMap<>();
    BinaryOperator<StreamingWriter> later =
        BinaryOperator.maxBy(Comparator.comparingLong(StreamingWriter::committedMillis));
    snapshots.forEach(snapshot -> of(snapshot).forEach(one -> last.merge(one.name(), one, later)));
    return List.copyOf(last.values());
  }

  /**
   * The Flink job that made this snapshot, if it validates each new vector against the branch's
   * whole history, and so can commit none once a snapshot has expired. An upsert writes one when a
   * key comes twice between two checkpoints.
   */
  static Optional<StreamingWriter> needingWholeHistory(Snapshot snapshot) {
    Map<String, String> summary = IcebergSnapshots.summaryOf(snapshot);
    boolean upserts =
        summary.containsKey(FLINK_CHECKPOINT)
            && summary.containsKey(SnapshotSummary.ADDED_DELETE_FILES_PROP);
    return upserts
            && VALIDATES_FROM_THE_START.matcher(summary.getOrDefault("iceberg-version", "")).find()
        ? of(snapshot).stream().findFirst()
        : Optional.empty();
  }

  static List<StreamingWriter> of(Snapshot snapshot) {
    Map<String, String> summary = requireNonNullElse(snapshot.summary(), Map.of());
    List<String> names = new ArrayList<>();
    if (summary.containsKey(FLINK_CHECKPOINT)) {
      String operator = summary.get("flink.operator-id");
      names.add(
          "the Flink job "
              + summary.get("flink.job-id")
              + (operator == null ? "" : " (operator " + operator + ")"));
    }
    if (summary.containsKey(SPARK_QUERY)) {
      names.add("the Spark streaming query " + summary.get(SPARK_QUERY));
    }
    // The key ends in the sink's control topic and consumer group.
    summary.keySet().stream()
        .filter(key -> key.startsWith(CONNECT_OFFSETS))
        .forEach(key -> names.add("the Kafka Connect sink that records " + key));
    return names.stream()
        .map(name -> new StreamingWriter(name, snapshot.snapshotId(), snapshot.timestampMillis()))
        .toList();
  }
}
