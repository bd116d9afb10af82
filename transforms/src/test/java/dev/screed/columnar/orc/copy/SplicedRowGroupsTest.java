package dev.screed.columnar.orc.copy;

import static dev.screed.columnar.orc.copy.OrcInMemory.ALL_TYPES;
import static dev.screed.columnar.orc.copy.OrcInMemory.CONFIGURATION;
import static dev.screed.columnar.orc.copy.OrcInMemory.STRIPE;
import static dev.screed.columnar.orc.copy.OrcInMemory.layout;
import static dev.screed.columnar.orc.copy.OrcInMemory.rows;
import static dev.screed.columnar.orc.copy.OrcInMemory.splice;
import static dev.screed.columnar.orc.copy.OrcInMemory.write;
import static org.apache.orc.CompressionKind.NONE;
import static org.apache.orc.CompressionKind.ZSTD;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.orc.TypeDescription;
import org.apache.orc.storage.ql.exec.vector.LongColumnVector;
import org.apache.orc.storage.ql.exec.vector.VectorizedRowBatch;
import org.apache.orc.storage.ql.io.sarg.PredicateLeaf;
import org.apache.orc.storage.ql.io.sarg.SearchArgument;
import org.apache.orc.storage.ql.io.sarg.SearchArgumentFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** A filter loads only the stretches of each stream that the index points it to. */
class SplicedRowGroupsTest {
  private static final TypeDescription LONGS =
      TypeDescription.fromString("struct<a:bigint,id:bigint>");

  static IntStream seeds() {
    return IntStream.range(0, Integer.getInteger("screed.orcSeeds", 2));
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void aFilterReadsAnyRowGroupsOfAnyColumns(int seed) throws IOException {
    Random random = new Random(seed);
    TypeDescription schema = ALL_TYPES.clone().addField("id", TypeDescription.createLong());
    OrcLayout layout = layout(schema, List.of(NONE, ZSTD).get(seed % 2), STRIPE);
    List<byte[]> inputs = new ArrayList<>();
    int rows = 0;
    for (int size : List.of(1 + random.nextInt(9000), 1 + random.nextInt(9000), 25_000)) {
      inputs.add(numberedFile(layout, rows, size, random));
      rows += size;
    }
    byte[] spliced = splice(layout, inputs);

    for (int attempt = 0; attempt < 3; attempt++) {
      boolean[] columns = new boolean[schema.getMaximumId() + 1];
      for (TypeDescription column : schema.getChildren()) {
        Arrays.fill(columns, column.getId(), column.getMaximumId() + 1, random.nextBoolean());
      }
      columns[0] = true;
      columns[schema.getMaximumId()] = true;
      Long[] ids = random.longs(1 + attempt, 0, rows).boxed().toArray(Long[]::new);
      List<String> all = rows(spliced, options -> options.include(columns));

      assertThat(
              rows(spliced, options -> options.include(columns).searchArgument(anyOf(ids), null)))
          .isEqualTo(
              IntStream.range(0, rows)
                  .filter(row -> Stream.of(ids).anyMatch(id -> id / 10_000 == row / 10_000))
                  .mapToObj(all::get)
                  .toList());
    }
  }

  /** The second file's stream is three chunks long, and a run at row 70,000 leaves the second. */
  @Test
  void aRunNeverReachesFurtherThanAFilterLoads() throws IOException {
    OrcLayout layout = layout(LONGS, ZSTD, STRIPE);
    byte[] few = longs(layout, 0, new long[4700]);
    byte[] incompressible = longs(layout, 4700, new Random(1).longs(98_256).toArray());

    byte[] spliced = splice(layout, List.of(few, incompressible));

    assertThat(rows(spliced, options -> options.searchArgument(anyOf(69_999L), null)))
        .isEqualTo(rows(spliced).subList(60_000, 70_000));
  }

  private static SearchArgument anyOf(Long... ids) {
    return SearchArgumentFactory.newBuilder(CONFIGURATION)
        .in("id", PredicateLeaf.Type.LONG, (Object[]) ids)
        .build();
  }

  /** Its last column counts the rows. */
  private static byte[] numberedFile(OrcLayout layout, int first, int rows, Random random)
      throws IOException {
    VectorizedRowBatch batch = layout.schema().createRowBatch(rows);
    new RandomVectors(random).fill(layout.schema(), batch, rows);
    LongColumnVector ids = new LongColumnVector(rows);
    Arrays.setAll(ids.vector, row -> first + row);
    batch.cols[batch.cols.length - 1] = ids;
    return write(layout, layout.chunkBytes(), writer -> writer.addRowBatch(batch));
  }

  /** Its chunks are twice as large as the output's. */
  private static byte[] longs(OrcLayout layout, int first, long[] values) throws IOException {
    VectorizedRowBatch batch = LONGS.createRowBatch(values.length);
    batch.size = values.length;
    ((LongColumnVector) batch.cols[0]).vector = values;
    Arrays.setAll(((LongColumnVector) batch.cols[1]).vector, row -> first + row);
    return write(layout, 2 * layout.chunkBytes(), writer -> writer.addRowBatch(batch));
  }
}
