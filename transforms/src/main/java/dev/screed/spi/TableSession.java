package dev.screed.spi;

import dev.screed.model.ChangeSet;
import dev.screed.model.FilePart;
import dev.screed.model.Group;
import dev.screed.model.LiveFile;
import dev.screed.model.Piece;
import dev.screed.model.RewriteResult;
import dev.screed.model.Selection;
import dev.screed.serde.Bytes;
import dev.screed.table.Refusal;
import java.io.Closeable;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** One thread's access to a pinned table. */
public interface TableSession extends Closeable {
  /** A group's files with nothing provisional about them, and any harm that they show. */
  record Resolved(List<LiveFile> files, @Nullable String warning) {}

  /**
   * Lists the live data files of the groups that the run's {@code GroupFilter} accepts, from one
   * thread. If that is much more work than {@code mostFiles} entries of a manifest, it may list
   * none, and give shares instead.
   *
   * @throws Refusal if the listing shows that the table cannot be compacted safely
   */
  Listing expand(long mostFiles, BiConsumer<Group, LiveFile> files) throws IOException;

  /** Lists one share of those that {@link #expand} has given. */
  ListingNotes expandShare(Bytes share, BiConsumer<Group, LiveFile> files) throws IOException;

  /**
   * Takes all files of a group that has a {@link LiveFile#provisional} one, and does what a listing
   * cannot, since that sees only part of a group and reads no rows.
   */
  default Resolved resolve(Group group, List<LiveFile> files) throws IOException {
    return new Resolved(files, null);
  }

  /** The bytes of column data that a part of an Avro file comes to. Nothing is stored. */
  long sample(Group group, FilePart part) throws IOException;

  /** From the table's metadata as it is now, and not as it was pinned. */
  default TableFigures figures() throws IOException {
    return TableFigures.NONE;
  }

  /** Chooses among the files of a group that its kind picks for, where sizes do not decide. */
  default Selection pick(Group group, List<LiveFile> files) {
    throw new IllegalStateException("This table kind has no sorted runs.");
  }

  /**
   * Writes a piece's outputs under fresh names. If it throws, it has removed them again, or names
   * those that remain in a suppressed {@link LeftoverOutputs}.
   */
  RewriteResult rewrite(Piece piece, WriterContext context) throws IOException;

  /** Reads a piece's inputs, less deleted rows, and its outputs with the format's own reader. */
  PieceChecksums checksums(Piece piece, RewriteResult rewritten, WriterContext context)
      throws IOException;

  /**
   * Replaces exactly these inputs with these outputs. It may be called again with the same
   * arguments, and commits them once. It removes the outputs of a group that no attempt can ever
   * commit. A group fails only if it is certain that the table never held its outputs, which are
   * left to {@link #discard}.
   *
   * @param unrelated this run's snapshots that hold only other groups, and so need not be read, as
   *     {@link CommitResult#exclusive} has given them
   */
  CommitResult commit(List<ChangeSet> groups, Set<Long> unrelated) throws IOException;

  /**
   * Looks whether an earlier attempt of this run has committed groups that cannot commit now. It
   * gives a verdict for those, and for those of which it cannot tell. The others may be discarded.
   */
  CommitResult findEarlierCommits(List<ChangeSet> groups) throws IOException;

  /**
   * Says which of these groups, whose rewrite failed, have an input that the table no longer holds.
   * Another writer got there first, so they have conflicted, whatever stopped their writer.
   */
  Set<Group> findOvertaken(List<ChangeSet> failed) throws IOException;

  /** Removes all that was written for a piece that the table never held: its {@code created}. */
  void discard(RewriteResult piece) throws IOException;

  /** Empty if the table's file access cannot list and remove a folder. */
  Optional<JournalStore> journal();

  /**
   * The table's upkeep, in the order in which it is safe to do after all commits. The engine runs
   * the tasks that the settings ask for. One that throws fails the table, whose commits and other
   * tasks stand.
   */
  List<UpkeepTask> upkeep();

  /** Present if the table can have orphans, whose removal then follows its other upkeep. */
  default Optional<FileInventory> inventory() {
    return Optional.empty();
  }

  /** The work of a job that {@link #upkeep()} offers. */
  default UpkeepTask.Work upkeep(UpkeepTask.Job job) {
    return upkeep().stream().filter(task -> task.job() == job).findFirst().orElseThrow().work();
  }
}
