package dev.screed.directory.scan;

import dev.screed.columnar.SortKeyColumn;
import dev.screed.config.RequestedOrder;
import dev.screed.config.Settings;
import dev.screed.directory.schema.DataType;
import dev.screed.directory.schema.RowBytes;
import dev.screed.directory.schema.ValueEncodings;
import dev.screed.memory.MemoryBudget;
import dev.screed.rewrite.RowOrder;
import dev.screed.sort.BinaryKey;
import dev.screed.sort.SortColumn;
import dev.screed.sort.SortSettings;
import dev.screed.sort.SortSettings.Spills;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.parquet.format.SortingColumn;
import org.apache.parquet.schema.MessageType;
import org.jspecify.annotations.Nullable;

/** The order that a run's settings or a group's files ask of its rows, and those rows as bytes. */
public final class DirectoryRowOrder implements RowOrder<Object> {
  private final Settings settings;
  private final Spills spills;
  private final RequestedOrder ordering;
  private final List<SortColumn<DataType>> columns;

  /**
   * A column that the group's files lack is null in all its rows, and is left out.
   *
   * @param declared the files' own order, which counts if the run names none
   */
  public DirectoryRowOrder(
      PinnedDirectory directory, DataType.Struct schema, List<RequestedOrder.Column> declared) {
    this.settings = directory.settings();
    // A directory with encrypted files is refused.
    this.spills = Spills.forTable(directory.root().toString(), false);
    RequestedOrder asked =
        settings.ordering().kind() == RequestedOrder.Kind.DECLARED
            ? new RequestedOrder(RequestedOrder.Kind.SORT, declared)
            : settings.ordering();
    Set<String> names = SortColumn.names(schema, DirectoryRowOrder::members);
    List<RequestedOrder.Column> present =
        asked.columns().stream().filter(column -> names.contains(column.name())).toList();
    this.ordering = new RequestedOrder(asked.kind(), present);
    this.columns = find(directory, ordering, schema);
  }

  /** Refuses a column that is in none of a directory's schemas, or that has no order in one. */
  static void check(PinnedDirectory directory, Collection<DataType.Struct> schemas) {
    RequestedOrder asked = directory.settings().ordering();
    Set<RequestedOrder.Column> missing = new LinkedHashSet<>(asked.columns());
    for (DataType.Struct schema : schemas) {
      DirectoryRowOrder found = new DirectoryRowOrder(directory, schema, List.of());
      found.ordering.columns().forEach(missing::remove);
    }
    RequestedOrder unfound = new RequestedOrder(asked.kind(), List.copyOf(missing));
    schemas.stream()
        .max(Comparator.comparingInt(schema -> schema.members().size()))
        .ifPresent(widest -> find(directory, unfound, widest));
  }

  public boolean sorts() {
    return !columns.isEmpty();
  }

  @Override
  public SortSettings sorting(MemoryBudget memory) {
    return SortSettings.of(ordering.columns(), settings, memory).withSpills(spills);
  }

  @Override
  public List<SortKeyColumn> keyColumns(MessageType parquet) {
    return columns.stream().map(column -> SortKeyColumn.at(parquet, column.path())).toList();
  }

  /** What a Parquet output declares. A z-order is not an order of any one column. */
  public List<SortingColumn> declaration(MessageType parquet) {
    if (ordering.kind() != RequestedOrder.Kind.SORT) {
      return List.of();
    }
    List<SortKeyColumn> keys = keyColumns(parquet);
    List<SortingColumn> declared = new ArrayList<>();
    for (int i = 0; i < keys.size(); i++) {
      RequestedOrder.Column column = ordering.columns().get(i);
      declared.add(new SortingColumn(keys.get(i).leaf(), column.descending(), column.nullsFirst()));
    }
    return declared;
  }

  @Override
  public void addKey(Object row, BinaryKey key) {
    for (SortColumn<DataType> column : columns) {
      Object value = row;
      for (int position : column.path()) {
        value = value == null ? null : ((Object[]) value)[position];
      }
      add(value, column.type(), key);
    }
  }

  @Override
  public byte[] encode(Object row) throws IOException {
    return RowBytes.encode(row);
  }

  @Override
  public Object decode(byte[] bytes) {
    return RowBytes.decode(bytes);
  }

  private static List<SortColumn<DataType>> find(
      PinnedDirectory directory, RequestedOrder ordering, DataType.Struct schema) {
    String name = "the data in " + directory.root().path();
    return SortColumn.find(ordering, schema, DirectoryRowOrder::members, DataType::hasOrder, name);
  }

  private static List<Map.Entry<String, DataType>> members(DataType type) {
    return type instanceof DataType.Struct struct && struct.form() != DataType.Form.VARIANT
        ? struct.members().stream().map(member -> Map.entry(member.name(), member.type())).toList()
        : List.of();
  }

  private static void add(@Nullable Object value, DataType type, BinaryKey key) {
    if (value == null) {
      key.addNull();
    } else if (value instanceof Long whole) {
      key.addLong(type.equals(DataType.Int.UINT64) ? whole ^ Long.MIN_VALUE : whole);
    } else if (value instanceof Instant time) {
      key.addLongs(time.getEpochSecond(), time.getNano());
    } else if (type == DataType.Simple.INT96) {
      add(ValueEncodings.fromInt96((byte[]) value), type, key);
    } else if (type == DataType.Simple.FLOAT16) {
      key.addDouble(ValueEncodings.fromFloat16((byte[]) value));
    } else {
      RowOrder.addPlain(value, key);
    }
  }
}
