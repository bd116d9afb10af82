package dev.screed.paimon.format;

import dev.screed.columnar.bind.FieldNesting;
import dev.screed.columnar.rows.IndexedColumn;
import dev.screed.columnar.rows.RowBatch;
import dev.screed.columnar.rows.RowTable;
import dev.screed.columnar.vector.ColumnBatch;
import dev.screed.error.UnfitValue;
import dev.screed.paimon.table.FieldTypes;
import java.util.ArrayList;
import java.util.List;
import org.apache.paimon.data.GenericArray;
import org.apache.paimon.data.GenericRow;
import org.apache.paimon.data.InternalArray;
import org.apache.paimon.data.InternalMap;
import org.apache.paimon.data.InternalRow;
import org.apache.paimon.types.DataType;
import org.apache.paimon.types.DataTypes;
import org.apache.paimon.types.MultisetType;
import org.apache.paimon.types.RowType;
import org.apache.paimon.utils.InternalRowUtils;
import org.apache.parquet.schema.GroupType;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.Type;
import org.jspecify.annotations.Nullable;

/** A field of one of Paimon's types, and the leaf columns that Parquet keeps it in. */
public final class StoredField {
  /** A map as it is stored: in its order, and with any key that it has twice. */
  private record Entries(InternalArray keyArray, InternalArray valueArray) implements InternalMap {
    @Override
    public int size() {
      return keyArray.size();
    }
  }

  private final DataType type;
  private final String name;
  private final int firstLeaf;
  private final int endLeaf;

  // The definition levels of a null in it, and of anything else. They are equal if it is required.
  private final int absent;
  private final int present;

  /** The repetition level of a list's or a map's items after the first. */
  private final int itemRepetition;

  private final List<StoredField> parts = new ArrayList<>();

  /** The fields of a row, which the schema stores. */
  public static List<StoredField> allOf(RowType row, MessageType schema) {
    return new StoredField(row, schema, FieldNesting.TOP).parts;
  }

  private StoredField(DataType type, Type stored, FieldNesting place) {
    FieldNesting inside = place.within(stored);
    this.type = type;
    this.name = stored.getName();
    this.firstLeaf = place.firstLeaf();
    this.endLeaf = place.after(stored).firstLeaf();
    this.absent = place.definition();
    this.present = inside.definition();
    this.itemRepetition = inside.inItem().repetition();
    if (!stored.isPrimitive()) {
      boolean struct = type instanceof RowType;
      GroupType members =
          struct ? stored.asGroupType() : stored.asGroupType().getType(0).asGroupType();
      List<DataType> types =
          type instanceof MultisetType bag
              ? List.of(bag.getElementType(), DataTypes.INT())
              : FieldTypes.children(type);
      FieldNesting next = struct ? inside : inside.inItem();
      for (Type member : members.getFields()) {
        parts.add(new StoredField(types.get(parts.size()), member, next));
        next = next.after(member);
      }
    }
  }

  public DataType type() {
    return type;
  }

  public int firstLeaf() {
    return firstLeaf;
  }

  /** Of a top-level field, as are all that follow. */
  public boolean isNull(RowTable table, int reference) {
    return absent < present && table.column(firstLeaf, reference).isNull(RowTable.rowOf(reference));
  }

  /** The value may share the batch's bytes. */
  public @Nullable Object read(RowBatch batch, int row) {
    if (parts.isEmpty()) {
      IndexedColumn column = batch.column(firstLeaf);
      int value = column.valueOf(column.entryOf(row));
      return value < 0 ? null : LeafValues.read(type, column.values(), value);
    }
    int[] entries = new int[endLeaf];
    for (int leaf = firstLeaf; leaf < endLeaf; leaf++) {
      entries[leaf] = batch.column(leaf).entryOf(row);
    }
    return read(batch, entries);
  }

  /** Appends the field as some rows have it, with no look at its values. */
  public void gather(RowTable table, int[] references, int from, int to, RowBatch target) {
    for (int leaf = firstLeaf; leaf < endLeaf; leaf++) {
      table.gather(leaf, references, from, to, target.batches().get(leaf));
    }
  }

  public void write(@Nullable Object value, RowBatch target) {
    write(value, 0, target.batches());
  }

  /** Reads from each leaf's entry, and moves those on. */
  private @Nullable Object read(RowBatch batch, int[] entries) {
    IndexedColumn first = batch.column(firstLeaf);
    int definition = first.definition(entries[firstLeaf]);
    if (definition < present) {
      skip(entries);
      return null;
    } else if (parts.isEmpty()) {
      return LeafValues.read(type, first.values(), first.valueOf(entries[firstLeaf]++));
    } else if (type instanceof RowType) {
      GenericRow row = new GenericRow(parts.size());
      for (int i = 0; i < parts.size(); i++) {
        row.setField(i, parts.get(i).read(batch, entries));
      }
      return row;
    }
    List<List<@Nullable Object>> items = List.of(new ArrayList<>(), new ArrayList<>());
    if (definition == present) {
      skip(entries);
    } else {
      do {
        for (int i = 0; i < parts.size(); i++) {
          items.get(i).add(parts.get(i).read(batch, entries));
        }
      } while (first.repetition(entries[firstLeaf]) == itemRepetition);
    }
    GenericArray elements = new GenericArray(items.get(0).toArray());
    return parts.size() == 1
        ? elements
        : new Entries(elements, new GenericArray(items.get(1).toArray()));
  }

  private void skip(int[] entries) {
    for (int leaf = firstLeaf; leaf < endLeaf; leaf++) {
      entries[leaf]++;
    }
  }

  private void write(@Nullable Object value, int repetition, List<ColumnBatch> leaves) {
    if (value == null) {
      if (absent == present) {
        throw UnfitValue.nullInRequired("the field " + name);
      }
      addToAll(leaves, repetition, absent);
    } else if (parts.isEmpty()) {
      addToAll(leaves, repetition, present);
      try {
        LeafValues.write(type, value, leaves.get(firstLeaf).values());
      } catch (ArithmeticException e) {
        throw new UnfitValue(
            "the field %s would hold %s, which is too large for %s. Widen its type."
                .formatted(name, value, type));
      }
    } else if (value instanceof InternalRow row && type instanceof RowType) {
      for (int i = 0; i < parts.size(); i++) {
        parts.get(i).write(InternalRowUtils.get(row, i, parts.get(i).type), repetition, leaves);
      }
    } else {
      List<InternalArray> items =
          value instanceof InternalMap map
              ? List.of(map.keyArray(), map.valueArray())
              : List.of((InternalArray) value);
      writeItems(items, repetition, leaves);
    }
  }

  private void writeItems(List<InternalArray> items, int repetition, List<ColumnBatch> leaves) {
    if (items.get(0).size() == 0) {
      addToAll(leaves, repetition, present);
    }
    for (int item = 0; item < items.get(0).size(); item++) {
      for (int i = 0; i < parts.size(); i++) {
        StoredField part = parts.get(i);
        part.write(
            InternalRowUtils.get(items.get(i), item, part.type),
            item == 0 ? repetition : itemRepetition,
            leaves);
      }
    }
  }

  private void addToAll(List<ColumnBatch> leaves, int repetition, int definition) {
    for (int leaf = firstLeaf; leaf < endLeaf; leaf++) {
      leaves.get(leaf).levels().add(repetition, definition);
    }
  }
}
