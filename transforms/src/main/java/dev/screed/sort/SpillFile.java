package dev.screed.sort;

import dev.screed.memory.SpillFolder;
import dev.screed.memory.SpillKey;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/** Runs of entries on local disk, in blocks with checksums. */
public final class SpillFile implements Closeable {
  static final int BLOCK_BYTES = 128 << 10;

  /** A block's length and its checksum. */
  private static final int BLOCK_HEADER = 2 * Integer.BYTES;

  private record Run(long start, long end) {}

  private final List<Run> runs = new ArrayList<>();
  private final @Nullable SpillKey cipher;
  private final Path folder;
  private final FileChannel file;
  private final int blockBytes;
  private byte[] block;
  private int used = BLOCK_HEADER;
  private long written;

  /** Each open run holds one block. */
  public SpillFile(Path folder, SortSettings.Spills spills, int blockBytes) {
    this.blockBytes = blockBytes;
    this.block = new byte[blockBytes];
    this.folder = folder;
    this.cipher = spills == SortSettings.Spills.PLAIN ? null : new SpillKey();
    this.file = SpillFolder.open(folder, "screed-sort-");
  }

  public int runs() {
    return runs.size();
  }

  public void add(byte[] key, int keyLength, byte[] row, int offset, int length) {
    int at = extend(EntryCursor.HEADER + keyLength + length);
    EntryCursor.write(block, at, key, keyLength, row, offset, length);
  }

  void addRun(EntryCursor entries) throws IOException {
    while (entries.next()) {
      int length = entries.length();
      int at = extend(length);
      System.arraycopy(entries.bytes(), entries.start(), block, at, length);
    }
    endRun();
  }

  public void endRun() {
    flush();
    runs.add(new Run(runs.isEmpty() ? 0 : runs.get(runs.size() - 1).end, written));
  }

  public List<EntryCursor> open(int firstRun, int endRun) {
    return runs.subList(firstRun, endRun).stream().<EntryCursor>map(SpilledEntries::new).toList();
  }

  @Override
  public void close() throws IOException {
    file.close();
  }

  private int extend(int length) {
    if (length > blockBytes - used) {
      flush();
      block = length > block.length - used ? new byte[used + length] : block;
    }
    used += length;
    return used - length;
  }

  private void flush() {
    if (used == BLOCK_HEADER) {
      return;
    }
    int length = used - BLOCK_HEADER;
    if (cipher != null) {
      cipher.toggle(written, block, BLOCK_HEADER, length);
    }
    ByteBuffer out = ByteBuffer.wrap(block, 0, used);
    out.putInt(0, length).putInt(Integer.BYTES, checksum(block, BLOCK_HEADER, length));
    try {
      while (out.hasRemaining()) {
        written += file.write(out, written);
      }
    } catch (IOException e) {
      throw SpillFolder.failure(folder.toString(), e);
    }
    used = BLOCK_HEADER;
  }

  private static int checksum(byte[] bytes, int offset, int length) {
    CRC32C sum = new CRC32C();
    sum.update(bytes, offset, length);
    return (int) sum.getValue();
  }

  private final class SpilledEntries extends EntryCursor {
    private final ByteBuffer header = ByteBuffer.allocate(BLOCK_HEADER);
    private final long end;
    private long position;
    private byte[] entries = new byte[0];
    private int next;
    private int limit;

    SpilledEntries(Run run) {
      this.position = run.start;
      this.end = run.end;
    }

    @Override
    public boolean next() {
      if (next == limit) {
        if (position == end) {
          return false;
        }
        load();
      }
      moveTo(entries, next);
      next += length();
      return true;
    }

    private void load() {
      try {
        long start = position;
        read(header.clear());
        limit = header.getInt(0);
        check(limit > 0 && limit <= end - position);
        if (limit + Long.BYTES > entries.length) {
          entries = new byte[Math.max(limit, blockBytes) + Long.BYTES];
        }
        read(ByteBuffer.wrap(entries, 0, limit));
        check(checksum(entries, 0, limit) == header.getInt(Integer.BYTES));
        if (cipher != null) {
          cipher.toggle(start, entries, 0, limit);
        }
        next = 0;
      } catch (IOException e) {
        throw SpillFolder.failure(folder.toString(), e);
      }
    }

    private void read(ByteBuffer into) throws IOException {
      while (into.hasRemaining()) {
        int count = file.read(into, position);
        check(count > 0);
        position += count;
      }
    }

    private static void check(boolean intact) throws IOException {
      if (!intact) {
        throw new IOException("the disk gave back other bytes than were written");
      }
    }
  }
}
