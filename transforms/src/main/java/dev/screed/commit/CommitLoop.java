package dev.screed.commit;

import dev.screed.config.Settings;
import dev.screed.error.Failure;
import dev.screed.error.Secrets;
import dev.screed.model.ChangeSet;
import dev.screed.model.Group;
import dev.screed.model.GroupVerdict;
import dev.screed.spi.CommitResult;
import dev.screed.table.Outcome;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Replaces groups' inputs in one snapshot. Before the first attempt and after each unconfirmed one
 * it asks the table what this run has committed, so that a retry commits nothing twice. It removes
 * a new file only if its group has landed or never can, and a complete history does not show it. An
 * instance serves one call.
 */
public abstract class CommitLoop<H extends RunHistory> {
  private static final Logger LOG = LoggerFactory.getLogger(CommitLoop.class);

  /**
   * Why a group is left out of the commit, unless the history shows that it has landed.
   *
   * @param beyondCommit whether no attempt can commit its new files any more, not even one that
   *     overlaps this one. Only then may they be removed.
   * @param touched the inputs that cannot commit, if the rest of the group still may
   */
  public record Rejection(
      Outcome outcome, String error, boolean beyondCommit, Set<String> touched) {
    public Rejection(Outcome outcome, String error, boolean beyondCommit) {
      this(outcome, error, beyondCommit, Set.of());
    }
  }

  public sealed interface Attempt<H> {}

  public record Landed<H>(long snapshotId) implements Attempt<H> {}

  /** The table is as the groups would leave it, so it needs no commit. */
  public record Needless<H>() implements Attempt<H> {}

  /** Only the history that is read after it can tell. {@code ifNotLanded} is given that history. */
  public record Unconfirmed<H>(
      String cause, Optional<String> warningIfLanded, Function<H, NextStep> ifNotLanded)
      implements Attempt<H> {}

  public sealed interface NextStep {}

  /** Tries again at once, with the other groups if any are left. */
  public record RetryWithout(Map<Group, Rejection> rejected) implements NextStep {}

  /** Waits, reads the history again, and then tries again. */
  public record RetryAfter(Runnable pause) implements NextStep {}

  /** Gives all groups this verdict, and removes nothing. */
  public record GiveUp(Outcome outcome, String error) implements NextStep {}

  private final List<GroupVerdict> verdicts = new ArrayList<>();
  private final Map<Group, GroupVerdict.Loss> losses = new HashMap<>();
  private final Set<String> snapshotIds = new LinkedHashSet<>();
  private final List<String> warnings = new ArrayList<>();
  private final List<Long> exclusive = new ArrayList<>();
  private final String table;
  private final String retention;
  private final boolean hasTimeLimit;

  /** {@code retention} is the table's setting that says how long snapshots are kept. */
  protected CommitLoop(String table, String retention, Settings settings) {
    this.hasTimeLimit = settings.maxDuration() != null;
    this.table = Secrets.hide(table);
    this.retention = retention;
  }

  protected abstract H readHistory();

  /** Asked once, before the history is read, which may so explain what this finds. */
  protected Map<Group, Rejection> unfit(List<ChangeSet> groups) {
    return Map.of();
  }

  /** Asked before each attempt, for a library whose own commit does not find every conflict. */
  protected Map<Group, Rejection> conflicts(List<ChangeSet> groups, H history) {
    return Map.of();
  }

  /** After a passing failure it may throw: the caller comes back, and the history then tells. */
  protected abstract Attempt<H> attempt(List<ChangeSet> groups, H history);

  /** All that the group's writers created. */
  protected abstract List<String> newFiles(ChangeSet group);

  /** What the attempts so far have themselves written, and would have added to the table. */
  protected List<String> filesOfAttempts() {
    return List.of();
  }

  protected abstract void delete(String location) throws IOException;

  /** Notes a snapshot that one of this call's own attempts has made. */
  protected final void madeHere(long snapshot) {
    exclusive.add(snapshot);
  }

  public final CommitResult commit(List<ChangeSet> groups) {
    Map<Group, Rejection> unfit = unfit(groups);
    H history = readHistory();
    List<ChangeSet> pending = settle(groups, history, unfit);
    for (int number = 1; !pending.isEmpty(); number++) {
      pending = settle(pending, history, conflicts(pending, history));
      if (pending.isEmpty()) {
        break;
      }
      LOG.info("{}: commit attempt {}, with {} groups", table, number, pending.size());
      Attempt<H> attempt = attempt(pending, history);
      if (attempt instanceof Needless<H>) {
        pending.forEach(this::committed);
        return result();
      } else if (!(attempt instanceof Unconfirmed<H>)) {
        long snapshot = ((Landed<H>) attempt).snapshotId();
        pending.forEach(group -> landed(group, snapshot));
        madeHere(snapshot);
        return result();
      }
      Unconfirmed<H> unconfirmed = (Unconfirmed<H>) attempt;
      history = readHistory();
      pending = settle(pending, history, Map.of());
      if (pending.isEmpty()) {
        unconfirmed.warningIfLanded().ifPresent(warnings::add);
        break;
      }
      LOG.info("{}: commit attempt {} is not in the table: {}", table, number, unconfirmed.cause());
      NextStep next = unconfirmed.ifNotLanded().apply(history);
      if (next instanceof GiveUp end) {
        pending.forEach(group -> notCommitted(group, end.outcome(), end.error()));
        return result();
      } else if (next instanceof RetryWithout retry) {
        pending = settle(pending, history, retry.rejected());
      } else if (next instanceof RetryAfter retry) {
        retry.pause().run();
        history = readHistory();
        pending = settle(pending, history, Map.of());
      }
    }
    for (String location : filesOfAttempts()) {
      deleteIfUnused(List.of(location), history);
    }
    return result();
  }

  /** Removes those of these files that the table never held, and returns warnings. */
  protected final List<String> removeUnused(List<String> files) {
    int known = warnings.size();
    try {
      deleteIfUnused(files, readHistory());
    } catch (RuntimeException e) {
      warnings.add(
          "Files that the commit no longer needs were left behind: " + Failure.describe(e));
    }
    return List.copyOf(warnings.subList(known, warnings.size()));
  }

  /** Gives a verdict only to the groups that have landed, or of which the history cannot tell. */
  public final CommitResult findEarlier(List<ChangeSet> groups) {
    H history = readHistory();
    List<ChangeSet> others = settle(groups, history, Map.of());
    if (!history.complete()) {
      others.forEach(this::cannotTell);
    }
    return result();
  }

  /** Decides the groups that have landed already or that are rejected, and returns the others. */
  private List<ChangeSet> settle(
      List<ChangeSet> groups, H history, Map<Group, Rejection> rejected) {
    List<ChangeSet> pending = new ArrayList<>();
    for (ChangeSet group : groups) {
      Optional<Long> snapshot = history.snapshotOf(group);
      Rejection rejection = rejected.get(group.group());
      if (snapshot.isPresent()) {
        noteInputsLeft(group, history.inputsLeft(group));
        landed(group, snapshot.get());
        // It may have landed with another attempt's outputs.
        deleteOutputs(group, history);
      } else if (rejection == null) {
        pending.add(group);
      } else if (!history.complete()) {
        cannotTell(group);
      } else {
        reject(group, rejection, history).ifPresent(pending::add);
      }
    }
    return pending;
  }

  /** Returns the part of the group that can still commit. */
  private Optional<ChangeSet> reject(ChangeSet group, Rejection rejection, H history) {
    if (!rejection.touched().isEmpty()) {
      Set<String> lost = group.tiedTo(rejection.touched());
      ChangeSet spared = group.only(input -> !lost.contains(input));
      if (!spared.inputs().isEmpty() && spared.rowMismatch().isEmpty()) {
        lose(group, lost, rejection.outcome(), rejection.error());
        if (rejection.beyondCommit()) {
          deleteIfUnused(newFiles(group.only(lost::contains)), history);
        }
        return Optional.of(spared);
      }
    }
    notCommitted(group, rejection.outcome(), rejection.error());
    if (rejection.beyondCommit()) {
      deleteOutputs(group, history);
    }
    return Optional.empty();
  }

  /** Another attempt had less time, or met a conflict. */
  private void noteInputsLeft(ChangeSet group, Set<String> left) {
    if (left.isEmpty()) {
      return;
    }
    if (hasTimeLimit) {
      lose(group, left, Outcome.DEFERRED, null);
    } else {
      lose(
          group,
          left,
          Outcome.CONFLICTED,
          "Another writer changed some of these files during the run. Run again.");
    }
  }

  private void lose(ChangeSet group, Set<String> inputs, Outcome outcome, @Nullable String error) {
    losses.merge(
        group.group(),
        new GroupVerdict.Loss(inputs, outcome, error),
        (first, more) -> {
          Set<String> both = new HashSet<>(first.inputs());
          both.addAll(more.inputs());
          return new GroupVerdict.Loss(both, first.outcome(), first.error());
        });
  }

  private void landed(ChangeSet group, long snapshot) {
    if (snapshotIds.add(Long.toString(snapshot))) {
      LOG.info("{}: this run's commit is snapshot {}", table, snapshot);
    }
    committed(group);
  }

  private void committed(ChangeSet group) {
    verdicts.add(
        new GroupVerdict(group.group(), Outcome.COMMITTED, null, losses.get(group.group())));
  }

  private void notCommitted(ChangeSet group, Outcome outcome, String error) {
    verdicts.add(new GroupVerdict(group.group(), outcome, error));
  }

  private void cannotTell(ChangeSet group) {
    notCommitted(
        group,
        Outcome.UNKNOWN,
        "Snapshots since the planned one have expired or were rolled back, so the table no longer shows whether this group committed, and its new files are kept. Keep snapshots for longer than a run takes (%s), and run again."
            .formatted(retention));
  }

  /** Under a time limit, another attempt may hold only some of the pieces, and can commit those. */
  private void deleteOutputs(ChangeSet group, H history) {
    if (!hasTimeLimit || group.pieces().size() == 1 || !group.group().traits().isDividedByTasks()) {
      deleteIfUnused(newFiles(group), history);
    }
  }

  private void deleteIfUnused(List<String> files, H history) {
    if (!history.complete()) {
      return;
    }
    for (String location : history.neverAdded(files)) {
      try {
        delete(location);
        LOG.debug("{}: removed the unused output {}", table, Secrets.hide(location));
      } catch (IOException e) {
        warnings.add(
            "The unused output %s was left behind: %s".formatted(location, Failure.describe(e)));
      }
    }
  }

  private CommitResult result() {
    return new CommitResult(
        verdicts, List.copyOf(snapshotIds), List.copyOf(warnings), List.copyOf(exclusive));
  }
}
