package dev.screed.kills;

import static org.assertj.core.api.Assertions.assertThat;

import dev.screed.contract.TableFixture;
import dev.screed.directory.TestDirectory;
import dev.screed.engine.InlineRun;
import dev.screed.iceberg.IcebergTables;
import dev.screed.paimon.PaimonTable;
import dev.screed.paimon.PaimonTables;
import dev.screed.paimon.PostponedWriter;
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
import java.util.stream.LongStream;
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
      kill(
          List.of(iceberg, paimon, directory),
          targets.get(seed % targets.size()).saved,
          new SplittableRandom(seed));
      for (Target target : targets) {
        moments.merge(target.root.getFileName() + " " + check(target, seed), 1, Integer::sum);
        target.saved.restore();
      }
    }
    System.out.println("Kills, by what they interrupted: " + moments);
    assertThat(moments.keySet()).anyMatch(moment -> moment.contains("at work"));
  }

  /** A sum shows a routed row that is lost or doubled, and the last note one out of order. */
  @Test
  @Timeout(value = 3, unit = TimeUnit.HOURS)
  void postponedRowsArriveOnceAndClusteredRowsStay() throws Exception {
    PaimonTable routed =
        PaimonTable.create(
            folder.resolve("routed"),
            PaimonTable.Kind.FIXED_KEY,
            "bucket=-2",
            "postpone.default-bucket-num=3",
            "merge-engine=aggregation",
            "fields.amount.aggregate-function=sum");
    PaimonTable clustered =
        PaimonTable.create(
            folder.resolve("clustered"),
            PaimonTable.Kind.UNAWARE,
            "clustering.incremental=true",
            "clustering.columns=amount");
    PostponedWriter writer = new PostponedWriter(routed, 0);
    for (int commit = 1; commit <= 3; commit++) {
      for (String partition : List.of("a", "b", "c")) {
        String note = "n" + commit;
        writer.commit(
            LongStream.range(0, 20)
                .mapToObj(id -> PaimonTable.row(partition, id, 1L, note))
                .toList());
        clustered.append(partition, 20);
      }
    }
    List<String> rows = clustered.rows();
    List<Path> tables = List.of(routed.folder(), clustered.folder());
    List<SavedFolder> saved =
        List.of(new SavedFolder(routed.folder()), new SavedFolder(clustered.folder()));

    for (int seed = 0; seed < (KILLS + 1) / 2; seed++) {
      kill(tables, saved.get(seed % 2), new SplittableRandom(seed));

      assertThat(clustered.rows()).as("seed %d", seed).isEqualTo(rows);
      assertThat(routed.rows().size()).as("seed %d", seed).isIn(0, 20, 40, 60);
      assertThat(routed.rows()).as("seed %d", seed).allMatch(row -> row.endsWith("3, n3]"));
      routed.screed();
      clustered.screed();
      assertThat(clustered.rows()).as("seed %d", seed).isEqualTo(rows);
      assertThat(routed.rows())
          .as("seed %d", seed)
          .hasSize(60)
          .allMatch(row -> row.endsWith("3, n3]"));
      for (SavedFolder table : saved) {
        table.restore();
      }
    }
  }

  /** The clock of the seeded wait is the watched table's own files, so any machine hits its run. */
  private void kill(List<Path> tables, SavedFolder watched, SplittableRandom random)
      throws Exception {
    List<String> args = new ArrayList<>(List.of(random.nextInt(4) == 0 ? "3" : "1"));
    tables.forEach(table -> args.add(table.toString()));
    Process victim =
        Victim.process(Victim.class, folder, args)
            .redirectOutput(ProcessBuilder.Redirect.DISCARD)
            .start();
    try {
      int files = 1 + random.nextInt(10);
      Set<Path> seen = new HashSet<>();
      while (seen.size() < files
          && !victim.waitFor(seen.isEmpty() ? 40 : 5, TimeUnit.MILLISECONDS)) {
        try {
          seen.addAll(watched.added());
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
