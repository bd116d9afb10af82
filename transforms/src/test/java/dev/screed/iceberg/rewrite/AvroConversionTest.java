package dev.screed.iceberg.rewrite;

import static org.assertj.core.api.Assertions.assertThat;

import dev.screed.config.Settings;
import dev.screed.contract.TableFixture;
import dev.screed.iceberg.TestTable;
import dev.screed.model.ChangeSet;
import dev.screed.report.Report;
import dev.screed.report.Status;
import dev.screed.table.DataFormat;
import dev.screed.table.Mode;
import dev.screed.table.Reason;
import dev.screed.table.RewritePath;
import dev.screed.testing.Runs;
import dev.screed.testing.Steps;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.iceberg.DataFile;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class AvroConversionTest {
  private static final long TARGET = 64 << 10;

  /** Rows that give an Avro file of each size class. */
  enum Size {
    FRAGMENT(20, 0, TARGET / 8),
    UNDERSIZED(1200, TARGET / 8, TARGET * 3 / 4),
    AT_TARGET(3000, TARGET * 3 / 4, TARGET * 9 / 5);

    final int rows;
    final long least;
    final long most;

    Size(int rows, long least, long most) {
      this.rows = rows;
      this.least = least;
      this.most = most;
    }
  }

  @TempDir Path folder;

  static Stream<Arguments> modesAndSizes() {
    return Stream.of(Mode.MINOR, Mode.MAJOR, Mode.FULL)
        .flatMap(mode -> Stream.of(Size.values()).map(size -> Arguments.of(mode, size)));
  }

  @ParameterizedTest
  @MethodSource("modesAndSizes")
  void avroOfAnySizeIsConvertedAloneOrBesideHealthyParquet(Mode mode, Size size)
      throws IOException {
    TestTable table = TestTable.partitioned(folder, 2);
    assertThat(table.add("alone", DataFormat.AVRO, size.rows).fileSizeInBytes())
        .isBetween(size.least + 1, size.most);
    table.add("beside", DataFormat.AVRO, size.rows);
    DataFile healthy = table.add("beside", DataFormat.PARQUET, 3000);
    List<String> before = table.rows();
    Settings.Builder settings = Settings.builder().mode(mode).targetFileSize(TARGET);
    assertThat(new Steps(table.ref(), settings).selected()).as("off by default").isEmpty();

    List<ChangeSet> converted = Steps.compact(table.ref(), settings.rewriteAllAvro(true));

    assertThat(Steps.paths(converted))
        .containsExactly(RewritePath.TRANSCODE, RewritePath.TRANSCODE);
    assertThat(table.liveFiles())
        .extracting(TableFixture.Stored::format)
        .containsOnly(DataFormat.PARQUET);
    assertThat(table.dataFiles()).extracting(DataFile::location).contains(healthy.location());
    assertThat(table.rows()).isEqualTo(before);
    assertThat(new Steps(table.ref(), settings).selected()).isEmpty();
  }

  @Test
  void tablePropertyTurnsItOnAndTheReportCountsWhatRemains() throws IOException {
    TestTable table = TestTable.partitioned(folder, 2);
    table.add("a", DataFormat.AVRO, 10);
    assertThat(
            Runs.expect(Status.NOTHING_TO_DO, table.compact()).tables().get(0).after().avroFiles())
        .isEqualTo(1);
    table.table().updateProperties().set("self-optimizing.rewrite-all-avro", "true").commit();

    Runs.expect(Status.NOTHING_TO_DO, table.compact().withRewriteAllAvro(false));
    Report report = Runs.expect(Status.COMPACTED, table.compact());

    assertThat(report.tables().get(0).after().avroFiles()).isZero();
    assertThat(report.groups().get(0).reason()).isEqualTo(Reason.AVRO);
  }

  @Test
  void avroTableIsMergedToAvroWithAWarningAndItsParquetStays() throws IOException {
    TestTable table =
        TestTable.create(
            folder, TestTable.SCHEMA, TestTable.BY_PART, Map.of("write.format.default", "avro"));
    DataFile parquet = table.add("a", DataFormat.PARQUET, 10);
    DataFile lone = table.add("b", DataFormat.AVRO, 10);
    table.add("a", DataFormat.AVRO, 10);
    table.add("a", DataFormat.AVRO, 10);
    List<String> before = table.rows();

    Report report = Runs.expect(Status.COMPACTED, table.compact().withRewriteAllAvro(true));

    assertThat(report.warnings())
        .singleElement()
        .asString()
        .contains("rewriteAllAvro is ignored", "withOutputFormat(parquet)");
    assertThat(table.dataFiles())
        .extracting(DataFile::location)
        .hasSize(3)
        .contains(parquet.location(), lone.location());
    assertThat(report.tables().get(0).after().avroFiles()).isEqualTo(2);
    assertThat(table.rows()).isEqualTo(before);
  }
}
