package dev.screed.paimon.mergetree;

import static java.util.Objects.requireNonNull;

import dev.screed.model.LiveFile;
import dev.screed.model.Selection;
import dev.screed.model.Task;
import dev.screed.paimon.table.PaimonFileHandle;
import dev.screed.paimon.table.PaimonTableView;
import dev.screed.serde.Bytes;
import dev.screed.serde.RecordCodec;
import dev.screed.table.Mode;
import dev.screed.table.Reason;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.paimon.CoreOptions;
import org.apache.paimon.append.cluster.IncrementalClusterManager;
import org.apache.paimon.append.cluster.IncrementalClusterStrategy;
import org.apache.paimon.compact.CompactUnit;
import org.apache.paimon.io.DataFileMeta;
import org.apache.paimon.mergetree.LevelSortedRun;
import org.apache.paimon.mergetree.compact.ForceUpLevel0Compaction;
import org.apache.paimon.mergetree.compact.UniversalCompaction;
import org.apache.paimon.table.BucketMode;

/**
 * Chooses what to sort in an append table that is clustered incrementally, by Paimon's strategy.
 */
public final class ClusterPicker {
  private record Target(int level) {}

  private final Map<String, LiveFile> files = new LinkedHashMap<>();
  private final PaimonTableView view;
  private final CoreOptions options;
  private final IncrementalClusterStrategy strategy;
  private final List<LevelSortedRun> runs;
  private final int levels;

  /** The files come in the order of the manifests. */
  public ClusterPicker(PaimonTableView view, List<LiveFile> live) {
    live.forEach(file -> files.put(PaimonFileHandle.nameOf(file), file));
    this.view = view;
    this.options = view.options();
    this.strategy =
        new IncrementalClusterStrategy(
            view.table().schemaManager(),
            options.clusteringColumns(),
            options.maxSizeAmplificationPercent(),
            options.sortedRunSizeRatio(),
            options.numSortedRunCompactionTrigger());
    // Paimon's job for a table with buckets looks at the newest file first, and the other at the
    // oldest.
    Comparator<DataFileMeta> order =
        view.table().bucketMode() == BucketMode.BUCKET_UNAWARE
            ? Comparator.comparingLong(DataFileMeta::minSequenceNumber)
            : Comparator.comparingLong(DataFileMeta::maxSequenceNumber).reversed();
    this.runs =
        IncrementalClusterManager.constructPartitionLevels(
            live.stream().map(PaimonFileHandle::metaOf).sorted(order).toList());
    this.levels = Math.max(options.numLevels(), runs.get(runs.size() - 1).level() + 1);
  }

  /** The level of the new files of a group that has been picked here. */
  public static int levelOf(Bytes payload) {
    return RecordCodec.decode(Target.class, payload).level;
  }

  public Selection pick() {
    CompactUnit all = CompactUnit.fromLevelRuns(levels - 1, runs);
    Mode mode = view.settings().mode();
    if (view.policy().rewriteAll()) {
      return selection(Reason.REWRITE_ALL, all);
    } else if (files.values().stream().anyMatch(this::isUnwantedAvro)) {
      return selection(Reason.AVRO, takingAllAvro().orElse(all));
    } else if (strategy.pick(levels, runs, true).isEmpty()) {
      boolean hasDeletes = files.values().stream().anyMatch(LiveFile::hasDeletes);
      return hasDeletes && mode == Mode.FULL
          ? selection(Reason.DELETES, all)
          : Selection.skip(hasDeletes ? Reason.BELOW_TRIGGER : Reason.HEALTHY);
    } else if (mode == Mode.FULL) {
      return selection(Reason.CLUSTERING, all);
    }
    return Optional.of(runs)
        .filter(present -> !LastingPick.couldHaveLeft(present, options))
        .flatMap(this::minorPick)
        .map(unit -> selection(Reason.CLUSTERING, mode == Mode.MAJOR ? all : lasting(unit)))
        .orElse(Selection.skip(Reason.BELOW_TRIGGER));
  }

  private Optional<CompactUnit> minorPick(List<LevelSortedRun> among) {
    return strategy.pick(levels, among, false).filter(unit -> !unit.files().isEmpty());
  }

  private CompactUnit lasting(CompactUnit unit) {
    return LastingPick.of(unit, runs, this::minorPick);
  }

  /** In minor mode, level 0 alone will do if no other has any Avro. */
  private Optional<CompactUnit> takingAllAvro() {
    UniversalCompaction universal =
        new UniversalCompaction(
            options.maxSizeAmplificationPercent(),
            options.sortedRunSizeRatio(),
            options.numSortedRunCompactionTrigger(),
            null,
            null);
    boolean onlyAtLevelZero =
        files.values().stream()
            .filter(this::isUnwantedAvro)
            .allMatch(file -> PaimonFileHandle.metaOf(file).level() == 0);
    return view.settings().mode() == Mode.MINOR && onlyAtLevelZero
        ? new ForceUpLevel0Compaction(universal, null).pick(levels, runs).map(this::lasting)
        : Optional.empty();
  }

  private boolean isUnwantedAvro(LiveFile file) {
    return view.isUnwantedAvro(file.format());
  }

  /** All tasks are sorted together. Their number says how many writers may share that. */
  private Selection selection(Reason reason, CompactUnit unit) {
    Task whole =
        Task.of(
                unit.files().stream()
                    .map(file -> requireNonNull(files.get(file.fileName())))
                    .toList())
            .withPayload(RecordCodec.encode(new Target(unit.outputLevel())));
    long outputs = view.policy().sizes().filesFor(whole.outputBytes());
    return new Selection(
        reason, whole.inEqualRuns((int) Math.max(1, Math.min(outputs, whole.parts().size()))));
  }
}
