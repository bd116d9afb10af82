package dev.screed.paimon.mergetree;

import static dev.screed.paimon.PaimonTable.deletion;
import static dev.screed.paimon.PaimonTable.row;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.screed.config.Settings;
import dev.screed.memory.MemoryBudget;
import dev.screed.model.ChangeSet;
import dev.screed.paimon.PaimonTable;
import dev.screed.paimon.PaimonTable.Kind;
import dev.screed.paimon.RowText;
import dev.screed.paimon.append.FastPathsTest;
import dev.screed.paimon.table.FieldTypes;
import dev.screed.table.DataFormat;
import dev.screed.table.Mode;
import dev.screed.table.RewritePath;
import dev.screed.testing.Corpus;
import dev.screed.testing.Steps;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.paimon.KeyValueFileStore;
import org.apache.paimon.data.GenericRow;
import org.apache.paimon.deletionvectors.DeletionVector;
import org.apache.paimon.io.DataFileMeta;
import org.apache.paimon.manifest.ManifestEntry;
import org.apache.paimon.schema.SchemaChange;
import org.apache.paimon.stats.SimpleStats;
import org.apache.paimon.table.sink.BatchTableCommit;
import org.apache.paimon.table.sink.BatchTableWrite;
import org.apache.paimon.table.sink.BatchWriteBuilder;
import org.apache.paimon.table.sink.CommitMessage;
import org.apache.paimon.types.DataType;
import org.apache.paimon.types.DataTypeFamily;
import org.apache.paimon.types.DataTypes;
import org.apache.paimon.types.RowKind;
import org.apache.paimon.types.RowType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

/** The deduplicate path, with Paimon's own rewriter as the oracle. */
class FastMergeTest {
  private static final List<DataType> KEY_TYPES =
      FastPathsTest.TYPES.stream()
          .filter(
              type ->
                  FieldTypes.children(type).isEmpty()
                      && !type.is(DataTypeFamily.APPROXIMATE_NUMERIC))
          .toList();
  private static final List<String> OPTIONS =
      List.of(
          "metadata.stats-mode=full",
          "metadata.stats-mode.per.level=3:counts,2:none",
          "file.compression.per.level=3:snappy",
          "changelog-producer=input",
          "data-file.thin-mode=true",
          "");

  private static final MemoryBudget SMALL = new MemoryBudget(1 << 20);

  @TempDir Path folder;

  static IntStream seeds() {
    return IntStream.range(0, Integer.getInteger("screed.seeds", KEY_TYPES.size()));
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void storedRowsAndMetadataAreThoseOfPaimonsRewriter(int seed) throws Exception {
    Random random = new Random(seed * 7919L);
    List<DataType> key =
        List.of(
            KEY_TYPES.get(seed % KEY_TYPES.size()).notNull(),
            KEY_TYPES.get(random.nextInt(KEY_TYPES.size())).notNull());
    // The key's columns are not the first, and not in the schema's order.
    List<DataType> types =
        Stream.concat(FastPathsTest.TYPES.stream(), Stream.of(key.get(1), key.get(0))).toList();
    boolean manyFiles = seed % 3 == 0;
    PaimonTable table =
        PaimonTable.create(
            folder.resolve("table"),
            FastPathsTest.schema(types)
                .primaryKey("c" + (types.size() - 1), "c" + (types.size() - 2)),
            "bucket=1",
            "num-sorted-run.compaction-trigger=3",
            OPTIONS.get(seed % OPTIONS.size()),
            manyFiles ? "target-file-size=24kb" : "");
    List<List<Object>> values =
        key.stream()
            .map(
                type -> Stream.generate(() -> FastPathsTest.value(type, random)).limit(50).toList())
            .toList();

    // The minor merge stays above the large first run, and so keeps its deletions.
    for (Mode mode : List.of(Mode.FULL, Mode.MINOR, Mode.FULL)) {
      for (int commit = 0; commit < 3; commit++) {
        List<GenericRow> rows = new ArrayList<>();
        for (int i = mode == Mode.FULL ? 500 : 20; i > 0; i--) {
          GenericRow row =
              GenericRow.of(
                  types.stream().map(type -> FastPathsTest.value(type, random)).toArray());
          row.setField(types.size() - 1, values.get(0).get(random.nextInt(50)));
          row.setField(types.size() - 2, values.get(1).get(random.nextInt(50)));
          row.setRowKind(RowKind.fromByteValue((byte) (random.nextInt(8) % 5 % 4)));
          rows.add(row);
        }
        PaimonTable.write(
            table.load(random.nextBoolean() ? "file.format.per.level=0:avro" : ""), rows);
      }
      PaimonTable oracle =
          new PaimonTable(
              Corpus.copy(table.folder(), folder.resolve("oracle" + table.latest().id())));

      assertThat(Steps.paths(table.screed(table.settings().mode(mode))))
          .contains(RewritePath.DEDUPLICATE);
      assertThat(Steps.paths(oracle.screed(table.settings().mode(mode).fastPaths(false))))
          .containsOnly(RewritePath.ROWS);
      assertThat(stored(table)).isEqualTo(stored(oracle));
      assertThat(table.rows()).isEqualTo(oracle.rows());
      if (!manyFiles) {
        assertThat(statistics(table)).isEqualTo(statistics(oracle));
      }
    }
  }

  @Test
  void largeBucketBecomesFilesWhoseKeysAndDeletionsAreRecorded() throws Exception {
    PaimonTable table =
        PaimonTable.create(
            folder, Kind.FIXED_KEY, "target-file-size=16kb", "num-sorted-run.compaction-trigger=3");
    table.append("a", 20_000);
    table.screed(table.settings().rewriteAll(true));
    for (int commit = 0; commit < 3; commit++) {
      List<GenericRow> rows = table.newRows("a", 300);
      for (int i = 0; i < rows.size(); i++) {
        rows.get(i).setField(1, 3L * i + commit);
        rows.get(i).setRowKind(i % 2 == 0 ? RowKind.DELETE : RowKind.UPDATE_AFTER);
      }
      PaimonTable.write(table.load("target-file-size=1mb"), rows);
    }

    assertThat(Steps.paths(table.screedKeepingRows(table.settings().mode(Mode.MINOR))))
        .containsOnly(RewritePath.DEDUPLICATE);
    assertThat(stored(table)).hasSize(20_900);
    assertThat(table.entries())
        .filteredOn(entry -> entry.file().deleteRowCount().orElseThrow() > 0)
        .hasSizeGreaterThan(1);
  }

  @ParameterizedTest
  @EnumSource(DataFormat.class)
  void runsBeyondTheWritersMemoryGoThroughTheDisk(DataFormat format) throws Exception {
    PaimonTable table = withOverlappingFiles(format);
    List<String> rows = table.rows();
    Path spills = folder.resolve("spills");

    List<ChangeSet> groups =
        Steps.compact(
            table.ref(), table.settings().verify(true).spillDir(spills.toString()), SMALL);

    assertThat(Steps.paths(groups)).containsOnly(RewritePath.DEDUPLICATE);
    assertThat(table.rows()).isEqualTo(rows);
    assertThat(table.plan(table.settings()).selected()).isEmpty();
  }

  @Test
  void spillFolderIsNeededOnlyByRunsThatDoNotFit() throws Exception {
    PaimonTable table = withOverlappingFiles(DataFormat.PARQUET);
    Path notAFolder = Files.createFile(folder.resolve("file"));
    Settings.Builder settings = table.settings().verify(false).spillDir(notAFolder.toString());

    assertThatThrownBy(() -> Steps.compact(table.ref(), settings, SMALL))
        .hasMessageContainingAll("Cannot spill to " + notAFolder, "withSpillDir()");
    assertThat(Steps.paths(Steps.compact(table.ref(), settings)))
        .containsOnly(RewritePath.DEDUPLICATE);
  }

  private PaimonTable withOverlappingFiles(DataFormat format) throws Exception {
    PaimonTable table =
        PaimonTable.create(folder.resolve("table"), Kind.FIXED_KEY, "write-buffer-spillable=false");
    for (int commit = 0; commit < 6; commit++) {
      List<GenericRow> rows = table.newRows("a", 5000);
      for (int i = 0; i < rows.size(); i++) {
        rows.get(i).setField(1, 4L * i + commit);
      }
      PaimonTable.write(table.load("file.format=" + format.label()), rows);
    }
    return table;
  }

  @Test
  void bucketWhoseKeysAreAllDeletedEndsWithNoFile() throws Exception {
    PaimonTable table = PaimonTable.create(folder, Kind.FIXED_KEY);
    table.write(row("a", 1L, 1L, "one"));
    table.write(deletion("a", 1L, null, null));

    assertThat(Steps.paths(table.screed())).containsOnly(RewritePath.DEDUPLICATE);
    assertThat(table.entries()).isEmpty();
  }

  @Test
  void twoWritersRowsOfOneSequenceNumberAreLeftToPaimon() throws Exception {
    PaimonTable table = PaimonTable.create(folder, Kind.FIXED_KEY, "target-file-size=8kb");
    BatchWriteBuilder builder = table.load("target-file-size=1mb").newBatchWriteBuilder();
    List<CommitMessage> messages = new ArrayList<>();
    for (String writer : List.of("first", "second")) {
      try (BatchTableWrite write = builder.newWrite()) {
        for (GenericRow row : table.newRows("a", 2000)) {
          write.write(row);
        }
        write.write(row("a", 9999L, 1L, writer));
        messages.addAll(write.prepareCommit());
      }
    }
    try (BatchTableCommit commit = builder.newCommit()) {
      commit.commit(messages);
    }

    assertThat(Steps.paths(table.screedKeepingRows(table.settings())))
        .containsOnly(RewritePath.ROWS);
    assertThat(table.liveFiles().get(0).path().getParent().toFile().list())
        .hasSize(2 + table.entries().size());
  }

  @ParameterizedTest
  @EnumSource(names = {"PARQUET", "AVRO"})
  void filesOfOlderSchemasAndThinOnesKeepTheirValues(DataFormat format) throws Exception {
    PaimonTable table = PaimonTable.create(folder, Kind.FIXED_KEY, "data-file.thin-mode=true");
    table.append("a", format, 5);
    // Paimon's own call refuses to change that option, which older versions allowed.
    Path schema = folder.resolve("schema/schema-0");
    Files.writeString(
        schema,
        Files.readString(schema).replaceAll("(thin-mode\"\\s*:\\s*)\"true\"", "$1\"false\""));
    table.append("a", format, 5);
    table.alter(SchemaChange.renameColumn("note", "text"), SchemaChange.dropColumn("amount"));
    table.alter(SchemaChange.addColumn("note", DataTypes.BIGINT()));
    table.write(row("a", 7L, "new", 1L));

    assertThat(Steps.paths(table.screedKeepingRows(table.settings())))
        .containsOnly(RewritePath.DEDUPLICATE);
    assertThat(stored(table)).hasSize(10);
  }

  @ParameterizedTest
  @CsvSource({
    "sequence.field=amount, DEDUPLICATE",
    "ignore-delete=true, DEDUPLICATE",
    "merge-engine=partial-update, FOLD",
    "merge-engine=aggregation, FOLD",
    "changelog-producer=full-compaction, DEDUPLICATE",
    "force-lookup=true, DEDUPLICATE",
    "data-file.thin-mode=true, DEDUPLICATE",
    "parquet.bloom.filter.enabled#_KEY_id=true, ROWS",
    "file.format=orc, ROWS",
    "file.format.per.level=5:orc, ROWS"
  })
  void onlyWhatScreedCannotWriteIsLeftToPaimon(String option, RewritePath path) throws Exception {
    PaimonTable table = PaimonTable.create(folder, Kind.FIXED_KEY, option);
    table.write(row("a", 1L, 2L, "old"));
    table.write(row("a", 1L, 1L, "new"));

    assertThat(Steps.paths(table.screedKeepingRows(table.settings()))).containsOnly(path);
  }

  /** Every stored row, level by level. It also holds each file's entry to the rows in it. */
  private static List<String> stored(PaimonTable table) throws Exception {
    KeyValueFileStore store = (KeyValueFileStore) table.load().store();
    RowType keyType = keyType(table);
    RowType valueType = table.load().rowType();
    List<String> all = new ArrayList<>();
    for (ManifestEntry entry : inOrder(table)) {
      DataFileMeta file = entry.file();
      List<String> keys = new ArrayList<>();
      List<RowKind> kinds = new ArrayList<>();
      LongSummaryStatistics sequences = new LongSummaryStatistics();
      store
          .newReaderFactoryBuilder()
          .build(entry.partition(), entry.bucket(), DeletionVector.emptyFactory())
          .createRecordReader(file)
          .forEachRemaining(
              row -> {
                keys.add(RowText.of(row.key(), keyType));
                kinds.add(row.valueKind());
                sequences.accept(row.sequenceNumber());
                all.add(
                    List.of(
                            file.level(),
                            row.sequenceNumber(),
                            row.valueKind(),
                            RowText.of(row.value(), valueType))
                        .toString());
              });
      assertThat(List.of(RowText.of(file.minKey(), keyType), RowText.of(file.maxKey(), keyType)))
          .containsExactly(keys.get(0), keys.get(keys.size() - 1));
      assertThat(List.of(file.rowCount(), file.minSequenceNumber(), file.maxSequenceNumber()))
          .containsExactly(sequences.getCount(), sequences.getMin(), sequences.getMax());
      assertThat(file.deleteRowCount()).contains(kinds.stream().filter(RowKind::isRetract).count());
    }
    return all;
  }

  private static List<String> statistics(PaimonTable table) {
    RowType type = table.load().rowType();
    return inOrder(table).stream()
        .map(ManifestEntry::file)
        .flatMap(
            file ->
                Stream.of(
                    file.schemaId() + " " + file.fileSource() + " " + file.valueStatsCols(),
                    text(file.keyStats(), keyType(table)),
                    text(
                        file.valueStats(),
                        file.valueStatsCols() == null
                            ? type
                            : type.project(file.valueStatsCols()))))
        .toList();
  }

  private static String text(SimpleStats statistics, RowType type) {
    return RowText.of(statistics.minValues(), type)
        + RowText.of(statistics.maxValues(), type)
        + RowText.of(statistics.nullCounts(), DataTypes.ARRAY(DataTypes.BIGINT()));
  }

  private static List<ManifestEntry> inOrder(PaimonTable table) {
    KeyValueFileStore store = (KeyValueFileStore) table.load().store();
    return table.entries().stream()
        .sorted(
            Comparator.comparingInt(ManifestEntry::level)
                .thenComparing(ManifestEntry::minKey, store.newKeyComparator()))
        .toList();
  }

  private static RowType keyType(PaimonTable table) {
    return table.load().schema().logicalTrimmedPrimaryKeysType();
  }
}
