package dev.screed.paimon.merge;

import dev.screed.columnar.parquet.write.OutputSizeForecast;
import dev.screed.memory.MemoryBudget;
import dev.screed.paimon.mergetree.LevelOptions;
import dev.screed.spi.ProgressMeter;

/**
 * Makes the writers of one step.
 *
 * @param both whether it writes data and a changelog, which then share the memory
 */
record LevelWriters(MergeJob job, MergeSchema schema, int level, Size expected, boolean both) {
  /** The rows that a step is to read, and a guess at the bytes that they come to. */
  record Size(long rows, long bytes) {}

  LevelWriter forData() {
    LevelOptions options = LevelOptions.ofData(job.view().options(), level);
    return byColumns(options, LevelFiles.Content.DATA, job.context().meter());
  }

  PickWriter forChangelog() {
    LevelOptions options = LevelOptions.ofChangelog(job.view().options(), level);
    return options.whyNotByColumns().isEmpty()
        ? byColumns(options, LevelFiles.Content.CHANGELOG, ProgressMeter.NONE)
        : new LibraryChangelog(job, schema, level);
  }

  private LevelWriter byColumns(
      LevelOptions options, LevelFiles.Content content, ProgressMeter meter) {
    return new LevelWriter(
        schema.layout(options.options()),
        job.view().policy().sizes(),
        new MemoryBudget(job.context().memory().bytes() / (both ? 2 : 1)),
        new OutputSizeForecast(expected.rows, expected.bytes, meter),
        new LevelFiles(job, schema, options.options(), level, content));
  }
}
