package dev.screed.paimon.merge;

import dev.screed.columnar.merge.KeyMerge;
import dev.screed.columnar.merge.OpenRuns;
import dev.screed.columnar.rows.RowTable;
import dev.screed.memory.MemoryBudget;
import dev.screed.memory.SpillFolder;
import dev.screed.paimon.merge.engine.MergeEngine;
import dev.screed.paimon.mergetree.MergePlan;
import dev.screed.paimon.table.PaimonTableView;
import dev.screed.sort.SpillFile;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.IntFunction;
import java.util.stream.Stream;
import org.apache.paimon.CoreOptions;
import org.apache.paimon.data.BinaryRow;
import org.apache.paimon.data.InternalRow;
import org.apache.paimon.mergetree.SortedRun;

/** One step of a merge by columns: its sections, one after another, into the same outputs. */
record StepMerge(MergeJob job, MergePlan.Step step, MergeInputs inputs, MergeOutcome outcome) {
  /** Files whose keys rise from one to the next. Each has rows in the range. */
  private record Run(List<BucketFile> files) {}

  /** Runs that overlap no other section's, the largest first. */
  private record Section(List<Run> runs) {
    Stream<BucketFile> files() {
      return runs.stream().flatMap(run -> run.files.stream());
    }
  }

  void run(MergeEngine engine, RowTable table) throws IOException {
    List<Section> sections =
        job.sections(step).stream()
            .map(this::inRange)
            .filter(section -> !section.runs.isEmpty())
            .toList();
    if (sections.isEmpty()) {
      return;
    }
    inputs.expect(sections.stream().flatMap(Section::files));
    CoreOptions options = job.view().options();
    List<BucketFile> files = step.files().stream().map(job::file).toList();
    KeyRule rule = KeyRule.of(job, step);
    boolean logs = rule.writesChangelog(options);
    LevelWriters writers =
        new LevelWriters(
            job,
            step.level(),
            files.stream().mapToLong(file -> outcome.spanOf(file).rows()).sum(),
            files.stream().mapToLong(this::bytesInRange).sum(),
            new MemoryBudget(job.context().memory().bytes() / (logs && step.rewrites() ? 2 : 1)));
    try (StepOutput output =
            new StepOutput(
                step.rewrites() ? Optional.of(writers.forData()) : Optional.empty(),
                level -> passesUntouched(rule, level, engine),
                table,
                outcome,
                job.context().meter());
        Changelog changelog =
            logs
                ? new Changelog(job.view(), inputs.schema(), table, writers.forChangelog())
                : null;
        OlderLevels older =
            new OlderLevels(
                job,
                rule == KeyRule.LOOKUP ? job.filesBeyond(step.level()) : List.of(),
                inputs,
                table,
                outcome.marks)) {
      KeyResolver resolver = new KeyResolver(rule, step, engine, table, older, changelog);
      for (Section section : sections) {
        merge(section, resolver, table, output);
      }
      output.finish();
      outcome.changelog.addAll(changelog == null ? List.of() : changelog.finish());
    }
  }

  private boolean passesUntouched(KeyRule rule, int level, MergeEngine engine) {
    // Whoever asks for healthy files to be rewritten wants new pages.
    return !job.view().policy().rewriteAll()
        && switch (rule) {
          case PLAIN -> true;
          case FULL_CHANGELOG -> level == step.level();
          case LOOKUP -> level > 0 && engine.keepsLoneRows();
        };
  }

  private Section inRange(List<SortedRun> whole) {
    List<Run> runs = new ArrayList<>();
    for (SortedRun run : whole) {
      Stream<BucketFile> files = run.files().stream().map(file -> job.file(file.fileName()));
      runs.add(new Run(files.filter(file -> outcome.spanOf(file).rows() > 0).toList()));
    }
    runs.removeIf(run -> run.files.isEmpty());
    runs.sort(
        Comparator.comparingLong(run -> -run.files.stream().mapToLong(this::bytesInRange).sum()));
    return new Section(runs);
  }

  private void merge(Section section, KeyResolver resolver, RowTable table, StepOutput output)
      throws IOException {
    PaimonTableView view = job.view();
    IntFunction<SpillFile> spills =
        blockBytes -> new SpillFile(SpillFolder.folder(view.settings()), view.spills(), blockBytes);
    MemoryBudget memory = job.context().memory();
    // A merge has no equality deletes to hold.
    long room = memory.heldRowsBytes() + memory.deletesBytes();
    int slotsBefore = table.slots();
    try (OpenRuns open = new OpenRuns(section.runs.size(), room, spills)) {
      for (Run run : section.runs) {
        open.add(new FileRun(run.files, job, inputs, outcome, output));
      }
      for (KeyMerge round = new KeyMerge(open.runs(), table, sharedBytes(section));
          round.nextRound(); ) {
        resolver.resolve(round, output);
      }
    }
    table.keep(slotsBefore);
  }

  private int sharedBytes(Section section) {
    Comparator<InternalRow> order = job.view().keyOrder();
    BinaryRow least = section.files().map(file -> file.meta().minKey()).min(order).orElseThrow();
    BinaryRow most = section.files().map(file -> file.meta().maxKey()).max(order).orElseThrow();
    return inputs.schema().columnsOf(least).sharedBytes(inputs.schema().columnsOf(most));
  }

  private long bytesInRange(BucketFile file) {
    double share = (double) outcome.spanOf(file).rows() / Math.max(1, file.live().rows());
    return Math.round(share * file.live().outputBytes());
  }
}
