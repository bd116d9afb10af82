package dev.screed.paimon.format;

import dev.screed.columnar.bind.FieldMatch;
import dev.screed.columnar.bind.FileBinding;
import dev.screed.columnar.vector.PlainValue;
import dev.screed.columnar.vector.SuppliedValues;
import dev.screed.model.FastPath;
import dev.screed.paimon.table.PaimonFileHandle;
import dev.screed.paimon.table.PaimonParquetLayout;
import dev.screed.paimon.table.PaimonTableView;
import dev.screed.serde.Bytes;
import dev.screed.table.DataFormat;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.apache.paimon.data.BinaryRow;
import org.apache.paimon.io.DataFileMeta;
import org.apache.paimon.schema.TableSchema;
import org.apache.paimon.table.SpecialFields;
import org.apache.paimon.types.DataField;
import org.apache.paimon.types.DataType;
import org.apache.parquet.schema.Type;
import org.jspecify.annotations.Nullable;

/** Says what each file's columns mean, by the schema that the file was written with. */
public final class PaimonBindings {
  private final Map<String, SuppliedValues> partitionValues = new HashMap<>();
  private final PaimonTableView view;

  public PaimonBindings(PaimonTableView view, BinaryRow partition) {
    this.view = view;
    // Paimon's reader takes these from the manifest, and a migrated file does not hold them.
    List<DataField> fields = view.table().schema().logicalPartitionType().getFields();
    for (int i = 0; i < fields.size(); i++) {
      PlainValue value = partition.isNullAt(i) ? null : plain(fields.get(i).type(), partition, i);
      if (value != null || partition.isNullAt(i)) {
        partitionValues.put(fields.get(i).name(), new SuppliedValues.Always(value));
      }
    }
  }

  /** Declines where only Paimon's reader gives the right values. */
  public FastPath<FileBinding> of(DataFileMeta file) {
    DataFormat format = PaimonFileHandle.formatOf(file);
    if (format == DataFormat.ORC) {
      return FastPath.declined("a file is ORC");
    }
    TableSchema written = view.schemaOf(file);
    Map<Integer, DataField> then = written.idToFieldMap();
    Map<Integer, DataField> now = view.table().schema().idToFieldMap();
    for (DataField field : now.values()) {
      if (!then.getOrDefault(field.id(), field).type().equalsIgnoreNullable(field.type())) {
        return FastPath.declined(
            "the file's column %s has another type than the table's".formatted(field.name()));
      }
    }
    if (!partitionValues.keySet().containsAll(view.table().partitionKeys())) {
      return FastPath.declined(
          "a partition column is not text, a boolean, an integer, a date or a time of day");
    } else if (PaimonParquetLayout.shredsMaps(written.options())) {
      return FastPath.declined("the file was written with the option map.storage-layout");
    }
    Comparator<String> names = SchemaFit.names(view.table(), format);
    FieldMatch match = new ByWrittenName(file.fileName(), then, now.keySet(), names);

    Map<String, SuppliedValues> fills = new HashMap<>(partitionValues);
    if (view.options().rowTrackingEnabled()) {
      SuppliedValues sequence = new SuppliedValues.IfNull(file.maxSequenceNumber(), 0);
      fills.put(SpecialFields.SEQUENCE_NUMBER.name(), sequence);
      if (file.firstRowId() != null) {
        fills.put(SpecialFields.ROW_ID.name(), new SuppliedValues.IfNull(file.firstRowId(), 1));
      }
    }
    // A Parquet file with no ids came from another system, whose names may differ in case.
    return FastPath.taken(new FileBinding(match, format == DataFormat.PARQUET, fills));
  }

  /** Matches as Paimon's reader does, by the names that the columns had in the file's schema. */
  private record ByWrittenName(
      String file,
      Map<Integer, DataField> written,
      Set<Integer> tableColumns,
      Comparator<String> names)
      implements FieldMatch {

    @Override
    public boolean feeds(Candidate candidate, Type target) {
      int id = target.getId().intValue();
      // Nested fields and those of row tracking have the same names in every such file.
      DataField then = written.get(id);
      return tableColumns.contains(id)
          ? then != null && names.compare(candidate.name(), then.name()) == 0
          : names.compare(candidate.name(), target.getName()) == 0;
    }

    /** A column that the file should have, and may have under another name, is not made null. */
    @Override
    public int find(List<Candidate> candidates, Type target) {
      int found = FieldMatch.super.find(candidates, target);
      DataField expected = written.get(target.getId().intValue());
      if (found >= 0 || expected == null) {
        return found;
      }
      Set<String> known = new TreeSet<>(names);
      written.values().forEach(field -> known.add(field.name()));
      List<String> unread = new ArrayList<>(candidates.stream().map(Candidate::name).toList());
      unread.removeIf(name -> known.contains(name) || SpecialFields.isSystemField(name));
      if (!unread.isEmpty()) {
        throw SchemaFit.unmatched(file, List.of(expected.name()), unread);
      }
      return found;
    }
  }

  private static @Nullable PlainValue plain(DataType type, BinaryRow row, int i) {
    return switch (type.getTypeRoot()) {
      case CHAR, VARCHAR -> new PlainValue(Bytes.wrap(row.getString(i).toBytes()));
      case BOOLEAN -> littleEndian(row.getBoolean(i) ? 1 : 0, 1);
      case TINYINT -> littleEndian(row.getByte(i), Integer.BYTES);
      case SMALLINT -> littleEndian(row.getShort(i), Integer.BYTES);
      case INTEGER, DATE, TIME_WITHOUT_TIME_ZONE -> littleEndian(row.getInt(i), Integer.BYTES);
      case BIGINT -> littleEndian(row.getLong(i), Long.BYTES);
      default -> null;
    };
  }

  private static PlainValue littleEndian(long value, int length) {
    ByteBuffer bytes =
        ByteBuffer.allocate(Long.BYTES).order(ByteOrder.LITTLE_ENDIAN).putLong(value);
    return new PlainValue(Bytes.copyOf(bytes.position(0).limit(length)));
  }
}
