package dev.screed.engine;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import dev.screed.journal.AttemptNotes;
import dev.screed.journal.RunJournal;
import dev.screed.model.ChangeSet;
import dev.screed.model.Group;
import dev.screed.model.GroupVerdict;
import dev.screed.model.Piece;
import dev.screed.model.RewriteResult;
import dev.screed.model.Task;
import dev.screed.serde.Bytes;
import dev.screed.serde.RecordCodec;
import dev.screed.spi.PieceChecksums;
import dev.screed.spi.ProgressMeter;
import dev.screed.spi.TableSession;
import dev.screed.table.Outcome;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.apache.commons.codec.digest.DigestUtils;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Lets a runner's retry go on where the run was. A cluster that loses one worker's shuffle files
 * starts every shard again, and may open the table again too. So the run keeps a journal beside the
 * table: its pin, a receipt for each finished piece, and the names of the files that it creates.
 */
record RetryMemory(RunContext run, RunTable table, TableSessions sessions) {
  private static final Logger LOG = LoggerFactory.getLogger(RetryMemory.class);
  private static final String TABLE = "table";
  private static final String KEPT =
      "Some files of a worker that was lost are kept, because their group has not been committed,"
          + " and that worker may not be dead. withRemoveOrphans(true) removes them later.";

  /** All that decides what a piece's outputs hold, and nothing of where the plan has put it. */
  private record Work(Bytes pin, Group group, int index, int count, List<Task> tasks) {}

  private record Receipt(
      RewriteResult rewritten,
      WriterEffort effort,
      @Nullable PieceChecksums checksums,
      List<String> notes) {}

  /** The table as an earlier attempt opened it, if that one began to write. */
  RunTable resume() {
    return journal().flatMap(journal -> journal.read(TABLE, RunTable.class)).orElse(table);
  }

  /** Call it before a table's first piece. A directory's output may not have been made yet. */
  void begin() {
    journal().filter(journal -> !journal.store().findsLeftovers()).ifPresent(this::notePin);
  }

  AttemptNotes notesOf(Piece piece) {
    return new AttemptNotes(piece, pinnedSnapshot());
  }

  /** Also tells {@code notes} of each new file, through the session that the piece is using. */
  ProgressMeter noting(TableSession session, AttemptNotes notes, ProgressMeter meter) {
    RunJournal journal =
        journalOf(session).filter(one -> !one.store().findsLeftovers()).orElse(null);
    return journal == null
        ? meter
        : new ProgressMeter() {
          @Override
          public void rowsRead(long rows) {
            meter.rowsRead(rows);
          }

          @Override
          public void creating(String location) {
            notes.add(journal, location);
          }
        };
  }

  /** An earlier attempt's result, if its files are there or have been committed. */
  Optional<PieceResult> recall(Piece piece) {
    return journal()
        .flatMap(
            journal ->
                journal
                    .read(receiptOf(piece), Receipt.class)
                    .filter(
                        receipt ->
                            journal
                                    .existing(receipt.rewritten.files())
                                    .equals(receipt.rewritten.files())
                                || isCommitted(
                                    ChangeSet.of(List.of(piece), List.of(receipt.rewritten)))))
        .map(
            receipt ->
                new PieceResult(
                    piece,
                    receipt.rewritten,
                    null,
                    receipt.effort,
                    receipt.checksums,
                    receipt.notes,
                    true));
  }

  /** From now on any attempt may commit the piece's files, so its writer must not remove them. */
  PieceResult remember(PieceResult done) {
    RewriteResult rewritten = done.rewritten();
    RunJournal journal = rewritten == null ? null : journal().orElse(null);
    if (rewritten == null || journal == null) {
      return done;
    }
    if (journal.store().findsLeftovers()) {
      notePin(journal);
    }
    journal.write(
        receiptOf(done.piece()),
        new Receipt(rewritten, requireNonNull(done.effort()), done.checksums(), done.notes()));
    return new PieceResult(
        done.piece(), rewritten, null, done.effort(), done.checksums(), done.notes(), true);
  }

  /** The commit has dealt with the files of these results. */
  void settle(List<PieceResult> results) {
    journal()
        .ifPresent(
            journal ->
                journal.delete(results.stream().flatMap(one -> one.notes().stream()).toList()));
  }

  /**
   * After the table's last commit, removes the files of dead attempts, and then the journal. It
   * must precede the upkeep, which may expire the pinned snapshot. Returns warnings.
   */
  List<String> close() {
    RunJournal journal = journal().orElse(null);
    List<String> entries = journal == null ? List.of() : journal.names();
    if (journal == null || entries.isEmpty()) {
      return List.of();
    }
    boolean allRemoved =
        Problem.guard(
            () -> {
              List<ChangeSet> dead = AttemptNotes.read(journal, entries, pinnedSnapshot());
              if (dead.isEmpty()) {
                return true;
              }
              LOG.info(
                  "{}: {} attempts at a piece did not reach the commit",
                  table.logName(),
                  dead.size());
              // Of a group that has landed, this removes the files that the table never held.
              Set<Group> landed = committed(dead);
              return journal
                  .existing(
                      dead.stream()
                          .filter(one -> !landed.contains(one.group()))
                          .flatMap(one -> one.outputs().stream())
                          .toList())
                  .isEmpty();
            },
            problem -> false);
    // A store removes a folder one file after another, and named files side by side.
    journal()
        .ifPresent(
            own -> {
              own.delete(entries);
              own.clear();
            });
    return allRemoved ? List.of() : List.of(KEPT);
  }

  private @Nullable String pinnedSnapshot() {
    return table.usable().orElseThrow().pin().snapshotId();
  }

  private boolean isCommitted(ChangeSet piece) {
    return !piece.inputs().isEmpty()
        && Problem.guard(() -> !committed(List.of(piece)).isEmpty(), problem -> false);
  }

  private Set<Group> committed(List<ChangeSet> groups) throws IOException {
    return sessions.of(table).findEarlierCommits(groups).verdicts().stream()
        .filter(verdict -> verdict.outcome() == Outcome.COMMITTED)
        .map(GroupVerdict::group)
        .collect(toSet());
  }

  private void notePin(RunJournal journal) {
    if (!journal
        .read(TABLE, RunTable.class)
        .map(RunTable::pinned)
        .equals(Optional.ofNullable(table.pinned()))) {
      journal.write(TABLE, table.listedAs(RunTable.Listed.NOT_YET));
    }
  }

  private String receiptOf(Piece piece) {
    Work work =
        new Work(
            table.usable().orElseThrow().pin().state(),
            piece.group(),
            piece.index(),
            piece.count(),
            piece.tasks());
    return "piece-" + DigestUtils.sha256Hex(RecordCodec.toArray(work));
  }

  private Optional<RunJournal> journal() {
    if (!run.keepsJournal() || table.usable().isEmpty()) {
      return Optional.empty();
    }
    return Problem.guard(() -> journalOf(sessions.of(table)), problem -> Optional.empty());
  }

  private Optional<RunJournal> journalOf(TableSession session) {
    return run.keepsJournal()
        ? session.journal().map(store -> new RunJournal(store, requireNonNull(run.journalKey())))
        : Optional.empty();
  }
}
