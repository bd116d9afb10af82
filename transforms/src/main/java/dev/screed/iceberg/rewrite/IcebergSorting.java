package dev.screed.iceberg.rewrite;

import dev.screed.columnar.SortKeyColumn;
import dev.screed.iceberg.table.IcebergRowOrder;
import dev.screed.iceberg.table.IcebergTableView;
import dev.screed.memory.MemoryBudget;
import dev.screed.model.FilePart;
import dev.screed.rewrite.RowOrder;
import dev.screed.sort.BinaryKey;
import dev.screed.sort.SortSettings;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import org.apache.iceberg.data.Record;
import org.apache.parquet.schema.MessageType;
import org.jspecify.annotations.Nullable;

/** A table's sort order, as the rewrite driver needs it. */
final class IcebergSorting implements RowOrder<Record> {
  private final IcebergTableView view;
  private final IcebergRowOrder order;
  private final Supplier<IcebergRowReader> readers;
  private final BiConsumer<Record, BinaryKey> keys;
  private @Nullable IcebergRowCodec codec;

  IcebergSorting(IcebergTableView view, IcebergRowOrder order, Supplier<IcebergRowReader> readers) {
    this.view = view;
    this.order = order;
    this.readers = readers;
    this.keys = order.keysOf(view.schema());
  }

  @Override
  public SortSettings sorting(MemoryBudget memory) {
    return SortSettings.of(order.columns(), view.settings(), memory).withSpills(view.spills());
  }

  @Override
  public List<SortKeyColumn> keyColumns(MessageType parquet) {
    return order.keyColumns(parquet);
  }

  @Override
  public Optional<List<FilePart>> alreadySorted(List<FilePart> parts) {
    return DisjointSortedFiles.of(view, order, readers.get(), parts);
  }

  @Override
  public void addKey(Record row, BinaryKey key) {
    keys.accept(row, key);
  }

  @Override
  public byte[] encode(Record row) throws IOException {
    return codec().encode(row);
  }

  @Override
  public Record decode(byte[] row) throws IOException {
    return codec().decode(row);
  }

  private IcebergRowCodec codec() {
    if (codec == null) {
      codec = new IcebergRowCodec(view.schema());
    }
    return codec;
  }
}
