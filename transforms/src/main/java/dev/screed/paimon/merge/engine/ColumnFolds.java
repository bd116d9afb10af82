package dev.screed.paimon.merge.engine;

import dev.screed.columnar.rows.RowBatch;
import dev.screed.columnar.rows.RowTable;
import dev.screed.memory.ByteArrays;
import dev.screed.paimon.format.StoredField;
import java.util.Arrays;
import java.util.List;
import org.apache.paimon.data.GenericRow;
import org.apache.paimon.mergetree.compact.aggregate.FieldAggregator;
import org.apache.paimon.types.RowKind;
import org.apache.paimon.utils.UserDefinedSeqComparator;

/** Folds the rows of a round's keys, none of them a retraction, one field after another. */
final class ColumnFolds {
  /** How a row fares in a sequence group. */
  private enum Standing {
    WINS,
    LOSES,
    /** Its ordering fields are all null. */
    ABSENT
  }

  private final FieldRules rules;
  private final MergeSchema schema;
  private final RowTable table;
  private final RowBatch results;
  private final int resultSlot;

  // The rows that wait, oldest first for each key, and where each key's start.
  private int[] rows = {};
  private final int[] starts = new int[RowBatch.MOST_ROWS + 1];
  private int keys;

  /** For each key, the row that the field in hand is taken from. */
  private final int[] taken = new int[RowBatch.MOST_ROWS];

  ColumnFolds(FieldRules rules, MergeSchema schema, RowTable table) {
    this.rules = rules;
    this.schema = schema;
    this.table = table;
    this.results = schema.newBatch();
    this.resultSlot = table.add(results);
  }

  /** A group turns its fields to null where its ordering fields are. */
  boolean keepsLoneRows() {
    return rules.groups().isEmpty();
  }

  /** Returns the row that {@link #foldAll} will make of these. */
  RowVersion add(List<RowVersion> versions) {
    if (versions.size() == 1 && keepsLoneRows()) {
      return new RowVersion(versions.get(0).reference(), RowVersion.MERGED, RowKind.INSERT);
    }
    int end = starts[keys];
    rows = ByteArrays.withRoom(rows, end + versions.size());
    for (RowVersion version : versions) {
      rows[end++] = version.reference();
    }
    starts[keys + 1] = end;
    return new RowVersion(
        RowTable.reference(resultSlot, keys++), RowVersion.MERGED, RowKind.INSERT);
  }

  void foldAll() {
    if (keys == 0) {
      return;
    }
    results.clear();
    Standing[] allWin = new Standing[starts[keys]];
    Arrays.fill(allWin, Standing.WINS);
    List<Standing[]> groups = rules.groups().stream().map(this::standingsIn).toList();
    takeLast(schema.sequence(), allWin, false);
    for (int i = 0; i < rules.fields().size(); i++) {
      FieldRules.Rule rule = rules.fields().get(i);
      Standing[] standings =
          rule.group() == FieldRules.NO_GROUP ? allWin : groups.get(rule.group());
      if (rule.aggregator() != null) {
        aggregate(schema.fields().get(i), standings, rule.aggregator());
      } else {
        takeLast(schema.fields().get(i), standings, rule.fold() == FieldRules.Fold.LAST_NOT_NULL);
      }
    }
    results.index();
    keys = 0;
  }

  /** A row wins if its ordering fields are at least those of the last winner. */
  private Standing[] standingsIn(UserDefinedSeqComparator group) {
    List<Integer> ordering = Arrays.stream(group.compareFields()).boxed().toList();
    Standing[] standings = new Standing[starts[keys]];
    GenericRow none = new GenericRow(schema.fields().size());
    for (int key = 0; key < keys; key++) {
      GenericRow best = none;
      for (int i = starts[key]; i < starts[key + 1]; i++) {
        GenericRow own = schema.value(table.batchOf(rows[i]), RowTable.rowOf(rows[i]), ordering);
        if (ordering.stream().allMatch(own::isNullAt)) {
          standings[i] = Standing.ABSENT;
        } else if (group.compare(own, best) >= 0) {
          standings[i] = Standing.WINS;
          best = own;
        } else {
          standings[i] = Standing.LOSES;
        }
      }
    }
    return standings;
  }

  private void takeLast(StoredField field, Standing[] standings, boolean skipsNulls) {
    int gathered = 0;
    for (int key = 0; key < keys; key++) {
      int i = starts[key + 1] - 1;
      while (i >= starts[key]
          && (standings[i] != Standing.WINS
              || (skipsNulls && i > starts[key] && field.isNull(table, rows[i])))) {
        i--;
      }
      if (i >= starts[key]) {
        taken[key] = rows[i];
      } else {
        field.gather(table, taken, gathered, key, results);
        field.write(null, results);
        gathered = key + 1;
      }
    }
    field.gather(table, taken, gathered, keys, results);
  }

  private void aggregate(StoredField field, Standing[] standings, FieldAggregator aggregator) {
    for (int key = 0; key < keys; key++) {
      aggregator.reset();
      Object folded = null;
      for (int i = starts[key]; i < starts[key + 1]; i++) {
        Object value = field.read(table.batchOf(rows[i]), RowTable.rowOf(rows[i]));
        folded =
            switch (standings[i]) {
              case WINS -> aggregator.agg(folded, value);
              case LOSES -> aggregator.aggReversed(folded, value);
              case ABSENT -> folded;
            };
      }
      field.write(folded, results);
    }
  }
}
