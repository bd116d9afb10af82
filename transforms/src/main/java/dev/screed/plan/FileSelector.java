package dev.screed.plan;

import dev.screed.config.CompactionPolicy;
import dev.screed.config.Settings;
import dev.screed.config.SizeRules;
import dev.screed.model.Group;
import dev.screed.model.GroupTraits;
import dev.screed.model.LiveDelete;
import dev.screed.model.LiveFile;
import dev.screed.model.SelectedGroup;
import dev.screed.model.Selection;
import dev.screed.model.Task;
import dev.screed.table.DataFormat;
import dev.screed.table.Mode;
import dev.screed.table.Reason;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Chooses the files of a group by size, deletes and format. It chooses only what a rewrite will
 * improve, and takes along what the next run would otherwise pick up, so a second run finds
 * nothing.
 */
public record FileSelector(CompactionPolicy policy, Mode mode, int deleteFileThreshold) {
  public static FileSelector of(CompactionPolicy policy, Settings settings) {
    return new FileSelector(policy, settings.mode(), settings.deleteFileThreshold());
  }

  public Selection select(Group group, List<LiveFile> all) {
    List<LiveFile> files = all.stream().sorted(LiveFile.OLDEST_FIRST).toList();
    if (group.traits().damaged()) {
      return new Selection(Reason.DAMAGED, List.of(Task.of(files)));
    }
    Selection selection = choose(group, files);
    if (!selection.tasks().isEmpty() || mode == Mode.FULL) {
      return selection;
    }
    FileSelector full = new FileSelector(policy, Mode.FULL, deleteFileThreshold);
    boolean healthy = full.choose(group, files).tasks().isEmpty();
    return Selection.skip(healthy ? Reason.HEALTHY : Reason.BELOW_TRIGGER);
  }

  /** The work on the files that {@code rewritten} leaves, if any of them has equality deletes. */
  public Optional<SelectedGroup> convert(Group group, List<LiveFile> all, Selection rewritten) {
    List<Task> tasks = DeleteConversion.tasks(all, rewritten, policy.sizes());
    return tasks.isEmpty()
        ? Optional.empty()
        : Optional.of(
            new SelectedGroup(
                group.forDeletesOnly(), new Selection(Reason.EQUALITY_DELETES, tasks)));
  }

  private Selection choose(Group group, List<LiveFile> files) {
    // Columnar files are never turned into Avro.
    Predicate<LiveFile> eligible =
        file -> group.outputFormat() != DataFormat.AVRO || file.format() == DataFormat.AVRO;
    Predicate<LiveFile> wanted =
        eligible.and(wanted(group, files.stream().filter(eligible).toList()));
    List<List<LiveFile>> runs =
        runs(files, wanted, group.traits()).stream().filter(run -> improves(group, run)).toList();
    if (runs.isEmpty()) {
      return Selection.skip(Reason.HEALTHY);
    }
    Stream<LiveFile> chosen = runs.stream().flatMap(List::stream);
    Stream<Reason> reasons = chosen.flatMap(file -> reasonAlone(group, file).stream());
    Reason reason = reasons.min(Comparator.naturalOrder()).orElse(Reason.SMALL_FILES);
    if (group.traits().keepsOrder()) {
      return new Selection(reason, runs.stream().map(Task::of).toList());
    }
    return new Selection(reason, TaskCutter.cut(runs.get(0), policy.sizes()));
  }

  private Predicate<LiveFile> wanted(Group group, List<LiveFile> files) {
    Predicate<LiveFile> alone = file -> reasonAlone(group, file).isPresent();
    if (mode == Mode.FULL) {
      return alone.or(this::isSmall);
    }
    Predicate<LiveFile> wanted = alone;
    // Each trigger can set off the other through the file that it leaves, so both get two turns.
    for (int turn = 0; turn < 2; turn++) {
      if (fragmentsTrigger(files, wanted)) {
        wanted = wanted.or(this::isFragment);
      }
      if (mode == Mode.MAJOR && undersizedTrigger(files, wanted)) {
        wanted = wanted.or(file -> isSmall(file) && !isFragment(file));
      }
    }
    // Runs of neighbours can leave a small file each, so no count says what the next run would see.
    if (group.traits().keepsOrder() && files.stream().anyMatch(wanted)) {
      return wanted.or(mode == Mode.MAJOR ? this::isSmall : this::isFragment);
    }
    return wanted;
  }

  /** Why a file is worth rewriting even with no other beside it. */
  private Optional<Reason> reasonAlone(Group group, LiveFile file) {
    if (policy.rewriteAll()) {
      return Optional.of(Reason.REWRITE_ALL);
    }
    boolean converts = file.format() == DataFormat.AVRO && group.outputFormat() != DataFormat.AVRO;
    if (policy.rewriteAllAvro() && converts) {
      return Optional.of(Reason.AVRO);
    }
    if (mode == Mode.FULL ? file.hasDeletes() : mode == Mode.MAJOR && hasManyDeletes(file)) {
      return Optional.of(Reason.DELETES);
    }
    boolean oversized =
        mode == Mode.FULL && file.bytes() > policy.sizes().oversized() && file.rows() > 1;
    return oversized ? Optional.of(Reason.OVERSIZED) : Optional.empty();
  }

  /** Equality deletes do not count, since they can go without a rewrite. */
  private boolean hasManyDeletes(LiveFile file) {
    return file.deletedRows() > policy.deletedRatio() * file.rows()
        || file.deletesByPosition().size() >= deleteFileThreshold;
  }

  /** What is rewritten anyway counts as the one fragment that it may become. */
  private boolean fragmentsTrigger(List<LiveFile> files, Predicate<LiveFile> wanted) {
    long fragments = files.stream().filter(this::isFragment).count();
    long leftover = files.stream().anyMatch(wanted.and(file -> !isFragment(file))) ? 1 : 0;
    Stream<LiveDelete> deletes = files.stream().flatMap(file -> file.deletes().stream());
    long equalityDeletes = deletes.filter(LiveDelete::byKey).distinct().count();
    return fragments + leftover + equalityDeletes >= policy.minorTrigger();
  }

  /** What is rewritten anyway counts as the one undersized file that it may become. */
  private boolean undersizedTrigger(List<LiveFile> files, Predicate<LiveFile> wanted) {
    SizeRules sizes = policy.sizes();
    Predicate<LiveFile> leftAlone = wanted.negate().and(file -> isSmall(file) && !isFragment(file));
    long[] undersized =
        files.stream().filter(leftAlone).mapToLong(LiveFile::bytes).sorted().toArray();
    long wantedBytes = files.stream().filter(wanted).mapToLong(LiveFile::bytes).sum();
    long leftover = Math.min(sizes.undersized(), wantedBytes);
    boolean twoFit =
        leftover > sizes.fragment()
            || (undersized.length > 1 && undersized[0] + undersized[1] <= sizes.target());
    return twoFit && Arrays.stream(undersized).sum() + leftover >= sizes.target();
  }

  /** Six files of 0.6 targets become four, and are worth it; two of them are not. */
  private boolean improves(Group group, List<LiveFile> run) {
    double targets =
        (double) run.stream().mapToLong(LiveFile::bytes).sum() / policy.sizes().target();
    return Math.max(1, Math.ceil(targets)) < run.size()
        || run.stream().anyMatch(file -> file.hasDeletes() || reasonAlone(group, file).isPresent());
  }

  /** The wanted files as one run, or, where order matters, as runs of neighbours. */
  private static List<List<LiveFile>> runs(
      List<LiveFile> files, Predicate<LiveFile> wanted, GroupTraits traits) {
    List<List<LiveFile>> runs = new ArrayList<>();
    boolean open = false;
    for (LiveFile file : files) {
      if (wanted.test(file)) {
        if (!open) {
          runs.add(new ArrayList<>());
        }
        runs.get(runs.size() - 1).add(file);
        open = true;
      } else if (traits.keepsOrder()) {
        open = false;
      }
    }
    return runs;
  }

  private boolean isFragment(LiveFile file) {
    return file.bytes() <= policy.sizes().fragment();
  }

  private boolean isSmall(LiveFile file) {
    return file.bytes() <= policy.sizes().undersized();
  }
}
