package dev.screed.iceberg.deletes;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.screed.sort.SortSettings.Spills;
import dev.screed.testing.Folders;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class DeleteKeyTableTest {
  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void onlyAPlainTablesKeysCanBeReadFromThePages(boolean encrypted) {
    SpillingBuffers pages =
        new SpillingBuffers(0, () -> folder, encrypted ? Spills.ENCRYPTED : Spills.PLAIN);
    List<ByteBuffer> onDisk = Stream.generate(pages::take).limit(2).toList();
    onDisk.forEach(pages::giveBack);

    new DeleteKeyTable(pages).putGreatest(keyOf(List.of("patient 1234")), 1);

    assertThat(
            onDisk.stream()
                .anyMatch(page -> ISO_8859_1.decode(page).toString().contains("patient")))
        .isEqualTo(!encrypted);
  }

  @ParameterizedTest
  @CsvSource({"0, false", "1073741824, false", "0, true"})
  void givesWhatAMapGivesOnTheHeapAndOnTheDisk(long heapBytes, boolean encrypted)
      throws IOException {
    AtomicBoolean spilled = new AtomicBoolean();
    DeleteKeyTable table =
        new DeleteKeyTable(
            new SpillingBuffers(
                heapBytes,
                () -> {
                  spilled.set(true);
                  return folder;
                },
                encrypted ? Spills.ENCRYPTED : Spills.PLAIN));
    Map<List<Object>, Long> model = new HashMap<>();
    Random random = new Random(1);
    for (int i = 0; i < 150_000; i++) {
      List<Object> put = randomKey(random);
      long sequence = random.nextInt(100);
      table.putGreatest(keyOf(put), sequence);
      model.merge(put, sequence, Math::max);
      List<Object> asked = randomKey(random);
      assertThat(table.get(keyOf(asked)))
          .isEqualTo(model.getOrDefault(asked, DeleteKeyTable.ABSENT));
    }

    assertThat(model).hasSizeGreaterThan(SpillingBuffers.BYTES / Long.BYTES);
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
