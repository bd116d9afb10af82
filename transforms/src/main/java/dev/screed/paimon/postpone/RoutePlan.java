package dev.screed.paimon.postpone;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import dev.screed.error.Failure;
import dev.screed.model.KeyShare;
import dev.screed.model.LiveFile;
import dev.screed.model.Selection;
import dev.screed.model.Task;
import dev.screed.paimon.mergetree.MergePicker;
import dev.screed.paimon.table.PaimonBucket;
import dev.screed.paimon.table.PaimonFileHandle;
import dev.screed.paimon.table.PaimonTableView;
import dev.screed.serde.Bytes;
import dev.screed.serde.RecordCodec;
import dev.screed.table.Reason;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.paimon.CoreOptions;
import org.apache.paimon.compact.CompactUnit;
import org.apache.paimon.io.DataFileMeta;
import org.apache.paimon.table.BucketMode;
import org.apache.paimon.table.PostponeUtils;

/**
 * What is to be done to a partition that has postponed files. The task's files are those, in the
 * order in which their rows count, and then the real files that their rows are to be merged with.
 *
 * @param levels by the number of a bucket, where its new rows go. At level 0 they meet no others.
 * @param bystanders the other files of the real buckets
 */
public record RoutePlan(List<Integer> levels, List<LiveFile> bystanders) {
  /** Each writer reads all postponed files, so more would gain next to nothing. */
  private static final int MOST_WRITERS = 32;

  /** Each file's sequence is its place in the manifests, which breaks ties as in Paimon's job. */
  public static Selection pick(
      PaimonTableView view, PaimonBucket partition, List<LiveFile> oldestFirst) {
    Map<Integer, List<LiveFile>> real = byBucket(oldestFirst);
    List<LiveFile> postponed =
        requireNonNull(real.remove(BucketMode.POSTPONE_BUCKET)).stream()
            .map(file -> Map.entry(PaimonFileHandle.metaOf(file).creationTime(), file))
            .sorted(Map.Entry.comparingByKey())
            .map(Map.Entry::getValue)
            .toList();
    int buckets = countOfBuckets(view.options(), postponed, real);
    long bytes = postponed.stream().mapToLong(LiveFile::bytes).sum();
    List<LiveFile> inputs = new ArrayList<>(postponed);
    List<LiveFile> bystanders = new ArrayList<>();
    List<Integer> levels = new ArrayList<>();
    for (int bucket = 0; bucket < buckets; bucket++) {
      List<LiveFile> files = real.getOrDefault(bucket, List.of());
      Optional<CompactUnit> unit =
          new MergePicker(view, partition.numbered(bucket), files).pickForNewRows(bytes / buckets);
      Set<String> picked =
          unit.stream()
              .flatMap(one -> one.files().stream())
              .map(DataFileMeta::fileName)
              .collect(toSet());
      files.forEach(
          file -> (picked.contains(PaimonFileHandle.nameOf(file)) ? inputs : bystanders).add(file));
      levels.add(unit.map(CompactUnit::outputLevel).orElse(0));
    }
    // The planner gives a writer no fewer slices than this, which so come to a bucket or more.
    KeyShare slices = KeyShare.allOf(KeyShare.FEWEST_SLICES * Math.min(buckets, MOST_WRITERS));
    Task task =
        Task.of(inputs)
            .withKeys(slices)
            .withPayload(RecordCodec.encode(new RoutePlan(levels, bystanders)));
    return new Selection(Reason.POSTPONED_ROWS, List.of(task));
  }

  public static RoutePlan of(Bytes payload) {
    return RecordCodec.decode(RoutePlan.class, payload);
  }

  public static Map<Integer, List<LiveFile>> byBucket(List<LiveFile> files) {
    return files.stream()
        .collect(
            Collectors.groupingBy(
                file -> PaimonFileHandle.of(file).bucket(), TreeMap::new, Collectors.toList()));
  }

  /** All files of the partition as it was planned, by their buckets. */
  public Map<Integer, List<LiveFile>> byBucketWith(List<LiveFile> inputs) {
    return byBucket(Stream.concat(inputs.stream(), bystanders.stream()).toList());
  }

  public int buckets() {
    return levels.size();
  }

  /** The first bucket of the writer whose share starts at this slice. */
  int bucketAt(int slice, int slices) {
    return (int)
        ((long) buckets()
            * (slice / KeyShare.FEWEST_SLICES)
            / Math.max(1, slices / KeyShare.FEWEST_SLICES));
  }

  /**
   * A partition keeps the number that its real files have. Only otherwise do the options decide.
   */
  private static int countOfBuckets(
      CoreOptions options, List<LiveFile> postponed, Map<Integer, List<LiveFile>> real) {
    SortedSet<Integer> known =
        real.values().stream()
            .flatMap(List::stream)
            .map(file -> PaimonFileHandle.of(file).totalBuckets())
            .collect(Collectors.toCollection(TreeSet::new));
    if (known.isEmpty()) {
      return options
          .postponeDefaultBucketNum()
          .orElseGet(
              () ->
                  options
                      .postponeTargetRowNumPerBucket()
                      .map(
                          rows ->
                              PostponeUtils.computeBucketNumByRowCount(
                                  postponed.stream().mapToLong(LiveFile::rows).sum(), rows))
                      .orElseGet(
                          () ->
                              PostponeUtils.computeBucketNumByRowCount(
                                  postponed.stream().mapToLong(LiveFile::bytes).sum(),
                                  options.postponeTargetSizePerBucket())));
    } else if (known.size() > 1 || Collections.max(real.keySet()) >= known.first()) {
      throw new Failure(
          "its files do not agree on a number of buckets, but give %s. Rescale the partition with Paimon's own procedure."
              .formatted(known));
    }
    return known.first();
  }
}
