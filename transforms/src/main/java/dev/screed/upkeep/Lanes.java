package dev.screed.upkeep;

import dev.screed.io.NameSet;
import dev.screed.serde.Bytes;
import dev.screed.serde.RecordCodec;
import dev.screed.spi.FileInventory;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Sorts file names into lanes by their hash, from any thread, and keeps full batches encoded. */
final class Lanes implements FileInventory.Reached {
  private static final int MOST_NAMES = 100_000;
  private static final int MOST_SUSPECTS = 5_000;

  private record Sealed(int lane, Bytes sightings) {}

  private static final class Batch {
    final NameSet.Builder live = new NameSet.Builder();
    final NameSet.Builder required = new NameSet.Builder();
    final NameSet.Builder listed = new NameSet.Builder();
    final List<Sightings.Suspect> suspects = new ArrayList<>();
    int names;
  }

  private final List<Sealed> sealed = new ArrayList<>();
  private final TableFolderPath folder;
  private final Batch[] open;
  private final long[] receipts;

  Lanes(TableFolderPath folder, int count) {
    this.folder = folder;
    this.open = Stream.generate(Batch::new).limit(count).toArray(Batch[]::new);
    this.receipts = new long[count];
  }

  @Override
  public void required(String location) {
    add(location, folder.holds(location) ? batch -> batch.required : batch -> batch.live, null);
  }

  @Override
  public void optional(String location) {
    add(location, batch -> batch.live, null);
  }

  void listed(String location, Sightings.@Nullable Suspect suspect) {
    add(location, batch -> batch.listed, suspect);
  }

  private void add(
      String location, Function<Batch, NameSet.Builder> set, Sightings.@Nullable Suspect suspect) {
    long hash = NameSet.hashOfName(location);
    int lane = Math.floorMod(hash, open.length);
    synchronized (this) {
      Batch batch = open[lane];
      set.apply(batch).add(hash);
      if (suspect != null) {
        batch.suspects.add(suspect);
      }
      if (++batch.names == MOST_NAMES || batch.suspects.size() == MOST_SUSPECTS) {
        seal(lane);
      }
    }
  }

  private void seal(int lane) {
    Batch batch = open[lane];
    long token = ThreadLocalRandom.current().nextLong();
    sealed.add(
        new Sealed(
            lane,
            RecordCodec.encode(
                new Sightings(
                    batch.live.toBytes(),
                    batch.required.toBytes(),
                    batch.listed.toBytes(),
                    Sightings.pack(batch.suspects),
                    token))));
    receipts[lane] += token;
    open[lane] = new Batch();
  }

  /** Sends the full batches. */
  synchronized void drain(SearchOutput out) {
    sealed.forEach(batch -> out.sightings(batch.lane, batch.sightings));
    sealed.clear();
  }

  /** Sends the rest, and returns the receipts. */
  synchronized List<Long> close(SearchOutput out) {
    IntStream.range(0, open.length).filter(lane -> open[lane].names > 0).forEach(this::seal);
    drain(out);
    return Arrays.stream(receipts).boxed().toList();
  }
}
