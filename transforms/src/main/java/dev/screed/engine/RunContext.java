package dev.screed.engine;

import com.google.auto.value.AutoValue;
import dev.screed.config.GroupFilter;
import dev.screed.config.Settings;
import dev.screed.config.UpkeepRules;
import dev.screed.io.Stores;
import dev.screed.report.Report;
import dev.screed.table.TableRef;
import java.io.IOException;
import java.io.Serializable;
import java.time.Duration;
import java.util.List;
import java.util.function.IntUnaryOperator;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** All that the steps know before the job starts. */
@AutoValue
public abstract class RunContext implements Serializable {
  private static final long serialVersionUID = 1L;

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
        .signals(RunSignals.NONE)
        .wording(message -> message)
        .repeatsWork(true);
  }

  abstract List<TableRef> tables();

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

  public abstract Builder toBuilder();

  /** The most rounds of rewriting and committing. Each is a stage of the graph, used or not. */
  public int waves() {
    return partialProgress() ? maxCommits() : 1;
  }

  /** The id is fixed with the graph, so that a runner's retries share it. */
  public RunContext started() {
    UpkeepRules.check(settings());
    Settings own = settings().startingNow();
    Duration idle = partitionIdleTime();
    Long idleSince = idle == null ? null : own.startedAt().minus(idle).toEpochMilli();
    GroupFilter filter =
        new GroupFilter(own.filter().partitions(), own.filter().buckets(), idleSince);
    return toBuilder().settings(own.toBuilder().filter(filter).build()).build();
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

    public abstract RunContext build();
  }
}
