package dev.screed.paimon.merge;

import static org.assertj.core.api.Assertions.assertThat;

import dev.screed.engine.InlineRun;
import dev.screed.engine.PieceResult;
import dev.screed.model.KeyRange;
import dev.screed.model.RewriteResult;
import dev.screed.paimon.PaimonTable;
import dev.screed.paimon.PaimonTable.Kind;
import dev.screed.report.Report;
import dev.screed.report.Status;
import dev.screed.table.Distribution;
import dev.screed.table.Mode;
import dev.screed.table.Outcome;
import dev.screed.table.RewritePath;
import dev.screed.transforms.Compact;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.apache.paimon.data.GenericRow;
import org.apache.paimon.deletionvectors.DeletionVectorsIndexFile;
import org.apache.paimon.table.sink.BatchTableCommit;
import org.apache.paimon.table.sink.BatchTableWrite;
import org.apache.paimon.table.sink.BatchWriteBuilder;
import org.apache.paimon.table.sink.CommitMessage;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** One bucket, several writers, one commit. */
class DividedMergeTest {
  private static final int SHARDS = 4;

  @TempDir Path folder;

  /** Five commits that each reach over all keys, and update some of the one before. */
  private PaimonTable hotBucket(String... options) throws Exception {
    PaimonTable table = PaimonTable.create(folder, Kind.FIXED_KEY, options);
    for (int commit = 0; commit < 5; commit++) {
      write(table, 1500, 4, commit);
    }
    return table;
  }

  private static void write(PaimonTable table, int count, long step, long first) throws Exception {
    List<GenericRow> rows = table.newRows("a", count);
    for (int i = 0; i < count; i++) {
      rows.get(i).setField(1, step * i + first);
    }
    PaimonTable.write(table.load(), rows);
  }

  private static Compact small(PaimonTable table) {
    return table.compact().withTargetFileSize(200_000).withVerify(true);
  }

  @ParameterizedTest
  @ValueSource(strings = {"file.format=parquet", "file.format.per.level=0:avro"})
  void hotBucketIsSharedEvenlyAndCommittedOnce(String format) throws Exception {
    PaimonTable table = hotBucket(format);
    List<String> before = table.rows();

    InlineRun.Rows run = InlineRun.onShards(small(table), SHARDS);

    assertThat(run.pieces())
        .extracting(Report.GroupRow::shard)
        .containsExactlyInAnyOrder(0, 1, 2, 3);
    assertThat(run.pieces()).allMatch(piece -> piece.outcome() == Outcome.COMMITTED);
    assertThat(run.pieces().stream().mapToInt(Report.GroupRow::inputFiles).sum()).isEqualTo(5);
    assertThat(table.entries())
        .hasSize(SHARDS)
        .allSatisfy(file -> assertThat(file.rowCount()).isBetween(1350L, 1650L));
    assertThat(table.latest().id()).isEqualTo(6);
    assertThat(table.rows()).isEqualTo(before);
    assertThat(table.plan(table.settings()).selected()).isEmpty();
  }

  @ParameterizedTest
  @EnumSource(names = {"LINEAR", "SIZE_AWARE_BATCH"})
  void otherDistributionsKeepItWhole(Distribution distribution) throws Exception {
    assertThat(
            InlineRun.onShards(small(hotBucket()).withDistribution(distribution), SHARDS).pieces())
        .hasSize(1);
  }

  @Test
  void bucketThatOnlyPaimonCanReadStaysWhole() throws Exception {
    InlineRun.Rows run =
        InlineRun.onShards(small(hotBucket("file.format.per.level=0:orc")), SHARDS);

    assertThat(run.pieces())
        .singleElement()
        .extracting(Report.GroupRow::outcome)
        .isEqualTo(Outcome.COMMITTED);
  }

  /** What a faulty runner, or a fault in Screed, might do to the results on their way. */
  enum Mishap {
    FIRST_IS_LOST(results -> results.remove(0), "lost or repeated"),
    MIDDLE_IS_LOST(results -> results.remove(1), "lost or repeated"),
    LAST_IS_LOST(results -> results.remove(SHARDS - 1), "lost or repeated"),
    ONE_COMES_TWICE(results -> results.add(results.get(2)), "lost or repeated"),
    ONE_STANDS_IN_FOR_ANOTHER(
        results -> giveResultOf(results, 1, 2), "range 3 does not start where"),
    FIRST_STANDS_IN_FOR_THE_LAST(
        results -> giveResultOf(results, 0, 3), "range 4 does not start where"),
    ONE_SKIPS_A_ROW(DividedMergeTest::skipRow, "do not take each row of"),
    ONE_LOSES_A_FILE(DividedMergeTest::loseFile, "were written");

    final transient Consumer<List<PieceResult>> change;
    final String error;

    Mishap(Consumer<List<PieceResult>> change, String error) {
      this.change = change;
      this.error = error;
    }
  }

  private static void giveResultOf(List<PieceResult> results, int source, int target) {
    replace(results, target, results.get(source).rewritten());
  }

  private static void skipRow(List<PieceResult> results) {
    RewriteResult result = results.get(1).rewritten();
    KeyRange range = result.ranges().get(0);
    List<KeyRange.Span> spans = new ArrayList<>(range.spans());
    spans.set(3, new KeyRange.Span(spans.get(3).from() + 1, spans.get(3).until()));
    replace(results, 1, result.withRange(new KeyRange(range.from(), range.until(), spans)));
  }

  private static void loseFile(List<PieceResult> results) {
    RewriteResult result = results.get(1).rewritten();
    replace(
        results,
        1,
        RewriteResult.of(result.rowsRead(), result.rowsDeleted(), List.of())
            .withPaths(result.paths(), List.of())
            .withRange(result.ranges().get(0)));
  }

  private static void replace(List<PieceResult> results, int index, RewriteResult rewritten) {
    PieceResult own = results.get(index);
    results.set(index, new PieceResult(own.piece(), rewritten, null, own.effort()));
  }

  @ParameterizedTest
  @EnumSource
  void rangesThatDoNotMakeUpTheBucketCommitNothing(Mishap mishap) throws Exception {
    PaimonTable table = hotBucket();
    List<String> files = table.names();
    List<String> rows = table.rows();

    InlineRun.Rows run = InlineRun.onShards(small(table), SHARDS, mishap.change);

    assertThat(run.pieces())
        .isNotEmpty()
        .allSatisfy(
            piece -> {
              assertThat(piece.outcome()).isEqualTo(Outcome.FAILED);
              assertThat(piece.error()).contains(mishap.error);
            });
    assertThat(table.names()).isEqualTo(files);
    assertThat(table.rows()).isEqualTo(rows);
  }

  @Test
  void marksOfAllRangesJoinTheOldVectorsInOneIndexFile() throws Exception {
    PaimonTable table =
        PaimonTable.create(folder, Kind.FIXED_KEY, PaimonTable.VECTORS, "compaction.size-ratio=0");
    write(table, 30_000, 1, 0);
    table.compactWithPaimon(Mode.FULL);
    write(table, 100, 300, 0);
    table.compactWithPaimon(Mode.MINOR);
    write(table, 3000, 10, 1);
    List<String> before = table.rows();

    InlineRun.Rows run = InlineRun.onShards(small(table).withMode(Mode.MINOR), SHARDS);

    assertThat(run.pieces())
        .hasSize(SHARDS)
        .allMatch(piece -> piece.outcome() == Outcome.COMMITTED);
    assertThat(table.rowsAsRead().stream().sorted().toList()).isEqualTo(before);
    assertThat(
            table
                .load()
                .store()
                .newIndexFileHandler()
                .scan(table.latest(), DeletionVectorsIndexFile.DELETION_VECTORS_INDEX))
        .singleElement()
        .satisfies(
            index ->
                assertThat(index.indexFile().dvRanges().values())
                    .singleElement()
                    .matches(vector -> vector.cardinality() == 3100));
  }

  @Test
  void rangeWithTwoRowsOfOneSequenceNumberIsLeftToPaimon() throws Exception {
    PaimonTable table = hotBucket();
    BatchWriteBuilder builder = table.load().newBatchWriteBuilder();
    List<CommitMessage> messages = new ArrayList<>();
    for (int writer = 0; writer < 2; writer++) {
      try (BatchTableWrite write = builder.newWrite()) {
        write.write(PaimonTable.row("a", 2000L, 1L, "either"));
        messages.addAll(write.prepareCommit());
      }
    }
    try (BatchTableCommit commit = builder.newCommit()) {
      commit.commit(messages);
    }
    List<String> before = table.rows();

    InlineRun.Rows run = InlineRun.onShards(small(table), SHARDS);

    assertThat(run.pieces())
        .extracting(Report.GroupRow::rewritePath)
        .containsExactly(
            RewritePath.DEDUPLICATE,
            RewritePath.ROWS,
            RewritePath.DEDUPLICATE,
            RewritePath.DEDUPLICATE);
    assertThat(run.table().status()).isEqualTo(Status.COMPACTED);
    assertThat(table.rows()).isEqualTo(before);
  }
}
