package dev.screed.iceberg;

import static org.assertj.core.api.Assertions.assertThat;

import dev.screed.testing.Folders;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class KeyTableTest {
  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(longs = {0, 1 << 30})
  void givesWhatAMapGivesOnTheHeapAndOnTheDisk(long heapBytes) throws IOException {
    AtomicBoolean spilled = new AtomicBoolean();
    KeyTable table =
        new KeyTable(
            new Pages(
                heapBytes,
                () -> {
                  spilled.set(true);
                  return folder;
                }));
    Map<List<Object>, Long> model = new HashMap<>();
    Random random = new Random(1);
    for (int i = 0; i < 150_000; i++) {
      List<Object> put = randomKey(random);
      long sequence = random.nextInt(100);
      table.putGreatest(keyOf(put), sequence);
      model.merge(put, sequence, Math::max);
      List<Object> asked = randomKey(random);
      assertThat(table.get(keyOf(asked))).isEqualTo(model.getOrDefault(asked, KeyTable.ABSENT));
    }

    assertThat(model).hasSizeGreaterThan(Pages.BYTES / Long.BYTES);
    assertThat(spilled.get()).isEqualTo(heapBytes == 0);
    assertThat(Folders.contents(folder)).isEmpty();
  }

  /**
   * Nulls, zeros, the least long and strings that end in zero bytes are near one another as words.
   */
  private static List<Object> randomKey(Random random) {
    List<Long> numbers =
        Arrays.asList(
            null, Long.MIN_VALUE, 0L, 1L, random.nextLong(50_000), random.nextLong(50_000));
    List<String> texts = Arrays.asList(null, "", "\0", "a", "a\0", "\0a", "12345678", "123456789");
    return Arrays.asList(
        numbers.get(random.nextInt(numbers.size())),
        texts.get(random.nextInt(texts.size())),
        numbers.get(random.nextInt(4)));
  }

  private static DeleteKey keyOf(List<Object> values) {
    DeleteKey key = new DeleteKey();
    values.forEach(key::add);
    return key;
  }
}
