package dev.screed.spi;

import dev.screed.config.Settings;
import dev.screed.error.Failure;
import dev.screed.error.FailureCauses;
import dev.screed.error.Secrets;
import java.io.IOException;
import java.util.List;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.TreeMap;
import java.util.TreeSet;
import org.apache.commons.io.function.IORunnable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Counts and logs the files that a task deletes, or in a dry run would, from any thread. */
public final class DeletedFiles {
  private static final Logger LOG = LoggerFactory.getLogger(DeletedFiles.class);

  private static final int TRIES = 4;

  private final NavigableSet<String> first = new TreeSet<>();
  private final NavigableMap<String, String> failed = new TreeMap<>();
  private final boolean dryRun;
  private long files;
  private long bytes;

  public DeletedFiles(Settings settings) {
    this.dryRun = settings.dryRun();
  }

  public synchronized void deleted(String location, long size) {
    if (LOG.isInfoEnabled()) {
      LOG.info(
          "{} {} ({} bytes)", dryRun ? "Would delete" : "Deleted", Secrets.hide(location), size);
    }
    files++;
    bytes += size;
    failed.remove(location);
    if (first.add(location) && first.size() > UpkeepResult.MOST_PATHS) {
      first.pollLast();
    }
  }

  /** Deletes one file, again if the store fails for a passing cause. Returns whether it is gone. */
  public boolean delete(ListedFile file, IORunnable deletion) {
    for (int tries = 1; ; tries++) {
      try {
        if (!dryRun) {
          deletion.run();
        }
        deleted(file.location(), file.bytes());
        return true;
      } catch (IOException | RuntimeException e) {
        if (tries == TRIES || !FailureCauses.areTransient(e)) {
          failed(file.location(), e);
          return false;
        }
      }
    }
  }

  public synchronized void failed(String location, Exception cause) {
    failed.put(location, Failure.describe(cause));
  }

  /** For an expiry, whose files are orphans if they stay. */
  public UpkeepResult result() {
    return whatWent()
        .warning(
            whatStayed()
                .map(text -> text + " They are orphans now, which withRemoveOrphans(true) removes.")
                .stream()
                .toList());
  }

  /** For a task that has failed if a file stays. */
  public UpkeepResult resultOrFailure() {
    return whatStayed().map(whatWent()::failing).orElseGet(this::whatWent);
  }

  private synchronized UpkeepResult whatWent() {
    List<String> paths = first.stream().map(Secrets::hide).toList();
    return new UpkeepResult(
        false, 0, files, bytes, List.of(), paths, null, List.of(), List.of(), null);
  }

  private synchronized Optional<String> whatStayed() {
    return Optional.ofNullable(failed.firstEntry())
        .map(
            one ->
                "Files that could not be deleted: %d, such as %s (%s)."
                    .formatted(failed.size(), one.getKey(), one.getValue()));
  }
}
