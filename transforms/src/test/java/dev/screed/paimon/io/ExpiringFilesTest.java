package dev.screed.paimon.io;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.screed.config.Settings;
import dev.screed.paimon.PaimonTable;
import dev.screed.spi.DeletedFiles;
import java.io.IOException;
import org.apache.paimon.fs.FileIO;
import org.apache.paimon.fs.Path;
import org.apache.paimon.fs.local.LocalFileIO;
import org.apache.paimon.table.FileStoreTableFactory;
import org.apache.paimon.table.sink.BatchTableCommit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ExpiringFilesTest {
  @TempDir java.nio.file.Path folder;

  @Test
  void tagThatCannotBeDeletedKeepsItsFiles() throws Exception {
    PaimonTable table =
        PaimonTable.create(
            folder,
            PaimonTable.Kind.UNAWARE,
            "snapshot.num-retained.min=1",
            "snapshot.num-retained.max=1");
    table.append("a", 1);
    table.load().createTag("old");
    java.nio.file.Path tagged = table.liveFiles().get(0).path();
    try (BatchTableCommit commit = table.load().newBatchWriteBuilder().newCommit()) {
      commit.truncateTable();
    }
    table.load().newExpireSnapshots().config(table.load().coreOptions().expireConfig()).expire();
    FileIO protectingTags =
        new LocalFileIO() {
          @Override
          public boolean delete(Path path, boolean recursive) throws IOException {
            return !path.getName().startsWith("tag-") && super.delete(path, recursive);
          }
        };
    Settings settings = Settings.builder().build().startingNow();
    FileIO files =
        new ExpiringFiles(protectingTags, new DeletedFiles(settings), name -> false, settings);

    assertThatThrownBy(
            () -> FileStoreTableFactory.create(files, table.load().location()).deleteTag("old"))
        .hasMessageContainingAll("tag-old", "the store refused");

    assertThat(tagged).exists();
  }
}
