package dev.screed.pipeline.outcome;

import static java.util.stream.Collectors.groupingBy;

import dev.screed.report.Report;
import dev.screed.table.Outcome;
import dev.screed.table.RewritePath;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.ToLongFunction;

/** A table's row of a report, with the rows of its groups. */
public record TableStory(Report.TableRow row, List<Report.GroupRow> groups) {
  public static List<TableStory> allOf(Report report) {
    Map<String, List<Report.GroupRow>> groups =
        report.groups().stream().collect(groupingBy(Report.GroupRow::table));
    return report.tables().stream()
        .map(row -> new TableStory(row, groups.getOrDefault(row.table(), List.of())))
        .toList();
  }

  public Standing standing() {
    return Standing.of(row.status(), List.of(row), groups);
  }

  public List<Report.GroupRow> groups(Outcome outcome) {
    return groups.stream().filter(group -> group.outcome() == outcome).toList();
  }

  /** Over the files that are rewritten. */
  public long sum(Outcome outcome, ToLongFunction<Report.GroupRow> figure) {
    return groups(outcome).stream().filter(group -> !converts(group)).mapToLong(figure).sum();
  }

  /** The files that stay, while their equality deletes become positions. */
  public long converted(Outcome outcome) {
    return groups(outcome).stream()
        .filter(TableStory::converts)
        .mapToLong(Report.GroupRow::inputFiles)
        .sum();
  }

  public static boolean converts(Report.GroupRow group) {
    return group.rewritePath() == RewritePath.POSITIONS;
  }

  /** The last figures that the run saw. It has none of a table that it did not get to list. */
  public Optional<Report.Health> health() {
    return Optional.ofNullable(row.healthAfter()).or(() -> Optional.ofNullable(row.healthBefore()));
  }
}
