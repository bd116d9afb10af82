package dev.screed.table;

import java.io.Closeable;
import java.io.IOException;
import java.util.List;
import java.util.function.BiConsumer;

/** One thread's access to a pinned table. */
public interface TableSession extends Closeable {
  /**
   * Lists the live data files of the groups that the run's {@link Filter} accepts, from one thread.
   *
   * @throws Refusal if the listing shows that the table cannot be compacted safely
   */
  Listing expand(BiConsumer<Group, LiveFile> files) throws IOException;

  /** Chooses among the files of a {@link Layout#SORTED_RUNS} group, where sizes do not decide. */
  default Selection pick(Group group, List<LiveFile> files) {
    throw new IllegalStateException("This table kind has no sorted runs.");
  }

  /** Writes a piece's outputs under fresh names. If it throws, it has removed them again. */
  Rewritten rewrite(Piece piece, Meter meter) throws IOException;

  /**
   * Replaces exactly these inputs with these outputs, dropping the groups that conflict. It may be
   * called again with the same arguments, and commits them once.
   */
  Committed commit(List<Replacement> groups) throws IOException;

  /** Removes outputs that were never handed to {@link #commit}. */
  void discard(List<NewFile> files);

  /** Does the table's housekeeping after all commits, if any. Throwing fails the run. */
  default Committed tidy() throws IOException {
    return Committed.NOTHING;
  }

  /**
   * Expires snapshots by the table's own retention, after all commits. In a dry run it only counts.
   */
  default Expiry expire() throws IOException {
    return Expiry.skipped("--expireSnapshots is ignored, because there are no snapshots here.");
  }
}
