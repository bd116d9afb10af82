package dev.screed.config;

import dev.screed.table.Refusal;
import java.time.Duration;

/** The upkeep's settings that do not go together. */
public final class UpkeepRules {
  private static final Duration SAFE_ORPHAN_AGE = Duration.ofDays(1);

  private UpkeepRules() {}

  public static void check(Settings settings) {
    Duration age = settings.orphanAge();
    boolean removesOrphans = settings.maintain() || settings.removeOrphans();
    if (age != null && !removesOrphans) {
      throw new Refusal(
          "withOrphanAge() has no effect alone. Add withRemoveOrphans(true) or"
              + " withMaintain(true).");
    } else if (age != null && age.compareTo(SAFE_ORPHAN_AGE) < 0 && !settings.noOtherWriters()) {
      throw new Refusal(
          "withOrphanAge() is less than a day, so files that a job has written and not yet"
              + " committed could be deleted. Give a day or more. If nothing else writes to the"
              + " table, add withNoOtherWriters(true).");
    } else if (settings.writerIdleTime() != null
        && !removesOrphans
        && !settings.expireSnapshots()) {
      throw new Refusal(
          "withWriterIdleTime() has no effect alone. Add withMaintain(true),"
              + " withExpireSnapshots(true) or withRemoveOrphans(true).");
    } else if (!settings.rewritesData()
        && (settings.rewriteAll() || settings.output() != null || settings.ordering().isGiven())) {
      throw new Refusal(
          "withMode(none) rewrites no data, so it does not go with withRewriteAll(true),"
              + " withOutput(), withSortBy() or withZOrderBy(). Leave out one or the other.");
    }
  }
}
