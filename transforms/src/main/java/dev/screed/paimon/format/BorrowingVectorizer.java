package dev.screed.paimon.format;

import dev.screed.error.UnfitValue;
import java.io.IOException;
import java.time.Duration;
import java.util.Iterator;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.paimon.data.InternalRow;
import org.apache.paimon.data.columnar.ColumnarRow;
import org.apache.paimon.data.columnar.VectorizedColumnBatch;
import org.apache.paimon.format.FormatWriter;
import org.apache.paimon.format.orc.OrcTypeUtil;
import org.apache.paimon.format.orc.reader.AbstractOrcColumnVector;
import org.apache.paimon.format.orc.writer.FieldWriter;
import org.apache.paimon.format.orc.writer.FieldWriterFactory;
import org.apache.paimon.format.orc.writer.RowDataVectorizer;
import org.apache.paimon.format.orc.writer.Vectorizer;
import org.apache.paimon.io.BundleRecords;
import org.apache.paimon.io.VectorizedBundleRecords;
import org.apache.paimon.shade.org.apache.hadoop.hive.ql.exec.vector.ColumnVector;
import org.apache.paimon.shade.org.apache.hadoop.hive.ql.exec.vector.LongColumnVector;
import org.apache.paimon.shade.org.apache.hadoop.hive.ql.exec.vector.TimestampColumnVector;
import org.apache.paimon.shade.org.apache.hadoop.hive.ql.exec.vector.VectorizedRowBatch;
import org.apache.paimon.types.DataField;
import org.apache.paimon.types.DataType;
import org.apache.paimon.types.RowType;
import org.jspecify.annotations.Nullable;

/**
 * Fills the batches of Paimon's ORC writer. Where a whole batch comes from Paimon's ORC reader, its
 * plain columns are borrowed as they are, and only the others are copied a value at a time.
 */
@SuppressWarnings("serial") // It never leaves its writer.
final class BorrowingVectorizer extends Vectorizer<InternalRow> {
  /** As the bytes that a row has added, it makes the writer write its batch. */
  private static final long FULL = Long.MAX_VALUE / 2;

  /** Calendars, and ORC's writers, differ only before this. */
  private static final long FIRST_PLAIN_MILLIS = Duration.ofDays(2).toMillis();

  private final RowDataVectorizer byRows;
  private final List<DataField> fields;
  private final List<FieldWriter> writers;
  private @Nullable VectorizedRowBatch target;
  private @Nullable VectorizedColumnBatch source;
  private ColumnVector[] own = {};
  private boolean endsBatch;

  BorrowingVectorizer(RowType type, boolean legacyInstants) {
    super(OrcTypeUtil.convertToOrcSchema(type));
    this.fields = type.getFields();
    this.byRows = new RowDataVectorizer(getSchema(), fields, legacyInstants);
    FieldWriterFactory factory = new FieldWriterFactory(legacyInstants);
    this.writers = fields.stream().map(field -> field.type().accept(factory)).toList();
  }

  /** {@code writer} must be the one that calls this. */
  void write(BundleRecords bundle, FormatWriter writer) throws IOException {
    boolean isBatch = bundle instanceof VectorizedBundleRecords batch && batch.selected() == null;
    if (isBatch && bundle.rowCount() > 0 && (target == null || target.size == 0)) {
      source = ((VectorizedBundleRecords) bundle).batch();
      try {
        writer.addElement(new ColumnarRow(source));
      } finally {
        source = null;
        if (target != null) {
          target.cols = own;
        }
      }
      return;
    }
    for (Iterator<InternalRow> rows = bundle.iterator(); rows.hasNext(); ) {
      InternalRow row = rows.next();
      // So that the next batch finds the writer's empty.
      endsBatch = isBatch && !rows.hasNext();
      writer.addElement(row);
    }
    endsBatch = false;
  }

  @Override
  public long vectorize(InternalRow row, VectorizedRowBatch batch) {
    if (target == null) {
      target = batch;
      own = batch.cols;
    }
    if (source == null) {
      long bytes = byRows.vectorize(row, batch);
      return endsBatch ? FULL : bytes;
    }
    batch.cols = own.clone();
    for (int column = 0; column < own.length; column++) {
      ColumnVector stored =
          source.columns[column] instanceof AbstractOrcColumnVector orc
              ? ExactPaimonOrcReader.vectorOf(orc)
              : null;
      if (stored != null && mayBorrow(stored, column, source.getNumRows())) {
        batch.cols[column] = stored;
      } else {
        copy(source, column);
      }
    }
    batch.size = source.getNumRows();
    return FULL;
  }

  private boolean mayBorrow(ColumnVector stored, int column, int rows) {
    DataType type = fields.get(column).type();
    if (stored.getClass() != own[column].getClass() || !(stored.noNulls || type.isNullable())) {
      return false;
    }
    IntStream present =
        IntStream.range(0, stored.isRepeating ? 1 : rows)
            .filter(row -> stored.noNulls || !stored.isNull[row]);
    return switch (type.getTypeRoot()) {
      case BOOLEAN, TINYINT, SMALLINT, INTEGER, BIGINT -> true;
      // ORC's writers of these would add a repeated value to the column's sum only once.
      case FLOAT, DOUBLE, DECIMAL -> !stored.isRepeating;
      case CHAR, VARCHAR, BINARY, VARBINARY, TIME_WITHOUT_TIME_ZONE -> true;
      case DATE -> present.allMatch(row -> ((LongColumnVector) stored).vector[row] >= 0);
      case TIMESTAMP_WITHOUT_TIME_ZONE, TIMESTAMP_WITH_LOCAL_TIME_ZONE ->
          present.allMatch(row -> ((TimestampColumnVector) stored).time[row] >= FIRST_PLAIN_MILLIS);
      default -> false;
    };
  }

  private void copy(VectorizedColumnBatch from, int column) {
    ColumnVector vector = own[column];
    vector.ensureSize(from.getNumRows(), false);
    ColumnarRow row = new ColumnarRow(from);
    for (int id = 0; id < from.getNumRows(); id++) {
      row.setRowId(id);
      if (!row.isNullAt(column)) {
        writers.get(column).write(id, vector, row, column);
      } else if (fields.get(column).type().isNullable()) {
        vector.noNulls = false;
        vector.isNull[id] = true;
      } else {
        throw UnfitValue.nullInRequired("the column " + fields.get(column).name());
      }
    }
  }
}
