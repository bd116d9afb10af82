package dev.screed.paimon.merge;

import static dev.screed.paimon.PaimonTable.row;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.screed.engine.InlineRun;
import dev.screed.memory.MemoryBudget;
import dev.screed.model.Piece;
import dev.screed.paimon.PaimonTable;
import dev.screed.paimon.PaimonTable.Kind;
import dev.screed.report.Report;
import dev.screed.spi.ProgressMeter;
import dev.screed.spi.TableSession;
import dev.screed.spi.WriterContext;
import dev.screed.table.Mode;
import dev.screed.table.Outcome;
import dev.screed.table.RewritePath;
import dev.screed.testing.Corpus;
import dev.screed.testing.Folders;
import dev.screed.testing.Steps;
import dev.screed.transforms.Compact;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.paimon.KeyValue;
import org.apache.paimon.KeyValueFileStore;
import org.apache.paimon.data.GenericRow;
import org.apache.paimon.format.FileFormat;
import org.apache.paimon.io.CompactIncrement;
import org.apache.paimon.io.DataIncrement;
import org.apache.paimon.io.KeyValueFileWriterFactory;
import org.apache.paimon.manifest.FileSource;
import org.apache.paimon.manifest.ManifestEntry;
import org.apache.paimon.schema.Schema;
import org.apache.paimon.schema.SchemaChange;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.types.DataTypes;
import org.apache.paimon.types.RowKind;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Buckets that the drawn twins never are. */
class UnusualBucketsTest {
  private static final String SMALL_PAGES = "parquet.page.row.count.limit=200";
  private static final String ONLY_LEVEL_ZERO =
      "compaction.force-up-level-0=true compaction.size-ratio=-100";

  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(
      strings = {
        "file.compression.per.level=5:snappy",
        "file.compression=snappy file.compression.per.level=5:zstd"
      })
  void pagesAreNotCopiedIntoLevelOfAnotherCodec(String options) throws Exception {
    PaimonTable table = create(Kind.FIXED_KEY, options, SMALL_PAGES);
    write(table, 2000, 1, 0);
    write(table, 2, 1, 1990);
    List<String> before = table.rows();

    table.screed();

    assertThat(table.rows()).isEqualTo(before);
  }

  @Test
  void expiredRowThatNoStatisticsShowDoesNotDoubleItsKey() throws Exception {
    PaimonTable table =
        create(
            Kind.FIXED_KEY,
            PaimonTable.VECTORS,
            ONLY_LEVEL_ZERO,
            "record-level.expire-time=1d record-level.time-field=amount metadata.stats-mode=none");
    write(table, 3000, i -> row("a", (long) i, 40_000_000_000L, "kept " + i));
    table.compactWithPaimon(Mode.FULL);
    table.write(row("a", 5L, 1L, "expired"));

    table.screed(table.settings().mode(Mode.MINOR));

    assertThat(table.rowsAsRead().size()).isEqualTo(3000);
  }

  @Test
  void mergeBelowTheRealTopLevelLogsNoUpdateAsAnInsert() throws Exception {
    PaimonTable table =
        create(
            Kind.FIXED_KEY,
            ONLY_LEVEL_ZERO,
            "changelog-producer=full-compaction changelog-producer.compaction-interval=1000d");
    write(table, 3000, 1, 0);
    table.compactWithPaimon(Mode.FULL);
    write(table, 2, 1, 0);
    write(table, 2, 1, 1);
    // The number of levels follows it.
    table.alter(SchemaChange.setOption("num-sorted-run.compaction-trigger", "4"));
    long snapshot = table.latest().id();

    InlineRun.of(table.compact().withMode(Mode.MINOR));

    assertThat(new TwinReading(table).changelogAfter(snapshot))
        .noneMatch(change -> change.startsWith("+I"));
  }

  @Test
  void misplacedKeyIsNoticedInRowsThatNoOtherRunMeets() throws Exception {
    PaimonTable table = create(Kind.FIXED_KEY, SMALL_PAGES);
    write(table, 1000, 1, 2000);
    writeUnsorted(table, IntStream.range(0, 2500).map(id -> id == 1010 ? 2700 : id).toArray());

    assertThat(InlineRun.onShards(table.compact(), 1).pieces())
        .noneMatch(
            piece ->
                piece.outcome() == Outcome.COMMITTED && piece.rewritePath() != RewritePath.ROWS);
  }

  @Test
  void rowOfNoKnownKindNamesItsFile() throws Exception {
    PaimonTable table = withTexts("file.format.per.level=0:avro avro.codec=null");
    table.write(row(1, "marker", 0));
    Path file = table.liveFiles().get(0).path();
    table.write(row(1, "later", 0));
    byte[] bytes = Files.readAllBytes(file);
    // Between the kind and the text are the key, a union's branch and a length.
    bytes[new String(bytes, ISO_8859_1).indexOf("marker") - 4] = 16;
    Files.write(file, bytes);

    assertThat(InlineRun.of(table.compact()).errors())
        .singleElement()
        .asString()
        .contains("no known kind", file.getFileName().toString());
  }

  @Test
  void smallUpdatesOfLargeOlderRowsStayWithinTheBudget() throws Exception {
    PaimonTable table =
        withTexts(
            PaimonTable.VECTORS,
            ONLY_LEVEL_ZERO,
            "merge-engine=partial-update parquet.page.size.row.check.min=1",
            "compaction.max-size-amplification-percent=100000");
    write(table, 1000, i -> row(i, largeText(i), 0));
    table.screed();
    write(table, 1000, i -> row(i, null, 1));

    checkMergeFitsItsBudget(table, Mode.MINOR);
  }

  @Test
  void runsWhoseLargeRowsComeLateStayWithinTheBudget() throws Exception {
    PaimonTable table = withTexts("parquet.page.row.count.limit=100");
    for (int run : IntStream.range(0, 20).toArray()) {
      write(table, 200, i -> row(20 * i + run, i < 100 ? "small" : largeText(i), 0));
    }

    checkMergeFitsItsBudget(table, Mode.FULL);
  }

  @ParameterizedTest
  @CsvSource({
    "FIXED_KEY, parquet.writer.version=v2",
    "FIXED_KEY, changelog-producer=lookup changelog-file.compression=snappy"
        + " changelog-file.prefix=c-",
    "DYNAMIC_KEY, metadata.stats-mode=none parquet.bloom.filter.enabled=true",
    "CROSS_PARTITION, deletion-vectors.enabled=true index-file-in-data-file-dir=true"
  })
  void dividedMergeStoresWhatPaimonsDoes(Kind kind, String options) throws Exception {
    PaimonTable table = inDailyUse(kind, options);
    PaimonTable twin = new PaimonTable(Corpus.copy(table.folder(), folder.resolve("twin")));
    long snapshot = table.latest().id();

    assertThat(InlineRun.onShards(divided(table), 3).pieces()).hasSizeGreaterThan(1);
    twin.compactWithPaimon(Mode.FULL);

    TwinReading ours = new TwinReading(table);
    TwinReading theirs = new TwinReading(twin);
    assertThat(ours.storedRows(Set.of())).isEqualTo(theirs.storedRows(Set.copyOf(twin.names())));
    assertThat(ours.changelogAfter(snapshot)).isEqualTo(theirs.changelogAfter(snapshot));
  }

  @Test
  void damageInOneRangeRemovesWhatTheOthersWrote() throws Exception {
    PaimonTable table = inDailyUse(Kind.FIXED_KEY, "changelog-producer=lookup");
    Path file = table.liveFiles().get(0).path();
    byte[] bytes = Files.readAllBytes(file);
    bytes[bytes.length * 3 / 4] ^= 1;
    Files.write(file, bytes);
    Set<Path> before = Folders.contents(folder).keySet();

    assertThat(InlineRun.onShards(divided(table), 3).pieces())
        .hasSizeGreaterThan(1)
        .extracting(Report.GroupRow::error)
        .allMatch(error -> error.contains(file.getFileName().toString()));
    assertThat(Folders.contents(folder).keySet()).isEqualTo(before);
  }

  /** Weighs what stays reachable, at the first reports of progress and then ever more rarely. */
  private static final class HeapWatch implements ProgressMeter {
    private final long atFirst = liveBytes();
    private int reports;
    private long growth;

    @Override
    public void rowsRead(long rows) {
      if (Integer.bitCount(++reports) == 1) {
        growth = Math.max(growth, liveBytes() - atFirst);
      }
    }

    private static long liveBytes() {
      System.gc();
      return Runtime.getRuntime().totalMemory() - Runtime.getRuntime().freeMemory();
    }
  }

  private static void checkMergeFitsItsBudget(PaimonTable table, Mode mode) throws Exception {
    MemoryBudget budget = new MemoryBudget(32 << 20);
    Steps steps = table.plan(table.settings().mode(mode));
    var work = steps.selected().entrySet().iterator().next();
    Piece piece =
        new Piece(work.getKey(), work.getValue().reason(), 0, 1, 0, 0, work.getValue().tasks());
    try (TableSession session = steps.connect()) {
      HeapWatch heap = new HeapWatch();
      session.rewrite(piece, new WriterContext(heap, budget));
      assertThat(heap.growth).isLessThan(2 * budget.bytes());
    }
  }

  private static String largeText(int number) {
    return (1000 + number + "-text-").repeat(5000);
  }

  private static Compact divided(PaimonTable table) {
    return table.compact().withTargetFileSize(300_000);
  }

  private PaimonTable inDailyUse(Kind kind, String options) throws Exception {
    PaimonTable table = create(kind, options, SMALL_PAGES);
    write(table, 4000, 2, 0);
    table.compactWithPaimon(Mode.FULL);
    write(table, 700, 3, 0);
    write(table, 1200, 1, 7500);
    return table;
  }

  private PaimonTable create(Kind kind, String... options) throws Exception {
    return PaimonTable.create(folder.resolve("table"), kind, split(options));
  }

  private PaimonTable withTexts(String... options) throws Exception {
    Schema.Builder schema =
        Schema.newBuilder()
            .column("id", DataTypes.INT())
            .column("text", DataTypes.STRING())
            .column("amount", DataTypes.INT())
            .primaryKey("id")
            .option("bucket", "1");
    return PaimonTable.create(folder.resolve("table"), schema, split(options));
  }

  private static String[] split(String... options) {
    return Stream.of(options).flatMap(some -> Stream.of(some.split(" "))).toArray(String[]::new);
  }

  private static void write(PaimonTable table, int count, long step, long first) throws Exception {
    List<GenericRow> rows = table.newRows("a", count);
    for (int i = 0; i < count; i++) {
      rows.get(i).setField(1, step * i + first);
    }
    PaimonTable.write(table.load(), rows);
  }

  private static void write(PaimonTable table, int count, IntFunction<GenericRow> rows)
      throws Exception {
    PaimonTable.write(table.load(), IntStream.range(0, count).mapToObj(rows).toList());
  }

  /** One file with the keys in this order, as no sound writer makes it. */
  private static void writeUnsorted(PaimonTable table, int... ids) throws Exception {
    FileStoreTable loaded = table.load();
    KeyValueFileStore store = (KeyValueFileStore) loaded.store();
    ManifestEntry beside = table.entries().get(0);
    var writer =
        KeyValueFileWriterFactory.builder(
                loaded.fileIO(),
                loaded.schema().id(),
                store.newReaderFactoryBuilder().keyType(),
                store.newReaderFactoryBuilder().readValueType(),
                FileFormat.fileFormat(loaded.coreOptions()),
                format -> store.pathFactory(),
                Long.MAX_VALUE)
            .build(beside.partition(), beside.bucket(), loaded.coreOptions())
            .createRollingMergeTreeFileWriter(0, FileSource.APPEND);
    long sequence = beside.file().maxSequenceNumber();
    for (long id : ids) {
      writer.write(
          new KeyValue().replace(row(id), ++sequence, RowKind.INSERT, row("a", id, id, "")));
    }
    writer.close();
    table.commit(
        beside,
        new DataIncrement(writer.result(), List.of(), List.of()),
        CompactIncrement.emptyIncrement());
  }
}
