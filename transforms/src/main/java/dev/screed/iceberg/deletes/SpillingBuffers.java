package dev.screed.iceberg.deletes;

import dev.screed.memory.SpillFolder;
import dev.screed.sort.SortSettings.Spills;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/** Hands out zeroed buffers: from the heap within a budget, and beyond it mapped from the disk. */
final class SpillingBuffers {
  static final int BITS = 18;
  static final int BYTES = 1 << BITS;

  /** A process may hold only so many mappings, so each is cut into this many pages. */
  private static final int PAGES_PER_MAPPING = 128;

  private final Deque<ByteBuffer> free = new ArrayDeque<>();
  private final Supplier<Path> spillFolder;
  private final boolean forSecrets;
  private long heapLeft;

  SpillingBuffers(long heapBytes, Supplier<Path> spillFolder, Spills spills) {
    this.forSecrets = spills == Spills.ENCRYPTED;
    this.heapLeft = heapBytes;
    this.spillFolder = spillFolder;
  }

  /** Whether the table is encrypted, so that none of its values may be put here as they are. */
  boolean areForSecrets() {
    return forSecrets;
  }

  ByteBuffer take() {
    if (free.isEmpty() && heapLeft >= BYTES) {
      heapLeft -= BYTES;
      return ByteBuffer.allocate(BYTES);
    } else if (free.isEmpty()) {
      ByteBuffer mapping = map();
      IntStream.range(0, PAGES_PER_MAPPING)
          .forEach(page -> free.add(mapping.slice(page * BYTES, BYTES)));
    }
    return free.remove();
  }

  void giveBack(ByteBuffer page) {
    free.push(page.put(0, new byte[BYTES]));
  }

  private ByteBuffer map() {
    Path folder = spillFolder.get();
    try (FileChannel file = SpillFolder.open(folder, "screed-keys-")) {
      // Written out, so that a full disk is an error here and not a crash in the middle of a put.
      OutputStream zeros = Channels.newOutputStream(file);
      byte[] page = new byte[BYTES];
      for (int i = 0; i < PAGES_PER_MAPPING; i++) {
        zeros.write(page);
      }
      return file.map(FileChannel.MapMode.READ_WRITE, 0, (long) PAGES_PER_MAPPING * BYTES);
    } catch (IOException e) {
      throw SpillFolder.failure(folder.toString(), e);
    }
  }
}
