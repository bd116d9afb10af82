package dev.screed.paimon.merge.engine;

import dev.screed.columnar.rows.RowBatch;
import dev.screed.columnar.rows.RowTable;
import dev.screed.paimon.table.PaimonTableView;
import java.util.List;
import org.apache.paimon.CoreOptions;
import org.apache.paimon.KeyValue;
import org.apache.paimon.data.BinaryRow;
import org.apache.paimon.data.InternalRow;
import org.apache.paimon.mergetree.compact.MergeFunction;
import org.apache.paimon.table.PrimaryKeyTableUtils;
import org.apache.paimon.utils.LazyField;
import org.jspecify.annotations.Nullable;

/**
 * Makes one row of a key's rows, as the table's merge engine does. It picks a row or folds their
 * columns, and hands a key with a retraction that needs thought to Paimon's own function.
 */
public final class MergeEngine {
  private final CoreOptions.MergeEngine engine;
  private final boolean ignoresDeletes;
  private final boolean looksUp;
  private final MergeSchema schema;
  private final RowTable table;
  private final VersionOrder order;
  private final @Nullable ColumnFolds folds;
  private final LazyField<MergeFunction<KeyValue>> library;

  /** What Paimon's function has made in this round. */
  private final RowBatch results;

  private final int resultSlot;
  private int resultCount;

  public MergeEngine(PaimonTableView view, MergeSchema schema, RowTable table) {
    CoreOptions options = view.options();
    this.engine = options.mergeEngine();
    this.ignoresDeletes = options.ignoreDelete();
    this.looksUp = options.needLookup();
    this.schema = schema;
    this.table = table;
    this.order = new VersionOrder(view, schema, table);
    this.library =
        new LazyField<>(
            () -> PrimaryKeyTableUtils.createMergeFunctionFactory(view.table().schema()).create());
    this.folds =
        FieldRules.of(view).map(rules -> new ColumnFolds(rules, schema, table)).orElse(null);
    this.results = schema.newBatch();
    this.resultSlot = table.add(results);
  }

  public VersionOrder order() {
    return order;
  }

  public boolean keepsFirstRow() {
    return engine == CoreOptions.MergeEngine.FIRST_ROW;
  }

  /** Whether merging a key's only row, if it is no retraction, leaves its values as they are. */
  public boolean keepsLoneRows() {
    return keepsFirstRow()
        || engine == CoreOptions.MergeEngine.DEDUPLICATE
        || (folds != null && folds.keepsLoneRows());
  }

  public void startRound() {
    results.clear();
    resultCount = 0;
  }

  /** Only now can the values of the round's results be read. */
  public void endRound() {
    if (resultCount > 0) {
      results.index();
    }
    if (folds != null) {
      folds.foldAll();
    }
  }

  /** The rows come oldest first, and some may be removed. Null if the engine ignores them all. */
  public @Nullable RowVersion merge(List<RowVersion> rows) {
    if (keepsFirstRow()) {
      return ignoresDeletes || allAdd(rows)
          ? rows.stream().filter(RowVersion::isAdd).findFirst().orElse(null)
          : byLibrary(rows);
    }
    if (looksUp && rows.size() > 1) {
      // That row already holds what the older ones do, which would count twice.
      RowVersion newest = newestAboveLevelZero(rows);
      rows.removeIf(row -> row.level() > 0 && !row.equals(newest));
    }
    if (engine == CoreOptions.MergeEngine.DEDUPLICATE) {
      int last = rows.size() - 1;
      while (ignoresDeletes && last >= 0 && !rows.get(last).isAdd()) {
        last--;
      }
      return last < 0 ? null : rows.get(last);
    }
    return folds != null && allAdd(rows) ? folds.add(rows) : byLibrary(rows);
  }

  public static @Nullable RowVersion newestAboveLevelZero(List<RowVersion> rows) {
    RowVersion newest = null;
    for (RowVersion row : rows) {
      newest = row.level() > 0 && (newest == null || row.level() < newest.level()) ? row : newest;
    }
    return newest;
  }

  private static boolean allAdd(List<RowVersion> rows) {
    for (RowVersion row : rows) {
      if (!row.isAdd()) {
        return false;
      }
    }
    return true;
  }

  private RowVersion byLibrary(List<RowVersion> rows) {
    MergeFunction<KeyValue> function = library.get();
    function.reset();
    for (RowVersion row : rows) {
      long sequence = table.number(MergeSchema.SEQUENCE, row.reference());
      InternalRow value = schema.value(table.batchOf(row.reference()), row.row());
      // No engine looks at the key, which the value holds too.
      function.add(
          new KeyValue()
              .replace(BinaryRow.EMPTY_ROW, sequence, row.kind(), value)
              .setLevel(row.level()));
    }
    KeyValue result = function.getResult();
    schema.append(result, results);
    return new RowVersion(
        RowTable.reference(resultSlot, resultCount++), RowVersion.MERGED, result.valueKind());
  }
}
