package dev.screed.benchmarks;

import dev.screed.benchmarks.harness.Programs;
import dev.screed.benchmarks.lakes.SmallTables;
import dev.screed.benchmarks.lakes.SqlLake;
import dev.screed.benchmarks.servers.Postgres;
import dev.screed.benchmarks.tables.TableFolder;
import dev.screed.config.ByteSizes;
import dev.screed.engine.ReportJson;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/**
 * Maintains many small tables in a JDBC catalog on PostgreSQL, as whole processes in a small heap.
 * {@code --tables=N} defaults to 1,000, and {@code --format=paimon} takes Paimon for Iceberg.
 */
public final class Warehouse {
  private static final String HEAP = "1g";
  private static final int MOST_CONNECTIONS = 10;
  private static final double MOST_GROWTH = 12;
  private static final double MOST_IDLE_SHARE = 0.2;

  private record Timed(double seconds, int connections) {}

  private Warehouse() {}

  public static void main(String[] args) throws Exception {
    int count = Race.count(args, "--tables=", 1000);
    String format =
        Stream.of(args)
            .filter(arg -> arg.startsWith("--format="))
            .map(arg -> arg.substring("--format=".length()))
            .findFirst()
            .orElse("iceberg");
    List<Timed> runs = new ArrayList<>();
    try (Postgres postgres = new Postgres()) {
      runs.addAll(maintain(postgres, format, "tenth", Math.max(1, count / 10), false));
      runs.addAll(maintain(postgres, format, "whole", count, true));
    }
    double growth = runs.get(1).seconds() / runs.get(0).seconds();
    double idle = runs.get(2).seconds() / runs.get(1).seconds();
    int connections = runs.stream().mapToInt(Timed::connections).max().orElseThrow();
    System.out.printf(
        Locale.ROOT,
        "Ten times the tables take %.2f times as long (goal at most %.0f): %s%n"
            + "With nothing to do, a run takes %.3f of the first (goal under %.1f): %s%n"
            + "At most %d connections were open (goal at most %d): %s%n",
        growth,
        MOST_GROWTH,
        growth <= MOST_GROWTH ? "met" : "MISSED",
        idle,
        MOST_IDLE_SHARE,
        idle < MOST_IDLE_SHARE ? "met" : "MISSED",
        connections,
        MOST_CONNECTIONS,
        connections <= MOST_CONNECTIONS ? "met" : "MISSED");
  }

  private static List<Timed> maintain(
      Postgres postgres, String format, String database, int count, boolean again)
      throws Exception {
    Path folder = TableFolder.emptyFolder("warehouse-" + format + "-" + database);
    Path report = folder.resolve("report.json");
    try (SqlLake lake = SqlLake.of(format, postgres, database, folder)) {
      System.err.println("Making " + count + " tables in " + folder);
      SmallTables tables = new SmallTables(lake, count);
      Programs.warmUp(folder, List.of());
      List<Timed> runs = new ArrayList<>();
      runs.add(run(count + " " + format + " tables", postgres, database, tables.flags(report)));
      tables.checkMaintained(ReportJson.read(Files.readAllBytes(report)));
      if (again) {
        runs.add(run("The same again", postgres, database, tables.flags(report)));
        tables.checkLeftAlone(ReportJson.read(Files.readAllBytes(report)));
      }
      return runs;
    }
  }

  private static Timed run(String label, Postgres postgres, String database, String[] flags)
      throws Exception {
    Postgres.Watched<Programs.Ended> run =
        postgres.watch(database, () -> Programs.screedInHeap(HEAP, flags));
    if (run.mostConnections() == 0) {
      throw new IllegalStateException("No connection of Screed's was seen, so none was counted.");
    }
    System.out.printf(
        Locale.ROOT,
        "%-22s %7.1f s  %7.1f s CPU  %9s peak memory  %2d connections%n",
        label,
        run.result().seconds(),
        run.result().cpuSeconds(),
        ByteSizes.format(run.result().peakBytes()),
        run.mostConnections());
    return new Timed(run.result().seconds(), run.mostConnections());
  }
}
