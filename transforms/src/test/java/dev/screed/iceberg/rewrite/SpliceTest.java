package dev.screed.iceberg.rewrite;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.screed.config.Settings;
import dev.screed.error.Failure;
import dev.screed.iceberg.ParquetProbe;
import dev.screed.iceberg.TestTable;
import dev.screed.iceberg.table.NewDataFiles;
import dev.screed.serde.Bytes;
import dev.screed.table.DataFormat;
import dev.screed.testing.Steps;
import java.io.IOException;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.data.Record;
import org.apache.parquet.column.values.bloomfilter.BloomFilter;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.io.api.Binary;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** What splice copies, and what it refuses to be fooled by. */
class SpliceTest {
  @TempDir Path folder;

  private static List<Bytes> plainPages(String location) throws IOException {
    return ParquetProbe.chunks(location).stream()
        .flatMap(List::stream)
        .filter(page -> !page.usesDictionary())
        .map(ParquetProbe.Page::body)
        .toList();
  }

  @ParameterizedTest
  @CsvSource({"v1, true, false", "v1, false, false", "v2, true, false", "v1, true, true"})
  void largePagesAreCopiedByteForByteIntoOneRowGroup(
      String pageVersion, boolean indexed, boolean bloom) throws IOException {
    TestTable table =
        TestTable.create(
            folder,
            TestTable.SCHEMA,
            TestTable.BY_PART,
            Map.of(
                "write.parquet.page-version",
                pageVersion,
                "write.parquet.bloom-filter-enabled.column.data",
                Boolean.toString(bloom)));
    List<Bytes> pages = new ArrayList<>();
    for (int i = 0; i < 3; i++) {
      long first = i * 6000L;
      List<Record> rows =
          LongStream.range(first, first + 6000)
              .mapToObj(id -> table.row(id, "a", "value " + id))
              .toList();
      // Another level than the table's, so that re-encoding cannot give the same bytes.
      DataFile file =
          table.write(DataFormat.PARQUET, rows, Map.of("write.parquet.compression-level", "9"));
      long bytes =
          indexed
              ? file.fileSizeInBytes()
              : ParquetProbe.dropPageIndexes(Path.of(file.location()), true);
      table
          .table()
          .newAppend()
          .appendFile(
              DataFiles.builder(TestTable.BY_PART).copy(file).withFileSizeInBytes(bytes).build())
          .commit();
      pages.addAll(plainPages(file.location()));
    }

    Steps.compact(table.ref(), Settings.builder());

    String output = table.dataFiles().get(0).location();
    assertThat(plainPages(output)).hasSize(6).containsExactlyInAnyOrderElementsOf(pages);
    try (ParquetFileReader reader = ParquetProbe.open(output)) {
      assertThat(reader.getRowGroups()).hasSize(1);
      BloomFilter filter = reader.readBloomFilter(reader.getRowGroups().get(0).getColumns().get(2));
      assertThat(filter != null).isEqualTo(bloom);
      if (bloom) {
        assertThat(
                IntStream.range(17_990, 18_010)
                    .filter(id -> filter.findHash(filter.hash(Binary.fromString("value " + id)))))
            .hasSize(10)
            .endsWith(17_999);
      }
    }
  }

  @Test
  void pagesWithNoDeletedRowAreCopied() throws IOException {
    Map<String, String> smallPages = Map.of("write.parquet.page-row-limit", "1000");
    TestTable table = TestTable.create(folder, TestTable.SCHEMA, TestTable.BY_PART, smallPages);
    List<Record> rows =
        LongStream.range(0, 6000).mapToObj(id -> table.row(id, "a", "value " + id)).toList();
    DataFile file =
        table.write(DataFormat.PARQUET, rows, Map.of("write.parquet.compression-level", "9"));
    table.table().newAppend().appendFile(file).commit();
    table.deletePositions(Map.of(file, List.of(2000L, 2500L, 5999L)));
    List<String> before = table.rowsInOrder();

    Steps.compact(table.ref(), Settings.builder());

    DataFile output = table.dataFiles().get(0);
    assertThat(table.rowsInOrder()).hasSize(5997).isEqualTo(before);
    assertThat(plainPages(output.location()))
        .filteredOn(plainPages(file.location())::contains)
        .hasSize(2 * 4);
    assertThat(output.upperBounds().get(1).order(ByteOrder.LITTLE_ENDIAN).getLong(0))
        .isEqualTo(5998);
    assertThat(UTF_8.decode(output.upperBounds().get(3).duplicate()).toString())
        .isEqualTo("value 999");
  }

  @Test
  void tinyPagesAreJoinedAndFewValuesGetADictionary() throws IOException {
    TestTable table = TestTable.partitioned(folder, 2);
    for (int i = 0; i < 20; i++) {
      table.add("a", DataFormat.PARQUET, 1);
    }

    Steps.compact(table.ref(), Settings.builder());

    List<List<ParquetProbe.Page>> chunks = ParquetProbe.chunks(table.dataFiles().get(0).location());
    assertThat(chunks).allMatch(pages -> pages.size() == 1);
    assertThat(chunks.stream().map(pages -> pages.get(0).usesDictionary()))
        .containsExactly(false, true, false);
  }

  @ParameterizedTest
  @EnumSource(names = {"PARQUET", "AVRO"})
  void metricsModesAndDisabledStatisticsAreHonoured(DataFormat format) throws IOException {
    TestTable table =
        TestTable.create(
            folder,
            TestTable.SCHEMA,
            TestTable.BY_PART,
            Map.of(
                "write.parquet.stats-enabled.column.data",
                "false",
                "write.metadata.metrics.column.id",
                "counts"));
    table.add("a", format, 10);
    table.add("a", format, 10);
    DataFile expected =
        NewDataFiles.decode(
            new Steps(table.ref(), Settings.builder().fastPaths(false))
                .rewrite()
                .get(0)
                .outputs()
                .get(0),
            table.table().spec());

    Steps.compact(table.ref(), Settings.builder());

    DataFile actual = table.dataFiles().get(0);
    assertThat(actual.lowerBounds().keySet())
        .containsExactly(2)
        .isEqualTo(expected.lowerBounds().keySet());
    assertThat(actual.valueCounts()).isEqualTo(expected.valueCounts());
    assertThat(ParquetProbe.statistics(actual.location()))
        .isEqualTo(ParquetProbe.statistics(expected.location()));
  }

  /** A flipped bit in a name or a statistic does no harm that the file's structure could show. */
  @ParameterizedTest
  @EnumSource(names = {"PARQUET", "AVRO"})
  void flippedBitsGiveAnErrorOrTheRightRowCount(DataFormat format) throws IOException {
    TestTable table =
        TestTable.create(
            folder,
            TestTable.SCHEMA,
            TestTable.BY_PART,
            Map.of("write.avro.compression-codec", "snappy"));
    Path file = Path.of(table.add("a", format, 60).location());
    byte[] whole = Files.readAllBytes(file);
    Steps steps = new Steps(table.ref(), Settings.builder().rewriteAll(true));
    Random random = new Random(1);
    int failures = 0;
    for (int round = 0; round < 300; round++) {
      byte[] damaged = whole.clone();
      damaged[random.nextInt(damaged.length)] ^= (byte) (1 << random.nextInt(8));
      Files.write(file, damaged);
      try {
        assertThat(steps.rewrite().get(0).outputs().get(0).rows()).isEqualTo(60);
      } catch (Failure e) {
        assertThat(e).hasMessageContaining(file.toString());
        failures++;
      }
    }
    assertThat(failures).isGreaterThan(150);
  }
}
