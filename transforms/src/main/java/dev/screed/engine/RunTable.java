package dev.screed.engine;

import dev.screed.config.Settings;
import dev.screed.error.Secrets;
import dev.screed.spi.ListingNotes;
import dev.screed.spi.PassedOver;
import dev.screed.spi.PinnedTable;
import dev.screed.spi.TableFigures;
import dev.screed.table.TableRef;
import dev.screed.upkeep.TableVisit;
import dev.screed.upkeep.UpkeepLog;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A table of the run, as far as the steps have come with it.
 *
 * @param passedOver why a pattern leaves it out, if it does
 * @param notes warnings about the whole run, such as what a pattern could not list
 * @param visit null unless the run is repeated
 */
public record RunTable(
    int index,
    TableRef ref,
    Stage stage,
    PassedOver.@Nullable Why passedOver,
    @Nullable PinnedTable pinned,
    Listed listing,
    @Nullable Problem problem,
    List<String> notes,
    UpkeepLog upkeep,
    @Nullable TableVisit visit,
    @Nullable TableFigures before,
    @Nullable TableFigures after) {
  /** How it came into the run, or why the remaining steps leave it alone. */
  enum Stage {
    NAMED,
    MATCHED,
    /** The last round left it with nothing to do. */
    UNCHANGED,
    /** A time limit or a stop came before it was looked at. */
    DEFERRED,
    /** One worker has done all its upkeep. */
    FINISHED
  }

  /**
   * @param id tells one listing's files from those of another that a runner has made since
   * @param shares how many must end at a key before its groups are whole
   */
  record Listed(String id, int shares, ListingNotes notes) {
    static final Listed NOT_YET = new Listed("", 0, ListingNotes.PLAIN);
  }

  static RunTable named(int index, TableRef ref) {
    return new RunTable(
        index,
        ref,
        Stage.NAMED,
        null,
        null,
        Listed.NOT_YET,
        null,
        List.of(),
        UpkeepLog.EMPTY,
        null,
        null,
        null);
  }

  RunTable at(Stage next) {
    return new RunTable(
        index,
        ref,
        next,
        passedOver,
        pinned,
        listing,
        problem,
        notes,
        upkeep,
        visit,
        before,
        after);
  }

  RunTable passedOverAs(PassedOver.Why why) {
    return new RunTable(
        index, ref, stage, why, pinned, listing, problem, notes, upkeep, visit, before, after);
  }

  RunTable noting(List<String> more) {
    List<String> all = Stream.concat(notes.stream(), more.stream()).toList();
    return new RunTable(
        index, ref, stage, passedOver, pinned, listing, problem, all, upkeep, visit, before, after);
  }

  RunTable pinnedAs(PinnedTable table) {
    return new RunTable(
        index,
        ref,
        stage,
        passedOver,
        table,
        listing,
        problem,
        notes,
        upkeep,
        visit,
        before,
        after);
  }

  RunTable on(TableVisit round) {
    return new RunTable(
        index,
        ref,
        round.ifDone().unchanged() ? Stage.UNCHANGED : stage,
        passedOver,
        pinned,
        listing,
        problem,
        notes,
        upkeep,
        round,
        before,
        after);
  }

  RunTable listedAs(Listed found) {
    return new RunTable(
        index, ref, stage, passedOver, pinned, found, problem, notes, upkeep, visit, before, after);
  }

  RunTable noting(ListingNotes more) {
    return listedAs(new Listed(listing.id, listing.shares, listing.notes.plus(more)));
  }

  /** With what another share of its listing says of it. If either broke off, so has the whole. */
  public RunTable and(RunTable share) {
    return isActive() && !share.isActive()
        ? share.noting(listing.notes)
        : noting(share.listing.notes);
  }

  RunTable measured(@Nullable TableFigures first, @Nullable TableFigures last) {
    return new RunTable(
        index, ref, stage, passedOver, pinned, listing, problem, notes, upkeep, visit, first, last);
  }

  RunTable after(UpkeepLog done) {
    return new RunTable(
        index, ref, stage, passedOver, pinned, listing, problem, notes, done, visit, before, after);
  }

  RunTable stoppedBy(Problem cause) {
    return new RunTable(
        index, ref, stage, passedOver, pinned, listing, cause, notes, upkeep, visit, before, after);
  }

  /** Says what could not be done, unless the cause is a refusal, which says so itself. */
  RunTable stoppedBy(Problem cause, String verb) {
    if (cause.isCutShort()) {
      return at(Stage.DEFERRED);
    }
    String message = "Cannot " + verb + " " + ref.name() + ": " + cause.message();
    return stoppedBy(cause.refusal() ? cause : new Problem(false, message));
  }

  String logName() {
    return Secrets.hide(ref.name());
  }

  boolean isActive() {
    return problem == null
        && passedOver == null
        && (stage == Stage.NAMED || stage == Stage.MATCHED);
  }

  /** Present while the steps have work to do on it. */
  Optional<PinnedTable> usable() {
    return isActive() ? Optional.ofNullable(pinned) : Optional.empty();
  }

  /** The run's, with the table's own wishes. */
  Settings settings(RunContext run) {
    return pinned == null ? run.settings() : pinned.pin().wishes().applyTo(run.settings());
  }

  public boolean isFinished() {
    return stage == Stage.FINISHED;
  }
}
