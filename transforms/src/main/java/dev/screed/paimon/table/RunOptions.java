package dev.screed.paimon.table;

import static java.util.Objects.requireNonNullElse;

import dev.screed.config.CompactionPolicy;
import dev.screed.config.KnownOptions;
import dev.screed.config.OutputCodec;
import dev.screed.config.Settings;
import dev.screed.config.ValueForm;
import dev.screed.spi.TableAdmission;
import dev.screed.table.DataFormat;
import dev.screed.table.Mode;
import dev.screed.table.Refusal;
import dev.screed.table.TableRef;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import org.apache.iceberg.orc.ORC;
import org.apache.paimon.CoreOptions;
import org.apache.paimon.options.Options;
import org.apache.paimon.schema.TableSchema;
import org.apache.paimon.utils.TimeUtils;

/**
 * A table's options as this run uses them, after settings and {@code withTableOptions}. They are
 * never saved.
 *
 * @param format what append tables, and the top level of a primary-key table, are written in
 */
public record RunOptions(Map<String, String> options, DataFormat format, CompactionPolicy policy) {
  /** By a key, the table's keys that would win over it, and so leave an override with no effect. */
  private static final Map<String, List<String>> OUTRANKED_BY =
      Map.of(
          "target-file-size", List.of(CompactionPolicy.TARGET_SIZE),
          "file.format", List.of("file.format.per.level"),
          "file.compression",
              List.of(
                  "file.compression.per.level",
                  "parquet.compression",
                  "orc.compress",
                  "avro.codec"),
          "file.compression.zstd-level",
              List.of("parquet.compression.codec.zstd.level", "orc.compression.zstd.level"),
          "metadata.stats-mode", List.of("metadata.stats-mode.per.level"),
          "parquet.block.size", List.of("file.block-size"),
          "orc.stripe.size", List.of("file.block-size"),
          "changelog-producer.compaction-interval", List.of("full-compaction.delta-commits"));

  /** Paimon's thresholds for an append table's files, and the size rules that mean the same. */
  private static final Map<String, String> APPEND_THRESHOLDS =
      Map.of(
          "compaction.min.file-num", CompactionPolicy.MINOR_TRIGGER,
          "compaction.small-file-ratio", CompactionPolicy.UNDERSIZED_RATIO,
          "compaction.delete-ratio-threshold", CompactionPolicy.DELETED_RATIO);

  /**
   * Meant for other jobs. Among them are time travel, which brings an old schema, and
   * scan.ignore-corrupt-files, with which a damaged file would be replaced by nothing.
   */
  private static final Pattern FOREIGN =
      Pattern.compile(
          "scan\\.(?!manifest\\.).*|incremental-.*|commit\\.(strict-mode|last-safe).*|path|(?i:orc)\\.skip\\.corrupt\\.data");

  public static RunOptions of(TableRef ref, TableSchema schema, String branch, Settings settings) {
    Map<String, String> overrides = settings.tableOptions();
    if (!overrides.isEmpty()) {
      KnownOptions known = known();
      overrides.forEach((key, value) -> known.checkOverride(key, value, schema.fieldNames()));
    }
    boolean keyed = !schema.primaryKeys().isEmpty();
    Map<String, String> options = new HashMap<>(schema.options());
    if (keyed || new CoreOptions(options).clusteringIncrementalEnabled()) {
      // The number of levels defaults to a tuning option, but the table's writers must agree on it.
      options.put(
          CoreOptions.NUM_LEVELS.key(), Integer.toString(new CoreOptions(options).numLevels()));
    }
    for (String key : overrides.keySet()) {
      OUTRANKED_BY.getOrDefault(key, List.of()).forEach(options::remove);
    }
    if (!keyed) {
      options = withSizeRules(options);
    }
    options.putAll(keyed ? overrides : withSizeRules(overrides));
    options.keySet().removeIf(FOREIGN.asMatchPredicate());
    options.put(CoreOptions.BRANCH.key(), branch);
    options.put("parquet.page.verify-checksum.enabled", "true");
    // Else Parquet's writer takes 100 rows, however large, before it first looks at their size.
    options.putIfAbsent("parquet.page.size.row.check.min", "1");
    try {
      // Most options are parsed only when a worker needs them.
      Options parsed = Options.fromMap(overrides);
      CoreOptions.getOptions().stream().filter(parsed::contains).forEach(parsed::get);
      return resolve(ref, options, keyed, settings);
    } catch (IllegalArgumentException e) {
      throw new Refusal(
          "An option of %s is not valid: %s Correct it, or override it with withTableOptions()."
              .formatted(ref.name(), e.getMessage()),
          e);
    }
  }

  static KnownOptions known() {
    ValueForm duration =
        new ValueForm(
            "a duration such as 10 min", text -> !TimeUtils.parseDuration(text).isNegative());
    return KnownOptions.load(
        RunOptions.class, "docs/paimon-properties.md", Map.of("duration", duration));
  }

  private static Map<String, String> withSizeRules(Map<String, String> options) {
    Map<String, String> all = new HashMap<>(options);
    options.keySet().stream()
        .filter(APPEND_THRESHOLDS::containsKey)
        .forEach(key -> all.putIfAbsent(APPEND_THRESHOLDS.get(key), options.get(key)));
    return all;
  }

  private static RunOptions resolve(
      TableRef ref, Map<String, String> options, boolean keyed, Settings settings) {
    CoreOptions own = new CoreOptions(options);
    if (!settings.rewritesData()) {
      // No data file is written, so neither the format nor the sizes can stand in the way.
      return new RunOptions(
          options,
          DataFormat.PARQUET,
          CompactionPolicy.of(settings, Map.of(), own.targetFileSize(keyed)));
    }
    if (settings.verify() && keyed && own.recordLevelExpireTime() != null) {
      throw new Refusal(
          "%s drops expired rows when it is compacted (record-level.expire-time), so withVerify(true) could not tell those from lost ones. Leave it out."
              .formatted(ref.name()));
    }
    boolean rewriteAll =
        settings.rewriteAll() || (settings.mode() == Mode.FULL && own.forceRewriteAllFiles());
    TableAdmission admission =
        new TableAdmission(ref, settings.toBuilder().rewriteAll(rewriteAll).build());
    String topFormat = keyed ? own.fileFormatPerLevel().get(own.numLevels() - 1) : null;
    DataFormat format =
        topFormat == null
            ? admission.outputFormat(own.fileFormatString(), options, CoreOptions.FILE_FORMAT.key())
            : admission.outputFormat(topFormat, options, CoreOptions.FILE_FORMAT_PER_LEVEL.key());
    CompactionPolicy policy =
        admission.policy(own.targetFileSize(keyed), options, CoreOptions.TARGET_FILE_SIZE.key());
    List<String> codecKeys =
        keyed
            ? List.of(codecKey(format), "file.compression.per.level", "file.compression")
            : List.of(codecKey(format), "file.compression");
    Optional<String> key = codecKeys.stream().filter(options::containsKey).findFirst();
    String ownCodec = key.map(options::get).orElse(own.fileCompression());
    admission.logCodec(requireNonNullElse(settings.compression(), ownCodec), options, codecKeys);

    options.put(CoreOptions.TARGET_FILE_SIZE.key(), policy.sizes().target() + " b");
    if (settings.outputFormat() != null || (policy.rewriteAllAvro() && format != DataFormat.AVRO)) {
      // Else a minor merge could end on a level that is Avro again.
      options.remove(CoreOptions.FILE_FORMAT_PER_LEVEL.key());
      options.put(CoreOptions.FILE_FORMAT.key(), format.label());
    }
    if (settings.compression() != null) {
      chooseCodec(options, format, settings.compression());
    } else if (!options.containsKey(codecKey(format))
        && !options.containsKey(CoreOptions.FILE_FORMAT_PER_LEVEL.key())
        && !(writerKnows(format, own.fileCompression())
            && own.fileCompressionPerLevel().values().stream()
                .allMatch(codec -> writerKnows(format, codec)))) {
      chooseCodec(options, format, own.fileCompression());
    }
    return new RunOptions(options, format, policy);
  }

  /** A name that it knows is left to it, with the level and the framing that it gives that name. */
  private static boolean writerKnows(DataFormat format, String codec) {
    return switch (format) {
      case PARQUET ->
          codec.matches("(?i)zstd|snappy|gzip|lz4|lz4_raw|lzo|brotli|none|uncompressed");
      case ORC -> codec.matches("(?i)zstd|snappy|zlib|lz4|lzo|none");
      case AVRO -> codec.matches("(?i:zstd)|zstandard|snappy|deflate|bzip2|xz|null");
    };
  }

  /** By the format's own key, since file.compression also holds for changelogs of other formats. */
  private static void chooseCodec(Map<String, String> options, DataFormat format, String name) {
    OutputCodec codec = OutputCodec.of(name, format);
    if (format == DataFormat.AVRO && codec == OutputCodec.ZSTD) {
      // Every format knows this name, and only through it does Avro's writer take the table's
      // level.
      options.remove(codecKey(format));
      options.remove(CoreOptions.FILE_COMPRESSION_PER_LEVEL.key());
      options.put(CoreOptions.FILE_COMPRESSION.key(), codec.label());
      return;
    }
    String avroName =
        switch (codec) {
          case NONE -> "null";
          case GZIP -> "deflate";
          case ZSTD, SNAPPY, LZ4 -> codec.label();
        };
    options.put(codecKey(format), format == DataFormat.AVRO ? avroName : codec.nameIn(format));
  }

  private static String codecKey(DataFormat format) {
    return switch (format) {
      case PARQUET -> "parquet.compression";
      case ORC -> "orc.compress";
      case AVRO -> "avro.codec";
    };
  }
}
