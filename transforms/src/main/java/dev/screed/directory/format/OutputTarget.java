package dev.screed.directory.format;

import static java.util.Objects.requireNonNull;

import dev.screed.columnar.bind.FieldMatch;
import dev.screed.columnar.bind.FileBinding;
import dev.screed.columnar.orc.copy.OrcLayout;
import dev.screed.columnar.parquet.ParquetLayout;
import dev.screed.columnar.vector.PlainValue;
import dev.screed.columnar.vector.SuppliedValues;
import dev.screed.config.OutputCodec;
import dev.screed.config.RequestedOrder;
import dev.screed.directory.metadata.CalendarMarks;
import dev.screed.directory.metadata.ColumnMeanings;
import dev.screed.directory.metadata.FileExtras;
import dev.screed.directory.metadata.FileHeader;
import dev.screed.directory.metadata.FileMetadata;
import dev.screed.directory.metadata.PandasMetadata;
import dev.screed.directory.metadata.PandasMetadata.RangeIndex;
import dev.screed.directory.metadata.TypeAttributes;
import dev.screed.directory.schema.DataType;
import dev.screed.directory.schema.DataType.Struct;
import dev.screed.directory.schema.OrcTypes;
import dev.screed.directory.schema.ParquetTypes;
import dev.screed.directory.schema.SchemaField;
import dev.screed.directory.schema.SchemaMerge;
import dev.screed.directory.schema.UnsupportedFile;
import dev.screed.directory.schema.ValueConversion;
import dev.screed.memory.MemoryBudget;
import dev.screed.model.FastPath;
import dev.screed.model.NewFile;
import dev.screed.rewrite.RowFile;
import dev.screed.table.DataFormat;
import dev.screed.table.Refusal;
import java.io.BufferedOutputStream;
import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStream;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.LongSupplier;
import org.apache.avro.Schema;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.parquet.format.SortingColumn;
import org.apache.parquet.schema.MessageType;
import org.jspecify.annotations.Nullable;

/** What a group's outputs are: the merged schema, in one format, with the metadata still true. */
public final class OutputTarget {
  /** Describes an output once it is whole. */
  public interface Finished {
    NewFile describe(long bytes, long rows);
  }

  /** What differs between the three libraries' open writers. */
  record RowWriter(FormatReader.Rows rows, LongSupplier size, Closeable end) {}

  private final Map<DataFormat, FastPath<FileBinding>> bindings = new EnumMap<>(DataFormat.class);
  final Map<String, FileHeader> inputs;
  private final Struct schema;
  final Map<String, String> metadata;
  final FileExtras extras;
  private final DataFormat format;
  private final boolean hasRangeIndex;

  private final @Nullable Schema avro;

  /**
   * Merges the headers of a group.
   *
   * @param headers by the file that has each, oldest first
   * @throws Refusal if they clash, or the format cannot hold them
   */
  public OutputTarget(Map<String, FileHeader> headers, DataFormat format) {
    Map<String, FileHeader> inputs = PandasMetadata.withIndexColumns(headers);
    Map<String, Struct> schemas = new LinkedHashMap<>();
    inputs.forEach((file, header) -> schemas.put(file, header.schema()));
    schemas.forEach((file, own) -> check(format, file, own));
    this.inputs = inputs;
    this.hasRangeIndex = !inputs.equals(headers);
    this.schema = SchemaMerge.of(schemas);
    check(format, schemas.keySet().iterator().next(), schema);
    ColumnMeanings.check(inputs, format);
    this.format = format;
    this.extras =
        inputs.values().stream().map(FileHeader::extras).reduce(FileExtras::and).orElseThrow();
    this.metadata = FileMetadata.merge(inputs, extras.entries(), schema, format);

    this.avro = format == DataFormat.AVRO ? AvroSchemas.write(schema, inputs) : null;
    if (format == DataFormat.ORC) {
      inputs.forEach(CalendarMarks::checkForOrc);
    }
  }

  public Struct schema() {
    return schema;
  }

  /** The order that all the files declare. */
  public List<RequestedOrder.Column> order() {
    return extras.order();
  }

  /** Names what the files have beside their rows and the outputs will lack. */
  public Optional<String> warning() {
    Set<String> keys = new TreeSet<>(extras.untrue());
    inputs.values().forEach(header -> keys.addAll(header.metadata().keySet()));
    keys.removeAll(metadata.keySet());
    keys.removeAll(List.of(CalendarMarks.SPARK_VERSION, CalendarMarks.FOREIGN_INT96));
    keys.addAll(TypeAttributes.dropped(inputs.values(), schema, format));
    return keys.isEmpty()
        ? Optional.empty()
        : Optional.of(
            "Merged files lack these metadata entries and column properties, which are not true of all their rows or have no place in %s: %s."
                .formatted(format.label(), String.join(", ", keys)));
  }

  /** {@code sorted} is the order that the rows will come in, which only Parquet can declare. */
  public RowFile<Object> open(
      OutputStream stream,
      OutputCodec codec,
      List<SortingColumn> sorted,
      MemoryBudget memory,
      Finished finished)
      throws IOException {
    FSDataOutputStream counted =
        new FSDataOutputStream(new BufferedOutputStream(stream, 256 << 10), null);
    RowWriter writer =
        switch (format) {
          case PARQUET ->
              ParquetRowWriter.open(counted, schema, parquetLayout(codec, sorted, memory), memory);
          case AVRO -> AvroRowWriter.open(counted, schema, requireNonNull(avro), codec, metadata);
          case ORC -> OrcRowWriter.open(counted, this, codec, memory);
        };
    return new RowFile<>() {
      private long rows;

      @Override
      public void write(Object row) throws IOException {
        writer.rows.add(row);
        rows++;
      }

      @Override
      public long estimatedBytes() {
        return writer.size.getAsLong();
      }

      @Override
      public NewFile finish() throws IOException {
        try (counted) {
          writer.end.close();
        }
        return finished.describe(counted.getPos(), rows);
      }
    };
  }

  public MessageType parquetSchema() {
    return ParquetTypes.write(schema);
  }

  public ParquetLayout parquetLayout(
      OutputCodec codec, List<SortingColumn> sorted, MemoryBudget memory) {
    return new MergedParquetLayout(this).with(codec, sorted, memory);
  }

  /** Empty where the values need a look: for a bloom filter, an index or an ancient date. */
  public Optional<OrcLayout> orcLayout(OutputCodec codec, MemoryBudget memory) {
    return extras.filtered().isEmpty() && !hasRangeIndex && !hasLegacyDates()
        ? Optional.of(OrcRowWriter.layout(this, codec, memory))
        : Optional.empty();
  }

  boolean hasLegacyDates() {
    return inputs.values().stream().map(FileHeader::calendar).anyMatch(CalendarMarks::isLegacy);
  }

  /** How the fast paths read the inputs of one format. */
  public FastPath<FileBinding> binding(DataFormat input) {
    return bindings.computeIfAbsent(input, this::bind);
  }

  private FastPath<FileBinding> bind(DataFormat input) {
    if (format != DataFormat.PARQUET) {
      return FastPath.declined("the output format is " + format.label());
    } else if (hasRangeIndex) {
      return FastPath.declined("the files have a pandas index that must become a column");
    } else if (input == DataFormat.ORC
        && schema.nested().anyMatch(OutputTarget::isCoarseTimestamp)) {
      // ORC stores nanoseconds, and only the rows path checks that none are lost.
      return FastPath.declined("the output has timestamps that are coarser than ORC's nanoseconds");
    }
    Map<String, SuppliedValues> fills = new HashMap<>();
    for (SchemaField column : schema.members()) {
      if (column.fallback() != null) {
        Optional<PlainValue> scalar = ParquetRowWriter.scalar(column.type(), column.fallback());
        if (scalar.isEmpty()) {
          return FastPath.declined("the nested column %s has a default".formatted(column.name()));
        }
        fills.put(column.name(), new SuppliedValues.IfAbsent(scalar.get()));
      }
    }
    return FastPath.taken(new FileBinding(FieldMatch.BY_NAME, false, fills));
  }

  private static boolean isCoarseTimestamp(SchemaField column) {
    return column.type() instanceof DataType.Timestamp time && time.unit() != DataType.Unit.NANOS;
  }

  /** ORC files that all count days the old way go on doing so. */
  boolean hybridCalendar() {
    return format == DataFormat.ORC
        && inputs.values().stream().allMatch(FileHeader::hybridCalendar);
  }

  /** Takes a row with its position in its file. */
  interface NumberedRows {
    void add(Object row, long position) throws IOException;
  }

  /**
   * As {@link #converting}, and adds the file's range index if the outputs have it as a column. The
   * header says whether the range holds, and only the file's own entries have its bounds.
   */
  NumberedRows indexing(
      FileHeader header, Map<String, String> entries, String file, FormatReader.Rows rows) {
    Struct own = header.schema();
    Optional<RangeIndex> index =
        PandasMetadata.range(header.metadata(), own)
            .filter(range -> schema.find(range.column().name()).isPresent())
            .flatMap(range -> PandasMetadata.range(FileMetadata.unfolded(entries, file), own));
    FormatReader.Rows converting =
        converting(index.map(range -> own.plus(range.column())).orElse(own), rows);
    return (row, position) ->
        converting.add(index.isEmpty() ? row : index.get().appendTo(row, position));
  }

  /** Takes rows of a file's own schema. */
  FormatReader.Rows converting(Struct own, FormatReader.Rows rows) {
    ValueConversion conversion = ValueConversion.of(own, schema, "");
    return row -> rows.add(conversion.apply(row));
  }

  private static void check(DataFormat format, String file, Struct schema) {
    if (schema.members().isEmpty() && format != DataFormat.AVRO) {
      throw UnsupportedFile.because(file, "it has no columns");
    }
    for (SchemaField column : schema.nested().toList()) {
      Optional<String> obstacle =
          switch (format) {
            case PARQUET -> ParquetTypes.obstacle(column.type());
            case ORC -> OrcTypes.obstacle(column.type());
            case AVRO -> Optional.empty();
          };
      if (obstacle.isPresent()) {
        throw UnsupportedFile.in(format, file, column, obstacle.get());
      }
    }
  }
}
