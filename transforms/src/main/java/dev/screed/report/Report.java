package dev.screed.report;

import dev.screed.table.Distribution;
import dev.screed.table.Mode;
import dev.screed.table.Outcome;
import dev.screed.table.Reason;
import dev.screed.table.RewritePath;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What a run planned and did. docs/report.md describes the fields. Later versions add fields, so
 * read these records and do not construct them. Only their accessors are API.
 */
public record Report(
    int reportVersion,
    String screedVersion,
    String runId,
    Status status,
    boolean dryRun,
    boolean health,
    boolean stopped,
    @Nullable Mode mode,
    @Nullable String output,
    String startedAt,
    @Nullable String finishedAt,
    @Nullable Distribution distribution,
    List<ForecastRow> forecasts,
    List<String> warnings,
    Totals totals,
    List<TableRow> tables,
    List<SkippedTable> skippedTables,
    List<ShardRow> shards,
    List<GroupRow> groups) {
  /** Counts over the groups that committed. */
  public record Totals(
      long filesRemoved,
      long filesAdded,
      long bytesRead,
      long bytesWritten,
      long rowsRead,
      long rowsWritten) {}

  /**
   * A table's live data files at one moment.
   *
   * @param filesBySize at {@code i}, the files of at least 2^i bytes and fewer than twice that
   */
  public record Files(
      long files,
      long bytes,
      long avroFiles,
      long parquetFiles,
      long orcFiles,
      List<Long> filesBySize) {}

  /**
   * The estimated time of the busiest shard, of the average one, and of each, under a distribution.
   */
  public record ForecastRow(
      Distribution distribution,
      long busiestShardMicros,
      long meanShardMicros,
      List<Long> shardMicros) {}

  /** One table of the run. */
  public record TableRow(
      String table,
      @Nullable String kind,
      Status status,
      @Nullable String error,
      @Nullable String plannedSnapshotId,
      List<String> committedSnapshotIds,
      long remainingBytes,
      @Nullable Long targetFileSize,
      Map<String, Long> skipped,
      Map<String, Long> ignoredFiles,
      Files before,
      Files after,
      @Nullable Expired expired,
      List<UpkeepRow> upkeep,
      @Nullable Health healthBefore,
      @Nullable Health healthAfter,
      boolean workLeft,
      long busyMillis,
      @Nullable Watch watch) {}

  /**
   * What a pattern matched, and the run left out.
   *
   * @param reason {@code view}, {@code other-format}, {@code disabled} or {@code excluded}; or
   *     {@code unlisted}, where {@code table} is a pattern for a namespace that could not be listed
   */
  public record SkippedTable(String table, String reason) {}

  /**
   * A table's shape at one moment, beside its {@link Files}.
   *
   * @param rows in its data files, deleted ones included
   * @param sortedRuns the most that one primary-key bucket has
   * @param expirableBytes what an expiry would free, or null if the run did not look
   * @param workFiles the files that a run would rewrite
   * @param workMicros the estimated time that one writer would need for them
   */
  public record Health(
      long rows,
      long deletedRows,
      long deleteFiles,
      long sortedRuns,
      long manifests,
      long snapshots,
      @Nullable Long expirableBytes,
      long workFiles,
      long workBytes,
      long workMicros) {}

  /**
   * What a round of a repeated run tells the next about a table. Times are in epoch milliseconds.
   *
   * @param version changes whenever the table does. It is null if the next round must look anyway.
   * @param unchanged whether this round skipped the table, and repeats its last figures
   * @param seenSince when a round first saw this version
   * @param lookAt when something may fall due by the clock alone
   * @param minorAt the start of the last round that met the table's minor interval
   * @param fullAt the same for its full interval
   */
  public record Watch(
      @Nullable String version,
      boolean unchanged,
      long seenSince,
      long lookAt,
      long minorAt,
      long fullAt) {}

  /**
   * One task of a table's upkeep.
   *
   * @param task such as {@code expire-snapshots}. Later versions add tasks.
   * @param count of what the task is about, such as snapshots, partitions or manifests
   * @param files those that it removed or wrote, or in a dry run would
   * @param names of the partitions, tags, branches or consumers that it removed or made
   * @param paths of the deleted files, and of no more than 10,000
   * @param timeZone the one by which it judged what is due, if one mattered
   */
  public record UpkeepRow(
      String task,
      UpkeepOutcome outcome,
      long count,
      long files,
      long bytes,
      List<String> names,
      List<String> paths,
      @Nullable String timeZone,
      @Nullable String error) {}

  /** What {@code withExpireSnapshots} removed from a table, or in a dry run would remove. */
  public record Expired(long snapshots, long files, long bytes) {}

  /** One writer's share of the run. A dry run and an idle shard have no worker and no times. */
  public record ShardRow(
      int shard,
      long weight,
      long inputBytes,
      @Nullable String worker,
      @Nullable Long startMillis,
      @Nullable Long endMillis,
      @Nullable Long busyMillis,
      @Nullable Long cpuMillis) {}

  /**
   * What one shard rewrote of a group.
   *
   * @param declined why the fast paths left some of its files to the table's library
   */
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
      List<String> declined,
      Outcome outcome,
      @Nullable String error) {}
}
