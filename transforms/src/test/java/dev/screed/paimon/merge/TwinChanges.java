package dev.screed.paimon.merge;

import static dev.screed.paimon.merge.TwinValues.oneOf;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.apache.paimon.data.GenericRow;
import org.apache.paimon.schema.SchemaChange;
import org.apache.paimon.types.DataType;
import org.apache.paimon.types.DataTypes;
import org.apache.paimon.types.RowKind;

/** Draws what a table's writers do: commits of rows, and changes of the schema. */
final class TwinChanges {
  /** Where a commit's keys lie among the earlier ones. */
  private enum Spread {
    /** Beyond them all, so that its file overlaps nothing. */
    NEW,
    RECENT,
    /** Close together, so that most pages of an older file have none. */
    WINDOW,
    FEW,
    EVERYWHERE
  }

  private final TwinDraw.Table table;
  private final Random random;
  private final List<TwinColumn> columns;
  private final boolean mostlyGrows;
  private int nextId;

  TwinChanges(TwinDraw.Table table, Random random) {
    this.table = table;
    this.random = random;
    this.columns = new ArrayList<>(table.columns());
    this.mostlyGrows = random.nextBoolean();
  }

  /** Paimon looks at a file's size every 1,000 rows, so only some of these fill several. */
  List<GenericRow> firstLoad() {
    return rows(
        newIds(oneOf(random, 60, 700, 1500, 3000)), table.retracts() && random.nextBoolean());
  }

  List<GenericRow> commit() {
    Spread spread =
        mostlyGrows
            ? oneOf(random, Spread.NEW, Spread.NEW, Spread.RECENT, Spread.WINDOW)
            : oneOf(random, Spread.values());
    int count = oneOf(random, 20, 120, 400);
    int from = random.nextInt(nextId);
    IntStream ids =
        switch (spread) {
          case NEW -> newIds(count);
          case RECENT -> random.ints(count / 4, Math.max(0, nextId - 60), nextId);
          case WINDOW -> random.ints(count / 2, from, Math.min(nextId, from + count));
          case FEW -> random.ints(3, 0, nextId);
          case EVERYWHERE -> random.ints(Math.min(2 * count, nextId), 0, nextId);
        };
    return rows(ids, table.retracts() && random.nextInt(spread == Spread.NEW ? 4 : 1) == 0);
  }

  /** Leaves gaps for later commits. */
  private IntStream newIds(int count) {
    nextId += count;
    return IntStream.range(nextId - count, nextId).filter(id -> id % 7 != 3);
  }

  private List<GenericRow> rows(IntStream ids, boolean retracts) {
    return ids.mapToObj(id -> row(new TwinColumn.Change(id, kind(retracts), random.nextInt(2))))
        .toList();
  }

  private RowKind kind(boolean retracts) {
    return retracts && random.nextInt(4) == 0
        ? oneOf(random, RowKind.DELETE, RowKind.DELETE, RowKind.UPDATE_BEFORE)
        : oneOf(random, RowKind.INSERT, RowKind.INSERT, RowKind.UPDATE_AFTER);
  }

  private GenericRow row(TwinColumn.Change change) {
    SplittableRandom usual = new SplittableRandom(2L * change.id() + change.version());
    GenericRow row = new GenericRow(change.kind(), columns.size());
    for (int i = 0; i < columns.size(); i++) {
      SplittableRandom same = usual.split();
      row.setField(
          i, columns.get(i).source().valueOf(change, random.nextInt(6) == 0 ? random : same));
    }
    return row;
  }

  /** May be called once. Later commits have the new columns. */
  List<SchemaChange> evolve() {
    int spare = columns.stream().map(TwinColumn::name).toList().indexOf(TwinDraw.SPARE);
    DataType added = oneOf(random, DataTypes.STRING(), DataTypes.ARRAY(DataTypes.INT()));
    columns.add(anyOf("added", added));
    SchemaChange addition = SchemaChange.addColumn("added", added);
    return switch (random.nextInt(4)) {
      case 0 -> List.of(addition);
      case 1 -> List.of(addition, SchemaChange.renameColumn(TwinDraw.SPARE, "renamed"));
      case 2 -> {
        columns.remove(spare);
        yield List.of(addition, SchemaChange.dropColumn(TwinDraw.SPARE));
      }
      default -> {
        columns.set(spare, anyOf(TwinDraw.SPARE, DataTypes.BIGINT()));
        yield List.of(addition, SchemaChange.updateColumnType(TwinDraw.SPARE, DataTypes.BIGINT()));
      }
    };
  }

  private TwinColumn anyOf(String name, DataType type) {
    return new TwinColumn(name, type, (change, any) -> table.values().any(type, any));
  }
}
