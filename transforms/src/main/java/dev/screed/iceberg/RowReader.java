package dev.screed.iceberg;

import dev.screed.columnar.RowSink;
import dev.screed.table.DataFormat;
import dev.screed.table.Failure;
import dev.screed.table.FilePart;
import dev.screed.table.LiveFile;
import java.io.IOException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.data.GenericDataUtil;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.formats.FormatModelRegistry;
import org.apache.iceberg.formats.ReadBuilder;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/** Reads the files of one group through Iceberg's generic readers, as an engine would. */
final class RowReader {

  private final TableView view;
  private final PartitionSpec spec;
  private final StructLike tuple;
  private final Map<Types.NestedField, Optional<Object>> identityValues;
  private final PieceDeletes deletes;

  RowReader(TableView view, Partition partition, List<FilePart> parts) {
    this(view, partition, parts, null);
  }

  RowReader(
      TableView view, Partition partition, List<FilePart> parts, @Nullable DeleteScans scans) {
    this.view = view;
    this.spec = partition.spec(view.table());
    this.tuple = partition.tuple(spec);
    this.identityValues = partition.identityValues(spec, view.schema());
    this.deletes = new PieceDeletes(view, spec, tuple, parts, scans);
  }

  /** Gives each row to the sink, to keep or to drop. A kept row is valid until the next one. */
  void read(FilePart part, RowSink<Record> sink) throws IOException {
    LiveFile file = part.file();
    BitSet positions = deletes.positions(file);
    Schema schema =
        withDeleteColumns(view.schema(), PieceDeletes.keyIds(file), !positions.isEmpty());
    Predicate<Record> deletedByKey = deletes.byKey(file, schema);
    int position = schema.columns().size() - 1;
    long rows = 0;
    try (CloseableIterable<Record> records = open(part, schema)) {
      for (Record row : records) {
        rows++;
        if ((!positions.isEmpty() && positions.get(row.get(position, Long.class).intValue()))
            || deletedByKey.test(row)) {
          sink.drop();
        } else {
          sink.keep(row);
        }
      }
    }
    part.checkRows(rows);
  }

  /** The positions of a part's deleted rows. Only the key columns are read, and only if need be. */
  BitSet deletedRows(FilePart part) throws IOException {
    BitSet deleted = deletes.positions(part.file());
    Set<Integer> keyIds = PieceDeletes.keyIds(part.file());
    if (!keyIds.isEmpty()) {
      Schema schema = withDeleteColumns(TypeUtil.select(view.schema(), keyIds), keyIds, true);
      if (deletes.markByKey(part, schema, deleted)) {
        return deleted;
      }
      Predicate<Record> deletedByKey = deletes.byKey(part.file(), schema);
      int position = schema.columns().size() - 1;
      try (CloseableIterable<Record> records = open(part, schema)) {
        for (Record row : records) {
          if (deletedByKey.test(row)) {
            deleted.set(Math.toIntExact(row.get(position, Long.class)));
          }
        }
      }
    }
    return deleted;
  }

  /** All of a part's rows, deleted or not. */
  CloseableIterable<Record> open(FilePart part, Schema schema) throws IOException {
    LiveFile file = part.file();
    FileIO io = view.table().io();
    DataFile entry = DataHandle.rebuild(file, DataFiles.builder(spec), tuple);
    InputFile input =
        CheckedInput.of(io, entry, () -> io.newInputFile(entry), part.start(), part.end());
    ReadBuilder<Record, Schema> reader =
        FormatModelRegistry.<Record, Schema>readBuilder(
                FileFormat.valueOf(file.format().name()), Record.class, input)
            .project(schema)
            .idToConstant(constants(file, input, schema));
    // ORC's writer keeps references to a row's bytes until its batch is full.
    if (view.state().outputFormat() != DataFormat.ORC) {
      reader = reader.reuseContainers();
    }
    if (view.nameMapping() != null) {
      reader = reader.withNameMapping(view.nameMapping());
    }
    CloseableIterable<Record> rows =
        (part.isWhole() ? reader : reader.split(part.start(), part.bytes())).build();
    return file.format() == DataFormat.AVRO
        ? rows
        : CloseableIterable.transform(rows, RowFit.toMicros(schema));
  }

  private Map<Integer, @Nullable Object> constants(LiveFile file, InputFile input, Schema schema)
      throws IOException {
    Map<Integer, @Nullable Object> constants = new HashMap<>();
    if (file.format() == DataFormat.ORC) {
      OrcDefaults.missingFrom(input, schema, view.nameMapping())
          .forEach(
              field ->
                  constants.put(
                      field.fieldId(),
                      GenericDataUtil.internalToGeneric(field.type(), field.initialDefault())));
    }
    identityValues.forEach(
        (field, value) ->
            constants.put(
                field.fieldId(),
                GenericDataUtil.internalToGeneric(field.type(), value.orElse(null))));
    Long firstRowId = DataHandle.of(file).firstRowId();
    if (firstRowId != null) {
      constants.put(MetadataColumns.ROW_ID.fieldId(), firstRowId);
      constants.put(MetadataColumns.LAST_UPDATED_SEQUENCE_NUMBER.fieldId(), file.sequence());
    }
    return constants;
  }

  /** Appends the key columns that have been dropped since their deletes, and the row's position. */
  private Schema withDeleteColumns(Schema schema, Set<Integer> keyIds, boolean withPosition) {
    List<Types.NestedField> columns = new ArrayList<>(schema.columns());
    keyIds.stream()
        .sorted()
        .filter(id -> schema.findField(id) == null)
        .forEach(id -> columns.add(droppedColumn(id)));
    if (withPosition) {
      columns.add(MetadataColumns.ROW_POSITION);
    }
    return columns.size() == schema.columns().size() ? schema : new Schema(columns);
  }

  private Types.NestedField droppedColumn(int id) {
    return view.table().schemas().values().stream()
        .sorted(Comparator.comparingInt(Schema::schemaId).reversed())
        .flatMap(schema -> Stream.ofNullable(schema.asStruct().field(id)))
        .findFirst()
        // A newer column may have taken its name.
        .map(
            field ->
                Types.NestedField.from(field)
                    .withName("dropped_" + id + "_" + field.name())
                    .asOptional()
                    .build())
        .orElseThrow(
            () ->
                new Failure(
                    "An equality delete matches on field %d, which was dropped from a struct or is in no schema of the table, so it cannot be applied."
                        .formatted(id)));
  }
}
