package dev.screed.engine;

import dev.screed.model.SelectionSurvey;
import dev.screed.report.Report;
import dev.screed.serde.Bytes;
import dev.screed.spi.UpkeepTask;
import dev.screed.transforms.Compact;
import dev.screed.transforms.CompactInternals;
import dev.screed.upkeep.Leads;
import dev.screed.upkeep.OrphanTally;
import dev.screed.upkeep.SearchOutput;
import dev.screed.upkeep.ShareResult;
import dev.screed.upkeep.Trail;
import dev.screed.upkeep.Unreferenced;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.apache.commons.io.function.Uncheck;

/** What the upkeep's steps do, on the calling thread. A test can act between them. */
public final class InlineUpkeep {
  /** What has been sent on and not yet taken, by lane. */
  public static final class Mail implements SearchOutput {
    public final Map<Integer, List<Leads>> leads = new TreeMap<>();
    public final Map<Integer, List<Bytes>> sightings = new TreeMap<>();
    public final List<Trail> trails = new ArrayList<>();

    @Override
    public void leads(int lane, Leads found) {
      leads.computeIfAbsent(lane, key -> new ArrayList<>()).add(found);
    }

    @Override
    public void sightings(int lane, Bytes seen) {
      sightings.computeIfAbsent(lane, key -> new ArrayList<>()).add(seen);
    }

    @Override
    public void trail(Trail trail) {
      trails.add(trail);
    }

    private List<List<Leads>> takeLeads() {
      List<List<Leads>> taken = List.copyOf(leads.values());
      leads.clear();
      return taken;
    }
  }

  /** The moments between the steps. */
  public enum After {
    MANIFESTS_WRITTEN,
    SEARCH_BEGUN,
    ROOTS_READ,
    MANIFESTS_READ,
    JUDGED
  }

  /** It may change the table, or lose and repeat what is on its way. */
  public interface Interlude {
    void after(After step, Mail mail) throws IOException;
  }

  /** The table's row, and its warnings. */
  public record Done(Report.TableRow table, List<String> warnings) {
    public Report.UpkeepRow task(UpkeepTask.Job job) {
      return table.upkeep().stream()
          .filter(row -> row.task().equals(job.label()))
          .findFirst()
          .orElseThrow(() -> new AssertionError("No " + job + " in " + table));
    }
  }

  private InlineUpkeep() {}

  /** The upkeep alone, as after a run that found nothing to compact, in two lanes. */
  public static Done of(Compact compact) {
    return of(compact, (step, mail) -> {});
  }

  public static Done of(Compact compact, Interlude interlude) {
    RunContext run = CompactInternals.runOf(compact).shards(2).build().started();
    FinishedTable arrived =
        new FinishedTable(
            open(run), SelectionSurvey.sum(List.of()), List.of(), run.settings().dryRun());
    FinishedTable finished = finish(run, arrived, interlude);
    return new Done(finished.toRow(List.of(), run.wording()), finished.warnings(false));
  }

  static RunTable open(RunContext run) {
    return TableOpening.open(run, RunTable.named(0, run.tables().get(0)));
  }

  static FinishedTable finish(RunContext run, FinishedTable arrived, Interlude interlude) {
    Mail mail = new Mail();
    Consumer<After> pause = step -> Uncheck.run(() -> interlude.after(step, mail));
    RunTable table;
    try (TableUpkeep upkeep = new TableUpkeep(run, arrived.table(), arrived.results())) {
      table = upkeep.begin();
    }
    List<ShareResult> shares = List.of();
    if (TableUpkeep.sharesWork(run.settings())) {
      try (TableUpkeep upkeep = new TableUpkeep(run, table, arrived.results())) {
        shares = upkeep.divide().stream().map(upkeep::runShare).toList();
        table = upkeep.table();
      }
      pause.accept(After.MANIFESTS_WRITTEN);
    }
    try (TableUpkeep upkeep = new TableUpkeep(run, table, arrived.results())) {
      upkeep.finish(shares, mail);
      table = upkeep.table();
    }
    try (OrphanRemoval removal = new OrphanRemoval(run, table)) {
      return arrived.with(mail.trails.isEmpty() ? table : removeOrphans(removal, mail, pause));
    }
  }

  private static RunTable removeOrphans(OrphanRemoval removal, Mail mail, Consumer<After> pause) {
    pause.accept(After.SEARCH_BEGUN);
    mail.takeLeads().forEach(leads -> removal.readRoots(leads, mail));
    pause.accept(After.ROOTS_READ);
    mail.takeLeads().forEach(leads -> removal.readManifests(leads, mail));
    pause.accept(After.MANIFESTS_READ);
    List<Unreferenced> unreferenced = new ArrayList<>();
    mail.sightings.forEach(
        (lane, seen) -> mail.trail(Unreferenced.find(lane, seen, unreferenced::add)));
    OrphanRemoval.Judgement judged = removal.judge(mail.trails);
    pause.accept(After.JUDGED);
    List<OrphanTally> tallies = new ArrayList<>(List.of(judged.tally()));
    if (judged.verdict() != null) {
      unreferenced.forEach(files -> tallies.add(removal.delete(judged.verdict(), files)));
    }
    return removal.conclude(tallies);
  }
}
