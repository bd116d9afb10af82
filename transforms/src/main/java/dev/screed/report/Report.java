package dev.screed.report;

import dev.screed.table.DataFormat;
import dev.screed.table.Distribution;
import dev.screed.table.Outcome;
import dev.screed.table.Reason;
import dev.screed.table.RewritePath;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What a run planned and did. docs/report.md describes the fields. Later versions add fields, so
 * read these records and do not construct them.
 */
public record Report(
    int reportVersion,
    String screedVersion,
    String runId,
    Status status,
    String startedAt,
    @Nullable String finishedAt,
    @Nullable Distribution distribution,
    List<ForecastRow> forecasts,
    List<String> warnings,
    Totals totals,
    List<TableRow> tables,
    List<ShardRow> shards,
    List<GroupRow> groups) {
  public static final int VERSION = 1;

  /** A run that has not reached its tables yet, or never will. */
  public static Report empty(String runId, Status status, String startedAt, List<String> warnings) {
    String finishedAt = status == Status.RUNNING ? null : Instant.now().toString();
    return new Report(
        VERSION,
        ScreedVersion.get(),
        runId,
        status,
        startedAt,
        finishedAt,
        null,
        List.of(),
        warnings,
        Totals.NONE,
        List.of(),
        List.of(),
        List.of());
  }

  /** Counts over the groups that committed. */
  public record Totals(
      long filesRemoved,
      long filesAdded,
      long bytesRead,
      long bytesWritten,
      long rowsRead,
      long rowsWritten) {
    public static final Totals NONE = new Totals(0, 0, 0, 0, 0, 0);

    public Totals plus(Totals more) {
      return new Totals(
          filesRemoved + more.filesRemoved,
          filesAdded + more.filesAdded,
          bytesRead + more.bytesRead,
          bytesWritten + more.bytesWritten,
          rowsRead + more.rowsRead,
          rowsWritten + more.rowsWritten);
    }
  }

  /** A table's live data files at one moment. */
  public record Files(long files, long bytes, long avroFiles) {
    public static final Files NONE = new Files(0, 0, 0);

    public static Files of(DataFormat format, long bytes) {
      return new Files(1, bytes, format == DataFormat.AVRO ? 1 : 0);
    }

    public Files plus(Files more) {
      return new Files(files + more.files, bytes + more.bytes, avroFiles + more.avroFiles);
    }

    public Files minus(Files fewer) {
      return new Files(files - fewer.files, bytes - fewer.bytes, avroFiles - fewer.avroFiles);
    }
  }

  /** The estimated time of the busiest shard, and of the average one, under a distribution. */
  public record ForecastRow(
      Distribution distribution, long busiestShardMicros, long meanShardMicros) {}

  /** One table of the run. */
  public record TableRow(
      String table,
      @Nullable String kind,
      Status status,
      @Nullable String error,
      @Nullable String plannedSnapshotId,
      List<String> committedSnapshotIds,
      long remainingBytes,
      Map<String, Long> skipped,
      Map<String, Long> ignoredFiles,
      Files before,
      Files after,
      @Nullable Expired expired) {}

  /** What {@code --expireSnapshots} removed from a table, or in a dry run would remove. */
  public record Expired(long snapshots, long files, long bytes) {}

  /** One writer's share of the run. A dry run and an idle shard have no worker and no times. */
  public record ShardRow(
      int shard,
      long weight,
      long inputBytes,
      @Nullable String worker,
      @Nullable Long startMillis,
      @Nullable Long endMillis,
      @Nullable Long cpuMillis) {}

  /** One piece of a group. */
  public record GroupRow(
      String table,
      String partition,
      @Nullable Integer bucket,
      int shard,
      int inputFiles,
      long inputBytes,
      int outputFiles,
      long outputBytes,
      Reason reason,
      RewritePath rewritePath,
      Outcome outcome,
      @Nullable String error) {}
}
