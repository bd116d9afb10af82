package dev.screed.iceberg.upkeep;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.screed.config.Settings;
import dev.screed.iceberg.TestTable;
import dev.screed.iceberg.table.IcebergPin;
import dev.screed.iceberg.table.IcebergTableView;
import dev.screed.io.Stores;
import dev.screed.report.Report;
import dev.screed.report.Status;
import dev.screed.serde.RecordCodec;
import dev.screed.spi.TableSession;
import dev.screed.spi.UpkeepResult;
import dev.screed.spi.UpkeepTask;
import dev.screed.table.DataFormat;
import dev.screed.table.Mode;
import dev.screed.testing.Runs;
import dev.screed.testing.Steps;
import dev.screed.transforms.Compact;
import java.io.IOException;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.OverwriteFiles;
import org.apache.iceberg.RowDelta;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotParser;
import org.apache.iceberg.SnapshotRef;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.hadoop.HadoopTables;
import org.apache.iceberg.io.CloseableIterable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class IcebergExpiryTest {
  private static final Map<String, String> KEEP_THREE =
      Map.of(
          "history.expire.max-snapshot-age-ms", "0", "history.expire.min-snapshots-to-keep", "3");

  @TempDir Path folder;

  @Test
  void whatRemainsOfABacklogOfAThousandReadsWhole() throws IOException {
    TestTable table = create(Map.of());
    backlog(table, 20, 49);
    List<Long> ids = snapshotIds(table);
    table
        .table()
        .manageSnapshots()
        .createTag("early", ids.get(10))
        .createTag("aged", ids.get(500))
        .setMaxRefAgeMs("aged", 1)
        .createBranch("audit", ids.get(700))
        .setMinSnapshotsToKeep("audit", 2)
        .commit();
    Map<Long, List<Long>> expected = new HashMap<>();
    for (int kept : List.of(10, 500, 699, 700, 998, 999)) {
      expected.put(ids.get(kept), ids(table, ids.get(kept)));
    }

    Report report = Runs.expect(Status.COMPACTED, table.compact().withExpireSnapshots(true));

    expected.put(table.table().currentSnapshot().snapshotId(), expected.get(ids.get(999)));
    assertThat(report.totals().filesAdded()).isOne();
    assertThat(report.tables().get(0).expired().snapshots()).isEqualTo(994);
    assertThat(snapshotIds(table)).containsExactlyInAnyOrderElementsOf(expected.keySet());
    assertThat(table.table().refs()).containsOnlyKeys("main", "early", "aged", "audit");
    for (Map.Entry<Long, List<Long>> snapshot : expected.entrySet()) {
      assertThat(ids(table, snapshot.getKey())).isNotEmpty().isEqualTo(snapshot.getValue());
    }
  }

  @Test
  void withoutTheFlagOrInADryRunNoSnapshotIsRemoved() throws IOException {
    TestTable table = create(Map.of());
    backlog(table, 9, 0);
    List<Long> before = snapshotIds(table);

    Report planned =
        Runs.expect(Status.PLANNED, table.compact().withExpireSnapshots(true).withDryRun(true));
    Report report = Runs.expect(Status.COMPACTED, table.compact());

    assertThat(snapshotIds(table)).containsAll(before);
    assertThat(report.tables().get(0).expired()).isNull();
    assertThat(planned.warnings()).singleElement().asString().contains("as it is now");
  }

  @Test
  void dryRunCountsWhatTheRunThenRemovesThoughNothingIsCompacted() throws IOException {
    TestTable table = create(Map.of("history.expire.min-snapshots-to-keep", "1"));
    table.deleteIds(table.add("a", DataFormat.PARQUET, 5), 1);
    table.add("a", DataFormat.PARQUET, 5);
    Steps.compact(table.ref(), table.settings());
    List<String> rows = table.rows();
    Map<Path, Long> before = sizes(table);
    Compact expire = table.compact().withExpireSnapshots(true);

    Report.Expired planned =
        Runs.expect(Status.PLANNED, expire.withDryRun(true)).tables().get(0).expired();
    assertThat(sizes(table)).isEqualTo(before);
    Report.Expired done = Runs.expect(Status.COMPACTED, expire).tables().get(0).expired();

    before.keySet().removeAll(sizes(table).keySet());
    assertThat(done).isEqualTo(planned);
    assertThat(done.files()).isEqualTo(before.size());
    assertThat(done.bytes()).isEqualTo(before.values().stream().mapToLong(size -> size).sum());
    assertThat(sizes(table).keySet())
        .filteredOn(file -> file.toString().endsWith(".parquet"))
        .hasSize(1);
    assertThat(table.snapshots()).isOne();
    assertThat(table.rows()).isEqualTo(rows);
    Runs.expect(Status.NOTHING_TO_DO, expire);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "flink.max-committed-checkpoint-id",
        "kafka.connect.offsets.control.group",
        "spark.sql.streaming.queryId"
      })
  void streamingWritersLastSnapshotAndThoseAfterItAreKept(String key) throws IOException {
    TestTable table = create(Map.of());
    for (int commit = 0; commit < 10; commit++) {
      AppendFiles append = table.table().newAppend().appendFile(file(table, commit));
      if (commit <= 3) {
        append.set(key, "7").set("flink.job-id", "stopped");
      } else if (commit == 9) {
        append.set("flink.max-committed-checkpoint-id", "2").set("flink.job-id", "running");
      }
      append.commit();
    }
    List<Long> before = snapshotIds(table);

    UpkeepResult expiry = expire(table, table.settings());

    assertThat(snapshotIds(table)).isEqualTo(before.subList(3, 10));
    assertThat(expiry.count()).isEqualTo(3);
    assertThat(expiry.warnings())
        .singleElement()
        .asString()
        .contains("Snapshot " + before.get(3), "restarts");
  }

  @Test
  void fileOfVectorsStaysWhileOneOfThemIsLive() throws IOException {
    TestTable table = create(Map.of("format-version", "3"));
    DataFile one = table.add("a", DataFormat.PARQUET, 3);
    DataFile other = table.add("b", DataFormat.PARQUET, 3);
    table.deletePositions(Map.of(one, List.of(0L), other, List.of(0L)));
    table.deleteIds(one, 1);
    Steps.compact(table.ref(), Settings.builder().mode(Mode.MINOR));
    backlog(table, 6, 0);
    List<String> rows = table.rows();

    assertThat(expire(table, table.settings()).count()).isGreaterThanOrEqualTo(5);

    assertThat(table.rows()).isEqualTo(rows);
  }

  @Test
  void flinkUpsertsOnVersionThreeCanStillCommitTheirVectors() throws IOException {
    TestTable table = create(Map.of("format-version", "3"));
    for (int checkpoint = 0; checkpoint < 6; checkpoint++) {
      commitAsTheSinkDoes(table, checkpoint);
    }

    UpkeepResult held = expire(table, table.settings());
    commitAsTheSinkDoes(table, 6);
    UpkeepResult retired = expire(table, table.settings().writerIdleTime(Duration.ZERO));

    assertThat(held.count()).isZero();
    assertThat(held.warnings())
        .singleElement()
        .asString()
        .contains("the Flink job upserts", "version 3");
    assertThat(retired.count()).isPositive();
    // Once Iceberg mends this, the hold can end at its release.
    assertThatThrownBy(() -> commitAsTheSinkDoes(table, 7))
        .hasMessageContaining("Cannot determine history");
  }

  private static void commitAsTheSinkDoes(TestTable table, int checkpoint) throws IOException {
    DataFile rows = file(table, checkpoint);
    RowDelta delta =
        table
            .table()
            .newRowDelta()
            .addRows(rows)
            .set("flink.job-id", "upserts")
            .set("flink.max-committed-checkpoint-id", Integer.toString(checkpoint));
    table.writePositions(Map.of(rows, List.of(0L))).forEach(delta::addDeletes);
    delta.commit();
  }

  @Test
  void snapshotThatIsTaggedDuringTheExpiryStaysWithItsFiles() throws IOException {
    TestTable table = create(Map.of());
    backlog(table, 8, 0);
    List<Long> before = snapshotIds(table);
    Steps steps = new Steps(table.ref(), table.settings());
    TableOperations real =
        ((HasTableOperations) new HadoopTables(Stores.configuration()).load(table.ref().name()))
            .operations();
    InvocationHandler raced =
        (proxy, method, arguments) -> {
          if (method.getName().equals("commit") && table.table().snapshot("late") == null) {
            table.table().manageSnapshots().createTag("late", before.get(1)).commit();
          }
          try {
            return method.invoke(real, arguments);
          } catch (InvocationTargetException e) {
            throw e.getCause();
          }
        };
    Table loaded =
        new BaseTable(
            (TableOperations)
                Proxy.newProxyInstance(
                    getClass().getClassLoader(), new Class<?>[] {TableOperations.class}, raced),
            "");
    IcebergPin state = RecordCodec.decode(IcebergPin.class, steps.table().pin().state());

    UpkeepResult expiry =
        new IcebergSnapshotExpiry(
                new UpkeepTable(
                    new IcebergTableView(loaded, steps.table(), state, steps.settings())))
            .run();

    assertThat(expiry.count()).isEqualTo(4);
    assertThat(ids(table, before.get(1))).containsExactly(0L, 1L);
  }

  @Test
  void tableThatSharesItsFilesIsNotExpiredWhateverTheOptions() throws IOException {
    TestTable table = create(Map.of("gc.enabled", "false"));
    backlog(table, 5, 0);

    UpkeepResult expiry =
        expire(table, table.settings().tableOptions(Map.of("gc.enabled", "true")));

    assertThat(table.snapshots()).isEqualTo(5);
    assertThat(expiry.warnings()).singleElement().asString().contains("gc.enabled=false");
  }

  @Test
  void retentionIsTheTablesOwnUnlessTheRunOverridesIt() throws IOException {
    TestTable table = TestTable.partitioned(folder, 2);
    backlog(table, 5, 0);

    assertThat(expire(table, table.settings()).count()).isZero();
    assertThat(expire(table, table.settings().tableOptions(KEEP_THREE)).count()).isEqualTo(2);

    assertThat(table.snapshots()).isEqualTo(3);
    assertThat(table.table().properties().keySet())
        .doesNotContainAnyElementsOf(KEEP_THREE.keySet());
  }

  private TestTable create(Map<String, String> more) {
    Map<String, String> properties = new HashMap<>(KEEP_THREE);
    properties.putAll(more);
    return TestTable.create(folder, TestTable.SCHEMA, TestTable.BY_PART, properties);
  }

  /** Each commit adds a file, and from the fourth on drops the oldest. Empty ones follow each. */
  private static void backlog(TestTable table, int commits, int emptyOnes) throws IOException {
    List<DataFile> files = new ArrayList<>();
    for (int commit = 0; commit < commits; commit++) {
      files.add(file(table, commit));
      OverwriteFiles change = table.table().newOverwrite().addFile(files.get(commit));
      (commit < 3 ? change : change.deleteFile(files.get(commit - 3))).commit();
      addEmptySnapshots(table.table(), emptyOnes);
    }
  }

  /** All in one version of the metadata: a thousand commits of their own would take a minute. */
  private static void addEmptySnapshots(Table table, int count) throws IOException {
    TableOperations operations = ((HasTableOperations) table).operations();
    TableMetadata.Builder next = TableMetadata.buildFrom(operations.current());
    Snapshot last = table.currentSnapshot();
    for (int i = 0; i < count; i++) {
      long id = operations.newSnapshotId();
      String list = operations.metadataFileLocation("snap-" + id + ".avro");
      Files.copy(Path.of(last.manifestListLocation()), Path.of(list));
      last =
          SnapshotParser.fromJson(
              "{'snapshot-id':%d,'parent-snapshot-id':%d,'sequence-number':%d,'timestamp-ms':%d,'summary':{'operation':'append'},'manifest-list':'%s'}"
                  .replace('\'', '"')
                  .formatted(
                      id,
                      last.snapshotId(),
                      last.sequenceNumber() + 1,
                      last.timestampMillis(),
                      list));
      next.setBranchSnapshot(last, SnapshotRef.MAIN_BRANCH);
    }
    operations.commit(operations.current(), next.build());
  }

  private static DataFile file(TestTable table, long id) throws IOException {
    return table.write(DataFormat.AVRO, List.of(table.row(id, "a", "text")), Map.of());
  }

  private static UpkeepResult expire(TestTable table, Settings.Builder settings)
      throws IOException {
    try (TableSession session = new Steps(table.ref(), settings).connect()) {
      return session.upkeep(UpkeepTask.Job.EXPIRE_SNAPSHOTS).run();
    }
  }

  private static List<Long> snapshotIds(TestTable table) {
    return StreamSupport.stream(table.table().snapshots().spliterator(), false)
        .map(Snapshot::snapshotId)
        .toList();
  }

  private static List<Long> ids(TestTable table, long snapshotId) throws IOException {
    try (CloseableIterable<Record> rows =
        IcebergGenerics.read(table.table()).useSnapshot(snapshotId).build()) {
      return StreamSupport.stream(rows.spliterator(), false)
          .map(row -> row.get(0, Long.class))
          .sorted()
          .toList();
    }
  }

  private static Map<Path, Long> sizes(TestTable table) throws IOException {
    try (Stream<Path> files = Files.walk(Path.of(table.ref().name()))) {
      return files
          .filter(file -> Files.isRegularFile(file) && !file.toString().endsWith(".crc"))
          .collect(Collectors.toMap(file -> file, file -> file.toFile().length()));
    }
  }
}
