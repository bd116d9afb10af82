package dev.screed.spi;

import dev.screed.error.Failure;
import java.util.Optional;

/** The rows of a piece before and after its rewrite. */
public record PieceChecksums(long rowsBefore, long sumBefore, long rowsAfter, long sumAfter) {
  public PieceChecksums(RowChecksum before, RowChecksum after) {
    this(before.rows(), before.sum(), after.rows(), after.sum());
  }

  public PieceChecksums plus(PieceChecksums other) {
    return new PieceChecksums(
        rowsBefore + other.rowsBefore,
        sumBefore + other.sumBefore,
        rowsAfter + other.rowsAfter,
        sumAfter + other.sumAfter);
  }

  public Optional<String> mismatch() {
    return rowsBefore == rowsAfter && sumBefore == sumAfter
        ? Optional.empty()
        : Optional.of(
            "Verification failed: the inputs read as %d rows with the checksum %016x, and the outputs as %d with %016x. The inputs stay. Check the workers' disks and memory; if it happens again, it is a fault in Screed, which withFastPaths(false) may avoid."
                .formatted(rowsBefore, sumBefore, rowsAfter, sumAfter));
  }

  public void checkEqual() {
    mismatch()
        .ifPresent(
            why -> {
              throw new Failure(why);
            });
  }
}
