package dev.screed.iceberg.upkeep;

import static java.util.Objects.requireNonNull;

import dev.screed.iceberg.upkeep.ManifestPaths.Manifest;
import dev.screed.iceberg.upkeep.ManifestPaths.SnapshotList;
import dev.screed.io.NameSet;
import dev.screed.io.ParallelRequests;
import dev.screed.spi.ListedFile;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Consumer;
import java.util.function.ObjLongConsumer;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.exceptions.NotFoundException;
import org.apache.iceberg.io.FileIO;
import org.jspecify.annotations.Nullable;

/**
 * The files that only expired snapshots reach. They are found before those snapshots go, so that a
 * failure leaves both. Iceberg's own clean-up looks afterwards, and without an encrypted table's
 * keys.
 */
final class ExpiredFiles {
  private static final Pattern SLASHES = Pattern.compile("//+");

  /** A snapshot's data and delete files, by its list. A wrong count can only leave an orphan. */
  private record Counts(long live, long added) {
    /** Old lists record no counts. */
    boolean areKeptBy(Counts child) {
      return live > 0 && child.live == live + child.added;
    }
  }

  private final Map<Long, Counts> counts = new ConcurrentHashMap<>();
  private final Map<String, Long> sizeByLocation = new ConcurrentHashMap<>();
  private final Set<Long> keptSnapshots = ConcurrentHashMap.newKeySet();
  private final Set<String> keptManifests = ConcurrentHashMap.newKeySet();
  private final NameSet.Builder kept = new NameSet.Builder();
  private final ManifestPaths paths;
  private final FileIO io;

  ExpiredFiles(TableMetadata table, Set<Long> expired, FileIO io) {
    this.paths = new ManifestPaths(io);
    this.io = io;
    if (expired.isEmpty()) {
      return;
    }
    keep(table.snapshots().stream().filter(one -> !expired.contains(one.snapshotId())).toList());
    NameSet needed = kept.build();
    ObjLongConsumer<String> add =
        (location, bytes) -> {
          if (!needed.contains(hashOf(location))) {
            sizeByLocation.put(location, bytes);
          }
        };
    List<Snapshot> going = expired.stream().map(table::snapshot).toList();
    inParallel(
        going,
        ifPresent(
            snapshot -> {
              long bytes =
                  readList(
                      snapshot,
                      manifest ->
                          sizeByLocation.putIfAbsent(manifest.location(), manifest.bytes()));
              Stream.ofNullable(snapshot.manifestListLocation())
                  .forEach(list -> add.accept(list, bytes));
            }));
    Map<Long, Snapshot> childOf = new HashMap<>();
    table.snapshots().stream()
        .filter(one -> one.parentId() != null && counts.containsKey(one.snapshotId()))
        .forEach(one -> childOf.put(one.parentId(), one));
    Map<String, Manifest> toRead = new ConcurrentHashMap<>();
    inParallel(
        going,
        ifPresent(snapshot -> toRead.putAll(beyond(childOf.get(snapshot.snapshotId()), snapshot))));
    toRead.keySet().removeAll(keptManifests);
    inParallel(toRead.values(), ifPresent(manifest -> paths.readManifest(manifest, add)));
    sizeByLocation.putAll(statistics(table));
  }

  /**
   * The manifests that may name files which a snapshot has and its child has not. The child is
   * kept, or is compared with its own child. Most commits remove no file, and merely merge
   * manifests.
   */
  private Map<String, Manifest> beyond(@Nullable Snapshot child, Snapshot snapshot) {
    Map<String, Manifest> own = new HashMap<>();
    Counts before = counts.get(snapshot.snapshotId());
    if (before != null
        && (child == null || !before.areKeptBy(requireNonNull(counts.get(child.snapshotId()))))) {
      paths.readList(
          SnapshotList.of(snapshot, io), manifest -> own.put(manifest.location(), manifest));
      if (child != null) {
        paths.readList(SnapshotList.of(child, io), manifest -> own.remove(manifest.location()));
      }
    }
    return own;
  }

  /** Returns the size of the list itself. */
  private long readList(Snapshot snapshot, Consumer<Manifest> manifests) {
    long[] liveAndAdded = {0, 0};
    long bytes =
        paths.readList(
            SnapshotList.of(snapshot, io),
            manifest -> {
              liveAndAdded[0] += manifest.liveFiles();
              liveAndAdded[1] +=
                  manifest.addedBy() == snapshot.snapshotId() ? manifest.addedFiles() : 0;
              manifests.accept(manifest);
            });
    counts.put(snapshot.snapshotId(), new Counts(liveAndAdded[0], liveAndAdded[1]));
    return bytes;
  }

  /** Those that the table does not reach as it is now, whatever was committed or spared since. */
  List<ListedFile> unreachedBy(TableMetadata now) {
    if (!sizeByLocation.isEmpty()) {
      keep(now.snapshots());
      statistics(now).keySet().forEach(this::spare);
    }
    NameSet needed = kept.build();
    return sizeByLocation.entrySet().stream()
        .filter(file -> !needed.contains(hashOf(file.getKey())))
        .map(file -> new ListedFile(file.getKey(), file.getValue(), 0))
        .toList();
  }

  private void spare(String location) {
    kept.add(hashOf(location));
  }

  /**
   * A file may have been added again as {@code file:/a} for {@code /a}, with {@code s3a} for {@code
   * s3}, or with its name node. A mistake here only keeps a file of the same path in another store.
   */
  private static long hashOf(String location) {
    String path = IcebergStore.pathOf(location);
    return NameSet.hash(path.contains("//") ? SLASHES.matcher(path).replaceAll("/") : path);
  }

  /** Spares all that these snapshots reach, and reads only what was not known to be kept. */
  private void keep(List<Snapshot> snapshots) {
    Queue<Manifest> added = new ConcurrentLinkedQueue<>();
    inParallel(
        snapshots.stream().filter(snapshot -> keptSnapshots.add(snapshot.snapshotId())).toList(),
        snapshot -> {
          Stream.ofNullable(snapshot.manifestListLocation()).forEach(this::spare);
          readList(
              snapshot,
              manifest -> {
                if (keptManifests.add(manifest.location())) {
                  added.add(manifest);
                }
              });
        });
    inParallel(
        added,
        manifest -> {
          spare(manifest.location());
          paths.readManifest(manifest, (location, bytes) -> spare(location));
        });
  }

  /** Their sizes by location. */
  static Map<String, Long> statistics(TableMetadata table) {
    Map<String, Long> sizes = new HashMap<>();
    table.statisticsFiles().forEach(file -> sizes.put(file.path(), file.fileSizeInBytes()));
    table
        .partitionStatisticsFiles()
        .forEach(file -> sizes.put(file.path(), file.fileSizeInBytes()));
    return sizes;
  }

  /** Only for what expires, where a missing file means that less is deleted. */
  private static <T> Consumer<T> ifPresent(Consumer<T> reader) {
    return item -> {
      try {
        reader.accept(item);
      } catch (NotFoundException e) {
        // Another expiry was quicker.
      }
    };
  }

  private static <T> void inParallel(Collection<T> items, Consumer<T> work) {
    try {
      ParallelRequests.map(
          List.copyOf(items),
          item -> {
            work.accept(item);
            return true;
          });
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
