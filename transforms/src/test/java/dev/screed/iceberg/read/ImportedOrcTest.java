package dev.screed.iceberg.read;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.screed.config.Settings;
import dev.screed.error.Failure;
import dev.screed.iceberg.TestTable;
import dev.screed.iceberg.table.NewDataFiles;
import dev.screed.model.ChangeSet;
import dev.screed.model.Group;
import dev.screed.model.NewFile;
import dev.screed.model.Piece;
import dev.screed.model.RewriteResult;
import dev.screed.model.Selection;
import dev.screed.spi.TableSession;
import dev.screed.spi.WriterContext;
import dev.screed.table.DataFormat;
import dev.screed.table.RewritePath;
import dev.screed.testing.Steps;
import java.io.IOException;
import java.nio.file.Path;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.data.orc.GenericOrcWriter;
import org.apache.iceberg.orc.ORC;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** ORC files on which Iceberg's own readers and writers are not exact. */
class ImportedOrcTest {
  @TempDir Path folder;

  private static Schema schema(org.apache.iceberg.types.Type type) {
    return new Schema(
        Types.NestedField.required(1, "id", Types.LongType.get()),
        Types.NestedField.optional(2, "c", type));
  }

  private TestTable table(org.apache.iceberg.types.Type type) {
    return TestTable.create(
        folder, schema(type), PartitionSpec.unpartitioned(), Map.of("format-version", "2"));
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void nanosecondsOfADeletedRowMatchItsDeleteAsInEngines(boolean fastPaths) throws IOException {
    TestTable table = table(Types.TimestampType.withoutZone());
    DataFile file =
        table.write(
            DataFormat.ORC,
            schema(Types.TimestampNanoType.withoutZone()),
            List.of(
                table.row(1L, LocalDateTime.parse("1960-01-01T00:00:00.000002")),
                table.row(2L, LocalDateTime.parse("2026-01-01T00:00:00.000001500"))),
            Map.of());
    table.table().newAppend().appendFile(file).commit();
    table.deleteKeys(
        file,
        DataFormat.PARQUET,
        List.of("c"),
        List.of(table.row(2L, LocalDateTime.parse("2026-01-01T00:00:00.000001"))));

    Steps.compact(table.ref(), Settings.builder().fastPaths(fastPaths).verify(true));

    assertThat(table.rows()).singleElement().asString().endsWith("1960-01-01T00:00:00.000002");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void zerosKeepTheirSigns(boolean fastPaths) throws IOException {
    TestTable table = table(Types.DoubleType.get());
    table.add(DataFormat.ORC, List.of(table.row(1L, 0.0), table.row(2L, -0.0)));

    Steps.compact(
        table.ref(), Settings.builder().rewriteAll(true).fastPaths(fastPaths).verify(true));

    assertThat(table.rows())
        .filteredOn(row -> row.contains("-0.0"))
        .singleElement()
        .asString()
        .contains("2");
  }

  @Test
  void zerosInsideListsKeepTheirSignsOnTheRowsPath() throws IOException {
    TestTable table = table(Types.ListType.ofRequired(3, Types.FloatType.get()));
    table.add(DataFormat.ORC, List.of(table.row(1L, List.of(-0f, 0f, -0f))));

    Steps.compact(table.ref(), Settings.builder().rewriteAll(true).fastPaths(false));

    assertThat(table.rows()).containsExactly("1|[-0.0,0.0,-0.0]");
  }

  @Test
  void verifySeesAZeroThatLostItsSign() throws IOException {
    TestTable table = table(Types.DoubleType.get());
    table.add(DataFormat.ORC, List.of(table.row(1L, 0.0), table.row(2L, -0.0)));
    DataFile wrong =
        table.write(DataFormat.ORC, List.of(table.row(1L, 0.0), table.row(2L, 0.0)), Map.of());
    Steps steps = new Steps(table.ref(), Settings.builder().rewriteAll(true));
    Map.Entry<Group, Selection> work = steps.selected().entrySet().iterator().next();
    Piece piece =
        new Piece(work.getKey(), work.getValue().reason(), 0, 1, 0, 0, work.getValue().tasks());
    NewFile output =
        new NewFile(
            wrong.location(),
            DataFormat.ORC,
            wrong.fileSizeInBytes(),
            2,
            NewDataFiles.encode(wrong));
    RewriteResult done = RewriteResult.of(2, 0, List.of(output));

    try (TableSession session = steps.connect()) {
      assertThatThrownBy(session.checksums(piece, done, WriterContext.DETACHED)::checkEqual)
          .isInstanceOf(Failure.class);
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void nanosecondsInADeleteFileStillMatch(boolean fastPaths) throws IOException {

    TestTable table = table(Types.TimestampType.withoutZone());
    Schema nanos = schema(Types.TimestampNanoType.withoutZone());
    Record deleted = table.row(2L, LocalDateTime.parse("2026-01-01T00:00:00.000001500"));
    DataFile file =
        table.write(DataFormat.ORC, nanos, List.of(table.row(1L, null), deleted), Map.of());
    table.table().newAppend().appendFile(file).commit();
    var keys =
        ORC.writeDeletes(table.table().io().newOutputFile(folder + "/keys.orc"))
            .createWriterFunc(GenericOrcWriter::buildWriter)
            .rowSchema(nanos)
            .withSpec(PartitionSpec.unpartitioned())
            .equalityFieldIds(2)
            .<Record>buildEqualityWriter();
    try (keys) {
      keys.write(deleted);
    }
    table.table().newRowDelta().addDeletes(keys.toDeleteFile()).commit();

    Steps.compact(table.ref(), Settings.builder().fastPaths(fastPaths).verify(true));

    assertThat(table.rows()).singleElement().asString().doesNotContain("2026");
  }

  @ParameterizedTest
  @CsvSource({"2026-01-01, zstd, ROWS", "1000-01-01, zstd, ROWS", "1000-01-01, zlib, SPLICE"})
  void nullInARequiredFieldStaysInOrc(String day, String codec, RewritePath path)
      throws IOException {
    Schema schema =
        new Schema(
            Types.NestedField.required(1, "id", Types.LongType.get()),
            Types.NestedField.required(2, "c", Types.DateType.get()));
    TestTable table = TestTable.create(folder, schema, PartitionSpec.unpartitioned(), Map.of());
    table.add(DataFormat.ORC, List.of(table.row(1L, LocalDate.parse(day)), table.row(2L, null)));
    List<String> before = table.rows();

    List<ChangeSet> done =
        Steps.compact(
            table.ref(),
            Settings.builder().rewriteAll(true).outputFormat(DataFormat.ORC).compression(codec));

    assertThat(Steps.paths(done)).containsOnly(path);
    assertThat(table.rows()).hasSize(2).isEqualTo(before);
  }

  @Test
  void nullInARequiredFieldIsNamedWhereParquetIsWritten() throws IOException {
    Schema schema =
        new Schema(
            Types.NestedField.required(1, "id", Types.LongType.get()),
            Types.NestedField.required(2, "c", Types.DateType.get()));
    TestTable table = TestTable.create(folder, schema, PartitionSpec.unpartitioned(), Map.of());
    table.add(
        DataFormat.ORC, List.of(table.row(1L, LocalDate.parse("1000-01-01")), table.row(2L, null)));

    assertThatThrownBy(
            () ->
                Steps.compact(
                    table.ref(),
                    Settings.builder().rewriteAll(true).outputFormat(DataFormat.PARQUET)))
        .hasMessageEndingWith(".orc: the field c holds a null, but is required.");
  }

  @Test
  void parquetSettingsDoNotMatterToOrc() throws IOException {
    TestTable table = table(Types.DateType.get());
    table.add(DataFormat.ORC, List.of(table.row(1L, LocalDate.parse("1000-01-01"))));
    table.add(DataFormat.ORC, List.of(table.row(2L, LocalDate.parse("2026-01-01"))));
    table.table().updateProperties().set(TableProperties.PARQUET_COMPRESSION, "brotli").commit();
    List<String> before = table.rows();

    List<ChangeSet> done =
        Steps.compact(
            table.ref(), Settings.builder().outputFormat(DataFormat.ORC).compression("zstd"));

    assertThat(Steps.paths(done)).containsExactly(RewritePath.ROWS, RewritePath.CONVERT);
    assertThat(table.rows()).isEqualTo(before);
  }
}
