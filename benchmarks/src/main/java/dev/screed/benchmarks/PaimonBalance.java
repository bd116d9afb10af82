package dev.screed.benchmarks;

import dev.screed.table.TableRef;

/** {@link Balance} for a primary-key table of 48 Zipf-sized buckets, with Avro at level 0. */
public final class PaimonBalance {
  private PaimonBalance() {}

  public static void main(String[] args) throws Exception {
    TableRef table =
        Data.table(
            "paimon-keyed",
            location ->
                PaimonEvents.write(
                    PaimonEvents.create(location, PaimonEvents.keyedSchema()),
                    FileShape.zipf(2_000_000, 6, FileShape.BUCKETS, 5)));
    if (!Data.onlyMake(args)) {
      Balance.print(table, compact -> compact.withRewriteAllAvro(true));
    }
  }
}
