package dev.screed.benchmarks;

import dev.screed.benchmarks.harness.Contender;
import dev.screed.benchmarks.harness.Course;
import dev.screed.benchmarks.harness.LiveFiles;
import dev.screed.benchmarks.harness.Measurement;
import dev.screed.benchmarks.harness.Programs;
import dev.screed.benchmarks.tables.TableFolder;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * DuckDB and Spark query the outputs that {@link Race} has left of some tables, Screed's and the
 * peer's in turn. Neither reads these tables' ORC as plain files, so Arrow reads it for DuckDB.
 */
public final class Scans {
  private static final int ROUNDS = 5;

  /** One reads every column, and the other two of them for a few rows. */
  private static final Map<String, String> QUERIES =
      new TreeMap<>(
          Map.of(
              "all columns",
              "SELECT sum(id % 7), sum(user_id), max(day), count(time), sum(length(type)),"
                  + " sum(length(country)), sum(length(url)), sum(length(session)), sum(price),"
                  + " sum(quantity), sum(score), count_if(mobile) FROM FILES",
              "a filter",
              "SELECT country, count(*), max(url) FROM FILES WHERE type = 'share' AND quantity > 10"
                  + " GROUP BY country"));

  private record Scan(String query, Path folder) {}

  private Scans() {}

  public static void main(String[] args) throws Exception {
    for (Course course : Course.ALL) {
      if (List.of(args).contains(course.name())) {
        List<Path> outputs =
            Stream.of(course.peers().get(0), Contender.SCREED)
                .map(contender -> TableFolder.path(Race.outputsOf(course.name(), contender)))
                .toList();
        List<Scan> scans = scansOf(outputs);
        if (LiveFiles.in(outputs.get(0)).all().get(0).toString().endsWith(".orc")) {
          print(course, "Arrow", byArrow(scans));
        } else {
          print(course, "DuckDB", byDuckDb(statements(scans, "'%s/*.parquet'")));
          print(
              course,
              "Spark",
              Programs.spark(statements(scans, "parquet.`%s`").toArray(String[]::new))
                  .statementSeconds());
        }
      }
    }
  }

  /**
   * Round after round, each query on the peer's files and then on Screed's. The first round warms
   * up.
   */
  private static List<Scan> scansOf(List<Path> outputs) {
    return IntStream.rangeClosed(0, ROUNDS)
        .boxed()
        .flatMap(round -> QUERIES.values().stream())
        .flatMap(query -> outputs.stream().map(folder -> new Scan(query, folder)))
        .toList();
  }

  private static List<String> statements(List<Scan> scans, String files) {
    return scans.stream()
        .map(scan -> scan.query().replace("FILES", files.formatted(scan.folder())))
        .toList();
  }

  private static List<Double> byArrow(List<Scan> scans) throws Exception {
    List<Double> seconds = new ArrayList<>();
    for (Scan scan : scans) {
      List<Path> files = LiveFiles.in(scan.folder()).all();
      seconds.addAll(
          Programs.duckDbOnOrc(scan.query().replace("FILES", "orc"), files).statementSeconds());
    }
    return seconds;
  }

  private static List<Double> byDuckDb(List<String> statements) throws Exception {
    return Programs.duckDb(
            "SET enable_external_file_cache = false;\n.timer on\n"
                + String.join(";\n", statements)
                + ";\n")
        .lines()
        .stream()
        .filter(line -> line.startsWith("Run Time"))
        .map(line -> Double.parseDouble(line.replaceAll(".*real (\\S+).*", "$1")))
        .toList();
  }

  private static void print(Course course, String engine, List<Double> seconds) {
    int first = 0;
    for (String query : QUERIES.keySet()) {
      double peer = median(seconds, first++);
      double screed = median(seconds, first++);
      System.out.printf(
          Locale.ROOT,
          "%-14s %-7s %-12s the peer's files %.2f s, Screed's %.2f s (%.2f)%n",
          course.name(),
          engine,
          query,
          peer,
          screed,
          screed / peer);
    }
  }

  private static double median(List<Double> seconds, int first) {
    return Measurement.median(
        IntStream.rangeClosed(1, ROUNDS)
            .mapToDouble(round -> seconds.get(first + round * 2 * QUERIES.size()))
            .toArray());
  }
}
