package dev.screed.plan;

import dev.screed.config.CompactionPolicy;
import dev.screed.config.Settings;
import dev.screed.config.SizeRules;
import dev.screed.model.FastPath;
import dev.screed.model.Group;
import dev.screed.model.GroupTraits;
import dev.screed.model.LiveDelete;
import dev.screed.model.LiveFile;
import dev.screed.serde.Bytes;
import dev.screed.table.DataFormat;
import dev.screed.table.Distribution;
import dev.screed.table.Mode;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** Groups and files that exist only as metadata. */
final class Fixtures {
  /** The target size in these tests. */
  static final long T = 1_000_000;

  static final Schedule ONE_WAVE = new Schedule(1, false, Long.MAX_VALUE, Long.MAX_VALUE, Map.of());

  private Fixtures() {}

  static Group group(int partition, int bucket, GroupTraits traits) {
    return new Group(
        0,
        Bytes.EMPTY,
        "p=" + partition,
        bucket,
        ("p=" + partition).hashCode(),
        traits,
        DataFormat.PARQUET);
  }

  static LiveFile file(
      long sequence, DataFormat format, long bytes, long deletedRows, List<LiveDelete> deletes) {
    return new LiveFile(
        "f" + sequence,
        format,
        bytes,
        1000,
        deletedRows,
        bytes,
        sequence,
        FastPath.toParquet(format, !deletes.isEmpty()),
        SizeRules.of(T)
            .cuts(
                format,
                bytes,
                LongStream.iterate(4, at -> at < bytes, at -> at + T / 4).boxed().toList()),
        deletes,
        Bytes.EMPTY);
  }

  /** Parquet files of these sizes, as shares of the target. */
  static List<LiveFile> files(double... targets) {
    return IntStream.range(0, targets.length)
        .mapToObj(i -> file(i, DataFormat.PARQUET, (long) (targets[i] * T), 0, List.of()))
        .toList();
  }

  static List<LiveDelete> deletes(int count, boolean byKey) {
    return IntStream.range(0, count)
        .mapToObj(i -> new LiveDelete("d" + i, byKey, 100, 1, Bytes.EMPTY))
        .toList();
  }

  static FileSelector selector(Settings.Builder builder, Map<String, String> properties) {
    Settings settings = builder.build();
    return new FileSelector(
        CompactionPolicy.of(settings, properties, T),
        settings.mode(),
        settings.deleteFileThreshold());
  }

  static FileSelector selector(Mode mode) {
    return selector(Settings.builder().mode(mode), Map.of());
  }

  static Plan plan(List<GroupWeight> groups, int shards, Distribution distribution) {
    return Planner.plan(
        RewriteBudget.spend(groups, null, ONE_WAVE),
        shards,
        ONE_WAVE,
        new DistributionChoice(distribution, List.of()));
  }
}
