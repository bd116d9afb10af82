package dev.screed.directory;

import dev.screed.config.GroupFilter;
import dev.screed.config.Settings;
import dev.screed.directory.scan.DirectoryScan;
import dev.screed.directory.scan.ExistingCopy;
import dev.screed.directory.scan.FileFinding;
import dev.screed.directory.scan.IgnoredFiles;
import dev.screed.directory.scan.ListedFolder;
import dev.screed.directory.scan.PinnedDirectory;
import dev.screed.directory.swap.FolderSwaps;
import dev.screed.directory.swap.SwapFolder;
import dev.screed.error.Failure;
import dev.screed.io.ParallelRequests;
import dev.screed.spi.DeletedFiles;
import dev.screed.spi.JournalStore;
import dev.screed.spi.UnfinishedCopy;
import dev.screed.spi.UpkeepResult;
import dev.screed.spi.UpkeepTask;
import dev.screed.spi.UpkeepTask.Job;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;

/** Settles what killed runs left, and marks a complete copy. */
record DirectoryHousekeeping(PinnedDirectory directory) {
  static final String SUCCESS = "_SUCCESS";

  /** Until then, files that another run has staged may be work in progress. */
  private static final Duration ABANDONED_AFTER = Duration.ofDays(1);

  List<UpkeepTask> tasks() {
    Settings settings = directory.settings();
    List<UpkeepTask> tasks = new ArrayList<>();
    // All that a directory can have of orphans is what dead runs left.
    tasks.add(
        new UpkeepTask(
            Job.REMOVE_ORPHANS.isAsked(settings) ? Job.REMOVE_ORPHANS : Job.SETTLE_DEAD_RUNS,
            this::settle));
    SwapFolder output = directory.output();
    if (output != null) {
      tasks.add(new UpkeepTask(Job.MARK_COPY, () -> mark(output)));
    }
    if (settings.rewriteManifests()) {
      tasks.add(ignored(Job.REWRITE_MANIFESTS, "withRewriteManifests(true)", "manifests"));
    }
    if (settings.expireSnapshots()) {
      tasks.add(ignored(Job.EXPIRE_SNAPSHOTS, "withExpireSnapshots(true)", "snapshots"));
    }
    return tasks;
  }

  private static UpkeepTask ignored(Job job, String setting, String things) {
    String why = "%s is ignored, because there are no %s here.".formatted(setting, things);
    return new UpkeepTask(job, () -> UpkeepResult.skipped(why));
  }

  private UpkeepResult settle() throws IOException {
    GroupFilter filter =
        directory.output() == null ? directory.settings().filter() : GroupFilter.ALL;
    List<ListedFolder> folders =
        ListedFolder.tree(directory.destination(""), filter).stream()
            .filter(listed -> listed.place().isAcceptedBy(filter))
            .toList();
    List<FolderSwaps> settled =
        directory.settings().dryRun() ? List.of() : ParallelRequests.map(folders, this::clear);
    List<String> doubled = settled.stream().flatMap(swaps -> swaps.doubledRows().stream()).toList();
    if (!doubled.isEmpty()) {
      throw new Failure(String.join(" ", doubled));
    }
    DeletedFiles tally = new DeletedFiles(directory.settings());
    folders.stream()
        .flatMap(this::leftovers)
        .forEach(file -> tally.deleted(file.getPath().toString(), file.getLen()));
    return tally
        .result()
        .warning(settled.stream().flatMap(swaps -> swaps.warnings().stream()).toList());
  }

  private FolderSwaps clear(ListedFolder listed) throws IOException {
    FolderSwaps swaps = directory.swaps(listed.place().relative());
    Set<String> names = listed.entries().keySet();
    swaps.settleAll(names);
    if (names.stream().anyMatch(FolderSwaps::isStaged)) {
      swaps.sweep(abandonedIn(listed));
    }
    for (FileStatus entry : listed.entries().values()) {
      if (entry.getPath().getName().startsWith(JournalStore.PREFIX)) {
        removeIfAbandoned(
            new DirectoryJournalStore(listed.folder().child(entry.getPath().getName())));
      }
    }
    return swaps;
  }

  /** Its run could do without it, and would only repeat some work. */
  private void removeIfAbandoned(DirectoryJournalStore journal) throws IOException {
    if (journal.folder().list().values().stream()
        .allMatch(entry -> entry.getModificationTime() < cutoff())) {
      journal.clear();
    }
  }

  /** What {@link #clear} deals with. */
  private Stream<FileStatus> leftovers(ListedFolder listed) {
    Predicate<FileStatus> abandoned = abandonedIn(listed);
    Predicate<FileStatus> staged = file -> FolderSwaps.isStaged(file.getPath().getName());
    Predicate<FileStatus> ofSwap = file -> FolderSwaps.isSwapFile(file.getPath().getName());
    return listed.entries().values().stream().filter(ofSwap.or(staged.and(abandoned)));
  }

  /** Tells the staged files that no run will publish. */
  private Predicate<FileStatus> abandonedIn(ListedFolder listed) {
    FolderSwaps swaps = directory.swaps(listed.place().relative());
    boolean interrupted = listed.entries().keySet().stream().anyMatch(FolderSwaps::isSwapFile);
    long cutoff = cutoff();
    return file ->
        interrupted || swaps.isOwn(file.getPath().getName()) || file.getModificationTime() < cutoff;
  }

  private long cutoff() {
    Settings settings = directory.settings();
    return settings.orphanAge() == null && settings.rewritesData()
        ? directory.state().pinnedMillis() - ABANDONED_AFTER.toMillis()
        : settings.orphanCutoff().toEpochMilli();
  }

  /** Goes by what is on disk, not by what this run believes that it did. */
  private UpkeepResult mark(SwapFolder output) throws IOException {
    if (directory.settings().dryRun()) {
      return UpkeepResult.of(output.stamp(SUCCESS).isEmpty() ? 1 : 0, 0, List.of());
    }
    DirectoryScan left = DirectoryScan.retake(directory);
    var data = left.files().stream().filter(entry -> !cameLate(entry, left.copy()));
    var ignored = left.ignored().stream().filter(IgnoredFiles::mayHoldUncopiedRows);
    List<DirectoryScan.Entry> missing = Stream.concat(data, ignored).toList();
    if (!missing.isEmpty()) {
      output.delete(SUCCESS);
      Path example = directory.root().resolve(missing.get(0).path());
      throw new UnfinishedCopy(
          "The copy in %s is not complete, and has no %s: it lacks %d of the chosen files, such as %s. Keep the old folder. %s"
              .formatted(output.path(), SUCCESS, missing.size(), example, wayOut(missing.get(0))));
    }
    Map<String, String> schemas = left.copy().partitionsBySchema();
    boolean unmarked = output.stamp(SUCCESS).isEmpty() && !schemas.isEmpty();
    if (unmarked) {
      output.store().create(output.resolve(SUCCESS), true).close();
    }
    return UpkeepResult.of(unmarked ? 1 : 0, 0, List.of())
        .warning(ExistingCopy.warningsAbout(schemas));
  }

  /** A file that came during the run is excused, unless it may stand in for one that was missed. */
  private boolean cameLate(DirectoryScan.Entry entry, ExistingCopy copy) {
    return entry.stamp().modifiedMillis() > directory.state().pinnedMillis()
        && entry.finding() instanceof FileFinding.Data
        && copy.hasBegun(entry.place())
        && directory.settings().maxRewriteBytes() == null;
  }

  private String wayOut(DirectoryScan.Entry missing) {
    if (missing.finding() == FileFinding.Ignored.STRAY) {
      return "That one is not Avro, Parquet or ORC. Move it, or start its name with _, and run"
          + " again.";
    } else if (missing.finding() == FileFinding.Ignored.IN_PROGRESS) {
      return "That one is still being written. Run again once it is finished or removed.";
    }
    return directory.settings().maxRewriteBytes() == null
        ? "Deal with any errors and warnings of this run, and run again to copy the rest."
        : "withMaxRewriteBytes() limits each run, so run again to copy more.";
  }
}
