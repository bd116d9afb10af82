package dev.screed.spi;

import dev.screed.config.Settings;
import dev.screed.serde.Bytes;
import dev.screed.table.Labelled;
import java.io.IOException;
import java.util.List;
import java.util.Set;

/** One job of a table's upkeep, as a session offers it. */
public record UpkeepTask(Job job, Work work) {
  /** The jobs of all table kinds. A label names a row of the report. */
  public enum Job implements Labelled {
    REMOVE_DANGLING_DELETES("Housekeeping"),
    REWRITE_MANIFESTS("Rewriting manifests"),
    CARRY_STATISTICS("Housekeeping"),
    SETTLE_DEAD_RUNS("Housekeeping"),
    MARK_COPY("Housekeeping"),
    CREATE_TAGS("Creating tags"),
    EXPIRE_TAGS("Expiring tags"),
    EXPIRE_REFS("Expiring tags and branches"),
    EXPIRE_PARTITIONS("Expiring partitions"),
    EXPIRE_CONSUMERS("Expiring consumers"),
    EXPIRE_SNAPSHOTS("Expiring snapshots"),
    EXPIRE_CHANGELOGS("Expiring changelogs"),
    REMOVE_OLD_METADATA("Removing old metadata files"),
    REMOVE_ORPHANS("Removing orphans");

    private final String duty;

    Job(String duty) {
      this.duty = duty;
    }

    /** What a message calls it, at the start of a sentence. */
    public String duty() {
      return duty;
    }

    /** Whether the user asked for it. Only then does it bear on a dry run's status. */
    public boolean isAsked(Settings settings) {
      boolean maintained = settings.maintain() && !settings.tasksLeftOut().contains(label());
      if (settings.health()) {
        return this == CREATE_TAGS || this == EXPIRE_SNAPSHOTS;
      }
      return switch (this) {
        case MARK_COPY -> false;
        case CREATE_TAGS, EXPIRE_SNAPSHOTS -> maintained || settings.expireSnapshots();
        case REWRITE_MANIFESTS -> maintained || settings.rewriteManifests();
        case REMOVE_ORPHANS -> maintained || settings.removeOrphans();
        default -> maintained;
      };
    }

    /** Whether a table may keep it out of its maintenance. An expiry is not safe without some. */
    boolean mayBeLeftOut() {
      return !Set.of(
              REMOVE_DANGLING_DELETES, CARRY_STATISTICS, SETTLE_DEAD_RUNS, MARK_COPY, CREATE_TAGS)
          .contains(this);
    }

    /** Whether it runs: because it was asked for, or to finish what the run's other work began. */
    public boolean runs(Settings settings) {
      return isAsked(settings) || (!settings.health() && follows(settings));
    }

    private boolean follows(Settings settings) {
      return switch (this) {
        case REMOVE_DANGLING_DELETES, SETTLE_DEAD_RUNS, MARK_COPY -> settings.rewritesData();
        case CARRY_STATISTICS ->
            settings.rewritesData() || settings.rewriteManifests() || settings.expireSnapshots();
        default -> false;
      };
    }

    /** The jobs after whose failure this one is not safe. */
    public Set<Job> needs() {
      return switch (this) {
        // Tags and statistics are made from snapshots, and would be lost with them.
        case EXPIRE_SNAPSHOTS -> Set.of(CREATE_TAGS, CARRY_STATISTICS);
        case MARK_COPY -> Set.of(SETTLE_DEAD_RUNS, REMOVE_ORPHANS);
        default -> Set.of();
      };
    }

    /** A compaction would waste work on expired partitions, and make them look recently written. */
    public boolean precedesCompaction() {
      return this == EXPIRE_PARTITIONS;
    }
  }

  /**
   * It may be run again after a failure. In a dry run it changes nothing on the store, and all of a
   * table's tasks share one session, so that each can see what the earlier ones would have done.
   */
  public interface Work {
    UpkeepResult run() throws IOException;
  }

  /** Work that several workers can share, in place of {@link #run}. Each has its own session. */
  public interface SharedWork extends Work {
    /** Empty if there is nothing to share. */
    List<Bytes> divide() throws IOException;

    Bytes runShare(Bytes share) throws IOException;

    /** It may be called again with the same results. Those of shares that failed are left out. */
    UpkeepResult join(List<Bytes> results) throws IOException;
  }
}
