package dev.screed.plan;

import dev.screed.table.Distribution;
import java.util.ArrayList;
import java.util.List;

/** Cuts a run's work into rounds that are committed one after another. */
final class Waves {
  private Waves() {}

  /**
   * At most {@code most} waves of about equal bytes. Every shard waits for a wave's slowest, so
   * work of like size goes together, and a wave is not closed until each shard has some.
   */
  static List<List<GroupWeight>> of(
      List<GroupWeight> groups, int most, int shards, Distribution distribution) {
    if (most == 1) {
      return List.of(groups);
    }
    double total = (double) groups.stream().mapToLong(GroupWeight::bytes).sum();
    List<List<GroupWeight>> waves = new ArrayList<>();
    long bytes = 0;
    long units = 0;
    int sharesDone = 0;
    boolean open = false;
    for (GroupWeight group : GroupWeight.heaviestFirst(groups, GroupWeight::coarsestUnit)) {
      if (!open) {
        waves.add(new ArrayList<>());
        units = 0;
      }
      waves.get(waves.size() - 1).add(group);
      bytes += group.bytes();
      units += distribution == Distribution.COST_AWARE ? group.fullSizedShares() : 1;
      int shares = Math.min(most - 1, (int) (most * (bytes / total)));
      open = shares <= sharesDone || units < shards;
      sharesDone = open ? sharesDone : shares;
    }
    return waves;
  }
}
