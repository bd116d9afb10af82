package dev.screed.benchmarks.harness;

import dev.screed.config.Settings;
import dev.screed.engine.TableKinds;
import dev.screed.model.ChangeSet;
import dev.screed.model.Group;
import dev.screed.model.LiveFile;
import dev.screed.model.NewFile;
import dev.screed.model.Piece;
import dev.screed.model.RewriteResult;
import dev.screed.model.Selection;
import dev.screed.plan.AvroEstimate;
import dev.screed.plan.FileSelector;
import dev.screed.spi.PinnedTable;
import dev.screed.spi.TableSession;
import dev.screed.spi.WriterContext;
import dev.screed.table.RewritePath;
import dev.screed.table.TableRef;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;
import java.util.function.Consumer;
import org.apache.commons.io.function.Uncheck;

/** Screed's rewrite step alone, on one thread. Nothing is committed, so a table serves again. */
public final class Rewrites implements AutoCloseable {
  private final List<Piece> pieces = new ArrayList<>();
  private final TableSession session;

  public Rewrites(TableRef table, Settings.Builder builder) throws IOException {
    Settings settings = builder.runId(UUID.randomUUID().toString()).build();
    PinnedTable pinned = TableKinds.pin(0, table, settings);
    this.session = TableKinds.connect(pinned, settings);
    Map<Group, List<LiveFile>> groups = new TreeMap<>();
    session.expand(
        Long.MAX_VALUE,
        (group, file) -> groups.computeIfAbsent(group, key -> new ArrayList<>()).add(file));
    groups.replaceAll(
        (group, files) ->
            files.stream().anyMatch(LiveFile::isProvisional)
                ? Uncheck.get(() -> session.resolve(group, files)).files()
                : files);
    AvroEstimate.apply(groups, (group, part) -> Uncheck.get(() -> session.sample(group, part)));
    FileSelector selector = FileSelector.of(pinned.policy(), settings);
    groups.forEach(
        (group, files) -> {
          Selection selection =
              group.traits().isPickedByKind()
                  ? session.pick(group, files)
                  : selector.select(group, files);
          if (!selection.tasks().isEmpty()) {
            pieces.add(new Piece(group, selection.reason(), 0, 1, 0, 0, selection.tasks()));
          }
        });
  }

  /** One for each group that has work. */
  public List<Piece> pieces() {
    return pieces;
  }

  /** Rewrites a piece, checks its row counts, shows the result to {@code look}, and removes it. */
  public long run(Piece piece, Consumer<RewriteResult> look) throws IOException {
    RewriteResult rewritten = session.rewrite(piece, WriterContext.DETACHED);
    try {
      ChangeSet.of(List.of(piece), List.of(rewritten))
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
  public Measurement measure(Piece piece) throws Exception {
    List<RewriteResult> done = new ArrayList<>();
    Measurement cost =
        Measurement.of(
            () -> {
              done.add(session.rewrite(piece, WriterContext.DETACHED));
              return done.get(0).files().stream().mapToLong(NewFile::bytes).sum();
            });
    session.discard(done.get(0));
    return cost;
  }

  /** The work of the piece at an index, which fails unless every file takes the given path. */
  public Contest.Contender on(RewritePath path) {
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
