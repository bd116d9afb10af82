package dev.screed.directory;

import dev.screed.directory.swap.Folder;
import dev.screed.directory.swap.Swaps;
import dev.screed.table.Committed;
import dev.screed.table.Filter;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Settles what killed runs left, and marks a complete copy. */
record Housekeeping(Directory directory) {
  static final String SUCCESS = "_SUCCESS";

  /** Until then, files that another run has staged may be work in progress. */
  private static final Duration ABANDONED_AFTER = Duration.ofDays(1);

  Committed run() throws IOException {
    Folder output = directory.output();
    Filter filter = output == null ? directory.settings().filter() : Filter.ALL;
    List<Listed> folders =
        Listed.tree(directory.destination(""), filter).stream()
            .filter(listed -> listed.place().isAcceptedBy(filter))
            .toList();
    List<String> warnings = new ArrayList<>();
    Parallel.map(folders, this::clear).forEach(warnings::addAll);
    if (output != null) {
      mark(output).ifPresent(warnings::add);
    }
    return new Committed(List.of(), List.of(), warnings);
  }

  private List<String> clear(Listed listed) throws IOException {
    Swaps swaps = directory.swaps(listed.place().relative());
    Set<String> names = listed.entries().keySet();
    boolean interrupted = names.stream().anyMatch(Swaps::isSwapFile);
    swaps.settleAll(names);
    if (names.stream().anyMatch(Swaps::isStaged)) {
      long cutoff = directory.state().pinnedMillis() - ABANDONED_AFTER.toMillis();
      swaps.sweep(
          file ->
              interrupted
                  || swaps.isOwn(file.getPath().getName())
                  || file.getModificationTime() < cutoff);
    }
    return swaps.warnings();
  }

  /** Goes by what is on disk, not by what this run believes that it did. */
  private Optional<String> mark(Folder output) throws IOException {
    Census left = Census.take(directory);
    // A file that came during the run is excused, unless it may stand in for some that were missed.
    long missing =
        left.files().stream()
            .filter(
                entry ->
                    entry.stamp().modifiedMillis() <= directory.state().pinnedMillis()
                        || entry.finding() instanceof Finding.Damaged
                        || !left.copy().hasBegun(entry.place()))
            .count();
    if (missing > 0) {
      output.delete(SUCCESS);
      return Optional.of(
          "%s has no %s, because %d of the chosen files are not copied yet. Run again."
              .formatted(output.path(), SUCCESS, missing));
    }
    if (output.stamp(SUCCESS).isEmpty() && !left.copy().partitionsBySchema().isEmpty()) {
      output.store().create(output.resolve(SUCCESS), true).close();
    }
    return Optional.empty();
  }
}
