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
import dev.screed.upkeep.SearchMail;
import dev.screed.upkeep.SearchOutput;
import dev.screed.upkeep.Trail;
import dev.screed.upkeep.Unreferenced;
import dev.screed.upkeep.UpkeepLog;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What each step of the removal of one table's orphans does. docs/contributing/upkeep.md says why
 * that is safe. A step's failure travels on as a value, and then nothing is deleted.
 */
public record OrphanRemoval(RunContext run, RunTable table, TableSessions sessions)
    implements AutoCloseable {
  /** The most parts into which a table's search is divided. */
  public static final int MOST_LANES = 256;

  /** Either permission to delete, or a tally that says why there is none. */
  public record Judgement(@Nullable OrphanVerdict verdict, OrphanTally tally) {}

  private interface Leg {
    void play(OrphanSearch search, FileInventory inventory) throws IOException;
  }

  public OrphanRemoval(RunContext run, RunTable table) {
    this(run, table, new TableSessions(run.settings()));
  }

  /** All the steps, on this thread. */
  RunTable removeHere() {
    SearchMail mail = new SearchMail();
    search(1, mail, OrphanSearch::begin);
    List<Leads> roots = mail.takeLeads();
    search(1, mail, (search, inventory) -> search.readRoots(inventory, roots));
    List<Leads> manifests = mail.takeLeads();
    search(1, mail, (search, inventory) -> search.readManifests(inventory, manifests));
    List<Unreferenced> unreferenced = mail.compare();
    Judgement judged = judge(mail.trails());
    List<OrphanTally> tallies = new ArrayList<>(List.of(judged.tally));
    OrphanVerdict verdict = judged.verdict;
    if (verdict != null) {
      unreferenced.forEach(files -> tallies.add(delete(verdict, files)));
    }
    return conclude(tallies);
  }

  void begin(SearchOutput out) {
    search(lanes(), out, OrphanSearch::begin);
  }

  public void readRoots(List<Leads> leads, SearchOutput out) {
    search(lanes(), out, (search, inventory) -> search.readRoots(inventory, leads));
  }

  public void readManifests(List<Leads> leads, SearchOutput out) {
    search(lanes(), out, (search, inventory) -> search.readManifests(inventory, leads));
  }

  private int lanes() {
    return Math.min(MOST_LANES, run.shards());
  }

  private void search(int lanes, SearchOutput out, Leg leg) {
    Retries retries = Retries.patient(run.signals());
    Problem.guard(
        () -> {
          String root = sessions.call(table, retries, session -> inventoryOf(session).root());
          OrphanSearch search =
              new OrphanSearch(
                  root, run.settings(), lanes, failingTheBundle(out), run::checkRunning);
          return sessions.call(
              table,
              retries,
              session -> {
                leg.play(search, inventoryOf(session));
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
              new OrphanJudge(inventoryOf(session), run.settings(), trails, run::checkRunning)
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
        session -> verdict.carryOut(files, inventoryOf(session), run.settings(), run::checkRunning),
        error -> OrphanTally.of(UpkeepResult.NOTHING.failing(error)));
  }

  /** The table with the task's row, if it was searched. */
  public RunTable conclude(List<OrphanTally> tallies) {
    return tallies.stream()
        .reduce(OrphanTally::plus)
        .map(all -> table.after(logged(all.result())))
        .orElse(table);
  }

  private UpkeepLog logged(UpkeepResult result) {
    boolean cutShort = result.error() != null && result.error().startsWith(Problem.CUT_SHORT);
    UpkeepLog log = cutShort ? table.upkeep().leavingWork() : table.upkeep();
    return log.plus(
        UpkeepTask.Job.REMOVE_ORPHANS, cutShort ? result.cutShort() : result, run.settings());
  }

  @Override
  public void close() {
    sessions.close();
  }

  private <T> T attempt(TableSessions.Work<T> work, Function<String, T> otherwise) {
    return Problem.guard(
        () -> sessions.call(table, Retries.patient(run.signals()), work),
        problem -> otherwise.apply(problem.message()));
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
