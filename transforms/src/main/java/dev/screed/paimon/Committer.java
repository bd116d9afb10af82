package dev.screed.paimon;

import dev.screed.table.Committed;
import dev.screed.table.Failure;
import dev.screed.table.NewFile;
import dev.screed.table.Outcome;
import dev.screed.table.Replacement;
import dev.screed.table.Verdict;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.codec.digest.DigestUtils;
import org.apache.paimon.CoreOptions;
import org.apache.paimon.Snapshot;
import org.apache.paimon.fs.Path;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.sink.BatchWriteBuilder;
import org.apache.paimon.table.sink.TableCommitImpl;

/**
 * Replaces the groups' inputs in one COMPACT snapshot. Before and after each attempt it asks the
 * table what this run has committed, so that a retry commits nothing twice and deletes nothing that
 * is live.
 */
final class Committer {
  private static final int MOST_ATTEMPTS = 10;

  private final List<Verdict> verdicts = new ArrayList<>();
  private final Set<String> snapshotIds = new LinkedHashSet<>();
  private final List<String> warnings = new ArrayList<>();
  private final TableView view;

  Committer(TableView view) {
    this.view = view;
  }

  Committed commit(List<Replacement> groups) {
    RunHistory history = new RunHistory(view);
    List<Replacement> pending = withoutLanded(groups, history);
    for (int attempt = 1; !pending.isEmpty(); attempt++) {
      Snapshot base = history.latest();
      Vectors vectors = new Vectors(view, base);
      pending = withoutConflicts(pending, history, new Conflicts(view, base, vectors, pending));
      if (pending.isEmpty()) {
        break;
      }

      Optional<String> failure = attempt(pending, base, new CommitMessages(view.table(), vectors));
      history = new RunHistory(view);
      pending = withoutLanded(pending, history);
      if (pending.isEmpty()) {
        failure.ifPresent(
            cause -> warnings.add("The commit landed, but Paimon then reported: " + cause));
      } else if (history.latest().id() == base.id() || attempt == MOST_ATTEMPTS) {
        // A snapshot that was sent can still arrive, as long as its number is free.
        String error =
            "The commit failed but may still land, so its new files are kept: "
                + failure.orElse("the table does not show it.");
        pending.forEach(group -> verdicts.add(new Verdict(group.group(), Outcome.UNKNOWN, error)));
        break;
      }
    }
    return new Committed(verdicts, List.copyOf(snapshotIds), warnings);
  }

  /**
   * Says why it failed, if it did. Only the table's history tells whether it landed all the same.
   */
  private Optional<String> attempt(
      List<Replacement> groups, Snapshot base, CommitMessages messages) {
    FileStoreTable table =
        view.tableWith(
            Map.of(
                // Else the commit would expire snapshots and partitions, and create tags.
                CoreOptions.WRITE_ONLY.key(),
                "true",
                CoreOptions.MANIFEST_MERGE_SKIP_ON_WRITE_ONLY.key(),
                "false",
                // Deletion vectors were compared as of the base. Strict mode covers the time since.
                CoreOptions.COMMIT_LAST_SAFE_SNAPSHOT.key(),
                Long.toString(base.id()),
                CoreOptions.COMMIT_STRICT_MODE_ENABLED.key(),
                Boolean.toString(view.options().deletionVectorsEnabled())),
            view.table().fileIO());
    try (TableCommitImpl commit = table.newCommit(user(groups))) {
      commit
          .ignoreEmptyCommit(true)
          .filterAndCommit(
              Map.of(
                  BatchWriteBuilder.COMMIT_IDENTIFIER, groups.stream().map(messages::of).toList()));
      return Optional.empty();
    } catch (Exception e) {
      return Optional.of(Failure.describe(e));
    }
  }

  /** The commit's stamp: the run, and a hash of exactly the files that it adds. */
  private String user(List<Replacement> groups) {
    String files =
        groups.stream()
            .flatMap(
                group ->
                    Stream.concat(
                        group.outputs().stream().map(NewFile::location), created(group).stream()))
            .sorted()
            .collect(Collectors.joining("\n"));
    return RunHistory.userPrefix(view) + DigestUtils.sha256Hex(files).substring(0, 16);
  }

  private List<Replacement> withoutLanded(List<Replacement> groups, RunHistory history) {
    List<Replacement> pending = new ArrayList<>();
    for (Replacement group : groups) {
      Optional<Long> snapshot = history.snapshotOf(group);
      if (snapshot.isEmpty()) {
        pending.add(group);
      } else {
        snapshotIds.add(snapshot.get().toString());
        verdicts.add(new Verdict(group.group(), Outcome.COMMITTED, null));
        deleteIfUnused(group, history);
      }
    }
    return pending;
  }

  private List<Replacement> withoutConflicts(
      List<Replacement> groups, RunHistory history, Conflicts conflicts) {
    List<Replacement> pending = new ArrayList<>();
    for (Replacement group : groups) {
      Optional<String> conflict = conflicts.of(group);
      if (conflict.isEmpty()) {
        pending.add(group);
      } else if (history.complete()) {
        verdicts.add(new Verdict(group.group(), Outcome.CONFLICTED, conflict.get()));
        deleteIfUnused(group, history);
      } else {
        verdicts.add(
            new Verdict(
                group.group(),
                Outcome.UNKNOWN,
                "Snapshots since the planned one have expired or were rolled back, so the table no"
                    + " longer shows whether this group committed, and its new files are kept. Keep"
                    + " snapshots for longer than a run takes (snapshot.time-retained), and run"
                    + " again."));
      }
    }
    return pending;
  }

  private void deleteIfUnused(Replacement group, RunHistory history) {
    List<String> files = created(group);
    if (!history.complete() || history.addedAny(files)) {
      return;
    }
    for (String location : files) {
      try {
        view.table().fileIO().delete(new Path(location), false);
      } catch (IOException e) {
        warnings.add(
            "The unused output %s was left behind: %s".formatted(location, Failure.describe(e)));
      }
    }
  }

  private static List<String> created(Replacement group) {
    return group.pieces().stream()
        .flatMap(piece -> PieceHandle.of(piece).created().stream())
        .toList();
  }
}
