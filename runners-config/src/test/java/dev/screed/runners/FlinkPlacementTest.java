package dev.screed.runners;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class FlinkPlacementTest {
  @ParameterizedTest
  @ValueSource(ints = {1, 2, 7, 64})
  void everyShardHasAKeyOfItsOwnWhateverTheOrderOfAsking(int slots) {
    FlinkPlacement forwards = new FlinkPlacement(slots);
    FlinkPlacement backwards = new FlinkPlacement(slots);

    List<Integer> keys = IntStream.range(0, 3 * slots).mapToObj(forwards::keyOf).toList();

    assertThat(keys).doesNotHaveDuplicates();
    for (int shard = keys.size() - 1; shard >= 0; shard--) {
      assertThat(backwards.keyOf(shard)).isEqualTo(keys.get(shard));
    }
  }
}
