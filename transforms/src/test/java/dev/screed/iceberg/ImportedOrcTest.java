package dev.screed.iceberg;

import static org.assertj.core.api.Assertions.assertThat;

import dev.screed.table.DataFormat;
import dev.screed.table.Settings;
import dev.screed.testing.Steps;
import java.io.IOException;
import java.nio.file.Path;
import java.time.LocalDateTime;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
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
  void nanosecondsAreCutOffAsEnginesDoAndMatchTheirDeletes(boolean fastPaths) throws IOException {
    TestTable table = table(Types.TimestampType.withoutZone());
    DataFile file =
        table.write(
            DataFormat.ORC,
            schema(Types.TimestampNanoType.withoutZone()),
            List.of(
                table.row(1L, LocalDateTime.parse("1960-01-01T00:00:00.000002500")),
                table.row(2L, LocalDateTime.parse("2026-01-01T00:00:00.000001500"))),
            Map.of());
    table.table().newAppend().appendFile(file).commit();
    table.deleteKeys(
        file,
        DataFormat.PARQUET,
        List.of("c"),
        List.of(table.row(2L, LocalDateTime.parse("2026-01-01T00:00:00.000001"))));

    Steps.compact(table.ref(), Settings.builder().fastPaths(fastPaths).verify(true));

    assertThat(table.rows())
        .singleElement()
        .asString()
        .contains("1960-01-01T00:00:00.000002")
        .doesNotContain("2500");
  }

  @Test
  void zerosKeepTheirSigns() throws IOException {
    TestTable table = table(Types.DoubleType.get());
    table.add(DataFormat.ORC, List.of(table.row(1L, 0.0), table.row(2L, -0.0)));

    Steps.compact(table.ref(), Settings.builder().rewriteAll(true).verify(true));

    assertThat(table.rows())
        .filteredOn(row -> row.contains("-0.0"))
        .singleElement()
        .asString()
        .contains("2");
  }
}
