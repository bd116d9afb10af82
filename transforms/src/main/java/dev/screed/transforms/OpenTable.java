package dev.screed.transforms;

import dev.screed.table.Listing;
import dev.screed.table.PinnedTable;
import dev.screed.table.TableRef;
import java.util.NoSuchElementException;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A table of the run: pinned, or stopped by a problem, or both. */
record OpenTable(
    int index,
    TableRef ref,
    @Nullable PinnedTable pinned,
    Listing listing,
    @Nullable Problem problem) {
  Optional<PinnedTable> usable() {
    return problem == null ? Optional.ofNullable(pinned) : Optional.empty();
  }

  OpenTable stoppedBy(Problem cause) {
    return new OpenTable(index, ref, pinned, listing, cause);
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
