package dev.screed.iceberg.rewrite;

import static dev.screed.table.DataFormat.ORC;
import static dev.screed.table.RewritePath.CONVERT;
import static dev.screed.table.RewritePath.SPLICE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.screed.config.Settings;
import dev.screed.engine.InlineRun;
import dev.screed.iceberg.TestTable;
import dev.screed.model.ChangeSet;
import dev.screed.report.Report;
import dev.screed.table.RewritePath;
import dev.screed.testing.Folders;
import dev.screed.testing.Steps;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.commons.io.function.Uncheck;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.Metrics;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Iceberg's ORC on the {@code splice} path, and on its way back from there. */
class OrcSpliceTest {
  private static final Map<String, String> IN_ORC = Map.of("write.format.default", "orc");
  private static final long TARGET = 128 << 10;

  @TempDir Path folder;

  private TestTable byPart() {
    return TestTable.create(folder, TestTable.SCHEMA, TestTable.BY_PART, IN_ORC);
  }

  private static List<RewritePath> rewriteAll(TestTable table) throws IOException {
    return Steps.paths(
        Steps.compact(table.ref(), Settings.builder().rewriteAll(true).verify(true)));
  }

  private void assertNoStrayFiles(TestTable table, int inputs) throws IOException {
    assertThat(Folders.contents(folder).keySet())
        .filteredOn(file -> file.toString().endsWith(".orc"))
        .hasSize(inputs + table.dataFiles().size());
  }

  @ParameterizedTest
  @CsvSource({"24, 600", "150, 90"})
  void severalOutputsAreNearTheTargetAndComeToRest(int files, int rows) throws IOException {
    TestTable table = byPart();
    for (int i = 0; i < files; i++) {
      table.add("a", ORC, rows);
    }
    List<String> before = table.rows();
    Settings.Builder settings = Settings.builder().targetFileSize(TARGET);

    List<ChangeSet> done = Steps.compact(table.ref(), settings);

    assertThat(Steps.paths(done)).containsOnly(SPLICE);
    assertThat(table.dataFiles())
        .extracting(DataFile::fileSizeInBytes)
        .hasSizeGreaterThan(1)
        .allSatisfy(bytes -> assertThat(bytes).isBetween(TARGET * 3 / 4, TARGET * 3 / 2));
    assertThat(table.rows()).isEqualTo(before);
    assertThat(Steps.compact(table.ref(), settings)).isEmpty();
    assertNoStrayFiles(table, files);
  }

  @Test
  void lastInputInAnotherCodecLeavesNothingOfTheSplice() throws IOException {
    TestTable table = byPart();
    for (int i = 0; i < 24; i++) {
      table.add("a", ORC, 600);
    }
    DataFile other =
        table.write(
            ORC, List.of(table.row(-1L, "a", "x")), Map.of("write.orc.compression-codec", "lz4"));
    table.table().newAppend().appendFile(other).commit();
    List<String> before = table.rows();

    List<ChangeSet> done = Steps.compact(table.ref(), Settings.builder().targetFileSize(TARGET));

    assertThat(Steps.paths(done)).containsOnly(CONVERT);
    assertThat(table.rows()).isEqualTo(before);
    assertNoStrayFiles(table, 25);
  }

  @Test
  void deletesThatComeDuringTheRunFindTheirRows() throws IOException {
    TestTable table = byPart();
    Map<DataFile, List<Long>> late = new HashMap<>();
    for (int i = 0; i < 24; i++) {
      late.put(table.add("a", ORC, 600), List.of(0L, 25L, 599L));
    }
    List<String> rows = new ArrayList<>();

    InlineRun.Rows done =
        InlineRun.onShards(
            table.compact().withTargetFileSize(TARGET),
            1,
            written ->
                Uncheck.run(
                    () -> {
                      table.deletePositions(late);
                      rows.addAll(table.rows());
                    }));

    assertThat(done.pieces()).extracting(Report.GroupRow::rewritePath).containsOnly(SPLICE);
    assertThat(table.dataFiles()).hasSizeBetween(2, 3);
    assertThat(table.rows()).hasSize(24 * 597).isEqualTo(rows);
  }

  @ParameterizedTest
  @CsvSource({"b, b", "a, b", "a,", ","})
  void filterFindsRowsWhoseFileDisagreesWithItsPartition(
      @Nullable String first, @Nullable String second) throws IOException {
    TestTable table = byPart();
    DataFile written =
        table.write(ORC, List.of(table.row(1L, first), table.row(2L, second)), Map.of());
    DataFile registered =
        DataFiles.builder(table.table().spec())
            .copy(written)
            .withPartitionPath("part=a")
            .withMetrics(new Metrics(2L))
            .build();
    table.table().newAppend().appendFile(registered).commit();

    List<RewritePath> paths = rewriteAll(table);

    try (CloseableIterable<Record> found =
        IcebergGenerics.read(table.table())
            .where(Expressions.and(Expressions.equal("part", "a"), Expressions.notNull("part")))
            .build()) {
      assertThat(found).hasSize(2);
    }
    assertThat(paths).containsOnly(CONVERT);
  }

  static Stream<Arguments> partitions() {
    return Stream.of(
        Arguments.of("string", "longer than the sixteen letters of a bound", SPLICE),
        Arguments.of("string", null, SPLICE),
        Arguments.of("boolean", true, SPLICE),
        Arguments.of("int", -7, SPLICE),
        Arguments.of("float", 0.1f, SPLICE),
        Arguments.of("decimal(9,2)", new BigDecimal("1.50"), SPLICE),
        Arguments.of("date", LocalDate.of(1000, 1, 1), SPLICE),
        Arguments.of("time", LocalTime.NOON, SPLICE),
        Arguments.of("timestamp", LocalDateTime.parse("1960-01-01T00:00:00.000002"), SPLICE),
        Arguments.of("timestamptz", OffsetDateTime.parse("2026-01-01T00:00:00.5Z"), SPLICE),
        Arguments.of("binary", ByteBuffer.wrap(new byte[] {1}), CONVERT));
  }

  /** ORC has no bounds for bytes, so nothing shows that they are the partition's. */
  @ParameterizedTest
  @MethodSource("partitions")
  void filesThatAgreeWithTheirPartitionAreSpliced(
      String type, @Nullable Object value, RewritePath path) throws IOException {
    Schema schema = new Schema(Types.NestedField.optional(1, "part", Types.fromTypeName(type)));
    TestTable table =
        TestTable.create(
            folder, schema, PartitionSpec.builderFor(schema).identity("part").build(), IN_ORC);
    table.add(ORC, Collections.nCopies(2, table.row(new Object[] {value})));
    List<String> before = table.rows();

    assertThat(rewriteAll(table)).containsOnly(path);

    assertThat(table.rows()).isEqualTo(before);
  }
}
