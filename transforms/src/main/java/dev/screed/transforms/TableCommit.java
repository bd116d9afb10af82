package dev.screed.transforms;

import static java.util.Objects.requireNonNull;

import dev.screed.report.Report;
import dev.screed.table.Committed;
import dev.screed.table.Group;
import dev.screed.table.NewFile;
import dev.screed.table.Outcome;
import dev.screed.table.Replacement;
import dev.screed.table.Rewritten;
import dev.screed.table.Verdict;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Checks each group of one table, commits those that are whole and sound, and sums up. */
final class TableCommit {
  private final OpenTable table;
  private final Sessions sessions;
  private final Map<Group, List<PieceResult>> groups = new TreeMap<>();
  private final Map<Group, Verdict> verdicts = new HashMap<>();

  TableCommit(OpenTable table, Sessions sessions, Iterable<PieceResult> results) {
    this.table = table;
    this.sessions = sessions;
    results.forEach(
        result ->
            groups.computeIfAbsent(result.piece().group(), group -> new ArrayList<>()).add(result));
    groups
        .values()
        .forEach(pieces -> pieces.sort(Comparator.comparingInt(result -> result.piece().index())));
  }

  TableResult commit() {
    List<Replacement> sound = new ArrayList<>();
    List<NewFile> abandoned = new ArrayList<>();
    groups.forEach(
        (group, pieces) -> {
          Optional<String> fault = fault(group, pieces);
          if (fault.isPresent()) {
            verdicts.put(group, new Verdict(group, Outcome.FAILED, fault.get()));
            abandoned.addAll(replacement(group, pieces).outputs());
          } else {
            sound.add(replacement(group, pieces));
          }
        });
    Committed committed = commit(sound).plus(discard(abandoned));
    committed.verdicts().forEach(verdict -> verdicts.put(verdict.group(), verdict));
    return sumUp(committed);
  }

  private Committed commit(List<Replacement> sound) {
    return Problem.guard(
        () -> sound.isEmpty() ? Committed.NOTHING : sessions.of(table).commit(sound),
        problem -> {
          String error =
              "The commit may not have landed, so its new files are kept: " + problem.message();
          return new Committed(
              sound.stream()
                  .map(group -> new Verdict(group.group(), Outcome.UNKNOWN, error))
                  .toList(),
              List.of(),
              List.of());
        });
  }

  private Committed discard(List<NewFile> files) {
    return Problem.guard(
        () -> {
          if (!files.isEmpty()) {
            sessions.of(table).discard(files);
          }
          return Committed.NOTHING;
        },
        problem ->
            Committed.warning("Outputs of failed groups were left behind: " + problem.message()));
  }

  private static Optional<String> fault(Group group, List<PieceResult> pieces) {
    List<Integer> present = pieces.stream().map(result -> result.piece().index()).toList();
    if (!present.equals(IntStream.range(0, pieces.get(0).piece().count()).boxed().toList())) {
      return Optional.of("The runner lost or repeated a piece of this group. Run again.");
    }
    return pieces.stream()
        .flatMap(result -> Stream.ofNullable(result.error()))
        .findFirst()
        .or(() -> replacement(group, pieces).rowMismatch());
  }

  private static Replacement replacement(Group group, List<PieceResult> pieces) {
    return new Replacement(
        group,
        pieces.stream().flatMap(result -> result.piece().files().stream()).toList(),
        pieces.stream().flatMap(result -> Stream.ofNullable(result.rewritten())).toList());
  }

  private TableResult sumUp(Committed committed) {
    List<TableResult.Row> rows = new ArrayList<>();
    Report.Totals totals = Report.Totals.NONE;
    Report.Files removed = Report.Files.NONE;
    Report.Files added = Report.Files.NONE;
    for (Map.Entry<Group, List<PieceResult>> group : groups.entrySet()) {
      Verdict verdict = requireNonNull(verdicts.get(group.getKey()));
      group.getValue().forEach(result -> rows.add(result.toRow(table.ref(), verdict)));
      if (verdict.outcome() == Outcome.COMMITTED) {
        Replacement done = replacement(group.getKey(), group.getValue());
        Report.Files in = Survey.count(done.inputs());
        Report.Files out =
            done.outputs().stream()
                .map(file -> Report.Files.of(file.format(), file.bytes()))
                .reduce(Report.Files.NONE, Report.Files::plus);
        long rowsRead = done.pieces().stream().mapToLong(Rewritten::rowsRead).sum();
        long rowsWritten = done.pieces().stream().mapToLong(Rewritten::rowsWritten).sum();
        totals =
            totals.plus(
                new Report.Totals(
                    in.files(), out.files(), in.bytes(), out.bytes(), rowsRead, rowsWritten));
        removed = removed.plus(in);
        added = added.plus(out);
      }
    }
    return new TableResult(
        table.index(), rows, totals, removed, added, committed.snapshotIds(), committed.warnings());
  }
}
