package dev.screed.engine;

import com.google.auto.value.AutoValue;
import dev.screed.config.GroupFilter;
import dev.screed.config.Settings;
import dev.screed.config.TablePattern;
import dev.screed.config.TimeLimit;
import dev.screed.config.UpkeepRules;
import dev.screed.config.WorkBounds;
import dev.screed.error.Failure;
import dev.screed.io.Stores;
import dev.screed.journal.JournalKey;
import dev.screed.report.Report;
import dev.screed.serde.RecordCodec;
import dev.screed.table.Refusal;
import dev.screed.table.TableRef;
import java.io.IOException;
import java.io.Serializable;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.IntUnaryOperator;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** All that the steps know before the job starts. */
@AutoValue
public abstract class RunContext implements Serializable {
  private static final long serialVersionUID = 1L;

  /** Each lengthens the start, and lets large tables commit sooner. */
  private static final int WAVES_OF_TABLES = 5;

  /** Enough to keep all slots busy, though some lanes take longer. */
  private static final int LANES_FOR_A_SHARD = 8;

  /** Gives a shard its shuffle key. */
  public interface ShardKeys extends IntUnaryOperator, Serializable {}

  /** Names the slot that the calling thread runs in. */
  public interface SlotName extends Supplier<String>, Serializable {}

  /** Puts a message of the report into a front end's own words. */
  public interface Wording extends Serializable {
    String of(String message);

    default @Nullable String ofNullable(@Nullable String message) {
      return message == null ? null : of(message);
    }
  }

  /** The defaults, but for the placement. */
  public static Builder of(List<TableRef> tables) {
    return new AutoValue_RunContext.Builder()
        .tables(tables)
        .settings(Settings.builder().build())
        .shards(Runtime.getRuntime().availableProcessors())
        .jobFailure(false)
        .partialProgress(false)
        .maxCommits(10)
        .exclusions(List.of())
        .signals(RunSignals.NONE)
        .wording(message -> message)
        .bounds(WorkBounds.USUAL)
        .repeatsWork(true);
  }

  abstract List<TableRef> tables();

  /** Patterns of the tables that other patterns must leave out. */
  abstract List<String> exclusions();

  /** In a repeated run, the tables' rows of the last round, encoded and by name. */
  abstract @Nullable Map<String, byte[]> earlierRows();

  public abstract Settings settings();

  public abstract int shards();

  public abstract ShardKeys shardKeys();

  abstract SlotName slotName();

  abstract @Nullable String report();

  public abstract boolean jobFailure();

  abstract boolean partialProgress();

  abstract int maxCommits();

  abstract RunSignals signals();

  abstract Wording wording();

  abstract @Nullable Duration partitionIdleTime();

  /** Whether the runner may run a step again, even while an attempt that it gave up on goes on. */
  abstract boolean repeatsWork();

  abstract WorkBounds bounds();

  /** Null until the run has started, and in one that keeps no journal. */
  abstract @Nullable JournalKey journalKey();

  public abstract Builder toBuilder();

  boolean keepsJournal() {
    return journalKey() != null;
  }

  /** The most rounds of rewriting and committing. Each is a stage of the graph, used or not. */
  public int waves() {
    if (partialProgress()) {
      return maxCommits();
    }
    return settings().manyTables() && !settings().dryRun() ? WAVES_OF_TABLES : 1;
  }

  /** A table's shuffle key, which it shares with others, since runners charge by the key. */
  public int laneOf(int table) {
    // It differs from run to run, so that a time limit does not always leave out the same tables.
    return Math.floorMod(
        (long) table + settings().runId().hashCode(), shards() * LANES_FOR_A_SHARD);
  }

  /** By shard. */
  public int[] keysOfShards() {
    return IntStream.range(0, shards()).map(shardKeys()).toArray();
  }

  TimeLimit limit() {
    return TimeLimit.of(settings());
  }

  /** Whether the run has been stopped, or has had its time. */
  boolean mustEnd() {
    return signals().isStopped() || limit().isOver();
  }

  /** Throws once {@link #mustEnd}. */
  void checkRunning() {
    signals().checkRunning();
    if (limit().isOver()) {
      throw new Failure(Problem.CUT_SHORT);
    }
  }

  boolean isRepeated() {
    return earlierRows() != null;
  }

  Optional<Report.TableRow> earlierRow(TableRef table) {
    return Optional.ofNullable(earlierRows())
        .map(rows -> rows.get(table.name()))
        .map(row -> RecordCodec.fromArray(Report.TableRow.class, row));
  }

  /** The id is fixed with the graph, so that a runner's retries share it. */
  public RunContext started() {
    UpkeepRules.check(settings());
    boolean hasPattern = tables().stream().anyMatch(TablePattern::isGivenBy);
    if (!exclusions().isEmpty() && !hasPattern) {
      throw new Refusal(
          "withExclude() leaves tables out of a pattern such as db.*, and the run has none. A table"
              + " that is named outright is always taken.");
    }
    Settings own =
        settings().startingNow().toBuilder()
            .manyTables(hasPattern || tables().size() > 1)
            .dryRun(settings().dryRun() || settings().health())
            .build();
    Duration idle = partitionIdleTime();
    Long idleSince = idle == null ? null : own.startedAt().minus(idle).toEpochMilli();
    GroupFilter filter =
        new GroupFilter(own.filter().partitions(), own.filter().buckets(), idleSince);
    return toBuilder()
        .settings(own.toBuilder().filter(filter).build())
        .journalKey(repeatsWork() && own.rewritesData() && !own.dryRun() ? new JournalKey() : null)
        .build();
  }

  String startedAt() {
    return settings().startedAt().toString();
  }

  void publish(Report report) throws IOException {
    String location = report();
    if (location != null) {
      Stores.overwrite(location, ReportJson.write(report));
    }
  }

  @AutoValue.Builder
  public abstract static class Builder {
    abstract Builder tables(List<TableRef> value);

    public abstract Builder exclusions(List<String> value);

    public abstract Builder earlierRows(@Nullable Map<String, byte[]> value);

    public abstract Builder settings(Settings value);

    public abstract Builder shards(int value);

    public abstract Builder shardKeys(ShardKeys value);

    public abstract Builder slotName(SlotName value);

    public abstract Builder report(@Nullable String value);

    public abstract Builder jobFailure(boolean value);

    public abstract Builder partialProgress(boolean value);

    public abstract Builder maxCommits(int value);

    public abstract Builder signals(RunSignals value);

    public abstract Builder partitionIdleTime(@Nullable Duration value);

    public abstract Builder wording(Wording value);

    public abstract Builder repeatsWork(boolean value);

    public abstract Builder bounds(WorkBounds value);

    abstract Builder journalKey(@Nullable JournalKey value);

    public abstract RunContext build();
  }
}
