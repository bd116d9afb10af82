package dev.screed.engine;

import static java.util.Objects.requireNonNullElse;

import dev.screed.config.CompactionPolicy;
import dev.screed.plan.DistributionChoice;
import dev.screed.plan.GroupWeight;
import dev.screed.plan.Plan;
import dev.screed.plan.Planner;
import dev.screed.plan.RewriteBudget;
import dev.screed.plan.Schedule;
import dev.screed.spi.TableFigures;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Hands the planner all tables' groups, and tells the launcher and the log what it decided. */
public final class RunPlanning {
  private static final Logger LOG = LoggerFactory.getLogger(RunPlanning.class);

  private RunPlanning() {}

  public static Plan plan(
      RunContext run, Iterable<RunTable> tables, List<GroupWeight> groups, boolean streaming) {
    List<CompactionPolicy> policies = new ArrayList<>();
    Map<Integer, Schedule.Standing> standings = new HashMap<>();
    for (RunTable table : tables) {
      long served = requireNonNullElse(table.before(), TableFigures.NONE).servedMillis();
      table
          .usable()
          .ifPresent(
              pinned -> {
                policies.add(pinned.policy());
                standings.put(
                    table.index(), new Schedule.Standing(pinned.pin().wishes().priority(), served));
              });
    }
    Schedule schedule =
        new Schedule(
            run.waves(),
            run.partialProgress(),
            run.limit().micros(),
            run.bounds().filesInACommit(),
            standings);
    RewriteBudget work = RewriteBudget.spend(groups, run.settings().maxRewriteBytes(), schedule);
    DistributionChoice choice = DistributionChoice.of(run.settings(), policies, streaming);
    Plan plan = Planner.plan(work, run.shards(), schedule, choice);
    List<Long> bytes = plan.inputBytes();
    run.signals().planned(bytes);
    LOG.info("{} groups have work, {} over the budget", groups.size(), plan.deferred().size());
    LOG.info("The {} plan gives the shards {} bytes", plan.distribution().label(), bytes);
    return plan;
  }
}
