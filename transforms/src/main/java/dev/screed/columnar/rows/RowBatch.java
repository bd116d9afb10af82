package dev.screed.columnar.rows;

import dev.screed.columnar.vector.ColumnBatch;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.schema.MessageType;

/** A window on some rows: all their leaf columns, and where in their file they are. */
public final class RowBatch {
  public static final int MOST_ROWS = 1 << RowTable.ROW_BITS;

  private final MessageType schema;
  private final List<Integer> keyLeaves;
  private final List<Integer> allLeaves;
  private final List<IndexedColumn> columns;
  private final List<ColumnBatch> batches;
  private final KeyColumns keys;
  private long position;
  private int rows;

  public RowBatch(MessageType schema, List<Integer> keyLeaves) {
    this(schema, schema.getColumns(), keyLeaves);
  }

  private RowBatch(MessageType schema, List<ColumnDescriptor> leaves, List<Integer> keyLeaves) {
    this.schema = schema;
    this.keyLeaves = keyLeaves;
    this.allLeaves = IntStream.range(0, leaves.size()).boxed().toList();
    this.columns = leaves.stream().map(IndexedColumn::new).toList();
    this.batches = columns.stream().map(IndexedColumn::batch).toList();
    this.keys = new KeyColumns(keyLeaves.stream().map(columns::get).toList());
  }

  /** An empty batch with the same columns. */
  public RowBatch another() {
    return new RowBatch(schema, columns.stream().map(IndexedColumn::column).toList(), keyLeaves);
  }

  public MessageType schema() {
    return schema;
  }

  public List<Integer> keyLeaves() {
    return keyLeaves;
  }

  public List<Integer> allLeaves() {
    return allLeaves;
  }

  public IndexedColumn column(int leaf) {
    return columns.get(leaf);
  }

  public KeyColumns keys() {
    return keys;
  }

  /** What to append rows to, between {@link #clear} and {@link #index}. */
  public List<ColumnBatch> batches() {
    return batches;
  }

  public void clear() {
    batches.forEach(ColumnBatch::clear);
    rows = 0;
  }

  public void index() {
    columns.forEach(IndexedColumn::index);
  }

  /** Tells that row zero is at this position, and that this many may be looked at, or fewer. */
  public void shows(long firstPosition, long available) {
    position = firstPosition;
    rows = (int) Math.min(available, MOST_ROWS);
  }

  public long position() {
    return position;
  }

  public int rows() {
    return rows;
  }

  public boolean holds(long wanted) {
    return wanted >= position && wanted < position + rows;
  }

  /** An estimate of a row's plain size. */
  public double bytesPerRow() {
    double bytes = 0;
    for (IndexedColumn column : columns) {
      bytes += column.bytesPerRow();
    }
    return bytes;
  }

  /** An estimate of the memory that it takes. */
  public long heldBytes() {
    return columns.stream().mapToLong(IndexedColumn::heldBytes).sum();
  }
}
