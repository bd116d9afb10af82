package dev.screed.paimon.postpone;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.tuple;

import dev.screed.engine.InlineRun;
import dev.screed.engine.InlineUpkeep;
import dev.screed.engine.PieceResult;
import dev.screed.model.ChangeSet;
import dev.screed.model.GroupVerdict;
import dev.screed.paimon.PaimonTable;
import dev.screed.paimon.PaimonTable.Kind;
import dev.screed.paimon.PostponedWriter;
import dev.screed.paimon.commit.PaimonCommitter;
import dev.screed.paimon.table.LoadedPaimonTable;
import dev.screed.paimon.table.PaimonPin;
import dev.screed.paimon.table.PaimonTableView;
import dev.screed.report.Report;
import dev.screed.report.Status;
import dev.screed.serde.RecordCodec;
import dev.screed.table.DataFormat;
import dev.screed.table.Mode;
import dev.screed.table.Outcome;
import dev.screed.table.Reason;
import dev.screed.testing.Runs;
import dev.screed.testing.Steps;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.paimon.fs.FileIO;
import org.apache.paimon.fs.PositionOutputStream;
import org.apache.paimon.fs.local.LocalFileIO;
import org.apache.paimon.manifest.ManifestEntry;
import org.apache.paimon.schema.SchemaChange;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.source.StreamTableScan;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PostponedBucketsTest {
  private static final String SUMS =
      "merge-engine=aggregation fields.amount.aggregate-function=sum";

  @TempDir Path folder;
  private PaimonTable table;
  private PostponedWriter writer;

  @Test
  void aHeavyPartitionIsSharedAndCommittedWholeAsParquet() throws Exception {
    create("postpone.default-bucket-num=8");
    writer.commit(table.newRows("a", 4000));
    assertThat(table.rows()).isEmpty();
    assertThat(
            Runs.run(table.compact().withHealth(true)).tables().get(0).healthBefore().workFiles())
        .isEqualTo(1);

    Report report = Runs.expect(Status.COMPACTED, table.compact().withShards(4).withVerify(true));

    assertThat(report.groups())
        .hasSizeGreaterThan(1)
        .allMatch(
            piece ->
                piece.reason() == Reason.POSTPONED_ROWS
                    && piece.bucket() == null
                    && piece.declined().isEmpty());
    assertThat(report.tables().get(0).committedSnapshotIds()).hasSize(1);
    assertThat(table.rows()).hasSize(4000);
    assertThat(table.formats()).hasSize(8).containsOnly(DataFormat.PARQUET);
    try (Stream<Path> files = Files.walk(folder)) {
      assertThat(files.filter(file -> file.toString().endsWith(".parquet"))).hasSize(8);
    }
  }

  @Test
  void aWriterThatIsMissingFailsThePartition() throws Exception {
    create("postpone.default-bucket-num=8");
    writer.commit(table.newRows("a", 4000));

    InlineRun.Rows report =
        InlineRun.onShards(
            table.compact(),
            4,
            results ->
                results.set(
                    1,
                    new PieceResult(
                        results.get(1).piece(), results.get(0).rewritten(), null, null)));

    assertThat(report.pieces())
        .allMatch(
            piece -> piece.outcome() == Outcome.FAILED && piece.error().contains("do not make up"));
    assertThat(table.entries()).singleElement().returns(-2, ManifestEntry::bucket);
  }

  @ParameterizedTest
  @ValueSource(ints = {3000, 5000})
  void aKeyWithThousandsOfNewRowsIsFoldedInOrder(int rows) throws Exception {
    create(SUMS);
    for (long key = 0; key < 3; key++) {
      long id = key;
      writer.commit(
          LongStream.range(0, rows).mapToObj(i -> PaimonTable.row("a", id, 1L, "n" + i)).toList());
    }

    Report report = Runs.expect(Status.COMPACTED, table.compact());

    assertThat(report.groups().get(0).declined()).hasSize(rows > 4096 ? 1 : 0);
    assertThat(table.rows())
        .hasSize(3)
        .allMatch(row -> row.endsWith("%d, n%d]".formatted(rows, rows - 1)));
  }

  @Test
  void rowsThatArePostponedDuringARunStayTheNewer() throws Exception {
    create("");
    writer.commit(List.of(PaimonTable.row("a", 1L, 1L, "first")));
    Steps steps = table.plan(table.settings());
    List<ChangeSet> groups = steps.rewrite();
    writer.commit(List.of(PaimonTable.row("a", 1L, 2L, "second")));

    assertThat(steps.commit(groups).verdicts())
        .singleElement()
        .returns(Outcome.COMMITTED, GroupVerdict::outcome);
    assertThat(table.rows()).containsExactly("+I[a, 1, 1, first]");
    table.screed();
    assertThat(table.rows()).containsExactly("+I[a, 1, 2, second]");
  }

  @Test
  void aBatchWriteToTheRealBucketsIsAConflictOfItsPartition() throws Exception {
    create("postpone.default-bucket-num=2");
    writer.commit(
        List.of(
            PaimonTable.row("a", 1L, 1L, "streamed"), PaimonTable.row("b", 1L, 1L, "streamed")));
    Steps steps = table.plan(table.settings());
    List<ChangeSet> groups = steps.rewrite();
    writeABatch();

    assertThat(steps.commit(groups).verdicts())
        .extracting(verdict -> verdict.group().partition(), GroupVerdict::outcome)
        .containsExactlyInAnyOrder(
            tuple("part=a", Outcome.CONFLICTED), tuple("part=b", Outcome.COMMITTED));
    table.screed();
    assertThat(table.rows()).containsExactly("+I[a, 1, 1, streamed]", "+I[b, 1, 1, streamed]");
  }

  /** Strict mode would let the batch pass, if it came between Screed's own check and the commit. */
  @Test
  void aBatchWriteAtAnyMomentOfTheCommitIsSeen() throws Exception {
    create("postpone.default-bucket-num=2");
    writer.commit(List.of(PaimonTable.row("a", 1L, 1L, "streamed")));
    Steps steps = table.plan(table.settings());
    List<ChangeSet> groups = steps.rewrite();
    PaimonPin pin = RecordCodec.decode(PaimonPin.class, steps.table().pin().state());
    AtomicBoolean written = new AtomicBoolean();

    try (LoadedPaimonTable loaded = LoadedPaimonTable.load(table.ref(), "main", steps.settings())) {
      FileIO watched =
          new LocalFileIO() {
            @Override
            public PositionOutputStream newOutputStream(
                org.apache.paimon.fs.Path path, boolean overwrite) throws IOException {
              if (!written.getAndSet(true)) {
                assertThatCode(PostponedBucketsTest.this::writeABatch).doesNotThrowAnyException();
              }
              return super.newOutputStream(path, overwrite);
            }
          };
      PaimonTableView view =
          new PaimonTableView(
              new LoadedPaimonTable(watched, loaded.location(), loaded.environment(), null),
              steps.table(),
              pin,
              steps.settings());

      assertThat(new PaimonCommitter(view, groups, Set.of()).commit(groups).verdicts())
          .singleElement()
          .returns(Outcome.CONFLICTED, GroupVerdict::outcome);
    }
    assertThat(table.rows()).containsExactly("+I[a, 1, 7, batch]");
  }

  /** A sum shows a row that is lost or doubled, and the last note one that is out of order. */
  @Test
  void runsBesideALiveWriterLoseAndDoubleNothing() throws Exception {
    create(SUMS + " postpone.default-bucket-num=3");
    int commits = 25;
    FutureTask<Void> writing =
        new FutureTask<>(
            () -> {
              for (int commit = 0; commit < commits; commit++) {
                String note = "n" + commit;
                writer.commit(
                    LongStream.range(0, 20)
                        .mapToObj(id -> PaimonTable.row("a", id, 1L, note))
                        .toList());
              }
              return null;
            });
    new Thread(writing).start();

    while (!writing.isDone()) {
      assertThat(InlineRun.of(table.compact().withMode(Mode.MINOR)).errors()).isEmpty();
    }
    writing.get();
    table.screed();

    assertThat(table.rows())
        .hasSize(20)
        .allMatch(row -> row.endsWith("%d, n%d]".formatted(commits, commits - 1)));
  }

  @Test
  void upkeepTakesDeadPostponedFilesAndKeepsLiveOnes() throws Exception {
    create("");
    writer.commit(table.newRows("a", 10));
    Path live = table.liveFiles().get(0).path();
    Path dead =
        Files.copy(
            live, live.resolveSibling(live.getFileName().toString().replace("-0.avro", "-9.avro")));
    Files.setLastModifiedTime(dead, FileTime.fromMillis(1));

    InlineUpkeep.of(table.compact().withMode(Mode.NONE).withRemoveOrphans(true));

    assertThat(dead).doesNotExist();
    table.screed();
    assertThat(table.rows()).hasSize(10);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void deletesThatTheTableNowIgnoresRemoveNoRowAndAreNotLogged(boolean fastPaths) throws Exception {
    create("changelog-producer=input");
    writer.commit(
        List.of(
            PaimonTable.row("a", 1L, 1L, "kept"),
            PaimonTable.deletion("a", 1L, 1L, "kept"),
            PaimonTable.deletion("a", 2L, 1L, "unknown"),
            PaimonTable.deletion("b", 3L, 1L, "alone")));
    table.alter(SchemaChange.setOption("ignore-delete", "true"));

    InlineRun.Ending run = InlineRun.of(table.compact().withFastPaths(fastPaths).withVerify(true));

    assertThat(run.errors()).isEmpty();
    StreamTableScan changes = table.load().newStreamScan();
    changes.restore(table.latest().id());
    assertThat(PaimonTable.read(table.load(), changes.plan().splits()))
        .containsExactly("+I[a, 1, 1, kept]")
        .isEqualTo(table.rows());
  }

  /** Paimon names the local files of its lookups after the partition's values. */
  @Test
  void theLibraryLooksUpRowsInAPartitionWithASlash() throws Exception {
    create(PaimonTable.VECTORS);
    writer.commit(table.newRows("2026/01", 3000));
    table.screed();
    writer.commit(List.of(PaimonTable.row("2026/01", 1L, 1L, "newer")));

    InlineRun.Ending run = InlineRun.of(table.compact().withMode(Mode.MINOR).withFastPaths(false));

    assertThat(run.errors()).isEmpty();
    assertThat(table.filesWithVectors()).hasSize(1);
    assertThat(table.rowsAsRead()).hasSize(3000).contains("+I[2026/01, 1, 1, newer]");
  }

  @Test
  void filesThatAnotherBucketOptionLeftBehindAreRefusedWithTheWayOut() throws Exception {
    create("");
    writer.commit(table.newRows("a", 10));
    table.alter(SchemaChange.setOption("bucket", "2"));

    assertThat(InlineRun.of(table.compact()).errors())
        .singleElement()
        .asString()
        .contains("Set bucket=-2 again");
    table.alter(SchemaChange.setOption("bucket", "-2"));
    table.screed();
    assertThat(table.rows()).hasSize(10);
  }

  private void create(String options) throws Exception {
    table = PaimonTable.create(folder, Kind.FIXED_KEY, ("bucket=-2 " + options).split(" "));
    writer = new PostponedWriter(table, 0);
  }

  private void writeABatch() throws Exception {
    FileStoreTable loaded = table.load();
    Map<String, String> fixed = new HashMap<>(loaded.options());
    fixed.put("bucket", "2");
    PaimonTable.write(
        loaded.copy(loaded.schema().copy(fixed)), List.of(PaimonTable.row("a", 1L, 7L, "batch")));
  }
}
