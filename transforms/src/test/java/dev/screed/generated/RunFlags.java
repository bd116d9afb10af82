package dev.screed.generated;

import dev.screed.table.DataFormat;
import dev.screed.table.Distribution;
import dev.screed.table.Mode;
import dev.screed.table.TableRef;
import dev.screed.transforms.Compact;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The flags of one run. A null leaves the choice to each table. */
record RunFlags(
    int shards,
    Distribution distribution,
    Mode mode,
    boolean rewriteAll,
    @Nullable DataFormat format,
    @Nullable String compression,
    @Nullable Long targetFileSize,
    List<DrawnSortKey> sortBy,
    List<String> zOrderBy,
    boolean fastPaths,
    boolean verify,
    boolean partialProgress) {

  static RunFlags draw(Dice dice) {
    boolean rewriteAll = !dice.oneIn(4);
    int ordering = dice.between(0, 7);
    return new RunFlags(
        dice.between(2, 4),
        dice.oneOf(Distribution.COST_AWARE, dice.oneOf(Distribution.values())),
        rewriteAll
            ? Mode.FULL
            : dice.oneOf(Mode.FULL, dice.oneOf(Mode.MINOR, Mode.MAJOR, Mode.FULL)),
        rewriteAll,
        dice.oneOf(null, null, DataFormat.PARQUET, DataFormat.PARQUET, DataFormat.ORC),
        dice.oneIn(4) ? dice.oneOf("zstd", "snappy", "gzip", "none") : null,
        dice.oneOf(null, null, null, 20_000L, 200_000L),
        ordering < 2 ? DrawnSortKey.draw(dice) : List.of(),
        ordering == 2
            ? dice.pick(List.of(SchemaDraw.SORTABLE, SchemaDraw.SORTABLE.subList(0, 2)))
            : List.of(),
        !dice.oneIn(5),
        dice.oneIn(3),
        dice.oneIn(10));
  }

  boolean setsAnOrder() {
    return !sortBy.isEmpty() || !zOrderBy.isEmpty();
  }

  Compact compact(List<TableRef> tables) {
    Compact compact =
        Compact.tables(tables)
            .withShards(shards)
            .withDistribution(distribution)
            .withMode(mode)
            .withRewriteAll(rewriteAll)
            .withFastPaths(fastPaths)
            .withVerify(verify)
            .withPartialProgress(partialProgress)
            .withMaxCommits(3);
    compact = format == null ? compact : compact.withOutputFormat(format);
    compact = compression == null ? compact : compact.withCompression(compression);
    compact = targetFileSize == null ? compact : compact.withTargetFileSize(targetFileSize);
    compact = zOrderBy.isEmpty() ? compact : compact.withZOrderBy(zOrderBy);
    return sortBy.isEmpty()
        ? compact
        : compact.withSortBy(sortBy.stream().map(DrawnSortKey::toString).toList());
  }
}
