package dev.screed.columnar.bind;

import dev.screed.columnar.vector.ColumnBatch;
import dev.screed.columnar.vector.ColumnLevels;
import dev.screed.columnar.vector.InputDictionary;
import dev.screed.columnar.vector.PlainValue;
import dev.screed.columnar.vector.SuppliedValues;
import dev.screed.error.UnfitValue;
import java.util.Arrays;
import org.apache.parquet.column.ColumnDescriptor;
import org.jspecify.annotations.Nullable;

/** A column that an input does not store: nulls, a constant or a sequence. */
public final class SuppliedColumn {
  private final @Nullable SuppliedValues fill;
  private final @Nullable InputDictionary constant;

  public SuppliedColumn(ColumnDescriptor column, @Nullable SuppliedValues fill) {
    this.fill = fill;
    PlainValue value =
        fill instanceof SuppliedValues.Always always
            ? always.value()
            : fill instanceof SuppliedValues.IfAbsent absent ? absent.value() : null;
    if (value == null
        && !(fill instanceof SuppliedValues.IfNull)
        && column.getMaxDefinitionLevel() == 0) {
      throw new UnfitValue(
          "the column " + column.getPath()[0] + " would be null, but is required.");
    }
    this.constant =
        value == null ? null : new InputDictionary(value.toValues(column.getPrimitiveType()));
  }

  /** Clears the batch, fills it with the rows from a position in the file, and seals it. */
  public void fill(ColumnBatch batch, long position, int rows) {
    batch.clear();
    ColumnLevels levels = batch.levels();
    levels.extend(rows);
    Arrays.fill(levels.repetitions(), 0, levels.maxRepetition() > 0 ? rows : 0, 0);
    Arrays.fill(levels.definitions(), 0, rows, constant == null ? 0 : levels.maxDefinition());
    if (constant != null) {
      Arrays.fill(batch.useDictionary(constant, rows), 0, rows, 0);
    } else if (fill instanceof SuppliedValues.IfNull sequence) {
      batch.fillNulls(sequence, position);
    }
    batch.seal();
  }
}
