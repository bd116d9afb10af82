package dev.screed.benchmarks;

import dev.screed.benchmarks.harness.Programs;
import dev.screed.benchmarks.lakes.IcebergSqlLake;
import dev.screed.benchmarks.servers.Postgres;
import dev.screed.benchmarks.tables.FileShape;
import dev.screed.benchmarks.tables.TableFolder;
import dev.screed.engine.ReportJson;
import dev.screed.report.Report;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.apache.iceberg.DataFile;

/**
 * Runs that {@code --maxDuration} cuts short, as whole processes. The mixed warehouse has {@code
 * --files=1200} Avro files of {@code --rows=50000}. The large table has what three windows of
 * {@code --window=10} seconds hold at the pace of the uncut run, or else {@code --largeFiles=N}. It
 * gets at most {@code --runs=12}, beside {@code --smallTables=10}.
 */
public final class Windows implements AutoCloseable {
  private static final double CUT = 0.4;
  private static final double MOST_OVERRUN = 0.1;
  private static final int DAYS = 4;
  private static final String LARGE = "db.large";

  /** So many tables, each with this share of the files. */
  private record Size(int tables, double share) {}

  private static final List<Size> MIXED =
      List.of(new Size(1, 0.3), new Size(2, 0.15), new Size(4, 0.05), new Size(20, 0.01));

  private record Run(double seconds, Report report) {
    boolean done() {
      return report.tables().stream().allMatch(Windows::done);
    }
  }

  private final String name;
  private final IcebergSqlLake lake;
  private final int rows;
  private final List<DataFile> fileOfDay;
  private final Map<String, Long> filesAdded = new TreeMap<>();

  private Windows(Postgres postgres, String name, int rows) throws Exception {
    IcebergSqlLake made = new IcebergSqlLake(postgres, name, TableFolder.emptyFolder(name));
    made.createNamespace("db");
    this.name = name;
    this.lake = made;
    this.rows = rows;
    this.fileOfDay =
        IntStream.range(0, DAYS)
            .mapToObj(day -> made.avro(new FileShape(day, 0, 0, 0, rows)))
            .toList();
  }

  public static void main(String[] args) throws Exception {
    int files = Race.count(args, "--files=", 1200);
    int rows = Race.count(args, "--rows=", 50_000);
    int window = Race.count(args, "--window=", 10);
    try (Postgres postgres = new Postgres()) {
      double uncut;
      try (Windows whole = new Windows(postgres, "windows_uncut", rows)) {
        uncut = whole.uncut(files);
      }
      try (Windows cut = new Windows(postgres, "windows_cut", rows)) {
        cut.inThreeRuns(files, Math.max(1, Math.round(CUT * uncut)));
      }
      try (Windows large = new Windows(postgres, "windows_large", rows)) {
        large.besideSmallTables(
            Race.count(args, "--largeFiles=", (int) Math.ceil(3 * window * files / uncut)),
            Race.count(args, "--smallTables=", 10),
            window,
            Race.count(args, "--runs=", 12));
      }
    }
  }

  private double uncut(int files) throws Exception {
    fillMixed(files);
    Run run = run();
    if (!run.done()) {
      throw new IllegalStateException("The uncut run left work: " + run.report().tables());
    }
    checkRows();
    System.out.printf(
        Locale.ROOT, "Uncut, %d tables take %.1f s%n", filesAdded.size(), run.seconds());
    return run.seconds();
  }

  private void inThreeRuns(int files, long limit) throws Exception {
    fillMixed(files);
    List<Run> runs = new ArrayList<>();
    for (int number = 1; number <= 3; number++) {
      runs.add(cutRun(number, limit));
    }
    checkRows();
    double overrun = runs.stream().mapToDouble(Run::seconds).max().orElseThrow() / limit - 1;
    System.out.printf(
        Locale.ROOT,
        "Three runs finish the work: %s%nThe worst overrun is %+.1f%% (goal at most %.0f%%): %s%n",
        runs.get(2).done() ? "met" : "MISSED",
        100 * overrun,
        100 * MOST_OVERRUN,
        overrun <= MOST_OVERRUN ? "met" : "MISSED");
  }

  private void besideSmallTables(int files, int smallTables, int window, int mostRuns)
      throws Exception {
    add(LARGE, files, 1);
    System.out.printf(Locale.ROOT, "%s has %d files in one partition%n", LARGE, files);
    int runs = 0;
    boolean done = false;
    while (!done && runs < mostRuns) {
      // Together they bring a window's work, so they could use up every run.
      for (int i = 0; i < smallTables; i++) {
        add("db.small" + i, Math.max(2, files / 3 / smallTables), 1);
      }
      runs++;
      Report.TableRow large =
          cutRun(runs, window).report().tables().stream()
              .filter(row -> row.table().equals(LARGE))
              .findFirst()
              .orElseThrow();
      done = done(large);
      System.out.printf(
          Locale.ROOT,
          "  %s: %s, %d Avro files%n",
          LARGE,
          large.status().label(),
          large.after().avroFiles());
    }
    checkRows();
    System.out.printf(
        Locale.ROOT,
        "The large table is %s after %d runs: %s%n",
        done ? "done" : "not done",
        runs,
        done ? "met" : "MISSED");
  }

  /** A file that is alone in needing work is left as it is. */
  private static boolean done(Report.TableRow table) {
    return !table.workLeft() && table.after().files() > 0 && table.after().avroFiles() <= 1;
  }

  private void fillMixed(int files) throws IOException {
    for (Size size : MIXED) {
      for (int i = 0; i < size.tables(); i++) {
        add("db.t" + filesAdded.size(), (int) Math.max(2, Math.round(files * size.share())), DAYS);
      }
    }
  }

  private void add(String table, int files, int days) throws IOException {
    int used = Math.max(1, Math.min(days, files / 2));
    lake.link(table, IntStream.range(0, files).mapToObj(i -> fileOfDay.get(i % used)).toList());
    filesAdded.merge(table, (long) files, Long::sum);
  }

  private Run cutRun(int number, long limit) throws Exception {
    Run run = run("--maxDuration=" + limit + "s");
    System.out.printf(
        Locale.ROOT,
        "Run %d takes %.1f s of %d (%+.1f%%), replaces %d files, and leaves %d tables with work%n",
        number,
        run.seconds(),
        limit,
        100 * (run.seconds() / limit - 1),
        run.report().totals().filesRemoved(),
        run.report().tables().stream().filter(table -> !done(table)).count());
    return run;
  }

  private Run run(String... more) throws Exception {
    Path report = TableFolder.path(name).resolve("report.json");
    List<String> flags =
        new ArrayList<>(List.of("--catalog=" + lake.file(), "--table=*.*", "--report=" + report));
    flags.addAll(List.of(more));
    Programs.warmUp(TableFolder.path(name).resolve("model"), List.of());
    double seconds = Programs.screed(flags.toArray(String[]::new)).seconds();
    return new Run(seconds, ReportJson.read(Files.readAllBytes(report)));
  }

  /** Every file has the ids from 0 up to its number of rows. */
  private void checkRows() throws IOException {
    for (Map.Entry<String, Long> table : filesAdded.entrySet()) {
      LongSummaryStatistics ids = lake.ids(table.getKey());
      long expected = table.getValue() * rows;
      if (ids.getCount() != expected || 2 * ids.getSum() != expected * (rows - 1)) {
        throw new IllegalStateException(
            "%s should have %d rows, and has these ids: %s"
                .formatted(table.getKey(), expected, ids));
      }
    }
  }

  /** The rewritten tables take gigabytes. */
  @Override
  public void close() throws IOException {
    lake.close();
    Files.delete(TableFolder.emptyFolder(name));
  }
}
