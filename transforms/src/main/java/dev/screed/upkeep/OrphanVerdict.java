package dev.screed.upkeep;

import dev.screed.config.Settings;
import dev.screed.error.Failure;
import dev.screed.io.NameSet;
import dev.screed.serde.Bytes;
import dev.screed.spi.DeletedFiles;
import dev.screed.spi.FileInventory;
import dev.screed.spi.ListedFile;
import dev.screed.spi.StreamingWriter;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Permission to delete a table's unreferenced files.
 *
 * @param spared the names that the table has come to need since the search began
 * @param receipts as in {@link Trail}, summed over all workers
 * @param oldestWriter of those that may return, the one that has been quiet for longest
 */
public record OrphanVerdict(
    Bytes spared,
    List<Long> receipts,
    @Nullable StreamingWriter oldestWriter,
    List<String> warnings) {
  static final String INCOMPLETE = "the runner lost or repeated a part of the search. Run again.";

  private static final int BATCH = 1000;

  /** Deletes those of the files that are orphans. */
  public OrphanTally carryOut(
      Unreferenced found, FileInventory inventory, Settings settings, Runnable checkRunning)
      throws IOException {
    if (found.receipt() != receipts.get(found.lane())) {
      throw new Failure(INCOMPLETE);
    }
    NameSet needed = new NameSet.Builder().addAll(spared).build();
    List<ListedFile> orphans = new ArrayList<>();
    List<String> strangers = new ArrayList<>();
    long held = 0;
    for (Sightings.Suspect file : found.files()) {
      if (needed.contains(NameSet.hashOfName(file.path()))) {
        continue;
      }
      if (file.stranger()) {
        strangers.add(file.path());
      } else if (mayYetBeCommitted(file, settings)) {
        held++;
      } else {
        orphans.add(
            new ListedFile(
                inventory.root() + "/" + file.path(), file.bytes(), file.modifiedMillis()));
      }
    }
    checkRunning.run();
    DeletedFiles tally = new DeletedFiles(settings);
    if (settings.dryRun()) {
      orphans.forEach(file -> tally.deleted(file.location(), file.bytes()));
    } else {
      for (int from = 0; from < orphans.size(); from += BATCH) {
        inventory.delete(orphans.subList(from, Math.min(orphans.size(), from + BATCH)), tally);
      }
    }
    return OrphanTally.of(tally.resultOrFailure(), strangers, held, oldestWriter);
  }

  /** A file of its last checkpoint may have been begun well before its last commit. */
  private boolean mayYetBeCommitted(Sightings.Suspect file, Settings settings) {
    long age = Duration.between(settings.orphanCutoff(), settings.startedAt()).toMillis();
    return oldestWriter != null && file.modifiedMillis() >= oldestWriter.committedMillis() - age;
  }
}
