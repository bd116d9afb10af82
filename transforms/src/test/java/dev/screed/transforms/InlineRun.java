package dev.screed.transforms;

import dev.screed.report.Report;
import dev.screed.report.Status;
import dev.screed.table.Group;
import dev.screed.table.LiveFile;
import dev.screed.table.Outcome;
import dev.screed.table.Piece;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * What the pipeline's steps do, with their retries and clean-ups, on the calling thread and one
 * shard. It is for tests that make hundreds of runs.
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

  public static Ending of(Compact compact) {
    Run run = compact.run().started();
    Map<Group, List<LiveFile>> files = new TreeMap<>();
    OpenTable table =
        new TableListing(run, files::putAll)
            .list(Open.pin(OpenTable.named(0, run.tables().get(0)), run.settings()));
    List<Survey> surveys = new ArrayList<>();
    List<Piece> pieces = new ArrayList<>();
    List<PieceResult> written = new ArrayList<>();
    List<TableResult> results = new ArrayList<>();
    if (table.usable().isPresent()) {
      try (Sessions sessions = new Sessions(run.settings())) {
        GroupChoice choice = new GroupChoice(run, table, sessions);
        files.forEach(
            (group, live) ->
                surveys.add(
                    choice.choose(
                        group,
                        live,
                        work ->
                            pieces.add(
                                new Piece(
                                    group,
                                    work.selection().reason(),
                                    0,
                                    1,
                                    0,
                                    0,
                                    work.selection().tasks())))));
        new ShardWriter(run, List.of(table), sessions).write(pieces, written::add);
      }
    }
    if (!written.isEmpty()) {
      try (Sessions sessions = new Sessions(run.settings())) {
        results.add(new TableCommit(table, sessions, run.control(), written).commit());
      }
    }
    FinishedTable finished = Tidy.finish(run, table, Survey.sum(surveys), results);
    return Ending.of(
        finished.toRow(List.of()), finished.rows().stream().map(TableResult.Row::piece).toList());
  }
}
