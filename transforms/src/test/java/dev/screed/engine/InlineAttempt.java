package dev.screed.engine;

import dev.screed.config.WorkBounds;
import dev.screed.model.FileBatch;
import dev.screed.model.SelectedGroup;
import dev.screed.model.SelectionSurvey;
import dev.screed.plan.GroupWeight;
import dev.screed.plan.Plan;
import dev.screed.report.Report;
import dev.screed.serde.RecordCodec;
import dev.screed.transforms.Compact;
import dev.screed.transforms.CompactInternals;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * One attempt of a cluster at a whole run, step by step. Another with the same run is its retry.
 */
final class InlineAttempt {
  final RunContext run;
  final RunTable table;
  final List<FileBatch> files = new ArrayList<>();
  final List<SelectedGroup> work = new ArrayList<>();
  final SelectionSurvey survey;
  private final List<ShardRun.Written> written = new ArrayList<>();
  private final List<TableResult> results = new ArrayList<>();

  /** Opens, lists and selects. */
  InlineAttempt(RunContext run) {
    this.run = run;
    this.table = InlineRun.list(run, files::add);
    try (TableSessions sessions = new TableSessions(run.settings())) {
      this.survey = new GroupChoice(run, table, sessions).choose(files, work::add).orElseThrow();
    }
    work.sort(Comparator.comparing(SelectedGroup::group));
  }

  static RunContext start(Compact compact, WorkBounds bounds) {
    return CompactInternals.runOf(compact).shards(1).bounds(bounds).build().started();
  }

  InlineAttempt rewrite() throws IOException {
    List<GroupWeight> weights =
        work.stream().map(one -> GroupWeight.of(one.group(), one.selection().tasks())).toList();
    Plan plan = RunPlanning.plan(run, List.of(table), weights, false);
    List<ShardRun.Assignment> shard =
        work.stream()
            .flatMap(one -> plan.pieces(one.group(), one.selection()).stream())
            .map(
                piece ->
                    new ShardRun.Assignment(piece, plan.turnOf(0), plan.commitOf(piece.group())))
            .toList();
    new ShardRun(run, Map.of(0, table), bytes -> {})
        .work(shard, (index, piece) -> written.add(piece), (own, result) -> results.add(result));
    return this;
  }

  /** As they go to the commit. A test may change them. */
  List<ShardRun.Written> written() {
    return written;
  }

  List<String> outputs() {
    return written.stream()
        .flatMap(
            piece ->
                Stream.ofNullable(
                    RecordCodec.decode(PieceResult.class, piece.result()).rewritten()))
        .flatMap(piece -> piece.created().stream())
        .toList();
  }

  InlineAttempt commit() throws IOException {
    if (!written.isEmpty()) {
      results.add(ShardRun.commit(run, table, written));
    }
    return this;
  }

  Report finish() throws IOException {
    FinishedTable finished =
        InlineUpkeep.finish(
            run, new FinishedTable(table, survey, results, false), (step, mail) -> {});
    return RunReport.publish(
        run, RunPlanning.plan(run, List.of(table), List.of(), false), List.of(finished));
  }
}
