package dev.screed.paimon.merge.engine;

import dev.screed.columnar.parquet.ParquetLayout;
import dev.screed.columnar.rows.IndexedColumn;
import dev.screed.columnar.rows.KeyColumns;
import dev.screed.columnar.rows.RowBatch;
import dev.screed.columnar.vector.ColumnBatch;
import dev.screed.columnar.vector.LongValues;
import dev.screed.paimon.format.LeafValues;
import dev.screed.paimon.format.StoredField;
import dev.screed.paimon.table.PaimonTableView;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.paimon.CoreOptions;
import org.apache.paimon.KeyValue;
import org.apache.paimon.data.BinaryRow;
import org.apache.paimon.data.GenericRow;
import org.apache.paimon.data.serializer.InternalRowSerializer;
import org.apache.paimon.types.DataType;
import org.apache.paimon.types.RowKind;
import org.apache.paimon.types.RowType;
import org.apache.paimon.utils.InternalRowUtils;
import org.apache.parquet.schema.MessageType;

/**
 * The columns that a merge moves: a sequence number, a kind, and the table's own. A file also has a
 * copy of each key column, which Paimon's reader ignores, and so does the merge.
 */
public final class MergeSchema {
  public static final int SEQUENCE = 0;
  public static final int KIND = 1;

  private final PaimonTableView view;
  private final RowType keyType;
  private final RowType movedType;
  private final StoredField sequence;
  private final List<StoredField> fields;
  private final List<Integer> allFields;
  private final List<Integer> keyLeaves;
  private final RowBatch pattern;
  private final InternalRowSerializer keys;

  public MergeSchema(PaimonTableView view) {
    RowType valueType = view.valueType();
    this.view = view;
    this.keyType = view.keyType();
    this.movedType = KeyValue.schema(RowType.of(), valueType);
    MessageType schema = view.parquetSchema(movedType);
    List<StoredField> moved = StoredField.allOf(movedType, schema);
    this.sequence = moved.get(SEQUENCE);
    this.fields = moved.subList(KIND + 1, moved.size());
    this.allFields = IntStream.range(0, fields.size()).boxed().toList();
    this.keyLeaves =
        view.table().schema().trimmedPrimaryKeys().stream()
            .map(name -> fields.get(valueType.getFieldIndex(name)).firstLeaf())
            .toList();
    this.pattern = new RowBatch(schema, keyLeaves);
    this.keys = new InternalRowSerializer(keyType);
  }

  public RowBatch newBatch() {
    return pattern.another();
  }

  public int leaves() {
    return pattern.allLeaves().size();
  }

  StoredField sequence() {
    return sequence;
  }

  /** The table's own. */
  List<StoredField> fields() {
    return fields;
  }

  /** The type of a file's rows, with or without the copies. */
  public RowType fileType() {
    return view.options().dataFileThinMode()
        ? movedType
        : KeyValue.schema(keyType, view.valueType());
  }

  public ParquetLayout layout(CoreOptions level) {
    MessageType file = view.parquetSchema(fileType());
    List<ParquetLayout.Twin> copies =
        IntStream.range(0, file.getFieldCount() - movedType.getFieldCount())
            .mapToObj(
                key ->
                    new ParquetLayout.Twin(file.getType(key).asPrimitiveType(), keyLeaves.get(key)))
            .toList();
    return view.parquetLayout(level, movedType).withTwins(copies);
  }

  /** A row of the table. It may share the batch's bytes. */
  public GenericRow value(RowBatch batch, int row) {
    return value(batch, row, allFields);
  }

  /** With only some of its fields. */
  public GenericRow value(RowBatch batch, int row, List<Integer> wanted) {
    GenericRow value = new GenericRow(fields.size());
    for (int field : wanted) {
      value.setField(field, fields.get(field).read(batch, row));
    }
    return value;
  }

  /** Appends a row to a batch that is being filled. */
  public void append(KeyValue row, RowBatch target) {
    sequence.write(row.sequenceNumber(), target);
    ColumnBatch kinds = target.batches().get(KIND);
    kinds.levels().add(0, 0);
    ((LongValues) kinds.values()).add(row.valueKind().toByteValue());
    for (int i = 0; i < fields.size(); i++) {
      fields.get(i).write(InternalRowUtils.get(row.value(), i, fields.get(i).type()), target);
    }
  }

  public static RowKind kindOf(long stored) {
    return RowKind.fromByteValue((byte) stored);
  }

  public BinaryRow key(KeyColumns columns, int row) {
    GenericRow key = new GenericRow(keyLeaves.size());
    for (int i = 0; i < keyLeaves.size(); i++) {
      IndexedColumn column = columns.column(i);
      key.setField(
          i,
          LeafValues.read(
              keyType.getTypeAt(i), column.values(), column.valueOf(column.entryOf(row))));
    }
    return keys.toBinaryRow(key).copy();
  }

  /** One key, as row zero. */
  public KeyColumns columnsOf(BinaryRow key) {
    List<IndexedColumn> columns = new ArrayList<>();
    for (int i = 0; i < keyLeaves.size(); i++) {
      IndexedColumn column = new IndexedColumn(pattern.column(keyLeaves.get(i)).column());
      column.batch().levels().add(0, 0);
      DataType type = keyType.getTypeAt(i);
      LeafValues.write(type, InternalRowUtils.get(key, i, type), column.batch().values());
      column.index();
      columns.add(column);
    }
    return new KeyColumns(columns);
  }
}
