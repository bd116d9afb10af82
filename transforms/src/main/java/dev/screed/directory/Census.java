package dev.screed.directory;

import dev.screed.directory.swap.Stamp;
import dev.screed.directory.swap.Swap;
import dev.screed.table.Bytes;
import dev.screed.table.DataFormat;
import dev.screed.table.Filter;
import dev.screed.table.Group;
import dev.screed.table.Layout;
import dev.screed.table.Refusal;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BinaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.hadoop.fs.FileStatus;

/**
 * The data files that a run is to look at, and a count of the rest.
 *
 * @param copy what the output already holds
 */
record Census(List<Entry> files, Map<String, Long> ignored, List<String> warnings, Copy copy) {
  /** A file that holds data, or should. */
  record Entry(Place place, Stamp stamp, FileNames.Bucket bucket, Finding finding) {}

  private record Candidate(Listed in, Stamp stamp, FileNames.Bucket bucket) {}

  /** Lists the folders, and looks into each file that the run's filter accepts. Writes nothing. */
  static Census take(Directory directory) throws IOException {
    Filter filter = directory.settings().filter();
    Copy copy =
        directory.output() == null ? Copy.NONE : Copy.read(directory.output(), directory.root());
    List<Listed> tree = Listed.tree(directory.root(), filter);
    Map<String, Long> lastWrites = lastWrites(tree);
    List<Candidate> candidates = new ArrayList<>();
    for (Listed listed : tree) {
      if (directory.output() == null) {
        checkNoSummary(listed);
      }
      if (listed.place().isAcceptedBy(filter)
          && filter.isIdle(lastWrites.getOrDefault(listed.place().partition(), Long.MIN_VALUE))) {
        candidates(directory, listed)
            .filter(file -> filter.acceptsBucket(listed.place().bucketOf(file.bucket)))
            .forEach(candidates::add);
      }
    }
    List<Entry> found =
        Parallel.map(
            candidates,
            file ->
                new Entry(
                    file.in.place(),
                    file.stamp,
                    file.bucket,
                    copy.holds(file.in.place(), file.stamp)
                        ? Finding.Ignored.ALREADY_COPIED
                        : Finding.of(directory, file.in.folder(), file.stamp)));
    Set<Entry> newest = newestOfKafkaPartitions(directory.output() == null ? found : List.of());
    List<Entry> files = new ArrayList<>();
    Map<String, Long> ignored = new TreeMap<>();
    for (Entry entry : found) {
      Finding finding =
          newest.contains(entry) ? Finding.Ignored.NEWEST_OF_KAFKA_PARTITION : entry.finding;
      if (finding instanceof Finding.Ignored reason) {
        ignored.merge(reason.label(), 1L, Long::sum);
      } else {
        files.add(entry);
      }
    }
    copy.checkCanAdd(files, tree);
    boolean noData =
        files.isEmpty()
            && newest.isEmpty()
            && !ignored.containsKey(Finding.Ignored.ALREADY_COPIED.label());
    return new Census(
        files, ignored, noData ? List.of(nothingFound(directory, tree)) : List.of(), copy);
  }

  private static Stream<Candidate> candidates(Directory directory, Listed listed)
      throws IOException {
    List<Swap> unfinished = listed.committedSwaps();
    if (directory.output() != null && !unfinished.isEmpty()) {
      throw new Refusal(
          "%s is in the middle of a swap, and may hold rows twice. Run Screed on it with --inPlace to finish that first."
              .formatted(listed.folder().path()));
    }
    Set<Stamp> replaced =
        unfinished.stream().flatMap(swap -> swap.remove().stream()).collect(Collectors.toSet());
    return listed.visibleFiles().stream()
        .filter(file -> !replaced.contains(file))
        .map(
            file ->
                new Candidate(
                    listed,
                    file,
                    directory.state().bucketed()
                        ? FileNames.bucket(file.name())
                        : FileNames.Bucket.NONE));
  }

  private static void checkNoSummary(Listed listed) {
    FileStatus summary = listed.entries().get("_metadata");
    if (summary != null && summary.isFile()) {
      throw new Refusal(
          "%s lists the folder's Parquet files, and readers that trust it would look for files that are gone. Remove it, or use --output."
              .formatted(summary.getPath()));
    }
  }

  /** A partition's last write, compaction aside. */
  private static Map<String, Long> lastWrites(List<Listed> tree) {
    Map<String, Long> times = new HashMap<>();
    for (Listed listed : tree) {
      listed.visibleFiles().stream()
          .filter(file -> !FileNames.isCompacted(file.name()))
          .forEach(
              file -> times.merge(listed.place().partition(), file.modifiedMillis(), Math::max));
    }
    return times;
  }

  /** Kafka Connect's sink finds where to go on from the highest offset among these names. */
  private static Set<Entry> newestOfKafkaPartitions(List<Entry> entries) {
    Map<String, Map.Entry<Long, Entry>> newest = new HashMap<>();
    for (Entry entry : entries) {
      FileNames.kafkaOffset(entry.stamp.name())
          .filter(kafka -> entry.finding instanceof Finding.Data)
          .ifPresent(
              kafka ->
                  newest.merge(
                      kafka.partition(),
                      Map.entry(kafka.offset(), entry),
                      BinaryOperator.maxBy(Map.Entry.comparingByKey())));
    }
    Set<Entry> kept = Collections.newSetFromMap(new IdentityHashMap<>());
    newest.values().forEach(entry -> kept.add(entry.getValue()));
    return kept;
  }

  private static String nothingFound(Directory directory, List<Listed> tree) {
    Filter filter = directory.settings().filter();
    if (filter.equals(Filter.ALL)) {
      return directory.root().path() + " holds no Avro, Parquet or ORC files.";
    }
    return filter.matchesNothing(
        tree.stream()
            .flatMap(Listed::children)
            .map(
                place ->
                    new Group(
                        directory.index(),
                        Bytes.EMPTY,
                        place.partition(),
                        place.bucket(),
                        0,
                        Layout.UNORDERED,
                        DataFormat.PARQUET))
            .toList());
  }
}
