package dev.screed.engine;

import dev.screed.model.Piece;
import dev.screed.spi.ProgressMeter;
import java.util.function.LongConsumer;

/** Turns the rows that a writer has read into bytes of its piece, for launcher and runner. */
final class PieceMeter implements ProgressMeter {
  private static final int ROWS_BETWEEN_REPORTS = 4096;

  private final RunSignals signals;
  private final LongConsumer bytesDone;
  private final int shard;
  private final long pieceBytes;
  private final long pieceRows;
  private long rows;
  private long nextReport;
  private long reportedBytes;

  PieceMeter(RunSignals signals, Piece piece, LongConsumer bytesDone) {
    this.bytesDone = bytesDone;
    this.signals = signals;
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
      report((long) (pieceBytes * Math.min(1, (double) rows / Math.max(1, pieceRows))));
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
