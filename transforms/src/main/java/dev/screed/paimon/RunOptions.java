package dev.screed.paimon;

import dev.screed.table.Codec;
import dev.screed.table.DataFormat;
import dev.screed.table.Labelled;
import dev.screed.table.Mode;
import dev.screed.table.Policy;
import dev.screed.table.Refusal;
import dev.screed.table.Settings;
import dev.screed.table.TableRef;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import org.apache.paimon.CoreOptions;
import org.apache.paimon.options.Options;
import org.apache.paimon.schema.TableSchema;

/**
 * A table's options as this run uses them, after flags and {@code --tableOption}. They are never
 * saved.
 *
 * @param format what append tables, and the top level of a primary-key table, are written in
 */
record RunOptions(Map<String, String> options, DataFormat format, Policy policy) {
  /** The keys that change how a rewrite is done or laid out, and never which rows it gives. */
  private static final Pattern TUNING =
      Pattern.compile(
          String.join(
              "|",
              "(self-optimizing|compaction|num-sorted-run|local-sort|parquet|orc|avro|manifest|snapshot)\\..*",
              "(sort-spill|spill-compression|write-buffer|write\\.batch|lookup-compact|metadata\\.stats).*",
              "lookup\\.(cache|merge|hash).*",
              "file\\.(format|compression|block-size).*",
              "commit\\.(timeout|max-retries|m..-retry-wait)",
              "scan\\.(manifest\\.parallelism|split-enumerator\\.mode)",
              "sort-engine|(cache-)?page-size|read\\.batch-size|target-file-size",
              "async-file-write|file-reader-async-threshold|file-operation\\.thread-num"));

  /**
   * Meant for other jobs. Among them are time travel, which brings an old schema, and
   * scan.ignore-corrupt-files, with which a damaged file would be replaced by nothing.
   */
  private static final Pattern FOREIGN =
      Pattern.compile(
          "scan\\.(?!manifest\\.).*|incremental-.*|commit\\.(strict-mode|last-safe).*|path");

  static RunOptions of(TableRef ref, TableSchema schema, String branch, Settings settings) {
    for (String key : settings.tableOptions().keySet()) {
      if (!TUNING.matcher(key).matches()) {
        throw new Refusal(
            "--tableOption cannot set %s, because it is not one of the keys that leave a table's rows and changelog as they are. Leave it out; docs/paimon.md lists those keys."
                .formatted(key));
      }
    }
    boolean keyed = !schema.primaryKeys().isEmpty();
    Map<String, String> options = new HashMap<>(schema.options());
    if (keyed) {
      // The number of levels defaults to a tuning option, but the table's writers must agree on it.
      options.put(
          CoreOptions.NUM_LEVELS.key(), Integer.toString(new CoreOptions(options).numLevels()));
    }
    options.putAll(settings.tableOptions());
    options.keySet().removeIf(FOREIGN.asMatchPredicate());
    options.put(CoreOptions.BRANCH.key(), branch);
    options.put("parquet.page.verify-checksum.enabled", "true");
    try {
      // Most options are parsed only when a worker needs them.
      Options overrides = Options.fromMap(settings.tableOptions());
      CoreOptions.getOptions().stream().filter(overrides::contains).forEach(overrides::get);
      return resolve(ref, options, keyed, settings);
    } catch (IllegalArgumentException e) {
      throw new Refusal(
          "An option of %s is not valid: %s Correct it, or override it with --tableOption."
              .formatted(ref.name(), e.getMessage()),
          e);
    }
  }

  private static RunOptions resolve(
      TableRef ref, Map<String, String> options, boolean keyed, Settings settings) {
    CoreOptions own = new CoreOptions(options);
    if (settings.verify() && keyed && own.recordLevelExpireTime() != null) {
      throw new Refusal(
          "%s drops expired rows when it is compacted (record-level.expire-time), so --verify could not tell those from lost ones. Leave it out."
              .formatted(ref.name()));
    }
    String ownFormat =
        keyed
            ? own.fileFormatPerLevel().getOrDefault(own.numLevels() - 1, own.fileFormatString())
            : own.fileFormatString();
    DataFormat format =
        Optional.ofNullable(settings.outputFormat())
            .or(() -> Labelled.find(DataFormat.class, ownFormat))
            .orElseThrow(
                () ->
                    new Refusal(
                        "%s is written as '%s', which Screed cannot write. Set --outputFormat to parquet or orc."
                            .formatted(ref.name(), ownFormat)));
    boolean rewriteAll =
        settings.rewriteAll() || (settings.mode() == Mode.FULL && own.forceRewriteAllFiles());
    Policy policy =
        Policy.of(
            settings.toBuilder().rewriteAll(rewriteAll).build(),
            options,
            own.targetFileSize(keyed));

    options.put(CoreOptions.TARGET_FILE_SIZE.key(), policy.sizes().target() + " b");
    if (settings.outputFormat() != null || (policy.rewriteAllAvro() && format != DataFormat.AVRO)) {
      // Else a minor merge could end on a level that is Avro again.
      options.remove(CoreOptions.FILE_FORMAT_PER_LEVEL.key());
      options.put(CoreOptions.FILE_FORMAT.key(), format.label());
    }
    if (settings.compression() != null) {
      chooseCodec(options, format, settings.compression());
    } else if (!format.label().equals(ownFormat) && !options.containsKey(codecKey(format))) {
      chooseCodec(options, format, own.fileCompression());
    }
    return new RunOptions(options, format, policy);
  }

  /** By the format's own key, since file.compression also holds for changelogs of other formats. */
  private static void chooseCodec(Map<String, String> options, DataFormat format, String name) {
    Codec codec = Codec.of(name, format);
    options.put(
        codecKey(format),
        format != DataFormat.AVRO
            ? codec.nameIn(format)
            : switch (codec) {
              case NONE -> "null";
              case GZIP -> "deflate";
              case ZSTD -> "zstandard";
              case SNAPPY, LZ4 -> codec.label();
            });
  }

  static String codecKey(DataFormat format) {
    return switch (format) {
      case PARQUET -> "parquet.compression";
      case ORC -> "orc.compress";
      case AVRO -> "avro.codec";
    };
  }
}
