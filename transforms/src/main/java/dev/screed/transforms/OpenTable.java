package dev.screed.transforms;

import dev.screed.table.Listing;
import dev.screed.table.PinnedTable;
import dev.screed.table.TableRef;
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
record OpenTable(
    int index,
    TableRef ref,
    @Nullable PinnedTable pinned,
    Listing listing,
    @Nullable Problem problem,
    List<String> notes) {
  static OpenTable named(int index, TableRef ref) {
    return new OpenTable(index, ref, null, Listing.PLAIN, null, List.of());
  }

  OpenTable noting(String note) {
    return new OpenTable(
        index,
        ref,
        pinned,
        listing,
        problem,
        Stream.concat(notes.stream(), Stream.of(note)).toList());
  }

  OpenTable pinnedAs(PinnedTable table) {
    return new OpenTable(index, ref, table, listing, problem, notes);
  }

  OpenTable listedAs(Listing found) {
    return new OpenTable(index, ref, pinned, found, problem, notes);
  }

  Optional<PinnedTable> usable() {
    return problem == null ? Optional.ofNullable(pinned) : Optional.empty();
  }

  OpenTable stoppedBy(Problem cause) {
    return new OpenTable(index, ref, pinned, listing, cause, notes);
  }

  static OpenTable find(Iterable<OpenTable> tables, int index) {
    for (OpenTable table : tables) {
      if (table.index == index) {
        return table;
      }
    }
    throw new NoSuchElementException("The run has no table " + index);
  }
}
