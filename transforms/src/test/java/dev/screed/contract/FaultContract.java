package dev.screed.contract;

import static org.assertj.core.api.Assertions.assertThat;

import dev.screed.engine.InlineRun;
import dev.screed.report.Report;
import dev.screed.report.Status;
import dev.screed.table.DataFormat;
import dev.screed.table.Outcome;
import dev.screed.testing.Saboteur;
import dev.screed.testing.SavedFolder;
import dev.screed.testing.SteppedDisk;
import dev.screed.transforms.Compact;
import dev.screed.transforms.RunControl;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.reflect.Constructor;
import java.net.ConnectException;
import java.net.SocketTimeoutException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.commons.lang3.SerializationUtils;
import org.apache.hadoop.fs.FSError;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What holds for every kind of table when its store or its catalog fails. */
public abstract class FaultContract {
  /** Each run takes a few operations of every sort. Fewer would mean that the store is bypassed. */
  private static final int FEWEST_OPERATIONS = 40;

  /** {@code mvn verify} fails every operation one way or the other, and the soak both ways. */
  private static final boolean BOTH_WAYS = Boolean.getBoolean("screed.soak");

  @TempDir protected Path folder;
  protected final Saboteur saboteur = new Saboteur();
  private Compact compact;
  private List<String> rows;
  private SavedFolder saved;

  /** Fills a table in {@code folder}, at the watched location, so that one group has work. */
  protected abstract Compact create(String location) throws Exception;

  /** The table as it is now, opened afresh. */
  protected abstract TableFixture reopen() throws Exception;

  /** The names of the data and index files that the table holds. */
  protected Set<String> liveNames() throws Exception {
    return reopen().liveFiles().stream()
        .map(file -> file.path().getFileName().toString())
        .collect(Collectors.toSet());
  }

  @BeforeEach
  void createTable() throws Exception {
    compact = create(SteppedDisk.watch(folder, saboteur)).withNoOtherWriters(true);
    rows = reopen().rows();
    saved = new SavedFolder(folder);
    assertThat(rows).isNotEmpty();
  }

  @Test
  protected void anyOperationMayFailOnce() throws Exception {
    int nth = 1;
    while (survives(nth, nth % 2 == 0) && (!BOTH_WAYS || survives(nth, nth % 2 != 0))) {
      nth++;
    }
    assertThat(nth).isGreaterThan(FEWEST_OPERATIONS);
  }

  @ParameterizedTest
  @CsvSource({
    "before (write|close) .*, No space left on device",
    "before create .*, Permission denied"
  })
  protected void lastingFailureToWriteIsNotRetriedAndLeavesNothing(String operations, String cause)
      throws Exception {
    AtomicInteger failures = new AtomicInteger();
    saboteur.failWhen(
        operation -> operation.matches(operations) && failures.incrementAndGet() > 0,
        () -> new IOException(cause));

    InlineRun.Ending ending = InlineRun.of(compact);

    assertThat(saboteur.standDown()).isPresent();
    assertThat(failures).hasValueLessThan(5);
    assertThat(ending.outcomes()).containsExactly(Outcome.FAILED);
    assertThat(ending.errors().get(0)).contains(cause);
    assertThat(saved.added()).isEmpty();
    assertThat(reopen().rows()).isEqualTo(rows);
  }

  /** Hadoop's local file system reports a full disk as an Error, which only it can make. */
  @Test
  protected void fullLocalDiskFailsOnlyTheGroupAndLeavesNothing() throws Exception {
    Constructor<FSError> make = FSError.class.getDeclaredConstructor(Throwable.class);
    make.setAccessible(true);
    FSError full = make.newInstance(new IOException("No space left on device"));
    saboteur.failWhen(
        operation -> operation.matches("before (write|close) .*"),
        () -> {
          // Each write has an Error of its own, so that one can suppress another.
          throw SerializationUtils.clone(full);
        });

    InlineRun.Ending ending = InlineRun.of(compact);

    assertThat(saboteur.standDown()).isPresent();
    assertThat(ending.outcomes()).containsExactly(Outcome.FAILED);
    assertThat(ending.errors().get(0)).contains("No space left on device");
    assertThat(saved.added()).isEmpty();
    assertThat(reopen().rows()).isEqualTo(rows);
  }

  @ParameterizedTest
  @ValueSource(strings = {"before close", "before (link|commit)"})
  protected void outageThatAlsoFailsTheCleanUpLeavesNothing(String first) throws Exception {
    AtomicInteger failures = new AtomicInteger();
    saboteur.failWhen(
        operation ->
            (failures.get() > 0 || operation.matches(first + ".*"))
                && failures.incrementAndGet() <= 4,
        () -> new ConnectException("Connection refused"));

    InlineRun.Ending ending = InlineRun.of(compact);

    assertThat(saboteur.standDown()).isPresent();
    assertThat(ending.status()).as("%s", ending).isEqualTo(Status.COMPACTED);
    assertThat(strays()).isEmpty();
    assertThat(reopen().rows()).isEqualTo(rows);
  }

  @Test
  protected void failedCommitKeepsItsOutputsWhereAnotherAttemptMayCommitThem() throws Exception {
    saboteur.failWhen(
        operation ->
            operation.matches("before (create|link) .*(\\.swap|-m\\d+\\.avro|manifest-).*"),
        () -> new IOException("Permission denied"));

    InlineRun.Ending ending = InlineRun.amongOtherAttempts(compact);

    assertThat(saboteur.standDown()).isPresent();
    assertThat(ending.status()).isEqualTo(Status.FAILED);
    assertThat(strays()).isNotEmpty();
    assertThat(reopen().rows()).isEqualTo(rows);
  }

  @Test
  protected void stopRemovesWhatIsUnfinished() throws Exception {
    try (RunControl control = RunControl.open()) {
      saboteur.afterEachClose(control::stop);

      // The piece is not finished until it has been verified.
      InlineRun.Ending ending = InlineRun.of(compact.withControl(control).withVerify(true));

      assertThat(control.isStopped()).isTrue();
      assertThat(ending.outcomes()).containsExactly(Outcome.DEFERRED);
      assertThat(saved.added()).isEmpty();
      assertThat(reopen().rows()).isEqualTo(rows);
    }
  }

  @Test
  protected void stopCommitsWhatIsFinished() throws Exception {
    try (RunControl control = RunControl.open()) {
      InlineRun.Rows done =
          InlineRun.onShards(compact.withControl(control), 1, written -> control.stop());

      assertThat(done.pieces()).map(Report.GroupRow::outcome).containsExactly(Outcome.COMMITTED);
      assertThat(strays()).isEmpty();
      assertThat(reopen().rows()).isEqualTo(rows);
    }
  }

  @Test
  protected void plantedWrongValueIsCaughtByVerify() throws Exception {
    // Uncompressed ORC has no checksums, so the changed file reads without an error.
    Compact toOrc = compact.withOutputFormat(DataFormat.ORC).withCompression("none");
    saboteur.afterEachClose(this::plantWrongValue);
    assertThat(InlineRun.of(toOrc).status()).isEqualTo(Status.COMPACTED);
    assertThat(reopen().rows())
        .as("without withVerify(true)")
        .hasSameSizeAs(rows)
        .isNotEqualTo(rows);
    saved.restore();

    InlineRun.Ending ending = InlineRun.of(toOrc.withVerify(true));

    saboteur.standDown();
    assertThat(ending.errors()).singleElement().asString().contains("Verification failed");
    assertThat(saved.added()).isEmpty();
    assertThat(InlineRun.of(toOrc.withVerify(true)).status()).isEqualTo(Status.COMPACTED);
    assertThat(reopen().rows()).isEqualTo(rows);
  }

  /** Changes a character of the rows' random texts in every new ORC file. */
  private void plantWrongValue() {
    List<String> texts =
        rows.stream()
            .flatMap(row -> Pattern.compile("[\\p{Alnum}]{12}").matcher(row).results())
            .map(MatchResult::group)
            .toList();
    try {
      for (Path file : saved.added()) {
        String content = Files.readString(file, StandardCharsets.ISO_8859_1);
        if (content.startsWith("ORC")) {
          for (String text : texts) {
            content = content.replace(text, "!" + text.substring(1));
          }
          Files.writeString(file, content, StandardCharsets.ISO_8859_1);
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Returns false once the run has fewer operations than that. */
  private boolean survives(int nth, boolean passing) throws Exception {
    saved.restore();
    saboteur.failAt(
        nth,
        () ->
            passing
                ? new SocketTimeoutException("Read timed out")
                : new IOException("Input/output error"));
    InlineRun.Ending ending = InlineRun.of(compact);
    Optional<String> fired = saboteur.standDown();
    String what =
        "%s fault %d, %s: %s".formatted(passing ? "passing" : "lasting", nth, fired, ending);

    assertThat(ending.status())
        .as(what)
        .isIn(
            passing || fired.isEmpty()
                ? Set.of(Status.COMPACTED)
                : Set.of(Status.COMPACTED, Status.FAILED));
    assertThat(ending.outcomes()).as(what).doesNotContain(Outcome.UNKNOWN, Outcome.CONFLICTED);
    assertThat(strays()).as(what).isEmpty();
    assertThat(reopen().rows()).as(what).isEqualTo(rows);
    Status rerun = InlineRun.of(compact).status();
    if (ending.status() == Status.COMPACTED) {
      assertThat(rerun).as(what).isEqualTo(Status.NOTHING_TO_DO);
    } else {
      assertThat(rerun).as(what).isIn(Status.COMPACTED, Status.NOTHING_TO_DO);
      assertThat(reopen().rows()).as(what).isEqualTo(rows);
    }
    return fired.isPresent();
  }

  /** A format's library owns its metadata files, and keeps those of a commit that was in doubt. */
  private List<Path> strays() throws Exception {
    Set<String> live = liveNames();
    return saved.added().stream()
        .filter(
            file ->
                !Set.of("metadata", "manifest", "snapshot")
                    .contains(file.getParent().getFileName().toString()))
        .filter(file -> !live.contains(file.getFileName().toString()))
        .toList();
  }
}
