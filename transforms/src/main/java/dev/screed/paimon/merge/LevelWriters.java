package dev.screed.paimon.merge;

import dev.screed.columnar.parquet.write.OutputSizeForecast;
import dev.screed.memory.MemoryBudget;
import dev.screed.paimon.merge.engine.MergeSchema;
import dev.screed.paimon.mergetree.LevelOptions;
import dev.screed.spi.ProgressMeter;

/**
 * Makes the writers of one step.
 *
 * @param rows how many the step is to read
 * @param bytes a guess at what those come to
 * @param memory for each writer
 */
record LevelWriters(MergeJob job, int level, long rows, long bytes, MemoryBudget memory) {
  LevelWriter forData() {
    return forData(LevelOptions.ofData(job.view().options(), level));
  }

  LevelWriter forData(LevelOptions options) {
    return byColumns(options, LevelFiles.Content.DATA, job.context().meter());
  }

  PickWriter forChangelog() {
    LevelOptions options = LevelOptions.ofChangelog(job.view().options(), level);
    return options.whyNotByColumns().isEmpty()
        ? byColumns(options, LevelFiles.Content.CHANGELOG, ProgressMeter.NONE)
        : new LibraryChangelog(job, job.workspace().schema(), level);
  }

  private LevelWriter byColumns(
      LevelOptions options, LevelFiles.Content content, ProgressMeter meter) {
    MergeSchema schema = job.workspace().schema();
    return new LevelWriter(
        schema.layout(options.options()),
        job.view().policy().sizes(),
        memory,
        new OutputSizeForecast(rows, bytes, meter),
        new LevelFiles(job, schema, options.options(), level, content));
  }
}
