package dev.screed.paimon.merge;

import dev.screed.columnar.rows.RowBatch;
import dev.screed.model.KeyShare;
import dev.screed.paimon.mergetree.KeyInterval;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.paimon.data.BinaryRow;

/**
 * Finds the keys at which a merge is cut, from a sample of its rows. The sample depends only on the
 * files and the number of writers, so all of them find the same keys without a word between them.
 */
record KeyCuts(MergeJob job, MergeInputs inputs) {
  private static final int SAMPLES_PER_WRITER = 64;
  private static final int MOST_SAMPLES = 2048;

  /** Spreads the files' first samples evenly, so that like files are sampled at unlike keys. */
  private static final double GOLDEN_RATIO = 0.6180339887498949;

  KeyInterval intervalOf(KeyShare share, int writers) throws IOException {
    List<BinaryRow> sample =
        share.isAll() ? List.of() : sample(Math.min(MOST_SAMPLES, SAMPLES_PER_WRITER * writers));
    return new KeyInterval(
        share.from() == 0 ? null : sample.get(sample.size() * share.from() / share.of()),
        share.until() == share.of() ? null : sample.get(sample.size() * share.until() / share.of()),
        job.view().keyOrder());
  }

  private List<BinaryRow> sample(int wanted) throws IOException {
    List<MergeJob.BucketFile> files =
        job.stepsThatRead().stream().flatMap(step -> step.files().stream()).map(job::file).toList();
    double stride =
        Math.max(
            1, (double) files.stream().mapToLong(file -> file.meta().rowCount()).sum() / wanted);
    List<BinaryRow> keys = new ArrayList<>(List.of(files.get(0).meta().minKey()));
    RowBatch batch = inputs.schema().newBatch();
    for (int i = 0; i < files.size(); i++) {
      long rows = files.get(i).meta().rowCount();
      double position = (0.5 + i * GOLDEN_RATIO) % 1 * stride;
      if (position >= rows) {
        continue;
      }
      try (OpenInput file = inputs.open(files.get(i), batch)) {
        for (; position < rows; position += stride) {
          file.show((long) position, batch.keyLeaves());
          keys.add(inputs.schema().key(batch.keys(), 0));
        }
      }
    }
    keys.sort(job.view().keyOrder());
    return keys;
  }
}
