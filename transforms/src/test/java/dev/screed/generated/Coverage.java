package dev.screed.generated;

import static org.assertj.core.api.Assertions.assertThat;

import dev.screed.report.Report;
import dev.screed.report.Status;
import dev.screed.table.Outcome;
import dev.screed.table.RewritePath;
import java.util.Comparator;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.IntStream;

/** What the runs so far have reached, by their reports. */
final class Coverage {
  private final Set<RewritePath> paths = EnumSet.noneOf(RewritePath.class);
  private final Map<String, Integer> tablesByKind = new TreeMap<>();
  private final Map<String, Map<RewritePath, Integer>> piecesByKind = new TreeMap<>();
  private long rows;
  private int runs;
  private int runsWithWritersAtOnce;

  void count(Report report) {
    runs++;
    rows += report.totals().rowsRead();
    runsWithWritersAtOnce += overlap(report.shards()) ? 1 : 0;
    for (Report.TableRow table : report.tables()) {
      String kind = String.valueOf(table.kind());
      tablesByKind.merge(kind, table.status() == Status.COMPACTED ? 1 : 0, Integer::sum);
      for (Report.GroupRow piece : report.groups()) {
        if (piece.table().equals(table.table()) && piece.outcome() == Outcome.COMMITTED) {
          paths.add(piece.rewritePath());
          piecesByKind
              .computeIfAbsent(kind, any -> new TreeMap<>())
              .merge(piece.rewritePath(), 1, Integer::sum);
        }
      }
    }
  }

  void assertComplete() {
    assertThat(piecesByKind).containsOnlyKeys("directory", "iceberg", "paimon");
    // A promotion writes no file, and few of these buckets have nothing else to do.
    assertThat(paths).containsAll(EnumSet.complementOf(EnumSet.of(RewritePath.PROMOTE)));
    assertThat(runsWithWritersAtOnce).as("runs in which writers overlapped").isPositive();
  }

  private static boolean overlap(List<Report.ShardRow> shards) {
    List<Report.ShardRow> busy =
        shards.stream()
            .filter(shard -> shard.startMillis() != null)
            .sorted(Comparator.comparing(Report.ShardRow::startMillis))
            .toList();
    return IntStream.range(1, busy.size())
        .anyMatch(i -> busy.get(i).startMillis() < busy.get(i - 1).endMillis());
  }

  @Override
  public String toString() {
    return "%d runs, %d with writers at once; %d rows; tables compacted %s; pieces %s"
        .formatted(runs, runsWithWritersAtOnce, rows, tablesByKind, piecesByKind);
  }
}
