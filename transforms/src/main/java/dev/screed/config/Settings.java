package dev.screed.config;

import static java.util.Objects.requireNonNullElse;

import com.google.auto.value.AutoValue;
import dev.screed.table.DataFormat;
import dev.screed.table.Distribution;
import dev.screed.table.Mode;
import java.io.Serializable;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** What a run was asked to do. A null means that the table's own setting, or the default, holds. */
@AutoValue
public abstract class Settings implements Serializable {
  private static final long serialVersionUID = 1L;

  private static final Duration USUAL_ORPHAN_AGE = Duration.ofDays(3);

  Settings() {}

  public static Builder builder() {
    return new AutoValue_Settings.Builder()
        .runId("")
        .health(false)
        .manyTables(false)
        .matchedByPattern(false)
        .minorDue(false)
        .tasksLeftOut(List.of())
        .rewriteAll(false)
        .deleteFileThreshold(12)
        .fastPaths(true)
        .verify(false)
        .noOtherWriters(false)
        .dryRun(false)
        .tableOptions(Map.of())
        .filter(GroupFilter.ALL)
        .inPlace(false)
        .ordering(RequestedOrder.DECLARED)
        .expireSnapshots(false)
        .maintain(false)
        .removeOrphans(false)
        .rewriteManifests(false)
        .startedAt(Instant.EPOCH)
        .timeZone(ZoneOffset.UTC);
  }

  /** Names the run in reports and commits. A runner's retries keep it. */
  public abstract String runId();

  /** By the launcher's clock. Ages are counted back from it. */
  public abstract Instant startedAt();

  /** The launcher's, which holds on every worker. */
  public abstract ZoneId timeZone();

  public abstract @Nullable Mode askedMode();

  public Mode mode() {
    return requireNonNullElse(askedMode(), Mode.FULL);
  }

  public abstract @Nullable Distribution distribution();

  public abstract boolean rewriteAll();

  public abstract @Nullable Boolean rewriteAllAvro();

  public abstract int deleteFileThreshold();

  public abstract @Nullable DataFormat outputFormat();

  public abstract @Nullable String compression();

  public abstract @Nullable Long targetFileSize();

  public abstract boolean fastPaths();

  public abstract boolean verify();

  public abstract boolean noOtherWriters();

  public abstract boolean dryRun();

  public abstract @Nullable String branch();

  /** Table properties for this run only, in the table format's own keys. */
  public abstract Map<String, String> tableOptions();

  public abstract @Nullable String spillDir();

  public abstract GroupFilter filter();

  public abstract @Nullable Long maxRewriteBytes();

  /** Where a directory's compacted copy goes. */
  public abstract @Nullable String output();

  /** Whether a directory's files are replaced where they are. */
  public abstract boolean inPlace();

  public abstract RequestedOrder ordering();

  /** Whether the format's own expiry runs after the commit. */
  public abstract boolean expireSnapshots();

  /** Whether all the upkeep that a table has runs, whatever the single switches say. */
  public abstract boolean maintain();

  public abstract boolean removeOrphans();

  public abstract @Nullable Duration orphanAge();

  public abstract boolean rewriteManifests();

  /** A streaming writer that has been quiet for this long counts as gone. Null for never. */
  public abstract @Nullable Duration writerIdleTime();

  /** Whether the run only measures the tables, from their metadata. It is a dry run too. */
  public abstract boolean health();

  public abstract @Nullable Duration maxDuration();

  /** Whether the run names several tables, or a pattern. */
  public abstract boolean manyTables();

  // The rest differ from table to table.

  /** Whether the table came by a pattern, and not by its name. */
  public abstract boolean matchedByPattern();

  /** Null unless the run is repeated. */
  public abstract @Nullable Round round();

  /** Whether two fragments are enough for a minor compaction, because its interval is over. */
  public abstract boolean minorDue();

  /** The labels of the upkeep tasks that {@link #maintain} does not ask for. */
  public abstract List<String> tasksLeftOut();

  public abstract Builder toBuilder();

  /** These settings for a run that starts now, and here. */
  public Settings startingNow() {
    return toBuilder()
        .runId(UUID.randomUUID().toString())
        .startedAt(Instant.now())
        .timeZone(ZoneId.systemDefault())
        .build();
  }

  public boolean rewritesData() {
    return mode() != Mode.NONE;
  }

  /** False for a run that only plans, or only removes orphans. */
  public boolean mayCommit() {
    return !dryRun() && (rewritesData() || maintain() || expireSnapshots() || rewriteManifests());
  }

  /** Only files that were last changed before this may be taken for orphans. */
  public Instant orphanCutoff() {
    return startedAt().minus(requireNonNullElse(orphanAge(), USUAL_ORPHAN_AGE));
  }

  /** Builds {@link Settings}. */
  @AutoValue.Builder
  public abstract static class Builder {
    public abstract Builder runId(String value);

    abstract Builder askedMode(@Nullable Mode value);

    public Builder mode(Mode value) {
      return askedMode(value);
    }

    public abstract Builder distribution(@Nullable Distribution value);

    public abstract Builder rewriteAll(boolean value);

    public abstract Builder rewriteAllAvro(@Nullable Boolean value);

    public abstract Builder deleteFileThreshold(int value);

    public abstract Builder outputFormat(@Nullable DataFormat value);

    public abstract Builder compression(@Nullable String value);

    public abstract Builder targetFileSize(@Nullable Long value);

    public abstract Builder fastPaths(boolean value);

    public abstract Builder verify(boolean value);

    public abstract Builder noOtherWriters(boolean value);

    public abstract Builder dryRun(boolean value);

    public abstract Builder branch(@Nullable String value);

    public abstract Builder tableOptions(Map<String, String> value);

    public abstract Builder spillDir(@Nullable String value);

    public abstract Builder filter(GroupFilter value);

    public abstract Builder maxRewriteBytes(@Nullable Long value);

    public abstract Builder output(@Nullable String value);

    public abstract Builder inPlace(boolean value);

    public abstract Builder ordering(RequestedOrder value);

    public abstract Builder expireSnapshots(boolean value);

    public abstract Builder maintain(boolean value);

    public abstract Builder removeOrphans(boolean value);

    public abstract Builder orphanAge(@Nullable Duration value);

    public abstract Builder rewriteManifests(boolean value);

    public abstract Builder writerIdleTime(@Nullable Duration value);

    abstract Builder startedAt(Instant value);

    public abstract Builder timeZone(ZoneId value);

    public abstract Builder health(boolean value);

    public abstract Builder maxDuration(@Nullable Duration value);

    public abstract Builder manyTables(boolean value);

    public abstract Builder matchedByPattern(boolean value);

    public abstract Builder round(@Nullable Round value);

    public abstract Builder minorDue(boolean value);

    public abstract Builder tasksLeftOut(List<String> value);

    public abstract Settings build();
  }
}
