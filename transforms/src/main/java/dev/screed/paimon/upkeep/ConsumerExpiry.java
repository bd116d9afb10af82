package dev.screed.paimon.upkeep;

import static java.util.Objects.requireNonNull;

import dev.screed.paimon.io.PaimonStoreFiles;
import dev.screed.spi.DeletedFiles;
import dev.screed.spi.UpkeepResult;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.apache.paimon.consumer.ConsumerManager;
import org.apache.paimon.fs.FileStatus;
import org.apache.paimon.fs.Path;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.utils.BranchManager;

/**
 * Forgets the streaming readers that have recorded no progress for {@code
 * consumer.expiration-time}.
 */
record ConsumerExpiry(UpkeptTable upkept) {
  /** Paimon's own compares times of day in the worker's zone, and says nothing of what it did. */
  UpkeepResult run() throws IOException {
    DeletedFiles tally = new DeletedFiles(upkept.settings());
    FileStoreTable table = upkept.expiring(tally, name -> false);
    Duration life = requireNonNull(upkept.options().consumerExpireTime());
    long cutoff = upkept.settings().startedAt().minus(life).toEpochMilli();
    Path folder =
        new Path(BranchManager.branchPath(table.location(), upkept.options().branch()), "consumer");
    List<String> expired = new ArrayList<>();
    for (FileStatus file : PaimonStoreFiles.entriesOf(table.fileIO(), folder)) {
      String name = file.getPath().getName();
      // A store that knows no time gives 0.
      boolean old = file.getModificationTime() > 0 && file.getModificationTime() < cutoff;
      if (old
          && name.startsWith(ConsumerManager.CONSUMER_PREFIX)
          && table.fileIO().delete(new Path(folder, name), false)) {
        expired.add(name.substring(ConsumerManager.CONSUMER_PREFIX.length()));
      }
    }
    return tally.result().naming(expired);
  }
}
