package dev.screed.paimon;

import static org.assertj.core.api.Assertions.assertThat;

import dev.screed.config.Settings;
import dev.screed.contract.TableFixture;
import dev.screed.model.ChangeSet;
import dev.screed.table.DataFormat;
import dev.screed.table.Mode;
import dev.screed.table.TableRef;
import dev.screed.testing.Steps;
import dev.screed.transforms.Compact;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import java.util.function.IntPredicate;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.paimon.CoreOptions;
import org.apache.paimon.Snapshot;
import org.apache.paimon.data.BinaryString;
import org.apache.paimon.data.GenericRow;
import org.apache.paimon.data.InternalRow;
import org.apache.paimon.deletionvectors.Bitmap64DeletionVector;
import org.apache.paimon.deletionvectors.BitmapDeletionVector;
import org.apache.paimon.deletionvectors.DeletionVector;
import org.apache.paimon.deletionvectors.DeletionVectorsIndexFile;
import org.apache.paimon.deletionvectors.append.BaseAppendDeleteFileMaintainer;
import org.apache.paimon.disk.IOManager;
import org.apache.paimon.fs.local.LocalFileIO;
import org.apache.paimon.index.IndexFileHandler;
import org.apache.paimon.index.IndexFileMeta;
import org.apache.paimon.io.CompactIncrement;
import org.apache.paimon.io.DataIncrement;
import org.apache.paimon.manifest.BucketEntry;
import org.apache.paimon.manifest.FileKind;
import org.apache.paimon.manifest.IndexManifestEntry;
import org.apache.paimon.manifest.ManifestEntry;
import org.apache.paimon.reader.RecordReader;
import org.apache.paimon.schema.FileSystemSchemaManager;
import org.apache.paimon.schema.Schema;
import org.apache.paimon.schema.SchemaChange;
import org.apache.paimon.schema.SchemaManager;
import org.apache.paimon.table.BucketMode;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.FileStoreTableFactory;
import org.apache.paimon.table.Table;
import org.apache.paimon.table.sink.BatchTableCommit;
import org.apache.paimon.table.sink.BatchTableWrite;
import org.apache.paimon.table.sink.BatchWriteBuilder;
import org.apache.paimon.table.sink.CommitMessageImpl;
import org.apache.paimon.table.source.Split;
import org.apache.paimon.table.system.RowTrackingTable;
import org.apache.paimon.types.DataTypes;
import org.apache.paimon.types.RowKind;

/** A real Paimon table, written and read by Paimon alone. Its writers never compact. */
public final class PaimonTable implements TableFixture {
  /** The kinds of table, as options. */
  public enum Kind {
    UNAWARE(List.of(), "bucket=-1"),
    ROW_TRACKING(List.of(), "bucket=-1", "row-tracking.enabled=true"),
    BUCKETED(List.of(), "bucket=1", "bucket-key=id"),
    FIXED_KEY(List.of("part", "id"), "bucket=1"),
    DYNAMIC_KEY(List.of("part", "id"), "bucket=-1"),
    CROSS_PARTITION(List.of("id"), "bucket=-1");

    final List<String> key;
    final List<String> options;

    Kind(List<String> key, String... options) {
      this.key = key;
      this.options = List.of(options);
    }
  }

  public static final String VECTORS = "deletion-vectors.enabled=true";

  private final Random random = new Random(1);
  private final Path folder;
  private String branch = "main";
  private long nextId;

  public PaimonTable(Path folder) {
    this.folder = folder;
  }

  /** With the columns part, id, amount and note, partitioned by the first. */
  public static PaimonTable create(Path folder, Kind kind, String... options) throws Exception {
    Schema.Builder schema =
        Schema.newBuilder()
            .column("part", DataTypes.STRING())
            .column("id", DataTypes.BIGINT())
            .column("amount", DataTypes.BIGINT())
            .column("note", DataTypes.STRING())
            .partitionKeys("part")
            .primaryKey(kind.key)
            .options(options(kind.options.toArray(String[]::new)));
    return create(folder, schema, options);
  }

  public static PaimonTable create(Path folder, Schema.Builder schema, String... options)
      throws Exception {
    PaimonTable table = new PaimonTable(folder);
    table
        .schemas()
        .createTable(schema.option("write-only", "true").options(options(options)).build());
    return table;
  }

  public static Map<String, String> options(String... pairs) {
    return Stream.of(pairs)
        .filter(pair -> !pair.isEmpty())
        .map(pair -> pair.split("=", 2))
        .collect(Collectors.toMap(pair -> pair[0], pair -> pair[1], (first, last) -> last));
  }

  public static GenericRow row(Object... values) {
    return GenericRow.of(
        Stream.of(values)
            .map(value -> value instanceof String text ? BinaryString.fromString(text) : value)
            .toArray());
  }

  public static GenericRow deletion(Object... values) {
    GenericRow row = row(values);
    row.setRowKind(RowKind.DELETE);
    return row;
  }

  @Override
  public TableRef ref() {
    return TableRef.path(folder.toString());
  }

  @Override
  public Compact compact() {
    return Compact.tables(ref()).withNoOtherWriters(needsToBeAlone());
  }

  @Override
  public Settings.Builder settings() {
    return Settings.builder().noOtherWriters(needsToBeAlone());
  }

  /** Else a table is refused whose writers could mark rows in files that have been replaced. */
  private boolean needsToBeAlone() {
    return schemas()
        .latest()
        .map(
            schema -> {
              CoreOptions options = new CoreOptions(schema.options());
              return options.deletionVectorsEnabled()
                  && (schema.primaryKeys().isEmpty() ? options.bucket() > 0 : !options.writeOnly());
            })
        .orElse(false);
  }

  public Path folder() {
    return folder;
  }

  public PaimonTable onBranch(String name) {
    PaimonTable other = new PaimonTable(folder);
    other.branch = name;
    other.nextId = nextId;
    return other;
  }

  public FileStoreTable load(String... options) {
    var dynamic = org.apache.paimon.options.Options.fromMap(options(options));
    dynamic.set("path", folder.toString());
    dynamic.set("branch", branch);
    return FileStoreTableFactory.create(LocalFileIO.create(), dynamic);
  }

  public void alter(SchemaChange... changes) throws Exception {
    schemas().commitChanges(changes);
  }

  private SchemaManager schemas() {
    return new FileSystemSchemaManager(
        LocalFileIO.create(), new org.apache.paimon.fs.Path(folder.toString()), branch);
  }

  @Override
  public void append(String partition, DataFormat format, int count) throws Exception {
    write(load("file.format=" + format.label()), newRows(partition, count));
  }

  public void append(String partition, int count) throws Exception {
    write(load(), newRows(partition, count));
  }

  public List<GenericRow> newRows(String partition, int count) {
    return Stream.generate(
            () ->
                row(
                    partition,
                    nextId++,
                    random.nextLong(),
                    Long.toHexString(random.nextLong())
                        + new UUID(random.nextLong(), random.nextLong())))
        .limit(count)
        .toList();
  }

  public void write(GenericRow... rows) throws Exception {
    write(load(), List.of(rows));
  }

  /** One commit. With dynamic buckets, every key goes to bucket 0. */
  public static void write(FileStoreTable table, List<GenericRow> rows) throws Exception {
    BatchWriteBuilder builder = table.newBatchWriteBuilder();
    boolean assigned =
        table.bucketMode() == BucketMode.HASH_DYNAMIC
            || table.bucketMode() == BucketMode.KEY_DYNAMIC;
    try (BatchTableWrite write = builder.newWrite();
        BatchTableCommit commit = builder.newCommit()) {
      for (GenericRow row : rows) {
        if (assigned) {
          write.write(row, 0);
        } else {
          write.write(row);
        }
      }
      commit.commit(write.prepareCommit());
    }
  }

  /** Paimon's own compaction of every bucket of a bucketed table, as its compact job does it. */
  public void compactWithPaimon(Mode mode, String... options) throws Exception {
    compactWithPaimon(mode, bucket -> true, options);
  }

  public void compactWithPaimon(Mode mode, IntPredicate buckets, String... options)
      throws Exception {
    compactBucketsWithPaimon(mode, entry -> buckets.test(entry.bucket()), options);
  }

  public void compactBucketsWithPaimon(Mode mode, Predicate<BucketEntry> buckets, String... options)
      throws Exception {
    BatchWriteBuilder builder =
        load(options).copy(Map.of("write-only", "false")).newBatchWriteBuilder();
    try (IOManager spill = IOManager.create(System.getProperty("java.io.tmpdir"));
        BatchTableWrite write = builder.newWrite();
        BatchTableCommit commit = builder.newCommit()) {
      write.withIOManager(spill);
      for (BucketEntry bucket : load().store().newScan().readBucketEntries()) {
        if (buckets.test(bucket)) {
          write.compact(bucket.partition(), bucket.bucket(), mode == Mode.FULL);
        }
      }
      commit.commit(write.prepareCommit());
    }
  }

  /**
   * Marks rows of an append table's files as deleted, in one index file, as Spark's DELETE does.
   */
  public void deletePositions(List<ManifestEntry> files, int... positions) throws Exception {
    FileStoreTable table = load();
    ManifestEntry first = files.get(0);
    IndexFileHandler handler = table.store().newIndexFileHandler();
    BaseAppendDeleteFileMaintainer vectors =
        table.bucketMode() == BucketMode.BUCKET_UNAWARE
            ? BaseAppendDeleteFileMaintainer.forUnawareAppend(handler, latest(), first.partition())
            : BaseAppendDeleteFileMaintainer.forBucketedAppend(
                handler, latest(), first.partition(), first.bucket());
    for (ManifestEntry file : files) {
      DeletionVector vector =
          table.coreOptions().deletionVectorBitmap64()
              ? new Bitmap64DeletionVector()
              : new BitmapDeletionVector();
      IntStream.of(positions).forEach(vector::delete);
      vectors.notifyNewDeletionVector(file.fileName(), vector);
    }
    Map<Boolean, List<IndexFileMeta>> added =
        vectors.persist().stream()
            .collect(
                Collectors.partitioningBy(
                    entry -> entry.kind() == FileKind.ADD,
                    Collectors.mapping(IndexManifestEntry::indexFile, Collectors.toList())));
    commit(
        first,
        new DataIncrement(List.of(), List.of(), List.of(), added.get(true), added.get(false)),
        CompactIncrement.emptyIncrement());
  }

  public void commit(ManifestEntry beside, DataIncrement data, CompactIncrement compaction)
      throws Exception {
    try (BatchTableCommit commit = load().newBatchWriteBuilder().newCommit()) {
      commit.commit(
          List.of(
              new CommitMessageImpl(
                  beside.partition(), beside.bucket(), beside.totalBuckets(), data, compaction)));
    }
  }

  /** Includes level 0 of a table with deletion vectors, which a plain read hides. */
  @Override
  public List<String> rows() throws Exception {
    FileStoreTable table = load();
    boolean hidesRows =
        table.coreOptions().deletionVectorsEnabled() && !table.primaryKeys().isEmpty();
    return read(hidesRows ? load("deletion-vectors.merge-on-read=true") : table).stream()
        .sorted()
        .toList();
  }

  /** What a plain batch read gives, in its order. */
  public List<String> rowsAsRead() throws Exception {
    return read(load());
  }

  private static List<String> read(FileStoreTable table) throws Exception {
    Table source = table.coreOptions().rowTrackingEnabled() ? new RowTrackingTable(table) : table;
    return read(source, source.newReadBuilder().newScan().plan().splits());
  }

  public static List<String> read(Table table, List<Split> splits) throws Exception {
    List<String> rows = new ArrayList<>();
    try (RecordReader<InternalRow> reader = table.newReadBuilder().newRead().createReader(splits)) {
      reader.forEachRemaining(
          row -> rows.add(row.getRowKind().shortString() + RowText.of(row, table.rowType())));
    }
    return rows;
  }

  @Override
  public List<Stored> liveFiles() {
    FileStoreTable table = load();
    return entries().stream()
        .map(
            entry ->
                new Stored(
                    Path.of(
                        table
                            .store()
                            .pathFactory()
                            .createDataFilePathFactory(entry.partition(), entry.bucket())
                            .toPath(entry)
                            .toUri()
                            .getPath()),
                    DataFormat.valueOf(entry.file().fileFormat().toUpperCase(Locale.ROOT)),
                    entry.file().fileSize()))
        .toList();
  }

  public List<DataFormat> formats() {
    return liveFiles().stream().map(Stored::format).toList();
  }

  public List<ManifestEntry> entries() {
    return load().store().newScan().plan().files();
  }

  public List<String> names() {
    return entries().stream().map(ManifestEntry::fileName).toList();
  }

  /** The names of the data files that the index has deletion vectors for. */
  public List<String> filesWithVectors() {
    return load()
        .store()
        .newIndexFileHandler()
        .scan(latest(), DeletionVectorsIndexFile.DELETION_VECTORS_INDEX)
        .stream()
        .flatMap(entry -> entry.indexFile().dvRanges().keySet().stream())
        .toList();
  }

  public Snapshot latest() {
    return load().snapshotManager().latestSnapshot();
  }

  public Steps plan(Settings.Builder settings) throws IOException {
    return new Steps(ref(), settings);
  }

  /** Screed's compaction, with no runner. */
  public List<ChangeSet> screed(Settings.Builder settings) throws IOException {
    return Steps.compact(ref(), settings);
  }

  public List<ChangeSet> screed() throws IOException {
    return screed(settings());
  }

  /** Compacts, and checks that the rows are the same and that a second run finds nothing. */
  public List<ChangeSet> screedKeepingRows(Settings.Builder settings) throws Exception {
    List<String> before = rows();
    List<ChangeSet> groups =
        screed(settings.verify(load().coreOptions().recordLevelExpireTime() == null));
    assertThat(groups).isNotEmpty();
    assertThat(rows()).isNotEmpty().isEqualTo(before);
    assertThat(plan(settings.rewriteAll(false)).selected()).isEmpty();
    return groups;
  }
}
