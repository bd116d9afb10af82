package dev.screed.pipeline.console;

import static dev.screed.pipeline.console.HumanText.count;

import dev.screed.config.ByteSizes;
import dev.screed.pipeline.console.ReportRemarks.Note;
import dev.screed.report.Report;
import dev.screed.report.UpkeepOutcome;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** What a table's upkeep did, a line for each task. */
final class UpkeepRemarks {
  private static final int MOST_PATHS = 20;

  /** Every compaction has these, so they are worth a line only if they did something. */
  private static final Set<String> ROUTINE =
      Set.of("remove-dangling-deletes", "carry-statistics", "settle-dead-runs");

  /** A verb as it was done, and as a dry run would do it. */
  private record Verb(String did, String would) {}

  private static final Verb DELETE = new Verb("deleted", "would delete");
  private static final Verb DROP = new Verb("dropped", "would drop");

  private UpkeepRemarks() {}

  static List<Note> notes(List<Report.UpkeepRow> tasks) {
    boolean maintained = tasks.stream().anyMatch(task -> task.task().equals("remove-orphans"));
    List<Note> notes = new ArrayList<>();
    for (Report.UpkeepRow task : tasks) {
      boolean idle =
          task.outcome() == UpkeepOutcome.NOTHING_TO_DO || task.outcome() == UpkeepOutcome.SKIPPED;
      if (!task.task().equals("mark-copy")
          && (maintained || !idle || !ROUTINE.contains(task.task()))) {
        notes.add(noteOn(task));
      }
      if (task.outcome() == UpkeepOutcome.PLANNED) {
        task.paths().stream()
            .limit(MOST_PATHS)
            .forEach(path -> notes.add(new Note("", "  " + path)));
        if (task.paths().size() > MOST_PATHS) {
          notes.add(
              new Note(
                  "",
                  "  and %s; --verbose lists them all"
                      .formatted(count(task.files() - MOST_PATHS, "more file"))));
        }
      }
    }
    return notes;
  }

  /** A few words for each task that did something. Rows that went are always named. */
  static List<String> inBrief(List<Report.UpkeepRow> tasks) {
    List<String> parts = new ArrayList<>();
    for (Report.UpkeepRow task : tasks) {
      boolean didSome = task.files() > 0 || task.count() > 0;
      if (task.outcome() == UpkeepOutcome.FAILED && !didSome) {
        parts.add(task.task() + " failed");
      } else if (didSome
          && task.outcome() != UpkeepOutcome.NOTHING_TO_DO
          && task.outcome() != UpkeepOutcome.SKIPPED) {
        brief(task).ifPresent(parts::add);
      }
    }
    return parts;
  }

  private static Optional<String> brief(Report.UpkeepRow task) {
    Verb expire = new Verb("expired", "would expire");
    Verb merge = new Verb("rewrote", "would rewrite");
    return Optional.ofNullable(
            switch (task.task()) {
              case "mark-copy", "carry-statistics" -> null;
              case "expire-snapshots" -> note("", task, expire, count(task.count(), "snapshot"));
              case "rewrite-manifests" -> note("", task, merge, count(task.count(), "manifest"));
              case "remove-orphans" -> note("", task, DELETE, count(task.files(), "orphan"));
              case "remove-old-metadata" ->
                  note("", task, DELETE, count(task.files(), "metadata file"));
              default -> noteOn(task);
            })
        .map(Note::text);
  }

  private static Note noteOn(Report.UpkeepRow task) {
    String files = count(task.files(), "file") + ", " + ByteSizes.format(task.bytes());
    return switch (task.task()) {
      case "expire-snapshots" -> expiry(task, files);
      case "remove-dangling-deletes" ->
          note("deletes", task, DROP, count(task.files(), "dangling delete file"));
      case "rewrite-manifests" ->
          note(
              "manifests",
              task,
              new Verb("replaced", "would replace"),
              count(task.count(), "manifest") + " with " + files);
      case "carry-statistics" ->
          note("statistics", task, new Verb("set", "would set"), count(task.files(), "file"));
      case "create-tags" ->
          note(
              "new tags",
              task,
              new Verb("created", "would create"),
              named(task, count(task.count(), "tag")));
      case "expire-tags" -> note("tags", task, DROP, named(task, count(task.count(), "tag")));
      case "expire-refs" -> note("refs", task, DROP, named(task, count(task.count(), "ref")));
      case "expire-partitions" ->
          note(
              "partitions",
              task,
              DROP,
              named(task, "the rows of " + count(task.count(), "partition")));
      case "expire-consumers" ->
          note("consumers", task, DROP, named(task, count(task.count(), "consumer")));
      case "expire-changelogs" ->
          note("changelogs", task, DROP, count(task.count(), "changelog") + ", with " + files);
      case "remove-old-metadata" -> note("metadata", task, DELETE, files);
      case "remove-orphans" -> note("orphans", task, DELETE, files);
      default -> note("leftovers", task, DELETE, files);
    };
  }

  private static Note note(String heading, Report.UpkeepRow task, Verb verb, String what) {
    boolean didSome = task.files() > 0 || task.count() > 0;
    return new Note(
        heading,
        switch (task.outcome()) {
          case DONE -> verb.did + " " + what;
          case PLANNED -> verb.would + " " + what;
          case FAILED -> didSome ? verb.did + " " + what + ", and then failed" : "failed";
          case NOTHING_TO_DO -> "nothing to do";
          case SKIPPED -> "skipped";
        });
  }

  private static String named(Report.UpkeepRow task, String what) {
    String zone = task.timeZone() == null ? "" : ", by the time in " + task.timeZone();
    return what + zone + ": " + String.join(", ", task.names());
  }

  private static Note expiry(Report.UpkeepRow task, String files) {
    String snapshots = count(task.count(), "snapshot") + ", which frees " + files;
    return switch (task.outcome()) {
      case DONE -> new Note("expired", snapshots);
      case PLANNED -> new Note("to expire", snapshots);
      case NOTHING_TO_DO ->
          new Note("expired", "no snapshot; the table's retention settings keep them all");
      case SKIPPED, FAILED -> note("expiry", task, new Verb("expired", "would expire"), snapshots);
    };
  }
}
