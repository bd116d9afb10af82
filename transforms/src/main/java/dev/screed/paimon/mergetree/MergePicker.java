package dev.screed.paimon.mergetree;

import static java.util.Objects.requireNonNull;

import dev.screed.model.KeyShare;
import dev.screed.model.LiveFile;
import dev.screed.model.Selection;
import dev.screed.model.Task;
import dev.screed.paimon.format.PaimonBindings;
import dev.screed.paimon.mergetree.MergePlan.Action;
import dev.screed.paimon.table.PaimonBucket;
import dev.screed.paimon.table.PaimonFileHandle;
import dev.screed.paimon.table.PaimonTableView;
import dev.screed.serde.RecordCodec;
import dev.screed.table.Mode;
import dev.screed.table.Reason;
import dev.screed.table.RewritePath;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.paimon.CoreOptions;
import org.apache.paimon.compact.CompactUnit;
import org.apache.paimon.data.InternalRow;
import org.apache.paimon.io.DataFileMeta;
import org.apache.paimon.io.RecordLevelExpire;
import org.apache.paimon.mergetree.LevelSortedRun;
import org.apache.paimon.mergetree.Levels;
import org.apache.paimon.mergetree.SortedRun;
import org.apache.paimon.mergetree.compact.CompactStrategy;
import org.apache.paimon.mergetree.compact.EarlyFullCompaction;
import org.apache.paimon.mergetree.compact.ForceUpLevel0Compaction;
import org.apache.paimon.mergetree.compact.IntervalPartition;
import org.apache.paimon.mergetree.compact.OffPeakHours;
import org.apache.paimon.mergetree.compact.UniversalCompaction;
import org.apache.paimon.stats.SimpleStats;
import org.apache.paimon.table.FileStoreTable;
import org.jspecify.annotations.Nullable;

/**
 * Chooses what to merge in a primary-key bucket. Paimon's strategy picks the sorted runs. Which of
 * their files are rewritten and which only change level is decided here, because Paimon would move
 * an Avro file, or one with a deletion vector, to the top level as it is.
 */
public final class MergePicker {
  private static final int MOST_SLICES = 4096;

  private final Map<String, LiveFile> files = new LinkedHashMap<>();
  private final List<MergePlan.Step> steps = new ArrayList<>();
  private final PaimonTableView view;
  private final PaimonBucket bucket;
  private final CoreOptions options;
  private final Comparator<InternalRow> keys;
  private final Levels levels;
  private final @Nullable RecordLevelExpire expiry;

  public MergePicker(PaimonTableView view, PaimonBucket bucket, List<LiveFile> live) {
    live.forEach(file -> files.put(PaimonFileHandle.nameOf(file), file));
    FileStoreTable table = view.table();
    this.view = view;
    this.bucket = bucket;
    this.options = view.options();
    this.keys = view.keyOrder();
    this.levels =
        new Levels(keys, live.stream().map(PaimonFileHandle::metaOf).toList(), options.numLevels());
    this.expiry = RecordLevelExpire.create(options, table.schema(), table.schemaManager());
  }

  public Selection pick() {
    List<LevelSortedRun> runs = levels.levelSortedRuns();
    boolean settled = runs.size() == 1 && runs.get(0).level() == levels.maxLevel();
    Stream<Reason> ofFiles = levels.allFiles().stream().flatMap(file -> reasonAlone(file).stream());
    Stream<Reason> ofRuns = settled ? Stream.empty() : Stream.of(Reason.SORTED_RUNS);
    Optional<Reason> improvable = Stream.concat(ofFiles, ofRuns).min(Comparator.naturalOrder());
    if (improvable.isEmpty()) {
      return Selection.skip(Reason.HEALTHY);
    }
    if (takesAll(runs, settled)) {
      plan(CompactUnit.fromLevelRuns(levels.maxLevel(), runs));
      return selection(improvable.get());
    }
    Optional<CompactUnit> unit = minorPick(runs);
    unit.ifPresent(this::plan);
    // These come last, so that they also drop the rows that the steps before mark as deleted.
    Set<String> taken = taken();
    levels.allFiles().stream()
        .filter(file -> isUnwantedAvro(file) && !taken.contains(file.fileName()))
        .forEach(
            file ->
                addStep(List.of(file), file.level(), Action.REWRITE, dropsDeletes(file.level())));
    return steps.isEmpty()
        ? Selection.skip(Reason.BELOW_TRIGGER)
        : selection(improvable.get() == Reason.AVRO ? Reason.AVRO : Reason.SORTED_RUNS);
  }

  /**
   * Picks as if the bucket had new files of this size at level 0. Returns what they are to be
   * merged with, unless they are to stay there.
   */
  public Optional<CompactUnit> pickForNewRows(long bytes) {
    long count = 1 + bytes / view.policy().sizes().target();
    DataFileMeta unwritten =
        DataFileMeta.forAppend(
            "",
            1 + bytes / count,
            1,
            SimpleStats.EMPTY_STATS,
            0,
            0,
            0,
            List.of(),
            null,
            null,
            null,
            null,
            null,
            null);
    List<LevelSortedRun> runs = new ArrayList<>();
    LongStream.range(0, count)
        .forEach(file -> runs.add(new LevelSortedRun(0, SortedRun.fromSingle(unwritten))));
    runs.addAll(levels.levelSortedRuns());
    boolean all =
        takesAll(runs, false) || levels.allFiles().stream().anyMatch(this::isUnwantedAvro);
    return (all ? Optional.of(CompactUnit.fromLevelRuns(levels.maxLevel(), runs)) : minorPick(runs))
        .map(
            unit ->
                CompactUnit.fromFiles(
                    unit.outputLevel(),
                    unit.files().stream().filter(file -> !file.fileName().isEmpty()).toList(),
                    false));
  }

  /** Brings these files to a level. It has no task if they are there already. */
  public Selection bring(Set<String> names, int level) {
    plan(
        CompactUnit.fromFiles(
            level,
            levels.allFiles().stream().filter(file -> names.contains(file.fileName())).toList(),
            false));
    return steps.isEmpty() ? Selection.skip(Reason.HEALTHY) : selection(Reason.POSTPONED_ROWS);
  }

  private boolean takesAll(List<LevelSortedRun> runs, boolean settled) {
    Mode mode = view.settings().mode();
    return mode == Mode.FULL
        || view.policy().rewriteAll()
        || (!settled && view.fullMerges().isDue(bucket))
        || (mode == Mode.MAJOR && firstPick(runs).isPresent());
  }

  /**
   * A bucket as a merge leaves it waits for new rows, or for the table's interval or thresholds.
   */
  private Optional<CompactUnit> firstPick(List<LevelSortedRun> runs) {
    boolean rests =
        LastingPick.couldHaveLeft(runs, options) && EarlyFullCompaction.create(options) == null;
    return rests ? Optional.empty() : strategy().pick(levels.numberOfLevels(), runs);
  }

  private Optional<CompactUnit> minorPick(List<LevelSortedRun> runs) {
    Optional<CompactUnit> unit = firstPick(runs);
    if (unit.isEmpty() && levels.level0().stream().anyMatch(this::isUnwantedAvro)) {
      unit = new ForceUpLevel0Compaction(universal(), null).pick(levels.numberOfLevels(), runs);
    }
    return unit.map(
        first ->
            LastingPick.of(first, runs, after -> strategy().pick(levels.numberOfLevels(), after)));
  }

  private CompactStrategy strategy() {
    boolean emptiesLevelZero =
        options.needLookup()
            ? options.lookupCompact() == CoreOptions.LookupCompactMode.RADICAL
                // Rows that have just been given a bucket are to be seen at once.
                || view.postpones()
                || view.gentleLookups().isDue(bucket)
            : options.compactionForceUpLevel0();
    return emptiesLevelZero ? new ForceUpLevel0Compaction(universal(), null) : universal();
  }

  private UniversalCompaction universal() {
    Long lastFull =
        levels.runOfLevel(levels.maxLevel()).files().stream()
            .map(DataFileMeta::creationTimeEpochMillis)
            .max(Comparator.naturalOrder())
            .orElse(null);
    return new UniversalCompaction(
        options.maxSizeAmplificationPercent(),
        options.sortedRunSizeRatio(),
        options.numSortedRunCompactionTrigger(),
        EarlyFullCompaction.create(options, lastFull),
        OffPeakHours.create(options));
  }

  /** Walks the key space. A large, sound file that overlaps no other divides it into steps. */
  private void plan(CompactUnit unit) {
    int level = unit.outputLevel();
    List<DataFileMeta> pending = new ArrayList<>();
    for (List<SortedRun> section : new IntervalPartition(unit.files(), keys).partition()) {
      for (DataFileMeta file : section.stream().flatMap(run -> run.files().stream()).toList()) {
        if (section.size() == 1
            && file.fileSize() >= options.compactionFileSize(true)
            && !needsRewrite(file, level)) {
          flush(pending, level);
          pending.add(file);
          flush(pending, level);
        } else {
          pending.add(file);
        }
      }
    }
    flush(pending, level);
  }

  private void flush(List<DataFileMeta> pending, int level) {
    if (pending.size() > 1 || pending.stream().anyMatch(file -> needsRewrite(file, level))) {
      addStep(pending, level, Action.REWRITE, dropsDeletes(level));
    } else if (pending.stream().anyMatch(file -> file.level() != level)) {
      addStep(pending, level, toPromote(pending.get(0), level), options.deletionVectorsEnabled());
    }
    pending.clear();
  }

  private void addStep(List<DataFileMeta> inputs, int level, Action action, boolean dropsDeletes) {
    List<String> names = inputs.stream().map(DataFileMeta::fileName).toList();
    steps.add(new MergePlan.Step(names, level, action, dropsDeletes));
  }

  private boolean dropsDeletes(int level) {
    return level >= levels.nonEmptyHighestLevel() || options.deletionVectorsEnabled();
  }

  /** What it takes to bring a file that overlaps no other to a level, by Paimon's own rules. */
  private Action toPromote(DataFileMeta file, int level) {
    boolean top = level == levels.maxLevel();
    if (options.changelogProducer() == CoreOptions.ChangelogProducer.FULL_COMPACTION) {
      return top ? Action.READ : Action.MOVE;
    } else if (!options.needLookup() || file.level() > 0) {
      return Action.MOVE;
    }
    boolean newestWins =
        options.mergeEngine() == CoreOptions.MergeEngine.DEDUPLICATE
            && options.sequenceField().isEmpty();
    boolean changes =
        !(top || newestWins)
            // A row that has expired when it is read marks no older one, and so must not stay.
            || expiry != null
            || (options.deletionVectorsEnabled() && hasRetractions(file))
            || !formatAt(0).equals(formatAt(level));
    return changes ? Action.REWRITE : Action.READ;
  }

  private String formatAt(int level) {
    return options.fileFormatPerLevel().getOrDefault(level, options.fileFormatString());
  }

  private static boolean hasRetractions(DataFileMeta file) {
    return file.deleteRowCount().map(count -> count > 0).orElse(true);
  }

  private boolean needsRewrite(DataFileMeta file, int level) {
    boolean top = level == levels.maxLevel();
    return (top && hasRetractions(file))
        || reasonAlone(file)
            .filter(reason -> top || reason != Reason.DELETES || hasExpiredRows(file))
            .isPresent();
  }

  /** Why a file is worth rewriting even with no other beside it. */
  private Optional<Reason> reasonAlone(DataFileMeta file) {
    if (view.policy().rewriteAll()) {
      return Optional.of(Reason.REWRITE_ALL);
    }
    if (isUnwantedAvro(file)) {
      return Optional.of(Reason.AVRO);
    }
    return requireNonNull(files.get(file.fileName())).hasDeletes() || hasExpiredRows(file)
        ? Optional.of(Reason.DELETES)
        : Optional.empty();
  }

  private boolean hasExpiredRows(DataFileMeta file) {
    return expiry != null && expiry.isExpireFile(file);
  }

  private boolean isUnwantedAvro(DataFileMeta file) {
    return view.isUnwantedAvro(PaimonFileHandle.formatOf(file));
  }

  private Set<String> taken() {
    return steps.stream().flatMap(step -> step.files().stream()).collect(Collectors.toSet());
  }

  private Selection selection(Reason reason) {
    Set<String> taken = taken();
    List<LiveFile> inputs = new ArrayList<>();
    List<LiveFile> bystanders = new ArrayList<>();
    files.forEach((name, file) -> (taken.contains(name) ? inputs : bystanders).add(file));
    MergePlan plan = new MergePlan(steps, bystanders);
    Set<String> unread = plan.unread();
    List<LiveFile> read =
        inputs.stream().filter(file -> !unread.contains(PaimonFileHandle.nameOf(file))).toList();
    inputs.replaceAll(
        file ->
            unread.contains(PaimonFileHandle.nameOf(file))
                ? file.withPath(RewritePath.PROMOTE)
                : file);
    Task task = Task.of(inputs).withKeys(KeyShare.allOf(slices(plan, read)));
    return new Selection(reason, List.of(task.withPayload(RecordCodec.encode(plan))));
  }

  /** Paimon's own readers cannot skip to a key, so a merge that needs one of them stays whole. */
  private int slices(MergePlan plan, List<LiveFile> read) {
    long bytes = read.stream().mapToLong(LiveFile::bytes).sum();
    long slices =
        Math.min(MOST_SLICES, bytes * KeyShare.SLICES_PER_FILE / view.policy().sizes().target());
    if (slices < 2 * KeyShare.FEWEST_SLICES
        || !view.settings().fastPaths()
        || plan.whyNotByColumns(view).isPresent()) {
      return 1;
    }
    PaimonBindings bindings = new PaimonBindings(view, bucket.partition());
    boolean seeks =
        read.stream()
            .allMatch(file -> bindings.of(PaimonFileHandle.metaOf(file)).objection().isEmpty());
    return seeks ? (int) slices : 1;
  }
}
