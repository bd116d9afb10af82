package dev.screed.contract;

import static org.assertj.core.api.Assertions.assertThat;

import dev.screed.directory.TestDirectory;
import dev.screed.engine.InlineRun;
import dev.screed.report.Report;
import dev.screed.report.Status;
import dev.screed.report.UpkeepOutcome;
import dev.screed.spi.UpkeepTask.Job;
import dev.screed.testing.SavedFolder;
import dev.screed.testing.SteppedDisk;
import dev.screed.transforms.Compact;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.net.SocketTimeoutException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Whatever one answer of the store is, the upkeep deletes nothing that the table needs. */
public abstract class UpkeepFaultContract {
  /** {@code mvn verify} spreads a few faults over the run, and the soak tries every operation. */
  private static final boolean EVERY_ONE = Boolean.getBoolean("screed.soak");

  private static final int SAMPLES = 3;

  /** Fewer would mean that the store is bypassed. */
  private static final int FEWEST_OPERATIONS = 5;

  /** A way to go wrong, and the operations that it can hit. */
  protected enum Fault {
    LASTING("(before|after) .*", operation -> new IOException("Input/output error")),
    PASSING("(before|after) .*", operation -> new SocketTimeoutException("Read timed out")),
    NOT_FOUND("before (open|stat|list) .*", FileNotFoundException::new),
    FAILED_LISTING("before list .*", operation -> new IOException("Input/output error")),
    SHORT_LISTING("entry .*", IOException::new);

    private final String operations;
    private final Function<String, IOException> error;

    Fault(String operations, Function<String, IOException> error) {
      this.operations = operations;
      this.error = error;
    }
  }

  @TempDir protected Path folder;
  private final Trap trap = new Trap();

  /** An empty table at the watched location of {@code folder}, which keeps two snapshots. */
  protected abstract UpkeepFixture create(String location) throws Exception;

  @ParameterizedTest
  @EnumSource
  @Timeout(2 * 3600)
  protected void nothingNeededIsDeletedAndARerunLeavesOnlyLiveFiles(Fault fault) throws Exception {
    UpkeepFixture table = create(SteppedDisk.watch(folder, trap));
    table.makeHistory("a");
    table.abandonWrite("a");
    // Now no file is safe by its age.
    TestDirectory.age(folder);
    SavedFolder saved = new SavedFolder(folder);
    Map<String, List<String>> before = table.versions();

    trap.set(fault, 0);
    Report.TableRow unharmed = maintain(table);
    int operations = trap.disarm();
    assertThat(unharmed.status()).as("%s", unharmed).isEqualTo(Status.COMPACTED);
    assertThat(unharmed.upkeep())
        .filteredOn(task -> task.outcome() == UpkeepOutcome.DONE)
        .extracting(Report.UpkeepRow::task)
        .contains(
            Job.REWRITE_MANIFESTS.label(),
            Job.EXPIRE_SNAPSHOTS.label(),
            Job.REMOVE_ORPHANS.label());
    assertThat(operations).isGreaterThanOrEqualTo(FEWEST_OPERATIONS);

    List<AssertionError> failures = new ArrayList<>();
    int stride = EVERY_ONE ? 1 : Math.max(1, operations / SAMPLES);
    // From the end, where the deletions are.
    for (int nth = operations - stride / 3; nth > 0; nth -= stride) {
      saved.restore();
      trap.set(fault, nth);
      Report.TableRow ending = maintain(table);
      trap.disarm();
      try {
        check(table, before, "fault %d of %d, %s".formatted(nth, operations, trap.sprung), ending);
      } catch (AssertionError e) {
        // The soak takes minutes, so it tells of each failure at once and goes on.
        System.out.println(e.getMessage());
        failures.add(e);
      }
    }
    System.out.printf("%s: %s, %d operations%n", getClass().getName(), fault, operations);
    assertThat(failures.stream().map(Throwable::getMessage).toList()).isEmpty();
  }

  private static Report.TableRow maintain(UpkeepFixture table) {
    // The stepped disk has no atomic rename.
    Compact compact = table.maintain().withNoOtherWriters(true);
    return InlineRun.onShards(compact.withOrphanAge(Duration.ofDays(1)), 1).table();
  }

  private static void check(
      UpkeepFixture table, Map<String, List<String>> before, String fault, Report.TableRow ending)
      throws Exception {
    String what = "%s (%s, %s)".formatted(fault, ending.status(), ending.error());
    table.assertIntact(before, what);
    InlineRun.Ending rerun =
        InlineRun.of(table.maintain().withOrphanAge(Duration.ZERO).withNoOtherWriters(true));
    assertThat(rerun.status().exitCode()).as("%s, then %s", what, rerun).isZero();
    table.assertIntact(before, what + " and a rerun");
    assertThat(table.strayNames()).as("left after %s and a rerun", what).isEmpty();
  }

  /** Counts the operations that a fault can hit, and hits one. */
  private static final class Trap implements SteppedDisk.Watcher {
    private @Nullable Fault fault;
    private int chosen;
    private int count;
    private String sprung = "";

    synchronized void set(Fault with, int nth) {
      fault = with;
      chosen = nth;
      count = 0;
      sprung = "which never came";
    }

    synchronized int disarm() {
      fault = null;
      return count;
    }

    @Override
    public void before(String operation) throws IOException {
      consider("before " + operation);
    }

    @Override
    public void during(String operation) throws IOException {
      before(operation);
    }

    @Override
    public void after(String operation) throws IOException {
      consider("after " + operation);
    }

    @Override
    public boolean hides(String entry) {
      return springs("entry " + entry);
    }

    private synchronized void consider(String operation) throws IOException {
      if (fault != null && springs(operation)) {
        throw fault.error.apply(operation);
      }
    }

    private synchronized boolean springs(String operation) {
      if (fault == null || !operation.matches(fault.operations) || ++count != chosen) {
        return false;
      }
      sprung = operation;
      return true;
    }
  }
}
