package dev.screed.paimon.merge;

import static java.util.Objects.requireNonNull;

import dev.screed.columnar.merge.KeyMerge;
import dev.screed.columnar.merge.OpenRuns;
import dev.screed.columnar.rows.RowTable;
import dev.screed.memory.MemoryBudget;
import dev.screed.memory.SpillFolder;
import dev.screed.model.KeyRange;
import dev.screed.paimon.mergetree.MergePlan;
import dev.screed.sort.SpillFile;
import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.IntFunction;
import org.apache.commons.io.IOUtils;
import org.apache.paimon.data.BinaryRow;
import org.apache.paimon.data.InternalRow;
import org.apache.paimon.mergetree.SortedRun;
import org.jspecify.annotations.Nullable;

/** One step of a merge by columns: its sections, one after another, into the same outputs. */
final class StepMerge implements Closeable {
  private final List<Closeable> open = new ArrayList<>();
  private final MergeJob job;
  private final MergePlan.Step step;
  private final MergeInputs inputs;
  private final MergeOutcome outcome;
  private final KeyRule rule;
  private final List<MergeJob.BucketFile> files;
  private @Nullable LevelWriter output;
  private boolean engineKeepsLoneRows;
  private long hiddenRows;

  StepMerge(MergeJob job, MergePlan.Step step, MergeInputs inputs, MergeOutcome outcome) {
    this.job = job;
    this.step = step;
    this.inputs = inputs;
    this.outcome = outcome;
    this.files = step.files().stream().map(job::file).toList();
    this.rule =
        KeyRule.of(
            job.view().options(), step, files.stream().anyMatch(file -> file.meta().level() == 0));
  }

  void run(MergeEngine engine, RowTable table) throws IOException {
    List<List<List<MergeJob.BucketFile>>> sections =
        job.sections(step).stream().map(this::runsInRange).filter(runs -> !runs.isEmpty()).toList();
    if (sections.isEmpty()) {
      return;
    }
    inputs.expect(sections.stream().flatMap(List::stream).flatMap(List::stream));
    engineKeepsLoneRows = engine.keepsLoneRows();
    boolean logs = rule.writesChangelog(job.view().options());
    LevelWriters writers =
        new LevelWriters(
            job, inputs.schema(), step.level(), expectedSize(), logs && step.rewrites());
    output = step.rewrites() ? closedLater(writers.forData()) : null;
    Optional<Changelog> changelog =
        logs
            ? Optional.of(
                new Changelog(
                    job.view(), inputs.schema(), table, closedLater(writers.forChangelog())))
            : Optional.empty();
    OlderLevels older =
        closedLater(
            new OlderLevels(
                job,
                rule == KeyRule.LOOKUP ? step.level() : Integer.MAX_VALUE,
                inputs,
                table,
                outcome.marks));
    KeyResolver resolver = new KeyResolver(rule, step, engine, table, older, changelog);
    int ownSlots = table.slots();
    for (List<List<MergeJob.BucketFile>> section : sections) {
      merge(section, resolver, table);
      table.keep(ownSlots);
    }
    if (output != null) {
      outcome.files.addAll(output.finish());
    }
    if (changelog.isPresent()) {
      outcome.changelog.addAll(changelog.get().finish());
    }
  }

  /** The largest first. */
  private List<List<MergeJob.BucketFile>> runsInRange(List<SortedRun> section) {
    return section.stream()
        .map(
            run ->
                run.files().stream()
                    .map(file -> job.file(file.fileName()))
                    .filter(file -> spanOf(file).rows() > 0)
                    .toList())
        .filter(run -> !run.isEmpty())
        .sorted(Comparator.comparingLong(run -> -run.stream().mapToLong(this::bytesInRange).sum()))
        .toList();
  }

  private void merge(List<List<MergeJob.BucketFile>> section, KeyResolver resolver, RowTable table)
      throws IOException {
    IntFunction<SpillFile> spills =
        blockBytes ->
            new SpillFile(
                SpillFolder.folder(job.view().settings()), job.view().spills(), blockBytes);
    MemoryBudget memory = job.context().memory();
    // A merge has no equality deletes to hold.
    try (OpenRuns runs =
        new OpenRuns(section.size(), memory.heldRowsBytes() + memory.deletesBytes(), spills)) {
      for (List<MergeJob.BucketFile> run : section) {
        runs.add(new FileRun(run, this));
      }
      KeyMerge merge = new KeyMerge(runs.runs(), table, sharedBytes(section));
      while (merge.nextRound()) {
        RowPicks kept = resolver.resolve(merge);
        advance(kept, table, merge.largestRow());
      }
      advance(new RowPicks(), table, 0);
    }
  }

  private void advance(RowPicks kept, RowTable table, double largestRow) throws IOException {
    kept.drop(hiddenRows);
    hiddenRows = 0;
    if (output == null) {
      job.context().meter().rowsRead(kept.size() + kept.dropped());
    } else {
      outcome.rowsDropped += kept.dropped();
      output.write(kept, table, largestRow);
    }
  }

  private int sharedBytes(List<List<MergeJob.BucketFile>> section) {
    Comparator<InternalRow> order = job.view().keyOrder();
    BinaryRow least =
        section.stream().map(run -> run.get(0).meta().minKey()).min(order).orElseThrow();
    BinaryRow most =
        section.stream()
            .map(run -> run.get(run.size() - 1).meta().maxKey())
            .max(order)
            .orElseThrow();
    return inputs.schema().columnsOf(least).sharedBytes(inputs.schema().columnsOf(most));
  }

  private LevelWriters.Size expectedSize() {
    return new LevelWriters.Size(
        files.stream().mapToLong(file -> spanOf(file).rows()).sum(),
        files.stream().mapToLong(this::bytesInRange).sum());
  }

  private long bytesInRange(MergeJob.BucketFile file) {
    return Math.round(
        (double) file.live().outputBytes() * spanOf(file).rows() / Math.max(1, file.live().rows()));
  }

  MergeWorkspace workspace() {
    return job.workspace();
  }

  MergeInputs inputs() {
    return inputs;
  }

  KeyRange.Span spanOf(MergeJob.BucketFile file) {
    return requireNonNull(outcome.spans.get(file.meta().fileName()));
  }

  HiddenRows hiddenRowsOf(MergeJob.BucketFile file) {
    return new HiddenRows(job, file, outcome.marks, inputs.schema());
  }

  void countHidden(int rows) {
    hiddenRows += rows;
  }

  /** Empty if a row of that level must be looked at even where its key has no other. */
  Optional<LevelWriter> outputForUntouchedRowsOf(int level) {
    boolean untouched =
        switch (rule) {
          case PLAIN -> true;
          case FULL_CHANGELOG -> level == step.level();
          case LOOKUP -> level > 0 && engineKeepsLoneRows;
        };
    // Whoever asks for healthy files to be rewritten wants new pages.
    return Optional.ofNullable(untouched && !job.view().policy().rewriteAll() ? output : null);
  }

  @Override
  public void close() throws IOException {
    IOUtils.close(open.toArray(Closeable[]::new));
  }

  private <T extends Closeable> T closedLater(T resource) {
    open.add(resource);
    return resource;
  }
}
