package dev.screed.paimon.merge;

import dev.screed.columnar.merge.KeyMerge;
import dev.screed.columnar.rows.KeyColumns;
import dev.screed.columnar.rows.KeySearch;
import dev.screed.columnar.rows.RowBatch;
import dev.screed.columnar.rows.RowTable;
import dev.screed.paimon.merge.engine.MergeSchema;
import dev.screed.paimon.merge.engine.RowVersion;
import dev.screed.paimon.mergetree.VectorMarks;
import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.apache.commons.io.IOUtils;
import org.apache.paimon.CoreOptions;
import org.apache.paimon.io.DataFileMeta;
import org.jspecify.annotations.Nullable;

/**
 * Finds the older rows of new keys in the levels beyond a merge's output. The keys come in order,
 * so each level is read once from front to back, and only its keys until one is found.
 */
final class OlderLevels implements Closeable {
  private static final int MOST_FOUND_BYTES = 4 << 20;

  private final List<Level> levels;
  private final MergeJob job;
  private final MergeInputs inputs;
  private final RowTable table;
  private final VectorMarks marks;
  private final boolean marksRows;
  private final boolean needsValues;

  /** Copies of the round's hits, since the windows that they were found in move on. */
  private final RowBatch found;

  private final int foundSlot;
  private int foundCount;
  private double foundBytes;

  // For each key of the round, the level of its hit or zero, and the hit's row among the copies.
  private final int[] hitLevels = new int[RowBatch.MOST_ROWS];
  private final int[] hitRows = new int[RowBatch.MOST_ROWS];

  OlderLevels(
      MergeJob job, List<BucketFile> files, MergeInputs inputs, RowTable table, VectorMarks marks) {
    this.job = job;
    this.inputs = inputs;
    this.table = table;
    this.marks = marks;
    this.marksRows = job.view().options().deletionVectorsEnabled();
    this.needsValues = needsValues(job.view().options());
    this.found = inputs.schema().newBatch();
    this.foundSlot = table.add(found);
    this.levels =
        files.stream()
            .filter(file -> file.meta().rowCount() > 0)
            .sorted(Comparator.comparing(file -> file.meta().minKey(), job.view().keyOrder()))
            .collect(
                Collectors.groupingBy(
                    file -> file.meta().level(), TreeMap::new, Collectors.toList()))
            .values()
            .stream()
            .map(Level::new)
            .toList();
  }

  /** Not where a hit only drops the new row, or is itself dropped whatever it holds. */
  private static boolean needsValues(CoreOptions options) {
    boolean newestWins =
        options.mergeEngine() == CoreOptions.MergeEngine.DEDUPLICATE
            && options.sequenceField().isEmpty()
            && !options.ignoreDelete()
            && !options.lookupStrategy().produceChangelog;
    return options.mergeEngine() != CoreOptions.MergeEngine.FIRST_ROW
        && !(newestWins && options.deletionVectorsEnabled());
  }

  /**
   * Looks for each key from this one on that has rows only at level 0, until the hits fill their
   * room. With vectors, it marks each hit deleted. Returns the first key that it has not dealt
   * with.
   */
  int lookUp(KeyMerge round, int from) throws IOException {
    if (levels.isEmpty()) {
      return round.keys();
    }
    found.clear();
    foundCount = 0;
    foundBytes = 0;
    int key = from;
    for (; key < round.keys() && foundBytes < MOST_FOUND_BYTES; key++) {
      boolean isNew = true;
      for (int i = round.startOf(key); i < round.startOf(key + 1); i++) {
        isNew &= round.levelOf(round.row(i)) == 0;
      }
      int reference = round.row(round.startOf(key));
      hitLevels[key] = 0;
      hitRows[key] = foundCount;
      for (int level = 0; isNew && hitLevels[key] == 0 && level < levels.size(); level++) {
        hitLevels[key] =
            levels.get(level).find(table.batchOf(reference).keys(), RowTable.rowOf(reference));
      }
    }
    found.index();
    return key;
  }

  double bytesPerRow() {
    return foundBytes / Math.max(1, foundCount);
  }

  boolean has(int key) {
    return hitLevels[key] > 0;
  }

  /** Null if there is none, or if its values would make no difference. */
  @Nullable RowVersion rowOf(int key) {
    return has(key) && needsValues
        ? RowVersion.of(table, RowTable.reference(foundSlot, hitRows[key]), hitLevels[key])
        : null;
  }

  @Override
  public void close() throws IOException {
    IOUtils.close(levels.toArray(Closeable[]::new));
  }

  private record Bounded(BucketFile file, KeyColumns first, KeyColumns last) {}

  private record Open(OpenInput rows, KeySearch search, HiddenRows hiding) {}

  private final class Level implements Closeable {
    private final Deque<Bounded> files = new ArrayDeque<>();
    private final RowBatch batch = inputs.schema().newBatch();
    private @Nullable Open open;

    Level(List<BucketFile> sorted) {
      MergeSchema schema = inputs.schema();
      sorted.forEach(
          file ->
              files.add(
                  new Bounded(
                      file,
                      schema.columnsOf(file.meta().minKey()),
                      schema.columnsOf(file.meta().maxKey()))));
    }

    /** The level's number if it has the key, and else zero. */
    int find(KeyColumns key, int row) throws IOException {
      while (!files.isEmpty() && key.compare(row, files.element().last, 0) > 0) {
        close();
        files.remove();
      }
      if (files.isEmpty() || key.compare(row, files.element().first, 0) < 0) {
        return 0;
      }
      BucketFile file = files.element().file;
      if (open == null) {
        OpenInput rows = inputs.open(file, batch);
        open =
            new Open(
                rows,
                new KeySearch(rows, batch, file.meta().rowCount()),
                new HiddenRows(job, file, marks, inputs.schema()));
      }
      long position = open.search.firstNotBelow(key, row);
      boolean hit =
          position < file.meta().rowCount()
              && batch.keys().compare((int) (position - batch.position()), key, row) == 0
              && !open.hiding.isDeleted(position);
      return hit && take(open, file.meta(), position) ? file.meta().level() : 0;
    }

    /** An expired row counts for nothing. It is marked all the same, or readers would see both. */
    private boolean take(Open input, DataFileMeta file, long position) {
      if (marksRows) {
        marks.mark(file.fileName(), position);
      }
      if (needsValues) {
        input.rows.show(position, batch.allLeaves());
        if (input.hiding.hasExpired(batch, 0)) {
          return false;
        }
        batch.allLeaves().forEach(leaf -> batch.column(leaf).copyRow(0, found.batches().get(leaf)));
        foundCount++;
        foundBytes += batch.bytesPerRow();
      }
      return true;
    }

    @Override
    public void close() throws IOException {
      if (open != null) {
        open.rows.close();
        open = null;
      }
    }
  }
}
