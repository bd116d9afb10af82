package dev.screed.memory;

import static org.assertj.core.api.Assertions.assertThat;

import dev.screed.config.Settings;
import dev.screed.serde.Bytes;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SpilledBatchesTest {
  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(longs = {0, 5_000, Long.MAX_VALUE})
  void batchesComeBackWholeAndInOrderHoweverMuchIsSpilled(long held) throws IOException {
    Random random = new Random(1);
    Map<Integer, List<Bytes>> expected = new TreeMap<>();
    List<List<Bytes>> taken = new ArrayList<>();

    try (SpilledBatches batches =
        new SpilledBatches(Settings.builder().spillDir(folder.toString()).build(), held)) {
      for (int i = 0; i < 100; i++) {
        byte[] value = new byte[1 + random.nextInt(3000)];
        random.nextBytes(value);
        int batch = random.nextInt(7);
        batches.add(batch, Bytes.wrap(value));
        expected.computeIfAbsent(batch, number -> new ArrayList<>()).add(Bytes.wrap(value));
      }
      while (!batches.isEmpty()) {
        taken.add(batches.takeFirst(bytes -> bytes));
      }
    }

    assertThat(taken).containsExactlyElementsOf(expected.values());
  }
}
