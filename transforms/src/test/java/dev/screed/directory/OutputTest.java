package dev.screed.directory;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.screed.config.GroupFilter;
import dev.screed.config.PartitionPattern;
import dev.screed.config.Settings;
import dev.screed.contract.TableFixture;
import dev.screed.engine.InlineRun;
import dev.screed.model.ChangeSet;
import dev.screed.model.GroupVerdict;
import dev.screed.report.Report;
import dev.screed.report.Status;
import dev.screed.spi.TableSession;
import dev.screed.spi.UnfinishedCopy;
import dev.screed.spi.UpkeepTask;
import dev.screed.table.DataFormat;
import dev.screed.table.Outcome;
import dev.screed.table.Refusal;
import dev.screed.table.TableRef;
import dev.screed.testing.Corpus;
import dev.screed.testing.Folders;
import dev.screed.testing.Runs;
import dev.screed.testing.SteppedDisk;
import dev.screed.testing.Steps;
import dev.screed.transforms.Compact;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Copies made with {@code withOutput}. */
class OutputTest {
  @TempDir Path folder;
  private TestDirectory input;
  private TestDirectory output;

  @BeforeEach
  void createFolders() throws IOException {
    input = new TestDirectory(folder.resolve("in"));
    output = new TestDirectory(folder.resolve("out"));
    input.write("p=a/1", "p=a/2", "p=b/topic+0+0+9.parquet");
  }

  private Settings.Builder settings() {
    return Settings.builder().output(output.root().toString());
  }

  private Compact compact() {
    return Compact.tables(input.ref()).withOutput(output.root().toString());
  }

  private void assertRefused(Settings.Builder settings, String cause) throws IOException {
    Map<Path, Long> before = Folders.contents(folder);
    assertThatThrownBy(() -> Steps.compact(input.ref(), settings))
        .isInstanceOf(Refusal.class)
        .hasMessageContaining(cause);
    assertThat(Folders.contents(folder)).isEqualTo(before);
  }

  @Test
  void copyIsCompleteAndASecondRunChangesNothing() throws IOException {
    input.write("p=a/3", DataFormat.AVRO, 10);
    Map<Path, Long> untouched = Folders.contents(input.root());
    Runs.expect(Status.PLANNED, compact().withDryRun(true));
    assertThat(output.root()).doesNotExist();

    assertThat(Runs.expect(Status.COMPACTED, compact()).warnings()).isEmpty();

    assertThat(Folders.contents(input.root())).isEqualTo(untouched);
    assertThat(output.rows()).hasSize(40).isEqualTo(input.rows());
    assertThat(output.liveFiles())
        .extracting(TableFixture.Stored::format)
        .containsExactly(DataFormat.PARQUET, DataFormat.PARQUET);
    assertThat(output.root().resolve("_SUCCESS")).exists();
    Map<Path, Long> copied = Folders.contents(folder);
    assertThat(Runs.expect(Status.NOTHING_TO_DO, compact()).tables().get(0).ignoredFiles())
        .isEqualTo(Map.of("already-copied", 4L));
    assertThat(Folders.contents(folder)).isEqualTo(copied);
  }

  @Test
  void rerunAddsFurtherPartitionsAndNewFiles() throws IOException {
    Steps.compact(
        input.ref(),
        settings()
            .filter(new GroupFilter(List.of(PartitionPattern.parse("p=a")), List.of(), null)));
    assertThat(output.rows()).hasSize(20);
    input.write("p=a/late");

    Steps.compact(input.ref(), settings());

    assertThat(output.rows()).hasSize(40).isEqualTo(input.rows());
  }

  @Test
  void repeatedCommitCopiesOnce() throws IOException {
    Steps steps = new Steps(input.ref(), settings());
    List<ChangeSet> groups = steps.rewrite();
    steps.commit(groups);

    assertThat(steps.commit(groups).verdicts())
        .extracting(GroupVerdict::outcome)
        .containsExactly(Outcome.COMMITTED, Outcome.COMMITTED);

    steps.tidy();
    assertThat(output.rows()).isEqualTo(input.rows());
    assertThat(TestDirectory.leftovers(folder)).isEmpty();
  }

  @Test
  void successIsTakenBackWhileAChosenFileIsNotCopied() throws IOException {
    Steps.compact(input.ref(), settings());
    Files.writeString(input.root().resolve("p=b/cut"), "PAR1");

    Report report = Runs.expect(Status.FAILED, compact());

    assertThat(output.root().resolve("_SUCCESS")).doesNotExist();
    assertThat(report.warnings() + " " + report.tables().get(0).error()).contains("no _SUCCESS");
  }

  @Test
  void lateFileDoesNotHoldBackSuccessButAnOverwrittenPartitionDoes() throws IOException {
    Steps steps = new Steps(input.ref(), settings());
    List<ChangeSet> groups = steps.rewrite();
    FileTime later = FileTime.from(Instant.now().plusSeconds(60));
    Files.setLastModifiedTime(input.write("p=a/late", DataFormat.PARQUET, 1), later);
    steps.commit(groups);
    steps.tidy();
    assertThat(output.root().resolve("_SUCCESS")).exists();

    output = new TestDirectory(folder.resolve("second"));
    steps = new Steps(input.ref(), settings());
    groups = steps.rewrite();
    Files.setLastModifiedTime(input.root().resolve("p=b/topic+0+0+9.parquet"), later);

    assertThat(steps.commit(groups).verdicts())
        .extracting(GroupVerdict::outcome)
        .containsExactly(Outcome.COMMITTED, Outcome.CONFLICTED);
    assertThatThrownBy(steps::tidy).isInstanceOf(UnfinishedCopy.class);
    assertThat(output.root().resolve("_SUCCESS")).doesNotExist();
  }

  @Test
  void copyThatTheBudgetCutsShortFailsUntilItIsWhole() throws IOException {
    long budget =
        Folders.contents(input.root().resolve("p=a")).keySet().stream()
            .mapToLong(file -> file.toFile().length())
            .sum();

    Report report = Runs.expect(Status.FAILED, compact().withMaxRewriteBytes(budget));

    assertThat(report.tables().get(0).error()).contains("not complete", "withMaxRewriteBytes()");
    assertThat(output.root().resolve("_SUCCESS")).doesNotExist();
    assertThat(InlineRun.of(compact()).status()).isEqualTo(Status.COMPACTED);
    assertThat(output.rows()).isEqualTo(input.rows());
  }

  @ParameterizedTest
  @CsvSource({"p=a/3.parquet.tmp, still being written", "p=c/rows.csv, 'not Avro, Parquet or ORC'"})
  void copyThatPassesOverRowsFails(String name, String cause) throws IOException {
    Path file = input.root().resolve(name);
    Files.createDirectories(file.getParent());
    Files.writeString(file, "id,text\n1,a\n");
    Files.writeString(input.root().resolve("README.md"), "Events");

    InlineRun.Ending ending = InlineRun.of(compact());

    assertThat(ending.status()).isEqualTo(Status.FAILED);
    assertThat(ending.errors().get(0)).contains("lacks 1 of", name, cause);
    Files.delete(file);
    assertThat(InlineRun.of(compact()).status()).isEqualTo(Status.NOTHING_TO_DO);
    assertThat(output.root().resolve("_SUCCESS")).exists();
  }

  @Test
  void partitionThatWasIdleAndNotCopiedIsMissedThoughItIsWrittenToLater() throws IOException {
    TestDirectory.age(input.root());
    long hourAgo = Instant.now().minusSeconds(3600).toEpochMilli();
    Steps steps =
        new Steps(input.ref(), settings().filter(new GroupFilter(List.of(), List.of(), hourAgo)));
    steps.commit(
        steps.rewrite().stream().filter(done -> done.group().partition().equals("p=a")).toList());
    input.write("p=b/late", "p=c/new");

    try (TableSession session = steps.connect()) {
      assertThatThrownBy(() -> session.upkeep(UpkeepTask.Job.MARK_COPY).run())
          .isInstanceOf(UnfinishedCopy.class)
          .hasMessageContainingAll("lacks 2 of", "p=b");
    }
  }

  /** Hadoop's listing leaves both out. The second name is not UTF-8. */
  @ParameterizedTest
  @EnabledOnOs(OS.LINUX)
  @ValueSource(strings = {"ln -s /no/such/volume p=c", "cp -r p=a \"$(printf 'p=c\\374')\""})
  void entryThatCannotBeReachedIsNotPassedOver(String script) throws Exception {
    Process shell = new ProcessBuilder("sh", "-c", script).directory(input.root().toFile()).start();
    assertThat(shell.waitFor()).isZero();

    assertThat(InlineRun.of(compact()).errors())
        .singleElement()
        .asString()
        .contains("p=c", "LC_ALL");
    assertThat(output.root()).doesNotExist();
    assertThat(
            new Steps(input.ref(), input.settings())
                .connect()
                .expand(Long.MAX_VALUE, (group, file) -> {})
                .notes()
                .warnings())
        .anyMatch(warning -> warning.contains("p=c"));
    GroupFilter others = new GroupFilter(List.of(PartitionPattern.parse("p=a")), List.of(), null);
    assertThat(Steps.compact(input.ref(), settings().filter(others))).hasSize(1);
  }

  @Test
  void copyWhoseInputGoesDuringTheRunIsAConflict() {
    String watched =
        SteppedDisk.watch(
            output.root(),
            operation -> {
              if (operation.startsWith("link")) {
                Files.deleteIfExists(input.root().resolve("p=a/2"));
              }
            });

    InlineRun.Ending ending = InlineRun.of(compact().withOutput(watched).withNoOtherWriters(true));

    assertThat(ending.status()).isEqualTo(Status.CONFLICTED);
    assertThat(output.root().resolve("_SUCCESS")).doesNotExist();
  }

  @Test
  void orcStaysOrcWhereAllInputsAreOrc() throws IOException {
    input = new TestDirectory(folder.resolve("orc"));
    input.write("p=a/1", DataFormat.ORC, 10);

    Steps.compact(input.ref(), settings());

    assertThat(output.liveFiles())
        .extracting(TableFixture.Stored::format)
        .containsExactly(DataFormat.ORC);
    assertRefused(settings().outputFormat(DataFormat.PARQUET), "already holds a copy in orc");
  }

  @Test
  void partitionsThatEndWithDifferentSchemasAreWarnedOf() throws IOException {
    Steps.compact(input.ref(), settings());
    Writing.avro(input.root().resolve("p=c/1"), "{'name':'other','type':'int'}", "{'other':1}");

    assertThat(Runs.expect(Status.COMPACTED, compact()).warnings())
        .singleElement()
        .asString()
        .contains("2 different schemas", "p=a", "p=c");
  }

  @Test
  void folderThatHoldsAnythingElseIsRefused() throws IOException {
    output.write("deep/theirs");

    assertRefused(settings(), "deep/theirs, which is not part of a copy");
  }

  @Test
  void copyOfAnotherDirectoryIsRefused() throws IOException {
    Steps.compact(
        TableRef.path(Corpus.copy(input.root(), folder.resolve("other")).toString()), settings());

    assertRefused(settings(), "a copy of another directory");
  }

  @Test
  void copyThatHasLostAFileIsRefused() throws IOException {
    Steps.compact(input.ref(), settings());
    Files.delete(output.liveFiles().get(0).path());

    assertRefused(settings(), "is missing from an earlier copy");
  }

  @Test
  void inputThatWasCompactedSinceIsNotCopiedTwice() throws IOException {
    Steps.compact(input.ref(), settings());
    Steps.compact(input.ref(), input.settings());

    assertRefused(settings(), "has changed or gone since it was copied");
  }

  @Test
  void outputAndInputMustLieApart() throws IOException {
    Files.createSymbolicLink(folder.resolve("link"), input.root());
    for (String output : List.of("in", "in/out", "link/out", "x/../in/out", ".")) {
      assertRefused(
          Settings.builder().output(folder.resolve(output).toString()), "one inside the other");
    }
    assertThat(Steps.compact(input.ref(), Settings.builder().output(input.root() + "2")))
        .hasSize(2);
  }

  @Test
  void columnsAreNeverTurnedIntoAvro() throws IOException {
    assertRefused(settings().outputFormat(DataFormat.AVRO), "never turns into Avro");

    input = new TestDirectory(folder.resolve("avro"));
    input.write("1", DataFormat.AVRO, 10);
    Steps.compact(input.ref(), settings().outputFormat(DataFormat.AVRO));
    input.write("2");
    assertRefused(settings(), "never turns into Avro");
  }
}
