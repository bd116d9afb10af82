package dev.screed.benchmarks;

import static java.util.Objects.requireNonNull;

import dev.screed.benchmarks.harness.Checkpoint;
import dev.screed.benchmarks.harness.Contender;
import dev.screed.benchmarks.harness.Course;
import dev.screed.benchmarks.harness.Finish;
import dev.screed.benchmarks.harness.LiveFiles;
import dev.screed.benchmarks.harness.Measurement;
import dev.screed.benchmarks.harness.Programs;
import dev.screed.benchmarks.harness.RaceChart;
import dev.screed.benchmarks.tables.TableFolder;
import dev.screed.table.TableRef;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.UUID;
import java.util.function.ToDoubleFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Screed and its peers compact the same tables in turn, each as a whole process. Arguments choose
 * among the {@link Course}s. {@code --rounds=N} and {@code --flinkRounds=N} default to three.
 */
public final class Race {
  /** Screed's output may be so many times as large as a peer's. */
  private static final double MOST_BYTES = 1.05;

  private final Map<Contender, List<Finish>> runs = new EnumMap<>(Contender.class);
  private final Course course;
  private final TableRef table;
  private @Nullable String expected;

  private Race(Course course, TableRef table) throws Exception {
    this.course = course;
    this.table = table;
    LiveFiles before = LiveFiles.of(table);
    // DuckDB cannot read the other tables. There the peer, which reads with the format's own
    // reader and goes first, says what the rows are.
    this.expected = before.plain() ? before.digest() : null;
  }

  public static void main(String[] args) throws Exception {
    List<String> names = Stream.of(args).filter(arg -> !arg.startsWith("--")).toList();
    List<Course> courses =
        Course.ALL.stream()
            .filter(course -> names.isEmpty() || names.contains(course.name()))
            .map(course -> Programs.BASELINE.isPresent() ? course.againstBaseline() : course)
            .toList();
    if (courses.size() < names.size()) {
      throw new IllegalArgumentException(
          "The tables are " + Course.ALL.stream().map(Course::name).toList());
    }
    Programs.fetchPeers();
    int rounds = count(args, "--rounds=", 3);
    RaceChart chart = new RaceChart();
    for (Course course : courses) {
      TableRef table = course.table().call();
      if (!TableFolder.onlyMake(args)) {
        Map<Contender, Finish> results =
            new Race(course, table).run(rounds, count(args, "--flinkRounds=", rounds));
        print(course, results);
        chart.add(course, results);
        Files.writeString(TableFolder.path("race.svg"), chart.svg());
      }
    }
  }

  /** Where a contender's last outputs are kept, for {@link Scans}. */
  static String outputsOf(String course, Contender contender) {
    return "race-outputs/" + course + "/" + contender.name();
  }

  private Map<Contender, Finish> run(int rounds, int flinkRounds) throws Exception {
    for (int round = 0; round < rounds; round++) {
      for (Contender peer : course.peers()) {
        run(peer);
      }
      run(Contender.SCREED);
      if (round < flinkRounds) {
        run(Contender.SCREED_ON_FLINK);
      }
    }
    Map<Contender, Finish> medians = new EnumMap<>(Contender.class);
    runs.forEach(
        (contender, results) ->
            medians.put(
                contender,
                new Finish(
                    median(results, Finish::seconds),
                    median(results, Finish::cpuSeconds),
                    (long) median(results, Finish::peakBytes),
                    (long) median(results, Finish::outputBytes),
                    (int) median(results, Finish::files))));
    return medians;
  }

  private void run(Contender contender) throws Exception {
    try (Checkpoint unused = new Checkpoint(table)) {
      Programs.warmUp(table);
      Contender.Run run = contender.compact(table);
      String digest = run.digest();
      expected = expected == null ? digest : expected;
      if (!digest.equals(expected) || !digest.startsWith(course.rows() + "|")) {
        throw new IllegalStateException(
            "%s changed the rows of %s: %s, and not %d rows as in %s"
                .formatted(contender.label(), course.name(), digest, course.rows(), expected));
      }
      Path kept = TableFolder.emptyFolder(outputsOf(course.name(), contender));
      for (Path file : run.outputs().all()) {
        Files.createLink(kept.resolve(UUID.randomUUID() + "-" + file.getFileName()), file);
      }
      Programs.Ended used = run.process();
      System.err.printf(
          Locale.ROOT, "%s, %s: %.1f s%n", course.name(), contender.label(), used.seconds());
      runs.computeIfAbsent(contender, key -> new ArrayList<>())
          .add(
              new Finish(
                  used.seconds(),
                  used.cpuSeconds(),
                  used.peakBytes(),
                  run.bytes(),
                  run.outputs().all().size()));
    }
  }

  private static void print(Course course, Map<Contender, Finish> results) {
    Finish screed = requireNonNull(results.get(Contender.SCREED));
    results.forEach(
        (contender, result) -> {
          Double goal = course.goals().get(contender);
          System.out.printf(
              Locale.ROOT,
              "%-16s %-16s %6.1f s wall %6.1f s CPU %5d MB peak %7.1f MB in %3d files%s%n",
              course.name(),
              contender.label(),
              result.seconds(),
              result.cpuSeconds(),
              result.peakBytes() >> 20,
              result.outputBytes() / (double) (1 << 20),
              result.files(),
              goal == null ? "" : comparison(screed, contender, result, goal));
        });
  }

  private static String comparison(Finish screed, Contender peer, Finish other, double goal) {
    double speed = other.seconds() / screed.seconds();
    double memory = (double) screed.peakBytes() / other.peakBytes();
    double bytes = (double) screed.outputBytes() / other.outputBytes();
    List<String> missed = new ArrayList<>();
    if (speed < goal) {
      missed.add("speed");
    }
    // Less memory is a goal only against the compactors that Screed replaces.
    if (memory >= 1 && (peer == Contender.SPARK || peer == Contender.PAIMON)) {
      missed.add("memory");
    }
    if (bytes > MOST_BYTES) {
      missed.add("bytes");
    }
    return String.format(
        Locale.ROOT,
        "; Screed is %.2f times as fast (goal %.2f), with %.2f of the memory and %.3f of the bytes:"
            + " %s",
        speed,
        goal,
        memory,
        bytes,
        missed.isEmpty() ? "met" : "MISSED " + String.join(", ", missed));
  }

  private static double median(List<Finish> results, ToDoubleFunction<Finish> figure) {
    return Measurement.median(results.stream().mapToDouble(figure).toArray());
  }

  static int count(String[] args, String flag, int otherwise) {
    return Stream.of(args)
        .filter(arg -> arg.startsWith(flag))
        .map(arg -> Integer.parseInt(arg.substring(flag.length())))
        .findFirst()
        .orElse(otherwise);
  }
}
