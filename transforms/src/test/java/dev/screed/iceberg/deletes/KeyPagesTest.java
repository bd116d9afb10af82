package dev.screed.iceberg.deletes;

import static org.assertj.core.api.Assertions.assertThat;

import dev.screed.config.Settings;
import dev.screed.iceberg.TestTable;
import dev.screed.iceberg.table.IcebergFileSource;
import dev.screed.io.SeekableSource;
import dev.screed.model.LiveFile;
import dev.screed.table.DataFormat;
import dev.screed.table.Mode;
import dev.screed.testing.Steps;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.Schema;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.parquet.ParquetSchemaUtil;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Which rows of a file are read for some deleted keys. */
class KeyPagesTest {
  private static final int ROWS = 4000;
  private static final int PAGE = 100;

  @TempDir Path folder;
  private TestTable table;

  /** The ids are the even numbers, and the data is the id in letters that sort alike. */
  private DataFile write(Map<String, String> more) throws IOException {
    table = TestTable.partitioned(folder, 2);
    Map<String, String> properties = new HashMap<>(more);
    properties.put(TableProperties.PARQUET_PAGE_ROW_LIMIT, Integer.toString(PAGE));
    properties.put(TableProperties.PARQUET_ROW_GROUP_SIZE_BYTES, "3000");
    DataFile file =
        table.write(
            DataFormat.PARQUET,
            LongStream.range(0, ROWS)
                .mapToObj(n -> table.row(2 * n, "a", n % 7 == 3 ? null : text(2 * n)))
                .toList(),
            properties);
    table.table().newAppend().appendFile(file).commit();
    assertThat(file.splitOffsets()).hasSizeGreaterThan(1);
    return file;
  }

  private static String text(long id) {
    return "\u00e9%06d".formatted(id);
  }

  private List<Long> positionsRead(DataFile file, long... ids) throws IOException {
    Schema key = TestTable.SCHEMA.select("id");
    KeyValues deleted = new KeyValues(key, List.of(1));
    for (long id : ids) {
      deleted.addNumber(0, id);
      deleted.endRow();
    }
    LiveFile live =
        LiveFile.plain(file.location(), DataFormat.PARQUET, file.fileSizeInBytes(), ROWS);
    List<Long> positions = new ArrayList<>();
    try (SeekableSource source = new IcebergFileSource(table.table().io(), live)) {
      assertThat(
              KeyPages.read(
                  source,
                  live,
                  ParquetSchemaUtil.convert(key, "key"),
                  Map.of(),
                  deleted,
                  positions::add,
                  new KeyValues(key, List.of(1))))
          .isTrue();
    }
    return positions;
  }

  @Test
  void onlyThePagesWhoseBoundsHoldAKeyAreRead() throws IOException {
    DataFile file = write(Map.of());

    assertThat(positionsRead(file, 0, 2 * (ROWS - 1)))
        .contains(0L, ROWS - 1L)
        .hasSizeLessThanOrEqualTo(2 * PAGE);
    assertThat(positionsRead(file, -5, 2 * ROWS)).isEmpty();
    assertThat(positionsRead(file, 51)).hasSize(PAGE);
  }

  @Test
  void bloomFilterRulesOutAKeyWithinTheBounds() throws IOException {
    DataFile file =
        write(Map.of(TableProperties.PARQUET_BLOOM_FILTER_COLUMN_ENABLED_PREFIX + "id", "true"));

    assertThat(positionsRead(file, 51)).isEmpty();
    assertThat(positionsRead(file, 50)).contains(25L);
  }

  @ParameterizedTest
  @ValueSource(strings = {"id", "data", "id part data"})
  void rowsAtTheEdgesOfPagesAreFoundByEveryKindOfKey(String columns) throws IOException {
    DataFile file =
        write(Map.of(TableProperties.PARQUET_BLOOM_FILTER_COLUMN_ENABLED_PREFIX + "data", "true"));
    List<Record> edges =
        LongStream.of(0, 99, 200, 1299, 1300, 2500, ROWS - 1)
            .mapToObj(n -> table.row(2 * n, "a", text(2 * n)))
            .toList();
    for (List<Record> keys : List.of(edges, List.of(table.row(6L, "a", null)))) {
      int before = table.rows().size();
      table.deleteKeys(file, DataFormat.PARQUET, List.of(columns.split(" ")), keys);
      List<String> rows = table.rows();

      Steps.compact(table.ref(), Settings.builder().mode(Mode.MINOR));

      assertThat(table.rows()).hasSizeLessThan(before).isEqualTo(rows);
      assertThat(table.deleteFiles()).isOne();
    }
  }
}
