package dev.screed.testing;

import static org.assertj.core.api.Assertions.assertThat;

import dev.screed.config.Settings;
import dev.screed.engine.TableKinds;
import dev.screed.memory.MemoryBudget;
import dev.screed.model.ChangeSet;
import dev.screed.model.FilePart;
import dev.screed.model.Group;
import dev.screed.model.LiveFile;
import dev.screed.model.Piece;
import dev.screed.model.Selection;
import dev.screed.plan.AvroEstimate;
import dev.screed.plan.FileSelector;
import dev.screed.spi.CommitResult;
import dev.screed.spi.ListingNotes;
import dev.screed.spi.PinnedTable;
import dev.screed.spi.ProgressMeter;
import dev.screed.spi.TableSession;
import dev.screed.spi.UpkeepResult;
import dev.screed.spi.UpkeepTask;
import dev.screed.spi.WriterContext;
import dev.screed.table.Outcome;
import dev.screed.table.RewritePath;
import dev.screed.table.TableRef;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.commons.io.function.IORunnable;
import org.apache.commons.io.function.Uncheck;

/**
 * The pipeline's steps, called one by one with no runner, so that a test can act between them. It
 * is also much quicker, for property tests. Each step opens the table anew, as a worker would.
 */
public final class Steps {
  private final Map<Group, List<LiveFile>> files = new TreeMap<>();
  private final Map<Group, Selection> selected = new TreeMap<>();
  private final List<String> warnings = new ArrayList<>();
  private final PinnedTable table;
  private final Settings settings;
  private WriterContext writer = WriterContext.DETACHED;

  /** Pins, expands and selects. */
  public Steps(TableRef ref, Settings.Builder settings) throws IOException {
    this(ref, settings.build().startingNow());
  }

  /** For a run that a launcher has started. */
  public Steps(TableRef ref, Settings settings) throws IOException {
    this.settings = settings;
    this.table = TableKinds.pin(0, ref, this.settings);
    FileSelector selector = FileSelector.of(table.policy(), this.settings);
    try (TableSession session = connect()) {
      ListingNotes notes =
          session
              .expand(
                  Long.MAX_VALUE,
                  (group, file) -> files.computeIfAbsent(group, key -> new ArrayList<>()).add(file))
              .notes();
      warnings.addAll(notes.warnings());
      warnings.addAll(notes.ifNoFiles());
      for (Map.Entry<Group, List<LiveFile>> group : files.entrySet()) {
        if (group.getValue().stream().anyMatch(LiveFile::isProvisional)) {
          TableSession.Resolved resolved = session.resolve(group.getKey(), group.getValue());
          group.setValue(resolved.files());
          Stream.ofNullable(resolved.warning()).forEach(warnings::add);
        }
      }
      if (!settings.health()) {
        AvroEstimate.apply(files, (group, part) -> sample(session, group, part));
      }
      files.replaceAll((group, live) -> new ArrayList<>(live));
      files.forEach(
          (group, live) -> {
            live.sort(LiveFile.OLDEST_FIRST);
            Selection selection =
                group.traits().isPickedByKind()
                    ? session.pick(group, live)
                    : selector.select(group, live);
            if (!selection.tasks().isEmpty()) {
              selected.put(group, selection);
            }
            selector
                .convert(group, live, selection)
                .ifPresent(work -> selected.put(work.group(), work.selection()));
          });
    }
  }

  /** All the steps at once, every group of which must commit. Returns what was replaced. */
  public static List<ChangeSet> compact(TableRef ref, Settings.Builder settings)
      throws IOException {
    return compact(ref, settings, WriterContext.DETACHED.memory());
  }

  public static List<ChangeSet> compact(
      TableRef ref, Settings.Builder settings, MemoryBudget memory) throws IOException {
    Steps steps = new Steps(ref, settings);
    steps.writer = new WriterContext(ProgressMeter.NONE, memory);
    List<ChangeSet> groups = steps.rewrite();
    if (steps.settings.verify()) {
      steps.verify(groups);
    }
    assertThat(steps.commit(groups).verdicts())
        .hasSameSizeAs(groups)
        .allMatch(verdict -> verdict.outcome() == Outcome.COMMITTED);
    steps.tidy();
    return groups;
  }

  public static List<RewritePath> paths(List<ChangeSet> groups) {
    return groups.stream()
        .flatMap(group -> group.pieces().stream())
        .flatMap(piece -> piece.paths().stream())
        .toList();
  }

  private static long sample(TableSession session, Group group, FilePart part) {
    try {
      return session.sample(group, part);
    } catch (IOException | RuntimeException e) {
      return part.bytes();
    }
  }

  /** Those of the listing. */
  public List<String> warnings() {
    return warnings;
  }

  public PinnedTable table() {
    return table;
  }

  public Settings settings() {
    return settings;
  }

  public TableSession connect() throws IOException {
    return TableKinds.connect(table, settings);
  }

  public Map<Group, List<LiveFile>> files() {
    return files;
  }

  public Map<Group, Selection> selected() {
    return selected;
  }

  /** Rewrites each selected group as one piece. */
  public List<ChangeSet> rewrite() throws IOException {
    List<ChangeSet> groups = new ArrayList<>();
    try (TableSession session = connect()) {
      for (Map.Entry<Group, Selection> group : selected.entrySet()) {
        Piece piece = pieceOf(group.getKey());
        ChangeSet replacement =
            ChangeSet.of(List.of(piece), List.of(session.rewrite(piece, writer)));
        assertThat(replacement.rowMismatch()).isEmpty();
        groups.add(replacement);
      }
    }
    return groups;
  }

  private void verify(List<ChangeSet> groups) throws IOException {
    try (TableSession session = connect()) {
      for (ChangeSet group : groups) {
        session.checksums(pieceOf(group.group()), group.pieces().get(0), writer).checkEqual();
      }
    }
  }

  private Piece pieceOf(Group group) {
    return new Piece(group, selected.get(group).reason(), 0, 1, 0, 0, selected.get(group).tasks());
  }

  /** Rewrites the first group in so little memory that every row spills, and reads the spills. */
  public String spilledTo(Path spills) throws IOException {
    StringBuilder onDisk = new StringBuilder();
    IORunnable look =
        () -> {
          for (Path spill : Folders.openFiles(spills)) {
            onDisk.append(Files.readString(spill, StandardCharsets.ISO_8859_1));
          }
        };
    var group = selected().entrySet().iterator().next();
    Piece piece =
        new Piece(group.getKey(), group.getValue().reason(), 0, 1, 0, 0, group.getValue().tasks());
    try (TableSession session = connect()) {
      session.rewrite(
          piece, new WriterContext(rows -> Uncheck.run(look), new MemoryBudget(500_000)));
    }
    return onDisk.toString();
  }

  public CommitResult commit(List<ChangeSet> groups) throws IOException {
    try (TableSession session = connect()) {
      return groups.isEmpty() ? CommitResult.NOTHING : session.commit(groups, Set.of());
    }
  }

  /** The upkeep that every run does: what no one has to ask for. */
  public CommitResult tidy() throws IOException {
    CommitResult all = CommitResult.NOTHING;
    try (TableSession session = connect()) {
      for (UpkeepTask task : session.upkeep()) {
        if (task.job().runs(settings) && !task.job().isAsked(settings)) {
          UpkeepResult result = task.work().run();
          all = all.plus(new CommitResult(List.of(), result.snapshotIds(), result.warnings()));
        }
      }
    }
    return all;
  }
}
