package dev.screed.engine;

import dev.screed.config.Settings;
import dev.screed.error.Failure;
import dev.screed.serde.Bytes;
import dev.screed.spi.ListingNotes;
import dev.screed.spi.TableFigures;
import dev.screed.spi.TableSession;
import dev.screed.spi.UnfinishedCopy;
import dev.screed.spi.UpkeepResult;
import dev.screed.spi.UpkeepTask;
import dev.screed.spi.UpkeepTask.Job;
import dev.screed.table.Outcome;
import dev.screed.upkeep.SearchOutput;
import dev.screed.upkeep.ShareResult;
import dev.screed.upkeep.UpkeepLog;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.hadoop.util.functional.FunctionRaisingIOE;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs a table's upkeep, whether it had files to rewrite or not. Each call goes on after the tasks
 * that the table's log already has. A task that fails stops only those that need it.
 */
public final class TableUpkeep implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(TableUpkeep.class);

  /** The one job whose work the graph spreads over the workers. */
  private static final Job SHARED = Job.REWRITE_MANIFESTS;

  private final RunContext run;
  private final Settings settings;
  private final TableSessions sessions;
  private final Retries retries;
  private final List<TableResult> results;
  private final long startNanos = System.nanoTime();
  private RunTable table;
  private UpkeepLog log;

  /** {@code results} are those of the table's commits so far. */
  public TableUpkeep(RunContext run, RunTable table, List<TableResult> results) {
    this(run, table, results, new TableSessions(run.settings()));
  }

  TableUpkeep(RunContext run, RunTable table, List<TableResult> results, TableSessions sessions) {
    this.run = run;
    this.settings = table.settings(run);
    this.sessions = sessions;
    this.retries = Retries.patient(run.signals());
    this.table = table;
    this.log = table.upkeep();
    this.results = results;
  }

  /** Whether the graph has steps for {@link #divide} and {@link #runShare}. */
  public static boolean sharesWork(Settings settings) {
    return SHARED.runs(settings) && !settings.dryRun();
  }

  public RunTable table() {
    return table.after(log.taking(Duration.ofNanos(System.nanoTime() - startNanos)));
  }

  /** Runs the tasks that precede a compaction, and pins the table again if they changed it. */
  public RunTable beforeCompaction() {
    if (!settings.maintain()
        || !settings.rewritesData()
        || settings.dryRun()
        || table.usable().filter(pinned -> pinned.pin().expiresPartitions()).isEmpty()) {
      return table;
    }
    pending().stream()
        .filter(Job::precedesCompaction)
        .forEach(job -> perform(job, UpkeepTask.Work::run));
    return log.rows().isEmpty() ? table() : TableOpening.pin(run, table());
  }

  /**
   * Follows the table's last commit. In a run of many tables, it does all of a small one's upkeep
   * here, which spares it many steps.
   */
  public RunTable begin() {
    table = table.noting(new ListingNotes(new RetryMemory(run, table, sessions).close(), Map.of()));
    TableFigures figures = table.before();
    if (!settings.manyTables()
        || table.usable().isEmpty()
        || figures == null
        || !figures.areSmall()) {
      return table;
    }
    runTasks(List.of());
    if (searchMayBegin()) {
      log = new OrphanRemoval(run, table.after(log), sessions).removeHere().upkeep();
    }
    return table().at(RunTable.Stage.FINISHED);
  }

  /** Runs the tasks before the shared one, and returns that one's shares. */
  public List<Bytes> divide() {
    announce();
    for (Job job : pending()) {
      if (job == SHARED) {
        // If this fails, the task runs undivided later, and reports the cause.
        return attempt(
            session ->
                session.upkeep(job) instanceof UpkeepTask.SharedWork work
                    ? work.divide()
                    : List.of(),
            error -> List.of());
      }
      perform(job, UpkeepTask.Work::run);
    }
    return List.of();
  }

  public ShareResult runShare(Bytes share) {
    return attempt(
        session -> {
          run.checkRunning();
          return new ShareResult(
              ((UpkeepTask.SharedWork) session.upkeep(SHARED)).runShare(share), null);
        },
        error -> new ShareResult(null, error.equals(Problem.CUT_SHORT) ? null : error));
  }

  /** Runs the remaining tasks, and begins the search for orphans if there is to be one. */
  public void finish(List<ShareResult> shares, SearchOutput search) {
    announce();
    runTasks(shares);
    if (searchMayBegin()) {
      new OrphanRemoval(run, table, sessions).begin(search);
    }
  }

  private void announce() {
    if (isAskedFor()) {
      run.signals().enter(RunSignals.Stage.UPKEEP);
    }
  }

  private boolean isAskedFor() {
    return Stream.of(Job.values()).anyMatch(job -> job.isAsked(settings));
  }

  private void runTasks(List<ShareResult> shares) {
    for (Job job : pending()) {
      perform(
          job,
          job == SHARED && !shares.isEmpty() ? work -> join(work, shares) : UpkeepTask.Work::run);
    }
    if (table.usable().isPresent() && !settings.dryRun()) {
      boolean changed =
          log.foundWork()
              || !log.snapshotIds().isEmpty()
              || results.stream().anyMatch(wave -> !wave.snapshotIds().isEmpty());
      table = table.measured(table.before(), changed ? sessions.figuresOf(table) : table.before());
    }
  }

  /** Gives the task its row if it may not. */
  private boolean searchMayBegin() {
    Job job = Job.REMOVE_ORPHANS;
    if (!job.runs(settings)
        || table.usable().isEmpty()
        || log.rowOf(job).isPresent()
        || log.workLeft()
        || !mayBegin(job)) {
      return false;
    }
    Optional<UpkeepResult> instead =
        attempt(
            session -> session.inventory().orElseThrow().objection().map(UpkeepResult::skipped),
            error -> Optional.of(UpkeepResult.NOTHING.failing(error)));
    instead.ifPresent(result -> record(job, result));
    return instead.isEmpty();
  }

  @Override
  public void close() {
    sessions.close();
  }

  private static UpkeepResult join(UpkeepTask.Work work, List<ShareResult> shares)
      throws IOException {
    UpkeepResult joined =
        ((UpkeepTask.SharedWork) work)
            .join(shares.stream().flatMap(share -> Stream.ofNullable(share.result())).toList());
    return shares.stream()
        .flatMap(share -> Stream.ofNullable(share.error()))
        .findFirst()
        .map(joined::failing)
        .orElse(joined);
  }

  /** A retry has a new session, so a task is known by its job and looked up again. */
  private List<Job> pending() {
    if (table.usable().isEmpty() || Stream.of(Job.values()).noneMatch(job -> job.runs(settings))) {
      return List.of();
    } else if (mustEnd()) {
      log = isAskedFor() ? log.leavingWork() : log;
      return List.of();
    }
    // Which tasks the table has is not known yet, so the blame goes to one that was asked for.
    Job first =
        Stream.of(Job.values())
            .filter(job -> job.isAsked(settings))
            .findFirst()
            .orElse(Job.SETTLE_DEAD_RUNS);
    List<UpkeepTask> offered =
        attempt(
            TableSession::upkeep,
            error -> {
              log = log.failing(first, first.duty() + " failed: " + error, settings);
              return List.of();
            });
    return offered.stream()
        .map(UpkeepTask::job)
        .filter(job -> job.runs(settings) && log.rowOf(job).isEmpty())
        .toList();
  }

  private void perform(Job job, FunctionRaisingIOE<UpkeepTask.Work, UpkeepResult> how) {
    if (mayBegin(job)) {
      record(
          job,
          attempt(session -> runTask(session.upkeep(job), how), UpkeepResult.NOTHING::failing));
    }
  }

  private UpkeepResult runTask(
      UpkeepTask.Work work, FunctionRaisingIOE<UpkeepTask.Work, UpkeepResult> how)
      throws IOException {
    try {
      return how.apply(work);
    } catch (UnfinishedCopy e) {
      // A group that did not commit has set the exit code already, and may have only conflicted.
      boolean allCommitted =
          results.stream()
              .flatMap(wave -> wave.rows().stream())
              .allMatch(
                  row -> row.outcome() == Outcome.COMMITTED || row.outcome() == Outcome.DEFERRED);
      return allCommitted
          ? UpkeepResult.NOTHING.failing(Failure.describe(e))
          : UpkeepResult.skipped(Failure.describe(e));
    }
  }

  /** Gives the job its row if it may not. */
  private boolean mayBegin(Job job) {
    if (mustEnd()) {
      record(job, UpkeepResult.skipped());
      log = job.isAsked(settings) ? log.leavingWork() : log;
      return false;
    } else if (job.needs().stream().anyMatch(log::hasFailed)) {
      record(
          job,
          UpkeepResult.skipped(
              job.duty() + " was left out, because a task that must precede it failed."));
      return false;
    }
    return true;
  }

  /** A copy is always judged, since only that tells whether it is complete. */
  private boolean mustEnd() {
    return run.signals().isStopped() || (run.limit().isOver() && settings.output() == null);
  }

  private void record(Job job, UpkeepResult result) {
    log = log.plus(job, result, settings);
    LOG.info(
        "{}: {} {}: {} files {}",
        table.logName(),
        job.label(),
        log.rowOf(job).orElseThrow().outcome(),
        result.files(),
        result.names());
  }

  private <T> T attempt(TableSessions.Work<T> work, Function<String, T> otherwise) {
    return Problem.guard(
        () -> sessions.call(table, retries, work), problem -> otherwise.apply(problem.message()));
  }
}
