package dev.screed.iceberg.deletes;

import static org.assertj.core.api.Assertions.assertThat;

import dev.screed.engine.InlineRun;
import dev.screed.report.Status;
import dev.screed.table.Outcome;
import java.io.IOException;
import java.nio.file.Path;
import java.util.stream.LongStream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** No deleted row comes back and no live row goes, wherever other writers' commits fall. */
class StreamingPropertyTest {
  private static final int SEEDS = Integer.getInteger("screed.seeds", 4);

  @TempDir Path folder;

  static LongStream seeds() {
    return LongStream.iterate(Long.getLong("screed.seed", 0), seed -> seed + 1).limit(SEEDS);
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void rowsAreTheModelsAndAQuietRunLeavesNoEqualityDelete(long seed) throws IOException {
    StreamingScenario scenario = new StreamingScenario(folder, seed, false);

    scenario.play(4);
    scenario.rows.upsert();
    InlineRun.Rows quiet = scenario.runAlone();

    scenario.pieces.stream()
        .filter(piece -> piece.error() != null)
        .map(piece -> piece.outcome() + " " + piece.error())
        .forEach(System.out::println);
    assertThat(scenario.pieces)
        .filteredOn(piece -> piece.outcome() != Outcome.COMMITTED)
        .allSatisfy(
            piece ->
                assertThat(piece.error())
                    .containsPattern(
                        "removed|expired|Run again|did not note|cannot be found|not"
                            + " exist|NotFound"));
    assertThat(quiet.table().status()).as("%s", quiet).isEqualTo(Status.COMPACTED);
    assertThat(scenario.rows.table.table().currentSnapshot().summary())
        .containsEntry("total-equality-deletes", "0");
    // The rival may have been planned before any of these conversions.
    scenario.rows.rewriteAsRival();
    scenario.rows.check();
  }
}
