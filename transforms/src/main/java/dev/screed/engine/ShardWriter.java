package dev.screed.engine;

import static java.util.Objects.requireNonNull;

import dev.screed.error.Secrets;
import dev.screed.journal.AttemptNotes;
import dev.screed.memory.HeapShare;
import dev.screed.memory.MemoryBudget;
import dev.screed.model.Piece;
import dev.screed.model.RewriteResult;
import dev.screed.plan.CostModel;
import dev.screed.spi.LeftoverOutputs;
import dev.screed.spi.PieceChecksums;
import dev.screed.spi.ProgressMeter;
import dev.screed.spi.TableSession;
import dev.screed.spi.WriterContext;
import dev.screed.table.RewritePath;
import java.io.IOException;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.LongConsumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Rewrites one shard's pieces of a table. A piece that fails does not stop the others. One that the
 * run has no time for is left to the next run.
 */
public final class ShardWriter {
  private static final Logger LOG = LoggerFactory.getLogger(ShardWriter.class);

  /** A shorter piece says more about what it takes to begin one than about this machine's pace. */
  private static final long TELLING_MICROS = 100_000;

  private final RunContext run;
  private final Map<Integer, RunTable> tables;
  private final TableSessions sessions;
  private final LongConsumer bytesDone;
  private final Retries retries;
  private final String worker;

  /** Of the pieces so far. They start level, so that one odd piece does not set the pace. */
  private long estimatedMicros = 1_000_000;

  private long actualMicros = 1_000_000;

  public ShardWriter(
      RunContext run,
      Map<Integer, RunTable> tables,
      TableSessions sessions,
      LongConsumer bytesDone) {
    this.run = run;
    this.tables = tables;
    this.sessions = sessions;
    this.bytesDone = bytesDone;
    this.retries = Retries.patient(run.signals());
    this.worker = hostName() + "/" + ProcessHandle.current().pid() + "/" + run.slotName().get();
  }

  /**
   * Takes the heaviest first, and under a time limit those of a group in their order. If it throws,
   * it has removed the outputs that a retry cannot use.
   */
  public List<PieceResult> write(List<Piece> given) {
    run.signals().enter(RunSignals.Stage.REWRITING);
    Comparator<Piece> byGroup = Comparator.comparing(Piece::group).thenComparingInt(Piece::index);
    Comparator<Piece> heaviest = Comparator.comparingLong(Piece::weight).reversed();
    boolean limited = run.limit().length() != null;
    Comparator<Piece> order =
        limited
            ? Comparator.comparing(
                (Piece piece) -> piece.group().traits().isDividedByTasks() ? 0 : -piece.weight())
            : heaviest;
    List<PieceResult> results = new ArrayList<>();
    memoryOf(given.get(0)).begin();
    // A runner does not say how many slots a JVM has, so one for each core is expected.
    try (HeapShare heap =
        new HeapShare(Math.min(run.shards(), Runtime.getRuntime().availableProcessors()))) {
      given.stream()
          .sorted(order.thenComparing(byGroup))
          .forEach(
              piece ->
                  results.add(recall(piece).orElseGet(() -> writeInTime(piece, heap.budget()))));
      return results;
    } catch (RuntimeException | Error e) {
      discard(results);
      throw e;
    }
  }

  void discard(List<PieceResult> results) {
    for (PieceResult result : results) {
      Optional.ofNullable(result.rewritten())
          .filter(done -> !result.journaled())
          .ifPresent(done -> discard(result.piece(), done));
    }
  }

  private Optional<PieceResult> recall(Piece piece) {
    Optional<PieceResult> earlier = memoryOf(piece).recall(piece);
    if (earlier.isPresent()) {
      LOG.info(
          "{} [{}]: an earlier attempt has rewritten it",
          tableOf(piece).logName(),
          piece.group().label());
      new PieceMeter(run, piece, bytesDone).finish();
    }
    return earlier;
  }

  private RetryMemory memoryOf(Piece piece) {
    return new RetryMemory(run, tableOf(piece), sessions);
  }

  private PieceResult writeInTime(Piece piece, MemoryBudget memory) {
    long estimate = CostModel.micros(piece);
    if (run.signals().isStopped()
        || (double) estimate * (double) actualMicros / (double) estimatedMicros
            > (double) run.limit().microsLeftToWrite()) {
      return PieceResult.deferred(piece, null);
    }
    PieceResult result = memoryOf(piece).remember(write(piece, memory));
    if (result.rewritten() != null && estimate >= TELLING_MICROS) {
      estimatedMicros += estimate;
      actualMicros += 1000 * requireNonNull(result.effort()).busyMillis();
    }
    return result;
  }

  private PieceResult write(Piece piece, MemoryBudget memory) {
    String name = tableOf(piece).logName() + " [" + piece.group().label() + "]";
    LOG.info("{}: shard {} rewrites {} bytes", name, piece.shard(), piece.bytes());
    Supplier<WriterEffort> effort = WriterEffort.fromNow(piece.shard(), worker);
    PieceMeter meter = new PieceMeter(run, piece, bytesDone);
    WriterContext context = new WriterContext(meter, memory);
    List<RewriteResult> unwanted = new ArrayList<>();
    AttemptNotes notes = memoryOf(piece).notesOf(piece);
    try {
      return Problem.guard(
          () -> {
            Written written =
                retries.call(() -> rewrite(piece, context, notes, unwanted), sessions::reset);
            RewriteResult done = written.result;
            Set<RewritePath> paths = Set.copyOf(done.paths());
            LOG.info("{}: done by {}; fast paths declined: {}", name, paths, done.declined());
            return new PieceResult(
                piece, done, null, effort.get(), written.toAddUp, notes.names(), false);
          },
          problem ->
              problem.isCutShort()
                  ? PieceResult.deferred(piece, effort.get())
                  : new PieceResult(piece, null, problem.message(), effort.get()));
    } finally {
      // By now a store that was down is back, or will not be.
      unwanted.forEach(outputs -> discard(piece, outputs));
      meter.finish();
    }
  }

  private record Written(RewriteResult result, @Nullable PieceChecksums toAddUp) {}

  private Written rewrite(
      Piece piece, WriterContext context, AttemptNotes notes, List<RewriteResult> unwanted)
      throws IOException {
    run.signals().checkRunning();
    TableSession session = sessions.of(tableOf(piece));
    RewriteResult rewritten = null;
    try {
      ProgressMeter noting = memoryOf(piece).noting(session, notes, context.meter());
      rewritten = session.rewrite(piece, context.withMeter(noting));
      if (run.settings().verify()) {
        WriterContext stoppable = context.withMeter(rows -> run.checkRunning());
        PieceChecksums checksums = session.checksums(piece, rewritten, stoppable);
        if (piece.sharesASort()) {
          return new Written(rewritten, checksums);
        }
        checksums.checkEqual();
      }
      return new Written(rewritten, null);
    } catch (IOException | RuntimeException | Error e) {
      unwanted.addAll(rewritten == null ? LeftoverOutputs.of(e) : List.of(rewritten));
      throw e;
    }
  }

  private void discard(Piece piece, RewriteResult outputs) {
    try {
      sessions.of(tableOf(piece)).discard(outputs);
    } catch (IOException | RuntimeException e) {
      LOG.warn("Outputs for {} were left behind", piece.group().label(), Secrets.hide(e));
    }
  }

  RunTable tableOf(Piece piece) {
    return requireNonNull(tables.get(piece.group().table()));
  }

  private static String hostName() {
    try {
      return InetAddress.getLocalHost().getHostName();
    } catch (UnknownHostException e) {
      return "unknown-host";
    }
  }
}
