package dev.screed.sort;

import dev.screed.memory.ByteSink;
import dev.screed.serde.Bytes;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.SplittableRandom;
import org.jspecify.annotations.Nullable;

/** A uniform sample of some rows' keys. The same rows always give the same sample. */
public final class KeySample implements RowIntake {
  /** Values that differ only after this many bytes are alike to a sample. */
  static final int LONGEST_VALUE = 512;

  private static final int SAMPLE_ROWS = 1 << 14;

  private final SplittableRandom random = new SplittableRandom(0);
  private final List<RowPlace> chosen = new ArrayList<>();
  private final ByteSink columns = new ByteSink();
  private final boolean interleaved;
  private long rows;

  KeySample(boolean interleaved) {
    this.interleaved = interleaved;
  }

  @Override
  public void add(BinaryKey key, byte[] row, int offset, int length) {
    if (rows < SAMPLE_ROWS) {
      chosen.add(placeOf(key));
    } else {
      // Cheaper than a bounded long, which divides.
      double slot = random.nextDouble() * (double) (rows + 1);
      if (slot < SAMPLE_ROWS) {
        chosen.set((int) slot, placeOf(key));
      }
    }
    rows++;
  }

  Curve curve(int columnCount) {
    return new Curve(columnCount, chosen.stream().map(place -> place.key().toArray()).toList());
  }

  /** In their order: along the curve, if there is one. */
  List<RowPlace> sorted(@Nullable Curve curve) {
    return chosen.stream()
        .map(
            place ->
                curve == null
                    ? place
                    : new RowPlace(
                        Bytes.wrap(curve.positionOf(place.key().toArray(), 0).clone()),
                        place.row()))
        .sorted(Comparator.comparing(RowPlace::key).thenComparingLong(RowPlace::row))
        .toList();
  }

  private RowPlace placeOf(BinaryKey key) {
    if (!interleaved) {
      return new RowPlace(
          Bytes.wrap(Arrays.copyOf(key.bytes(), Math.min(key.length(), LONGEST_VALUE))), rows);
    }
    Curve.columnsOf(key, columns);
    return new RowPlace(Bytes.wrap(Arrays.copyOf(columns.bytes(), columns.size())), rows);
  }
}
