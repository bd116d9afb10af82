package dev.screed.engine;

import dev.screed.serde.Bytes;
import dev.screed.spi.FileInventory;
import dev.screed.spi.TableSession;
import dev.screed.spi.UpkeepResult;
import dev.screed.spi.UpkeepTask;
import dev.screed.upkeep.Leads;
import dev.screed.upkeep.OrphanJudge;
import dev.screed.upkeep.OrphanSearch;
import dev.screed.upkeep.OrphanTally;
import dev.screed.upkeep.OrphanVerdict;
import dev.screed.upkeep.SearchOutput;
import dev.screed.upkeep.Trail;
import dev.screed.upkeep.Unreferenced;
import java.io.IOException;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What each step of the removal of one table's orphans does. docs/contributing/upkeep.md says why
 * that is safe. A step's failure travels on as a value, and then nothing is deleted.
 */
public record OrphanRemoval(RunContext run, RunTable table) {
  /** The most parts into which a table's search is divided. */
  public static final int MOST_LANES = 256;

  /** Either permission to delete, or a tally that says why there is none. */
  public record Judgement(@Nullable OrphanVerdict verdict, OrphanTally tally) {}

  private interface Round {
    void play(OrphanSearch search, FileInventory inventory) throws IOException;
  }

  void begin(TableSessions sessions, SearchOutput out) {
    search(sessions, out, OrphanSearch::begin);
  }

  public void readRoots(List<Leads> leads, SearchOutput out) {
    try (TableSessions sessions = new TableSessions(run.settings())) {
      search(sessions, out, (search, inventory) -> search.readRoots(inventory, leads));
    }
  }

  public void readManifests(List<Leads> leads, SearchOutput out) {
    try (TableSessions sessions = new TableSessions(run.settings())) {
      search(sessions, out, (search, inventory) -> search.readManifests(inventory, leads));
    }
  }

  private void search(TableSessions sessions, SearchOutput out, Round round) {
    Retries retries = Retries.patient(run.signals());
    int lanes = Math.min(MOST_LANES, run.shards());
    Problem.guard(
        () -> {
          String root = sessions.call(table, retries, session -> inventoryOf(session).root());
          OrphanSearch search =
              new OrphanSearch(
                  root, run.settings(), lanes, failingTheBundle(out), run.signals()::checkRunning);
          return sessions.call(
              table,
              retries,
              session -> {
                round.play(search, inventoryOf(session));
                return true;
              });
        },
        problem -> {
          out.trail(Trail.failed(problem.message()));
          return false;
        });
  }

  public Judgement judge(List<Trail> trails) {
    Function<String, Judgement> refuse =
        error ->
            new Judgement(
                null,
                OrphanTally.of(UpkeepResult.NOTHING.failing(error + " No orphan was deleted.")));
    TableSessions.Work<Judgement> judge =
        session -> {
          OrphanVerdict verdict =
              new OrphanJudge(
                      inventoryOf(session), run.settings(), trails, run.signals()::checkRunning)
                  .judge();
          return new Judgement(verdict, OrphanTally.of(UpkeepResult.of(0, 0, verdict.warnings())));
        };
    return trails.stream()
        .flatMap(trail -> Stream.ofNullable(trail.error()))
        .sorted()
        .findFirst()
        .map(refuse)
        .orElseGet(() -> attempt(judge, refuse));
  }

  public OrphanTally delete(OrphanVerdict verdict, Unreferenced files) {
    return attempt(
        session ->
            verdict.carryOut(
                files, inventoryOf(session), run.settings(), run.signals()::checkRunning),
        error -> OrphanTally.of(UpkeepResult.NOTHING.failing(error)));
  }

  /** The table with the task's row, if it was searched. */
  public RunTable conclude(List<OrphanTally> tallies) {
    return tallies.stream()
        .reduce(OrphanTally::plus)
        .map(
            all ->
                table.after(
                    table
                        .upkeep()
                        .plus(UpkeepTask.Job.REMOVE_ORPHANS, all.result(), run.settings())))
        .orElse(table);
  }

  private <T> T attempt(TableSessions.Work<T> work, Function<String, T> otherwise) {
    try (TableSessions sessions = new TableSessions(run.settings())) {
      return Problem.guard(
          () -> sessions.call(table, Retries.patient(run.signals()), work),
          problem -> otherwise.apply(problem.message()));
    }
  }

  private static FileInventory inventoryOf(TableSession session) {
    return session.inventory().orElseThrow();
  }

  /** A runner that cannot take an output must learn of it. */
  private static SearchOutput failingTheBundle(SearchOutput out) {
    return new SearchOutput() {
      @Override
      public void leads(int lane, Leads leads) {
        Problem.handToRunner(() -> out.leads(lane, leads));
      }

      @Override
      public void sightings(int lane, Bytes sightings) {
        Problem.handToRunner(() -> out.sightings(lane, sightings));
      }

      @Override
      public void trail(Trail trail) {
        Problem.handToRunner(() -> out.trail(trail));
      }
    };
  }
}
