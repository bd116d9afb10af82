package dev.screed.paimon.append;

import static org.assertj.core.api.Assertions.assertThat;

import dev.screed.engine.InlineRun;
import dev.screed.paimon.PaimonTable;
import dev.screed.report.Report;
import dev.screed.report.Status;
import dev.screed.table.Outcome;
import dev.screed.table.RewritePath;
import java.nio.file.Path;
import java.time.ZoneId;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TimeZone;
import java.util.stream.IntStream;
import org.apache.hadoop.conf.Configuration;
import org.apache.orc.DoubleColumnStatistics;
import org.apache.orc.OrcFile;
import org.apache.orc.Reader;
import org.apache.paimon.data.BinaryString;
import org.apache.paimon.data.Decimal;
import org.apache.paimon.data.GenericArray;
import org.apache.paimon.data.GenericRow;
import org.apache.paimon.data.Timestamp;
import org.apache.paimon.io.DataFileMeta;
import org.apache.paimon.schema.Schema;
import org.apache.paimon.schema.SchemaChange;
import org.apache.paimon.types.DataTypes;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** ORC that goes from Paimon's reader to its writer by batches, or is spliced. */
class OrcBatchCopyTest {
  private static final int ROWS = 2500;

  @TempDir Path folder;

  /** Stretches of rows repeat one value or are null, which ORC's reader gives as a single entry. */
  private static GenericRow row(int id, double odd, Random random) {
    int stretch = id / 1024 % 3;
    long value = stretch == 1 ? 7 : random.nextLong(2_000_000_000L);
    long millis = id % 2000 == 1999 ? -86_400_000L * 900 : 1_700_000_000_000L + value;
    GenericRow row =
        GenericRow.of(
            BinaryString.fromString("a"),
            (long) id,
            BinaryString.fromString(stretch == 1 ? "" : "żółć " + value),
            stretch == 1
                ? (id % 2 == 0 ? 0.0 : -0.0)
                : random.nextInt(50) == 0 ? odd : random.nextDouble(),
            Decimal.fromUnscaledLong(value, 12, 2),
            Timestamp.fromEpochMillis(millis, 1000 * random.nextInt(1000)),
            Timestamp.fromEpochMillis(millis, 1000 * random.nextInt(1000)),
            (int) (millis / 86_400_000L),
            value % 2 == 0,
            new GenericArray(random.ints(random.nextInt(4)).toArray()));
    for (int column = 2; column < row.getFieldCount(); column++) {
      if ((stretch == 2 && id / 1024 % 2 == column % 2)
          || (stretch == 0 && random.nextInt(9) == 0)) {
        row.setField(column, null);
      }
    }
    return row;
  }

  /** A NaN keeps a table from being spliced. */
  private PaimonTable filled(double odd, String... options) throws Exception {
    Schema.Builder schema =
        Schema.newBuilder()
            .column("part", DataTypes.STRING())
            .column("id", DataTypes.BIGINT().notNull())
            .column("text", DataTypes.STRING())
            .column("score", DataTypes.DOUBLE())
            .column("price", DataTypes.DECIMAL(12, 2))
            .column("local", DataTypes.TIMESTAMP(6))
            .column("instant", DataTypes.TIMESTAMP_WITH_LOCAL_TIME_ZONE(6))
            .column("day", DataTypes.DATE())
            .column("even", DataTypes.BOOLEAN())
            .column("list", DataTypes.ARRAY(DataTypes.INT()))
            .partitionKeys("part")
            .option("file.format", "orc");
    PaimonTable table = PaimonTable.create(folder, schema, options);
    Random random = new Random(0);
    for (int file = 0; file < 4; file++) {
      PaimonTable.write(
          table.load(),
          IntStream.range(file * ROWS, (file + 1) * ROWS)
              .mapToObj(id -> row(id, odd, random))
              .toList());
    }
    return table;
  }

  /** Paimon's reader mixes up 0 and -0, by how its batches fall. Verifying tells them apart. */
  private static List<String> unsigned(List<String> rows) {
    return rows.stream().map(row -> row.replace(" -0.0,", " 0.0,")).toList();
  }

  private static void compact(PaimonTable table, RewritePath path) {
    assertThat(
            InlineRun.onShards(table.compact().withRewriteAll(true).withVerify(true), 1).pieces())
        .singleElement()
        .extracting(Report.GroupRow::outcome, Report.GroupRow::rewritePath)
        .containsExactly(Outcome.COMMITTED, path);
  }

  @ParameterizedTest
  @ValueSource(strings = {"write.batch-size=100", "orc.timestamp-ltz.legacy.type=false"})
  void rowsKeepTheirValuesAndTheirOrder(String option) throws Exception {
    PaimonTable table = filled(Double.NaN, "bucket=1", "bucket-key=id", option);
    List<String> before = unsigned(table.rowsAsRead());

    compact(table, RewritePath.CONVERT);

    assertThat(unsigned(table.rowsAsRead())).isEqualTo(before);
    assertThat(table.entries())
        .singleElement()
        .satisfies(
            entry -> {
              assertThat(entry.file().rowCount()).isEqualTo(4 * ROWS);
              assertThat(entry.file().maxSequenceNumber() - entry.file().minSequenceNumber())
                  .isEqualTo(4 * ROWS - 1);
              assertThat(entry.file().valueStats().maxValues().getLong(1)).isEqualTo(4 * ROWS - 1);
            });
  }

  @ParameterizedTest
  @CsvSource({"UTC, true", "America/New_York, true", "Asia/Kolkata, false"})
  void splicedFilesHaveTheRowsAndBoundsThatPaimonsWriterGives(String zone, boolean legacy)
      throws Exception {
    TimeZone usual = TimeZone.getDefault();
    TimeZone.setDefault(TimeZone.getTimeZone(zone));
    try {
      PaimonTable table =
          filled(
              -1,
              "bucket=1",
              "bucket-key=id",
              "metadata.stats-mode=full",
              "orc.timestamp-ltz.legacy.type=" + legacy);
      List<String> before = unsigned(table.rowsAsRead());

      compact(table, RewritePath.SPLICE);

      assertThat(unsigned(table.rowsAsRead())).isEqualTo(before);
      DataFileMeta spliced = table.entries().get(0).file();
      InlineRun.onShards(table.compact().withRewriteAll(true).withFastPaths(false), 1);
      DataFileMeta written = table.entries().get(0).file();
      assertThat(spliced.fileName()).isNotEqualTo(written.fileName());
      assertThat(spliced.valueStats()).isEqualTo(written.valueStats());
      assertThat(spliced.maxSequenceNumber()).isEqualTo(written.maxSequenceNumber());
    } finally {
      TimeZone.setDefault(usual);
    }
  }

  @ParameterizedTest
  @CsvSource({"none, true", "none, false", "counts, true", "truncate(2), true"})
  void splicedFilesHaveTheStatisticsThatTheTableAsksFor(String mode, boolean dense)
      throws Exception {
    PaimonTable table =
        filled(
            -1, "bucket=-1", "metadata.stats-mode=" + mode, "metadata.stats-dense-store=" + dense);

    compact(table, RewritePath.SPLICE);

    DataFileMeta spliced = table.entries().get(0).file();
    InlineRun.onShards(table.compact().withRewriteAll(true).withFastPaths(false), 1);
    DataFileMeta written = table.entries().get(0).file();
    assertThat(spliced.fileName()).isNotEqualTo(written.fileName());
    assertThat(spliced.valueStats()).isEqualTo(written.valueStats());
    assertThat(spliced.valueStatsCols()).isEqualTo(written.valueStatsCols());
  }

  @Test
  void sumsInTheFooterCountARepeatedNumberEachTime() throws Exception {
    Schema.Builder schema =
        Schema.newBuilder()
            .column("single", DataTypes.FLOAT())
            .column("double", DataTypes.DOUBLE())
            .option("file.format", "orc");
    PaimonTable table =
        PaimonTable.create(folder, schema, "bucket=-1", "orc.row.index.stride=5000");
    PaimonTable.write(table.load(), Collections.nCopies(ROWS, GenericRow.of(2f, 3.0)));

    compact(table, RewritePath.CONVERT);

    var file = new org.apache.hadoop.fs.Path(table.liveFiles().get(0).path().toUri());
    try (Reader orc = OrcFile.createReader(file, OrcFile.readerOptions(new Configuration()))) {
      assertThat(Arrays.stream(orc.getStatistics()).skip(1))
          .map(column -> ((DoubleColumnStatistics) column).getSum())
          .containsExactly(2.0 * ROWS, 3.0 * ROWS);
    }
  }

  @Test
  void batchesMixWithDeletedRowsOtherFormatsAndOlderSchemas() throws Exception {
    PaimonTable table = filled(Double.NaN, "bucket=-1", PaimonTable.VECTORS);
    table.deletePositions(table.entries().subList(1, 2), 5, 2499);
    Random random = new Random(1);
    PaimonTable.write(
        table.load("file.format=parquet"),
        IntStream.range(0, 50).mapToObj(id -> row(id, Double.NaN, random)).toList());
    table.alter(
        SchemaChange.dropColumn("even"),
        SchemaChange.addColumn("added", DataTypes.INT()),
        SchemaChange.renameColumn("text", "words"));
    List<String> before = unsigned(table.rows());

    assertThat(
            InlineRun.onShards(
                    table
                        .compact()
                        .withVerify(true)
                        .withTableOptions(
                            Map.of("screed.orc-time-zone", ZoneId.systemDefault().getId())),
                    1)
                .table()
                .status())
        .isEqualTo(Status.COMPACTED);

    assertThat(unsigned(table.rows())).hasSize(4 * ROWS + 48).isEqualTo(before);
  }
}
