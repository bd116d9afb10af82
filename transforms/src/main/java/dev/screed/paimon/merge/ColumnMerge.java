package dev.screed.paimon.merge;

import dev.screed.columnar.rows.KeySearch;
import dev.screed.columnar.rows.RowBatch;
import dev.screed.columnar.rows.RowTable;
import dev.screed.model.KeyRange;
import dev.screed.paimon.mergetree.KeyInterval;
import dev.screed.paimon.mergetree.MergePlan;
import java.io.IOException;
import org.apache.paimon.io.DataFileMeta;

/** Carries out a merge a column at a time, in memory that does not grow with the bucket. */
record ColumnMerge(MergeJob job, MergeInputs inputs, KeyInterval keys) {
  MergeOutcome run() throws IOException {
    MergeOutcome outcome = new MergeOutcome();
    RowTable table = new RowTable(inputs.schema().leaves());
    MergeEngine engine = new MergeEngine(job.view(), inputs.schema(), table);
    int engineSlots = table.slots();
    for (MergePlan.Step step : job.stepsThatRead()) {
      for (String name : step.files()) {
        outcome.spans.put(name, spanOf(job.file(name)));
      }
      try (StepMerge merge = new StepMerge(job, step, inputs, outcome)) {
        merge.run(engine, table);
      }
      table.keep(engineSlots);
    }
    outcome.declined.addAll(inputs.declined);
    return outcome;
  }

  /** A file is searched only if the range ends inside it. */
  private KeyRange.Span spanOf(MergeJob.BucketFile file) throws IOException {
    DataFileMeta meta = file.meta();
    long rows = meta.rowCount();
    if (!keys.overlaps(meta)) {
      long side = keys.startsAfter(meta.maxKey()) ? rows : 0;
      return new KeyRange.Span(side, side);
    } else if (keys.contains(meta.minKey()) && keys.contains(meta.maxKey())) {
      return new KeyRange.Span(0, rows);
    }
    MergeSchema schema = inputs.schema();
    RowBatch batch = schema.newBatch();
    try (OpenInput input = inputs.open(file, batch)) {
      KeySearch search = new KeySearch(input, batch, rows);
      long from = keys.from() == null ? 0 : search.firstNotBelow(schema.columnsOf(keys.from()), 0);
      long until =
          keys.until() == null ? rows : search.firstNotBelow(schema.columnsOf(keys.until()), 0);
      return new KeyRange.Span(from, until);
    }
  }
}
