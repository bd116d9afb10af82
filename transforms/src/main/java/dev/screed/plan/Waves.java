package dev.screed.plan;

import dev.screed.table.Distribution;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Set;

/** Cuts a run's work into rounds that are committed one after another. */
final class Waves {
  private Waves() {}

  /**
   * At most {@code most} waves of about equal bytes. Every shard waits for a wave's slowest, so a
   * table's work of like size goes together, and a wave is not closed until each shard has some.
   */
  static List<List<GroupWeight>> ofGroups(
      List<TableWork> tables, int most, int shards, Distribution distribution) {
    List<GroupWeight> groups =
        tables.stream()
            .flatMap(
                table ->
                    GroupWeight.heaviestFirst(table.groups(), GroupWeight::coarsestUnit).stream()
                        .sorted(Comparator.comparing(group -> !rewritesRows(group))))
            .toList();
    double total = (double) groups.stream().mapToLong(GroupWeight::bytes).sum();
    List<List<GroupWeight>> waves = new ArrayList<>();
    long bytes = 0;
    long units = 0;
    int sharesDone = 0;
    boolean open = false;
    GroupWeight before = null;
    for (GroupWeight group : groups) {
      // An equality delete can go only if one commit converts it for all the files that stay.
      if (!open
          && (before == null
              || rewritesRows(before)
              || before.group().table() != group.group().table())) {
        waves.add(new ArrayList<>());
        units = 0;
      }
      waves.get(waves.size() - 1).add(group);
      bytes += group.bytes();
      units += distribution == Distribution.COST_AWARE ? group.fullSizedShares() : 1;
      int shares = Math.min(most - 1, (int) (most * (bytes / total)));
      open = shares <= sharesDone || units < shards;
      sharesDone = open ? sharesDone : shares;
      before = group;
    }
    return waves;
  }

  private static boolean rewritesRows(GroupWeight group) {
    return group.group().traits().rewritesRows();
  }

  /**
   * At most {@code most} waves of whole tables, in their order. A small table commits by itself, so
   * only another one ends a wave, and only once that wave can keep all shards busy.
   */
  static List<List<GroupWeight>> ofTables(
      List<TableWork> tables, Set<Integer> small, int most, int shards) {
    long share = tables.stream().mapToLong(TableWork::micros).sum() / most;
    List<List<GroupWeight>> waves = new ArrayList<>();
    boolean open = false;
    boolean awaited = false;
    long micros = 0;
    long coarsest = 0;
    for (TableWork table : tables) {
      if (!open) {
        waves.add(new ArrayList<>());
        awaited = false;
        micros = 0;
        coarsest = TableWork.FIXED_MICROS;
      }
      waves.get(waves.size() - 1).addAll(table.groups());
      awaited |= !small.contains(table.table());
      micros += table.micros();
      for (GroupWeight group : table.groups()) {
        coarsest =
            Math.max(
                coarsest,
                !group.group().traits().isDividedByTasks()
                    ? group.micros() / group.fullSizedShares()
                    : group.coarsestUnit());
      }
      open = !awaited || micros < share || coarsest * shards > micros || waves.size() == most;
    }
    return waves;
  }
}
