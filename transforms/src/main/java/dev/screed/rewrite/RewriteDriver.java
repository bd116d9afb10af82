package dev.screed.rewrite;

import dev.screed.config.Settings;
import dev.screed.config.SizeRules;
import dev.screed.error.Failure;
import dev.screed.error.UnfitValue;
import dev.screed.model.FilePart;
import dev.screed.model.KeyRange;
import dev.screed.model.Piece;
import dev.screed.model.RewriteResult;
import dev.screed.model.Task;
import dev.screed.spi.WriterContext;
import dev.screed.table.DataFormat;
import dev.screed.table.RewritePath;
import java.io.IOException;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Optional;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Rewrites a piece of any kind of table. It chooses between the fast paths and the library's rows,
 * sorts if need be, counts the rows, and leaves nothing behind if it fails.
 */
public record RewriteDriver<R>(Piece piece, RewriteSupport<R> kind, Settings settings) {
  private static final Logger LOG = LoggerFactory.getLogger(RewriteDriver.class);

  public RewriteResult run(SizeRules sizes, WriterContext context) throws IOException {
    if (!piece.keys().isAll() && !piece.sharesASort()) {
      throw new IllegalArgumentException("Only a merge or a sort can take a range of keys.");
    }
    // Where order is kept, each task is a run of neighbours, and other files lie between two tasks.
    List<List<FilePart>> runs =
        piece.group().traits().keepsOrder()
            ? piece.tasks().stream().map(Task::parts).toList()
            : List.of(piece.parts());
    OutputTracker created = kind.created();
    return created.keptOnlyIf(
        context.meter(),
        () -> {
          List<RewriteResult> results = new ArrayList<>();
          for (List<FilePart> parts : runs) {
            results.add(sortOrJoin(new RewriteJob<>(kind, parts, sizes, context)));
          }
          return kind.complete(RewriteResult.sum(results));
        });
  }

  private RewriteResult sortOrJoin(RewriteJob<R> job) throws IOException {
    RowOrder<R> order = kind.order().orElse(null);
    if (order == null) {
      return write(job, null);
    }
    List<FilePart> chain = order.alreadySorted(job.parts()).orElse(null);
    if (chain == null) {
      return write(job, order);
    } else if (!piece.sharesASort()) {
      return join(job, chain);
    } else if (piece.keys().from() > 0) {
      // With nothing to sort there is little to share, so the first writer does it all.
      List<RewritePath> paths = job.parts().stream().map(part -> part.file().path()).toList();
      return RewriteResult.of(0, 0, List.of()).withPaths(paths, List.of());
    }
    RewriteResult done = join(job, chain);
    return done.withRange(KeyRange.allOf(done.rowsWritten()));
  }

  private RewriteResult join(RewriteJob<R> job, List<FilePart> chain) throws IOException {
    String label = piece.group().label();
    LOG.info("[{}]: the files are sorted and do not overlap, so no sort is needed", label);
    RewriteResult done = write(new RewriteJob<>(kind, chain, job.sizes(), job.context()), null);
    IdentityHashMap<FilePart, RewritePath> paths = new IdentityHashMap<>();
    chain.forEach(part -> paths.put(part, done.paths().get(paths.size())));
    return done.withPaths(job.parts().stream().map(paths::get).toList(), done.declined());
  }

  private RewriteResult write(RewriteJob<R> job, @Nullable RowOrder<R> order) throws IOException {
    Optional<String> objection = Optional.empty();
    if (settings.fastPaths()) {
      Optional<RewriteResult> spliced =
          order == null && toOrc() ? OrcSplice.attempt(kind, job) : Optional.empty();
      if (spliced.isPresent()) {
        return spliced.get();
      }
      BatchCopy<?> copy = order == null ? kind.batchCopy(job.parts()).orElse(null) : null;
      if (copy != null) {
        return RowRewrite.run(job, kind.created(), copy);
      }
      objection = objection(job.parts());
      int createdBefore = kind.created().locations().size();
      try {
        if (objection.isEmpty()) {
          return onFastPaths(job, order);
        }
      } catch (Failure e) {
        if (!(e.getCause() instanceof UnfitValue unfit) || !libraryMayGetPast(job.parts())) {
          throw e;
        }
        String label = piece.group().label();
        LOG.info("[{}]: starting again with the library: {}", label, Failure.describe(e));
        kind.created().deleteAfter(createdBefore);
        objection = Optional.of(StringUtils.stripEnd(unfit.getMessage(), "."));
      }
    }
    RewriteResult done =
        order == null
            ? RowRewrite.run(kind, job.parts(), job, kind.libraryReader())
            : sorted(job, order).byRows();
    return done.withPaths(done.paths(), objection.stream().toList());
  }

  private SortedRewrite<R> sorted(RewriteJob<R> job, RowOrder<R> order) {
    return new SortedRewrite<>(kind, job, order, piece.keys());
  }

  private Optional<String> objection(List<FilePart> parts) {
    if (kind.whyNoFastPaths().isPresent()) {
      return kind.whyNoFastPaths();
    }
    // Nothing would be gained by passing all the library's rows through memory.
    boolean byRows = parts.stream().allMatch(part -> part.file().path() == RewritePath.ROWS);
    return byRows ? kind.bind(parts.get(0)).objection() : Optional.empty();
  }

  private RewriteResult onFastPaths(RewriteJob<R> job, @Nullable RowOrder<R> order)
      throws IOException {
    if (order != null) {
      return sorted(job, order).byColumns(toOrc());
    }
    return toOrc()
        ? OrcRewrite.run(kind, job)
        : ColumnarRewrite.run(job, kind.layout(), kind.newOutputs(job.parts()));
  }

  /**
   * The fast paths reject two values that a library gets past: a null in a required field on its
   * way to ORC, and nanoseconds in an ORC file's deleted row.
   */
  private boolean libraryMayGetPast(List<FilePart> parts) {
    return toOrc()
        || parts.stream()
            .map(FilePart::file)
            .anyMatch(file -> file.format() == DataFormat.ORC && !file.deletes().isEmpty());
  }

  private boolean toOrc() {
    return piece.group().outputFormat() == DataFormat.ORC;
  }
}
