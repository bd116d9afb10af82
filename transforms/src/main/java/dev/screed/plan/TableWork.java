package dev.screed.plan;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** All the work of one table. */
record TableWork(int table, List<GroupWeight> groups, long micros) {
  /** What it takes to open a table and to commit, however little it has to do. */
  static final long FIXED_MICROS = 100_000;

  /** Below this, a table is not worth a second writer while there are tables enough for all. */
  private static final long SMALL_MICROS = 1_000_000;

  static List<TableWork> of(List<GroupWeight> groups) {
    List<TableWork> tables = new ArrayList<>();
    groups.stream()
        .collect(
            Collectors.groupingBy(
                group -> group.group().table(), TreeMap::new, Collectors.toList()))
        .forEach(
            (table, own) ->
                tables.add(
                    new TableWork(
                        table,
                        own,
                        FIXED_MICROS + own.stream().mapToLong(GroupWeight::micros).sum())));
    return tables;
  }

  /** Writers skip such work at no cost, so it must not use up the turn of the tables behind it. */
  private long microsThatNeverFit(long limit) {
    return groups.stream()
        .filter(group -> group.coarsestUnit() > limit)
        .mapToLong(GroupWeight::micros)
        .sum();
  }

  private double gain() {
    return (double) groups.stream().mapToLong(GroupWeight::filesRemoved).sum() / (double) micros;
  }

  /**
   * The highest priority goes first, and then the most files removed for the time. Under a time
   * limit, half of the time goes to the tables that have waited longest, so that none starves.
   */
  static List<TableWork> inOrder(List<GroupWeight> groups, Schedule schedule) {
    List<TableWork> tables = of(groups);
    Map<Integer, Double> gains =
        tables.stream().collect(Collectors.toMap(TableWork::table, TableWork::gain));
    tables.sort(
        Comparator.<TableWork>comparingInt(work -> schedule.of(work.table).priority())
            .thenComparingDouble(work -> gains.getOrDefault(work.table, 0.0))
            .reversed());
    if (!schedule.hasLimit()) {
      return tables;
    }
    return interleave(
        schedule.limitMicros(),
        tables.stream()
            .sorted(Comparator.comparingLong(work -> schedule.of(work.table).servedMillis()))
            .toList(),
        tables);
  }

  /** Takes from whichever order has had less time so far. */
  private static List<TableWork> interleave(
      long limit, List<TableWork> first, List<TableWork> second) {
    Map<Integer, TableWork> taken = new LinkedHashMap<>();
    List<Iterator<TableWork>> orders = List.of(first.iterator(), second.iterator());
    long[] spent = new long[2];
    while (taken.size() < first.size()) {
      int turn = spent[0] <= spent[1] ? 0 : 1;
      TableWork next = orders.get(turn).next();
      if (taken.putIfAbsent(next.table, next) == null) {
        spent[turn] += next.micros - next.microsThatNeverFit(limit);
      }
    }
    return List.copyOf(taken.values());
  }

  /** The tables that one shard had better take whole, and commit by itself. */
  static Set<Integer> small(List<TableWork> tables, int shards, Schedule schedule) {
    // Pieces of this size still leave the shards of a wave level.
    long fine =
        tables.stream().mapToLong(TableWork::micros).sum() / (4L * shards * schedule.mostWaves());
    long most =
        Math.min(
            schedule.limitMicros() / 10,
            tables.size() >= 2 * shards ? Math.max(fine, SMALL_MICROS) : fine);
    return tables.stream()
        .filter(work -> work.micros <= most)
        .map(TableWork::table)
        .collect(Collectors.toSet());
  }
}
