package dev.screed.paimon.merge;

import dev.screed.paimon.mergetree.MergePlan;
import org.apache.paimon.CoreOptions;

/** What a step does with each key beside merging its rows. Paimon has a wrapper for each. */
enum KeyRule {
  PLAIN,
  /** A changelog compares the result with the top level's row. */
  FULL_CHANGELOG,
  /** New rows meet the key's older one, for a changelog, a deletion vector or the first row. */
  LOOKUP;

  static KeyRule of(MergeJob job, MergePlan.Step step) {
    CoreOptions options = job.view().options();
    if (options.changelogProducer() == CoreOptions.ChangelogProducer.FULL_COMPACTION) {
      return step.level() == job.topLevel() ? FULL_CHANGELOG : PLAIN;
    }
    boolean takesLevelZero =
        step.files().stream().anyMatch(name -> job.file(name).meta().level() == 0);
    return options.needLookup() && takesLevelZero ? LOOKUP : PLAIN;
  }

  boolean writesChangelog(CoreOptions options) {
    return this == FULL_CHANGELOG || (this == LOOKUP && options.lookupStrategy().produceChangelog);
  }
}
