package dev.screed.iceberg.deletes;

import dev.screed.engine.InlineRun;
import dev.screed.report.Report;
import dev.screed.table.DataFormat;
import dev.screed.table.Mode;
import dev.screed.testing.SteppedDisk;
import dev.screed.transforms.Compact;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.apache.commons.io.function.Uncheck;
import org.apache.iceberg.TableProperties;

/**
 * Runs of Screed on one drawn table, with other writers' commits between any two of its operations
 * on the store.
 */
final class StreamingScenario implements SteppedDisk.Watcher {
  private static final long TARGET = 24_000;

  final StreamedRows rows;
  final List<Report.GroupRow> pieces = new ArrayList<>();
  private final Random random;
  private final Thread screed = Thread.currentThread();
  private final boolean sorted;
  private final boolean onlyParquet;

  /** Of an operation being preceded by a commit. */
  private double chance;

  private int commitsLeft;
  private boolean acting;

  /**
   * With {@code forEngines}, the table has only Parquet and plain paths, and commits meet only
   * between Screed's steps.
   */
  StreamingScenario(Path folder, long seed, boolean forEngines) throws IOException {
    this.random = new Random(new SplittableRandom(seed).nextLong());
    this.onlyParquet = forEngines || random.nextBoolean();
    this.sorted = seed % 3 == 0;
    String location =
        (forEngines ? folder.toString() : SteppedDisk.watch(folder, this)) + "/t" + seed;
    this.rows =
        new StreamedRows(
            location,
            random,
            Map.of(
                "format-version",
                seed % 2 == 0 ? "2" : "3",
                TableProperties.COMMIT_MIN_RETRY_WAIT_MS,
                "1",
                TableProperties.COMMIT_MAX_RETRY_WAIT_MS,
                "2",
                "self-optimizing.minor.trigger.file-count",
                "4"),
            onlyParquet);
    for (int file = 0; file < 4; file++) {
      rows.append(file == 0 ? 2500 : 200 + random.nextInt(900));
    }
  }

  void play(int runs) throws IOException {
    for (int run = 0; run < runs; run++) {
      for (int commit = 2 + random.nextInt(6); commit > 0; commit--) {
        act();
      }
      rows.check();
      chance = random.nextDouble(0.005, 0.06);
      commitsLeft = 8;
      InlineRun.Rows done =
          InlineRun.onShards(
              compact(
                  List.of(Mode.MINOR, Mode.MINOR, Mode.MAJOR, Mode.FULL).get(random.nextInt(4))),
              1 + random.nextInt(4),
              written ->
                  IntStream.range(0, random.nextInt(3)).forEach(commit -> Uncheck.run(this::act)));
      commitsLeft = 0;
      pieces.addAll(done.pieces());
      rows.check();
    }
  }

  /** A run with no one beside it. */
  InlineRun.Rows runAlone() throws IOException {
    InlineRun.Rows done = InlineRun.onShards(compact(Mode.MINOR).withVerify(true), 2);
    rows.check();
    return done;
  }

  private Compact compact(Mode mode) {
    // The stepped disk has no atomic rename.
    Compact compact =
        Compact.tables(rows.table.ref())
            .withNoOtherWriters(true)
            .withMode(mode)
            .withTargetFileSize(TARGET)
            .withFastPaths(random.nextInt(4) > 0)
            .withOutputFormat(
                onlyParquet || random.nextInt(3) > 0 ? DataFormat.PARQUET : DataFormat.ORC);
    return sorted ? compact.withSortBy(List.of("data")) : compact;
  }

  /** Iceberg's pools are shared, so only Screed's own thread is held up. */
  @Override
  public void before(String operation) throws IOException {
    if (Thread.currentThread().equals(screed)
        && !acting
        && commitsLeft > 0
        && random.nextDouble() < chance
        && !holdsCommitLock()) {
      commitsLeft--;
      act();
    }
  }

  /** Writers in one JVM share it. */
  private static boolean holdsCommitLock() {
    return StackWalker.getInstance()
        .walk(frames -> frames.anyMatch(frame -> frame.getMethodName().equals("renameToFinal")));
  }

  private void act() throws IOException {
    acting = true;
    switch (random.nextInt(14)) {
      case 0, 1 -> rows.append(1 + random.nextInt(30));
      case 2, 3, 4, 5 -> rows.upsert();
      case 6 -> rows.deleteKeysEverywhere();
      case 7, 8, 9, 10 -> rows.deletePositions();
      case 11, 12 -> {
        rows.rewriteAsRival();
        rows.check();
      }
      default -> rows.expire();
    }
    acting = false;
  }
}
