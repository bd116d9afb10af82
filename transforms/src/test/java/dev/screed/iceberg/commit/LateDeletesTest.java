package dev.screed.iceberg.commit;

import static org.assertj.core.api.Assertions.assertThat;

import dev.screed.config.Settings;
import dev.screed.engine.InlineRun;
import dev.screed.engine.InlineUpkeep;
import dev.screed.iceberg.TestTable;
import dev.screed.model.ChangeSet;
import dev.screed.report.Report;
import dev.screed.report.Status;
import dev.screed.spi.CommitResult;
import dev.screed.table.DataFormat;
import dev.screed.table.Mode;
import dev.screed.table.Outcome;
import dev.screed.testing.Folders;
import dev.screed.testing.SavedFolder;
import dev.screed.testing.Steps;
import dev.screed.transforms.Compact;
import dev.screed.transforms.CompactInternals;
import java.io.IOException;
import java.math.BigInteger;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import org.apache.commons.io.function.IORunnable;
import org.apache.commons.io.function.Uncheck;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileMetadata;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Deletes and removals that meet a rewrite with several outputs. */
class LateDeletesTest {
  private static final int FILES = 60;
  private static final int ROWS = 50;

  @TempDir Path folder;
  private TestTable table;
  private final List<DataFile> files = new ArrayList<>();

  private void create(int version, DataFormat format) throws IOException {
    table = TestTable.partitioned(folder, version);
    for (int file = 0; file < FILES; file++) {
      files.add(table.add("a", format, ROWS));
    }
  }

  private InlineRun.Rows compactBeside(Compact compact, int shards, IORunnable rival) {
    return InlineRun.onShards(compact, shards, written -> Uncheck.run(rival));
  }

  @ParameterizedTest
  @CsvSource({
    "2, PARQUET, PARQUET, false",
    "3, AVRO, PARQUET, false",
    "2, ORC, ORC, false",
    "3, PARQUET, PARQUET, true",
    "2, AVRO, ORC, true"
  })
  void lateDeletesFindTheirRowsPastThoseThatWereDropped(
      int version, DataFormat from, DataFormat to, boolean sorted) throws IOException {
    create(version, from);
    table.deleteIds(files.get(0), 0, 1, 75, 2998);
    table.deletePositions(Map.of(files.get(2), List.of(0L, 49L)));
    Compact compact = table.compact().withTargetFileSize(20_000).withOutputFormat(to);
    List<String> rows = new ArrayList<>();

    InlineRun.Rows done =
        compactBeside(
            sorted ? compact.withSortBy(List.of("data")) : compact,
            3,
            () -> {
              Map<DataFile, List<Long>> late = new HashMap<>();
              files.stream()
                  .filter(file -> file != files.get(2))
                  .forEach(file -> late.put(file, List.of(0L, 25L, 49L)));
              table.deletePositions(late);
              rows.addAll(table.rows());
            });

    assertThat(done.pieces()).allMatch(piece -> piece.outcome() == Outcome.COMMITTED);
    assertThat(table.rows()).isEqualTo(rows);
    assertThat(table.dataFiles()).hasSizeBetween(2, 12).hasSize((int) table.deleteFiles());
    assertThat(Folders.contents(folder).keySet())
        .noneMatch(file -> file.toString().endsWith(".sort-trace"));
  }

  @Test
  void lateDeleteThatAlsoNamesAnotherFileGoesOnApplyingToIt() throws IOException {
    create(2, DataFormat.PARQUET);
    List<String> rows = new ArrayList<>();

    compactBeside(
        table.compact(),
        1,
        () -> {
          table.deletePositions(
              Map.of(
                  files.get(3), List.of(7L), table.add("a", DataFormat.PARQUET, 2), List.of(1L)));
          rows.addAll(table.rows());
        });

    assertThat(table.rows()).hasSize(FILES * ROWS).isEqualTo(rows);
    assertThat(table.dataFiles()).hasSize(2);
  }

  @ParameterizedTest
  @CsvSource({"2, FULL, 1", "2, FULL, 2", "3, FULL, 1", "3, MINOR, 1"})
  void lateDeletesAreSeenAfterThePartitionColumnIsWidened(int version, Mode mode, int named)
      throws IOException {
    Schema schema =
        new Schema(
            Types.NestedField.required(1, "id", Types.LongType.get()),
            Types.NestedField.optional(2, "part", Types.IntegerType.get()));
    PartitionSpec spec = PartitionSpec.builderFor(schema).identity("part").build();
    table =
        TestTable.create(folder, schema, spec, Map.of("format-version", Integer.toString(version)));
    for (long id : List.of(0L, 10L)) {
      table.add(
          DataFormat.PARQUET, LongStream.range(id, id + 3).mapToObj(n -> table.row(n, 7)).toList());
    }
    table.deleteIds(table.dataFiles().get(0), 0, 10);
    List<String> rows = new ArrayList<>();

    InlineRun.Rows done =
        compactBeside(
            table.compact().withMode(mode),
            1,
            () -> {
              table.table().updateSchema().updateColumn("part", Types.LongType.get()).commit();
              table.add(DataFormat.PARQUET, List.of(table.row(20L, 8L)));
              table.deletePositions(
                  table.dataFiles().stream()
                      .filter(file -> file.recordCount() == 3)
                      .limit(named)
                      .collect(Collectors.toMap(file -> file, file -> List.of(1L))));
              rows.addAll(table.rows());
            });

    assertThat(done.table().status()).isEqualTo(Status.COMPACTED);
    assertThat(table.rows()).hasSize(5 - named).isEqualTo(rows);
  }

  /** Iceberg now refuses to plan such a table, but its older readers apply the vector. */
  @Test
  void lateVectorThatIsFiledUnderAnotherPartitionIsNotDropped() throws IOException {
    table = TestTable.partitioned(folder, 3);
    DataFile first = table.add("a", DataFormat.PARQUET, 2);
    table.add("a", DataFormat.PARQUET, 2);
    DataFile other = table.add("b", DataFormat.PARQUET, 2);
    DeleteFile misfiled =
        FileMetadata.deleteFileBuilder(TestTable.BY_PART)
            .copy(table.writePositions(Map.of(first, List.of(0L))).get(0))
            .withPartition(other.partition())
            .build();

    compactBeside(
        table.compact(), 1, () -> table.table().newRowDelta().addDeletes(misfiled).commit());

    assertThat(table.table().currentSnapshot().summary())
        .containsEntry("total-records", "6")
        .containsEntry("total-position-deletes", "1");
    assertThat(table.snapshots()).isEqualTo(4);
  }

  @Test
  void lateDeleteThatOneAttemptCannotReadLeavesTheOutputsToAnother() throws IOException {
    table = TestTable.partitioned(folder, 3);
    DataFile first = table.add("a", DataFormat.PARQUET, 2);
    table.add("a", DataFormat.PARQUET, 2);
    Steps steps = new Steps(table.ref(), Settings.builder());
    List<ChangeSet> groups = steps.rewrite();
    DeleteFile late = table.writePositions(Map.of(first, List.of(0L))).get(0);
    table.table().newRowDelta().addDeletes(late).commit();
    List<String> rows = table.rows();

    Path hidden = Files.move(Path.of(late.location()), folder.resolve("hidden"));
    CommitResult refused = steps.commit(groups);
    Files.move(hidden, Path.of(late.location()));
    CommitResult committed = steps.commit(groups);

    assertThat(IcebergCommitFixture.outcomes(refused)).containsExactly(Outcome.CONFLICTED);
    assertThat(IcebergCommitFixture.outcomes(committed)).containsExactly(Outcome.COMMITTED);
    assertThat(table.rows()).hasSize(3).isEqualTo(rows);
  }

  @Test
  void traceOfARunThatWasKilledGoesAsAnOrphan() throws IOException {
    table = TestTable.partitioned(folder, 2);
    table.deleteIds(table.add("a", DataFormat.PARQUET, 2), 0);
    table.add("a", DataFormat.PARQUET, 2);
    Compact sorted = table.compact().withMode(Mode.FULL).withSortBy(List.of("data"));
    SavedFolder saved = new SavedFolder(folder);
    new Steps(table.ref(), CompactInternals.runOf(sorted).build().started().settings()).rewrite();
    List<Path> left = saved.added();
    for (Path file : left) {
      Files.setLastModifiedTime(file, FileTime.fromMillis(1000));
    }

    InlineUpkeep.of(table.compact().withMode(Mode.MINOR).withRemoveOrphans(true));

    assertThat(left)
        .anyMatch(file -> file.toString().endsWith(".sort-trace"))
        .noneMatch(Files::exists);
  }

  @Test
  void firstDeleteOfASortedTableIsAConflictThatARerunWins() throws IOException {
    create(2, DataFormat.PARQUET);
    Compact sorted = table.compact().withSortBy(List.of("data"));

    InlineRun.Rows lost =
        compactBeside(sorted, 1, () -> table.deletePositions(Map.of(files.get(0), List.of(0L))));
    InlineRun.Rows won =
        compactBeside(sorted, 1, () -> table.deletePositions(Map.of(files.get(1), List.of(0L))));

    assertThat(lost.pieces().get(0).error()).contains("A rerun will, and can commit");
    assertThat(won.table().status()).isEqualTo(Status.COMPACTED);
    assertThat(table.rows()).hasSize(FILES * ROWS - 2).noneMatch(row -> row.startsWith("50|"));
  }

  @Test
  void deleteThatIsTakenBackIsAConflict() throws IOException {
    create(2, DataFormat.PARQUET);
    DeleteFile delete = table.writePositions(Map.of(files.get(0), List.of(0L))).get(0);
    table.table().newRowDelta().addDeletes(delete).commit();

    InlineRun.Rows done =
        compactBeside(
            table.compact(), 1, () -> table.table().newRowDelta().removeDeletes(delete).commit());

    assertThat(done.pieces().get(0).error()).contains("brought deleted rows");
    assertThat(table.rows()).hasSize(FILES * ROWS);
  }

  @ParameterizedTest
  @CsvSource({"PARQUET, true", "AVRO, true", "PARQUET, false"})
  void removedInputCostsOnlyTheOutputThatHoldsItsRows(DataFormat format, boolean fastPaths)
      throws IOException {
    table = TestTable.partitioned(folder, 2);
    AppendFiles append = table.table().newAppend();
    Random random = new Random(0);
    for (long file = 0; file < 300; file++) {
      files.add(
          table.write(
              format,
              LongStream.range(20 * file, 20 * file + 20)
                  .mapToObj(id -> table.row(id, "a", new BigInteger(512, random).toString(36)))
                  .toList(),
              Map.of()));
      append.appendFile(files.get((int) file));
    }
    append.commit();
    SavedFolder saved = new SavedFolder(folder);

    InlineRun.Rows done =
        compactBeside(
            table.compact().withTargetFileSize(100_000).withFastPaths(fastPaths),
            1,
            () ->
                table
                    .table()
                    .newDelete()
                    .set("spark.app.id", "app-7")
                    .deleteFile(files.get(150))
                    .commit());

    assertThat(done.pieces())
        .extracting(Report.GroupRow::outcome)
        .containsExactly(Outcome.CONFLICTED, Outcome.COMMITTED);
    Report.GroupRow lost = done.pieces().get(0);
    Report.GroupRow spared = done.pieces().get(1);
    assertThat(lost.outputFiles()).isOne();
    assertThat(lost.inputFiles() + spared.inputFiles()).isEqualTo(300);
    assertThat(lost.error())
        .contains(
            "Snapshot " + table.table().currentSnapshot().parentId(),
            "spark.app.id=app-7",
            files.get(150).location());
    assertThat(table.rows()).hasSize(299 * 20).doesNotHaveDuplicates();
    assertThat(table.dataFiles()).hasSize((int) (lost.inputFiles() - 1 + spared.outputFiles()));
    assertThat(saved.added())
        .filteredOn(file -> file.toString().endsWith(".parquet"))
        .hasSize((int) spared.outputFiles());
  }
}
