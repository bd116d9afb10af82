package dev.screed.directory.scan;

import dev.screed.config.GroupFilter;
import dev.screed.directory.scan.FileFinding.Ignored;
import dev.screed.directory.swap.FileAccess;
import dev.screed.directory.swap.FileStamp;
import dev.screed.directory.swap.SwapRecord;
import dev.screed.io.ParallelRequests;
import dev.screed.model.Group;
import dev.screed.model.GroupTraits;
import dev.screed.serde.Bytes;
import dev.screed.table.DataFormat;
import dev.screed.table.Refusal;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BinaryOperator;
import java.util.function.LongPredicate;
import java.util.stream.Collectors;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.util.functional.CallableRaisingIOE;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The data files that a run is to look at, and the rest.
 *
 * @param copy what the output already holds
 */
public record DirectoryScan(
    List<Entry> files, List<Entry> ignored, List<String> warnings, ExistingCopy copy) {
  private static final Logger LOG = LoggerFactory.getLogger(DirectoryScan.class);
  private static final Set<FileFinding> NO_DATA =
      Set.of(Ignored.EMPTY, Ignored.STRAY, Ignored.IN_PROGRESS);

  /** A file, and what it turned out to be. */
  public record Entry(
      FolderPartition place,
      FileStamp stamp,
      FileNames.Bucket bucket,
      FileAccess access,
      FileFinding finding) {
    Entry ignoredAs(Ignored reason) {
      return new Entry(place, stamp, bucket, access, reason);
    }

    public String path() {
      return place.child(stamp.name()).relative();
    }
  }

  /** The folders that were listed, and those of them that the filters accept. */
  record Tree(
      List<ListedFolder> all,
      List<ListedFolder> chosen,
      List<String> warnings,
      ExistingCopy copy) {}

  /** Looks into all files again. A partition that was idle when the run began is still chosen. */
  public static DirectoryScan retake(PinnedDirectory directory) throws IOException {
    return lookInto(directory, walk(directory, true));
  }

  /**
   * Of some of the folders that a walk has chosen. One that was written since is no longer idle.
   */
  static DirectoryScan of(PinnedDirectory directory, List<String> folders) throws IOException {
    List<ListedFolder> listed =
        ParallelRequests.map(
            folders, name -> ListedFolder.of(directory.root(), FolderPartition.of(name)));
    ExistingCopy copy =
        directory.output() == null
            ? ExistingCopy.NONE
            : ExistingCopy.read(directory.output(), directory.root(), folders);
    List<ListedFolder> idle =
        chosen(listed, directory.settings().filter(), lastWrites(listed, time -> true));
    return sorted(directory, new Tree(listed, idle, List.of(), copy));
  }

  /** Lists the folders, and opens no data file. */
  static Tree walk(PinnedDirectory directory, boolean asPinned) throws IOException {
    GroupFilter filter = directory.settings().filter();
    ExistingCopy copy =
        directory.output() == null
            ? ExistingCopy.NONE
            : ExistingCopy.read(directory.output(), directory.root());
    List<ListedFolder> tree = ListedFolder.tree(directory.root(), filter);
    List<String> warnings = checkReachable(directory, tree);
    long pinned = directory.state().pinnedMillis();
    long now = System.currentTimeMillis();
    Map<String, Long> lastWrites = lastWrites(tree, time -> true);
    if (asPinned) {
      lastWrites.putAll(lastWrites(tree, time -> time <= pinned || time > now));
    }
    if (directory.output() == null) {
      tree.forEach(DirectoryScan::checkNoSummary);
    }
    List<ListedFolder> chosen = chosen(tree, filter, lastWrites);
    LOG.info(
        "{}: the filters chose {} of {} folders", directory.name(), chosen.size(), tree.size());
    return new Tree(tree, chosen, warnings, copy);
  }

  private static List<ListedFolder> chosen(
      List<ListedFolder> tree, GroupFilter filter, Map<String, Long> lastWrites) {
    List<ListedFolder> chosen = new ArrayList<>();
    for (ListedFolder listed : tree) {
      long lastWrite = lastWrites.getOrDefault(listed.place().partition(), Long.MIN_VALUE);
      if (listed.place().isAcceptedBy(filter) && filter.isIdle(lastWrite)) {
        chosen.add(listed);
      }
    }
    return chosen;
  }

  /** Looks into each file of the chosen folders. Writes nothing. */
  static DirectoryScan lookInto(PinnedDirectory directory, Tree tree) throws IOException {
    DirectoryScan scan = sorted(directory, tree);
    if (!scan.files.isEmpty()
        || !scan.ignored.stream().map(Entry::finding).allMatch(NO_DATA::contains)) {
      return scan;
    }
    List<String> warnings = new ArrayList<>(scan.warnings);
    warnings.add(nothingFound(directory, tree.all));
    return new DirectoryScan(scan.files, scan.ignored, warnings, scan.copy);
  }

  private static DirectoryScan sorted(PinnedDirectory directory, Tree tree) throws IOException {
    ExistingCopy copy = tree.copy;
    List<CallableRaisingIOE<Entry>> looks = new ArrayList<>();
    ParallelRequests.map(tree.chosen, listed -> looks(directory, copy, listed))
        .forEach(looks::addAll);
    List<Entry> found = ParallelRequests.map(looks, CallableRaisingIOE::apply);
    Set<Entry> newest = newestOfKafkaPartitions(directory.output() == null ? found : List.of());
    List<Entry> files = new ArrayList<>();
    List<Entry> ignored = new ArrayList<>();
    for (Entry entry : found) {
      if (newest.contains(entry)) {
        ignored.add(entry.ignoredAs(Ignored.NEWEST_OF_KAFKA_PARTITION));
      } else {
        (entry.finding instanceof Ignored ? ignored : files).add(entry);
      }
    }
    copy.checkCanAdd(files, tree.all);
    return new DirectoryScan(files, ignored, tree.warnings, copy);
  }

  /** A look into each of a folder's files, so that those of all folders can overlap. */
  private static List<CallableRaisingIOE<Entry>> looks(
      PinnedDirectory directory, ExistingCopy copy, ListedFolder listed) throws IOException {
    List<SwapRecord> unfinished = listed.committedSwaps();
    if (directory.output() != null && !unfinished.isEmpty()) {
      throw new Refusal(
          "%s is in the middle of a swap, and may hold rows twice. Run Screed on it with withInPlace(true) to finish that first."
              .formatted(listed.folder().path()));
    }
    Set<FileStamp> replaced =
        unfinished.stream().flatMap(swap -> swap.remove().stream()).collect(Collectors.toSet());
    // Then the folder may hold rows twice.
    boolean unmended =
        unfinished.stream().anyMatch(swap -> !swap.changedInputs(listed.entries()).isEmpty());
    List<FileStamp> files =
        listed.visibleFiles().stream().filter(file -> !replaced.contains(file)).toList();
    List<FileStatus> statuses =
        files.stream().map(file -> listed.entries().get(file.name())).toList();
    Map<String, FileAccess> access = listed.folder().accessOf(statuses);
    List<CallableRaisingIOE<Entry>> looks = new ArrayList<>();
    for (FileStamp file : files) {
      FileNames.Bucket bucket =
          directory.state().bucketed() ? FileNames.bucket(file.name()) : FileNames.Bucket.NONE;
      if (!directory.settings().filter().acceptsBucket(listed.place().bucketOf(bucket))) {
        continue;
      }
      FileAccess own = access.getOrDefault(file.name(), FileAccess.STORE_DEFAULT);
      looks.add(
          () -> {
            FileFinding finding =
                copy.holds(listed.place(), file)
                    ? Ignored.ALREADY_COPIED
                    : unmended
                        ? Ignored.UNMENDED_SWAP
                        : FileFinding.of(directory, listed.folder(), file);
            Entry entry = new Entry(listed.place(), file, bucket, own, finding);
            boolean lacksAcl =
                finding instanceof FileFinding.Data && !access.containsKey(file.name());
            return lacksAcl ? entry.ignoredAs(Ignored.UNREADABLE_ACL) : entry;
          });
    }
    return looks;
  }

  /** Refuses a copy, which would seem whole. In place it returns a warning. */
  private static List<String> checkReachable(PinnedDirectory directory, List<ListedFolder> tree)
      throws IOException {
    GroupFilter filter = directory.settings().filter();
    for (List<FolderPartition> places :
        ParallelRequests.map(tree, listed -> listed.unreachable(filter))) {
      if (!places.isEmpty()) {
        String problem =
            "Cannot look at %s. If its name is not ASCII, run in a locale that can spell it, such as LC_ALL=C.UTF-8, or rename it. Otherwise it is a broken link, or its folder may not be entered."
                .formatted(directory.root().resolve(places.get(0).relative()));
        if (directory.output() != null) {
          throw new Refusal(problem);
        }
        return List.of(problem);
      }
    }
    return List.of();
  }

  private static void checkNoSummary(ListedFolder listed) {
    FileStatus summary = listed.entries().get("_metadata");
    if (summary != null && summary.isFile()) {
      throw new Refusal(
          "%s lists the folder's Parquet files, and readers that trust it would look for files that are gone. Remove it, or use withOutput()."
              .formatted(summary.getPath()));
    }
  }

  /** A partition's last write, compaction aside. */
  private static Map<String, Long> lastWrites(List<ListedFolder> tree, LongPredicate counts) {
    Map<String, Long> times = new HashMap<>();
    for (ListedFolder listed : tree) {
      for (FileStamp file : listed.visibleFiles()) {
        if (!FileNames.isCompacted(file.name()) && counts.test(file.modifiedMillis())) {
          times.merge(listed.place().partition(), file.modifiedMillis(), Math::max);
        }
      }
    }
    return times;
  }

  /** Kafka Connect's sink finds where to go on from the highest offset among these names. */
  private static Set<Entry> newestOfKafkaPartitions(List<Entry> entries) {
    Map<String, Map.Entry<Long, Entry>> newest = new HashMap<>();
    for (Entry entry : entries) {
      FileNames.KafkaOffset kafka = FileNames.kafkaOffset(entry.stamp.name()).orElse(null);
      if (kafka != null && entry.finding instanceof FileFinding.Data) {
        Map.Entry<Long, Entry> own = Map.entry(kafka.offset(), entry);
        newest.merge(kafka.partition(), own, BinaryOperator.maxBy(Map.Entry.comparingByKey()));
      }
    }
    Set<Entry> kept = Collections.newSetFromMap(new IdentityHashMap<>());
    newest.values().forEach(entry -> kept.add(entry.getValue()));
    return kept;
  }

  private static String nothingFound(PinnedDirectory directory, List<ListedFolder> tree) {
    GroupFilter filter = directory.settings().filter();
    if (filter.equals(GroupFilter.ALL)) {
      return directory.root().path() + " holds no Avro, Parquet or ORC files.";
    }
    List<Group> groups = new ArrayList<>();
    for (FolderPartition place : tree.stream().flatMap(ListedFolder::children).toList()) {
      groups.add(
          new Group(
              directory.index(),
              Bytes.EMPTY,
              place.partition(),
              place.bucket(),
              0,
              GroupTraits.UNORDERED,
              DataFormat.PARQUET));
    }
    return filter.matchesNothing(groups);
  }
}
