package dev.screed.iceberg.commit;

import static java.util.Objects.requireNonNull;

import dev.screed.commit.CommitLoop;
import dev.screed.commit.CommitLoop.NextStep;
import dev.screed.commit.CommitLoop.Rejection;
import dev.screed.commit.CommitLoop.RetryWithout;
import dev.screed.error.Failure;
import dev.screed.error.FailureCauses;
import dev.screed.iceberg.table.DataFileHandle;
import dev.screed.iceberg.table.DeleteFileHandle;
import dev.screed.iceberg.table.IcebergPartition;
import dev.screed.iceberg.table.IcebergPin;
import dev.screed.iceberg.table.IcebergTableView;
import dev.screed.iceberg.table.NewDataFiles;
import dev.screed.model.ChangeSet;
import dev.screed.model.Group;
import dev.screed.model.LiveDelete;
import dev.screed.model.NewFile;
import dev.screed.table.Outcome;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.RewriteFiles;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.TableUtil;
import org.apache.iceberg.exceptions.CommitStateUnknownException;

/** Makes one attempt at an Iceberg commit. {@link IcebergCommitRetries} decides on the next. */
public final class IcebergCommitter extends CommitLoop<IcebergRunHistory> {
  private static final String FILES_HASH = "screed.files-sha256";

  private final BaseTable table;
  private final IcebergCommitRetries retries;
  private final IcebergPin state;
  private final String runId;

  public IcebergCommitter(IcebergTableView view) {
    super(view.table().name(), TableProperties.MAX_SNAPSHOT_AGE_MS, view.settings());
    this.table = CheckedOperations.around(view);
    this.retries = new IcebergCommitRetries(view);
    this.state = view.state();
    this.runId = view.settings().runId();
  }

  @Override
  protected IcebergRunHistory readHistory() {
    return IcebergRunHistory.read(table, state, runId);
  }

  /** An earlier attempt at this very commit may have failed, and removed the outputs. */
  @Override
  protected Map<Group, Rejection> unfit(List<ChangeSet> groups) {
    Predicate<String> gone = location -> !table.io().newInputFile(location).exists();
    return IcebergCommitRetries.all(
        groups.stream().filter(group -> newFiles(group).stream().anyMatch(gone)).toList(),
        Outcome.FAILED,
        "An output is gone, removed by an earlier attempt at the commit or by a clean-up. Run"
            + " again.");
  }

  @Override
  protected Attempt<IcebergRunHistory> attempt(List<ChangeSet> groups, IcebergRunHistory history) {
    TableMetadata base = table.operations().refresh();
    try {
      return new Landed<>(send(groups));
    } catch (RuntimeException failure) {
      if (FailureCauses.areTransient(failure)) {
        throw failure;
      }
      // Before the history is read: what looks like a rival may be another attempt of this run.
      NextStep next = new RetryWithout(retries.blame(table, groups, base, failure));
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

  private long send(List<ChangeSet> groups) {
    RewriteFiles rewrite = table.newRewrite().toBranch(state.branch());
    rewrite.validateFromSnapshot(requireNonNull(state.snapshotId()));
    int version = TableUtil.formatVersion(table);
    // Iceberg's retries reuse manifests, which an upgrade in between would outdate.
    rewrite.validateWith(
        ancestors ->
            TableUtil.formatVersion(table) == version
                && new IcebergConflicts(table, state).noneHiddenIn(ancestors, groups));
    if (version > 1) {
      // With the planned snapshot's number, equality deletes committed since apply to the outputs.
      rewrite.dataSequenceNumber(state.sequenceNumber());
    }
    for (ChangeSet group : groups) {
      IcebergPartition partition = IcebergPartition.of(group.group());
      PartitionSpec spec = partition.spec(table);
      StructLike tuple = partition.tuple(spec);
      PartitionSpec keeping = IcebergPartition.keepingTuples(spec);
      DataFiles.Builder entries = DataFiles.builder(keeping);
      group
          .inputs()
          .forEach(file -> rewrite.deleteFile(DataFileHandle.rebuild(file, entries, tuple)));
      spentDeletes(group)
          .forEach(delete -> rewrite.deleteFile(DeleteFileHandle.rebuild(delete, keeping, tuple)));
      group.outputs().forEach(file -> rewrite.addFile(NewDataFiles.inPartition(file, spec, tuple)));
    }
    String hash = ChangeSet.hash(groups.stream().flatMap(group -> newFiles(group).stream()));
    rewrite.set(IcebergRunHistory.RUN_ID, runId).set(FILES_HASH, hash).commit();
    for (String id : IcebergRunHistory.stamped(table, FILES_HASH, hash)) {
      if (IcebergRunHistory.stamped(table, IcebergRunHistory.RUN_ID, runId).contains(id)) {
        return Long.parseLong(id);
      }
    }
    throw new CommitStateUnknownException(
        new Failure("The table does not show the commit that it accepted."));
  }

  /** The position deletes that name no file but those being replaced. */
  private static Stream<LiveDelete> spentDeletes(ChangeSet group) {
    return group.inputs().stream()
        .flatMap(file -> file.deletes().stream())
        .filter(delete -> !delete.byKey())
        .collect(Collectors.groupingBy(Function.identity(), Collectors.counting()))
        .entrySet()
        .stream()
        .filter(named -> named.getValue() == DeleteFileHandle.of(named.getKey()).namedFiles())
        .map(Map.Entry::getKey);
  }
}
