package dev.screed.paimon.io;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import dev.screed.config.Settings;
import dev.screed.spi.DeletedFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.Set;
import org.apache.paimon.fs.FileIO;
import org.apache.paimon.fs.Path;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ExpiringFilesTest {
  @TempDir java.nio.file.Path folder;

  @Test
  void dryRunSkipsOrRefusesEveryChange() throws IOException {
    Path old = new Path(Files.writeString(folder.resolve("old"), "kept").toString());
    Path fresh = new Path(folder.resolve("fresh").toString());
    FileIO files =
        new ExpiringFiles(
            new LocalFiles(), new DeletedFiles(Settings.builder().build()), Set.of(), true);

    files.delete(old, false);
    files.delete(old.getParent(), true);
    files.overwriteHintFile(old, "changed");
    files.writeFile(old, "changed", true);
    for (ThrowingCallable change :
        List.<ThrowingCallable>of(
            () -> files.newOutputStream(fresh, true),
            () -> files.tryToWriteAtomic(fresh, "new"),
            () -> files.overwriteFileUtf8(old, "changed"),
            () -> files.mkdirs(fresh),
            () -> files.rename(old, fresh))) {
      assertThatIllegalStateException().isThrownBy(change);
    }

    assertThat(folder.toFile().list()).containsExactly("old");
    assertThat(folder.resolve("old")).hasContent("kept");
  }
}
