package dev.screed.iceberg.rewrite;

import static org.assertj.core.api.Assertions.assertThat;

import dev.screed.config.Settings;
import dev.screed.contract.TableFixture;
import dev.screed.iceberg.ParquetProbe;
import dev.screed.iceberg.RandomTable;
import dev.screed.iceberg.TestTable;
import dev.screed.iceberg.table.NewDataFiles;
import dev.screed.model.ChangeSet;
import dev.screed.serde.Bytes;
import dev.screed.table.DataFormat;
import dev.screed.table.RewritePath;
import dev.screed.testing.DuckDb;
import dev.screed.testing.Steps;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.LongStream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.Schema;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.types.Types;
import org.apache.parquet.column.values.bloomfilter.BloomFilter;
import org.apache.parquet.hadoop.ColumnIndexValidator;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.hadoop.metadata.BlockMetaData;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.apache.parquet.io.LocalInputFile;
import org.apache.parquet.io.api.Binary;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The fast paths against their oracle, {@code rows}, on random tables. */
class FastPathsPropertyTest {
  private static final long SEEDS = Long.getLong("screed.seeds", 24);

  private static DuckDb duckDb;

  @TempDir Path folder;

  @BeforeAll
  static void startDuckDb() throws SQLException {
    duckDb = new DuckDb();
  }

  @AfterAll
  static void stopDuckDb() throws SQLException {
    duckDb.close();
  }

  static LongStream seeds() {
    return LongStream.range(0, SEEDS);
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void parquetIsSplicedToWhatRowsGives(long seed) throws Exception {
    RandomTable random = new RandomTable(folder, seed);
    for (int i = 0; i < 4; i++) {
      random.append(DataFormat.PARQUET);
    }
    assertThat(compare(random.table())).isSubsetOf(RewritePath.SPLICE, RewritePath.RECODE);
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void avroIsTranscodedToWhatRowsGives(long seed) throws Exception {
    RandomTable random = new RandomTable(folder, 1000 + seed);
    for (int i = 0; i < 3; i++) {
      random.append(DataFormat.AVRO);
    }
    assertThat(compare(random.table())).containsOnly(RewritePath.TRANSCODE);
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void orcIsConvertedToWhatRowsGives(long seed) throws Exception {
    RandomTable random = new RandomTable(folder, 4000 + seed);
    for (int i = 0; i < 3; i++) {
      random.append(DataFormat.ORC);
      if (seed % 2 == 0) {
        random.deleteSome();
      }
    }

    assertThat(compare(random.table())).containsOnly(RewritePath.CONVERT);
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void evolvedSchemasAndDeletesGiveWhatRowsGives(long seed) throws Exception {
    RandomTable random = new RandomTable(folder, 2000 + seed);
    for (int i = 0; i < 4; i++) {
      random.evolve();
      random.append(random.pick(List.of(DataFormat.values())));
      if (random.pick(List.of(true, false))) {
        random.deleteSome();
      }
    }
    assertThat(compare(random.table())).anyMatch(path -> path != RewritePath.ROWS);
  }

  @ParameterizedTest
  @ValueSource(longs = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11})
  void orcKeepsEveryValueInAndOut(long seed) throws Exception {
    RandomTable random = new RandomTable(folder, 3000 + seed);
    for (DataFormat format : DataFormat.values()) {
      random.append(format);
      random.deleteSome();
    }
    TestTable table = random.table();
    List<String> before = table.rows();

    for (DataFormat output : List.of(DataFormat.ORC, DataFormat.PARQUET)) {
      Steps.compact(
          table.ref(), Settings.builder().rewriteAll(true).outputFormat(output).verify(true));
      assertThat(table.liveFiles()).extracting(TableFixture.Stored::format).containsExactly(output);
      assertThat(table.rows()).isEqualTo(before);
    }
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void anyFormatIsConvertedToTheOrcThatRowsGives(long seed) throws Exception {
    RandomTable random = new RandomTable(folder, 5000 + seed);
    for (DataFormat format : DataFormat.values()) {
      if (seed % 4 == 0) {
        random.evolve();
      }
      random.append(format);
      random.deleteSome();
    }
    // So that some row is left.
    random.append(random.pick(List.of(DataFormat.values())));

    assertThat(compareOrc(random.table(), seed % 2 == 0 ? "7" : "1024"))
        .contains(RewritePath.CONVERT);
  }

  /** A table with a NaN or with row lineage is converted. */
  @Test
  void orcIsSplicedToTheOrcThatRowsGives() throws Exception {
    List<RewritePath> paths = new ArrayList<>();
    for (int seed = 0; seed < 12; seed++) {
      RandomTable random = new RandomTable(folder.resolve("table" + seed), 6000 + seed);
      for (int i = 0; i < 3; i++) {
        random.append(DataFormat.ORC);
      }
      paths.add(compareOrc(random.table(), "1024").get(0));
    }

    assertThat(paths).containsOnly(RewritePath.SPLICE, RewritePath.CONVERT);
  }

  private static List<RewritePath> compareOrc(TestTable table, String batchRows) throws Exception {
    List<String> before = table.rows();
    Supplier<Settings.Builder> toOrc =
        () ->
            Settings.builder()
                .rewriteAll(true)
                .outputFormat(DataFormat.ORC)
                .tableOptions(Map.of(TableProperties.ORC_WRITE_BATCH_SIZE, batchRows));

    List<ChangeSet> oracle = new Steps(table.ref(), toOrc.get().fastPaths(false)).rewrite();
    List<ChangeSet> fast = Steps.compact(table.ref(), toOrc.get().verify(true));

    assertThat(Steps.paths(oracle)).containsOnly(RewritePath.ROWS);
    assertThat(table.rows()).isEqualTo(before);
    DataFile expected = NewDataFiles.decode(oracle.get(0).outputs().get(0), table.table().spec());
    DataFile actual = table.dataFiles().get(0);
    assertThat(actual.format()).isEqualTo(FileFormat.ORC);
    assertThat(metrics(actual, table.table().schema()))
        .isEqualTo(metrics(expected, table.table().schema()));
    assertThat(actual.splitOffsets()).isEqualTo(expected.splitOffsets());
    // A splice compresses what it encodes afresh at zlib's usual level, and ORC's writer at a low
    // one.
    double least = Steps.paths(fast).contains(RewritePath.SPLICE) ? 0.8 : 0.95;
    assertThat((double) actual.fileSizeInBytes() / expected.fileSizeInBytes())
        .isBetween(least, 1.05);
    return Steps.paths(fast);
  }

  /**
   * Compacts on the fast paths, holds the result to that of {@code rows}, and returns the paths.
   */
  private static List<RewritePath> compare(TestTable table) throws Exception {
    List<String> before = table.rows();
    List<ChangeSet> oracle = new Steps(table.ref(), Settings.builder().fastPaths(false)).rewrite();
    List<ChangeSet> fast = Steps.compact(table.ref(), Settings.builder().verify(true));

    assertThat(Steps.paths(oracle)).containsOnly(RewritePath.ROWS);
    assertThat(table.rows()).isEqualTo(before);
    DataFile expected = NewDataFiles.decode(oracle.get(0).outputs().get(0), table.table().spec());
    DataFile actual = table.dataFiles().get(0);
    assertThat(metrics(actual, table.table().schema()))
        .isEqualTo(metrics(expected, table.table().schema()));
    assertThat(ParquetProbe.statistics(actual.location()))
        .isEqualTo(ParquetProbe.statistics(expected.location()));
    checkShape(actual, table.table().properties());
    checkWithDuckDb(actual, expected);
    return Steps.paths(fast);
  }

  private static List<Map<Integer, ?>> metrics(DataFile file, Schema schema) {

    Function<Map<Integer, ?>, Map<Integer, ?>> sorted =
        map -> map == null ? Map.of() : new TreeMap<>(map);
    Function<Map<Integer, ByteBuffer>, Map<Integer, ?>> bounds =
        map -> {
          Map<Integer, Bytes> bytes = new TreeMap<>();
          Objects.<Map<Integer, ByteBuffer>>requireNonNullElse(map, Map.of())
              .forEach((id, bound) -> bytes.put(id, Bytes.copyOf(bound)));
          // Iceberg merges UUID bounds in another order than Parquet's, so they vary with row
          // groups.
          bytes.keySet().removeIf(id -> Types.UUIDType.get().equals(schema.findType(id)));
          return bytes;
        };
    return List.of(
        Map.of(0, file.recordCount()),
        sorted.apply(file.valueCounts()),
        sorted.apply(file.nullValueCounts()),
        sorted.apply(file.nanValueCounts()),
        bounds.apply(file.lowerBounds()),
        bounds.apply(file.upperBounds()));
  }

  private static void checkShape(DataFile file, Map<String, String> properties) throws IOException {
    assertThat(
            ColumnIndexValidator.checkContractViolations(
                new LocalInputFile(Path.of(file.location()))))
        .isEmpty();
    boolean v2 = properties.get("write.parquet.page-version").equals("v2");
    for (List<ParquetProbe.Page> chunk : ParquetProbe.chunks(file.location())) {
      assertThat(chunk)
          .allMatch(
              page -> page.header().isSetData_page_header_v2() == v2 && page.header().isSetCrc());
      assertThat(chunk.stream().map(ParquetProbe.Page::usesDictionary).toList())
          .isSortedAccordingTo(Comparator.reverseOrder());
    }
    try (ParquetFileReader reader = ParquetProbe.open(file.location())) {
      assertThat(file.splitOffsets())
          .isEqualTo(reader.getRowGroups().stream().map(BlockMetaData::getStartingPos).toList());
      for (ColumnChunkMetaData chunk :
          reader.getRowGroups().stream().flatMap(group -> group.getColumns().stream()).toList()) {
        assertThat(chunk.getCodec().name())
            .isEqualToIgnoringCase(properties.get("write.parquet.compression-codec"));
        assertThat(reader.readColumnIndex(chunk) == null)
            .as("no column index of %s", chunk)
            .isEqualTo(chunk.getStatistics().getNanCount() > 0);
        assertThat(reader.readOffsetIndex(chunk)).isNotNull();
      }
    }
  }

  /** DuckDB skips by statistics and bloom filters, so wrong ones would hide rows from a filter. */
  private static void checkWithDuckDb(DataFile actual, DataFile expected)
      throws SQLException, IOException {
    String fast = DuckDb.scan(List.of(actual.location()));
    duckDb.execute(
        "CREATE OR REPLACE TABLE expected AS FROM " + DuckDb.scan(List.of(expected.location())));
    assertThat(duckDb.query("SELECT t::VARCHAR FROM " + fast + " t ORDER BY id"))
        .hasSize((int) actual.recordCount())
        .isEqualTo(duckDb.query("SELECT t::VARCHAR FROM expected t ORDER BY id"));
    for (String column :
        duckDb.query(
            "SELECT column_name FROM (DESCRIBE expected) WHERE NOT regexp_matches(column_type,"
                + " 'STRUCT|MAP|\\[|FLOAT|DOUBLE')")) {
      String type =
          duckDb.query("SELECT typeof(%s) FROM expected LIMIT 1".formatted(column)).get(0);
      // DuckDB misses some blobs in any writer's bloom filter, so parquet-java asks those instead.
      List<String> operators = type.equals("BLOB") ? List.of(">=", "<") : List.of("=", ">=", "<");
      if (type.equals("BLOB")) {
        checkBloomFilters(
            actual,
            column,
            duckDb.query("SELECT hex(%s) FROM expected WHERE %<s IS NOT NULL".formatted(column)));
      }
      List<String> filters = new ArrayList<>(List.of(column + " IS NULL"));
      for (String value :
          duckDb.query(
              "SELECT %s::VARCHAR FROM expected WHERE %<s IS NOT NULL ORDER BY hash(id) LIMIT 2"
                  .formatted(column))) {
        operators.forEach(
            operator ->
                filters.add(
                    "%s %s '%s'::%s".formatted(column, operator, value.replace("'", "''"), type)));
      }
      for (String filter : filters) {
        String query = "SELECT count(*) || ' ' || coalesce(sum(id), 0) FROM %s WHERE %s";
        assertThat(duckDb.query(query.formatted(fast, filter)))
            .as(filter)
            .isEqualTo(duckDb.query(query.formatted("expected", filter)));
      }
    }
  }

  private static void checkBloomFilters(DataFile file, String column, List<String> hexValues)
      throws IOException {
    try (ParquetFileReader reader = ParquetProbe.open(file.location())) {
      List<BloomFilter> filters = new ArrayList<>();
      for (ColumnChunkMetaData chunk :
          reader.getRowGroups().stream().flatMap(group -> group.getColumns().stream()).toList()) {
        if (chunk.getPath().toDotString().equals(column)) {
          filters.add(reader.readBloomFilter(chunk));
        }
      }
      for (String hex : hexValues) {
        Binary value = Binary.fromConstantByteArray(HexFormat.of().parseHex(hex));
        assertThat(filters)
            .anyMatch(filter -> filter == null || filter.findHash(filter.hash(value)));
      }
    }
  }
}
