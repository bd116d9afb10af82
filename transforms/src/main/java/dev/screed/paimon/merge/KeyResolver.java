package dev.screed.paimon.merge;

import dev.screed.columnar.merge.KeyMerge;
import dev.screed.columnar.rows.RowTable;
import dev.screed.paimon.merge.engine.MergeEngine;
import dev.screed.paimon.merge.engine.MergeSchema;
import dev.screed.paimon.merge.engine.RowVersion;
import dev.screed.paimon.mergetree.MergePlan;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.paimon.types.RowKind;
import org.jspecify.annotations.Nullable;

/** Decides what becomes of each key of a round, as Paimon's wrappers around its engines do. */
final class KeyResolver {
  private final RowPicks kept = new RowPicks();
  private final List<RowVersion> versions = new ArrayList<>();
  private final KeyRule rule;
  private final MergePlan.Step step;
  private final MergeEngine engine;
  private final RowTable table;
  private final OlderLevels older;
  private final @Nullable Changelog changelog;

  KeyResolver(
      KeyRule rule,
      MergePlan.Step step,
      MergeEngine engine,
      RowTable table,
      OlderLevels older,
      @Nullable Changelog changelog) {
    this.rule = rule;
    this.step = step;
    this.engine = engine;
    this.table = table;
    this.older = older;
    this.changelog = changelog;
  }

  /** Writes the round's rows and its changelog, in parts if the rows that it looks up are large. */
  void resolve(KeyMerge round, StepOutput output) throws IOException {
    for (int from = 0, to; from < round.keys(); from = to) {
      to = older.lookUp(round, from);
      kept.clear();
      engine.startRound();
      for (int key = keepLoneRows(round, from, to);
          key < to;
          key = keepLoneRows(round, key + 1, to)) {
        mergeRows(round, key);
      }
      engine.endRound();
      double largestRow = Math.max(round.largestRow(), older.bytesPerRow());
      if (changelog != null) {
        changelog.write(round.startOf(to) - round.startOf(from), largestRow);
      }
      output.write(kept, largestRow);
    }
  }

  /** Where they need no more. Returns the first key that does, or {@code to}. */
  private int keepLoneRows(KeyMerge round, int from, int to) {
    int key = from;
    for (;
        rule == KeyRule.PLAIN && key < to && round.startOf(key + 1) == round.startOf(key) + 1;
        key++) {
      int only = round.row(round.startOf(key));
      keep(only, MergeSchema.kindOf(table.number(MergeSchema.KIND, only)), 1);
    }
    return key;
  }

  private void mergeRows(KeyMerge round, int key) {
    versions.clear();
    for (int i = round.startOf(key); i < round.startOf(key + 1); i++) {
      versions.add(RowVersion.of(table, round.row(i), round.levelOf(round.row(i))));
    }
    int rows = versions.size();
    engine.order().sort(versions);
    RowVersion result =
        switch (rule) {
          case PLAIN -> engine.merge(versions);
          case FULL_CHANGELOG -> againstTopLevel();
          case LOOKUP -> engine.keepsFirstRow() ? unlessKnown(key) : againstOlderRow(key);
        };
    if (result == null) {
      kept.drop(rows);
    } else {
      keep(result.reference(), result.kind(), rows);
    }
  }

  private void keep(int reference, RowKind kind, int rows) {
    if (kind.isAdd() || !step.dropsDeletes()) {
      kept.add(reference, kind);
      kept.drop(rows - 1L);
    } else {
      kept.drop(rows);
    }
  }

  private @Nullable RowVersion againstTopLevel() {
    RowVersion before = null;
    for (RowVersion version : versions) {
      before = version.level() == step.level() ? version : before;
    }
    if (versions.size() == 1) {
      log(null, before == null ? versions.get(0) : null);
      return versions.get(0);
    }
    RowVersion after = engine.merge(versions);
    log(before, after);
    return after;
  }

  private @Nullable RowVersion unlessKnown(int key) {
    RowVersion first = engine.merge(versions);
    if (first == null || versions.stream().anyMatch(row -> row.level() > 0 && row.isAdd())) {
      return first;
    } else if (older.has(key)) {
      return null;
    } else if (changelog != null) {
      changelog.addAsItIs(first);
    }
    return first;
  }

  private @Nullable RowVersion againstOlderRow(int key) {
    RowVersion before = MergeEngine.newestAboveLevelZero(versions);
    boolean isNews = false;
    for (RowVersion version : versions) {
      isNews |= version.level() == 0;
    }
    if (before == null) {
      before = older.rowOf(key);
      if (before != null) {
        engine.order().insert(before, versions);
      }
    }
    RowVersion after = engine.merge(versions);
    if (isNews) {
      log(before != null && before.isAdd() ? before : null, after);
    }
    return after;
  }

  private void log(@Nullable RowVersion before, @Nullable RowVersion after) {
    if (changelog != null && after != null) {
      changelog.add(before, after);
    }
  }
}
