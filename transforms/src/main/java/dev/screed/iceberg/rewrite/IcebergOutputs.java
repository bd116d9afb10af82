package dev.screed.iceberg.rewrite;

import static org.apache.iceberg.TableProperties.PARQUET_ROW_GROUP_SIZE_BYTES;
import static org.apache.iceberg.TableProperties.PARQUET_ROW_GROUP_SIZE_BYTES_DEFAULT;

import dev.screed.columnar.orc.OrcZstd;
import dev.screed.columnar.orc.copy.WrittenOrcFile;
import dev.screed.columnar.parquet.write.WrittenParquetFile;
import dev.screed.iceberg.table.IcebergOrcLayout;
import dev.screed.iceberg.table.IcebergPartition;
import dev.screed.iceberg.table.IcebergRowOrder;
import dev.screed.iceberg.table.IcebergTableView;
import dev.screed.iceberg.table.NewDataFiles;
import dev.screed.iceberg.table.RowFit;
import dev.screed.io.OutputDestination;
import dev.screed.memory.MemoryBudget;
import dev.screed.model.NewFile;
import dev.screed.rewrite.OrcRewrite;
import dev.screed.rewrite.OutputTracker;
import dev.screed.rewrite.RewriteSupport;
import dev.screed.rewrite.RowFile;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.FieldMetrics;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.Metrics;
import org.apache.iceberg.MetricsConfig;
import org.apache.iceberg.MetricsUtil;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.SortOrder;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.encryption.EncryptedOutputFile;
import org.apache.iceberg.formats.FormatModelRegistry;
import org.apache.iceberg.inmemory.InMemoryInputFile;
import org.apache.iceberg.io.DataWriter;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.io.OutputFileFactory;
import org.apache.iceberg.orc.OrcMetrics;
import org.apache.iceberg.parquet.ParquetSchemaUtil;
import org.apache.iceberg.parquet.ParquetUtil;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.util.PropertyUtil;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.statistics.Statistics;

/** Names and describes the new files of one attempt at one piece, in the group's own spec. */
public final class IcebergOutputs implements RewriteSupport.Outputs<Record> {
  private final OutputTracker created;
  private final MemoryBudget memory;
  private final IcebergTableView view;
  private final IcebergPartition partition;
  private final PartitionSpec spec;
  private final StructLike tuple;
  private final FileFormat format;
  private final OutputFileFactory names;

  IcebergOutputs(
      IcebergTableView view,
      IcebergPartition partition,
      FileFormat format,
      OutputTracker created,
      MemoryBudget memory) {
    this.created = created;
    this.memory = memory;
    this.view = view;
    this.partition = partition;
    this.spec = partition.spec(view.table());
    this.tuple = partition.tuple(spec);
    this.format = format;
    // A fresh operation id, so that no attempt can write over another's files.
    this.names =
        OutputFileFactory.builderFor(view.placingFiles(), 0, 0)
            .format(format)
            .operationId(UUID.randomUUID().toString())
            .build();
  }

  EncryptedOutputFile create() {
    EncryptedOutputFile file =
        spec.isUnpartitioned() ? names.newOutputFile() : names.newOutputFile(spec, tuple);
    created.add(file.encryptingOutputFile().location());
    return file;
  }

  @Override
  public OutputDestination newDestination() {
    OutputFile file = create().encryptingOutputFile();
    return new OutputDestination(file.location(), file.create());
  }

  @Override
  public RowFile<OrcRewrite.Rows> newOrcFile(double bytesPerRow) {
    return new OrcBatchFile(view, this, bytesPerRow);
  }

  @Override
  public RowFile<Record> newRowFile() throws IOException {
    return rowFile(create());
  }

  /** Iceberg's own writer, with the table's write properties. */
  RowFile<Record> rowFile(EncryptedOutputFile file) throws IOException {
    Map<String, String> properties = view.writeProperties(format);
    long rowGroupBytes =
        PropertyUtil.propertyAsLong(
            properties, PARQUET_ROW_GROUP_SIZE_BYTES, PARQUET_ROW_GROUP_SIZE_BYTES_DEFAULT);
    DataWriter<Record> writer =
        FormatModelRegistry.<Record, Schema>dataWriteBuilder(
                format, Record.class, PortableParquetFile.around(file, format))
            .schema(view.schema())
            .spec(spec)
            .partition(tuple)
            .setAll(properties)
            .set(PARQUET_ROW_GROUP_SIZE_BYTES, Long.toString(memory.rowGroupBytes(rowGroupBytes)))
            .metricsConfig(view.metrics())
            .keyMetadata(file.keyMetadata())
            .sortOrder(label())
            .build();
    UnaryOperator<Record> fit = RowFit.of(view.schema(), format);
    return new RowFile<>() {
      @Override
      public void write(Record row) {
        try {
          writer.write(fit.apply(row));
        } catch (RuntimeException e) {
          // Iceberg does not say what is wrong with a row.
          if (format == FileFormat.PARQUET) {
            ParquetFit.check(row);
          }
          throw e;
        }
      }

      @Override
      public long estimatedBytes() {
        return writer.length();
      }

      @Override
      public NewFile finish() throws IOException {
        writer.close();
        return describe(writer.toDataFile());
      }
    };
  }

  NewFile describe(String location, long bytes, Metrics metrics, List<Long> splitOffsets) {
    DataFiles.Builder file = DataFiles.builder(spec).withFormat(format).withPartition(tuple);
    file.withSortOrder(label()).withPath(location).withFileSizeInBytes(bytes);
    return describe(file.withMetrics(metrics).withSplitOffsets(splitOffsets).build());
  }

  private NewFile describe(DataFile file) {
    return new NewFile(
        file.location(),
        view.state().outputFormat(),
        file.fileSizeInBytes(),
        file.recordCount(),
        NewDataFiles.encode(file));
  }

  @Override
  public NewFile describe(WrittenParquetFile file) {
    Stream<FieldMetrics<?>> floats = file.columns().stream().flatMap(IcebergOutputs::floatMetrics);
    Metrics metrics = ParquetUtil.footerMetrics(file.footer(), floats, metricsByFileNames());
    return describe(
        file.location(), file.bytes(), metrics, ParquetUtil.getSplitOffsets(file.footer()));
  }

  @Override
  public NewFile describe(WrittenOrcFile file) {
    OrcZstd.offer();
    InputFile tail = new InMemoryInputFile("tail.orc", file.tail().toArray());
    IcebergOrcLayout.checkPartition(view, partition, tail);
    Metrics read = OrcMetrics.fromInputFile(tail, view.metrics());
    Stream<FieldMetrics<?>> floats =
        TypeUtil.indexById(view.schema().asStruct()).values().stream()
            .filter(
                field ->
                    field.type().typeId() == Type.TypeID.FLOAT
                        || field.type().typeId() == Type.TypeID.DOUBLE)
            .map(
                field ->
                    new FieldMetrics<>(field.fieldId(), 0, 0, /* nanValueCount= */ 0, null, null));
    Metrics metrics =
        new Metrics(
            read.recordCount(),
            read.columnSizes(),
            read.valueCounts(),
            read.nullValueCounts(),
            MetricsUtil.createNanValueCounts(floats, view.metrics(), view.schema()),
            read.lowerBounds(),
            read.upperBounds());
    return describe(file.location(), file.bytes(), metrics, file.stripeOffsets());
  }

  /** A footer's metrics are configured by the file's column names, which escape odd characters. */
  private MetricsConfig metricsByFileNames() {
    Schema inFile = ParquetSchemaUtil.convert(view.parquetLayout().schema());
    Map<String, String> modes = new HashMap<>();
    for (ColumnDescriptor column : view.parquetLayout().schema().getColumns()) {
      int id = column.getPrimitiveType().getId().intValue();
      modes.put(
          TableProperties.METRICS_MODE_COLUMN_CONF_PREFIX + inFile.findColumnName(id),
          MetricsUtil.metricsMode(view.schema(), view.metrics(), id).toString());
    }
    return MetricsConfig.from(modes, inFile, SortOrder.unsorted());
  }

  /** Iceberg takes NaN counts, and bounds without NaN, from its writer and not from the file. */
  static Stream<FieldMetrics<?>> floatMetrics(WrittenParquetFile.Column column) {
    Statistics<?> statistics = column.statistics();
    if (!statistics.isNanCountSet()) {
      return Stream.empty();
    }
    boolean bounded = column.values() > statistics.getNumNulls() + statistics.getNanCount();
    return Stream.of(
        new FieldMetrics<Object>(
            statistics.type().getId().intValue(),
            column.values(),
            statistics.getNumNulls(),
            statistics.getNanCount(),
            bounded ? statistics.genericGetMin() : null,
            bounded ? statistics.genericGetMax() : null));
  }

  private SortOrder label() {
    IcebergRowOrder order = view.order();
    return order == null ? SortOrder.unsorted() : order.label();
  }
}
