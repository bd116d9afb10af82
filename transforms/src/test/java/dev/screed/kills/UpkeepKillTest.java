package dev.screed.kills;

import static org.assertj.core.api.Assertions.assertThat;

import dev.screed.contract.UpkeepFixture;
import dev.screed.directory.TestDirectory;
import dev.screed.iceberg.IcebergUpkeepFixture;
import dev.screed.paimon.PaimonUpkeepFixture;
import dev.screed.report.Report;
import dev.screed.table.DataFormat;
import dev.screed.testing.Folders;
import dev.screed.testing.Runs;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/**
 * Kills one maintaining process after another, each on what the last one left. Then a single run
 * must clear it all away. {@code -Dscreed.kills=50} is the soak.
 */
class UpkeepKillTest {
  private static final int KILLS = Integer.getInteger("screed.kills", 3);
  private static final int KILLED = 128 + 9;
  private static final List<String> PARTITIONS = List.of("a", "b");

  /** A folder, and about how many files come and go there in a whole run. */
  private record Clock(Path root, int changes) {}

  @TempDir Path folder;
  private final Map<UpkeepFixture, Map<String, List<String>>> expected = new HashMap<>();
  private final Map<String, Integer> moments = new TreeMap<>();
  private UpkeepFixture iceberg;
  private UpkeepFixture paimon;
  private TestDirectory directory;
  private Set<String> directoryRows = Set.of();

  @Test
  @Timeout(value = 3, unit = TimeUnit.HOURS)
  void oneRunAfterManyKillsLeavesOnlyLiveFiles() throws Exception {
    iceberg = IcebergUpkeepFixture.byPath(folder.resolve("iceberg").toString(), 2);
    paimon =
        PaimonUpkeepFixture.inWarehouse(
            folder.resolve("paimon").toString(), folder.resolve("catalog.properties"), 2);
    directory = new TestDirectory(folder.resolve("directory"));
    for (UpkeepFixture table : List.of(iceberg, paimon)) {
      table.makeHistory("a");
      expected.put(table, table.versions());
    }
    List<Clock> clocks =
        List.of(
            new Clock(folder.resolve("iceberg"), 30),
            new Clock(folder.resolve("paimon"), 50),
            new Clock(directory.root(), 8));
    for (int seed = Integer.getInteger("screed.seed", 0), kills = 0; kills < KILLS; seed++) {
      addWork();
      Clock clock = clocks.get(kills % clocks.size());
      SplittableRandom random = new SplittableRandom(seed);
      // The first kill comes at once, so that there is something to clear.
      kills += kill(clock, kills == 0 ? 1 : 1 + random.nextInt(clock.changes), random) ? 1 : 0;
      checkRows("seed " + seed);
    }
    List<Integer> left =
        List.of(iceberg.strayNames().size(), paimon.strayNames().size(), hidden().size());
    System.out.println("Kills: " + moments + ". Strays on Iceberg, Paimon, a directory: " + left);
    assertThat(left).anyMatch(strays -> strays > 0);

    Report report =
        Runs.run(
            UpkeepVictim.maintain(List.of(iceberg.ref(), directory.ref(), paimon.ref()))
                .withOrphanAge(Duration.ZERO)
                .withNoOtherWriters(true));

    assertThat(report.status().exitCode()).as("%s", report.tables()).isZero();
    checkRows("the last run");
    assertThat(directory.rows()).doesNotHaveDuplicates();
    assertThat(iceberg.strayNames()).isEmpty();
    assertThat(paimon.strayNames()).isEmpty();
    assertThat(hidden()).isEmpty();
  }

  /** The directory's files that no reader sees. */
  private Set<Path> hidden() throws IOException {
    Set<Path> files = new HashSet<>(Folders.contents(directory.root()).keySet());
    TestDirectory.visible(directory.root()).forEach(files::remove);
    return files;
  }

  private void addWork() throws Exception {
    for (UpkeepFixture table : List.of(iceberg, paimon)) {
      List<String> rows = new ArrayList<>(expected.get(table).get("main"));
      for (String partition : PARTITIONS) {
        rows.addAll(table.append(partition));
      }
      expected.put(table, table.versions());
      assertThat(expected.get(table).get("main")).isEqualTo(rows.stream().sorted().toList());
    }
    for (String partition : PARTITIONS) {
      directory.append(partition, DataFormat.AVRO, 5);
    }
    Set<String> rows = new TreeSet<>(directory.rows());
    assertThat(rows).hasSize(directoryRows.size() + 5 * PARTITIONS.size());
    directoryRows = rows;
  }

  private void checkRows(String what) throws Exception {
    for (UpkeepFixture table : List.of(iceberg, paimon)) {
      table.assertIntact(expected.get(table), what + " on " + table.location());
    }
    // Inside a swap, a directory has some rows twice.
    assertThat(new TreeSet<>(directory.rows())).as(what).isEqualTo(directoryRows);
  }

  /** Waits for so many files to come or go. Returns false if the run ended before that. */
  private boolean kill(Clock clock, int changes, SplittableRandom random) throws Exception {
    Set<Path> before = Folders.contents(clock.root).keySet();
    Set<Path> come = new HashSet<>();
    Set<Path> gone = new HashSet<>();
    Path output = folder.resolve("output.txt");
    Process victim = start(output);
    try {
      while (come.size() + gone.size() < changes
          && !victim.waitFor(come.isEmpty() ? 20 : 2, TimeUnit.MILLISECONDS)) {
        try {
          Set<Path> now = Folders.contents(clock.root).keySet();
          now.stream().filter(file -> !before.contains(file)).forEach(come::add);
          before.stream().filter(file -> !now.contains(file)).forEach(gone::add);
        } catch (UncheckedIOException e) {
          // A file went while the folder was being listed.
          assertThat(e).hasCauseInstanceOf(NoSuchFileException.class);
        }
      }
      TimeUnit.MICROSECONDS.sleep((long) Math.pow(10_000, random.nextDouble()));
    } finally {
      victim.destroyForcibly().waitFor();
    }
    assertThat(victim.exitValue()).as(Files.readString(output)).isIn(0, KILLED);
    boolean killed = victim.exitValue() == KILLED;
    String moment = gone.isEmpty() ? " before its first deletion" : " after its first deletion";
    moments.merge(killed ? clock.root.getFileName() + moment : "too late", 1, Integer::sum);
    return killed;
  }

  private Process start(Path output) throws IOException {
    return Victim.process(
            UpkeepVictim.class,
            folder,
            List.of(
                iceberg.location(),
                directory.root().toString(),
                folder.resolve("catalog.properties").toString(),
                paimon.ref().name()))
        .redirectOutput(output.toFile())
        .start();
  }
}
