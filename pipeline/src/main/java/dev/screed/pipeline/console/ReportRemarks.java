package dev.screed.pipeline.console;

import static dev.screed.pipeline.console.HumanText.count;

import dev.screed.config.ByteSizes;
import dev.screed.config.Labels;
import dev.screed.pipeline.outcome.TableStory;
import dev.screed.report.Report;
import dev.screed.report.Status;
import dev.screed.table.Mode;
import dev.screed.table.Outcome;
import dev.screed.table.Reason;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.BiFunction;

/** What a report means, in sentences. The summary and the HTML page say the same. */
public final class ReportRemarks {
  private static final int MOST_CAUSES = 10;

  /** Something to know about a table besides its rewrite, under a short heading. */
  public record Note(String heading, String text) {}

  private record Cause(String table, Outcome outcome, String error) {}

  private ReportRemarks() {}

  public static String verdict(Report report) {
    if (report.health() && report.status() != Status.REFUSED && !report.stopped()) {
      return report.status() == Status.FAILED
          ? "Some tables could not be judged. Nothing was changed."
          : "This was a look at the metadata. Nothing was changed.";
    }
    List<Report.TableRow> left =
        report.tables().stream().filter(Report.TableRow::workLeft).toList();
    if (left.isEmpty() || report.dryRun()) {
      return ending(report);
    }
    long bytes = left.stream().mapToLong(Report.TableRow::remainingBytes).sum();
    // A table that was never opened has work of an unknown size.
    boolean known = left.stream().allMatch(table -> table.kind() != null);
    return "%s %s left%s, and the next run goes on."
        .formatted(
            ending(report),
            bytes == 0 ? "Work is" : (known ? "" : "At least ") + ByteSizes.format(bytes) + " is",
            report.tables().size() == 1 ? "" : " in " + count(left.size(), "table"));
  }

  /** How much of a table is left. */
  static String workLeft(Report.TableRow table) {
    if (table.remainingBytes() > 0) {
      return ByteSizes.format(table.remainingBytes()) + " left for the next run";
    }
    return (table.kind() == null ? "not opened, and" : "some work is") + " left for the next run";
  }

  private static String ending(Report report) {
    Report.Totals totals = report.totals();
    String done = done(report);
    boolean unsure = report.groups().stream().anyMatch(piece -> piece.outcome() == Outcome.UNKNOWN);
    return switch (report.status()) {
      case COMPACTED ->
          totals.filesRemoved() == 0 && converted(report) == 0
              ? "There was only housekeeping to do. " + done
              : done;
      case NOTHING_TO_DO ->
          report.mode() == Mode.NONE
                  && report.tables().stream().allMatch(table -> table.upkeep().isEmpty())
              ? "Nothing to do: --mode=none rewrites no data, and no upkeep was asked for. Add"
                  + " --maintain."
              : "Nothing to do, so nothing was committed.";
      case PLANNED -> "This was a dry run. Nothing was changed.";
      case DEFERRED -> "The time was up before anything could be finished.";
      case REFUSED -> "Refused. Nothing was changed.";
      case CONFLICTED -> "Some work lost to another writer, and is left for a later run. " + done;
      case RUNNING -> "The run is still going, or was killed before it could report.";
      case FAILED ->
          report.dryRun()
              ? "This was a dry run, and some of it could not be planned. Nothing was changed."
              : unsure
                  ? "It is not known whether a commit landed. A rerun is safe."
                      + (totals.filesRemoved() == 0 ? "" : " " + done)
                  : (report.stopped()
                          ? "The run was stopped. "
                          : "The run did not finish its work. ")
                      + done;
    };
  }

  private static String done(Report report) {
    Report.Totals totals = report.totals();
    String read = count(totals.filesRemoved(), "file");
    String written = count(totals.filesAdded(), "file");
    if (converted(report) > 0) {
      return (totals.filesRemoved() == 0
              ? "Converted"
              : "Replaced %s with %s, and converted".formatted(read, written))
          + " the equality deletes of "
          + count(converted(report), "file")
          + ".";
    } else if (totals.filesRemoved() == 0) {
      return report.output() == null ? "No data file was replaced." : "No data file was copied.";
    }
    return report.output() == null
        ? "Replaced %s with %s.".formatted(read, written)
        : "Copied the rows of %s into %s in %s.".formatted(read, written, report.output());
  }

  private static long converted(Report report) {
    return TableStory.allOf(report).stream()
        .mapToLong(table -> table.converted(Outcome.COMMITTED))
        .sum();
  }

  /** What was left of a table, why, and which flag would change that; and its upkeep. */
  public static List<Note> notes(TableStory story) {
    Report.TableRow table = story.row();
    List<Note> notes = new ArrayList<>();
    BiConsumer<String, String> note = (heading, text) -> notes.add(new Note(heading, text));
    Map<String, Long> leftAlone = table.skipped();
    leftAlone.forEach((why, n) -> note.accept("left alone", count(n, "group") + ": " + why(why)));
    table.ignoredFiles().forEach((why, n) -> note.accept("ignored", count(n, "file") + ": " + why));
    long deferred =
        story.groups(Outcome.DEFERRED).stream().mapToLong(Report.GroupRow::inputBytes).sum();
    boolean overBudget = table.remainingBytes() > deferred;
    boolean finished = table.status() == Status.COMPACTED || table.status() == Status.NOTHING_TO_DO;
    if (table.workLeft() && !overBudget) {
      note.accept("remaining", workLeft(table));
    } else if (table.remainingBytes() > 0) {
      String bytes = ByteSizes.format(table.remainingBytes());
      note.accept("remaining", bytes + " for the next run; --maxRewriteBytes sets the budget");
    } else if (finished && table.after().avroFiles() > 0) {
      String avro = count(table.after().avroFiles(), "Avro file");
      note.accept(
          "remaining", avro + "; --rewriteAllAvro --outputFormat=parquet converts all Avro");
    }
    notes.addAll(UpkeepRemarks.notes(table.upkeep()));
    return notes;
  }

  /** Why fast paths left files of a table to its library, and how each upkeep task went. */
  public static List<Note> details(Report.TableRow table, List<Report.GroupRow> rows) {
    Map<String, List<Report.GroupRow>> byReason = new LinkedHashMap<>();
    for (Report.GroupRow row : rows) {
      row.declined().forEach(why -> add(byReason, why, row));
    }
    List<Note> notes = new ArrayList<>();
    BiFunction<String, List<Report.GroupRow>, String> decline =
        (why, same) -> "declined in " + groupCount(same) + ", because " + why;
    firstFew(byReason, "reason", decline).forEach(text -> notes.add(new Note("fast path", text)));
    table.upkeep().forEach(task -> notes.add(new Note("upkeep", upkeep(task))));
    return notes;
  }

  private static String upkeep(Report.UpkeepRow task) {
    return (task.task() + ": " + task.outcome().label()).replace('-', ' ')
        + (task.files() == 0 ? "" : ", " + count(task.files(), "file"))
        + (task.bytes() == 0 ? "" : ", " + ByteSizes.format(task.bytes()))
        + (task.error() == null ? "" : ". " + task.error());
  }

  private static <K> void add(Map<K, List<Report.GroupRow>> byCause, K cause, Report.GroupRow row) {
    byCause.computeIfAbsent(cause, key -> new ArrayList<>()).add(row);
  }

  private static <K, V> List<String> firstFew(
      Map<K, V> causes, String noun, BiFunction<K, V, String> text) {
    List<String> texts = new ArrayList<>();
    causes.keySet().stream()
        .limit(MOST_CAUSES)
        .forEach(cause -> texts.add(text.apply(cause, causes.get(cause))));
    if (causes.size() > MOST_CAUSES) {
      String more = count(causes.size() - MOST_CAUSES, "more " + noun);
      texts.add("and " + more + "; --report lists them all");
    }
    return texts;
  }

  /** One paragraph for each cause, however many groups it stopped. */
  public static List<String> errors(Report report) {
    Map<Cause, List<Report.GroupRow>> byCause = new LinkedHashMap<>();
    for (Report.GroupRow row : report.groups()) {
      if (row.error() != null) {
        add(byCause, new Cause(row.table(), row.outcome(), HumanText.sentence(row.error())), row);
      }
    }
    List<String> errors = new ArrayList<>();
    for (Report.TableRow table : report.tables()) {
      if (table.error() != null) {
        String prefix = table.error().contains(table.table()) ? "" : table.table() + ": ";
        errors.add(prefix + HumanText.sentence(table.error()) + unchanged(report, table));
      }
    }
    errors.addAll(firstFew(byCause, "error", (cause, same) -> where(same) + ": " + cause.error()));
    return errors;
  }

  /** A group that was divided has several rows. */
  static String groupCount(List<Report.GroupRow> rows) {
    return count(rows.stream().map(ReportRemarks::group).distinct().count(), "group");
  }

  private static String unchanged(Report report, Report.TableRow table) {
    if (table.status() != Status.REFUSED) {
      return "";
    }
    boolean allRefused = report.status() == Status.REFUSED;
    return allRefused ? " Nothing was changed." : " That table was not changed.";
  }

  private static String why(String label) {
    return switch (Labels.find(Reason.class, label).orElse(Reason.DAMAGED)) {
      case HEALTHY -> "nothing to gain; --rewriteAll rewrites them anyway";
      case BELOW_TRIGGER -> "below this mode's triggers; --mode=full takes them";
      case OVER_BUDGET -> "over the budget; a larger --maxRewriteBytes takes them";
      default -> label.replace('-', ' ');
    };
  }

  private static String where(List<Report.GroupRow> pieces) {
    long others = pieces.stream().map(ReportRemarks::group).distinct().count() - 1;
    String first = pieces.get(0).table() + group(pieces.get(0));
    return others == 0 ? first : first + " and " + count(others, "other group");
  }

  private static String group(Report.GroupRow piece) {
    return (piece.partition().isEmpty() ? "" : " " + piece.partition())
        + (piece.bucket() == null ? "" : " bucket " + piece.bucket());
  }
}
