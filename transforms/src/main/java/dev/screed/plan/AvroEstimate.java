package dev.screed.plan;

import static java.util.Objects.requireNonNull;

import dev.screed.model.FilePart;
import dev.screed.model.Group;
import dev.screed.model.GroupTraits;
import dev.screed.model.LiveFile;
import dev.screed.table.DataFormat;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.function.ToLongBiFunction;

/**
 * Says what Avro files will come to as columns. Avro's bytes say little about Parquet's, so the
 * start of the largest file is really transcoded, and stands for all.
 */
public final class AvroEstimate {
  private static final long LARGEST_SAMPLE = 2 << 20;

  private AvroEstimate() {}

  /** The same groups give the same estimates in any order. {@code sampler} gives column bytes. */
  public static void apply(
      Map<Group, List<LiveFile>> groups, ToLongBiFunction<Group, FilePart> sampler) {
    List<Group> converted = groups.keySet().stream().filter(AvroEstimate::isCutBySize).toList();
    converted.stream()
        .flatMap(
            group ->
                requireNonNull(groups.get(group)).stream()
                    .filter(AvroEstimate::isAvro)
                    .map(file -> Map.entry(group, file)))
        .max(
            Map.Entry.comparingByValue(
                Comparator.comparingLong(LiveFile::bytes).thenComparing(LiveFile::location)))
        .ifPresent(
            largest -> {
              LiveFile sample = largest.getValue().forSampling();
              FilePart part = new FilePart(sample, 0, Math.min(sample.bytes(), LARGEST_SAMPLE));
              double ratio =
                  (double) sampler.applyAsLong(largest.getKey(), part)
                      / (double) Math.max(1, part.bytes());
              converted.forEach(
                  group -> groups.computeIfPresent(group, (same, files) -> scaled(files, ratio)));
            });
  }

  private static boolean isCutBySize(Group group) {
    GroupTraits traits = group.traits();
    return group.outputFormat() != DataFormat.AVRO
        && (traits.isDividedByTasks() || traits.sortsRows());
  }

  private static boolean isAvro(LiveFile file) {
    return file.format() == DataFormat.AVRO;
  }

  private static List<LiveFile> scaled(List<LiveFile> files, double ratio) {
    return files.stream()
        .map(
            file ->
                isAvro(file)
                    ? file.withOutputBytes(Math.round((double) file.outputBytes() * ratio))
                    : file)
        .toList();
  }
}
