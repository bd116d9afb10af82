package dev.screed.paimon.append;

import static org.assertj.core.api.Assertions.assertThat;

import dev.screed.engine.InlineRun;
import dev.screed.paimon.PaimonTable;
import dev.screed.paimon.PaimonTable.Kind;
import dev.screed.paimon.PaimonsJob;
import dev.screed.report.Report;
import dev.screed.report.Status;
import dev.screed.table.Mode;
import dev.screed.table.Reason;
import dev.screed.table.RewritePath;
import dev.screed.testing.Corpus;
import dev.screed.testing.Runs;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import org.apache.paimon.append.cluster.IncrementalClusterManager;
import org.apache.paimon.compact.CompactUnit;
import org.apache.paimon.io.DataFileMeta;
import org.apache.paimon.manifest.ManifestEntry;
import org.apache.paimon.predicate.PredicateBuilder;
import org.apache.paimon.schema.SchemaChange;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.source.DataSplit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class IncrementalClusteringTest {
  private static final String CLUSTERED =
      "clustering.incremental=true num-sorted-run.compaction-trigger=3 num-levels=6 ";

  @TempDir Path folder;

  @ParameterizedTest
  @CsvSource({
    "UNAWARE, clustering.columns=amount",
    "ROW_TRACKING, clustering.columns=amount deletion-vectors.enabled=true",
    "BUCKETED, 'clustering.columns=amount,note bucket-append-ordered=false'"
  })
  void picksAsPaimonDoesAndASecondRunCommitsNothing(Kind kind, String options) throws Exception {
    PaimonTable table = PaimonTable.create(folder, kind, (CLUSTERED + options).split(" "));
    Random random = new Random(kind.ordinal());
    Set<Integer> levels = new HashSet<>();
    for (int round = 0; round < 8; round++) {
      for (int files = random.nextInt(1, 4); files > 0; files--) {
        table.append("a", round == 0 ? 3000 : random.nextInt(20, 60));
      }
      if (options.contains("vectors")) {
        table.deletePositions(table.entries(), round);
      }
      Mode mode = round % 4 == 0 ? Mode.FULL : Mode.MINOR;
      Optional<CompactUnit> paimons =
          kind == Kind.BUCKETED
              ? Optional.empty()
              : new IncrementalClusterManager(table.load())
                  .createCompactUnits(mode == Mode.FULL).values().stream().findAny();
      List<String> before = table.names();

      List<String> rows = table.rows();

      table.screed(table.settings().mode(mode).verify(true));

      assertThat(table.rows()).isEqualTo(rows);
      assertThat(table.plan(table.settings().mode(mode)).selected()).isEmpty();

      List<Integer> written =
          table.entries().stream()
              .filter(file -> !before.contains(file.fileName()))
              .map(ManifestEntry::level)
              .toList();
      levels.addAll(written);
      if (kind != Kind.BUCKETED) {
        assertThat(written.isEmpty()).as("round %d", round).isEqualTo(paimons.isEmpty());
        paimons.ifPresent(
            unit -> {
              assertThat(table.names())
                  .doesNotContainAnyElementsOf(
                      unit.files().stream().map(DataFileMeta::fileName).toList());
              assertThat(written).allMatch(level -> level >= unit.outputLevel());
            });
      }
    }
    assertThat(levels).contains(4, 5).doesNotContain(0);
  }

  @ParameterizedTest
  @CsvSource({"amount, 0.15", "'amount,id', 0.45"})
  void aFilterReadsFewFilesThoughWritersShareThePartition(String columns, double mostRead)
      throws Exception {
    PaimonTable table =
        PaimonTable.create(
            folder.resolve("table"),
            Kind.UNAWARE,
            (CLUSTERED + "target-file-size=32kb clustering.columns=" + columns).split(" "));
    for (int file = 0; file < 8; file++) {
      table.append("a", 2500);
    }
    List<String> rows = table.rows();
    PaimonTable twin = new PaimonTable(Corpus.copy(table.folder(), folder.resolve("twin")));

    Report report = Runs.expect(Status.COMPACTED, table.compact().withShards(4).withVerify(true));

    assertThat(report.groups())
        .hasSize(4)
        .allMatch(
            piece ->
                piece.reason() == Reason.CLUSTERING && piece.rewritePath() == RewritePath.SORT);
    assertThat(table.rows()).isEqualTo(rows);
    assertThat(table.entries()).hasSizeGreaterThan(15).allMatch(file -> file.level() == 5);
    assertThat(filesRead(table, columns)).isLessThan(mostRead * table.names().size());
    if (PaimonsJob.WANTED) {
      PaimonsJob.compact(twin, Mode.FULL);
      assertThat(twin.rows()).isEqualTo(rows);
      assertThat(filesRead(table, columns)).isLessThanOrEqualTo(filesRead(twin, columns));
      takeTurns(table, twin);
    }
  }

  @Test
  void anotherOrderIsRefusedAndOtherColumnsClusterAgain() throws Exception {
    PaimonTable table =
        PaimonTable.create(
            folder, Kind.UNAWARE, (CLUSTERED + "clustering.columns=amount").split(" "));
    table.append("a", 100);
    table.screed();

    assertThat(Runs.refusal(table.compact().withSortBy(List.of("id"))))
        .contains("clustered incrementally", "withSortBy()");
    table.alter(SchemaChange.setOption("clustering.columns", "note"));
    assertThat(table.screedKeepingRows(table.settings())).hasSize(1);
  }

  /** Paimon derives the number of levels from the trigger, unless the table gives it. */
  @Test
  void anotherTriggerForOneRunLeavesTheTopLevelWhereItIs() throws Exception {
    PaimonTable table =
        PaimonTable.create(
            folder, Kind.UNAWARE, "clustering.incremental=true", "clustering.columns=amount");
    table.append("a", 10);

    InlineRun.of(
        table.compact().withTableOptions(Map.of("num-sorted-run.compaction-trigger", "9")));

    assertThat(table.entries()).singleElement().returns(5, ManifestEntry::level);
    assertThat(table.plan(table.settings()).selected()).isEmpty();
  }

  /** Each finds nothing to do after the other. */
  private static void takeTurns(PaimonTable byScreed, PaimonTable byPaimon) throws Exception {
    long last = byScreed.latest().id();
    PaimonsJob.compact(byScreed, Mode.FULL);
    assertThat(byScreed.latest().id()).isEqualTo(last);
    Runs.expect(Status.NOTHING_TO_DO, byPaimon.compact());
  }

  /** The mean number of files that a search for one value of one of the columns reads. */
  private static double filesRead(PaimonTable table, String columns) {
    FileStoreTable loaded = table.load();
    PredicateBuilder filters = new PredicateBuilder(loaded.rowType());
    List<String> names = List.of(columns.split(","));
    Random random = new Random(1);
    int searches = 60;
    long files = 0;
    for (int search = 0; search < searches; search++) {
      String column = names.get(search % names.size());
      long value = column.equals("id") ? random.nextLong(20_000) : random.nextLong();
      for (DataSplit split :
          loaded
              .newSnapshotReader()
              .withFilter(filters.equal(filters.indexOf(column), value))
              .read()
              .dataSplits()) {
        files += split.dataFiles().size();
      }
    }
    System.out.println(
        "READ " + columns + " " + (double) files / searches + " of " + table.names().size());
    return (double) files / searches;
  }
}
