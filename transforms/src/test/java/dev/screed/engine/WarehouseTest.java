package dev.screed.engine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.screed.iceberg.TestCatalog;
import dev.screed.iceberg.TestFileIo;
import dev.screed.iceberg.TestTable;
import dev.screed.io.Stores;
import dev.screed.report.Report;
import dev.screed.report.Status;
import dev.screed.table.DataFormat;
import dev.screed.table.Mode;
import dev.screed.table.Outcome;
import dev.screed.table.Refusal;
import dev.screed.table.TableRef;
import dev.screed.testing.Folders;
import dev.screed.testing.Runs;
import dev.screed.testing.Saboteur;
import dev.screed.testing.SteppedDisk;
import dev.screed.transforms.Compact;
import dev.screed.transforms.RunControl;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.hadoop.HadoopTables;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Runs over many tables: which ones, with what settings, and in what order. */
class WarehouseTest {
  @TempDir Path folder;

  private TestCatalog catalog;

  @BeforeEach
  void createCatalog() throws IOException {
    catalog = new TestCatalog(folder, folder);
  }

  /** Takes its properties as keys and values in turn. */
  private TestTable fragmented(String name, int files, String... properties) throws IOException {
    Map<String, String> own = new HashMap<>();
    for (int i = 0; i < properties.length; i += 2) {
      own.put(properties[i], properties[i + 1]);
    }
    TestTable table = catalog.createNamed(name, own);
    for (int i = 0; i < files; i++) {
      table.add("a", DataFormat.PARQUET, 2);
    }
    return table;
  }

  private Compact matching(String... names) {
    return Compact.tables(Stream.of(names).map(catalog::ref).toList());
  }

  private static Map<String, Status> statuses(Report report) {
    return report.tables().stream()
        .collect(Collectors.toMap(Report.TableRow::table, Report.TableRow::status));
  }

  private static Report.TableRow rowOf(Report report, String table) {
    return report.tables().stream()
        .filter(row -> row.table().equals(table))
        .findFirst()
        .orElseThrow();
  }

  @Test
  void patternsReachNestedNamespacesAndSkipWhatIsExcludedOrDisabledUnlessItIsNamed()
      throws IOException {
    for (String name : List.of("db.events_a", "db.orders", "db.eu.events_b", "tmp.a", "tmp.keep")) {
      fragmented(name, 0);
    }
    fragmented("db.off", 0, "screed.enabled", " False", "screed.typo", "x");
    fragmented("db.named", 0, "screed.enabled", "false");
    fragmented("db.handed_over", 0, "self-optimizing.enabled", "false");

    Report all =
        Runs.expect(
            Status.NOTHING_TO_DO,
            matching("*.*", "db.named", "tmp.keep")
                .withExclude(List.of("tmp.*", "*.order?", "*.orders")));

    assertThat(statuses(all))
        .containsOnlyKeys(
            "db.events_a", "db.eu.events_b", "db.named", "db.handed_over", "tmp.keep");
    assertThat(all.skippedTables())
        .map(one -> one.table() + " " + one.reason())
        .containsExactlyInAnyOrder("db.off disabled", "db.orders excluded", "tmp.a excluded");
    assertThat(all.warnings())
        .singleElement()
        .asString()
        .contains("withExclude(*.order?) matches none");
    assertThat(statuses(Runs.run(matching("db.events_*")))).containsOnlyKeys("db.events_a");
    assertThat(Runs.refusal(matching("db.nothing*"))).contains("matches no iceberg table");
    assertThatThrownBy(() -> Runs.run(matching("db.named").withExclude(List.of("db.*"))))
        .isInstanceOf(Refusal.class);
  }

  @Test
  void tableUnderTwoNamesIsRefusedByARunThatDeletesFiles() throws IOException {
    TestTable first = fragmented("db.first", 3, "history.expire.max-snapshot-age-ms", "1");
    String metadata =
        ((HasTableOperations) first.table()).operations().current().metadataFileLocation();
    TestTable second = catalog.register(Path.of(metadata));
    fragmented("db.other", 3);

    Report report = Runs.run(matching("db.*").withMaintain(true));

    assertThat(statuses(report))
        .isEqualTo(
            Map.of(
                "db.first", Status.REFUSED, "db.t", Status.REFUSED, "db.other", Status.COMPACTED));
    assertThat(rowOf(report, "db.t").error()).contains("db.first and db.t are one table");
    assertThat(second.rows()).hasSize(6).isEqualTo(first.rows());
  }

  @Test
  void tablesOwnSettingsHoldUnlessTheRunHasOne() throws IOException {
    fragmented("db.minor", 3, "screed.mode", "minor");
    fragmented("db.none", 3, "screed.mode", "none");
    TestTable sorted = fragmented("db.sorted", 3, "screed.sort-by", "id desc");

    assertThat(statuses(Runs.run(matching("db.*"))))
        .isEqualTo(
            Map.of(
                "db.minor",
                Status.NOTHING_TO_DO,
                "db.none",
                Status.NOTHING_TO_DO,
                "db.sorted",
                Status.COMPACTED));
    assertThat(sorted.rowsInOrder())
        .map(row -> row.substring(0, 1))
        .containsExactly("5", "4", "3", "2", "1", "0");

    Report forced =
        Runs.run(
            matching("db.*").withMode(Mode.FULL).withRewriteAll(true).withSortBy(List.of("id")));

    assertThat(statuses(forced).values()).containsOnly(Status.COMPACTED);
    assertThat(sorted.rowsInOrder()).isSorted();
  }

  @ParameterizedTest
  @CsvSource({
    "screed.mdoe, minor, Did you mean screed.mode?",
    "Screed.Enabled, false, Did you mean screed.enabled?",
    "screed.enabled, off, true or false",
    "screed.priority, high, a whole number",
    "screed.maintain.skip, remove-orphan, Did you mean remove-orphans?",
    "screed.z-order-by, id desc, screed.z-order-by takes",
    "screed.sort-by, di, screed.sort-by names 'di'"
  })
  void mistypedPropertyRefusesThatTableAlone(String key, String value, String advice)
      throws IOException {
    fragmented("db.bad", 2, key, value);
    fragmented("db.good", 2);

    Report report = Runs.expect(Status.FAILED, matching("db.*"));

    assertThat(statuses(report))
        .isEqualTo(Map.of("db.bad", Status.REFUSED, "db.good", Status.COMPACTED));
    assertThat(rowOf(report, "db.bad").error()).contains(advice);
  }

  @Test
  void maintenanceLeavesOutWhatATableSaysUnlessTheRunAsksForThatTask() throws IOException {
    String age = "history.expire.max-snapshot-age-ms";
    TestTable keeps =
        fragmented(
            "db.keeps", 2, age, "0", "screed.maintain.skip", "expire-snapshots, remove-orphans");
    TestTable usual = fragmented("db.usual", 2, age, "0");
    List<Path> orphans = new ArrayList<>();
    for (TestTable table : List.of(keeps, usual)) {
      Path orphan =
          Files.writeString(Path.of(table.table().location(), "data", "orphan.parquet"), "x");
      orphans.add(
          Files.setLastModifiedTime(
              orphan, FileTime.from(Instant.now().minus(Duration.ofDays(9)))));
    }

    Runs.expect(Status.COMPACTED, matching("db.*").withMaintain(true));
    assertThat(List.of(keeps.snapshots() > 2, usual.snapshots() > 1)).containsExactly(true, false);
    assertThat(orphans).map(Files::exists).containsExactly(true, false);

    Runs.expect(Status.COMPACTED, matching("db.*").withMaintain(true).withExpireSnapshots(true));
    assertThat(keeps.snapshots()).isOne();
    assertThat(orphans.get(0)).exists();
  }

  @Test
  void eachTableCommitsBeforeTheNextIsBegunAndAStopKeepsThose() throws Exception {
    Saboteur saboteur = new Saboteur();
    String root = SteppedDisk.watch(folder, saboteur);
    List<TableRef> refs = new ArrayList<>();
    List<TestTable> tables = new ArrayList<>();
    // Priority comes first, and then the most files.
    for (int files : List.of(3, 6, 2, 4)) {
      String location = root + "/t" + files;
      Map<String, String> properties = Map.of("screed.priority", files == 2 ? "1" : "0");
      TestTable table =
          new TestTable(
              new HadoopTables(Stores.configuration())
                  .create(TestTable.SCHEMA, TestTable.BY_PART, properties, location),
              TableRef.path(location));
      for (int i = 0; i < files; i++) {
        table.add("a", DataFormat.PARQUET, 2);
      }
      tables.add(table);
      refs.add(table.ref());
    }
    try (RunControl control = RunControl.open()) {
      AtomicInteger commits = new AtomicInteger();
      saboteur.failWhen(
          operation -> {
            if (operation.matches("before link v\\d+.metadata.json")
                && commits.incrementAndGet() == 2) {
              control.stop();
            }
            return false;
          },
          IOException::new);

      Report report =
          Runs.expect(
              Status.FAILED,
              Compact.tables(refs).withShards(1).withNoOtherWriters(true).withControl(control));

      assertThat(report.stopped()).isTrue();
      assertThat(report.tables())
          .map(Report.TableRow::status)
          .containsExactly(Status.DEFERRED, Status.COMPACTED, Status.COMPACTED, Status.DEFERRED);
      assertThat(report.tables())
          .map(row -> row.remainingBytes() > 0)
          .containsExactly(true, false, false, true);
    }
    assertThat(tables).map(table -> table.dataFiles().size()).containsExactly(3, 1, 1, 4);
  }

  @Test
  void groupThatIsCutShortCommitsTheFilesThatAreDone() throws IOException {
    TestTable table = fragmented("db.big", 0);
    for (int i = 0; i < 12; i++) {
      table.add("a", DataFormat.PARQUET, 500);
    }
    List<String> rows = table.rows();
    long size = table.liveFiles().get(0).bytes();
    Compact compact = table.compact().withTargetFileSize(size * 5 / 2);

    InlineRun.Rows first =
        InlineRun.onShards(
            compact,
            3,
            written -> {
              PieceResult lost = written.get(1);
              lost.rewritten().created().forEach(table.table().io()::deleteFile);
              written.set(1, PieceResult.deferred(lost.piece(), null));
            });

    assertThat(first.table().status()).isEqualTo(Status.COMPACTED);
    assertThat(first.pieces())
        .map(Report.GroupRow::outcome)
        .containsOnlyOnce(Outcome.DEFERRED)
        .contains(Outcome.COMMITTED);
    assertThat(first.table().after().files()).isEqualTo(table.dataFiles().size()).isLessThan(12);
    assertThat(table.rows()).isEqualTo(rows);
    assertThat(InlineRun.onShards(compact, 3).table().workLeft()).isFalse();
    assertThat(table.rows()).isEqualTo(rows);
  }

  @Test
  void runWithNoTimeChangesNothingAndSaysWhatIsLeft() throws IOException {
    TestTable table = fragmented("db.a", 3);
    fragmented("db.b", 3);

    assertThat(
            Runs.expect(Status.DEFERRED, matching("db.*").withMaxDuration(Duration.ZERO)).tables())
        .allMatch(Report.TableRow::workLeft);
    assertThat(
            Runs.expect(Status.DEFERRED, table.compact().withMaxDuration(Duration.ZERO))
                .tables()
                .get(0)
                .remainingBytes())
        .isPositive();

    assertThat(table.snapshots()).isEqualTo(3);
    Runs.expect(Status.COMPACTED, matching("db.*").withMaxDuration(Duration.ofHours(1)));
  }

  private Report roundAfter(Report last) {
    return Runs.run(matching("db.*").withMode(Mode.MINOR).withEarlierRounds(last.tables()));
  }

  @Test
  void repeatedRunSkipsATableUntilItChangesOrItsIntervalIsOver() throws IOException {
    TestTable quiet = fragmented("db.quiet", 3);
    TestTable hourly =
        fragmented("db.hourly", 3, "self-optimizing.minor.trigger.interval", "3600000");
    TestTable always = fragmented("db.always", 3, "self-optimizing.full.trigger.interval", "1");

    Report first = Runs.run(matching("db.*").withMode(Mode.MINOR).withEarlierRounds(List.of()));
    assertThat(statuses(first))
        .isEqualTo(
            Map.of(
                "db.quiet",
                Status.NOTHING_TO_DO,
                "db.hourly",
                Status.COMPACTED,
                "db.always",
                Status.COMPACTED));
    for (TestTable table : List.of(hourly, always)) {
      table.add("a", DataFormat.PARQUET, 2);
    }

    Report second = roundAfter(first);
    assertThat(statuses(second))
        .containsEntry("db.hourly", Status.NOTHING_TO_DO)
        .containsEntry("db.always", Status.COMPACTED);
    assertThat(rowOf(second, "db.quiet").watch().unchanged()).isTrue();
    assertThat(rowOf(second, "db.quiet").healthAfter())
        .isEqualTo(rowOf(first, "db.quiet").healthAfter());
    quiet.table().updateProperties().set("self-optimizing.minor.trigger.file-count", "2").commit();

    Report third = roundAfter(second);
    assertThat(rowOf(third, "db.quiet").status()).isEqualTo(Status.COMPACTED);
    assertThat(rowOf(third, "db.hourly").watch().unchanged()).isTrue();
  }

  @Test
  void healthReadsNoRowsAndARunGivesTheSameFiguresBeforeAndAfter() throws IOException {
    TestTable table = fragmented("db.t", 0, "history.expire.max-snapshot-age-ms", "0");
    DataFile one = table.add("a", DataFormat.AVRO, 5);
    DataFile other = table.add("a", DataFormat.PARQUET, 5);
    table.deletePositions(Map.of(one, List.of(0L), other, List.of(0L, 1L)));
    Map<Path, Long> before = Folders.contents(folder);
    TestFileIo.OPENED.clear();

    Report.Health seen =
        Runs.expect(Status.PLANNED, table.compact().withHealth(true))
            .tables()
            .get(0)
            .healthBefore();

    assertThat(TestFileIo.OPENED)
        .isNotEmpty()
        .allMatch(location -> location.contains("/metadata/"));
    assertThat(Folders.contents(folder)).isEqualTo(before);
    assertThat(
            List.of(
                seen.rows(),
                seen.deletedRows(),
                seen.deleteFiles(),
                seen.manifests(),
                seen.snapshots(),
                seen.workFiles()))
        .containsExactly(10L, 3L, 1L, 3L, 3L, 2L);
    assertThat(List.of(seen.expirableBytes(), seen.workMicros())).allMatch(figure -> figure > 0);

    Report.TableRow run =
        Runs.expect(Status.COMPACTED, table.compact().withMaintain(true)).tables().get(0);

    assertThat(run.healthBefore())
        .usingRecursiveComparison()
        .ignoringFields("expirableBytes", "workMicros")
        .isEqualTo(seen);
    assertThat(run.healthAfter()).isEqualTo(new Report.Health(7, 0, 0, 0, 2, 1, 0L, 0, 0, 0));
  }
}
