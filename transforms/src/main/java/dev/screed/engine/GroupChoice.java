package dev.screed.engine;

import dev.screed.error.Failure;
import dev.screed.model.FileBatch;
import dev.screed.model.FileCounts;
import dev.screed.model.Group;
import dev.screed.model.LiveFile;
import dev.screed.model.SelectedGroup;
import dev.screed.model.Selection;
import dev.screed.model.SelectionSurvey;
import dev.screed.model.Task;
import dev.screed.plan.FileSelector;
import dev.screed.plan.GroupWeight;
import dev.screed.plan.ShortTasks;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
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
    batches.forEach(batch -> batch.addTo(groups));
    List<SelectionSurvey> surveys = new ArrayList<>();
    groups.forEach(
        (group, files) -> {
          Chosen chosen =
              Problem.guard(() -> choose(group, files), problem -> failed(group, files, problem));
          surveys.add(chosen.survey);
          chosen.work.forEach(out);
        });
    SelectionSurvey seen = SelectionSurvey.sum(surveys);
    LOG.info("{}: of {} groups, skips {}", table.logName(), groups.size(), seen.skipped());
    return Optional.of(seen);
  }

  private Chosen choose(Group group, List<LiveFile> files) throws Exception {
    Selection selection = ShortTasks.within(run.limit().micros(), group, select(group, files));
    List<SelectedGroup> work = new ArrayList<>();
    if (!selection.tasks().isEmpty()) {
      work.add(new SelectedGroup(group, selection));
    }
    selector().convert(group, files, selection).ifPresent(work::add);
    if (work.isEmpty()) {
      Map<String, Long> skipped = Map.of(selection.reason().label(), 1L);
      return new Chosen(
          new SelectionSurvey(FileCounts.of(files), skipped, SelectionSurvey.Work.NONE, null),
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
    return new Chosen(new SelectionSurvey(FileCounts.of(files), Map.of(), cost, null), work);
  }

  private static Chosen failed(Group group, List<LiveFile> files, Problem problem) {
    String error = "Cannot plan " + group.label() + ": " + problem.message();
    return new Chosen(
        new SelectionSurvey(FileCounts.of(files), Map.of(), SelectionSurvey.Work.NONE, error),
        List.of());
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
