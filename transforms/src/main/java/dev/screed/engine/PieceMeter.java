package dev.screed.engine;

import dev.screed.config.TimeLimit;
import dev.screed.error.Failure;
import dev.screed.model.Piece;
import dev.screed.spi.ProgressMeter;
import java.util.function.LongConsumer;

/**
 * Turns the rows that a writer has read into bytes of its piece, for launcher and runner. It also
 * ends the piece at a stop or a time limit.
 */
final class PieceMeter implements ProgressMeter {
  private static final int ROWS_BETWEEN_REPORTS = 4096;

  /** A piece's pace is judged once it has had this much of the time limit. */
  private static final double TRIAL = 0.15;

  /**
   * It is given up only if it is clearly too slow, since its code may still be getting compiled.
   */
  private static final double BENEFIT_OF_THE_DOUBT = 1.5;

  private final long startNanos = System.nanoTime();
  private final TimeLimit limit;
  private final RunSignals signals;
  private final LongConsumer bytesDone;
  private final int shard;
  private final long pieceBytes;
  private final long pieceRows;
  private long rows;
  private long nextReport;
  private long reportedBytes;

  PieceMeter(RunContext run, Piece piece, LongConsumer bytesDone) {
    this.limit = run.limit();
    this.bytesDone = bytesDone;
    this.signals = run.signals();
    this.shard = piece.shard();
    this.pieceBytes = piece.bytes();
    this.pieceRows =
        piece
            .keys()
            .partOf(
                piece.parts().stream().mapToLong(part -> part.shareOf(part.file().rows())).sum());
  }

  @Override
  public void rowsRead(long more) {
    rows += more;
    if (rows >= nextReport) {
      nextReport = rows + Math.min(ROWS_BETWEEN_REPORTS, pieceRows / 100);
      signals.checkRunning();
      double done = Math.min(1, (double) rows / Math.max(1, pieceRows));
      checkPace(done);
      report((long) (pieceBytes * done));
    }
  }

  /** A piece that cannot end in time should leave the rest of it to others. */
  private void checkPace(double done) {
    double spent = (double) (System.nanoTime() - startNanos) / 1000;
    double left = (double) limit.microsLeftToWrite();
    if (left <= 0
        || (spent > TRIAL * (double) limit.micros()
            && spent * (1 - done) > BENEFIT_OF_THE_DOUBT * left * done)) {
      throw new Failure(Problem.CUT_SHORT);
    }
  }

  /** A piece that failed is done too. */
  void finish() {
    report(pieceBytes);
  }

  private void report(long bytes) {
    signals.advance(shard, bytes - reportedBytes);
    bytesDone.accept(bytes - reportedBytes);
    reportedBytes = bytes;
  }
}
