package dev.screed.engine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.screed.config.WorkBounds;
import dev.screed.contract.TableFixture;
import dev.screed.iceberg.TestTable;
import dev.screed.paimon.PaimonTable;
import dev.screed.paimon.PaimonTable.Kind;
import dev.screed.report.Report;
import dev.screed.report.Status;
import dev.screed.spi.JournalStore;
import dev.screed.table.DataFormat;
import dev.screed.table.Mode;
import dev.screed.table.Outcome;
import dev.screed.transforms.Compact;
import java.io.File;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A cluster that has lost a worker starts the whole run again, from the opening of the table. */
class RetryMemoryTest {
  private static final WorkBounds SMALL = new WorkBounds(50_000, 3, Long.MAX_VALUE, 6);

  @TempDir Path folder;

  @ParameterizedTest
  @EnumSource
  void finishedPiecesAreTakenOverThoughTheTableHasMovedOn(SampleTables sample) throws Exception {
    TableFixture table = sample.create(folder);
    InlineAttempt lost = new InlineAttempt(InlineAttempt.start(table.compact(), SMALL)).rewrite();
    table.append("c", DataFormat.PARQUET, 10);
    List<String> rows = table.rows();

    InlineAttempt retry = new InlineAttempt(lost.run).rewrite();

    assertThat(retry.table.pinned()).isEqualTo(lost.table.pinned());
    assertThat(retry.outputs()).isNotEmpty().isEqualTo(lost.outputs());
    assertThat(retry.commit().finish().status()).isEqualTo(Status.COMPACTED);
    assertThat(table.rows()).isEqualTo(rows);
    assertThat(journals()).isEmpty();
  }

  @ParameterizedTest
  @EnumSource(mode = EnumSource.Mode.EXCLUDE, names = "DIRECTORY")
  void aRetryAfterSomeCommitsDoesTheRestAndReportsAll(SampleTables sample) throws Exception {
    TableFixture table = sample.create(folder);
    List<String> rows = table.rows();
    InlineAttempt lost = new InlineAttempt(InlineAttempt.start(table.compact(), SMALL)).rewrite();
    List<String> outputs = lost.outputs();
    lost.written().removeIf(piece -> piece.commit() > 0);
    lost.commit();

    InlineAttempt retry = new InlineAttempt(lost.run).rewrite();
    Report report = retry.commit().finish();

    assertThat(retry.outputs()).isEqualTo(outputs);
    assertThat(report.groups())
        .hasSameSizeAs(retry.work)
        .allMatch(row -> row.outcome() == Outcome.COMMITTED);
    assertThat(report.totals().filesRemoved()).isEqualTo(retry.survey.work().files());
    assertThat(table.rows()).isEqualTo(rows);
  }

  @ParameterizedTest
  @EnumSource
  void theFilesOfPiecesThatWereNeverFinishedAreRemoved(SampleTables sample) throws Exception {
    TableFixture table = sample.create(folder);
    List<String> rows = table.rows();
    InlineAttempt lost = new InlineAttempt(InlineAttempt.start(table.compact(), SMALL)).rewrite();
    deleteEntries("piece-");

    InlineAttempt retry = new InlineAttempt(lost.run).rewrite();
    assertThat(names()).containsAll(namesOf(lost.outputs()));
    Report report = retry.commit().finish();

    assertThat(report.status()).isEqualTo(Status.COMPACTED);
    assertThat(report.warnings()).noneMatch(text -> text.contains("kept"));
    assertThat(names()).doesNotContainAnyElementsOf(namesOf(lost.outputs()));
    assertThat(table.rows()).isEqualTo(rows);
  }

  @ParameterizedTest
  @EnumSource(mode = EnumSource.Mode.EXCLUDE, names = "DIRECTORY")
  void notesThatTheCommitCouldNotDeleteCostNoLiveFile(SampleTables sample) throws Exception {
    TableFixture table = sample.create(folder.resolve("table"));
    List<String> rows = table.rows();
    InlineAttempt attempt =
        new InlineAttempt(InlineAttempt.start(table.compact(), SMALL)).rewrite();
    File journal = journals().get(0).toFile();
    File saved = folder.resolve("saved").toFile();
    FileUtils.copyDirectory(journal, saved);
    attempt.commit();
    FileUtils.copyDirectory(saved, journal);

    assertThat(attempt.finish().warnings()).noneMatch(text -> text.contains("kept"));
    assertThat(table.rows()).isEqualTo(rows);
  }

  /** The history that a retry can vouch for begins at its own pin. */
  @Test
  void notesFromAnEarlierPinCostNoLiveFile() throws Exception {
    TestTable table = TestTable.partitioned(folder.resolve("table"), 3);
    table.deleteIds(table.add("a", DataFormat.PARQUET, 10), 5);
    InlineAttempt lost =
        new InlineAttempt(InlineAttempt.start(table.compact().withMode(Mode.MINOR), SMALL))
            .rewrite();
    File journal = journals().get(0).toFile();
    File saved = folder.resolve("saved").toFile();
    FileUtils.copyDirectory(journal, saved);
    lost.commit();
    FileUtils.copyDirectory(saved, journal);
    deleteEntries("table");
    table.deleteIds(table.add("b", DataFormat.PARQUET, 10), 15);
    table.table().expireSnapshots().expireOlderThan(Long.MAX_VALUE).commit();
    List<String> rows = table.rows();

    Report report = new InlineAttempt(lost.run).rewrite().commit().finish();

    assertThat(table.rows()).hasSize(18).isEqualTo(rows);
    assertThat(report.status()).isEqualTo(Status.COMPACTED);
  }

  @Test
  void filesThatAnotherAttemptCouldStillCommitAreKept() throws Exception {
    TableFixture table = SampleTables.filled(TestTable.partitioned(folder, 2));
    InlineAttempt slow = new InlineAttempt(InlineAttempt.start(table.compact(), SMALL)).rewrite();

    Report report = new InlineAttempt(slow.run).finish();

    assertThat(report.warnings())
        .singleElement()
        .asString()
        .contains("may not be dead", "withRemoveOrphans");
    assertThat(slow.commit().finish().status()).isEqualTo(Status.COMPACTED);
  }

  @Test
  void aReceiptThatIsTornOrWhoseFileIsGoneOnlyCostsItsPiece() throws Exception {
    TableFixture table = SampleTables.filled(PaimonTable.create(folder, Kind.UNAWARE));
    List<String> rows = table.rows();
    InlineAttempt first = new InlineAttempt(InlineAttempt.start(table.compact(), SMALL)).rewrite();
    Files.write(entries("piece-").get(0), new byte[5]);
    InlineAttempt second = new InlineAttempt(first.run).rewrite();
    Files.delete(Path.of(second.outputs().get(0).replaceFirst("^file:", "")));

    InlineAttempt third = new InlineAttempt(first.run).rewrite();

    assertThat(second.outputs()).filteredOn(file -> !first.outputs().contains(file)).hasSize(1);
    assertThat(third.outputs()).filteredOn(file -> !second.outputs().contains(file)).hasSize(1);
    assertThat(third.commit().finish().status()).isEqualTo(Status.COMPACTED);
    assertThat(table.rows()).isEqualTo(rows);
  }

  @Test
  void entriesShowNoPropertyAndNoPath() throws Exception {
    TestTable table = SampleTables.filled(TestTable.partitioned(folder, 2));
    table.table().updateProperties().set("owner", "confidential").commit();

    new InlineAttempt(InlineAttempt.start(table.compact(), SMALL)).rewrite();

    assertThat(entries(""))
        .hasSizeGreaterThan(8)
        .allSatisfy(
            entry ->
                assertThat(Files.readString(entry, StandardCharsets.ISO_8859_1))
                    .doesNotContain("confidential", "parquet"));
  }

  @ParameterizedTest
  @EnumSource(names = {"ICEBERG_WITH_VECTORS", "PAIMON_BY_KEY", "DIRECTORY"})
  void theJournalOfAKilledRunIsAnOrphan(SampleTables sample) throws Exception {
    TableFixture table = sample.create(folder);
    List<String> rows = table.rows();
    new InlineAttempt(InlineAttempt.start(table.compact(), SMALL)).rewrite();
    Compact tidy = table.compact().withRemoveOrphans(true).withNoOtherWriters(true);
    InlineUpkeep.of(tidy);
    assertThat(entries("")).isNotEmpty();

    InlineUpkeep.Done done = InlineUpkeep.of(tidy.withOrphanAge(Duration.ZERO));

    assertThat(done.warnings()).noneMatch(text -> text.contains("kept"));
    assertThat(entries("")).isEmpty();
    assertThat(table.rows()).isEqualTo(rows);
  }

  private void deleteEntries(String prefix) throws IOException {
    for (Path entry : entries(prefix)) {
      Files.delete(entry);
    }
  }

  private List<Path> entries(String prefix) throws IOException {
    List<Path> journals = journals();
    return paths().stream()
        .filter(path -> journals.contains(path.getParent()))
        .filter(path -> path.getFileName().toString().startsWith(prefix))
        .toList();
  }

  private List<Path> journals() throws IOException {
    return paths().stream()
        .filter(path -> path.getFileName().toString().startsWith(JournalStore.PREFIX))
        .toList();
  }

  private List<String> names() throws IOException {
    return namesOf(paths().stream().map(Path::toString).toList());
  }

  private static List<String> namesOf(List<String> locations) {
    return locations.stream()
        .map(location -> location.substring(location.lastIndexOf('/') + 1))
        .toList();
  }

  private List<Path> paths() throws IOException {
    try (Stream<Path> all = Files.walk(folder)) {
      return all.toList();
    }
  }
}
