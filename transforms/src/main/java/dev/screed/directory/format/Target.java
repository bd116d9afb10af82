package dev.screed.directory.format;

import dev.screed.columnar.Binding;
import dev.screed.columnar.FieldMatch;
import dev.screed.columnar.Fill;
import dev.screed.columnar.ParquetLayout;
import dev.screed.columnar.Scalar;
import dev.screed.directory.schema.Conversion;
import dev.screed.directory.schema.DataType;
import dev.screed.directory.schema.DataType.Struct;
import dev.screed.directory.schema.Member;
import dev.screed.directory.schema.SchemaMerge;
import dev.screed.table.Codec;
import dev.screed.table.DataFormat;
import java.io.IOException;
import java.io.OutputStream;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import org.apache.avro.Schema;
import org.apache.parquet.column.ParquetProperties;

/** What a group's outputs are: the merged schema, in one format, with the metadata still true. */
public final class Target {
  private static final int ROW_GROUP_BYTES = 128 << 20;

  private interface Writers {
    RowWriter open(OutputStream stream, Codec codec) throws IOException;
  }

  private final Map<String, Header> inputs;
  private final Struct schema;
  private final Map<String, String> metadata;
  private final boolean hybridCalendar;
  private final Writers writers;

  /**
   * Merges the headers of a group.
   *
   * @param inputs by the file that has each, oldest first
   * @throws Refusal if they clash, or the format cannot hold them
   */
  public Target(Map<String, Header> inputs, DataFormat format) {
    Map<String, Struct> schemas = new LinkedHashMap<>();
    inputs.forEach((file, header) -> schemas.put(file, header.schema()));
    schemas.forEach((file, own) -> check(format, file, own));
    this.inputs = inputs;
    this.schema = SchemaMerge.of(schemas);
    check(format, schemas.keySet().iterator().next(), schema);
    this.metadata = FileMetadata.merge(inputs, schema, format);
    this.hybridCalendar =
        format == DataFormat.ORC && inputs.values().stream().allMatch(Header::hybridCalendar);
    this.writers = writers(format);
  }

  public Struct schema() {
    return schema;
  }

  public RowWriter open(OutputStream stream, Codec codec) throws IOException {
    return writers.open(stream, codec);
  }

  public ParquetLayout parquetLayout(Codec codec) {
    return new ParquetLayout(
        ParquetTypes.write(schema),
        ParquetProperties.builder().withExtraMetaData(metadata).build(),
        codec,
        null,
        ROW_GROUP_BYTES);
  }

  /** How the fast paths read the inputs. Empty if a default is more than they can supply. */
  public Optional<Binding> binding() {
    Map<String, Fill> fills = new HashMap<>();
    for (Member column : schema.members()) {
      if (column.fallback() != null) {
        Optional<Scalar> scalar = ParquetRowWriter.scalar(column.type(), column.fallback());
        if (scalar.isEmpty()) {
          return Optional.empty();
        }
        fills.put(column.name(), new Fill.IfAbsent(scalar.get()));
      }
    }
    return Optional.of(new Binding(FieldMatch.BY_NAME, false, fills));
  }

  /**
   * ORC stores nanoseconds, and only the {@code rows} path checks that none are lost in a coarser
   * unit.
   */
  public boolean hasCoarseTimestamps() {
    return schema
        .nested()
        .anyMatch(
            column ->
                column.type() instanceof DataType.Timestamp time
                    && time.unit() != DataType.Unit.NANOS);
  }

  /** ORC files that all count days the old way go on doing so. */
  boolean hybridCalendar() {
    return hybridCalendar;
  }

  /** Takes rows of a file's own schema. */
  Format.Rows converting(Struct own, Format.Rows rows) {
    Conversion conversion = Conversion.of(own, schema, "");
    return row -> rows.add(conversion.apply(row));
  }

  private Writers writers(DataFormat format) {
    return switch (format) {
      case PARQUET -> (stream, codec) -> new ParquetRowWriter(stream, schema, parquetLayout(codec));
      case AVRO -> {
        Schema avro = AvroSchemas.write(schema, inputs);
        yield (stream, codec) -> new AvroRowWriter(stream, schema, avro, codec, metadata);
      }
      case ORC -> {
        boolean marked =
            inputs.values().stream().anyMatch(header -> Calendars.isLegacy(header.calendar()));
        OrcValues values = new OrcValues(marked);
        yield (stream, codec) ->
            new OrcRowWriter(stream, schema, values, codec, metadata, hybridCalendar);
      }
    };
  }

  private static void check(DataFormat format, String file, Struct schema) {
    if (schema.members().isEmpty() && format != DataFormat.AVRO) {
      throw Unsupported.because(file, "it has no columns");
    }
    for (Member column : schema.nested().toList()) {
      Optional<String> obstacle =
          switch (format) {
            case PARQUET -> ParquetTypes.obstacle(column);
            case ORC -> OrcTypes.obstacle(column.type());
            case AVRO -> Optional.empty();
          };
      if (obstacle.isPresent()) {
        throw Unsupported.in(format, file, column, obstacle.get());
      }
    }
  }
}
