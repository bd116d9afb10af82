package dev.screed.columnar.merge;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.screed.columnar.rows.FileRows;
import dev.screed.columnar.rows.KeySearch;
import dev.screed.columnar.rows.RowBatch;
import dev.screed.columnar.rows.RowTable;
import dev.screed.columnar.vector.LongValues;
import dev.screed.sort.SortSettings;
import dev.screed.sort.SpillFile;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.MessageTypeParser;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class KeyMergeTest {
  private static final MessageType SCHEMA =
      MessageTypeParser.parseMessageType("message m { required int64 key; }");

  /** A run in windows of a fixed size. Its keys that three divides are hidden. */
  private static final class Keys implements RunCursor, FileRows {
    private final RowBatch batch = new RowBatch(SCHEMA, List.of(0));
    private final BitSet hidden = new BitSet();
    private final long[] keys;
    private final int window;
    private int next;
    private int windowsShown;

    Keys(int window, long... keys) {
      this.keys = keys;
      this.window = window;
    }

    @Override
    public void show(long position, List<Integer> leaves) {
      batch.clear();
      hidden.clear();
      int rows = (int) Math.min(window - position % window, keys.length - position);
      for (int row = 0; row < rows; row++) {
        batch.batches().get(0).levels().add(0, 0);
        ((LongValues) batch.batches().get(0).values()).add(keys[(int) position + row]);
        hidden.set(row, keys[(int) position + row] % 3 == 0);
      }
      batch.index();
      batch.shows(position, rows);
      windowsShown++;
    }

    @Override
    public boolean next() {
      if (next == keys.length) {
        return false;
      }
      show(next, batch.allLeaves());
      next += batch.rows();
      return true;
    }

    @Override
    public Shown shown() {
      return new Shown(batch, hidden, window);
    }

    @Override
    public boolean seeks() {
      return true;
    }

    @Override
    public long heldBytes() {
      return (long) (1 + windowsShown / 4) << 20;
    }

    @Override
    public void close() {}
  }

  /** Each key, and the levels of its rows. */
  private static Map<Long, List<Integer>> merge(List<Keys> runs, long memory, Path spills)
      throws IOException {
    Map<Long, List<Integer>> merged = new LinkedHashMap<>();
    RowTable table = new RowTable(1);
    try (OpenRuns open =
        new OpenRuns(
            runs.size(),
            memory,
            block -> new SpillFile(spills, SortSettings.Spills.ENCRYPTED, block))) {
      for (Keys run : runs) {
        open.add(run);
      }
      for (KeyMerge merge = new KeyMerge(open.runs(), table, 0); merge.nextRound(); ) {
        for (int key = 0; key < merge.keys(); key++) {
          List<Integer> levels =
              IntStream.range(merge.startOf(key), merge.startOf(key + 1))
                  .mapToObj(i -> merge.levelOf(merge.row(i)))
                  .toList();
          assertThat(merged.put(table.number(0, merge.row(merge.startOf(key))), levels)).isNull();
        }
      }
    }
    return merged;
  }

  @Test
  void everyKeyComesOnceInOrderWithAllItsRows(@TempDir Path spills) throws IOException {
    for (int seed = 0; seed < 100; seed++) {
      Random random = new Random(seed);
      List<Keys> runs = new ArrayList<>();
      Map<Long, List<Integer>> expected = new TreeMap<>();
      for (int run = random.nextInt(20); run >= 0; run--) {
        long[] keys = random.longs(random.nextInt(300), -200, 200).sorted().distinct().toArray();
        int window = 1 + random.nextInt(40);
        runs.add(new Keys(window, keys));
        LongStream.of(keys)
            .filter(key -> key % 3 != 0)
            .forEach(key -> expected.computeIfAbsent(key, own -> new ArrayList<>()).add(window));
      }

      assertThat(merge(runs, (long) random.nextInt(30) << 20, spills))
          .as("seed %d", seed)
          .containsExactlyEntriesOf(expected);
    }
  }

  @ParameterizedTest
  @CsvSource({"1, 1 4 2", "5, 1 4 2", "1, 1 4 4", "5, 1 4 4", "2, 1 7 5 8"})
  void runThatIsOutOfOrderOrHasAKeyTwiceIsNoticed(int window, String keys, @TempDir Path spills) {
    Keys bad = new Keys(window, Stream.of(keys.split(" ")).mapToLong(Long::parseLong).toArray());

    assertThatThrownBy(() -> merge(List.of(bad, new Keys(3, 2, 4, 10)), 1 << 30, spills))
        .isInstanceOf(UndefinedOrder.class);
  }

  @Test
  void searchFindsEachKeysPlaceAndShowsFewWindows() throws IOException {
    long[] keys = LongStream.range(0, 100_000).map(key -> 2 * key).toArray();
    Keys file = new Keys(10, keys);
    KeySearch search = new KeySearch(file, file.batch, keys.length);

    for (long sought : new long[] {-5, 0, 1, 1, 19, 20, 77_777, 199_998, 199_999}) {
      Keys key = new Keys(1, sought);
      key.next();
      int found = Arrays.binarySearch(keys, sought);
      assertThat(search.firstNotBelow(key.batch.keys(), 0))
          .isEqualTo(found < 0 ? -found - 1 : found);
    }
    assertThat(file.windowsShown).isLessThan(80);
  }
}
