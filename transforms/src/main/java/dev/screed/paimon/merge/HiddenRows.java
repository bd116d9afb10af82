package dev.screed.paimon.merge;

import dev.screed.columnar.rows.RowBatch;
import dev.screed.paimon.merge.engine.MergeSchema;
import dev.screed.paimon.merge.engine.RowExpiry;
import dev.screed.paimon.mergetree.VectorMarks;
import dev.screed.paimon.table.DeletionVectors;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.paimon.deletionvectors.DeletionVector;

/** Tells which rows of one file take no part in a merge: those marked deleted, and expired ones. */
final class HiddenRows {
  private final List<DeletionVector> vectors;
  private final Optional<RowExpiry> expiry;
  private final MergeSchema schema;

  /** An earlier step may have added marks. */
  HiddenRows(MergeJob job, BucketFile file, VectorMarks marks, MergeSchema schema) {
    Optional<DeletionVector> stored = DeletionVectors.read(job.created(), file.live());
    this.vectors = Stream.concat(stored.stream(), marks.of(file.name()).stream()).toList();
    this.expiry = RowExpiry.of(job.view());
    this.schema = schema;
  }

  boolean rowsExpire() {
    return expiry.isPresent();
  }

  boolean isDeleted(long position) {
    for (DeletionVector vector : vectors) {
      if (vector.isDeleted(position)) {
        return true;
      }
    }
    return false;
  }

  boolean hasExpired(RowBatch batch, int row) {
    return expiry.isPresent()
        && expiry.get().hasExpired(schema.value(batch, row, List.of(expiry.get().field())));
  }

  /** Sets just the bits of the batch's hidden rows. */
  void findIn(RowBatch batch, BitSet hidden) {
    hidden.clear();
    if (rowsExpire() || !vectors.isEmpty()) {
      for (int row = 0; row < batch.rows(); row++) {
        hidden.set(row, isDeleted(batch.position() + row) || hasExpired(batch, row));
      }
    }
  }
}
