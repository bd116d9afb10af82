package dev.screed.columnar.orc.copy;

import static dev.screed.columnar.orc.copy.OrcInMemory.ALL_TYPES;
import static dev.screed.columnar.orc.copy.OrcInMemory.STRIPE;
import static dev.screed.columnar.orc.copy.OrcInMemory.forEachBatch;
import static dev.screed.columnar.orc.copy.OrcInMemory.layout;
import static dev.screed.columnar.orc.copy.OrcInMemory.open;
import static dev.screed.columnar.orc.copy.OrcInMemory.rows;
import static dev.screed.columnar.orc.copy.OrcInMemory.splice;
import static dev.screed.columnar.orc.copy.OrcInMemory.write;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.apache.orc.CompressionKind.LZ4;
import static org.apache.orc.CompressionKind.NONE;
import static org.apache.orc.CompressionKind.SNAPPY;
import static org.apache.orc.CompressionKind.ZLIB;
import static org.apache.orc.CompressionKind.ZSTD;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.withinPercentage;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TimeZone;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.orc.CompressionKind;
import org.apache.orc.DoubleColumnStatistics;
import org.apache.orc.OrcProto;
import org.apache.orc.Reader;
import org.apache.orc.RecordReader;
import org.apache.orc.StripeInformation;
import org.apache.orc.TypeDescription;
import org.apache.orc.impl.RecordReaderImpl;
import org.apache.orc.storage.ql.exec.vector.BytesColumnVector;
import org.apache.orc.storage.ql.exec.vector.DoubleColumnVector;
import org.apache.orc.storage.ql.exec.vector.VectorizedRowBatch;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** ORC's own writer, given the same rows, is the oracle. */
class OrcSplicerTest {
  private static final TypeDescription DOUBLES = TypeDescription.fromString("struct<a:double>");
  private static final TypeDescription TEXT = TypeDescription.fromString("struct<a:string>");

  static IntStream seeds() {
    return IntStream.range(0, Integer.getInteger("screed.orcSeeds", 5));
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void rowsIndexesAndStatisticsAreThoseOfOrcsWriter(int seed) throws IOException {
    Random random = new Random(seed);
    CompressionKind codec = List.of(ZSTD, NONE, ZLIB, SNAPPY, LZ4).get(seed % 5);
    OrcLayout layout = layout(ALL_TYPES, codec, STRIPE);
    List<byte[]> inputs = new ArrayList<>();
    for (int file = 0; file < 6; file++) {
      int[] sizes = {1, 7, random.nextInt(3000), 10_000, random.nextInt(25_000)};
      inputs.add(randomFile(layout, sizes[random.nextInt(sizes.length)], random));
    }

    byte[] spliced = splice(layout, inputs);

    byte[] rewritten = rewrite(layout, inputs);
    List<String> rows = rows(spliced);
    assertThat(rows).isEqualTo(rows(rewritten));
    assertThat(statistics(spliced)).isEqualTo(statistics(rewritten));
    assertSeeks(spliced, rows);
  }

  @Test
  void aFullStripeIsFollowedByAnother() throws IOException {
    Random random = new Random(1);
    OrcLayout layout = layout(ALL_TYPES, ZSTD, 1 << 20);
    List<byte[]> inputs = new ArrayList<>();
    List<String> rows = new ArrayList<>();
    for (int file = 0; file < 12; file++) {
      inputs.add(randomFile(layout, 6000, random));
      rows.addAll(rows(inputs.get(file)));
    }

    byte[] spliced = splice(layout, inputs);

    assertThat(open(spliced).getStripes()).hasSizeBetween(2, 4);
    assertThat(open(spliced).getStripeStatistics()).hasSameSizeAs(open(spliced).getStripes());
    assertThat(rows(spliced)).isEqualTo(rows);
    assertSeeks(spliced, rows);
  }

  @ParameterizedTest
  @ValueSource(ints = {50, 1_000_000})
  void tinyFilesBecomeAsSmallAsOrcsWriterMakesThem(int distinct) throws IOException {
    Random random = new Random(2);
    OrcLayout layout = layout(TEXT, ZSTD, STRIPE);
    List<byte[]> inputs = new ArrayList<>();
    for (int file = 0; file < 400; file++) {
      inputs.add(
          texts(
              layout,
              Stream.generate(() -> "item " + random.nextInt(distinct)).limit(40).toList()));
    }

    assertThat(splice(layout, inputs).length)
        .isCloseTo(rewrite(layout, inputs).length, withinPercentage(3));
  }

  @Test
  void aDictionaryThatWouldFillTheMemoryIsLeftToTheLibrary() throws IOException {
    OrcLayout layout = layout(TEXT, NONE, 1 << 20);
    byte[] distinct =
        texts(layout, IntStream.range(0, 10_000).mapToObj(Integer::toString).toList());
    byte[] repeated = texts(layout, Collections.nCopies(1000, "x".repeat(100_000)));

    assertThatThrownBy(() -> splice(layout, List.of(distinct, repeated)))
        .isInstanceOf(Unspliceable.class)
        .hasMessageContaining("memory");
  }

  @Test
  void theFilesBoundsTellTheZerosApart() throws IOException {
    OrcLayout layout = layout(DOUBLES, ZSTD, STRIPE);

    byte[] spliced = splice(layout, List.of(doubles(layout, 0.0, 0.0), doubles(layout, -0.0)));

    DoubleColumnStatistics bounds = (DoubleColumnStatistics) open(spliced).getStatistics()[1];
    assertThat(List.of(bounds.getMinimum(), bounds.getMaximum())).containsExactly(-0.0, 0.0);
  }

  @Test
  void aNanIsLeftToTheLibrary() throws IOException {
    OrcLayout layout = layout(DOUBLES, ZSTD, STRIPE);
    byte[] input = doubles(layout, 1, Double.NaN, 2);

    assertThatThrownBy(() -> splice(layout, List.of(input)))
        .isInstanceOf(Unspliceable.class)
        .hasMessageContaining("NaN");
  }

  @Test
  void aFileThatWasWrittenOtherwiseIsLeftToTheLibrary() throws IOException {
    TypeDescription times = TypeDescription.fromString("struct<a:timestamp>");
    OrcLayout own = layout(times, ZSTD, STRIPE);
    List<byte[]> input = List.of(randomFile(own, 5, new Random(3)));
    TimeZone tokyo = TimeZone.getTimeZone("Asia/Tokyo");

    Map.of(
            "codec",
            layout(times, ZLIB, STRIPE),
            "schema",
            layout(TypeDescription.fromString("struct<b:timestamp>"), ZSTD, STRIPE),
            "calendar",
            new OrcLayout(times, ZSTD, 1, STRIPE, own.zone(), true, Map.of()),
            "time zone",
            new OrcLayout(times, ZSTD, 1, STRIPE, tokyo, false, Map.of()))
        .forEach(
            (reason, other) ->
                assertThatThrownBy(() -> splice(other, input))
                    .isInstanceOf(Unspliceable.class)
                    .hasMessageContaining(reason));
  }

  @Test
  void aChangedByteNeverMovesAnotherFilesValues() throws IOException {
    OrcLayout layout =
        layout(
            TypeDescription.fromString("struct<a:bigint,b:array<string>,c:decimal(9,2)>"),
            NONE,
            STRIPE);
    Random random = new Random(6);
    byte[] first = randomFile(layout, 40, random);
    byte[] second = randomFile(layout, 40, random);
    StripeInformation stripe = open(first).getStripes().get(0);
    List<Boolean> accepted = new ArrayList<>();

    for (int i = 0; i < stripe.getDataLength(); i++) {
      byte[] damaged = first.clone();
      damaged[(int) (stripe.getOffset() + stripe.getIndexLength()) + i] ^=
          (byte) (1 << random.nextInt(8));
      try {
        assertThat(rows(splice(layout, List.of(damaged, second))))
            .endsWith(rows(second).toArray(String[]::new));
        accepted.add(true);
      } catch (Unspliceable e) {
        accepted.add(false);
      }
    }

    assertThat(accepted).contains(true, false);
  }

  /** Its chunks may be too small to copy, too large, or just right. */
  private static byte[] randomFile(OrcLayout layout, int rows, Random random) throws IOException {
    RandomVectors vectors = new RandomVectors(random);
    VectorizedRowBatch batch = layout.schema().createRowBatch();
    int[] chunkSizes = {1000, 40_000, layout.chunkBytes(), 1 << 19};
    return write(
        layout,
        chunkSizes[random.nextInt(chunkSizes.length)],
        writer -> {
          for (int left = rows; left > 0; left -= batch.size) {
            vectors.fill(layout.schema(), batch, Math.min(left, batch.getMaxSize()));
            writer.addRowBatch(batch);
          }
        });
  }

  private static byte[] doubles(OrcLayout layout, double... values) throws IOException {
    VectorizedRowBatch batch = DOUBLES.createRowBatch();
    ((DoubleColumnVector) batch.cols[0]).vector = values;
    batch.size = values.length;
    return write(layout, layout.chunkBytes(), writer -> writer.addRowBatch(batch));
  }

  private static byte[] texts(OrcLayout layout, List<String> values) throws IOException {
    VectorizedRowBatch batch = TEXT.createRowBatch(values.size());
    Map<String, byte[]> encoded = new HashMap<>();
    for (String value : values) {
      byte[] bytes = encoded.computeIfAbsent(value, text -> text.getBytes(UTF_8));
      ((BytesColumnVector) batch.cols[0]).setRef(batch.size++, bytes, 0, bytes.length);
    }
    return write(layout, layout.chunkBytes(), writer -> writer.addRowBatch(batch));
  }

  private static byte[] rewrite(OrcLayout layout, List<byte[]> inputs) throws IOException {
    return write(
        layout,
        layout.chunkBytes(),
        writer -> {
          for (byte[] input : inputs) {
            forEachBatch(input, options -> options, writer::addRowBatch);
          }
        });
  }

  /** A reader that seeks goes by the index's positions. */
  private static void assertSeeks(byte[] file, List<String> rows) throws IOException {
    try (Reader reader = open(file);
        RecordReader seeking = reader.rows()) {
      for (int row = rows.size() - 1; row >= 0; row -= 3000) {
        VectorizedRowBatch batch = reader.getSchema().createRowBatch(50);
        seeking.seekToRow(row);
        assertThat(seeking.nextBatch(batch)).isTrue();
        assertThat(rows(batch)).isEqualTo(rows.subList(row, row + batch.size));
      }
    }
  }

  /** Of the file, its one stripe and each row group. */
  private static List<OrcProto.ColumnStatistics> statistics(byte[] file) throws IOException {
    try (Reader reader = open(file);
        RecordReaderImpl rows = (RecordReaderImpl) reader.rows()) {
      List<OrcProto.ColumnStatistics> all =
          new ArrayList<>(reader.getFileTail().getFooter().getStatisticsList());
      IntStream.rangeClosed(0, reader.getSchema().getMaximumId())
          .mapToObj(reader.getStripeStatistics().get(0)::getColumn)
          .forEach(all::add);
      for (OrcProto.RowIndex index : rows.readRowIndex(0, null, null).getRowGroupIndex()) {
        index.getEntryList().forEach(entry -> all.add(entry.getStatistics()));
      }
      return all.stream().map(OrcSplicerTest::comparable).toList();
    }
  }

  /** ORC's writer miscounts the items of lists, and sums a repeated double once. */
  private static OrcProto.ColumnStatistics comparable(OrcProto.ColumnStatistics statistics) {
    OrcProto.ColumnStatistics.Builder rest = statistics.toBuilder();
    rest.clearBytesOnDisk().clearCollectionStatistics().getDoubleStatisticsBuilder().clearSum();
    return rest.build();
  }
}
