package dev.screed.paimon.table;

import dev.screed.columnar.SortKeyColumn;
import dev.screed.config.RequestedOrder;
import dev.screed.memory.MemoryBudget;
import dev.screed.rewrite.RowOrder;
import dev.screed.sort.BinaryKey;
import dev.screed.sort.SortColumn;
import dev.screed.sort.SortSettings;
import dev.screed.table.Refusal;
import dev.screed.table.TableRef;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.paimon.CoreOptions;
import org.apache.paimon.data.BinaryRow;
import org.apache.paimon.data.BinaryString;
import org.apache.paimon.data.Decimal;
import org.apache.paimon.data.InternalRow;
import org.apache.paimon.data.Timestamp;
import org.apache.paimon.data.serializer.InternalRowSerializer;
import org.apache.paimon.memory.MemorySegment;
import org.apache.paimon.table.BucketMode;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.types.DataType;
import org.apache.paimon.types.DataTypeFamily;
import org.apache.paimon.types.DataTypeRoot;
import org.apache.paimon.types.RowType;
import org.apache.parquet.schema.MessageType;
import org.jspecify.annotations.Nullable;

/** The order that a run's settings ask of an append table's rows, and those rows as bytes. */
public final class PaimonRowOrder implements RowOrder<InternalRow> {
  private static final Set<DataTypeFamily> SORTABLE =
      EnumSet.of(
          DataTypeFamily.NUMERIC,
          DataTypeFamily.CHARACTER_STRING,
          DataTypeFamily.BINARY_STRING,
          DataTypeFamily.DATETIME);

  private final List<SortColumn<DataType>> columns;
  private final List<List<InternalRow.FieldGetter>> getters = new ArrayList<>();
  private final InternalRowSerializer serializer;
  private final PaimonTableView view;

  public PaimonRowOrder(PaimonTableView view) {
    this.columns = columns(view.ref(), view.table(), view.settings().ordering());
    this.view = view;
    this.serializer = new InternalRowSerializer(view.writeType());
    for (SortColumn<DataType> column : columns) {
      List<InternalRow.FieldGetter> steps = new ArrayList<>();
      DataType type = view.writeType();
      for (int position : column.path()) {
        type = ((RowType) type).getTypeAt(position);
        steps.add(InternalRow.createFieldGetter(type, position));
      }
      getters.add(steps);
    }
  }

  /** The order of a table that is clustered incrementally, and otherwise the one that is asked. */
  public static RequestedOrder of(TableRef ref, FileStoreTable table, RequestedOrder asked) {
    CoreOptions options = table.coreOptions();
    if (!options.clusteringIncrementalEnabled()) {
      return asked;
    } else if (asked.kind() != RequestedOrder.Kind.DECLARED) {
      throw new Refusal(
          "%s is clustered incrementally, so its levels must stay in the order of its clustering.columns. Leave out %s, or change that option."
              .formatted(ref.name(), asked.setting()));
    }
    List<String> names = options.clusteringColumns();
    if (names.isEmpty()) {
      throw new Refusal(
          "%s is clustered incrementally (clustering.incremental), but has no clustering.columns. Set that option to the columns to sort by."
              .formatted(ref.name()));
    }
    return new RequestedOrder(
        kindOf(ref, options),
        names.stream()
            .distinct()
            .map(name -> new RequestedOrder.Column(name, false, true))
            .toList(),
        CoreOptions.CLUSTERING_COLUMNS.key());
  }

  /** Readers go by each file's bounds alone, so one curve serves for Paimon's two. */
  private static RequestedOrder.Kind kindOf(TableRef ref, CoreOptions options) {
    try {
      return options.clusteringStrategy(options.clusteringColumns().size())
              == CoreOptions.OrderType.ORDER
          ? RequestedOrder.Kind.SORT
          : RequestedOrder.Kind.Z_ORDER;
    } catch (IllegalArgumentException e) {
      throw new Refusal(
          "%s has clustering.strategy=%s, which Paimon does not know. Set it to auto, order, zorder or hilbert."
              .formatted(
                  ref.name(), options.toConfiguration().get(CoreOptions.CLUSTERING_STRATEGY)),
          e);
    }
  }

  /**
   * Finds the columns that the settings name, or refuses a table whose rows have an order already.
   */
  public static List<SortColumn<DataType>> columns(
      TableRef ref, FileStoreTable table, RequestedOrder ordering) {
    if (ordering.isGiven() && !table.primaryKeys().isEmpty()) {
      throw new Refusal(
          "%s has a primary key, and Paimon merges its files in the order of that key. Leave out %s."
              .formatted(ref.name(), ordering.setting()));
    } else if (ordering.isGiven()
        && table.bucketMode() != BucketMode.BUCKET_UNAWARE
        && !table.coreOptions().clusteringIncrementalEnabled()) {
      throw new Refusal(
          "%s is a bucketed append table, whose readers get each bucket's rows in the order in which they were written. Leave out %s, which is for tables with bucket=-1."
              .formatted(ref.name(), ordering.setting()));
    }
    return SortColumn.<DataType>find(
        ordering,
        table.rowType(),
        type ->
            type instanceof RowType row
                ? row.getFields().stream()
                    .map(field -> Map.entry(field.name(), field.type()))
                    .toList()
                : List.of(),
        type -> type.is(DataTypeRoot.BOOLEAN) || SORTABLE.stream().anyMatch(type::is),
        ref.name());
  }

  @Override
  public SortSettings sorting(MemoryBudget memory) {
    return SortSettings.of(view.settings().ordering().columns(), view.settings(), memory)
        .withSpills(view.spills());
  }

  @Override
  public List<SortKeyColumn> keyColumns(MessageType parquet) {
    return columns.stream().map(column -> SortKeyColumn.at(parquet, column.path())).toList();
  }

  @Override
  public void addKey(InternalRow row, BinaryKey key) {
    for (List<InternalRow.FieldGetter> steps : getters) {
      Object value = row;
      for (InternalRow.FieldGetter step : steps) {
        value = value == null ? null : step.getFieldOrNull((InternalRow) value);
      }
      add(value, key);
    }
  }

  @Override
  public byte[] encode(InternalRow row) {
    return serializer.toBinaryRow(row).toBytes();
  }

  @Override
  public InternalRow decode(byte[] bytes) {
    BinaryRow row = new BinaryRow(serializer.getArity());
    row.pointTo(MemorySegment.wrap(bytes), 0, bytes.length);
    return row;
  }

  private static void add(@Nullable Object value, BinaryKey key) {
    if (value instanceof BinaryString text) {
      key.addBytes(text.toBytes());
    } else if (value instanceof Timestamp time) {
      key.addLongs(time.getMillisecond(), time.getNanoOfMillisecond());
    } else {
      RowOrder.addPlain(value instanceof Decimal decimal ? decimal.toBigDecimal() : value, key);
    }
  }
}
