package dev.screed.journal;

import dev.screed.io.ParallelRequests;
import dev.screed.model.ChangeSet;
import dev.screed.model.Group;
import dev.screed.model.LiveFile;
import dev.screed.model.NewFile;
import dev.screed.model.Piece;
import dev.screed.model.RewriteResult;
import dev.screed.serde.Bytes;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Notes each file of one attempt at a piece before it is created. The commit deletes the notes of
 * the attempts that reach it, so those that remain at the end name the files of dead ones.
 */
public final class AttemptNotes {
  private static final String PREFIX = "files-";

  /** A note is written anew for each of its files. */
  private static final int FILES_IN_A_NOTE = 64;

  /** One input is enough to learn from the table whether its group has been committed. */
  private record Note(@Nullable String pin, Group group, LiveFile input, List<String> files) {
    ChangeSet asChange() {
      List<NewFile> outputs =
          files.stream()
              .map(file -> new NewFile(file, group.outputFormat(), 0, 0, Bytes.EMPTY))
              .toList();
      return new ChangeSet(
          group,
          List.of(input),
          List.of(),
          List.of(RewriteResult.of(0, 0, outputs).withCreated(files)));
    }
  }

  private final List<String> names = new ArrayList<>();
  private final List<String> files = new ArrayList<>();
  private final Piece piece;
  private final @Nullable String pin;

  /** {@code pin} is the snapshot that the piece was planned on. */
  public AttemptNotes(Piece piece, @Nullable String pin) {
    this.pin = pin;
    this.piece = piece;
  }

  public synchronized void add(RunJournal journal, String location) {
    if (names.isEmpty() || files.size() == FILES_IN_A_NOTE) {
      names.add(PREFIX + UUID.randomUUID());
      files.clear();
    }
    files.add(location);
    LiveFile input = piece.tasks().get(0).parts().get(0).file();
    journal.write(names.get(names.size() - 1), new Note(pin, piece.group(), input, files));
  }

  public synchronized List<String> names() {
    return List.copyOf(names);
  }

  /**
   * The files that the notes among these entries name, each as the change that it was for. Those of
   * another pin are left out: an expired snapshot before this one may have committed them.
   */
  public static List<ChangeSet> read(RunJournal journal, List<String> entries, @Nullable String pin)
      throws IOException {
    List<String> notes = entries.stream().filter(name -> name.startsWith(PREFIX)).toList();
    return ParallelRequests.map(notes, name -> journal.read(name, Note.class)).stream()
        .flatMap(Optional::stream)
        .filter(note -> Objects.equals(note.pin, pin))
        .map(Note::asChange)
        .toList();
  }
}
