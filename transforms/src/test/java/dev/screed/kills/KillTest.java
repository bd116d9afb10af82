package dev.screed.kills;

import static org.assertj.core.api.Assertions.assertThat;

import dev.screed.contract.TableFixture;
import dev.screed.directory.TestDirectory;
import dev.screed.engine.InlineRun;
import dev.screed.iceberg.IcebergTables;
import dev.screed.paimon.PaimonTables;
import dev.screed.report.Status;
import dev.screed.table.DataFormat;
import dev.screed.table.TableRef;
import dev.screed.testing.SavedFolder;
import java.io.UncheckedIOException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/**
 * Kills a real process at a seeded moment, and runs again. Starting one takes most of the time, so
 * it compacts a table of each kind. {@code -Dscreed.kills=200} is the soak.
 */
class KillTest {
  private static final int KILLS = Integer.getInteger("screed.kills", 3);

  @TempDir Path folder;

  private record Target(
      Path root, Callable<TableFixture> reopen, List<String> rows, SavedFolder saved) {
    static Target of(Path root, Callable<TableFixture> reopen, TableFixture table)
        throws Exception {
      for (String partition : List.of("a", "b", "c", "d")) {
        table.append(partition, DataFormat.PARQUET, 20);
        table.append(partition, DataFormat.AVRO, 20);
      }
      return new Target(root, reopen, table.rows(), new SavedFolder(root));
    }

    boolean isDirectory() {
      return root.endsWith("directory");
    }
  }

  @Test
  @Timeout(value = 3, unit = TimeUnit.HOURS)
  void tableReadsTheSameAfterAKillAndARerunCompletes() throws Exception {
    Path iceberg = folder.resolve("iceberg");
    Path paimon = folder.resolve("paimon");
    Path directory = folder.resolve("directory");
    List<Target> targets =
        List.of(
            Target.of(iceberg, () -> IcebergTables.at(iceberg), IcebergTables.create(iceberg)),
            Target.of(paimon, () -> PaimonTables.at(paimon), PaimonTables.keyedWithVectors(paimon)),
            Target.of(directory, () -> new TestDirectory(directory), new TestDirectory(directory)));
    Map<String, Integer> moments = new TreeMap<>();
    for (int seed = Integer.getInteger("screed.seed", 0), left = KILLS; left > 0; left--, seed++) {
      kill(targets, targets.get(seed % targets.size()), new SplittableRandom(seed));
      for (Target target : targets) {
        moments.merge(target.root.getFileName() + " " + check(target, seed), 1, Integer::sum);
        target.saved.restore();
      }
    }
    System.out.println("Kills, by what they interrupted: " + moments);
    assertThat(moments.keySet()).anyMatch(moment -> moment.contains("at work"));
  }

  /** The clock of the seeded wait is the watched table's own files, so any machine hits its run. */
  private static void kill(List<Target> targets, Target watched, SplittableRandom random)
      throws Exception {
    List<String> args = new ArrayList<>(List.of(random.nextInt(4) == 0 ? "3" : "1"));
    targets.forEach(target -> args.add(target.root.toString()));
    Process victim =
        Victim.process(Victim.class, watched.root.getParent(), args)
            .redirectOutput(ProcessBuilder.Redirect.DISCARD)
            .start();
    try {
      int files = 1 + random.nextInt(10);
      Set<Path> seen = new HashSet<>();
      while (seen.size() < files
          && !victim.waitFor(seen.isEmpty() ? 40 : 5, TimeUnit.MILLISECONDS)) {
        try {
          seen.addAll(watched.saved.added());
        } catch (UncheckedIOException e) {
          // A file went while the folder was being listed.
          assertThat(e).hasCauseInstanceOf(NoSuchFileException.class);
        }
      }
      TimeUnit.MICROSECONDS.sleep((long) Math.pow(200_000, random.nextDouble()));
    } finally {
      victim.destroyForcibly().waitFor();
    }
  }

  private static String check(Target target, int seed) throws Exception {
    String what = target.root.getFileName() + ", seed " + seed;
    boolean begun = !target.saved.added().isEmpty();
    List<String> killed = target.reopen.call().rows();
    if (target.isDirectory()) {
      assertThat(new TreeSet<>(killed)).as(what).isEqualTo(new TreeSet<>(target.rows));
    } else {
      assertThat(killed).as(what).isEqualTo(target.rows);
    }

    InlineRun.Ending rerun =
        InlineRun.of(Victim.compact(List.of(TableRef.path(target.root.toString()))));

    assertThat(rerun.status())
        .as("%s: %s", what, rerun)
        .isIn(Status.COMPACTED, Status.NOTHING_TO_DO);
    assertThat(target.reopen.call().rows()).as(what).isEqualTo(target.rows);
    assertThat(target.reopen.call().liveFiles()).as(what).hasSize(4);
    if (killed.size() > target.rows.size()) {
      return "at work, inside a swap";
    } else if (!begun) {
      return "before its first file";
    }
    return rerun.outcomes().isEmpty()
        ? "after its last commit"
        : rerun.outcomes().size() == 4
            ? "at work, before its first commit"
            : "at work, between commits";
  }
}
