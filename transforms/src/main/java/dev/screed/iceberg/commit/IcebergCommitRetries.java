package dev.screed.iceberg.commit;

import static org.apache.iceberg.TableProperties.COMMIT_MAX_RETRY_WAIT_MS;
import static org.apache.iceberg.TableProperties.COMMIT_MAX_RETRY_WAIT_MS_DEFAULT;
import static org.apache.iceberg.TableProperties.COMMIT_MIN_RETRY_WAIT_MS;
import static org.apache.iceberg.TableProperties.COMMIT_MIN_RETRY_WAIT_MS_DEFAULT;
import static org.apache.iceberg.TableProperties.COMMIT_NUM_RETRIES;
import static org.apache.iceberg.TableProperties.COMMIT_NUM_RETRIES_DEFAULT;
import static org.apache.iceberg.TableProperties.COMMIT_TOTAL_RETRY_TIME_MS;
import static org.apache.iceberg.TableProperties.COMMIT_TOTAL_RETRY_TIME_MS_DEFAULT;
import static org.apache.iceberg.util.PropertyUtil.propertyAsInt;

import dev.screed.commit.CommitLoop.Rejection;
import dev.screed.error.Failure;
import dev.screed.error.Secrets;
import dev.screed.iceberg.table.IcebergTableView;
import dev.screed.model.ChangeSet;
import dev.screed.model.Group;
import dev.screed.table.Outcome;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.exceptions.CommitStateUnknownException;
import org.apache.iceberg.exceptions.NotFoundException;
import org.apache.iceberg.exceptions.ValidationException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Decides whether a failed commit is tried again, and paces that by {@code commit.retry.*}. The
 * table's count of retries suits writers that lose seconds of work, so a commit that is only
 * overtaken goes on until the time is up, unless the run itself sets a count.
 */
public final class IcebergCommitRetries {
  private static final Logger LOG = LoggerFactory.getLogger(IcebergCommitRetries.class);
  private static final int MOST_FRESH_STARTS = 100;

  private final IcebergTableView view;
  private final Instant deadline;
  private long pause;
  private int freshStarts;

  public IcebergCommitRetries(IcebergTableView view) {
    this.view = view;
    this.pause = setting(COMMIT_MIN_RETRY_WAIT_MS, COMMIT_MIN_RETRY_WAIT_MS_DEFAULT);
    int patience = setting(COMMIT_TOTAL_RETRY_TIME_MS, COMMIT_TOTAL_RETRY_TIME_MS_DEFAULT);
    this.deadline = Instant.now().plusMillis(patience);
  }

  /**
   * Rejects at least one group, unless a fresh start is allowed and may succeed.
   *
   * @param base what the attempt was prepared on
   * @param conflicts reads all manifests that have changed, and so is asked last
   */
  Map<Group, Rejection> blame(
      BaseTable table,
      List<ChangeSet> groups,
      TableMetadata base,
      RuntimeException failure,
      Function<Snapshot, Map<Group, Rejection>> conflicts) {
    String cause = Failure.describe(failure);
    if (failure instanceof CommitStateUnknownException) {
      String error = "The commit may still land, so its new files are kept: " + cause;
      return all(groups, Outcome.UNKNOWN, error);
    }
    boolean overtaken = overtaken(base, table.operations().refresh());
    Snapshot head = table.snapshot(view.state().branch());
    if (failure instanceof ValidationException && head != null) {
      if (overtaken
          && IcebergRunHistory.reachesPin(table, view.state())
          && freshStarts++ < MOST_FRESH_STARTS) {
        return Map.of();
      }
      Map<Group, Rejection> found = conflicts.apply(head);
      if (!found.isEmpty()) {
        freshStarts = 0;
        return found;
      } else if (overtaken) {
        return all(groups, Outcome.CONFLICTED, new RivalCommit(head).outpaces());
      }
    }
    if (!overtaken || !isLostRace(failure)) {
      return all(groups, Outcome.FAILED, "The commit was not accepted: " + cause);
    }
    return waitAfterLostRaces()
        ? Map.of()
        : all(
            groups,
            Outcome.CONFLICTED,
            "Other writers kept committing first. The new files are kept, since another attempt may"
                + " still commit them. Raise commit.retry.* with withTableOptions(), and run"
                + " again.");
  }

  /** Rejects them all, and keeps their files. */
  static Map<Group, Rejection> all(List<ChangeSet> groups, Outcome outcome, String error) {
    return groups.stream()
        .collect(Collectors.toMap(ChangeSet::group, group -> new Rejection(outcome, error, false)));
  }

  /** Whether any other commit, on any branch, came between the two. */
  private static boolean overtaken(TableMetadata before, TableMetadata now) {
    return !Objects.equals(before.metadataFileLocation(), now.metadataFileLocation());
  }

  /** Whether the failure is what an overtaken commit gets, and not a fault of the store. */
  private static boolean isLostRace(RuntimeException failure) {
    return failure instanceof LocalCommitRace.Lost
        || (failure instanceof CommitFailedException
            && !(failure.getCause() instanceof IOException));
  }

  /** For a commit that has used up Iceberg's own retries. Returns false if it is to give up. */
  private boolean waitAfterLostRaces() {
    return !view.settings().tableOptions().containsKey(COMMIT_NUM_RETRIES) && sleep();
  }

  /** Runs work that reads or changes the newest metadata, again if another commit is in its way. */
  public <T> T onNewest(TableOperations operations, Function<TableMetadata, T> work) {
    for (int retries = 0; ; retries++) {
      TableMetadata base = operations.refresh();
      try {
        return work.apply(base);
      } catch (CommitFailedException | LocalCommitRace.Lost | NotFoundException e) {
        boolean again =
            retries < setting(COMMIT_NUM_RETRIES, COMMIT_NUM_RETRIES_DEFAULT)
                ? sleep()
                : overtaken(base, operations.refresh()) && waitAfterLostRaces();
        if (!again) {
          throw e;
        }
      }
    }
  }

  private boolean sleep() {
    // Rivals that met should not come back together.
    long millis = ThreadLocalRandom.current().nextLong(pause / 2, pause + 1);
    if (Instant.now().plusMillis(millis).isAfter(deadline)) {
      return false;
    }
    LOG.info("{}: overtaken, so waiting {} ms", Secrets.hide(view.table().name()), millis);
    pause =
        Math.min(2 * pause, setting(COMMIT_MAX_RETRY_WAIT_MS, COMMIT_MAX_RETRY_WAIT_MS_DEFAULT));
    try {
      Thread.sleep(millis);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new Failure("The commit was interrupted.", e);
    }
    return true;
  }

  private int setting(String key, int usual) {
    return propertyAsInt(view.state().properties(), key, usual);
  }
}
