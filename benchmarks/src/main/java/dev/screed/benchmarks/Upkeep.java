package dev.screed.benchmarks;

import dev.screed.benchmarks.harness.Measurement;
import dev.screed.benchmarks.harness.Programs;
import dev.screed.benchmarks.harness.Upkeeper;
import dev.screed.benchmarks.tables.IcebergEvents;
import dev.screed.benchmarks.tables.NeededFiles;
import dev.screed.benchmarks.tables.OriginalTable;
import dev.screed.benchmarks.tables.StreamedTable;
import dev.screed.benchmarks.tables.TableFolder;
import dev.screed.table.TableRef;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.ToDoubleFunction;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;

/**
 * Upkeep without compaction on a {@link StreamedTable}, as whole processes. {@code race} sets
 * Screed against Spark's procedures, and {@code scale} gives it ten times the files in a small
 * heap. {@code --rounds=N} defaults to three. {@code --make} only leaves fresh copies of the
 * tables.
 */
public final class Upkeep {
  private static final List<String> PARTS = List.of("race", "scale");
  private static final int FILES = 200_000;
  private static final String SMALL_HEAP = "1g";
  private static final double LEAST_SPEED = 5;
  private static final double MOST_GROWTH = 12;

  private interface Program {
    Programs.Ended maintain(List<TableRef> tables) throws IOException, InterruptedException;
  }

  /** Stands for a set of data files, since millions of paths would not fit in the heap twice. */
  private record DataDigest(long files, long hashes) {
    static DataDigest of(Set<String> paths) {
      List<String> data = paths.stream().filter(path -> path.startsWith("data/")).toList();
      return new DataDigest(data.size(), data.stream().mapToLong(String::hashCode).sum());
    }
  }

  /** What upkeep must leave: the snapshots within the retention, and their data files. */
  private record Remains(List<Long> snapshots, DataDigest retained, DataDigest current) {}

  private final OriginalTable original;
  private final Remains expected;
  private final long lastSequenceNumber;

  private Upkeep(int files) throws Exception {
    this.original = StreamedTable.of(files);
    TableRef copy = original.freshCopy();
    Instant cutoff = StreamedTable.pinRetention(copy);
    Table table = IcebergEvents.load(copy);
    List<Snapshot> retained =
        snapshots(table).filter(one -> one.timestampMillis() > cutoff.toEpochMilli()).toList();
    this.lastSequenceNumber = table.currentSnapshot().sequenceNumber();
    this.expected = remains(table, retained, DataDigest.of(NeededFiles.of(table, retained)));
  }

  public static void main(String[] args) throws Exception {
    List<String> named = Stream.of(args).filter(arg -> !arg.startsWith("--")).toList();
    if (!PARTS.containsAll(named)) {
      throw new IllegalArgumentException("The parts are " + PARTS);
    }
    List<String> parts = named.isEmpty() ? PARTS : named;
    if (TableFolder.onlyMake(args)) {
      for (int files : parts.contains("scale") ? List.of(FILES, 10 * FILES) : List.of(FILES)) {
        TableRef copy = StreamedTable.of(files).freshCopy();
        StreamedTable.pinRetention(copy);
        System.out.println(copy.name());
      }
      return;
    }
    int rounds = Race.count(args, "--rounds=", 3);
    Upkeep usual = new Upkeep(FILES);
    if (parts.contains("race")) {
      race(usual, rounds);
    }
    if (parts.contains("scale")) {
      scale(usual, new Upkeep(10 * FILES), rounds);
    }
  }

  private static void race(Upkeep table, int rounds) throws Exception {
    Programs.fetchSpark();
    List<Programs.Ended> spark = new ArrayList<>();
    List<Programs.Ended> screed = new ArrayList<>();
    for (int round = 0; round < rounds; round++) {
      spark.add(table.run(Upkeeper.SPARK.label(), Upkeeper.SPARK::maintain, List.of("spark")));
      screed.add(table.run(Upkeeper.SCREED.label(), Upkeeper.SCREED::maintain, List.of()));
    }
    double speed = print(Upkeeper.SPARK.label(), spark) / print(Upkeeper.SCREED.label(), screed);
    System.out.printf(
        Locale.ROOT,
        "Spark's manifests took %.1f s, its expiry %.1f s and its orphans %.1f s%n"
            + "Screed is %.2f times as fast (goal %.0f): %s%n",
        median(spark, run -> run.statementSeconds().get(1)),
        median(spark, run -> run.statementSeconds().get(2)),
        median(spark, run -> run.statementSeconds().get(3)),
        speed,
        LEAST_SPEED,
        speed >= LEAST_SPEED ? "met" : "MISSED");
  }

  private static void scale(Upkeep usual, Upkeep tenTimes, int rounds) throws Exception {
    Program screed = tables -> Programs.screedInHeap(SMALL_HEAP, Upkeeper.flags(tables));
    List<Programs.Ended> small = new ArrayList<>();
    List<Programs.Ended> large = new ArrayList<>();
    for (int round = 0; round < rounds; round++) {
      small.add(usual.run(Upkeeper.SCREED.label(), screed, List.of()));
      large.add(tenTimes.run(Upkeeper.SCREED.label(), screed, List.of()));
    }
    double seconds = print(usual.original.name(), small);
    double growth = print(tenTimes.original.name(), large) / seconds;
    System.out.printf(
        Locale.ROOT,
        "In a heap of %s, ten times the files take %.2f times as long (goal %.0f at most): %s%n",
        SMALL_HEAP,
        growth,
        MOST_GROWTH,
        growth <= MOST_GROWTH ? "met" : "MISSED");
  }

  private Programs.Ended run(String who, Program program, List<String> peers) throws Exception {
    TableRef copy = original.freshCopy();
    Programs.warmUp(Path.of(copy.name(), "metadata"), peers);
    StreamedTable.pinRetention(copy);
    int manifests = manifests(copy);
    Programs.Ended process = program.maintain(List.of(copy));
    System.err.printf(
        Locale.ROOT,
        "%s, %s: %.1f s, and %d manifests became %d%n",
        original.name(),
        who,
        process.seconds(),
        manifests,
        manifests(copy));
    check(who, copy);
    return process;
  }

  /** The folder must hold just what the table needs, and that must be the same for everyone. */
  private void check(String who, TableRef copy) throws IOException {
    Table table = IcebergEvents.load(copy);
    Set<String> missing = NeededFiles.of(table);
    DataDigest retained = DataDigest.of(missing);
    List<String> needless = new ArrayList<>();
    Upkeeper.forEachFile(
        copy,
        file -> {
          if (!missing.remove(file)) {
            needless.add(file);
          }
        });
    if (!missing.isEmpty() || !needless.isEmpty()) {
      throw new IllegalStateException(
          "%s lost %d files that %s needs %s, and left %d that it does not need %s"
              .formatted(
                  who,
                  missing.size(),
                  copy.name(),
                  missing.stream().limit(3).toList(),
                  needless.size(),
                  needless.stream().limit(3).toList()));
    }
    List<Snapshot> old =
        snapshots(table).filter(one -> one.sequenceNumber() <= lastSequenceNumber).toList();
    Remains left = remains(table, old, retained);
    if (!left.equals(expected)) {
      throw new IllegalStateException("%s left %s, and not %s".formatted(who, left, expected));
    }
  }

  private static Remains remains(Table table, List<Snapshot> snapshots, DataDigest retained)
      throws IOException {
    return new Remains(
        snapshots.stream().map(Snapshot::sequenceNumber).sorted().toList(),
        retained,
        DataDigest.of(NeededFiles.of(table, List.of(table.currentSnapshot()))));
  }

  private static int manifests(TableRef copy) {
    Table table = IcebergEvents.load(copy);
    return table.currentSnapshot().allManifests(table.io()).size();
  }

  private static Stream<Snapshot> snapshots(Table table) {
    return StreamSupport.stream(table.snapshots().spliterator(), false);
  }

  /** Prints the medians, and returns that of the wall time. */
  private static double print(String name, List<Programs.Ended> runs) {
    double seconds = median(runs, Programs.Ended::seconds);
    System.out.printf(
        Locale.ROOT,
        "%-24s %6.1f s wall %6.1f s CPU %5d MB peak%n",
        name,
        seconds,
        median(runs, Programs.Ended::cpuSeconds),
        (long) median(runs, Programs.Ended::peakBytes) >> 20);
    return seconds;
  }

  private static double median(List<Programs.Ended> runs, ToDoubleFunction<Programs.Ended> figure) {
    return Measurement.median(runs.stream().mapToDouble(figure).toArray());
  }
}
