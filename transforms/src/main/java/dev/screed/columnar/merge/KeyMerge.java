package dev.screed.columnar.merge;

import static java.util.Objects.requireNonNull;

import dev.screed.columnar.rows.KeyColumns;
import dev.screed.columnar.rows.RowBatch;
import dev.screed.columnar.rows.RowTable;
import dev.screed.memory.ByteArrays;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Deque;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Finds the rows of each key in some runs, a round of keys at a time. A round ends before any run's
 * window must move, so all its rows can be reached in the table until the next.
 */
public final class KeyMerge {
  /** About the most that the rows of one round come to. */
  private static final int ROUND_BYTES = 4 << 20;

  private static final int NONE = -1;

  private final List<? extends RunCursor> runs;
  private final int firstSlot;
  private final int sharedBytes;
  private final RowTable table;

  // Of each run's window.
  private final KeyColumns[] keys;
  private final BitSet[] hidden;
  private final int[] ends;
  private final int[] levels;

  // Each run's next row, and the prefix of that row's key.
  private final int[] heads;
  private final long[] prefixes;

  /**
   * A tournament. A node holds the run with the least key below it, and the runs are the leaves.
   */
  private final int[] tree;

  private final Deque<Integer> spent = new ArrayDeque<>();
  private final double[] rowBytes;
  private double largestRow;

  // The round: its rows by key, and where each key's start.
  private int[] rows = new int[RowBatch.MOST_ROWS];
  private final int[] starts = new int[RowBatch.MOST_ROWS + 1];
  private int keyCount;
  private @Nullable KeyColumns lastKey;

  /**
   * Gives each run's batch a slot in the table. Each run must show its first window.
   *
   * @param sharedBytes see {@link KeyColumns#sharedBytes}
   */
  public KeyMerge(List<? extends RunCursor> runs, RowTable table, int sharedBytes) {
    this.runs = runs;
    this.firstSlot = table.slots();
    this.sharedBytes = sharedBytes;
    this.table = table;
    this.keys = new KeyColumns[runs.size()];
    this.hidden = new BitSet[runs.size()];
    this.levels = new int[runs.size()];
    this.ends = new int[runs.size()];
    this.heads = new int[runs.size()];
    this.prefixes = new long[runs.size()];
    this.rowBytes = new double[runs.size()];
    this.tree = new int[2 * Math.max(1, runs.size())];
    Arrays.fill(tree, NONE);
    for (int run = 0; run < runs.size(); run++) {
      table.add(runs.get(run).shown().batch());
      enter(run);
    }
  }

  /** False once all keys have been given. */
  public boolean nextRound() throws IOException {
    do {
      while (!spent.isEmpty()) {
        int run = spent.remove();
        if (runs.get(run).next()) {
          enter(run);
        }
      }
    } while (tree[1] != NONE && passWinner());
    if (tree[1] == NONE) {
      return false;
    }
    fillRound((int) Math.min(RowBatch.MOST_ROWS, 1 + ROUND_BYTES / Math.max(1, largestRow)));
    return true;
  }

  public int keys() {
    return keyCount;
  }

  /** Where a key's rows start among those of the round. They end where the next key's start. */
  public int startOf(int key) {
    return starts[key];
  }

  /** The reference, in the table, to one of the round's rows. */
  public int row(int index) {
    return rows[index];
  }

  public int levelOf(int reference) {
    return levels[RowTable.slotOf(reference) - firstSlot];
  }

  /** An estimate of the plain size of the round's largest rows. */
  public double largestRow() {
    return largestRow;
  }

  private void enter(int run) {
    RunCursor.Shown shown = runs.get(run).shown();
    RowBatch batch = shown.batch();
    table.set(firstSlot + run, batch);
    keys[run] = batch.keys();
    hidden[run] = shown.hidden();
    levels[run] = shown.level();
    ends[run] = batch.rows();
    boolean wasLargest = rowBytes[run] >= largestRow;
    rowBytes[run] = batch.bytesPerRow();
    largestRow =
        wasLargest ? Arrays.stream(rowBytes).max().orElse(0) : Math.max(largestRow, rowBytes[run]);
    moveTo(run, 0);
  }

  /** Offers the first run a way around the merge, if all of its new window precedes all others. */
  private boolean passWinner() throws IOException {
    int run = tree[1];
    if (heads[run] > 0) {
      return false;
    }
    int second = NONE;
    for (int node = runs.size() + run; node > 1; node >>= 1) {
      second = firstOf(second, tree[node ^ 1]);
    }
    RunCursor winner = runs.get(run);
    int last = ends[run] - 1;
    boolean passed =
        second == NONE
            ? winner.tryBypass(null, 0)
            : keys[run].compare(last, keys[second], heads[second]) < 0
                && winner.tryBypass(keys[second], heads[second]);
    if (passed) {
      leave(run);
    }
    return passed;
  }

  private void fillRound(int mostKeys) {
    KeyColumns previous = lastKey;
    int previousRow = 0;
    int previousRun = NONE;
    int count = 0;
    keyCount = 0;
    for (int run = tree[1]; run != NONE; run = tree[1]) {
      int row = heads[run];
      int order = previous == null ? 1 : keys[run].compare(row, previous, previousRow);
      // Ties go to the lower run, so a run that has a key twice follows itself.
      if (order < 0 || (order == 0 && (count == 0 || run == previousRun))) {
        throw new UndefinedOrder("a file's keys are out of order");
      } else if (order > 0) {
        // A spent run's next key is above the last, but may be below this one.
        if (keyCount == mostKeys || !spent.isEmpty()) {
          break;
        }
        starts[keyCount++] = count;
      }
      rows = count < rows.length ? rows : ByteArrays.withRoom(rows, count + 1);
      rows[count++] = RowTable.reference(firstSlot + run, row);
      previous = keys[run];
      previousRow = row;
      previousRun = run;
      moveTo(run, row + 1);
    }
    starts[keyCount] = count;
    lastKey = requireNonNull(previous).copyOf(previousRow);
  }

  /** To its first row from this one on that is not hidden. */
  private void moveTo(int run, int row) {
    int head = hidden[run].isEmpty() ? row : hidden[run].nextClearBit(row);
    if (head < ends[run]) {
      heads[run] = head;
      prefixes[run] = keys[run].prefix(head, sharedBytes);
      replay(run, run);
    } else {
      leave(run);
    }
  }

  private void leave(int run) {
    spent.add(run);
    replay(run, NONE);
  }

  private void replay(int run, int entrant) {
    int winner = entrant;
    for (int node = runs.size() + run; node > 1; node >>= 1) {
      tree[node] = winner;
      winner = firstOf(winner, tree[node ^ 1]);
    }
    tree[1] = winner;
  }

  private int firstOf(int one, int other) {
    if (one == NONE || other == NONE) {
      return Math.max(one, other);
    } else if (prefixes[one] != prefixes[other]) {
      return prefixes[one] < prefixes[other] ? one : other;
    }
    int order = keys[one].compare(heads[one], keys[other], heads[other]);
    return order < 0 || (order == 0 && one < other) ? one : other;
  }
}
