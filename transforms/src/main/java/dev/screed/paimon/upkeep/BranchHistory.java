package dev.screed.paimon.upkeep;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.screed.error.Failure;
import dev.screed.io.ParallelRequests;
import dev.screed.paimon.io.PaimonStoreFiles;
import dev.screed.paimon.table.LoadedPaimonTable;
import dev.screed.paimon.table.PaimonSnapshots;
import dev.screed.spi.StreamingWriter;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.BinaryOperator;
import java.util.function.Function;
import java.util.function.LongFunction;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.paimon.Changelog;
import org.apache.paimon.Snapshot;
import org.apache.paimon.catalog.Identifier;
import org.apache.paimon.fs.FileIO;
import org.apache.paimon.fs.FileStatus;
import org.apache.paimon.fs.Path;
import org.apache.paimon.table.CatalogEnvironment;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.sink.BatchWriteBuilder;
import org.apache.paimon.tag.Tag;
import org.apache.paimon.utils.BranchManager;
import org.apache.paimon.utils.ChangelogManager;
import org.apache.paimon.utils.SnapshotLoader;
import org.apache.paimon.utils.SnapshotManager;
import org.apache.paimon.utils.TagManager;
import org.jspecify.annotations.Nullable;

/**
 * The snapshots, tags and long-lived changelogs of one branch. Paimon's own managers pass over a
 * file that they cannot find, and so can miss one that has only been moved.
 *
 * @param snapshots by id, up to the latest that the store or the catalog knows
 * @param latest as the catalog names it, or null if the branch has no snapshot
 * @param earliestId snapshots before it have expired, and their own files were merely left behind
 */
record BranchHistory(
    String name,
    NavigableMap<Long, Snapshot> snapshots,
    @Nullable Snapshot latest,
    long earliestId,
    List<Snapshot> tags,
    List<Snapshot> changelogs) {
  private static final int ATTEMPTS = 10;
  private static final Pattern SNAPSHOT = Pattern.compile("snapshot-\\d+");
  private static final Pattern CHANGELOG = Pattern.compile("changelog-\\d+");
  private static final Pattern TAG = Pattern.compile("tag-.+");

  /** Of the branches that {@code wanted} accepts. A branch may be made or renamed meanwhile. */
  static List<BranchHistory> readAll(FileStoreTable table, Predicate<String> wanted)
      throws IOException {
    Set<String> names = branchesOf(table);
    for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
      List<BranchHistory> histories = new ArrayList<>();
      for (String name : names) {
        if (wanted.test(name)) {
          histories.add(read(table, name));
        }
      }
      Set<String> before = names;
      names = branchesOf(table);
      if (names.equals(before)) {
        return histories;
      }
    }
    throw restless(new Path(table.location(), "branch"));
  }

  static Set<String> branchesOf(FileStoreTable table) throws IOException {
    Set<String> names = new TreeSet<>(Set.of(Identifier.DEFAULT_MAIN_BRANCH));
    names.add(table.coreOptions().branch());
    for (FileStatus entry :
        PaimonStoreFiles.entriesOf(table.fileIO(), new Path(table.location(), "branch"))) {
      String folder = entry.getPath().getName();
      if (entry.isDir() && folder.startsWith(BranchManager.BRANCH_PREFIX)) {
        names.add(folder.substring(BranchManager.BRANCH_PREFIX.length()));
      }
    }
    return names;
  }

  /** A snapshot lives on as a tag or a changelog, so those are read after it. */
  private static BranchHistory read(FileStoreTable table, String name) throws IOException {
    SnapshotManager manager = managerOf(table, name);
    NavigableMap<Long, Snapshot> snapshots = snapshotsOf(manager);
    Snapshot latest = manager.latestSnapshot();
    long earliest = requireNonNullElse(manager.earliestSnapshotId(), Snapshot.FIRST_SNAPSHOT_ID);
    if (latest != null) {
      snapshots.putIfAbsent(latest.id(), latest);
      addUnlisted(
          table.fileIO(),
          snapshots,
          Set.of(latest.id()),
          manager::snapshotPath,
          Snapshot::fromJson);
      // If even that one has expired by now, reading its files must fail.
      earliest = Math.min(earliest, latest.id());
    }
    Path tagFolder = new TagManager(table.fileIO(), table.location(), name).tagDirectory();
    List<Snapshot> tags = readFolder(table.fileIO(), tagFolder, TAG, Tag::fromJson);
    Set<Long> first = snapshots.isEmpty() ? Set.of() : Set.of(snapshots.firstKey());
    return new BranchHistory(
        name, snapshots, latest, earliest, tags, changelogsOf(table, name, first));
  }

  /** Those that have a file, by id. */
  static NavigableMap<Long, Snapshot> snapshotsOf(SnapshotManager manager) throws IOException {
    FileIO io = manager.fileIO();
    NavigableMap<Long, Snapshot> found =
        byId(readFolder(io, manager.snapshotDirectory(), SNAPSHOT, Snapshot::fromJson));
    Set<Long> starts = new HashSet<>(found.keySet());
    Optional.ofNullable(manager.latestSnapshotIdFromFileSystem())
        .ifPresent(id -> starts.add(id + 1));
    addUnlisted(io, found, starts, manager::snapshotPath, Snapshot::fromJson);
    return found;
  }

  /** {@code successors} are ids just before which a changelog may lie. */
  static List<Snapshot> changelogsOf(FileStoreTable table, String branch, Set<Long> successors)
      throws IOException {
    ChangelogManager manager = new ChangelogManager(table.fileIO(), table.location(), branch);
    NavigableMap<Long, Snapshot> found =
        byId(
            readFolder(
                table.fileIO(), manager.changelogDirectory(), CHANGELOG, Changelog::fromJson));
    Set<Long> starts = new HashSet<>(successors);
    starts.addAll(found.keySet());
    addUnlisted(
        table.fileIO(), found, starts, manager::longLivedChangelogPath, Changelog::fromJson);
    return List.copyOf(found.values());
  }

  /** The last commit of each streaming writer that these snapshots show. */
  static List<StreamingWriter> writersOf(Stream<Snapshot> snapshots) {
    Comparator<Snapshot> age = Comparator.comparingLong(Snapshot::id);
    // A batch job, and a stream that has ended, commit under the largest identifier.
    return snapshots
        .filter(snapshot -> !PaimonSnapshots.isOfAnyRun(snapshot))
        .collect(Collectors.toMap(Snapshot::commitUser, last -> last, BinaryOperator.maxBy(age)))
        .values()
        .stream()
        .filter(last -> last.commitIdentifier() != BatchWriteBuilder.COMMIT_IDENTIFIER)
        .sorted(age)
        .map(
            last ->
                new StreamingWriter(
                    "the streaming writer " + last.commitUser(), last.id(), last.timeMillis()))
        .toList();
  }

  private static SnapshotManager managerOf(FileStoreTable table, String branch) {
    CatalogEnvironment catalog = table.catalogEnvironment();
    SnapshotLoader loader = null;
    if (LoadedPaimonTable.catalogCommits(catalog)) {
      Identifier own = requireNonNull(catalog.identifier());
      String suffix = BranchManager.isMainBranch(branch) ? null : branch;
      loader =
          catalog
              .copy(new Identifier(own.getDatabaseName(), own.getTableName(), suffix))
              .snapshotLoader();
    }
    return new SnapshotManager(table.fileIO(), table.location(), branch, loader, null);
  }

  /** Ids have no gaps, so a listing that is short or overtaken by commits can be made whole. */
  private static void addUnlisted(
      FileIO io,
      NavigableMap<Long, Snapshot> known,
      Set<Long> starts,
      LongFunction<Path> paths,
      Function<String, Snapshot> parse)
      throws IOException {
    for (long start : List.copyOf(starts)) {
      for (long id = start - 1; id > 0 && !known.containsKey(id); id--) {
        Optional<Snapshot> found = readFile(io, paths.apply(id), parse);
        if (found.isEmpty()) {
          break;
        }
        known.put(id, found.get());
      }
    }
  }

  /** Lists again until every file of a listing has been read, since a tag can be renamed. */
  private static List<Snapshot> readFolder(
      FileIO io, Path folder, Pattern names, Function<String, Snapshot> parse) throws IOException {
    Map<String, Snapshot> read = new HashMap<>();
    for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
      // Snapshots and changelogs have numbers, which show a gap.
      List<FileStatus> entries =
          names.equals(TAG)
              ? PaimonStoreFiles.entriesListedTwice(io, folder)
              : PaimonStoreFiles.entriesOf(io, folder);
      List<String> listed =
          entries.stream()
              .filter(entry -> !entry.isDir())
              .map(entry -> entry.getPath().getName())
              .filter(names.asMatchPredicate())
              .toList();
      List<String> unread = listed.stream().filter(name -> !read.containsKey(name)).toList();
      List<Optional<Snapshot>> contents =
          ParallelRequests.map(unread, name -> readFile(io, new Path(folder, name), parse));
      for (int i = 0; i < unread.size(); i++) {
        String name = unread.get(i);
        contents.get(i).ifPresent(content -> read.put(name, content));
      }
      if (read.keySet().containsAll(listed)) {
        return listed.stream().map(read::get).toList();
      }
    }
    throw restless(folder);
  }

  /** Empty if it is gone. */
  private static Optional<Snapshot> readFile(FileIO io, Path file, Function<String, Snapshot> parse)
      throws IOException {
    String json;
    try {
      json = io.readFileUtf8(file);
    } catch (FileNotFoundException e) {
      // A local file that may not be read is reported in the same way.
      if (io.exists(file)) {
        throw new IOException("Cannot read " + file + ": " + e.getMessage());
      }
      return Optional.empty();
    }
    try {
      return Optional.of(parse.apply(json));
    } catch (RuntimeException e) {
      throw new Failure(
          "%s cannot be understood, so the files that it needs are not known. If it is being written, run again. Otherwise restore it, or remove it."
              .formatted(file),
          e);
    }
  }

  private static NavigableMap<Long, Snapshot> byId(List<Snapshot> snapshots) {
    NavigableMap<Long, Snapshot> byId = new TreeMap<>();
    snapshots.forEach(snapshot -> byId.put(snapshot.id(), snapshot));
    return byId;
  }

  private static Failure restless(Path folder) {
    return new Failure(
        "%s changed each time that it was read. Run again when no expiry is under way."
            .formatted(folder));
  }
}
