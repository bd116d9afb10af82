package dev.screed.columnar;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Feeds a column that the input does not: with nulls, a constant or a sequence. */
final class FillFeed extends ColumnFeed {
  private static final int ROWS = 1024;

  private final @Nullable Fill fill;
  private final @Nullable InputDictionary constant;
  private long position;

  FillFeed(ColumnSink out, ColumnBatch batch, @Nullable Fill fill, long position) {
    super(out, batch);
    this.fill = fill;
    this.position = position;
    Scalar value =
        fill instanceof Fill.Always always
            ? always.value()
            : fill instanceof Fill.IfAbsent absent ? absent.value() : null;
    if (value == null
        && !(fill instanceof Fill.IfNull)
        && out.column().getMaxDefinitionLevel() == 0) {
      throw new IllegalArgumentException(
          "the column " + out.column().getPath()[0] + " would be null, but is required.");
    }
    this.constant =
        value == null ? null : new InputDictionary(value.toValues(out.column().getPrimitiveType()));
    batch.clear();
  }

  @Override
  int refill(int copyLimit) {
    ColumnBatch batch = batch();
    batch.clear();
    Levels levels = batch.levels();
    levels.extend(ROWS);
    Arrays.fill(levels.repetitions(), 0, levels.maxRepetition() > 0 ? ROWS : 0, 0);
    Arrays.fill(levels.definitions(), 0, ROWS, constant == null ? 0 : levels.maxDefinition());
    if (constant != null) {
      Arrays.fill(batch.useDictionary(constant, ROWS), 0, ROWS, 0);
    } else if (fill instanceof Fill.IfNull sequence) {
      batch.fillNulls(sequence, position);
    }
    position += ROWS;
    batch.seal();
    return 0;
  }
}
