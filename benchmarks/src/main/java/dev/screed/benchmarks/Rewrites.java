package dev.screed.benchmarks;

import dev.screed.plan.Selector;
import dev.screed.table.Group;
import dev.screed.table.Layout;
import dev.screed.table.LiveFile;
import dev.screed.table.Meter;
import dev.screed.table.NewFile;
import dev.screed.table.Piece;
import dev.screed.table.PinnedTable;
import dev.screed.table.Replacement;
import dev.screed.table.RewritePath;
import dev.screed.table.Rewritten;
import dev.screed.table.Selection;
import dev.screed.table.Settings;
import dev.screed.table.TableKinds;
import dev.screed.table.TableRef;
import dev.screed.table.TableSession;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;
import java.util.function.Consumer;

/** Screed's rewrite step alone, on one thread. Nothing is committed, so a table serves again. */
final class Rewrites implements AutoCloseable {
  private final List<Piece> pieces = new ArrayList<>();
  private final TableSession session;

  Rewrites(TableRef table, Settings.Builder builder) throws IOException {
    Settings settings = builder.runId(UUID.randomUUID().toString()).build();
    PinnedTable pinned = TableKinds.pin(0, table, settings);
    this.session = TableKinds.connect(pinned, settings);
    Map<Group, List<LiveFile>> groups = new TreeMap<>();
    session.expand(
        (group, file) -> groups.computeIfAbsent(group, key -> new ArrayList<>()).add(file));
    Selector selector = Selector.of(pinned.policy(), settings);
    groups.forEach(
        (group, files) -> {
          Selection selection =
              group.layout() == Layout.SORTED_RUNS
                  ? session.pick(group, files)
                  : selector.select(group, files);
          if (!selection.tasks().isEmpty()) {
            pieces.add(new Piece(group, selection.reason(), 0, 1, 0, 0, selection.tasks()));
          }
        });
  }

  /** One for each group that has work. */
  List<Piece> pieces() {
    return pieces;
  }

  /** Rewrites a piece, checks its row counts, shows the result to {@code look}, and removes it. */
  long run(Piece piece, Consumer<Rewritten> look) throws IOException {
    Rewritten rewritten = session.rewrite(piece, Meter.NONE);
    try {
      new Replacement(piece.group(), piece.files(), List.of(rewritten))
          .rowMismatch()
          .ifPresent(
              mismatch -> {
                throw new IllegalStateException(mismatch);
              });
      look.accept(rewritten);
      return rewritten.files().stream().mapToLong(NewFile::bytes).sum();
    } finally {
      session.discard(rewritten);
    }
  }

  /** What it costs to rewrite a piece, without removing the result. */
  Measurement measure(Piece piece) throws Exception {
    List<Rewritten> done = new ArrayList<>();
    Measurement cost =
        Measurement.of(
            () -> {
              done.add(session.rewrite(piece, Meter.NONE));
              return done.get(0).files().stream().mapToLong(NewFile::bytes).sum();
            });
    session.discard(done.get(0));
    return cost;
  }

  /** The work of the piece at an index, which fails unless every file takes the given path. */
  Contest.Contender on(RewritePath path) {
    return index ->
        run(
            pieces.get(index),
            rewritten -> {
              if (!rewritten.paths().stream().allMatch(path::equals)) {
                throw new IllegalStateException(
                    "Expected " + path + ", but files took " + rewritten.paths());
              }
            });
  }

  @Override
  public void close() throws IOException {
    session.close();
  }
}
