package dev.screed.rewrite;

import dev.screed.columnar.parquet.write.OutputSizeForecast;
import dev.screed.config.SizeRules;
import dev.screed.error.Failure;
import dev.screed.model.FilePart;
import dev.screed.model.NewFile;
import dev.screed.model.RewriteResult;
import dev.screed.table.RewritePath;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Gives rows to a library's writer, in evenly sized outputs: the {@code rows} path, and {@code
 * convert} to ORC. A library can misjudge an open file's size several times over, and files of the
 * wrong size would be rewritten by every later run. So each finished file corrects the estimate,
 * and if the first one is far off the piece starts again.
 */
final class RowRewrite<R> implements RowSink<R>, BatchCopy.Sink<R> {
  private static final int MOST_RESTARTS = 3;
  private static final int MOST_ROWS_BETWEEN_CHECKS = 1000;

  /** How far the estimate from row counts may stray from the library's corrected one. */
  private static final double DRIFT = 1.5;

  /** How much of the target a file may add to end with an input. */
  private static final double LEEWAY = 0.03;

  /** What the last finished file showed. */
  private record Measure(double bytesPerRow, double bytesPerEstimated) {}

  /** Gives a part's rows to an attempt, and says which path they took. */
  interface Reading<R> {
    RewritePath read(FilePart part, RowRewrite<R> attempt) throws IOException;
  }

  /** Opens an attempt's next file. */
  interface Opener<R> {
    RowFile<R> open() throws IOException;
  }

  private static final class Restart extends RuntimeException {}

  private final List<NewFile> finished = new ArrayList<>();
  private final List<RewritePath> paths = new ArrayList<>();
  private final SizeRules sizes;
  private final OutputSizeForecast forecast;
  private final Opener<R> opener;
  private final boolean mayRestart;
  private @Nullable Measure measure;
  private @Nullable RowFile<R> file;
  private long fileRows;
  private long nextCheck;
  private long largestEstimate;

  private RowRewrite(
      RewriteJob<?> job, Opener<R> opener, @Nullable Measure measure, boolean mayRestart) {
    this.sizes = job.sizes();
    this.forecast = job.newForecast();
    this.opener = opener;
    this.measure = measure;
    this.mayRestart = mayRestart;
  }

  /** The job's parts stand for what the source gives, and the outputs replace {@code inputs}. */
  static <R> RewriteResult run(
      RewriteSupport<R> kind, List<FilePart> inputs, RewriteJob<R> job, RowSource<R> source)
      throws IOException {
    Reading<R> reading =
        (part, attempt) -> {
          source.read(part, attempt);
          return RewritePath.ROWS;
        };
    return run(job, kind.created(), reading, () -> kind.newOutputs(inputs)::newRowFile);
  }

  static <B> RewriteResult run(RewriteJob<?> job, OutputTracker created, BatchCopy<B> copy)
      throws IOException {
    return run(job, created, copy::read, () -> copy.newOutputs(job.parts())::get);
  }

  /** An {@code R} may be many rows. Each attempt has an opener of its own. */
  static <R> RewriteResult run(
      RewriteJob<?> job, OutputTracker created, Reading<R> source, Supplier<Opener<R>> openers)
      throws IOException {
    int createdBefore = created.locations().size();
    Measure measure = null;
    for (int restarts = 0; ; restarts++) {
      RowRewrite<R> attempt =
          new RowRewrite<>(job, openers.get(), measure, restarts < MOST_RESTARTS);
      if (attempt.readAll(job.parts(), source)) {
        attempt.finishFile();
        return attempt.forecast.resultOf(attempt.finished).withPaths(attempt.paths, List.of());
      }
      measure = attempt.measure;
      created.deleteAfter(createdBefore);
    }
  }

  @Override
  public void keep(R row) throws IOException {
    keep(row, 1);
  }

  @Override
  public void keep(R rows, long count) throws IOException {
    if (file != null && (fileRows >= nextCheck || forecast.isAtStartOfPart()) && isFull(file)) {
      finishFile();
      NewFile first = finished.get(0);
      boolean farOff =
          first.bytes() <= sizes.undersized()
              || (first.bytes() > sizes.oversized() && first.rows() > 1);
      if (farOff && mayRestart && finished.size() == 1) {
        throw new Restart();
      }
    }
    if (file == null) {
      file = opener.open();
    }
    file.write(rows);
    fileRows += count;
    forecast.kept(count);
  }

  @Override
  public void drop() {
    drop(1);
  }

  void drop(long rows) {
    forecast.dropped(rows);
  }

  private boolean readAll(List<FilePart> parts, Reading<R> source) {
    for (FilePart part : parts) {
      try {
        forecast.startPart(part);
        paths.add(source.read(part, this));
        forecast.endPart(part);
      } catch (Restart e) {
        return false;
      } catch (IOException | RuntimeException | OutOfMemoryError | StackOverflowError e) {
        releaseFile(e);
        throw Failure.rewriting(part.file().location(), e);
      }
    }
    return true;
  }

  private boolean isFull(RowFile<R> open) {
    nextCheck = fileRows + Math.min(MOST_ROWS_BETWEEN_CHECKS, fileRows / 64 + 1);
    // The library's figure drops whenever it compresses a page.
    largestEstimate = Math.max(largestEstimate, open.estimatedBytes());
    double bytes = largestEstimate;
    if (measure != null) {
      double corrected = largestEstimate * measure.bytesPerEstimated;
      bytes =
          Math.max(corrected / DRIFT, Math.min(corrected * DRIFT, fileRows * measure.bytesPerRow));
    }
    long remaining = forecast.remainingBytes((long) bytes);
    long files = sizes.filesFor(remaining);
    return files > 1
        && bytes >= (double) remaining / files
        && !forecast.inputEndsWithin(LEEWAY * (double) sizes.target(), (long) bytes);
  }

  private void finishFile() throws IOException {
    if (file != null) {
      RowFile<R> open = file;
      file = null;
      NewFile done = open.finish();
      finished.add(done);
      forecast.finishedFile(done.bytes());
      double bytes = done.bytes();
      measure = new Measure(bytes / fileRows, bytes / Math.max(1, largestEstimate));
      fileRows = 0;
      nextCheck = 0;
      largestEstimate = 0;
    }
  }

  private void releaseFile(Throwable failure) {
    try {
      finishFile();
    } catch (IOException | RuntimeException e) {
      failure.addSuppressed(e);
    }
  }
}
