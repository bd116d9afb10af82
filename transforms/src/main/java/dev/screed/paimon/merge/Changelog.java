package dev.screed.paimon.merge;

import dev.screed.columnar.rows.RowTable;
import dev.screed.paimon.merge.engine.MergeSchema;
import dev.screed.paimon.merge.engine.RowVersion;
import dev.screed.paimon.table.PaimonTableView;
import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.paimon.CoreOptions;
import org.apache.paimon.codegen.RecordEqualiser;
import org.apache.paimon.data.InternalRow;
import org.apache.paimon.io.DataFileMeta;
import org.apache.paimon.types.RowKind;
import org.apache.paimon.utils.ValueEqualiserSupplier;
import org.jspecify.annotations.Nullable;

/** Tells a table's consumers what a merge did to each key, by the table's changelog options. */
final class Changelog implements Closeable {
  /** A key's row, if it had one, and the row that it has now. */
  private record Change(@Nullable RowVersion before, RowVersion after, RowKind kindIfNew) {}

  private final List<Change> changes = new ArrayList<>();
  private final RowPicks rows = new RowPicks();
  private final MergeSchema schema;
  private final RowTable table;
  private final PickWriter writer;
  private final boolean logsDeletes;
  private final boolean logsOldValues;

  /** Where an update that changes nothing is left out. */
  private final @Nullable RecordEqualiser sameValues;

  Changelog(PaimonTableView view, MergeSchema schema, RowTable table, PickWriter writer) {
    CoreOptions options = view.options();
    this.schema = schema;
    this.table = table;
    this.writer = writer;
    this.logsDeletes = !options.changelogProducerIgnoreDelete();
    this.logsOldValues = !options.changelogProducerIgnoreUpdateBefore();
    this.sameValues =
        options.changelogRowDeduplicate()
            ? ValueEqualiserSupplier.fromIgnoreFields(
                    view.valueType(), options.changelogRowDeduplicateIgnoreFields())
                .get()
            : null;
  }

  void add(@Nullable RowVersion before, RowVersion after) {
    changes.add(new Change(before, after, RowKind.INSERT));
  }

  /** A new key whose row keeps its kind. */
  void addAsItIs(RowVersion row) {
    changes.add(new Change(null, row, row.kind()));
  }

  /** Writes the changes that this many input rows have made, once those have been folded. */
  void write(int inputRows, double largestRow) throws IOException {
    rows.clear();
    changes.forEach(this::pick);
    changes.clear();
    // So that the writer can tell how far it has got, and size its files.
    rows.drop(Math.max(0, inputRows - rows.size()));
    writer.write(rows, table, largestRow);
  }

  List<DataFileMeta> finish() throws IOException {
    return writer.finish();
  }

  @Override
  public void close() throws IOException {
    writer.close();
  }

  private void pick(Change change) {
    RowVersion before = change.before;
    RowVersion after = change.after;
    if (before == null) {
      if (after.isAdd()) {
        rows.add(after.reference(), change.kindIfNew);
      }
    } else if (!after.isAdd()) {
      if (logsDeletes) {
        rows.add(before.reference(), RowKind.DELETE);
      }
    } else if (sameValues == null || !sameValues.equals(valueOf(before), valueOf(after))) {
      if (logsOldValues) {
        rows.add(before.reference(), RowKind.UPDATE_BEFORE);
      }
      rows.add(after.reference(), RowKind.UPDATE_AFTER);
    }
  }

  private InternalRow valueOf(RowVersion version) {
    return schema.value(table.batchOf(version.reference()), version.row());
  }
}
