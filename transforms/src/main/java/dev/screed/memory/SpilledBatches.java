package dev.screed.memory;

import static java.util.Objects.requireNonNull;

import dev.screed.config.Settings;
import dev.screed.serde.Bytes;
import java.io.Closeable;
import java.io.IOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.util.ArrayList;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Function;
import org.apache.commons.io.IOUtils;
import org.jspecify.annotations.Nullable;

/**
 * Takes values in any order, and gives them back a batch at a time. What does not fit is spilled.
 */
public final class SpilledBatches implements Closeable {
  private record Stored(int length, @Nullable Bytes held, long offset) {}

  private final SortedMap<Integer, List<Stored>> batches = new TreeMap<>();
  private final Settings settings;
  private long room;
  private @Nullable Spill spill;

  private record Spill(FileChannel file, SpillKey key) {}

  public SpilledBatches(Settings settings, long mostBytesHeld) {
    this.settings = settings;
    this.room = mostBytesHeld;
  }

  public void add(int batch, Bytes value) throws IOException {
    byte[] bytes = value.toArray();
    room -= bytes.length;
    batches
        .computeIfAbsent(batch, number -> new ArrayList<>())
        .add(
            room >= 0
                ? new Stored(bytes.length, value, 0)
                : new Stored(bytes.length, null, write(bytes)));
  }

  public boolean isEmpty() {
    return batches.isEmpty();
  }

  /** Removes the batch with the lowest number, and decodes it. */
  public <T> List<T> takeFirst(Function<Bytes, T> decode) throws IOException {
    List<T> values = new ArrayList<>();
    for (Stored one : requireNonNull(batches.remove(batches.firstKey()))) {
      values.add(decode.apply(one.held == null ? read(one) : one.held));
    }
    return values;
  }

  @Override
  public void close() throws IOException {
    if (spill != null) {
      spill.file.close();
    }
  }

  private long write(byte[] bytes) throws IOException {
    if (spill == null) {
      spill =
          new Spill(
              SpillFolder.open(SpillFolder.folder(settings), "screed-commit-"), new SpillKey());
    }
    long offset = spill.file.position();
    spill.key.toggle(offset, bytes, 0, bytes.length);
    Channels.newOutputStream(spill.file).write(bytes);
    return offset;
  }

  private Bytes read(Stored one) throws IOException {
    Spill from = requireNonNull(spill);
    byte[] bytes =
        IOUtils.toByteArray(Channels.newInputStream(from.file.position(one.offset)), one.length);
    from.key.toggle(one.offset, bytes, 0, bytes.length);
    return Bytes.wrap(bytes);
  }
}
