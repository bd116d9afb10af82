package dev.screed.paimon.mergetree;

import static java.util.Objects.requireNonNullElse;

import dev.screed.paimon.table.PaimonParquetLayout;
import dev.screed.table.DataFormat;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.apache.paimon.CoreOptions;
import org.jspecify.annotations.Nullable;

/** A table's options, with the format, codec and statistics of one level as the general ones. */
public record LevelOptions(CoreOptions options) {
  public static LevelOptions ofData(CoreOptions table, int level) {
    return with(
        table,
        table.fileFormatPerLevel().get(level),
        table.fileCompressionPerLevel().get(level),
        table.statsModePerLevel().get(level));
  }

  /** Of the changelog that a merge into the level writes. */
  public static LevelOptions ofChangelog(CoreOptions table, int level) {
    return with(
        ofData(table, level).options,
        table.changelogFileFormat(),
        table.changelogFileCompression(),
        table.changelogFileStatsMode());
  }

  public Optional<String> whyNotByColumns() {
    return options.fileFormatString().equalsIgnoreCase(DataFormat.PARQUET.label())
        ? PaimonParquetLayout.understands(options).objection()
        : Optional.of("the level's format is " + options.fileFormatString());
  }

  private static LevelOptions with(
      CoreOptions base,
      @Nullable String format,
      @Nullable String codec,
      @Nullable String statistics) {
    Map<String, String> options = new HashMap<>(base.toMap());
    options.put(CoreOptions.FILE_FORMAT.key(), requireNonNullElse(format, base.fileFormatString()));
    options.put(
        CoreOptions.FILE_COMPRESSION.key(), requireNonNullElse(codec, base.fileCompression()));
    options.put(
        CoreOptions.METADATA_STATS_MODE.key(), requireNonNullElse(statistics, base.statsMode()));
    return new LevelOptions(new CoreOptions(options));
  }
}
