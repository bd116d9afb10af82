package dev.screed.iceberg.upkeep;

import static org.assertj.core.api.Assertions.assertThat;

import dev.screed.config.Settings;
import dev.screed.engine.InlineUpkeep;
import dev.screed.engine.InlineUpkeep.Done;
import dev.screed.iceberg.EncryptingCatalog;
import dev.screed.iceberg.TestCatalog;
import dev.screed.iceberg.TestTable;
import dev.screed.report.Report;
import dev.screed.report.Status;
import dev.screed.serde.Bytes;
import dev.screed.spi.TableSession;
import dev.screed.spi.UpkeepTask;
import dev.screed.spi.UpkeepTask.Job;
import dev.screed.table.DataFormat;
import dev.screed.table.Mode;
import dev.screed.testing.Folders;
import dev.screed.testing.Runs;
import dev.screed.testing.Steps;
import dev.screed.transforms.Compact;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.UUID;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.ManifestFiles;
import org.apache.iceberg.ManifestReader;
import org.apache.iceberg.MetadataTableType;
import org.apache.iceberg.MetadataTableUtils;
import org.apache.iceberg.Metrics;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ManifestRewriteTest {
  private static final int COLUMNS = 60;

  @TempDir Path folder;

  private static Compact rewrite(TestTable table) {
    return table.compact().withMode(Mode.NONE).withRewriteManifests(true);
  }

  private static List<ManifestFile> manifests(TestTable table) {
    return table.table().currentSnapshot().allManifests(table.table().io());
  }

  /** Every live entry with all its fields but the status, by Iceberg's own metadata table. */
  private static List<String> entries(TestTable table) throws IOException {
    Table entries =
        MetadataTableUtils.createMetadataTableInstance(table.table(), MetadataTableType.ENTRIES);
    List<String> texts = new ArrayList<>();
    try (CloseableIterable<FileScanTask> tasks =
        entries
            .newScan()
            .select("status", "snapshot_id", "sequence_number", "file_sequence_number", "data_file")
            .planFiles()) {
      for (FileScanTask task : tasks) {
        try (CloseableIterable<StructLike> rows = task.asDataTask().rows()) {
          rows.forEach(
              row ->
                  Optional.of(text(row))
                      .filter(text -> !text.startsWith("2"))
                      .ifPresent(text -> texts.add(text.substring(1))));
        }
      }
    }
    return texts.stream().sorted().toList();
  }

  private static String text(Object value) {
    if (value instanceof StructLike row) {
      return IntStream.range(0, row.size())
          .mapToObj(i -> text(row.get(i, Object.class)))
          .collect(Collectors.joining("|"));
    } else if (value instanceof Map<?, ?> map) {
      return map.entrySet().stream()
          .map(entry -> entry.getKey() + "=" + text(entry.getValue()))
          .sorted()
          .toList()
          .toString();
    }
    return value instanceof ByteBuffer bytes
        ? Bytes.copyOf(bytes).toString()
        : String.valueOf(value);
  }

  /** The partition of each entry, in the order of the manifests and within them. */
  private static List<String> partitions(TestTable table) throws IOException {
    List<String> partitions = new ArrayList<>();
    for (ManifestFile manifest :
        table.table().currentSnapshot().dataManifests(table.table().io())) {
      try (ManifestReader<DataFile> files =
          ManifestFiles.read(manifest, table.table().io(), table.table().specs())) {
        files.forEach(file -> partitions.add(file.partition().get(0, String.class)));
      }
    }
    return partitions;
  }

  /** Commits entries with wide statistics and no files behind them. */
  private static void append(TestTable table, int count, IntFunction<String> partition) {
    AppendFiles append = table.table().newFastAppend();
    Random random = new Random(table.snapshots());
    for (int i = 0; i < count; i++) {
      Map<Integer, Long> counts =
          IntStream.range(1, COLUMNS).boxed().collect(Collectors.toMap(id -> id, id -> 10L));
      append.appendFile(
          DataFiles.builder(TestTable.BY_PART)
              .withPath(
                  "/elsewhere/%s.parquet".formatted(new UUID(random.nextLong(), random.nextLong())))
              .withPartitionPath("part=" + partition.apply(i))
              .withFileSizeInBytes(100)
              .withMetrics(new Metrics(1L + i % 7, null, counts, null, null))
              .build());
    }
    append.commit();
  }

  private TestTable withTarget(int version, long bytes) {
    return TestTable.create(
        folder,
        TestTable.SCHEMA,
        TestTable.BY_PART,
        Map.of(
            "format-version",
            "" + version,
            "commit.manifest.target-size-bytes",
            "" + bytes,
            "commit.manifest-merge.enabled",
            "false"));
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 3})
  void smallManifestsBecomeOneOfEachContentAndEveryEntryStaysAsItWas(int version)
      throws IOException {
    TestTable table = TestTable.partitioned(folder, version);
    for (String partition : List.of("c", "a", "d", "b", "a")) {
      DataFile file = table.add(partition, DataFormat.AVRO, 3);
      if (version > 1) {
        table.deletePositions(Map.of(file, List.of(0L)));
        table.deleteIds(file, 1, 4, 13);
      }
    }
    table.table().newDelete().deleteFile(table.add("e", DataFormat.AVRO, 1)).commit();
    List<String> rows = table.rows();
    List<String> entries = entries(table);
    int before = manifests(table).size();

    Report.TableRow row = Runs.expect(Status.COMPACTED, rewrite(table)).tables().get(0);

    assertThat(manifests(table)).hasSize(version == 1 ? 1 : 2);
    assertThat(row.upkeep().get(0))
        .extracting(Report.UpkeepRow::count, Report.UpkeepRow::files)
        .containsExactly((long) before, version == 1 ? 1L : 2L);
    assertThat(row.committedSnapshotIds())
        .containsExactly("" + table.table().currentSnapshot().snapshotId());
    assertThat(partitions(table)).containsExactly("a", "a", "b", "c", "d");
    assertThat(entries(table)).isEqualTo(entries);
    assertThat(table.rows()).isEqualTo(rows);
    assertThat(new AgedTable(table).files()).isEqualTo(new AgedTable(table).needed());
    assertThat(InlineUpkeep.of(rewrite(table)).table().status()).isEqualTo(Status.NOTHING_TO_DO);
  }

  @ParameterizedTest
  @ValueSource(ints = {2, 3})
  void wellSizedManifestsThatAllOverlapAreOrdered(int version) throws IOException {
    TestTable table = withTarget(version, 30_000);
    for (int commit = 0; commit < 4; commit++) {
      append(table, 1000, i -> "p" + i % 50);
    }
    List<String> entries = entries(table);
    assertThat(manifests(table)).allMatch(manifest -> manifest.length() > 15_000);

    InlineUpkeep.of(rewrite(table));

    assertThat(manifests(table)).hasSizeGreaterThan(1);
    assertThat(partitions(table)).isSorted();
    assertThat(entries(table)).isEqualTo(entries);
    assertThat(InlineUpkeep.of(rewrite(table)).table().status()).isEqualTo(Status.NOTHING_TO_DO);
  }

  /** Their schema is not the table's, so they go through Iceberg's reader and writer. */
  @ParameterizedTest
  @CsvSource({"1, 2", "2, 3"})
  void manifestsFromBeforeAnUpgradeJoinTheNewOnes(int from, int to) throws IOException {
    TestTable table = withTarget(from, 1 << 20);
    table.add("b", DataFormat.AVRO, 2);
    table.add("c", DataFormat.AVRO, 2);
    table.table().updateProperties().set("format-version", "" + to).commit();
    table.add("a", DataFormat.AVRO, 2);
    List<String> entries = entries(table);

    InlineUpkeep.of(rewrite(table));

    assertThat(manifests(table)).hasSize(1);
    assertThat(entries(table)).isEqualTo(entries);
  }

  /** A scan skips a manifest by what its list says, so that must be as Iceberg would have it. */
  @ParameterizedTest
  @ValueSource(strings = {"gzip", "zstd", "snappy", "uncompressed"})
  void newManifestIsDescribedAsIcebergsOwnRewriteDescribesIt(String codec) throws IOException {
    List<Type> types =
        List.of(
            Types.StringType.get(),
            Types.DoubleType.get(),
            Types.DecimalType.of(9, 2),
            Types.UUIDType.get(),
            Types.BinaryType.get(),
            Types.DateType.get());
    Schema schema =
        new Schema(
            IntStream.range(0, types.size())
                .mapToObj(i -> Types.NestedField.optional(i + 1, i + " é", types.get(i)))
                .toList());
    PartitionSpec.Builder spec = PartitionSpec.builderFor(schema);
    schema.columns().forEach(column -> spec.identity(column.name()));
    TestTable table =
        TestTable.create(
            folder, schema, spec.build(), Map.of("write.manifest.compression-codec", codec));
    for (int commit = 0; commit < 4; commit++) {
      Record partition = GenericRecord.create(table.table().spec().partitionType());
      List<Object> values =
          List.of(
              "é" + -commit,
              commit == 2 ? Double.NaN : -commit,
              BigDecimal.valueOf(150 - 100L * commit, 2),
              new UUID(2 - commit, commit),
              ByteBuffer.wrap(new byte[commit]),
              2 - commit);
      for (int i = 0; commit > 0 && i < values.size(); i++) {
        partition.set(i, values.get(i));
      }
      table
          .table()
          .newAppend()
          .appendFile(
              DataFiles.builder(table.table().spec())
                  .withPath("/f" + commit + ".avro")
                  .withPartition(partition)
                  .withFileSizeInBytes(1)
                  .withRecordCount(commit + 1)
                  .build())
          .commit();
    }
    List<String> entries = entries(table);

    assertThat(InlineUpkeep.of(rewrite(table)).table().error()).isNull();
    ManifestFile own = manifests(table).get(0);
    assertThat(entries(table)).isEqualTo(entries);
    table.table().rewriteManifests().clusterBy(file -> 0).commit();

    Function<ManifestFile, String> described =
        manifest ->
            List.of(
                    manifest.minSequenceNumber(),
                    manifest.addedFilesCount(),
                    manifest.addedRowsCount(),
                    manifest.existingFilesCount(),
                    manifest.existingRowsCount(),
                    manifest.partitions())
                .toString();
    assertThat(described.apply(own)).isEqualTo(described.apply(manifests(table).get(0)));
    assertThat(own.length()).isEqualTo(Files.size(Path.of(own.path())));
  }

  private TestTable ofSeveralShares() {
    TestTable table = withTarget(2, 30_000);
    for (int commit = 10; commit < 80; commit++) {
      String day = "d" + (1000 + commit);
      append(table, 200, i -> day);
    }
    return table;
  }

  @Test
  void sharesThatDoNotOverlapAreWrittenApartAndOneThatLosesAnInputIsLeftOut() throws IOException {
    TestTable table = ofSeveralShares();
    List<String> entries = new ArrayList<>();

    Done done =
        InlineUpkeep.of(
            rewrite(table),
            (step, mail) -> {
              table
                  .table()
                  .newDelete()
                  .deleteFromRowFilter(Expressions.equal("part", "d1010"))
                  .commit();
              entries.addAll(entries(table));
            });

    assertThat(done.task(Job.REWRITE_MANIFESTS).count()).isBetween(20L, 50L);
    assertThat(entries(table)).isEqualTo(entries);
    assertThat(Folders.contents(folder).keySet()).isSubsetOf(new AgedTable(table).needed());
    assertThat(InlineUpkeep.of(rewrite(table)).table().status()).isEqualTo(Status.COMPACTED);
    assertThat(InlineUpkeep.of(rewrite(table)).table().status()).isEqualTo(Status.NOTHING_TO_DO);
  }

  @Test
  void rewriteThatLosesAllItsInputsStartsAgainAndBringsNoRowBack() throws IOException {
    AgedTable table = AgedTable.create(folder, Map.of());
    DataFile removed = table.rows().add("c", DataFormat.AVRO, 2);
    List<String> rows = new ArrayList<>();

    InlineUpkeep.of(
        rewrite(table.rows()),
        (step, mail) -> {
          table.table().newDelete().deleteFile(removed).commit();
          table.rows().add("d", DataFormat.AVRO, 2);
          rows.addAll(table.rows().rows());
        });

    assertThat(manifests(table.rows())).hasSize(1);
    assertThat(table.rows().rows()).isEqualTo(rows);
    assertThat(table.files()).isEqualTo(table.needed());
  }

  /**
   * What was written before lacks the sequence numbers, or the row ids, that the files now have.
   */
  @ParameterizedTest
  @CsvSource({"1, 1, 2", "2, 2, 3", "2, 3, 3"})
  void upgradeOrFirstRowIdsDuringTheRewriteMakeItStartAgain(int created, int before, int during)
      throws IOException {
    TestTable table = withTarget(created, 30_000);
    for (String partition : List.of("c", "a", "b")) {
      table.add(partition, DataFormat.AVRO, 3);
    }
    table.table().updateProperties().set("format-version", "" + before).commit();
    List<String> entries = new ArrayList<>();

    InlineUpkeep.of(
        rewrite(table),
        (step, mail) -> {
          table.table().updateProperties().set("format-version", "" + during).commit();
          table.add("d", DataFormat.AVRO, 2);
          entries.addAll(entries(table));
        });

    assertThat(entries(table)).isEqualTo(entries);
    assertThat(manifests(table)).hasSize(1);
  }

  @Test
  void joinThatTheRunnerRepeatsCommitsOnceAndDeletesNothingLive() throws IOException {
    AgedTable table = AgedTable.create(folder, Map.of());
    try (TableSession session = new Steps(table.rows().ref(), Settings.builder()).connect()) {
      UpkeepTask.SharedWork work = (UpkeepTask.SharedWork) session.upkeep(Job.REWRITE_MANIFESTS);
      Bytes share = work.divide().get(0);
      List<Bytes> results = List.of(work.runShare(share));
      List<Bytes> otherAttempts = List.of(work.runShare(share));

      assertThat(work.join(results))
          .isEqualTo(work.join(results))
          .isEqualTo(work.join(otherAttempts));
    }

    assertThat(table.rows().snapshots()).isEqualTo(3);
    assertThat(table.files()).isEqualTo(table.needed());
  }

  @Test
  void eachSpecKeepsItsOwnManifestsAndAnEncryptedTableItsKeys() throws IOException {
    TestTable table =
        new TestCatalog(folder, folder, EncryptingCatalog.class)
            .create("t", EncryptingCatalog.TABLE_PROPERTIES);
    table.table().updateProperties().set("commit.manifest-merge.enabled", "false").commit();
    for (int commit = 0; commit < 4; commit++) {
      if (commit == 2) {
        table.table().updateSpec().removeField("part").commit();
      }
      table.add("a", DataFormat.PARQUET, 2);
    }
    List<String> rows = table.rows();

    assertThat(InlineUpkeep.of(rewrite(table).withDryRun(true)).task(Job.REWRITE_MANIFESTS).count())
        .isEqualTo(4);
    InlineUpkeep.of(rewrite(table));

    assertThat(manifests(table))
        .allMatch(manifest -> manifest.keyMetadata() != null)
        .map(ManifestFile::partitionSpecId)
        .containsExactlyInAnyOrder(0, 1);
    assertThat(table.rows()).isEqualTo(rows);
  }

  @Test
  void runOnABranchLeavesMainsManifestsAlone() throws IOException {
    AgedTable table = AgedTable.create(folder, Map.of());
    table.table().manageSnapshots().createBranch("audit").commit();

    Done done = InlineUpkeep.of(rewrite(table.rows()).withBranch("audit"));

    assertThat(done.warnings()).singleElement().asString().contains("only on the main branch");
    assertThat(table.rows().snapshots()).isEqualTo(2);
  }
}
