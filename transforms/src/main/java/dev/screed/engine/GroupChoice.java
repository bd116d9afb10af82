package dev.screed.engine;

import dev.screed.error.Failure;
import dev.screed.error.Secrets;
import dev.screed.model.FileBatch;
import dev.screed.model.FileCounts;
import dev.screed.model.FilePart;
import dev.screed.model.Group;
import dev.screed.model.LiveFile;
import dev.screed.model.SelectedGroup;
import dev.screed.model.Selection;
import dev.screed.model.SelectionSurvey;
import dev.screed.model.Task;
import dev.screed.plan.AvroEstimate;
import dev.screed.plan.CommitUnits;
import dev.screed.plan.FileSelector;
import dev.screed.plan.GroupWeight;
import dev.screed.plan.ShortTasks;
import dev.screed.spi.TableSession;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Chooses the work in some groups. It connects to a table only where its kind must pick. */
public record GroupChoice(RunContext run, RunTable table, TableSessions sessions) {
  private static final Logger LOG = LoggerFactory.getLogger(GroupChoice.class);

  private record Chosen(SelectionSurvey survey, List<SelectedGroup> work) {}

  /** Gives {@code out} each group that has work. Returns what was seen, if the listing is whole. */
  public Optional<SelectionSurvey> choose(
      Iterable<FileBatch> batches, Consumer<SelectedGroup> out) {
    if (table.usable().isEmpty()) {
      return Optional.empty();
    }
    Map<Group, List<LiveFile>> groups = new HashMap<>();
    if (!gather(batches, groups)) {
      return Optional.of(
          survey(
              List.of(),
              "The runner listed the table again after losing a worker, and it had changed or could"
                  + " not be read. Run again.",
              null));
    }
    List<SelectionSurvey> surveys = new ArrayList<>();
    groups.replaceAll((group, files) -> resolve(group, files, surveys));
    groups.values().removeIf(List::isEmpty);
    if (!run.settings().health()) {
      AvroEstimate.apply(groups, this::sample);
    }
    groups.forEach(
        (group, files) -> {
          Chosen chosen =
              Problem.guard(
                  () -> choose(group, files),
                  problem -> new Chosen(failed(group, files, problem), List.of()));
          surveys.add(chosen.survey);
          chosen.work.forEach(out);
        });
    SelectionSurvey seen = SelectionSurvey.sum(surveys);
    LOG.info("{}: of {} groups, skips {}", table.logName(), groups.size(), seen.skipped());
    return Optional.of(seen);
  }

  /**
   * Says whether the groups are whole. A runner may list a share again, and keep the table's word
   * that the first try went well. A merge of part of a bucket would bring deleted rows back.
   */
  private boolean gather(Iterable<FileBatch> batches, Map<Group, List<LiveFile>> groups) {
    Set<Integer> ended = new HashSet<>();
    for (FileBatch batch : batches) {
      if (!batch.listing().equals(table.listing().id())) {
        return false;
      }
      Optional.ofNullable(batch.ends()).ifPresent(ended::add);
      batch.addTo(groups);
    }
    return groups.isEmpty() || ended.size() == table.listing().shares();
  }

  /** Gives no files if that fails. */
  private List<LiveFile> resolve(Group group, List<LiveFile> files, List<SelectionSurvey> surveys) {
    if (files.stream().noneMatch(LiveFile::isProvisional)) {
      return files;
    }
    return Problem.guard(
        () -> {
          TableSession.Resolved resolved =
              sessions.call(
                  table, Retries.patient(run.signals()), session -> session.resolve(group, files));
          if (resolved.warning() != null) {
            surveys.add(survey(List.of(), null, resolved.warning()));
          }
          return resolved.files();
        },
        problem -> {
          surveys.add(failed(group, files, problem));
          return List.of();
        });
  }

  private long sample(Group group, FilePart part) {
    try {
      return sessions.of(table).sample(group, part);
    } catch (IOException | RuntimeException e) {
      // If the file is damaged, its own group will say so.
      LOG.info("Cannot sample {}", Secrets.hide(part.file().location()), Secrets.hide(e));
      return part.bytes();
    }
  }

  private Chosen choose(Group group, List<LiveFile> files) throws Exception {
    Selection selection = ShortTasks.within(run.limit().micros(), group, select(group, files));
    List<SelectedGroup> work = new ArrayList<>();
    if (!selection.tasks().isEmpty()) {
      // With no snapshots, only one swap of the whole group keeps a folder's readers right.
      boolean hasSnapshots = table.usable().orElseThrow().pin().snapshotId() != null;
      work.addAll(
          hasSnapshots
              ? CommitUnits.of(group, selection, run.bounds())
              : List.of(new SelectedGroup(group, selection)));
    }
    selector().convert(group, files, selection).ifPresent(work::add);
    if (work.isEmpty()) {
      Map<String, Long> skipped = Map.of(selection.reason().label(), 1L);
      return new Chosen(
          new SelectionSurvey(FileCounts.of(files), skipped, SelectionSurvey.Work.NONE, null, null),
          work);
    }
    checkListedOnce(files);
    long inputs = 0;
    long bytes = 0;
    long micros = 0;
    for (SelectedGroup one : work) {
      List<Task> tasks = one.selection().tasks();
      GroupWeight weight = GroupWeight.of(one.group(), tasks);
      micros += weight.micros();
      if (one.group().traits().rewritesRows()) {
        inputs +=
            tasks.stream()
                .flatMap(task -> task.parts().stream())
                .filter(part -> part.start() == 0)
                .count();
        bytes += weight.bytes();
      }
    }
    SelectionSurvey.Work cost = new SelectionSurvey.Work(inputs, bytes, micros);
    return new Chosen(new SelectionSurvey(FileCounts.of(files), Map.of(), cost, null, null), work);
  }

  private static SelectionSurvey failed(Group group, List<LiveFile> files, Problem problem) {
    return survey(files, "Cannot plan " + group.label() + ": " + problem.message(), null);
  }

  private static SelectionSurvey survey(
      List<LiveFile> files, @Nullable String error, @Nullable String warning) {
    return new SelectionSurvey(
        FileCounts.of(files), Map.of(), SelectionSurvey.Work.NONE, error, warning);
  }

  private Selection select(Group group, List<LiveFile> files) throws Exception {
    if (group.traits().isPickedByKind()) {
      return sessions.call(
          table, Retries.brief(run.signals()), session -> session.pick(group, files));
    }
    return selector().select(group, files);
  }

  private FileSelector selector() {
    return FileSelector.of(table.usable().orElseThrow().policy(), table.settings(run));
  }

  /** A commit removes files by location, so it would take the entry that was not read as well. */
  private static void checkListedOnce(List<LiveFile> files) {
    Set<String> locations = new HashSet<>(2 * files.size());
    for (LiveFile file : files) {
      if (!locations.add(file.location())) {
        throw new Failure(
            "the table lists %s twice. Rewrite that partition with an engine first."
                .formatted(file.location()));
      }
    }
  }
}
