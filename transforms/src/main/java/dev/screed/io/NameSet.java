package dev.screed.io;

import dev.screed.serde.Bytes;
import java.net.URLDecoder;
import java.nio.ByteBuffer;
import java.nio.LongBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.stream.LongStream;
import org.apache.commons.codec.digest.MurmurHash3;

/**
 * A set of texts at eight bytes each, for the millions of files that a table refers to. It holds
 * hashes, so it may claim a text that it was not given. Use it only where that keeps a file.
 */
public final class NameSet {
  private final long[] sorted;

  private NameSet(long[] hashes) {
    Arrays.sort(hashes);
    this.sorted = hashes;
  }

  public static long hash(String text) {
    return MurmurHash3.hash128x64(text.getBytes(StandardCharsets.UTF_8))[0];
  }

  /** Of the last part of a location, however often and however that was escaped. */
  public static long hashOfName(String location) {
    String name = location.substring(location.lastIndexOf('/') + 1);
    return hash(name.indexOf('%') < 0 && name.indexOf('+') < 0 ? name : unescaped(name));
  }

  private static String unescaped(String name) {
    try {
      String plainer = URLDecoder.decode(name, StandardCharsets.UTF_8);
      return plainer.equals(name) ? name : unescaped(plainer);
    } catch (IllegalArgumentException notAnEscape) {
      return name.replace('+', ' ');
    }
  }

  public boolean contains(long hash) {
    return Arrays.binarySearch(sorted, hash) >= 0;
  }

  public boolean isEmpty() {
    return sorted.length == 0;
  }

  public LongStream hashes() {
    return Arrays.stream(sorted);
  }

  /** Gathers hashes from any thread. Repeats are dropped whenever it would have to grow. */
  public static final class Builder {
    private long[] hashes = new long[64];
    private int count;

    public synchronized void add(long hash) {
      if (count == hashes.length) {
        dropRepeats();
        hashes = Arrays.copyOf(hashes, Math.max(hashes.length, 2 * count));
      }
      hashes[count++] = hash;
    }

    /** Takes what {@link #toBytes} made. */
    public Builder addAll(Bytes packed) {
      for (LongBuffer given = packed.toBuffer().asLongBuffer(); given.hasRemaining(); ) {
        add(given.get());
      }
      return this;
    }

    public synchronized NameSet build() {
      dropRepeats();
      return new NameSet(Arrays.copyOf(hashes, count));
    }

    public synchronized Bytes toBytes() {
      ByteBuffer packed = ByteBuffer.allocate(count * Long.BYTES);
      packed.asLongBuffer().put(hashes, 0, count);
      return Bytes.wrap(packed.array());
    }

    private void dropRepeats() {
      Arrays.sort(hashes, 0, count);
      int kept = 0;
      for (int i = 0; i < count; i++) {
        if (kept == 0 || hashes[i] != hashes[kept - 1]) {
          hashes[kept++] = hashes[i];
        }
      }
      count = kept;
    }
  }
}
