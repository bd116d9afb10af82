package dev.screed.iceberg.table;

import dev.screed.columnar.parquet.ParquetLayout;
import dev.screed.config.OutputCodec;
import dev.screed.config.Settings;
import dev.screed.config.SizeRules;
import dev.screed.model.FastPath;
import dev.screed.model.Group;
import dev.screed.model.GroupTraits;
import dev.screed.sort.SortSettings;
import dev.screed.spi.PinnedTable;
import dev.screed.table.DataFormat;
import dev.screed.table.RewritePath;
import java.util.EnumSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.MetricsConfig;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.SchemaParser;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.encryption.PlaintextEncryptionManager;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.LocationProvider;
import org.apache.iceberg.mapping.NameMapping;
import org.apache.iceberg.mapping.NameMappingParser;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.TypeUtil;
import org.jspecify.annotations.Nullable;

/** A loaded table, seen with the schema and the properties that the run pinned. */
public final class IcebergTableView {
  /** Types whose statistics the columnar writer does not compute. */
  private static final Set<Type.TypeID> ROWS_ONLY =
      EnumSet.of(
          Type.TypeID.VARIANT, Type.TypeID.GEOMETRY, Type.TypeID.GEOGRAPHY, Type.TypeID.UNKNOWN);

  private final Table table;
  private final PinnedTable pinned;
  private final IcebergPin state;
  private final Settings settings;
  private final Schema schema;
  private final @Nullable NameMapping nameMapping;
  private final MetricsConfig metrics;
  private final Optional<String> whyNoFastPaths;
  private final @Nullable IcebergRowOrder order;
  private @Nullable ParquetLayout parquetLayout;

  public IcebergTableView(Table table, PinnedTable pinned, IcebergPin state, Settings settings) {
    this.table = table;
    this.pinned = pinned;
    this.state = state;
    this.settings = settings;
    Schema declared = SchemaParser.fromJson(state.schemaJson());
    this.schema = state.rowLineage() ? MetadataColumns.schemaWithRowLineage(declared) : declared;
    String mapping = state.properties().get(TableProperties.DEFAULT_NAME_MAPPING);
    this.nameMapping = mapping == null ? null : NameMappingParser.fromJson(mapping);
    this.metrics = MetricsConfig.from(state.properties(), declared, table.sortOrder());
    this.order = state.order() == null ? null : state.order().bind(declared);
    this.whyNoFastPaths = findObjection();
  }

  /** Why none of the table's files can take a fast path, if that is so. */
  public Optional<String> whyNoFastPaths() {
    return whyNoFastPaths;
  }

  private Optional<String> findObjection() {
    if (state.outputFormat() == DataFormat.AVRO) {
      return Optional.of("the output format is avro");
    } else if (!(table.encryption() instanceof PlaintextEncryptionManager)) {
      return Optional.of("the table is encrypted");
    }
    return Optional.ofNullable(TypeUtil.find(schema, IcebergTableView::needsRows))
        .map(type -> "the table has a column of the type " + type)
        .or(() -> IcebergParquetLayout.unhonoured(writeProperties(FileFormat.PARQUET)));
  }

  public Table table() {
    return table;
  }

  public Group groupOf(IcebergPartition partition, PartitionSpec spec) {
    GroupTraits traits = order == null ? GroupTraits.UNORDERED : GroupTraits.CLUSTERED;
    return partition.toGroup(spec, pinned.index(), traits, state.outputFormat());
  }

  /** The metadata file that was current when the run opened the table. */
  public @Nullable String pinnedMetadata() {
    return pinned.pin().version();
  }

  public SizeRules sizes() {
    return pinned.policy().sizes();
  }

  public IcebergPin state() {
    return state;
  }

  public Settings settings() {
    return settings;
  }

  /** The columns that outputs hold: the table's, and its row lineage if it has any. */
  public Schema schema() {
    return schema;
  }

  public @Nullable NameMapping nameMapping() {
    return nameMapping;
  }

  /** Null where rows stay in the order in which they are read. */
  public @Nullable IcebergRowOrder order() {
    return order;
  }

  public ParquetLayout parquetLayout() {
    if (parquetLayout == null) {
      ParquetLayout layout = IcebergParquetLayout.of(schema, writeProperties(FileFormat.PARQUET));
      parquetLayout =
          OutputCompression.redoesPages(layout, settings) ? layout.recompressing() : layout;
    }
    return parquetLayout;
  }

  /** Parquet that is only a step on the way to ORC takes none of the table's settings. */
  public Map<String, String> writeProperties(FileFormat format) {
    return format == FileFormat.PARQUET && state.outputFormat() == DataFormat.ORC
        ? Map.of(TableProperties.PARQUET_COMPRESSION, OutputCodec.ZSTD.label())
        : state.properties();
  }

  /** The table, as a factory of new files must see it. */
  public Table placingFiles() {
    LocationProvider locations =
        RunProperties.locations(table, state.properties(), settings.tableOptions());
    FileIO io = table.io();
    return new BaseTable(((BaseTable) table).operations(), table.name()) {
      @Override
      public LocationProvider locationProvider() {
        return locations;
      }

      @Override
      public FileIO io() {
        return io;
      }
    };
  }

  public MetricsConfig metrics() {
    return metrics;
  }

  /** The path that a file takes unless its own schema turns out to need the library's reader. */
  public RewritePath expectedPath(DataFormat format, boolean hasDeletes) {
    if (!settings.fastPaths() || whyNoFastPaths.isPresent()) {
      return RewritePath.ROWS;
    }
    return state.outputFormat() == DataFormat.ORC
        ? RewritePath.CONVERT
        : FastPath.toParquet(format, hasDeletes);
  }

  /** A struct with no fields has no column to say whether it is null. */
  private static boolean needsRows(Type type) {
    return ROWS_ONLY.contains(type.typeId())
        || (type.isStructType() && type.asStructType().fields().isEmpty());
  }

  public SortSettings.Spills spills() {
    boolean encrypts = !(table.encryption() instanceof PlaintextEncryptionManager);
    return SortSettings.Spills.forTable(table.location(), encrypts);
  }
}
