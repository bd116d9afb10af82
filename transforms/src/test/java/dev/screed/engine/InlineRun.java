package dev.screed.engine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.screed.model.FileBatch;
import dev.screed.model.Group;
import dev.screed.model.LiveFile;
import dev.screed.model.Piece;
import dev.screed.model.SelectedGroup;
import dev.screed.model.SelectionSurvey;
import dev.screed.model.Task;
import dev.screed.plan.GroupWeight;
import dev.screed.plan.Plan;
import dev.screed.report.Report;
import dev.screed.report.Status;
import dev.screed.table.Outcome;
import dev.screed.table.Reason;
import dev.screed.transforms.Compact;
import dev.screed.transforms.CompactInternals;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * What the pipeline's steps do, with their retries and clean-ups, on the calling thread. It is for
 * tests that make hundreds of runs.
 */
public final class InlineRun {
  /** How a run ended, and all that it said. */
  public record Ending(Status status, List<Outcome> outcomes, List<String> errors) {
    public static Ending of(Report.TableRow table, List<Report.GroupRow> groups) {
      return new Ending(
          table.status(),
          groups.stream().map(Report.GroupRow::outcome).toList(),
          Stream.concat(Stream.of(table.error()), groups.stream().map(Report.GroupRow::error))
              .filter(Objects::nonNull)
              .toList());
    }
  }

  private InlineRun() {}

  /**
   * Commits the first group in two pieces. Then it does what a runner does that has lost the first
   * piece's result and the commit's, if that piece now fails.
   */
  public static Outcome recommitAfterOnePieceFails(Compact compact) throws IOException {
    RunContext run = alone(compact);
    TreeMap<Group, List<LiveFile>> files = new TreeMap<>();
    RunTable table = list(run, batch -> batch.addTo(files));
    List<Piece> pieces =
        IntStream.range(0, 2)
            .mapToObj(
                i ->
                    new Piece(
                        files.firstKey(),
                        Reason.SMALL_FILES,
                        i,
                        2,
                        0,
                        0,
                        List.of(Task.of(files.firstEntry().getValue().subList(i, i + 1)))))
            .toList();
    List<PieceResult> written = new ArrayList<>();
    try (TableSessions sessions = new TableSessions(run.settings())) {
      written.addAll(new ShardWriter(run, Map.of(0, table), sessions, bytes -> {}).write(pieces));
      assertThat(
              new TableCommit(table, sessions, run, written).commit(Set.of()).totals().filesAdded())
          .isEqualTo(2);
      written.set(0, new PieceResult(written.get(0).piece(), null, "The disk is full.", null));
      return new TableCommit(table, sessions, run, written)
          .commit(Set.of())
          .rows()
          .get(0)
          .outcome();
    }
  }

  public static Ending of(Compact compact) {
    return of(alone(compact));
  }

  /** The report's rows for a table and for its pieces. */
  public record Rows(Report.TableRow table, List<Report.GroupRow> pieces) {}

  /** Follows the planner, where the others keep each group whole. The shards take turns. */
  public static Rows onShards(Compact compact, int shards) {
    return onShards(compact, shards, results -> {});
  }

  /** {@code delivery} may change the results, in the pieces' order, on their way to the commit. */
  public static Rows onShards(Compact compact, int shards, Consumer<List<PieceResult>> delivery) {
    RunContext run = CompactInternals.runOf(compact).shards(shards).repeatsWork(false).build();
    return play(run.started(), InlineRun::planned, delivery);
  }

  /** As one attempt on a runner that may have another under way. */
  public static Ending amongOtherAttempts(Compact compact) {
    return of(CompactInternals.runOf(compact).repeatsWork(true).build().started());
  }

  private static RunContext alone(Compact compact) {
    return CompactInternals.runOf(compact).repeatsWork(false).build().started();
  }

  private static Ending of(RunContext run) {
    Rows rows =
        play(
            run,
            (context, table, work) -> work.stream().map(InlineRun::whole).toList(),
            results -> {});
    return Ending.of(rows.table(), rows.pieces());
  }

  static RunTable list(RunContext run, Consumer<FileBatch> files) {
    try (TableListing listing = new TableListing(run, (key, batch) -> files.accept(batch))) {
      return listing.begin(InlineUpkeep.open(run)).stream()
          .flatMap(share -> listing.list(share).stream())
          .reduce(RunTable::and)
          .orElseThrow();
    }
  }

  private interface Cutting {
    List<Piece> pieces(RunContext run, RunTable table, List<SelectedGroup> work);
  }

  private static Piece whole(SelectedGroup work) {
    return new Piece(work.group(), work.selection().reason(), 0, 1, 0, 0, work.selection().tasks());
  }

  private static List<Piece> planned(RunContext run, RunTable table, List<SelectedGroup> work) {
    List<GroupWeight> weights =
        work.stream().map(one -> GroupWeight.of(one.group(), one.selection().tasks())).toList();
    Plan plan = RunPlanning.plan(run, List.of(table), weights, false);
    return work.stream()
        .flatMap(one -> plan.pieces(one.group(), one.selection()).stream())
        .toList();
  }

  private static Rows play(RunContext run, Cutting cutting, Consumer<List<PieceResult>> delivery) {
    List<FileBatch> files = new ArrayList<>();
    RunTable table = list(run, files::add);
    List<SelectionSurvey> surveys = new ArrayList<>();
    List<SelectedGroup> work = new ArrayList<>();
    List<PieceResult> written = new ArrayList<>();
    List<TableResult> results = new ArrayList<>();
    if (table.usable().isPresent()) {
      try (TableSessions sessions = new TableSessions(run.settings())) {
        new GroupChoice(run, table, sessions).choose(files, work::add).ifPresent(surveys::add);
        ShardWriter writer = new ShardWriter(run, Map.of(0, table), sessions, bytes -> {});
        cutting.pieces(run, table, work).stream()
            .collect(Collectors.groupingBy(Piece::shard))
            .forEach((shard, pieces) -> written.addAll(writer.write(pieces)));
      }
    }
    written.sort(Comparator.comparingInt(result -> result.piece().index()));
    delivery.accept(written);
    if (!written.isEmpty()) {
      try (TableSessions sessions = new TableSessions(run.settings())) {
        results.add(new TableCommit(table, sessions, run, written).commit(Set.of()));
      }
    }
    FinishedTable arrived =
        new FinishedTable(table, SelectionSurvey.sum(surveys), results, run.settings().dryRun());
    FinishedTable finished = InlineUpkeep.finish(run, arrived, (step, mail) -> {});
    return new Rows(finished.toRow(List.of(), run.wording()), finished.rows());
  }
}
