package dev.screed.transforms;

import dev.screed.plan.Selector;
import dev.screed.table.Failure;
import dev.screed.table.Group;
import dev.screed.table.Layout;
import dev.screed.table.LiveFile;
import dev.screed.table.Selection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Chooses the work in one group. It connects to a table only where the table's kind must pick. */
record GroupChoice(Run run, OpenTable table, Sessions sessions) {
  /** Gives {@code out} the group if it has work, and returns what was seen. */
  Survey choose(Group group, List<LiveFile> files, Consumer<SelectedGroup> out) {
    record Chosen(Survey survey, @Nullable SelectedGroup work) {}

    Chosen chosen =
        Problem.guard(
            () -> {
              Selection selection = select(group, files);
              if (selection.tasks().isEmpty()) {
                return new Chosen(Survey.of(files, selection), null);
              }
              checkListedOnce(files);
              return new Chosen(Survey.of(files, selection), new SelectedGroup(group, selection));
            },
            problem ->
                new Chosen(
                    new Survey(
                        Survey.count(files),
                        Map.of(),
                        "Cannot plan " + group.label() + ": " + problem.message()),
                    null));
    if (chosen.work != null) {
      out.accept(chosen.work);
    }
    return chosen.survey;
  }

  private Selection select(Group group, List<LiveFile> files) throws Exception {
    if (group.layout() == Layout.SORTED_RUNS) {
      return Retries.brief(run.control())
          .call(() -> sessions.of(table).pick(group, files), sessions::close);
    }
    return Selector.of(table.usable().orElseThrow().policy(), run.settings()).select(group, files);
  }

  /** A commit removes files by location, so it would take the entry that was not read as well. */
  private static void checkListedOnce(List<LiveFile> files) {
    Set<String> locations = new HashSet<>(2 * files.size());
    for (LiveFile file : files) {
      if (!locations.add(file.location())) {
        throw new Failure(
            "the table lists "
                + file.location()
                + " twice. Rewrite that partition with an engine first.");
      }
    }
  }
}
