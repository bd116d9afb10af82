package dev.screed.iceberg.commit;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import dev.screed.commit.CommitLoop;
import dev.screed.commit.CommitLoop.NextStep;
import dev.screed.commit.CommitLoop.Rejection;
import dev.screed.commit.CommitLoop.RetryWithout;
import dev.screed.error.Failure;
import dev.screed.error.FailureCauses;
import dev.screed.iceberg.deletes.PositionFiles;
import dev.screed.iceberg.table.IcebergPartition;
import dev.screed.iceberg.table.IcebergTableView;
import dev.screed.io.ParallelRequests;
import dev.screed.model.ChangeSet;
import dev.screed.model.Group;
import dev.screed.model.GroupVerdict;
import dev.screed.model.NewFile;
import dev.screed.spi.CommitResult;
import dev.screed.table.Outcome;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.StreamSupport;
import org.apache.commons.io.function.Uncheck;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotUpdate;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.TableUtil;
import org.apache.iceberg.exceptions.CommitStateUnknownException;

/** Makes attempts at one Iceberg commit. {@link IcebergCommitRetries} decides on the next. */
public abstract class IcebergCommit extends CommitLoop<IcebergRunHistory> {
  private static final String FILES_HASH = "screed.files-sha256";

  final IcebergTableView view;
  final BaseTable table;
  final InputChanges changes;

  /** Files that no other attempt can commit. Those that the table never held go at the end. */
  final Set<String> ownFiles = ConcurrentHashMap.newKeySet();

  private final IcebergCommitRetries retries;

  private final Set<Long> unrelated;

  IcebergCommit(IcebergTableView view, List<ChangeSet> groups, Set<Long> unrelated) {
    super(view.table().name(), TableProperties.MAX_SNAPSHOT_AGE_MS, view.settings());
    this.view = view;
    this.unrelated = unrelated;
    this.table = CheckedOperations.around(view);
    this.retries = new IcebergCommitRetries(view);
    this.changes =
        new InputChanges(table, requireNonNull(view.state().snapshotId()), groups, unrelated);
  }

  /** The update, validated from {@link InputChanges#seen}. Empty if it would change nothing. */
  abstract Optional<SnapshotUpdate<?>> update(List<ChangeSet> groups) throws IOException;

  /** Whether the update is still right on a parent that has changed none of the inputs. */
  abstract boolean holdsOn(Snapshot parent);

  /** Asked once Iceberg has rejected an update, and the snapshots do not say why. */
  abstract Map<Group, Rejection> unseenConflicts(Snapshot head, List<ChangeSet> groups);

  /** Is told of the groups that have committed, if any have, and returns warnings. */
  abstract List<String> afterCommitOf(List<ChangeSet> groups);

  public CommitResult commitAndTidy(List<ChangeSet> groups) {
    CommitResult result = commit(groups);
    Set<Group> done =
        result.verdicts().stream()
            .filter(verdict -> verdict.outcome() == Outcome.COMMITTED)
            .map(GroupVerdict::group)
            .collect(toSet());
    List<String> warnings = new ArrayList<>();
    if (!done.isEmpty()) {
      warnings.addAll(
          afterCommitOf(groups.stream().filter(group -> done.contains(group.group())).toList()));
    }
    if (!ownFiles.isEmpty()
        && result.verdicts().stream().noneMatch(verdict -> verdict.outcome() == Outcome.UNKNOWN)) {
      warnings.addAll(removeUnused(List.copyOf(ownFiles)));
    }
    return result.plus(new CommitResult(List.of(), List.of(), warnings));
  }

  @Override
  protected IcebergRunHistory readHistory() {
    return IcebergRunHistory.read(
        table, view.state(), view.settings().runId(), unrelated, changes::wasHandedIn);
  }

  /** An earlier attempt at this very commit may have failed, and removed the outputs. */
  @Override
  protected Map<Group, Rejection> unfit(List<ChangeSet> groups) {
    List<String> outputs = groups.stream().flatMap(group -> newFiles(group).stream()).toList();
    Set<String> gone =
        Uncheck.get(() -> ParallelRequests.map(outputs, this::ifGone)).stream()
            .flatMap(Optional::stream)
            .collect(toSet());
    return IcebergCommitRetries.all(
        groups.stream().filter(group -> newFiles(group).stream().anyMatch(gone::contains)).toList(),
        Outcome.FAILED,
        "An output is gone, removed by an earlier attempt at the commit or by a clean-up. Run"
            + " again.");
  }

  private Optional<String> ifGone(String location) {
    return table.io().newInputFile(location).exists() ? Optional.empty() : Optional.of(location);
  }

  @Override
  protected Attempt<IcebergRunHistory> attempt(List<ChangeSet> groups, IcebergRunHistory history) {
    changes.keepOnly(groups);
    TableMetadata base = table.operations().current();
    try {
      Optional<SnapshotUpdate<?>> update = Uncheck.apply(this::update, groups);
      return update.isEmpty() ? new Needless<>() : new Landed<>(send(update.get(), groups));
    } catch (RuntimeException failure) {
      if (FailureCauses.areTransient(failure)) {
        throw failure;
      }
      // Before the history is read: what looks like a rival may be another attempt of this run.
      NextStep next =
          new RetryWithout(
              retries.blame(table, groups, base, failure, head -> unseenConflicts(head, groups)));
      return new Unconfirmed<>(Failure.describe(failure), Optional.empty(), after -> next);
    }
  }

  @Override
  protected List<String> newFiles(ChangeSet group) {
    return group.outputs().stream().map(NewFile::location).toList();
  }

  @Override
  protected void delete(String location) throws IOException {
    try {
      table.io().deleteFile(location);
    } catch (RuntimeException e) {
      throw new IOException(e);
    }
  }

  PositionFiles positionFiles(ChangeSet group) {
    return new PositionFiles(view, IcebergPartition.of(group.group()), ownFiles::add);
  }

  private long send(SnapshotUpdate<?> update, List<ChangeSet> groups) {
    int version = TableUtil.formatVersion(table);
    String runId = view.settings().runId();
    String hash = ChangeSet.hash(groups.stream().flatMap(group -> newFiles(group).stream()));
    update.toBranch(view.state().branch());
    update.set(IcebergRunHistory.RUN_ID, runId);
    update.set(FILES_HASH, hash);
    // Iceberg's retries reuse manifests, which an upgrade in between would outdate.
    update.validateWith(
        ancestors ->
            TableUtil.formatVersion(table) == version
                && StreamSupport.stream(ancestors.spliterator(), false)
                    .limit(1)
                    .allMatch(
                        parent ->
                            (version == 1 || changes.readOnTo(parent.snapshotId()))
                                && holdsOn(parent)));
    update.commit();
    return IcebergRunHistory.stamped(table, FILES_HASH, hash).stream()
        .filter(IcebergRunHistory.stamped(table, IcebergRunHistory.RUN_ID, runId)::contains)
        .reduce((older, newer) -> newer)
        .map(Long::parseLong)
        .orElseThrow(
            () ->
                new CommitStateUnknownException(
                    new Failure("The table does not show the commit that it accepted.")));
  }
}
