package dev.screed.paimon;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.screed.table.DataFormat;
import dev.screed.table.Refusal;
import dev.screed.testing.Corpus;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Tables that other writers made. */
class PaimonCorpusTest {
  @TempDir Path folder;

  private PaimonTable copy(String name) throws IOException {
    return new PaimonTable(
        Corpus.copy(
            Corpus.folder("paimon/paimon-cpp/" + name + ".db/" + Path.of(name).getFileName()),
            folder));
  }

  @ParameterizedTest
  @CsvSource({
    "avro/append_with_multiple_ts_precision_and_timezone, 3",
    "parquet/append_table_row_tracking_with_compact, 4",
    "parquet/append_with_bitmap, 8",
    "parquet/pk_table_partial_update, 4",
    "parquet/pk_table_scan_and_read_dv, 8",
    "parquet/pk_table_scan_and_read_mor, 11",
    "parquet/pk_table_with_alter_table, 8"
  })
  void tableIsRewrittenWithItsRowsIntact(String name, int rows) throws Exception {
    PaimonTable table = copy(name);
    List<String> inputs = table.names();
    assertThat(table.rowsAsRead()).hasSize(rows);

    table.screedKeepingRows(table.settings().rewriteAll(true).outputFormat(DataFormat.PARQUET));

    // With deletion vectors, a plain read shows the rows of level 0 only now.
    assertThat(table.rowsAsRead()).containsExactlyInAnyOrderElementsOf(table.rows());
    assertThat(table.names()).doesNotContainAnyElementsOf(inputs);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "append_table_with_multiple_file_format",
        "orc/append_09",
        "orc/pk_09",
        "parquet/append_09",
        "parquet/append_with_empty_partition_with_empty_value",
        "parquet/parquet_append_table",
        "parquet/pk_table_nested_type"
      })
  void tableWithOrcManifestsIsRefused(String name) throws Exception {
    assertThatThrownBy(copy(name)::screed)
        .isInstanceOf(Refusal.class)
        .hasMessageContaining("ORC manifests");
  }
}
