package dev.screed.transforms;

import dev.screed.table.Failure;
import dev.screed.table.Group;
import dev.screed.table.Listing;
import dev.screed.table.LiveFile;
import dev.screed.table.TableSession;
import java.io.IOException;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** Lists one table's files in batches, because runners charge by the element. */
final class TableListing {
  private static final int MOST_BUFFERED = 200_000;
  private static final int FILES_BETWEEN_CHECKS = 1000;

  /**
   * A kind gives all files of a group the same instance, which is quicker to find than its value.
   */
  private final IdentityHashMap<Group, List<LiveFile>> buffered = new IdentityHashMap<>();

  private final Run run;
  private final Consumer<Map<Group, List<LiveFile>>> out;
  private long count;

  TableListing(Run run, Consumer<Map<Group, List<LiveFile>>> out) {
    this.run = run;
    this.out = out;
  }

  /** Returns the table with its listing's notes, or with a problem if the listing broke off. */
  OpenTable list(OpenTable table) {
    if (table.usable().isEmpty()) {
      return table;
    }
    try (Sessions sessions = new Sessions(run.settings())) {
      return Problem.guard(
          () ->
              table.listedAs(
                  Retries.patient(run.control())
                      .call(() -> attempt(sessions.of(table)), sessions::close)),
          problem -> table.stoppedBy(problem.during("Cannot list " + table.ref().name())));
    }
  }

  private Listing attempt(TableSession session) throws IOException {
    if (count >= MOST_BUFFERED) {
      // What has been emitted cannot be taken back.
      throw new Failure("the store failed in the middle of the listing. Run again.");
    }
    count = 0;
    buffered.clear();
    Listing listing = session.expand(this::add);
    flush();
    return listing;
  }

  private void add(Group group, LiveFile file) {
    buffered.computeIfAbsent(group, key -> new ArrayList<>()).add(file);
    if (++count % FILES_BETWEEN_CHECKS == 0) {
      run.control().checkRunning();
    }
    if (count % MOST_BUFFERED == 0) {
      flush();
    }
  }

  private void flush() {
    try {
      out.accept(buffered);
    } catch (RuntimeException e) {
      throw new Problem.RunnerFailure(e);
    }
    buffered.clear();
  }
}
