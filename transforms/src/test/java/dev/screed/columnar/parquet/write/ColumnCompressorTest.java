package dev.screed.columnar.parquet.write;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.github.luben.zstd.Zstd;
import dev.screed.columnar.parquet.ColumnWorkspace;
import dev.screed.columnar.parquet.ParquetLayout;
import dev.screed.config.OutputCodec;
import dev.screed.memory.ByteSink;
import java.io.IOException;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.Random;
import org.apache.parquet.column.ParquetProperties;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.MessageTypeParser;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ColumnCompressorTest {
  private static final MessageType SCHEMA =
      MessageTypeParser.parseMessageType("message m { required binary text; }");

  private static byte[] page(boolean repeatsFarApart, Random random) {
    StringBuilder text = new StringBuilder();
    for (int row = 0; row < 40_000; row++) {
      long id = repeatsFarApart ? new Random(random.nextInt(15_000)).nextLong() : random.nextLong();
      text.append(HexFormat.of().toHexDigits(id)).append("....");
    }
    return text.toString().getBytes(UTF_8);
  }

  @ParameterizedTest
  @CsvSource({"false, 1", "true, 3"})
  void laterPagesTakeTheQuickLevelOnlyWhereItIsNoLarger(boolean repeatsFarApart, int level)
      throws IOException {
    ParquetLayout layout =
        new ParquetLayout(
            SCHEMA, ParquetProperties.builder().build(), OutputCodec.ZSTD, 3, 1 << 20);
    Random random = new Random(1);
    try (ColumnWorkspace workspace = ColumnWorkspace.forReading(layout)) {
      ColumnCompressor compressor =
          new ColumnCompressor(SCHEMA.getColumns().get(0), workspace.compression);
      for (int expected : new int[] {3, level, level}) {
        byte[] plain = page(repeatsFarApart, random);
        ByteSink page = new ByteSink();
        ByteSink out = new ByteSink();
        page.write(plain, 0, plain.length);

        compressor.compress(page, out);

        assertThat(Arrays.copyOf(out.bytes(), out.size()))
            .isEqualTo(Zstd.compress(plain, expected));
        assertThat(out.size()).isLessThanOrEqualTo(Zstd.compress(plain, 3).length);
      }
    }
  }
}
