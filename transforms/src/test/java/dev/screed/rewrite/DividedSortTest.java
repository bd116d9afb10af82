package dev.screed.rewrite;

import static org.assertj.core.api.Assertions.assertThat;

import dev.screed.contract.TableFixture;
import dev.screed.directory.TestDirectory;
import dev.screed.engine.InlineRun;
import dev.screed.engine.PieceResult;
import dev.screed.iceberg.Orders;
import dev.screed.iceberg.TestTable;
import dev.screed.model.KeyRange;
import dev.screed.model.RewriteResult;
import dev.screed.paimon.PaimonTable;
import dev.screed.report.Report;
import dev.screed.spi.PieceChecksums;
import dev.screed.table.DataFormat;
import dev.screed.table.Outcome;
import dev.screed.table.RewritePath;
import dev.screed.testing.DuckDb;
import dev.screed.transforms.Compact;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.LongStream;
import org.apache.commons.io.function.Uncheck;
import org.apache.iceberg.DataFile;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** One sorted group, several writers, one commit, on every kind of table. */
class DividedSortTest {
  private static final int SHARDS = 4;
  private static final int FILES = 8;
  private static final int ROWS = 1000;

  @TempDir Path folder;

  /** Each has a column of random text. */
  enum Kind {
    ICEBERG("data"),
    PAIMON("note"),
    DIRECTORY("text");

    final String random;

    Kind(String random) {
      this.random = random;
    }
  }

  private TableFixture filled(Kind kind) throws Exception {
    TableFixture table =
        switch (kind) {
          case ICEBERG -> TestTable.partitioned(folder, 2);
          case PAIMON -> PaimonTable.create(folder, PaimonTable.Kind.UNAWARE);
          case DIRECTORY -> new TestDirectory(folder);
        };
    for (int file = 0; file < FILES; file++) {
      table.append("a", file % 4 == 3 ? DataFormat.AVRO : DataFormat.PARQUET, ROWS);
    }
    return table;
  }

  private static Compact small(TableFixture table) throws Exception {
    long bytes = table.liveFiles().stream().mapToLong(TableFixture.Stored::bytes).sum();
    return table
        .compact()
        .withOutputFormat(DataFormat.PARQUET)
        .withTargetFileSize(bytes / 6)
        .withRewriteAll(true)
        .withVerify(true);
  }

  /** Each file's values of a column, by DuckDB. The files are in the order of their first. */
  private static List<List<String>> valuesByFile(TableFixture table, String column)
      throws Exception {
    List<List<String>> ranges = new ArrayList<>();
    try (DuckDb duck = new DuckDb()) {
      for (TableFixture.Stored file : table.liveFiles()) {
        ranges.add(
            duck.query(
                "SELECT %s FROM %s"
                    .formatted(column, DuckDb.scan(List.of(file.path().toString())))));
      }
    }
    ranges.sort(Comparator.comparing(values -> values.get(0)));
    return ranges;
  }

  @ParameterizedTest
  @CsvSource({
    "ICEBERG, true",
    "ICEBERG, false",
    "PAIMON, true",
    "PAIMON, false",
    "DIRECTORY, true",
    "DIRECTORY, false"
  })
  void filesOfAllWritersAreInOneOrder(Kind kind, boolean fastPaths) throws Exception {
    TableFixture table = filled(kind);
    List<String> before = table.rows();

    InlineRun.Rows run =
        InlineRun.onShards(
            small(table).withSortBy(List.of(kind.random)).withFastPaths(fastPaths), SHARDS);

    assertThat(run.pieces())
        .hasSize(SHARDS)
        .allMatch(piece -> piece.outcome() == Outcome.COMMITTED);
    assertThat(run.pieces().stream().mapToInt(Report.GroupRow::inputFiles).sum()).isEqualTo(FILES);
    assertThat(table.rows()).isEqualTo(before);
    assertThat(valuesByFile(table, kind.random).stream().flatMap(List::stream))
        .hasSize(FILES * ROWS)
        .isSorted();
    assertEven(run);
  }

  @ParameterizedTest
  @EnumSource
  void zOrderIsDividedToo(Kind kind) throws Exception {
    TableFixture table = filled(kind);
    List<String> before = table.rows();

    InlineRun.Rows run =
        InlineRun.onShards(small(table).withZOrderBy(List.of("id", kind.random)), SHARDS);

    assertThat(run.pieces())
        .hasSize(SHARDS)
        .allMatch(piece -> piece.outcome() == Outcome.COMMITTED);
    assertThat(table.rows()).isEqualTo(before);
    assertEven(run);
  }

  @Test
  void rowsOfOneKeyAreDividedInTheirOrder() throws Exception {
    TableFixture table = filled(Kind.ICEBERG);

    InlineRun.Rows run = InlineRun.onShards(small(table).withSortBy(List.of("part")), SHARDS);

    assertThat(run.pieces()).hasSize(SHARDS);
    assertEven(run);
    assertThat(valuesByFile(table, "lpad(id::text, 9, '0')").stream().flatMap(List::stream))
        .hasSize(FILES * ROWS)
        .isSorted();
  }

  @Test
  void filesThatNeedNoSortAreJoinedByOneWriter() throws Exception {
    TestTable table = (TestTable) filled(Kind.ICEBERG);
    table.table().replaceSortOrder().asc("data").commit();
    InlineRun.onShards(small(table), 1);
    List<String> before = table.rows();

    InlineRun.Rows run = InlineRun.onShards(small(table), SHARDS);

    assertThat(run.pieces())
        .hasSize(SHARDS)
        .allMatch(piece -> piece.outcome() == Outcome.COMMITTED);
    assertThat(run.pieces())
        .filteredOn(piece -> piece.outputFiles() > 0)
        .singleElement()
        .matches(piece -> piece.rewritePath() == RewritePath.SPLICE);
    assertThat(table.rows()).isEqualTo(before);
    Orders.assertSorted(table, table.table().sortOrder());
  }

  @ParameterizedTest
  @CsvSource({"2, PARQUET", "3, PARQUET", "2, ORC"})
  void deletesBeforeAndDuringTheRunLeaveTheRightRows(int version, DataFormat format)
      throws Exception {
    TestTable table = TestTable.partitioned(folder, version);
    List<DataFile> files = new ArrayList<>();
    for (int file = 0; file < FILES; file++) {
      files.add(table.add("a", DataFormat.PARQUET, ROWS));
    }
    table.table().replaceSortOrder().desc("data").commit();
    table.deletePositions(Map.of(files.get(1), List.of(0L, 7L, 500L)));
    table.deleteIds(files.get(0), 3, 4000);
    List<String> expected = new ArrayList<>();

    InlineRun.Rows run =
        InlineRun.onShards(
            small(table).withOutputFormat(format),
            SHARDS,
            written ->
                Uncheck.run(
                    () -> {
                      table.deletePositions(
                          Map.of(
                              files.get(4),
                              LongStream.range(0, 60).boxed().toList(),
                              files.get(7),
                              List.of(999L)));
                      expected.addAll(table.rows());
                    }));

    assertThat(run.pieces())
        .hasSize(SHARDS)
        .allMatch(piece -> piece.outcome() == Outcome.COMMITTED && piece.declined().isEmpty());
    assertThat(table.rows()).hasSizeLessThan(FILES * ROWS - 60).isEqualTo(expected);
    Orders.assertSorted(table, table.table().sortOrder());
  }

  /** What a faulty runner, or a fault in Screed, might do to the results on their way. */
  enum Mishap {
    ONE_IS_LOST(results -> results.remove(1), "lost or repeated"),
    ONE_COMES_TWICE(results -> results.add(results.get(2)), "lost or repeated"),
    ONE_STANDS_IN_FOR_ANOTHER(
        results -> change(results, results.get(1).rewritten(), results.get(2).checksums()),
        "range 3 does not start where"),
    ONE_STARTS_A_ROW_LATE(DividedSortTest::startLate, "do not take each row once"),
    ONE_CHANGES_A_VALUE(
        results ->
            change(
                results,
                results.get(2).rewritten(),
                results.get(2).checksums().plus(new PieceChecksums(0, 0, 0, 1))),
        "Verification failed");

    final transient Consumer<List<PieceResult>> change;
    final String error;

    Mishap(Consumer<List<PieceResult>> change, String error) {
      this.change = change;
      this.error = error;
    }
  }

  private static void startLate(List<PieceResult> results) {
    RewriteResult result = results.get(2).rewritten();
    KeyRange range = result.ranges().get(0);
    KeyRange.Span span = range.spans().get(0);
    List<KeyRange.Span> shifted = List.of(new KeyRange.Span(span.from() + 1, span.until() + 1));
    change(
        results,
        result.withRange(new KeyRange(range.from(), range.until(), shifted)),
        results.get(2).checksums());
  }

  private static void change(
      List<PieceResult> results, RewriteResult rewritten, PieceChecksums checksums) {
    PieceResult own = results.get(2);
    results.set(
        2,
        new PieceResult(own.piece(), rewritten, null, own.effort(), checksums, List.of(), false));
  }

  @ParameterizedTest
  @EnumSource
  void rangesThatDoNotMakeUpTheGroupCommitNothing(Mishap mishap) throws Exception {
    TableFixture table = filled(Kind.ICEBERG);
    List<TableFixture.Stored> files = table.liveFiles();

    InlineRun.Rows run =
        InlineRun.onShards(small(table).withSortBy(List.of("data")), SHARDS, mishap.change);

    assertThat(run.pieces())
        .isNotEmpty()
        .allSatisfy(
            piece -> {
              assertThat(piece.outcome()).isEqualTo(Outcome.FAILED);
              assertThat(piece.error()).contains(mishap.error);
            });
    assertThat(table.liveFiles()).containsExactlyInAnyOrderElementsOf(files);
  }

  private static void assertEven(InlineRun.Rows run) {
    LongSummaryStatistics bytes =
        run.pieces().stream().mapToLong(Report.GroupRow::outputBytes).summaryStatistics();
    assertThat((double) bytes.getMax()).isLessThan(1.15 * bytes.getAverage());
  }
}
