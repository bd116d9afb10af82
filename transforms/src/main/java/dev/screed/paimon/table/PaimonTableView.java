package dev.screed.paimon.table;

import dev.screed.columnar.parquet.ParquetLayout;
import dev.screed.config.CompactionPolicy;
import dev.screed.config.Labels;
import dev.screed.config.Settings;
import dev.screed.error.Failure;
import dev.screed.memory.MemoryBudget;
import dev.screed.model.FastPath;
import dev.screed.model.FilePart;
import dev.screed.model.GroupTraits;
import dev.screed.sort.SortSettings;
import dev.screed.spi.PinnedTable;
import dev.screed.table.DataFormat;
import dev.screed.table.RewritePath;
import dev.screed.table.TableRef;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.apache.paimon.CoreOptions;
import org.apache.paimon.KeyValueFileStore;
import org.apache.paimon.Snapshot;
import org.apache.paimon.data.InternalRow;
import org.apache.paimon.format.FileFormat;
import org.apache.paimon.fs.FileIO;
import org.apache.paimon.io.DataFileMeta;
import org.apache.paimon.io.KeyValueFileWriterFactory;
import org.apache.paimon.schema.TableSchema;
import org.apache.paimon.table.BucketMode;
import org.apache.paimon.table.CatalogEnvironment;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.PrimaryKeyTableUtils.PrimaryKeyFieldsExtractor;
import org.apache.paimon.table.SpecialFields;
import org.apache.paimon.types.RowType;
import org.apache.paimon.utils.LazyField;
import org.apache.parquet.schema.MessageType;

/** A table as it was pinned, with this run's settings. */
public final class PaimonTableView {
  private final LoadedPaimonTable loaded;
  private final PinnedTable pinned;
  private final PaimonPin state;
  private final Settings settings;
  private final FileStoreTable table;
  private final Map<Long, TableSchema> schemas = new HashMap<>();
  private final Map<RowType, MessageType> parquetSchemas = new HashMap<>();
  private final Map<String, FileStoreTable> byFormat = new HashMap<>();
  private final GroupTraits traits;
  private final Optional<String> whyNoFastPaths;
  private final LazyField<Comparator<InternalRow>> keyOrder;
  private final LazyField<RowType> valueType;
  private final LazyField<CompactionSchedule> fullMerges;
  private final LazyField<CompactionSchedule> gentleLookups;
  private final LazyField<DeletionVectors> vectors;

  public PaimonTableView(
      LoadedPaimonTable loaded, PinnedTable pinned, PaimonPin state, Settings settings) {
    this.loaded = loaded;
    this.pinned = pinned;
    this.state = state;
    this.table = loaded.with(TableSchema.fromJson(state.schemaJson()), loaded.io());
    this.settings =
        settings.rewritesData()
            ? settings.toBuilder()
                .ordering(PaimonRowOrder.of(pinned.ref(), table, settings.ordering()))
                .build()
            : settings;
    this.traits = layoutOf(table);
    this.keyOrder = new LazyField<>(() -> ((KeyValueFileStore) table.store()).newKeyComparator());
    this.valueType =
        new LazyField<>(
            () -> ((KeyValueFileStore) table.store()).newReaderFactoryBuilder().readValueType());
    this.fullMerges = new LazyField<>(() -> CompactionSchedule.ofFullMerges(this));
    this.gentleLookups = new LazyField<>(() -> CompactionSchedule.ofGentleLookups(this));
    this.vectors = new LazyField<>(() -> new DeletionVectors(this, snapshot().orElseThrow()));
    this.whyNoFastPaths = PaimonFastPaths.objection(table, state.outputFormat());
  }

  /** Why none of the table's files can take a fast path, if that is so. */
  public Optional<String> whyNoFastPaths() {
    return whyNoFastPaths;
  }

  /** Whether the fast paths could write Parquet, whose size stands for that of ORC too. */
  public boolean canSample() {
    return PaimonFastPaths.objection(table, DataFormat.PARQUET).isEmpty();
  }

  /** Whether ORC's batches can go from reader to writer. Indexes and row ids need each row. */
  public boolean copiesOrcBatches() {
    return state.outputFormat() == DataFormat.ORC
        && !traits.mergesByKey()
        && !options().rowTrackingEnabled()
        && options().indexColumnsOptions().isEmpty()
        && !PaimonParquetLayout.shredsMaps(table.options());
  }

  /** Whether a file is to be rewritten for its format alone. */
  public boolean isUnwantedAvro(DataFormat format) {
    return format == DataFormat.AVRO
        && policy().rewriteAllAvro()
        && outputFormat() != DataFormat.AVRO;
  }

  public FileStoreTable table() {
    return table;
  }

  /** The same table with some options changed, reading and writing through {@code files}. */
  public FileStoreTable tableWith(Map<String, String> changes, FileIO files) {
    return tableWith(changes, files, UnaryOperator.identity());
  }

  /** As {@link #tableWith}, for a commit that must pass a check just before it is published. */
  public FileStoreTable tableWith(
      Map<String, String> changes, FileIO files, UnaryOperator<CatalogEnvironment> guard) {
    LoadedPaimonTable guarded =
        new LoadedPaimonTable(files, loaded.location(), guard.apply(loaded.environment()), null);
    Map<String, String> options = new HashMap<>(table.options());
    options.putAll(changes);
    return guarded.with(table.schema(), files).copy(table.schema().copy(options));
  }

  /** The same table, as it names files of a format. */
  public FileStoreTable tableIn(String format) {
    return byFormat.computeIfAbsent(
        format, name -> tableWith(Map.of(CoreOptions.FILE_FORMAT.key(), name), table.fileIO()));
  }

  /** Paimon's own writers of a primary-key bucket's files, under these options. */
  public KeyValueFileWriterFactory keyValueWriters(
      PaimonBucket bucket, CoreOptions options, FileIO files) {
    return KeyValueFileWriterFactory.builder(
            files,
            table.schema().id(),
            keyType(),
            valueType(),
            FileFormat.fileFormat(options),
            format -> tableIn(format).store().pathFactory(),
            policy().sizes().target())
        .build(bucket.partition(), bucket.number(), options);
  }

  /** Paimon has no encryption of its own, but hands such options to Parquet and ORC. */
  public SortSettings.Spills spills() {
    boolean encrypts = table.options().keySet().stream().anyMatch(key -> key.contains("crypt"));
    return SortSettings.Spills.forTable(table.location().toString(), encrypts);
  }

  /** Begins to fetch the small files among these, which reads then find in memory. */
  public void readAhead(List<FilePart> parts, MemoryBudget memory) {
    loaded.readAhead(parts, memory);
  }

  /** Of a primary-key table's keys, without their partition columns. */
  public Comparator<InternalRow> keyOrder() {
    return keyOrder.get();
  }

  /**
   * A primary-key table's rows as they are stored. So that a deletion needs only its key, Paimon
   * may store a column as nullable that the table declares not to be.
   */
  public RowType valueType() {
    return valueType.get();
  }

  public RowType keyType() {
    return new RowType(PrimaryKeyFieldsExtractor.EXTRACTOR.keyFields(table.schema()));
  }

  public CoreOptions options() {
    return table.coreOptions();
  }

  public Settings settings() {
    return settings;
  }

  public TableRef ref() {
    return pinned.ref();
  }

  public int index() {
    return pinned.index();
  }

  public CompactionPolicy policy() {
    return pinned.policy();
  }

  public DataFormat outputFormat() {
    return state.outputFormat();
  }

  /** What a level of a primary-key table is written in. */
  public DataFormat formatAt(int level) {
    String name = options().fileFormatPerLevel().getOrDefault(level, options().fileFormatString());
    return Labels.find(DataFormat.class, name)
        .orElseThrow(
            () ->
                new Failure(
                    "Level %d is written as '%s', which Screed cannot write. Set withOutputFormat() to parquet or orc."
                        .formatted(level, name)));
  }

  public CompactionSchedule fullMerges() {
    return fullMerges.get();
  }

  public CompactionSchedule gentleLookups() {
    return gentleLookups.get();
  }

  public Optional<Snapshot> snapshot() {
    return Optional.ofNullable(state.snapshotJson()).map(Snapshot::fromJson);
  }

  /** Whether the table's streaming writers leave it to a compaction to give rows their buckets. */
  public boolean postpones() {
    return table.bucketMode() == BucketMode.POSTPONE_MODE;
  }

  /** Those of the pinned snapshot. */
  public DeletionVectors vectors() {
    return vectors.get();
  }

  public GroupTraits traits() {
    return traits;
  }

  private static GroupTraits layoutOf(FileStoreTable table) {
    if (!table.primaryKeys().isEmpty()) {
      return GroupTraits.SORTED_RUNS;
    } else if (table.coreOptions().clusteringIncrementalEnabled()) {
      return GroupTraits.CLUSTERED_RUNS;
    }
    return table.bucketMode() == BucketMode.BUCKET_UNAWARE
        ? GroupTraits.UNORDERED
        : GroupTraits.ORDERED;
  }

  public RewritePath expectedPath(DataFormat format, boolean hasDeletes) {
    if (settings.fastPaths()
        && format == DataFormat.ORC
        && copiesOrcBatches()
        && !settings.ordering().isGiven()) {
      return RewritePath.CONVERT;
    } else if (!settings.fastPaths() || whyNoFastPaths.isPresent() || format == DataFormat.ORC) {
      return RewritePath.ROWS;
    }
    return traits().mergesByKey() ? mergePath() : FastPath.toParquet(format, hasDeletes);
  }

  /** What a merge by columns is called under the table's engine. */
  public RewritePath mergePath() {
    return switch (options().mergeEngine()) {
      case DEDUPLICATE, FIRST_ROW -> RewritePath.DEDUPLICATE;
      case PARTIAL_UPDATE, AGGREGATE -> RewritePath.FOLD;
    };
  }

  /**
   * The columns of an append table's outputs. Row ids and versions last only if they are written.
   */
  public RowType writeType() {
    return options().rowTrackingEnabled()
        ? SpecialFields.rowTypeWithRowTracking(table.rowType())
        : table.rowType();
  }

  /** {@code options} may be those of a level. */
  public ParquetLayout parquetLayout(CoreOptions options, RowType type) {
    return PaimonParquetLayout.of(options, parquetSchema(type));
  }

  public MessageType parquetSchema(RowType type) {
    return parquetSchemas.computeIfAbsent(type, PaimonParquetLayout::schema);
  }

  public TableSchema schemaOf(DataFileMeta file) {
    return schemas.computeIfAbsent(file.schemaId(), id -> table.schemaManager().schema(id));
  }

  /** Paimon would read a newer file without its new columns, and say nothing. */
  public void checkSchemaOf(DataFileMeta file) {
    if (file.schemaId() > table.schema().id()) {
      throw new Failure(
          "%s was written with schema %d, and the run knows only schema %d, so a rewrite would lose columns. Run again."
              .formatted(file.fileName(), file.schemaId(), table.schema().id()));
    }
  }
}
