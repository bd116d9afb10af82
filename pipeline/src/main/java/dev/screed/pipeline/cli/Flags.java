package dev.screed.pipeline.cli;

import static dev.screed.pipeline.cli.FlagValue.CODEC;
import static dev.screed.pipeline.cli.FlagValue.FILE;
import static dev.screed.pipeline.cli.FlagValue.FOLDER;
import static dev.screed.pipeline.cli.FlagValue.NUMBER;
import static dev.screed.pipeline.cli.FlagValue.PAIRS;
import static dev.screed.pipeline.cli.FlagValue.SAMPLE;
import static dev.screed.pipeline.cli.FlagValue.SIZE;
import static dev.screed.pipeline.cli.FlagValue.SWITCH;
import static dev.screed.pipeline.cli.FlagValue.TIME;
import static dev.screed.pipeline.cli.FlagValue.list;
import static dev.screed.pipeline.cli.FlagValue.oneOf;
import static dev.screed.pipeline.cli.FlagValue.text;

import dev.screed.pipeline.demo.DemoTable;
import dev.screed.table.DataFormat;
import dev.screed.table.Distribution;
import dev.screed.table.Mode;
import dev.screed.transforms.Compact;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;

/**
 * Screed's own flags: the one definition behind the parser, the help, the options page and the
 * template's metadata. A new flag is one entry in {@link #GROUPS}. Any other flag is Beam's.
 */
public final class Flags {
  /** Flags that are listed under one heading. */
  record Group(String title, List<Flag<?>> flags) {
    Group(String title, Flag<?>... flags) {
      this(title, List.of(flags));
    }
  }

  // Only the flags that the program itself reads have a constant.
  public static final Flag<List<String>> TABLE =
      flag("table", list("PATH"))
          .help("A table's or directory's path or URI; with --catalog, db.name, db.* or *.*");
  static final Flag<String> CATALOG =
      flag("catalog", FILE)
          .help("A properties file: format=iceberg or format=paimon, then its own keys");
  public static final Flag<DemoTable> DEMO =
      flag("demo", SAMPLE).help("Compact a new sample table").otherwise("iceberg");
  static final Flag<List<String>> PARTITION =
      flag("partition", list("FIELDS"), Compact::withPartitions)
          .help("Only these: dt=2026-01-01/hh=03, or dt=2026-01-01..2026-03-31");
  static final Flag<List<String>> SORT_BY =
      flag("sortBy", list("COLUMN"), Compact::withSortBy)
          .help("Sort them, as in 'a,b desc', or not with none")
          .otherwise("Iceberg's sort order, or a directory's sorting_columns");
  static final Flag<Boolean> PARTIAL_PROGRESS =
      flag("partialProgress", SWITCH, Compact::withPartialProgress)
          .help("Commit in waves, so that a killed run keeps those it finished");
  static final Flag<Integer> MAX_COMMITS =
      flag("maxCommits", NUMBER, Compact::withMaxCommits)
          .help("With --partialProgress: the most waves, up to 100")
          .otherwise("10");
  public static final Flag<Duration> MAX_DURATION =
      flag("maxDuration", TIME, Compact::withMaxDuration)
          .help("Do what fits in this time, and leave the rest to the next run");
  public static final Flag<Duration> EVERY =
      flag("every", TIME).help("Repeat the run this often, until a signal ends it");
  public static final Flag<Boolean> HEALTH =
      flag("health", SWITCH, Compact::withHealth)
          .help("Only show which tables are in bad shape, from their metadata");
  public static final Flag<String> METRICS =
      flag("metrics", FILE).help("Write metrics for Prometheus to this local file");
  public static final Flag<Boolean> QUIET =
      flag("quiet", SWITCH).help("Print only errors, conflicts and warnings");
  public static final Flag<String> REPORT = flag("report", FILE).help("Write a JSON report");
  public static final Flag<String> HTML_REPORT =
      flag("htmlReport", FILE).help("Write the report as one page for a browser");
  public static final Flag<Boolean> VERBOSE =
      flag("verbose", SWITCH).help("Show what was decided and why, library logs and stack traces");
  static final Flag<Boolean> HELP = flag("help", SWITCH).help("List the flags");
  public static final Flag<Boolean> VERSION = flag("version", SWITCH).help("Show the version");

  static final List<Group> GROUPS =
      List.of(
          new Group(
              "Tables",
              TABLE,
              CATALOG,
              flag("exclude", list("PATTERN"), Compact::withExclude)
                  .help("Leave these out of what the patterns match"),
              flag("branch", text("NAME"), Compact::withBranch)
                  .help("Compact this branch")
                  .otherwise("main"),
              flag("tableOption", PAIRS, Compact::withTableOptions)
                  .help("A table property for this run only, never saved"),
              flag("output", FOLDER, Compact::withOutput)
                  .help("For a plain directory: write a compacted copy here"),
              flag("inPlace", SWITCH, Compact::withInPlace)
                  .help("For a plain directory: replace its files where they are"),
              DEMO),
          new Group(
              "What to rewrite",
              flag("mode", oneOf("MODE", Mode.values()), Compact::withMode)
                  .help("How much to rewrite")
                  .otherwise("screed.mode, or else full"),
              flag("rewriteAllAvro", SWITCH, Compact::withRewriteAllAvro)
                  .help("Convert every Avro file, whatever its size")
                  .otherwise("self-optimizing.rewrite-all-avro, or else false"),
              flag("rewriteAll", SWITCH, Compact::withRewriteAll).help("Rewrite healthy files too"),
              flag("deleteFileThreshold", NUMBER, Compact::withDeleteFileThreshold)
                  .help("In major mode, rewrite a file that has N position delete files")
                  .otherwise("12"),
              PARTITION,
              flag("buckets", list("RANGE"), Compact::withBuckets)
                  .help("Only these buckets, such as 0-7"),
              flag("partitionIdleTime", TIME, Compact::withPartitionIdleTime)
                  .help("Only partitions with no write for this long, such as 90m, 2h or 7d"),
              MAX_DURATION,
              EVERY,
              flag("maxRewriteBytes", SIZE, Compact::withMaxRewriteBytes)
                  .help("A budget, such as 500GB. The groups that gain most go first")),
          new Group(
              "New files",
              flag("targetFileSize", SIZE, Compact::withTargetFileSize)
                  .help("The size of new files, such as 512MB")
                  .otherwise("write.target-file-size-bytes, or Paimon's target-file-size"),
              flag(
                      "outputFormat",
                      oneOf("FORMAT", DataFormat.PARQUET, DataFormat.ORC),
                      Compact::withOutputFormat)
                  .help("Their format")
                  .otherwise("write.format.default, or Paimon's file.format"),
              flag("compression", CODEC, Compact::withCompression)
                  .help("Their codec")
                  .otherwise("write.FORMAT.compression-codec, or Paimon's file.compression"),
              SORT_BY,
              flag("zOrderBy", list("COLUMN"), Compact::withZOrderBy)
                  .help("Cluster them, for filters on any one of these columns")),
          new Group(
              "Committing",
              flag("dryRun", SWITCH, Compact::withDryRun)
                  .help("Show the plan, and write nothing to the table"),
              HEALTH,
              flag("verify", SWITCH, Compact::withVerify)
                  .help("Read new files back, and compare them with the old before committing"),
              PARTIAL_PROGRESS,
              MAX_COMMITS,
              flag("noOtherWriters", SWITCH, Compact::withNoOtherWriters)
                  .help("Promise that nothing else writes to the table during the run")),
          new Group(
              "Upkeep",
              flag("maintain", SWITCH, Compact::withMaintain)
                  .help("Also do all the upkeep that the table has, by its own settings"),
              flag("expireSnapshots", SWITCH, Compact::withExpireSnapshots)
                  .help("Expire old snapshots, by the table's own retention"),
              flag("rewriteManifests", SWITCH, Compact::withRewriteManifests)
                  .help("Merge small manifests, and order them by partition"),
              flag("removeOrphans", SWITCH, Compact::withRemoveOrphans)
                  .help("Delete the files under the table that nothing refers to"),
              flag("orphanAge", TIME, Compact::withOrphanAge)
                  .help("Only those older than this; under 1d needs --noOtherWriters")
                  .otherwise("3d"),
              flag("writerIdleTime", TIME, Compact::withWriterIdleTime)
                  .help("A streaming writer that is quiet for this long counts as gone")
                  .otherwise("never")),
          new Group(
              "Speed",
              flag("shards", NUMBER, Compact::withShards)
                  .help("The number of writers")
                  .otherwise("the runner's parallelism"),
              flag("distribution", oneOf("RULE", Distribution.values()), Compact::withDistribution)
                  .help("Spread by")
                  .otherwise("compaction.bucket-distribution-strategy, or else cost-aware"),
              flag("fastPaths", SWITCH, Compact::withFastPaths)
                  .help("If false, use only the table library's reader and writer")
                  .otherwise("true"),
              flag("spillDir", FOLDER, Compact::withSpillDir)
                  .help("Where workers spill")
                  .otherwise("their temporary folder")),
          new Group("Output", REPORT, HTML_REPORT, METRICS, QUIET, VERBOSE, HELP, VERSION));

  static final List<Flag<?>> ALL =
      GROUPS.stream().flatMap(group -> group.flags().stream()).toList();

  private Flags() {}

  /** The flag that an argument names, as --dryRun, --dry-run or --dryrun=x. */
  static Optional<Flag<?>> in(String argument) {
    return ALL.stream().filter(flag -> flag.isIn(argument)).findFirst();
  }

  static List<String> names() {
    return ALL.stream().map(Flag::toString).toList();
  }

  private static <T> Flag<T> flag(String word, FlagValue<T> value) {
    return flag(word, value, (compact, unused) -> compact);
  }

  private static <T> Flag<T> flag(
      String word, FlagValue<T> value, BiFunction<Compact, T, Compact> setter) {
    return new Flag<>(word, value, "", Optional.empty(), setter);
  }
}
