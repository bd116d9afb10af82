package dev.screed.pipeline;

import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Screed's own flags. Any other flag is Beam's, or the runner's. */
enum Flag {
  TABLE("table", "PATH", "A table's path or URI; with --catalog, db.name. A list."),
  CATALOG(
      "catalog",
      "FILE",
      "A properties file: format=iceberg or paimon, then the catalog's own keys."),
  BRANCH("branch", "NAME", "Compact this branch instead of main."),
  TABLE_OPTION("tableOption", "KEY=VALUE", "A table property for this run only. A list."),
  DEMO("demo", null, "Build a small skewed sample table in a scratch folder, and compact it."),
  OUTPUT("output", "FOLDER", "For a plain directory: write a compacted copy here."),
  IN_PLACE("inPlace", null, "For a plain directory: replace its files where they are."),
  PARTITION(
      "partition",
      "FIELDS",
      "Only these: dt=2026-01-01/hh=03, or dt=2026-01-01..2026-03-31. A list."),
  BUCKETS("buckets", "RANGE", "Only these buckets, such as 0-7. A list."),
  PARTITION_IDLE_TIME(
      "partitionIdleTime", "TIME", "Only partitions not written for this long, such as 2h."),
  MAX_REWRITE_BYTES("maxRewriteBytes", "SIZE", "A budget. The groups that gain most go first."),
  MODE("mode", "MODE", "minor, major or full (default)."),
  REWRITE_ALL_AVRO("rewriteAllAvro", null, "Convert every Avro file, whatever its size."),
  REWRITE_ALL("rewriteAll", null, "Rewrite healthy files too."),
  DELETE_FILE_THRESHOLD(
      "deleteFileThreshold",
      "N",
      "In major mode, rewrite a file with N delete files (default 12)."),
  OUTPUT_FORMAT("outputFormat", "FORMAT", "parquet or orc (default: the table's own)."),
  COMPRESSION(
      "compression", "CODEC", "zstd, snappy, gzip, lz4 or none (default: the table's own)."),
  TARGET_FILE_SIZE("targetFileSize", "SIZE", "Such as 512MB (default: the table's own)."),
  DISTRIBUTION("distribution", "RULE", "linear, size-aware-batch or cost-aware (default)."),
  SHARDS("shards", "N", "The number of writers (default: the runner's parallelism)."),
  FAST_PATHS(
      "fastPaths",
      null,
      "On by default. With =false, use only the format library's readers and writers."),
  SPILL_DIR("spillDir", "FOLDER", "Where workers spill (default: their temporary folder)."),
  NO_OTHER_WRITERS(
      "noOtherWriters",
      null,
      "Promise that nothing else writes, on a store with no atomic rename."),
  DRY_RUN("dryRun", null, "Show the plan, and write nothing to the table."),
  REPORT("report", "FILE", "Write a JSON report."),
  VERBOSE("verbose", null, "Show library logs and stack traces."),
  HELP("help", null, "Show this help."),
  VERSION("version", null, "Show the version.");

  private final String word;
  private final @Nullable String placeholder;
  private final String help;

  Flag(String word, @Nullable String placeholder, String help) {
    this.word = word;
    this.placeholder = placeholder;
    this.help = help;
  }

  /**
   * The flag that an argument names, as {@code --dryRun}, {@code --dry-run} or {@code --dryrun=x}.
   */
  static Optional<Flag> in(String argument) {
    return Stream.of(values()).filter(flag -> flag.isIn(argument)).findFirst();
  }

  boolean isIn(String argument) {
    return argument.startsWith("--")
        && argument.replaceFirst("(?s)=.*", "").replaceAll("[-_]", "").equalsIgnoreCase(word);
  }

  boolean needsValue() {
    return placeholder != null;
  }

  String usage() {
    return this + (placeholder == null ? "" : "=" + placeholder);
  }

  String help() {
    return help;
  }

  @Override
  public String toString() {
    return "--" + word;
  }
}
