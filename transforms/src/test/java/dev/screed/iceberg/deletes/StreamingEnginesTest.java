package dev.screed.iceberg.deletes;

import static org.assertj.core.api.Assertions.assertThat;

import dev.screed.judges.Judges;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;

/**
 * Other implementations read the tables of {@link StreamingScenario}. Spark is large, so it reads
 * them on request, with {@code -Dscreed.spark=true}.
 */
@Tag("external")
class StreamingEnginesTest {
  private static final int SEEDS = Integer.getInteger("screed.seeds", 2);
  private static final Map<String, List<String>> MODELS = new TreeMap<>();

  @TempDir static Path folder;

  @BeforeAll
  static void playAndLeaveNoEqualityDelete() throws IOException {
    for (long seed = 0; seed < SEEDS; seed++) {
      StreamingScenario scenario = new StreamingScenario(folder, seed, true);
      scenario.play(3);
      scenario.rows.upsert();
      scenario.rows.deletePositions();
      scenario.runAlone();
      assertThat(scenario.rows.table.deleteFiles()).isPositive();
      MODELS.put("t" + seed, scenario.rows.expected());
    }
  }

  @Test
  void pyIcebergReadsTheModelsRows() throws Exception {
    for (Map.Entry<String, List<String>> model : MODELS.entrySet()) {
      assertThat(
              Judges.python(
                  folder,
                  "pyiceberg",
                  "iceberg_rows.py",
                  folder.resolve(model.getKey()).toString()))
          .isEqualTo(model.getValue());
    }
  }

  @Test
  @EnabledIfSystemProperty(named = "screed.spark", matches = "true")
  void sparkReadsTheModelsRows() throws Exception {
    List<String> command =
        new ArrayList<>(List.of("../benchmarks/peers/spark/sql", folder.toString()));
    MODELS
        .keySet()
        .forEach(
            table -> command.add("SELECT id || '|' || data FROM lake." + table + " ORDER BY id"));

    assertThat(
            Judges.run(folder, new ProcessBuilder(command)).stream()
                .filter(line -> !line.startsWith("seconds "))
                .toList())
        .isEqualTo(MODELS.values().stream().flatMap(List::stream).toList());
  }
}
