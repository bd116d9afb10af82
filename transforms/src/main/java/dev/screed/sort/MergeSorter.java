package dev.screed.sort;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** An external merge sort: each memory's worth becomes a run on disk, and the runs are merged. */
final class MergeSorter implements Sorter {
  private final Path spillFolder;
  private final long memoryBytes;
  private SortBuffer buffer = new SortBuffer();
  private @Nullable SpillFile spilled;
  private byte[] lastKey = new byte[0];
  private int lastKeyLength;
  private long descents;
  private long longestEntry;
  private boolean ended;

  MergeSorter(Path spillFolder, long memoryBytes) {
    this.spillFolder = spillFolder;
    this.memoryBytes = memoryBytes;
  }

  @Override
  public void add(Key key, byte[] row, int offset, int length) throws IOException {
    int keyLength = key.length();
    descents +=
        Arrays.compareUnsigned(lastKey, 0, lastKeyLength, key.bytes(), 0, keyLength) > 0 ? 1 : 0;
    lastKey = lastKey.length < keyLength ? new byte[key.bytes().length] : lastKey;
    lastKeyLength = keyLength;
    System.arraycopy(key.bytes(), 0, lastKey, 0, keyLength);
    add(key.bytes(), keyLength, row, offset, length);
  }

  void add(byte[] key, int keyLength, byte[] row, int offset, int length) throws IOException {
    buffer.add(key, keyLength, row, offset, length);
    longestEntry = Math.max(longestEntry, (long) keyLength + length);
    if (buffer.exceeds(memoryBytes)) {
      spill();
    }
  }

  @Override
  public boolean cameInRuns(int runs) {
    return descents < runs;
  }

  @Override
  public Cursor sorted() throws IOException {
    if (!ended) {
      ended = true;
      if (spilled == null) {
        buffer.sort();
      } else if (!buffer.isEmpty()) {
        spill();
      }
    }
    if (spilled == null) {
      return buffer.cursor();
    }
    // Each run that is being merged holds a block.
    int width = (int) Math.max(2, memoryBytes / Math.max(SpillFile.BLOCK_BYTES, longestEntry));
    while (spilled.runs() > width) {
      try (SpillFile shorter = spilled) {
        spilled = new SpillFile(spillFolder);
        for (int run = 0; run < shorter.runs(); run += width) {
          spilled.addRun(new MergeCursor(shorter.open(run, Math.min(run + width, shorter.runs()))));
        }
      }
    }
    return new MergeCursor(spilled.open(0, spilled.runs()));
  }

  @Override
  public void close() throws IOException {
    if (spilled != null) {
      spilled.close();
    }
  }

  private void spill() throws IOException {
    if (spilled == null) {
      spilled = new SpillFile(spillFolder);
    }
    buffer.sort();
    spilled.addRun(buffer.cursor());
    buffer = new SortBuffer();
  }
}
