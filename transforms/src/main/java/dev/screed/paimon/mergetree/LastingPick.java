package dev.screed.paimon.mergetree;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.apache.paimon.CoreOptions;
import org.apache.paimon.compact.CompactUnit;
import org.apache.paimon.mergetree.LevelSortedRun;
import org.apache.paimon.mergetree.SortedRun;

/**
 * Widens a pick of sorted runs by what would be picked next, so that a second run finds nothing.
 */
final class LastingPick {
  private LastingPick() {}

  static CompactUnit of(
      CompactUnit first,
      List<LevelSortedRun> runs,
      Function<List<LevelSortedRun>, Optional<CompactUnit>> strategy) {
    List<LevelSortedRun> after = new ArrayList<>();
    after.add(new LevelSortedRun(first.outputLevel(), SortedRun.fromSorted(first.files())));
    runs.stream().filter(run -> run.level() > first.outputLevel()).forEach(after::add);
    return strategy
        .apply(after)
        .filter(next -> next.files().size() > first.files().size())
        .map(wider -> of(wider, runs, strategy))
        .orElse(first);
  }

  /**
   * A merge leaves no level 0 and no more runs than the trigger, whatever size it happened to give.
   */
  static boolean couldHaveLeft(List<LevelSortedRun> runs, CoreOptions options) {
    return runs.stream().noneMatch(run -> run.level() == 0)
        && runs.size() <= options.numSortedRunCompactionTrigger();
  }
}
