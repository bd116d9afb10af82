package dev.screed.engine;

import dev.screed.error.Secrets;
import dev.screed.spi.ListingNotes;
import dev.screed.spi.PinnedTable;
import dev.screed.table.TableRef;
import dev.screed.upkeep.UpkeepLog;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A table of the run: only named, or pinned, or stopped by a problem.
 *
 * @param notes warnings about the whole run, such as what {@code db.*} skipped beside this table
 */
public record RunTable(
    int index,
    TableRef ref,
    @Nullable PinnedTable pinned,
    ListingNotes listing,
    @Nullable Problem problem,
    List<String> notes,
    UpkeepLog upkeep) {
  static RunTable named(int index, TableRef ref) {
    return new RunTable(index, ref, null, ListingNotes.PLAIN, null, List.of(), UpkeepLog.EMPTY);
  }

  RunTable noting(String note) {
    List<String> more = Stream.concat(notes.stream(), Stream.of(note)).toList();
    return new RunTable(index, ref, pinned, listing, problem, more, upkeep);
  }

  RunTable pinnedAs(PinnedTable table) {
    return new RunTable(index, ref, table, listing, problem, notes, upkeep);
  }

  RunTable listedAs(ListingNotes found) {
    return new RunTable(index, ref, pinned, found, problem, notes, upkeep);
  }

  RunTable after(UpkeepLog done) {
    return new RunTable(index, ref, pinned, listing, problem, notes, done);
  }

  String logName() {
    return Secrets.hide(ref.name());
  }

  Optional<PinnedTable> usable() {
    return problem == null ? Optional.ofNullable(pinned) : Optional.empty();
  }

  RunTable stoppedBy(Problem cause) {
    return new RunTable(index, ref, pinned, listing, cause, notes, upkeep);
  }

  /** Says what could not be done, unless the cause is a refusal, which says so itself. */
  RunTable stoppedBy(Problem cause, String verb) {
    String message = "Cannot " + verb + " " + ref.name() + ": " + cause.message();
    return stoppedBy(cause.refusal() ? cause : new Problem(false, message));
  }

  public static RunTable find(Iterable<RunTable> tables, int index) {
    for (RunTable table : tables) {
      if (table.index == index) {
        return table;
      }
    }
    throw new NoSuchElementException("The run has no table " + index);
  }
}
