package dev.screed.iceberg.commit;

import dev.screed.error.Failure;
import dev.screed.iceberg.table.IcebergSnapshots;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.apache.commons.lang3.StringUtils;
import org.apache.iceberg.DataOperations;
import org.apache.iceberg.Snapshot;

/** Words a conflict with one snapshot: who made it, and whether a rerun can win. */
record RivalCommit(Snapshot snapshot) {
  static final String RERUN_WITHOUT_IT =
      "A rerun plans without that file, and commits unless another one is removed while it works.";

  /** What engines leave in a summary, the most telling first. */
  private static final List<String> SIGNATURES =
      List.of(
          IcebergRunHistory.RUN_ID,
          "flink.job-id",
          "spark.app.id",
          "trino_query_id",
          "engine-name");

  String removed(String file) {
    boolean compactor = DataOperations.REPLACE.equals(snapshot.operation());
    return "%s removed %s. %s"
        .formatted(
            name(),
            file,
            compactor
                ? "That is another compaction, and a rerun loses again whenever both take the same"
                    + " files. Let one of them look after this partition."
                : RERUN_WITHOUT_IT);
  }

  String tookBackDeletesOf(String file) {
    return "%s brought deleted rows of %s back, and the new files lack them. A rerun keeps those rows, and can commit."
        .formatted(name(), file);
  }

  String deletedFromUntraced(String file) {
    return "%s deleted rows of %s by position. The table had no delete files before, so the sort did not note where it put each row. A rerun will, and can commit."
        .formatted(name(), file);
  }

  String deletedFromUnreadable(String file, Exception cause) {
    return "%s deleted rows of %s, and they cannot be found in the new files: %s. The new files are kept, since another attempt may still commit them. A rerun starts from those deletes."
        .formatted(name(), file, StringUtils.stripEnd(Failure.describe(cause), "."));
  }

  String outpaces() {
    return "%s is the last of many that came while this commit was being prepared again. The new files are kept, since another attempt may still commit them. A rerun loses too, unless that writer commits less often, or withPartialProgress(true) makes Screed's commits smaller."
        .formatted(name());
  }

  private String name() {
    Map<String, String> summary = IcebergSnapshots.summaryOf(snapshot);
    String by =
        SIGNATURES.stream()
            .filter(summary::containsKey)
            .findFirst()
            .map(key -> ", " + key + "=" + summary.get(key))
            .orElse("");
    return "Snapshot %d (%s at %s%s)"
        .formatted(
            snapshot.snapshotId(),
            snapshot.operation(),
            Instant.ofEpochMilli(snapshot.timestampMillis()),
            by);
  }
}
