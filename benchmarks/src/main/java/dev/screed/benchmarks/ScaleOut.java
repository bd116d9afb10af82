package dev.screed.benchmarks;

import static java.util.Objects.requireNonNullElse;

import dev.screed.benchmarks.harness.Jobs;
import dev.screed.benchmarks.harness.StepCosts;
import dev.screed.benchmarks.harness.StepCosts.Measured;
import dev.screed.benchmarks.harness.StepCosts.Step;
import dev.screed.benchmarks.tables.IcebergEvents;
import dev.screed.benchmarks.tables.TableFolder;
import dev.screed.config.ByteSizes;
import dev.screed.report.Report;
import dev.screed.report.Status;
import dev.screed.table.TableRef;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.iceberg.FileFormat;

/**
 * What the steps around the rewrite cost, on embedded Flink. It makes dry runs over 1 and 10
 * million files, and with {@code --cluster} works out the size of cluster that those steps allow.
 */
public final class ScaleOut {
  private static final int FILES = 1_000_000;
  private static final int SHARDS = 512;

  private static final double TABLE_BYTES = 10e12;

  private ScaleOut() {}

  public static void main(String[] args) throws Exception {
    if (List.of(args).contains("--cluster")) {
      cluster();
    } else {
      TableRef small = new IcebergScale().table(FILES);
      TableRef large = new IcebergScale().table(10 * FILES);
      // The first run pays for the compiler, which would flatter the ratio.
      dryRun(small, FILES);
      double tenth = dryRun(small, FILES).seconds();
      System.out.printf(
          Locale.ROOT,
          "Ten times the files take %.1f times as long.%n",
          dryRun(large, 10 * FILES).seconds() / tenth);
    }
    System.exit(0);
  }

  private static Measured dryRun(TableRef table, int files) throws Exception {
    return checked(
        "Dry run",
        files,
        Status.PLANNED,
        StepCosts.run(table, compact -> compact.withDryRun(true).withShards(SHARDS)));
  }

  /**
   * A table of 10 TB in a million files. The steps on one worker take what they take in a real run
   * on that many tiny files. The rewrite goes at the pace of the race's tables.
   */
  private static void cluster() throws Exception {
    Map<FileFormat, Double> rewriteSeconds = new EnumMap<>(FileFormat.class);
    for (FileFormat format : List.of(FileFormat.PARQUET, FileFormat.AVRO)) {
      TableRef table = IcebergEvents.usual(format);
      Jobs.run(table, compact -> compact);
      Report warm = Jobs.run(table, compact -> compact).report();
      double busy =
          warm.shards().stream()
                  .mapToLong(shard -> requireNonNullElse(shard.busyMillis(), 0L))
                  .sum()
              / 1000.0;
      rewriteSeconds.put(format, TABLE_BYTES * busy / (double) warm.totals().bytesRead());
    }
    TableRef tiny =
        TableFolder.table(
            "iceberg-million-files",
            location -> IcebergScale.fillWithLinks(IcebergEvents.create(location), FILES));
    Measured real =
        checked("Real run", FILES, Status.COMPACTED, StepCosts.run(tiny, compact -> compact));

    double alone =
        Stream.of(Step.values()).filter(step -> step.onOneWorker).mapToDouble(real::wallOf).sum();
    rewriteSeconds.forEach(
        (format, rewrite) ->
            System.out.printf(
                Locale.ROOT,
                "10 TB of %s: %.0f s on one worker, and %,.0f slot-seconds of rewriting. The first"
                    + " is a quarter of the run on %,.0f slots.%n",
                format,
                alone,
                rewrite,
                rewrite / (3 * alone)));
  }

  private static Measured checked(String name, int files, Status expected, Measured run) {
    Report report = run.report();
    if (report.status() != expected
        || report.groups().stream().mapToLong(Report.GroupRow::inputFiles).sum() != files) {
      throw new IllegalStateException("Not every file was taken: " + report.tables());
    }
    System.out.printf(
        Locale.ROOT,
        "%s, %,d files in %,d groups, heap %s: %.1f s, and %.1f s of CPU time in its steps%n",
        name,
        files,
        files / Scale.FILES_PER_GROUP,
        ByteSizes.format(Runtime.getRuntime().maxMemory()),
        run.seconds(),
        run.allCpu());
    for (Step step : run.cpuSeconds().keySet()) {
      System.out.printf(
          Locale.ROOT,
          "  %-8s %6.1f s CPU (%4.1f%%) %6.1f s wall%s%n",
          step,
          run.cpuOf(step),
          100 * run.cpuOf(step) / run.allCpu(),
          run.wallOf(step),
          step.onOneWorker ? "  on one worker" : "");
    }
    return run;
  }
}
