package dev.screed.plan;

import dev.screed.table.Bytes;
import dev.screed.table.DataFormat;
import dev.screed.table.Distribution;
import dev.screed.table.Group;
import dev.screed.table.Layout;
import dev.screed.table.LiveDelete;
import dev.screed.table.LiveFile;
import dev.screed.table.Mode;
import dev.screed.table.Policy;
import dev.screed.table.RewritePath;
import dev.screed.table.Settings;
import dev.screed.table.SizeRules;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** Groups and files that exist only as metadata. */
final class Fixtures {
  /** The target size in these tests. */
  static final long T = 1_000_000;

  private Fixtures() {}

  static Group group(int partition, int bucket, Layout layout) {
    return new Group(
        0,
        Bytes.EMPTY,
        "p=" + partition,
        bucket,
        ("p=" + partition).hashCode(),
        layout,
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
        RewritePath.toParquet(format, !deletes.isEmpty()),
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

  static Selector selector(Settings.Builder builder, Map<String, String> properties) {
    Settings settings = builder.build();
    return new Selector(
        Policy.of(settings, properties, T), settings.mode(), settings.deleteFileThreshold());
  }

  static Selector selector(Mode mode) {
    return selector(Settings.builder().mode(mode), Map.of());
  }

  static Plan plan(List<GroupWeight> groups, int shards, Distribution distribution) {
    return Planner.plan(
        Budget.spend(groups, null), shards, 1, new DistributionChoice(distribution, List.of()));
  }
}
