package dev.screed.paimon.scan;

import static org.assertj.core.api.Assertions.assertThat;

import dev.screed.model.ChangeSet;
import dev.screed.paimon.PaimonTable;
import dev.screed.table.Mode;
import dev.screed.testing.Steps;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.apache.paimon.disk.IOManager;
import org.apache.paimon.table.sink.BatchTableCommit;
import org.apache.paimon.table.sink.BatchTableWrite;
import org.apache.paimon.table.sink.BatchWriteBuilder;
import org.apache.paimon.table.sink.CommitMessage;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CompactingWritersTest {
  @TempDir Path folder;

  /** If Paimon comes to refuse the batch job's commit, the manual's caution can go. */
  @Test
  void keysThatABatchCompactorDoubledAreWarnedOfAndMergedByTheNextRun() throws Exception {
    PaimonTable table =
        PaimonTable.create(
            folder.resolve("t"),
            PaimonTable.Kind.FIXED_KEY,
            PaimonTable.VECTORS,
            "write-only=true");
    table.append("a", 100);
    table.screed();
    Steps run = table.plan(table.settings().rewriteAll(true));
    List<ChangeSet> rewritten = run.rewrite();
    table.write(PaimonTable.row("a", 1L, 7L, "updated"));

    BatchWriteBuilder rival = table.load("write-only=false").newBatchWriteBuilder();
    try (IOManager spill = IOManager.create(folder.toString());
        BatchTableWrite write = rival.newWrite();
        BatchTableCommit commit = rival.newCommit()) {
      write.withIOManager(spill);
      write.compact(table.entries().get(0).partition(), 0, /* fullCompaction= */ false);
      List<CommitMessage> compacted = write.prepareCommit();
      assertThat(run.commit(rewritten).snapshotIds()).hasSize(1);
      assertThat(warnings(table)).isEmpty();
      commit.commit(compacted);
    }

    assertThat(table.rowsAsRead()).hasSize(101);
    assertThat(warnings(table)).singleElement().asString().contains("bucket 0 of part=a");
    table.screed(table.settings().rewriteAll(true));
    assertThat(table.rowsAsRead()).hasSize(100).anyMatch(row -> row.contains("updated"));
    assertThat(warnings(table)).isEmpty();
  }

  @Test
  void vectorsOfLiveFilesDrawNoWarning() throws Exception {
    PaimonTable table =
        PaimonTable.create(
            folder, PaimonTable.Kind.FIXED_KEY, PaimonTable.VECTORS, "write-only=true");
    table.append("a", 100);
    table.screed();
    table.write(PaimonTable.row("a", 1L, 7L, "updated"));
    table.compactWithPaimon(Mode.MINOR);

    assertThat(table.filesWithVectors()).hasSize(1);
    assertThat(warnings(table)).isEmpty();
  }

  private static List<String> warnings(PaimonTable table) throws IOException {
    return table.plan(table.settings()).warnings();
  }
}
