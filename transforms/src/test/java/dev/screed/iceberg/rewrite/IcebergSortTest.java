package dev.screed.iceberg.rewrite;

import static org.assertj.core.api.Assertions.assertThat;

import dev.screed.config.RequestedOrder;
import dev.screed.config.Settings;
import dev.screed.contract.TableFixture;
import dev.screed.iceberg.Orders;
import dev.screed.iceberg.TestTable;
import dev.screed.report.Report;
import dev.screed.report.Status;
import dev.screed.table.DataFormat;
import dev.screed.table.RewritePath;
import dev.screed.testing.Runs;
import dev.screed.testing.Steps;
import dev.screed.transforms.Compact;
import java.io.IOException;
import java.math.BigInteger;
import java.nio.file.Path;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.IntSummaryStatistics;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.NullOrder;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.SortOrder;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.variants.Variant;
import org.apache.iceberg.variants.Variants;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class IcebergSortTest {
  private static final Schema EVENTS =
      new Schema(
          Types.NestedField.required(1, "id", Types.LongType.get()),
          Types.NestedField.optional(2, "url", Types.StringType.get()),
          Types.NestedField.optional(3, "at", Types.TimestampType.withoutZone()),
          Types.NestedField.optional(4, "amount", Types.DoubleType.get()),
          Types.NestedField.optional(5, "padding", Types.StringType.get()));
  private static final LocalDateTime START = LocalDateTime.of(2026, 1, 1, 12, 0);
  private static final String LONG_PREFIX = "longer than the bounds in a manifest: ";

  @TempDir Path folder;
  private final List<Record> events = new ArrayList<>();

  @Test
  void pointFilterPlansAtMostTwoOfSixtyFourFilesAfterASort() throws IOException {
    TestTable table = events();
    List<Expression> points =
        sample().<Expression>map(row -> Expressions.equal("id", row.get(0))).toList();
    assertThat(planned(table, points).getMin()).isGreaterThanOrEqualTo(60);

    compactInto64(table, compact -> compact.withSortBy(List.of("id")));

    assertThat(planned(table, points).getMax()).isBetween(1, 2);
    assertThat(table.dataFiles()).extracting(DataFile::sortOrderId).containsOnly(0);
  }

  /**
   * The strings share a prefix, the times span a minute, the amounts are skewed, and all have
   * nulls.
   */
  @ParameterizedTest
  @CsvSource({"url, at", "amount, id"})
  void narrowFilterOnEitherColumnSkipsThreeQuartersAfterAZOrder(String one, String other)
      throws IOException {
    TestTable table = events();

    compactInto64(table, compact -> compact.withZOrderBy(List.of(one, other)));

    for (String column : List.of(one, other)) {
      List<Object> values =
          events.stream()
              .map(row -> row.getField(column))
              .filter(Objects::nonNull)
              .sorted()
              .toList();
      // Each filter takes in a two-hundredth of the rows.
      int width = values.size() / 200;
      List<Expression> ranges =
          IntStream.range(0, 25)
              .map(i -> i * (values.size() - width - 1) / 24)
              .mapToObj(
                  from ->
                      Expressions.and(
                          Expressions.greaterThanOrEqual(column, literal(values.get(from))),
                          Expressions.lessThanOrEqual(column, literal(values.get(from + width)))))
              .toList();
      assertThat(planned(table, ranges).getMax()).as(column).isBetween(1, 16);
    }
  }

  @Test
  void sortedFilesThatDoNotOverlapAreSplicedInTheirOrder() throws IOException {
    TestTable table = byData();
    addLabelled(table, "m", "n", null);
    addLabelled(table, "a", "b");
    addLabelled(table, "b", "b", "m");

    assertThat(compact(table)).containsOnly(RewritePath.SPLICE);
  }

  @Test
  void sortedFilesThatOverlapOnlyPastTheirBoundsAreMerged() throws IOException {
    TestTable table = byData();
    addLabelled(table, "a", "c");
    addLabelled(table, "b", "d");

    assertThat(compact(table)).containsOnly(RewritePath.MERGE);
  }

  @Test
  void sortedFilesThatOverlapOnlyInTheirNullsAreMerged() throws IOException {
    TestTable table = byData();
    addLabelled(table, "a", "b", null);
    addLabelled(table, "c", "d", null);

    assertThat(compact(table)).containsOnly(RewritePath.MERGE);
  }

  @Test
  void fileThatIsLabelledButNotSortedIsSorted() throws IOException {
    TestTable table = byData();
    addLabelled(table, "a", "e", "d", "c", "b", "f");
    addLabelled(table, "x", "y");

    assertThat(compact(table)).containsOnly(RewritePath.SORT);
  }

  @Test
  void noneTurnsTheDeclaredOrderOffAndItsLabelToo() throws IOException {
    TestTable table = byData();
    addLabelled(table, "b", "d");
    addLabelled(table, "a", "c");
    List<String> before = table.rows();

    Report report = Runs.expect(Status.COMPACTED, table.compact().withSortBy(List.of("none")));

    assertThat(report.groups())
        .extracting(Report.GroupRow::rewritePath)
        .containsOnly(RewritePath.SPLICE);
    assertThat(table.dataFiles()).extracting(DataFile::sortOrderId).containsExactly(0);
    assertThat(table.rows()).isEqualTo(before);
  }

  @Test
  void flagBeatsTheDeclaredOrderAndIsLabelledOnlyIfItIsTheSame() throws IOException {
    TestTable table = byData();
    table.add("a", DataFormat.ORC, 50);
    Settings.Builder all = table.settings().rewriteAll(true);

    Steps.compact(table.ref(), all.ordering(RequestedOrder.sortBy(List.of("id desc"))));
    Orders.assertSorted(table, SortOrder.builderFor(TestTable.SCHEMA).desc("id").build());
    assertThat(table.dataFiles()).extracting(DataFile::sortOrderId).containsExactly(0);

    Steps.compact(
        table.ref(),
        all.outputFormat(DataFormat.ORC)
            .ordering(RequestedOrder.sortBy(List.of("data nulls last"))));
    Orders.assertSorted(table, table.table().sortOrder());
    assertThat(table.dataFiles()).extracting(DataFile::sortOrderId).containsExactly(1);
  }

  @Test
  void healthyFilesAreLeftAloneUnlessAllAreRewritten() throws IOException {
    TestTable table = byData();
    table.add("a", DataFormat.PARQUET, 50);
    Settings.Builder sorted = table.settings().ordering(RequestedOrder.sortBy(List.of("data")));

    assertThat(new Steps(table.ref(), sorted).selected()).isEmpty();
    assertThat(new Steps(table.ref(), sorted.rewriteAll(true)).selected()).hasSize(1);
  }

  @Test
  void columnsThatAreMissingOrHaveNoOrderAreRefused() {
    TestTable table = byData();
    table
        .table()
        .updateSchema()
        .addColumn("tags", Types.ListType.ofOptional(9, Types.StringType.get()))
        .commit();

    assertThat(Runs.refusal(table.compact().withSortBy(List.of("Data"))))
        .contains("withSortBy() names 'Data'", "Did you mean data?");
    assertThat(Runs.refusal(table.compact().withZOrderBy(List.of("id", "tags"))))
        .contains("withZOrderBy() names 'tags'", "list<string>", "no order");
  }

  @Test
  void sortColumnWithoutBoundsIsWarnedOf() throws IOException {
    TestTable table = byData();
    Settings.Builder settings =
        table
            .settings()
            .ordering(RequestedOrder.sortBy(List.of("id")))
            .tableOptions(Map.of("write.metadata.metrics.default", "counts"));

    assertThat(new Steps(table.ref(), settings).table().pin().warnings())
        .singleElement()
        .asString()
        .contains("metrics.column.id=full");
  }

  @Test
  void variantsPassThroughTheSorter() throws IOException {
    Schema schema =
        new Schema(
            Types.NestedField.required(1, "id", Types.LongType.get()),
            Types.NestedField.optional(2, "v", Types.VariantType.get()));
    TestTable table =
        TestTable.create(
            folder, schema, PartitionSpec.unpartitioned(), Map.of("format-version", "3"));
    for (long id : List.of(2L, 1L, 3L)) {
      table.add(
          DataFormat.PARQUET,
          List.of(table.row(id, Variant.of(Variants.emptyMetadata(), Variants.of("text " + id)))));
    }
    List<String> before = table.rows();

    Steps.compact(table.ref(), table.settings().ordering(RequestedOrder.sortBy(List.of("id"))));

    assertThat(table.rowsInOrder()).isEqualTo(before);
  }

  private TestTable byData() {
    TestTable table = TestTable.partitioned(folder, 2);
    table.table().replaceSortOrder().asc("data", NullOrder.NULLS_LAST).commit();
    return table;
  }

  private static void addLabelled(TestTable table, String... data) throws IOException {
    List<Record> rows =
        Stream.of(data)
            .map(text -> table.row(1L, "a", text == null ? null : LONG_PREFIX + text))
            .toList();
    DataFile file = table.write(DataFormat.PARQUET, rows, Map.of());
    table
        .table()
        .newAppend()
        .appendFile(
            DataFiles.builder(TestTable.BY_PART)
                .copy(file)
                .withSortOrder(table.table().sortOrder())
                .build())
        .commit();
  }

  private static List<RewritePath> compact(TestTable table) throws IOException {
    List<String> before = table.rows();
    List<RewritePath> paths = Steps.paths(Steps.compact(table.ref(), table.settings()));
    assertThat(table.rows()).isEqualTo(before);
    Orders.assertSorted(table, table.table().sortOrder());
    assertThat(table.dataFiles()).extracting(DataFile::sortOrderId).containsExactly(1);
    return paths;
  }

  /** Sixty-four files of random rows. */
  private TestTable events() throws IOException {
    TestTable table = TestTable.create(folder, EVENTS, PartitionSpec.unpartitioned(), Map.of());
    Random random = new Random(1);
    AppendFiles append = table.table().newAppend();
    for (int file = 0; file < 64; file++) {
      List<Record> rows = new ArrayList<>();
      for (int i = 0; i < 500; i++) {
        rows.add(
            table.row(
                random.nextLong(1L << 40),
                random.nextInt(20) == 0 ? null : "https://x/" + (100_000 + random.nextInt(900_000)),
                random.nextInt(20) == 0
                    ? null
                    : START.plusNanos(1000L * random.nextInt(60_000_000)),
                random.nextInt(20) == 0 ? null : Math.exp(20 * random.nextDouble()),
                new BigInteger(800, random).toString(32)));
      }
      append.appendFile(table.write(DataFormat.PARQUET, rows, Map.of()));
      events.addAll(rows);
    }
    append.commit();
    return table;
  }

  private void compactInto64(TestTable table, UnaryOperator<Compact> order) throws IOException {
    long target =
        table.liveFiles().stream().mapToLong(TableFixture.Stored::bytes).sum() * 99 / 6400;
    Compact compact = order.apply(table.compact().withShards(4).withTargetFileSize(target));

    Report report = Runs.expect(Status.COMPACTED, compact.withRewriteAll(true).withVerify(true));

    assertThat(table.dataFiles()).hasSizeBetween(63, 65);
    assertThat(report.totals().rowsWritten()).isEqualTo(events.size());
    assertThat(report.groups())
        .extracting(Report.GroupRow::rewritePath)
        .hasSize(4)
        .containsOnly(RewritePath.SORT);
    assertThat(report.warnings()).isEmpty();
    Runs.expect(Status.NOTHING_TO_DO, compact);
  }

  private Stream<Record> sample() {
    return events.stream()
        .filter(row -> Math.abs(row.get(0, Long.class) - (1L << 39)) < 48 * (1L << 40) / 100)
        .limit(30);
  }

  private static Object literal(Object value) {
    return value instanceof LocalDateTime ? value.toString() : value;
  }

  private static IntSummaryStatistics planned(TestTable table, List<Expression> filters)
      throws IOException {
    IntSummaryStatistics counts = new IntSummaryStatistics();
    for (Expression filter : filters) {
      try (CloseableIterable<FileScanTask> tasks =
          table.table().newScan().filter(filter).planFiles()) {
        counts.accept((int) StreamSupport.stream(tasks.spliterator(), false).count());
      }
    }
    return counts;
  }
}
