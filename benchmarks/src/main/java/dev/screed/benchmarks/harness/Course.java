package dev.screed.benchmarks.harness;

import dev.screed.benchmarks.tables.FileShape;
import dev.screed.benchmarks.tables.IcebergEvents;
import dev.screed.benchmarks.tables.IcebergUpserts;
import dev.screed.benchmarks.tables.KeyedTable;
import dev.screed.benchmarks.tables.PaimonEvents;
import dev.screed.table.DataFormat;
import dev.screed.table.TableRef;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import org.apache.iceberg.FileFormat;

/**
 * A table of the race, and the peers that run on it.
 *
 * @param rows how many it holds
 * @param goals how many times as fast as each peer Screed is meant to be
 */
public record Course(
    String name, Callable<TableRef> table, long rows, Map<Contender, Double> goals) {
  public static final List<Course> ALL =
      List.of(
          new Course(
              "parquet",
              () -> IcebergEvents.usual(FileFormat.PARQUET),
              usual(20),
              Map.of(Contender.SPARK, 11.0, Contender.DUCKDB, 2.5)),
          new Course("avro", () -> IcebergEvents.usual(FileFormat.AVRO), usual(20), bySpark(4.2)),
          new Course("orc", IcebergEvents::orc, usual(20), bySpark(2.5)),
          new Course("deletes", IcebergUpserts::table, IcebergUpserts.rowsLeft(), bySpark(5)),
          new Course(
              "few-deletes",
              IcebergEvents::withFewDeletes,
              usual(20) - FileShape.usual(20_000_000).size(),
              bySpark(5)),
          new Course(
              "paimon-append",
              () -> PaimonEvents.append(DataFormat.PARQUET),
              FileShape.rows(PaimonEvents.APPENDED),
              Map.of(Contender.PAIMON, 7.0)),
          new Course(
              "paimon-orc",
              PaimonEvents::orc,
              FileShape.rows(PaimonEvents.APPENDED),
              Map.of(Contender.PAIMON, 2.5)),
          keyed(KeyedTable.DELETES, 3),
          keyed(KeyedTable.SEQUENCE, 3),
          keyed(KeyedTable.VECTORS, 3),
          keyed(KeyedTable.PARTIAL, 3),
          keyed(KeyedTable.AGGREGATION, 3),
          keyed(KeyedTable.LOOKUP, 2.5),
          keyed(KeyedTable.ONE_BUCKET, 4),
          keyed(KeyedTable.DAILY, 4),
          keyed(KeyedTable.POSTPONED, 2.5),
          new Course(
              "clustering",
              PaimonEvents::unclustered,
              FileShape.rows(PaimonEvents.UNCLUSTERED),
              Map.of(Contender.PAIMON, 2.5)),
          new Course("large", IcebergShapes::large, usual(100), bySpark(14)),
          new Course("wide", IcebergShapes::wide, usual(1), bySpark(2)),
          new Course("nested", IcebergShapes::nested, usual(5), bySpark(2)),
          new Course("snappy", IcebergShapes::snappy, usual(20), bySpark(2)),
          new Course("tiny", IcebergShapes::tiny, 1_000_000, bySpark(2)),
          new Course("nothing-to-do", IcebergShapes::healthy, usual(1), bySpark(4.5)));

  /** A change may cost 5% of the time. */
  public Course againstBaseline() {
    return new Course(name, table, rows, Map.of(Contender.BASELINE, 1 / 1.05));
  }

  public List<Contender> peers() {
    return goals.keySet().stream().sorted().toList();
  }

  private static Course keyed(KeyedTable table, double goal) {
    return new Course(
        table.label(), table::table, table.rowsLeft(), Map.of(Contender.PAIMON, goal));
  }

  private static long usual(int millions) {
    return FileShape.rows(FileShape.usual(millions * 1_000_000L));
  }

  private static Map<Contender, Double> bySpark(double goal) {
    return Map.of(Contender.SPARK, goal);
  }
}
