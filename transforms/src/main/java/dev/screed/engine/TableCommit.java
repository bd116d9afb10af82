package dev.screed.engine;

import static java.util.Objects.requireNonNull;

import dev.screed.error.Secrets;
import dev.screed.model.ChangeSet;
import dev.screed.model.FileCounts;
import dev.screed.model.Group;
import dev.screed.model.GroupVerdict;
import dev.screed.model.LiveFile;
import dev.screed.model.NewFile;
import dev.screed.model.Piece;
import dev.screed.model.RewriteResult;
import dev.screed.report.Report;
import dev.screed.spi.CommitResult;
import dev.screed.spi.PieceChecksums;
import dev.screed.table.Outcome;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Checks each group of one table, commits those that are whole and sound, and sums up. */
public final class TableCommit {
  private static final Logger LOG = LoggerFactory.getLogger(TableCommit.class);

  private static final String KEPT_FOR_OTHERS =
      "The new files of groups that failed to commit are kept, because the runner may have another"
          + " attempt under way. withRemoveOrphans(true) removes them later.";

  private final RunTable table;
  private final TableSessions sessions;
  private final RunSignals signals;
  private final RunContext.Wording wording;
  private final boolean othersMayCommit;
  private final Retries retries;
  private final Map<Group, List<PieceResult>> groups = new TreeMap<>();

  /** Left to the next run. Some may have been written, and cannot commit without the others. */
  private final List<PieceResult> deferred = new ArrayList<>();

  /** The groups of which the runner has lost or repeated a piece. */
  private final Set<Group> incomplete = new HashSet<>();

  private final List<Long> exclusive = new ArrayList<>();
  private final Map<Group, GroupVerdict> verdicts = new HashMap<>();

  /** The groups of an attempt that ended with no answer. It may land after a later one fails. */
  private final Set<Group> inDoubt = new HashSet<>();

  public TableCommit(
      RunTable table, TableSessions sessions, RunContext run, Iterable<PieceResult> results) {
    this.signals = run.signals();
    this.wording = run.wording();
    this.othersMayCommit = run.repeatsWork();
    // A stop does not cut these short: only their end tells what became of the files.
    this.retries = Retries.patient(RunSignals.NONE);
    this.table = table;
    this.sessions = sessions;
    for (PieceResult result : results) {
      groups.computeIfAbsent(result.piece().group(), group -> new ArrayList<>()).add(result);
    }
    Comparator<PieceResult> byIndex = Comparator.comparingInt(result -> result.piece().index());
    groups.values().forEach(pieces -> pieces.sort(byIndex));
  }

  /** {@code unrelated} are the snapshots of the table's earlier commits, which had other groups. */
  public TableResult commit(Set<Long> unrelated) {
    LOG.info("{}: checks {} groups for a commit", table.logName(), groups.size());
    findMixedPlans();
    setAsideUnfinished();
    List<ChangeSet> sound = new ArrayList<>();
    groups.forEach(
        (group, pieces) ->
            fault(pieces)
                .ifPresentOrElse(
                    error -> rule(new GroupVerdict(group, Outcome.FAILED, error)),
                    () -> sound.add(replacement(pieces))));
    List<ChangeSet> divided = faultyInPart();
    CommitResult committed = findEarlierCommits(divided).plus(commit(sound, unrelated));
    // A commit is idempotent, and handing it in again is the only way to learn its outcome.
    committed = committed.plus(commit(endedUnknown(sound), unrelated));
    exclusive.addAll(committed.exclusive());
    CommitResult discarded =
        discardFailed(othersMayCommit ? couldCommit(sound, divided) : Set.of());
    findOvertaken();
    return sumUp(committed.plus(discarded));
  }

  /** The snapshots that {@link #commit} has made of its own groups, and of no others. */
  List<Long> exclusiveSnapshots() {
    return exclusive;
  }

  /**
   * A runner that works out a lost step again may hand on pieces of two different selections. Then
   * some rows would be rewritten twice, and others not at all.
   */
  private void findMixedPlans() {
    Map<String, Group> owners = new HashMap<>();
    groups.forEach(
        (group, results) -> {
          List<Piece> pieces = results.stream().map(PieceResult::piece).toList();
          boolean fit =
              group.traits().isDividedByTasks()
                  ? pieces.size() == 1 || Piece.selfContained(pieces).size() == pieces.size()
                  : pieces.stream().allMatch(piece -> piece.parts().equals(pieces.get(0).parts()));
          if (!fit) {
            incomplete.add(group);
          }
          for (LiveFile input : ChangeSet.of(pieces, List.of()).inputs()) {
            Group other = owners.put(input.location(), group);
            if (other != null) {
              incomplete.addAll(List.of(group, other));
            }
          }
        });
  }

  /** Of a group that a stop or a time limit has cut short, keeps what can commit by itself. */
  private void setAsideUnfinished() {
    groups.forEach(
        (group, pieces) -> {
          List<Integer> present = pieces.stream().map(result -> result.piece().index()).toList();
          if (!present.equals(IntStream.range(0, pieces.get(0).piece().count()).boxed().toList())) {
            incomplete.add(group);
          } else if (!incomplete.contains(group)
              && pieces.stream().anyMatch(PieceResult::isDeferred)
              && pieces.stream().allMatch(one -> one.error() == null)) {
            List<Piece> finished =
                pieces.stream().filter(one -> !one.isDeferred()).map(PieceResult::piece).toList();
            Set<Integer> kept =
                Piece.selfContained(finished).stream()
                    .map(Piece::index)
                    .collect(Collectors.toSet());
            Predicate<PieceResult> waits = one -> !kept.contains(one.piece().index());
            pieces.stream().filter(waits).forEach(deferred::add);
            pieces.removeIf(waits);
          }
        });
    groups.values().removeIf(List::isEmpty);
  }

  /** A writer that fails because a rival has removed its input has only lost a race. */
  private void findOvertaken() {
    List<ChangeSet> failed =
        failed()
            .filter(pieces -> pieces.stream().anyMatch(piece -> piece.error() != null))
            .map(TableCommit::replacement)
            .toList();
    if (failed.isEmpty() || signals.isStopped()) {
      return;
    }
    Set<Group> overtaken =
        Problem.guard(() -> sessions.of(table).findOvertaken(failed), problem -> Set.of());
    String why = "Another writer changed or removed some of these files during the run. Run again.";
    overtaken.forEach(group -> rule(new GroupVerdict(group, Outcome.CONFLICTED, why)));
  }

  /** A runner may redo one piece of a committed group, and keep the others' live outputs. */
  private CommitResult findEarlierCommits(List<ChangeSet> divided) {
    if (divided.isEmpty()) {
      return CommitResult.NOTHING;
    }
    CommitResult found =
        Problem.guard(
            () -> sessions.call(table, retries, session -> session.findEarlierCommits(divided)),
            problem -> allUnknown(divided, problem));
    found.verdicts().forEach(this::rule);
    return found;
  }

  /** The divided groups that cannot commit, though some of their pieces were written. */
  private List<ChangeSet> faultyInPart() {
    return groups.values().stream()
        .filter(
            pieces ->
                pieces.get(0).piece().count() > 1
                    || incomplete.contains(pieces.get(0).piece().group()))
        .filter(pieces -> fault(pieces).isPresent())
        .map(TableCommit::replacement)
        .filter(group -> !group.pieces().isEmpty())
        .toList();
  }

  private static CommitResult allUnknown(List<ChangeSet> handed, Problem problem) {
    List<GroupVerdict> unknown =
        handed.stream().map(group -> unknown(group.group(), problem.message())).toList();
    return new CommitResult(unknown, List.of(), List.of());
  }

  private CommitResult commit(List<ChangeSet> handed, Set<Long> unrelated) {
    if (handed.isEmpty()) {
      return CommitResult.NOTHING;
    }
    Runnable reset =
        () -> {
          doubt(handed);
          sessions.reset();
        };
    Callable<CommitResult> attempt = () -> sessions.of(table).commit(handed, unrelated);
    CommitResult committed =
        Problem.guard(() -> retries.call(attempt, reset), problem -> allUnknown(handed, problem));
    for (GroupVerdict verdict : committed.verdicts()) {
      boolean mayYetLand = verdict.outcome() == Outcome.FAILED && inDoubt.contains(verdict.group());
      rule(mayYetLand ? unknown(verdict.group(), verdict.error()) : verdict);
    }
    doubt(endedUnknown(handed));
    return committed;
  }

  private List<ChangeSet> endedUnknown(List<ChangeSet> handed) {
    return handed.stream().filter(group -> ended(group.group(), Outcome.UNKNOWN)).toList();
  }

  private void rule(GroupVerdict verdict) {
    verdicts.put(verdict.group(), verdict);
  }

  private void doubt(List<ChangeSet> handed) {
    handed.forEach(group -> inDoubt.add(group.group()));
  }

  private static GroupVerdict unknown(Group group, @Nullable String cause) {
    String why = "The commit may not have landed, so its new files are kept: " + cause;
    return new GroupVerdict(group, Outcome.UNKNOWN, why);
  }

  private Stream<List<PieceResult>> failed() {
    return groups.keySet().stream().filter(group -> ended(group, Outcome.FAILED)).map(groups::get);
  }

  private boolean ended(Group group, Outcome outcome) {
    return requireNonNull(verdicts.get(group)).outcome() == outcome;
  }

  /**
   * The failed groups whose outputs another attempt may be committing: it has the same results, or
   * for a divided group a good one in place of the piece that failed here.
   */
  private Set<Group> couldCommit(List<ChangeSet> sound, List<ChangeSet> divided) {
    return Stream.concat(sound.stream(), divided.stream())
        .map(ChangeSet::group)
        .filter(group -> ended(group, Outcome.FAILED))
        .collect(Collectors.toSet());
  }

  private CommitResult discardFailed(Set<Group> kept) {
    Set<String> warnings = new LinkedHashSet<>();
    if (!kept.isEmpty()) {
      warnings.add(KEPT_FOR_OTHERS);
    }
    failed()
        .map(TableCommit::replacement)
        .filter(group -> !kept.contains(group.group()))
        .flatMap(group -> group.pieces().stream())
        .forEach(piece -> discard(piece).ifPresent(warnings::add));
    for (RewriteResult piece :
        deferred.stream().flatMap(one -> Stream.ofNullable(one.rewritten())).toList()) {
      // An earlier attempt may have had time for the group's other pieces, and committed this one.
      (othersMayCommit ? Optional.of(KEPT_FOR_OTHERS) : discard(piece)).ifPresent(warnings::add);
    }
    return new CommitResult(List.of(), List.of(), List.copyOf(warnings));
  }

  /** Returns a warning if the outputs stay. */
  private Optional<String> discard(RewriteResult piece) {
    TableSessions.Work<Optional<String>> discard =
        session -> {
          session.discard(piece);
          return Optional.empty();
        };
    return Problem.guard(
        () -> sessions.call(table, retries, discard),
        problem -> Optional.of("Outputs of failed groups were left behind: " + problem.message()));
  }

  private Optional<String> fault(List<PieceResult> pieces) {
    if (incomplete.contains(pieces.get(0).piece().group())) {
      return Optional.of("The runner lost or repeated a part of this group. Run again.");
    }
    Stream<String> errors = pieces.stream().flatMap(result -> Stream.ofNullable(result.error()));
    Stream<PieceChecksums> checksums =
        pieces.stream().flatMap(result -> Stream.ofNullable(result.checksums()));
    return errors
        .findFirst()
        .or(() -> replacement(pieces).rowMismatch())
        .or(() -> checksums.reduce(PieceChecksums::plus).flatMap(PieceChecksums::mismatch));
  }

  private static ChangeSet replacement(List<PieceResult> pieces) {
    return ChangeSet.of(
        pieces.stream().map(PieceResult::piece).toList(),
        pieces.stream().flatMap(result -> Stream.ofNullable(result.rewritten())).toList());
  }

  private static List<PieceResult> only(List<PieceResult> pieces, Predicate<String> inputs) {
    return pieces.stream().flatMap(piece -> piece.only(inputs).stream()).toList();
  }

  private TableResult sumUp(CommitResult committed) {
    List<Report.GroupRow> rows = new ArrayList<>();
    List<WriterEffort> efforts = new ArrayList<>();
    List<ChangeSet> done = new ArrayList<>();
    String name = table.logName();
    groups.forEach(
        (group, pieces) -> {
          GroupVerdict verdict = requireNonNull(verdicts.get(group));
          pieces.forEach(result -> Optional.ofNullable(result.effort()).ifPresent(efforts::add));
          List<PieceResult> ruled = pieces;
          GroupVerdict.Loss loss = verdict.loss();
          if (loss != null && fault(pieces).isEmpty()) {
            GroupVerdict lost = new GroupVerdict(group, loss.outcome(), loss.error());
            only(pieces, loss.inputs()::contains)
                .forEach(result -> rows.add(result.toRow(table.ref(), lost, wording)));
            ruled = only(pieces, input -> !loss.inputs().contains(input));
          }
          ruled.forEach(result -> rows.add(result.toRow(table.ref(), verdict, wording)));
          if (verdict.outcome() == Outcome.COMMITTED) {
            done.add(replacement(ruled));
          } else {
            String why = Secrets.hide(String.valueOf(verdict.error()));
            LOG.info("{} [{}]: {}: {}", name, group.label(), verdict.outcome(), why);
          }
        });
    for (PieceResult result : deferred) {
      GroupVerdict verdict = new GroupVerdict(result.piece().group(), Outcome.DEFERRED, null);
      rows.add(PieceResult.deferred(result.piece(), null).toRow(table.ref(), verdict, wording));
      Optional.ofNullable(result.effort()).ifPresent(efforts::add);
    }
    LOG.info("{}: committed {} groups in snapshots {}", name, done.size(), committed.snapshotIds());
    done.removeIf(group -> !group.group().traits().rewritesRows());
    RewriteResult all =
        RewriteResult.sum(done.stream().flatMap(one -> one.pieces().stream()).toList());
    Report.Files in =
        FileCounts.of(done.stream().flatMap(group -> group.inputs().stream()).toList());
    Report.Files out = FileCounts.of(all.files(), NewFile::format, NewFile::bytes);

    Report.Totals totals =
        new Report.Totals(
            in.files(), out.files(), in.bytes(), out.bytes(), all.rowsRead(), all.rowsWritten());
    List<String> snapshotIds = committed.snapshotIds();
    return new TableResult(
        table.index(), rows, efforts, totals, in, out, snapshotIds, committed.warnings());
  }
}
