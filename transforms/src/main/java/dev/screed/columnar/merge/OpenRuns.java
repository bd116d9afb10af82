package dev.screed.columnar.merge;

import dev.screed.columnar.rows.KeyColumns;
import dev.screed.sort.SpillFile;
import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.Stream;
import org.apache.commons.io.IOUtils;
import org.jspecify.annotations.Nullable;

/**
 * The runs of one merge, each at its first window. Those that do not fit the memory as they are
 * stored are written to disk one by one, in blocks so small that all of them do.
 */
public final class OpenRuns implements Closeable {
  /** A block is held as it is stored and as it is decoded, in arrays with room to grow. */
  private static final int HELD_PER_BLOCK_BYTE = 6;

  private static final int SMALLEST_BLOCK = 2 << 10;
  private static final int LARGEST_BLOCK = 128 << 10;

  /**
   * By how much a run may outgrow its first window, so that a large one does not go for a trifle.
   */
  private static final double LEEWAY = 1.5;

  private final List<RunCursor> runs = new ArrayList<>();
  private final IntFunction<SpillFile> spills;
  private final long memoryBytes;
  private final int blockBytes;
  private final long bytesIfSpilled;
  private @Nullable SpillFile spill;

  /** A run that has not been added yet counts as spilled. */
  private long heldBytes;

  /** {@code spills} makes a file with blocks of a size. */
  public OpenRuns(int expectedRuns, long memoryBytes, IntFunction<SpillFile> spills) {
    this.spills = spills;
    this.memoryBytes = memoryBytes;
    long share = memoryBytes / HELD_PER_BLOCK_BYTE / Math.max(1, expectedRuns);
    this.blockBytes = (int) Math.max(SMALLEST_BLOCK, Math.min(LARGEST_BLOCK, share));
    this.bytesIfSpilled = (long) HELD_PER_BLOCK_BYTE * blockBytes;
    this.heldBytes = bytesIfSpilled * expectedRuns;
  }

  /** The largest should come first, since the first never goes to disk, and the last ones do. */
  public void add(RunCursor run) throws IOException {
    RunCursor watched = new Watched(run, !runs.isEmpty());
    runs.add(watched);
    if (!watched.next()) {
      runs.remove(runs.size() - 1).close();
    }
  }

  public List<RunCursor> runs() {
    return runs;
  }

  @Override
  public void close() throws IOException {
    IOUtils.close(Stream.concat(runs.stream(), Stream.ofNullable(spill)).toArray(Closeable[]::new));
  }

  /** Sends the rest of a run to disk as soon as it does not fit. Its later rows may be larger. */
  private final class Watched implements RunCursor {
    private RunCursor run;
    private boolean maySpill;
    private long counted = bytesIfSpilled;
    private long firstWindow;

    Watched(RunCursor run, boolean maySpill) {
      this.run = run;
      this.maySpill = maySpill;
    }

    @Override
    public boolean next() throws IOException {
      if (!run.next()) {
        return false;
      }
      count(Math.max(bytesIfSpilled, run.heldBytes()));
      if (!maySpill
          || heldBytes <= memoryBytes
          || counted <= Math.max(bytesIfSpilled, (long) (LEEWAY * firstWindow))) {
        firstWindow = firstWindow == 0 ? counted : firstWindow;
        return true;
      }
      spill = spill == null ? spills.apply(blockBytes) : spill;
      RunCursor stored = run;
      run = SpilledRun.of(stored, spill, blockBytes);
      maySpill = false;
      stored.close();
      count(bytesIfSpilled);
      return run.next();
    }

    private void count(long bytes) {
      heldBytes += bytes - counted;
      counted = bytes;
    }

    @Override
    public Shown shown() {
      return run.shown();
    }

    @Override
    public long heldBytes() {
      return counted;
    }

    @Override
    public boolean tryBypass(@Nullable KeyColumns limit, int limitRow) throws IOException {
      return run.tryBypass(limit, limitRow);
    }

    @Override
    public void close() throws IOException {
      run.close();
    }
  }
}
