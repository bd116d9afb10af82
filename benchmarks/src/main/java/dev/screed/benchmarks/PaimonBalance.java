package dev.screed.benchmarks;

import dev.screed.benchmarks.tables.FileShape;
import dev.screed.benchmarks.tables.KeyedTable;
import dev.screed.benchmarks.tables.PaimonEvents;
import dev.screed.benchmarks.tables.TableFolder;
import dev.screed.table.Distribution;
import dev.screed.table.TableRef;
import java.util.List;
import java.util.stream.Stream;

/**
 * {@link Balance} for primary-key tables. Arguments choose among {@code zipf}, which has 48
 * Zipf-sized buckets with Avro at level 0, {@code one-bucket} and {@code half-in-one}.
 */
public final class PaimonBalance {
  private static final List<String> CASES = List.of("zipf", "one-bucket", "half-in-one");
  private static final int HOT_SHARDS = 8;
  private static final int HOT_ROUNDS = 3;

  private PaimonBalance() {}

  public static void main(String[] args) throws Exception {
    List<String> chosen = Stream.of(args).filter(arg -> !arg.startsWith("--")).toList();
    for (String name : chosen.isEmpty() ? CASES : chosen) {
      System.out.println(name);
      switch (name) {
        case "zipf" -> zipf(args);
        case "one-bucket" -> hotBucket(KeyedTable.ONE_BUCKET.table(), args);
        case "half-in-one" -> hotBucket(KeyedTable.HALF_IN_ONE.table(), args);
        default -> throw new IllegalArgumentException("The tables are " + CASES);
      }
    }
  }

  private static void zipf(String[] args) throws Exception {
    TableRef table =
        TableFolder.table(
            "paimon-keyed",
            location ->
                PaimonEvents.write(
                    PaimonEvents.create(location, PaimonEvents.keyedSchema()),
                    FileShape.zipf(2_000_000, 6, FileShape.BUCKETS, 5)));
    if (!TableFolder.onlyMake(args)) {
      Balance.print(table, compact -> compact.withRewriteAllAvro(true));
    }
  }

  /** The other distributions keep a bucket whole, so there is nothing to measure. */
  private static void hotBucket(TableRef table, String[] args) throws Exception {
    if (!TableFolder.onlyMake(args)) {
      Balance.print(
          table, List.of(Distribution.COST_AWARE), HOT_SHARDS, HOT_ROUNDS, compact -> compact);
    }
  }
}
