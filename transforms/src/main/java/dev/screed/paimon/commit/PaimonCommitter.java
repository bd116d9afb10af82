package dev.screed.paimon.commit;

import static java.util.stream.Collectors.toSet;

import dev.screed.commit.CommitLoop;
import dev.screed.commit.CommitLoop.Rejection;
import dev.screed.error.Failure;
import dev.screed.model.ChangeSet;
import dev.screed.model.Group;
import dev.screed.paimon.io.CreatedFiles;
import dev.screed.paimon.table.DeletionVectors;
import dev.screed.paimon.table.LoadedPaimonTable;
import dev.screed.paimon.table.PaimonBucket;
import dev.screed.paimon.table.PaimonFileHandle;
import dev.screed.paimon.table.PaimonSnapshots;
import dev.screed.paimon.table.PaimonTableView;
import dev.screed.table.Outcome;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.paimon.CoreOptions;
import org.apache.paimon.Snapshot;
import org.apache.paimon.fs.Path;
import org.apache.paimon.manifest.ManifestCommittable;
import org.apache.paimon.operation.FileStoreCommit;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.sink.BatchWriteBuilder;
import org.apache.paimon.table.sink.TableCommitImpl;

/** Makes one attempt at a COMPACT snapshot. {@link PaimonCommitRetries} decides on the next. */
public final class PaimonCommitter extends CommitLoop<PaimonRunHistory> {
  private final PaimonTableView view;
  private final PaimonCommitRetries retries;
  private final Set<String> inputs;
  private final Set<Long> unrelated;

  /** The stamps of the snapshots that have been sent. */
  private final Set<String> users = new HashSet<>();

  /** The index files that attempts have written for the vectors of files that stay. */
  private final CreatedFiles indexFiles;

  public PaimonCommitter(PaimonTableView view, List<ChangeSet> groups, Set<Long> unrelated) {
    super(view.ref().name(), CoreOptions.SNAPSHOT_TIME_RETAINED.key(), view.settings());
    this.view = view;
    this.inputs =
        groups.stream()
            .flatMap(group -> group.inputs().stream())
            .map(PaimonFileHandle::nameOf)
            .collect(toSet());
    this.unrelated = unrelated;
    this.indexFiles = new CreatedFiles(view.table().fileIO());
    this.retries = new PaimonCommitRetries(view.options(), indexFiles);
  }

  /** The groups that a rival, and not this run, has got to first. */
  public Set<Group> findOvertaken(List<ChangeSet> failed) {
    PaimonRunHistory history = readHistory();
    return conflicts(
            failed.stream().filter(group -> history.snapshotOf(group).isEmpty()).toList(), history)
        .keySet();
  }

  @Override
  protected PaimonRunHistory readHistory() {
    PaimonRunHistory history = new PaimonRunHistory(view, inputs, unrelated);
    history.snapshotsBy(users).forEach(this::madeHere);
    return history;
  }

  @Override
  protected Map<Group, Rejection> conflicts(List<ChangeSet> groups, PaimonRunHistory history) {
    PaimonConflicts conflicts = new PaimonConflicts(view, history, groups);
    Map<Group, Rejection> rejected = new HashMap<>();
    for (ChangeSet group : groups) {
      Optional<String> conflict = conflicts.of(group);
      if (conflict.isPresent()) {
        boolean beyondCommit = conflicts.mayDiscard(group, newFiles(group));
        rejected.put(
            group.group(), new Rejection(Outcome.CONFLICTED, conflict.get(), beyondCommit));
      }
    }
    return rejected;
  }

  /** Whatever Paimon answers, only the table's history tells whether the snapshot landed. */
  @Override
  protected Attempt<PaimonRunHistory> attempt(List<ChangeSet> groups, PaimonRunHistory history) {
    Snapshot base = history.latest();
    Optional<Exception> failure = send(groups, base, history.vectors());
    Exception cause = failure.orElseGet(() -> new Failure("the table does not show it."));
    return new Unconfirmed<>(
        Failure.describe(cause),
        failure.map(e -> "The commit landed, but Paimon then reported: " + Failure.describe(e)),
        after -> retries.after(cause, base, after));
  }

  @Override
  protected List<String> newFiles(ChangeSet group) {
    return group.pieces().stream().flatMap(piece -> piece.created().stream()).toList();
  }

  @Override
  protected List<String> filesOfAttempts() {
    return indexFiles.locations();
  }

  @Override
  protected void delete(String location) throws IOException {
    view.table().fileIO().delete(new Path(location), false);
  }

  /** Says why it failed, if it did. */
  private Optional<Exception> send(List<ChangeSet> groups, Snapshot base, DeletionVectors vectors) {
    CommitMessages messages =
        new CommitMessages(
            view.tableWith(Map.of(), indexFiles), vectors, view.settings().timeZone());
    CreatedFiles files = new CreatedFiles(view.table().fileIO());
    try {
      FileStoreTable table =
          IcebergView.keptRightBy(
              view.ref(),
              view.tableWith(
                  commitOptions(base, groups), files, RealBucketGuard.around(view, base, groups)));
      ManifestCommittable changes = new ManifestCommittable(BatchWriteBuilder.COMMIT_IDENTIFIER);
      // The units of a bucket may share index files, so they make one message.
      groups.stream()
          .collect(
              Collectors.groupingBy(
                  unit -> unit.group().asUnit(0), LinkedHashMap::new, Collectors.toList()))
          .forEach(
              (bucket, units) ->
                  messages.of(ChangeSet.join(units)).forEach(changes::addFileCommittable));
      users.add(user(groups));
      try (TableCommitImpl commit = table.newCommit(user(groups))) {
        commit.ignoreEmptyCommit(true).filterAndCommitMultiple(List.of(changes));
      } catch (RuntimeException e) {
        repeatCallbacks(table, user(groups), changes, e);
        throw e;
      }
      return Optional.empty();
    } catch (Exception e) {
      return Optional.of(e);
    } finally {
      if (files.mayHavePublished()
          || LoadedPaimonTable.catalogCommits(view.table().catalogEnvironment())) {
        retries.snapshotWasSent();
      }
    }
  }

  private Map<String, String> commitOptions(Snapshot base, List<ChangeSet> groups) {
    boolean strict = view.options().deletionVectorsEnabled() || view.traits().mergesByKey();
    boolean routes =
        groups.stream().anyMatch(group -> PaimonBucket.of(group.group()).isPostponed());
    return Map.ofEntries(
        // Paimon takes the guard's refusal for a lost race, which it would run again and again.
        Map.entry(
            CoreOptions.COMMIT_MAX_RETRIES.key(),
            Integer.toString(
                Math.min(routes ? 1 : Integer.MAX_VALUE, view.options().commitMaxRetries()))),
        // Else the commit would expire snapshots and partitions, and create tags.
        Map.entry(CoreOptions.WRITE_ONLY.key(), "true"),
        Map.entry(CoreOptions.MANIFEST_MERGE_SKIP_ON_WRITE_ONLY.key(), "false"),
        // Vectors, and the files beside a merge, were compared as of the base. Paimon checks
        // neither, so strict mode covers the time since.
        Map.entry(CoreOptions.COMMIT_LAST_SAFE_SNAPSHOT.key(), Long.toString(base.id())),
        Map.entry(CoreOptions.COMMIT_STRICT_MODE_ENABLED.key(), Boolean.toString(strict)));
  }

  /** If the snapshot landed, tells the table's other views again, as a restarted writer would. */
  private static void repeatCallbacks(
      FileStoreTable table, String user, ManifestCommittable changes, RuntimeException failure) {
    try (FileStoreCommit commit = table.store().newCommit(user, table)) {
      commit.filterCommitted(List.of(changes));
    } catch (RuntimeException e) {
      failure.addSuppressed(e);
    }
  }

  /** The commit's stamp: the run, and a hash of exactly the files that it adds. */
  private String user(List<ChangeSet> groups) {
    List<String> files = new ArrayList<>();
    for (ChangeSet group : groups) {
      group.outputs().forEach(file -> files.add(file.location()));
      files.addAll(newFiles(group));
    }
    return PaimonSnapshots.userPrefix(view) + ChangeSet.hash(files.stream()).substring(0, 16);
  }
}
