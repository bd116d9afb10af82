package dev.screed.transforms;

import dev.screed.config.GroupFilter;
import dev.screed.config.PartitionPattern;
import dev.screed.config.RequestedOrder;
import dev.screed.config.Settings;
import dev.screed.engine.RunContext;
import dev.screed.engine.RunTable;
import dev.screed.engine.ShardRun.Assignment;
import dev.screed.model.SelectedGroup;
import dev.screed.plan.Plan;
import dev.screed.report.Report;
import dev.screed.serde.RecordCodec;
import dev.screed.table.DataFormat;
import dev.screed.table.Distribution;
import dev.screed.table.Mode;
import dev.screed.table.Refusal;
import dev.screed.table.TableRef;
import dev.screed.transforms.steps.PackedRecord;
import dev.screed.transforms.steps.PlanningSteps;
import dev.screed.transforms.steps.RunCounters;
import dev.screed.transforms.steps.RunnerTraits;
import dev.screed.transforms.steps.SideLookup;
import dev.screed.transforms.steps.TableNews;
import dev.screed.transforms.steps.UpkeepSteps;
import dev.screed.transforms.steps.WritingSteps;
import dev.screed.upkeep.TableVisit;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.apache.beam.sdk.transforms.Impulse;
import org.apache.beam.sdk.transforms.PTransform;
import org.apache.beam.sdk.transforms.SerializableFunction;
import org.apache.beam.sdk.values.KV;
import org.apache.beam.sdk.values.PBegin;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.PCollectionTuple;
import org.apache.beam.sdk.values.PCollectionView;

/**
 * Compacts tables, and emits one {@link Report}. Refusals and failures are values in the report;
 * they do not fail the job unless {@link #withJobFailure} is set. A {@code with} method throws
 * {@link Refusal} or {@link IllegalArgumentException} for a value that it cannot take.
 *
 * <pre>{@code
 * pipeline.apply(Compact.tables(TableRef.path("hdfs://lake/events")).withRewriteAllAvro(true));
 * }</pre>
 */
public final class Compact extends PTransform<PBegin, PCollection<Report>> {
  private static final long serialVersionUID = 1L;

  /** The namespace of the Beam counters that carry the run's status and totals. */
  public static final String METRICS = RunCounters.NAMESPACE;

  private static final int MOST_COMMITS = 100;

  private final RunContext run;

  Compact(RunContext run) {
    this.run = run;
  }

  /** As {@link #tables(List)}. */
  public static Compact tables(TableRef... tables) {
    return tables(List.of(tables));
  }

  /** Compacts these tables under one plan. One that is named twice counts once. */
  public static Compact tables(List<TableRef> tables) {
    if (tables.isEmpty()) {
      throw new IllegalArgumentException("Give at least one table to compact.");
    }
    return placed(RunContext.of(tables.stream().distinct().toList()), shard -> shard);
  }

  @Override
  public PCollection<Report> expand(PBegin begin) {
    RunnerTraits runner = begin.getPipeline().getOptions().as(RunnerTraits.class);
    RunContext run =
        this.run.toBuilder().repeatsWork(runner.getScreedRepeatsWork()).build().started();
    PCollection<byte[]> start = begin.apply("Start", Impulse.create());

    PCollectionTuple listed = PlanningSteps.listFiles(run, PlanningSteps.openTables(run, start));
    SideLookup<RunTable, RunTable> tables = SideLookup.ofTables(listed.get(PlanningSteps.TABLES));

    PCollectionTuple selected =
        PlanningSteps.selectFiles(run, listed.get(PlanningSteps.FILES), tables);
    PCollection<KV<Integer, SelectedGroup>> groups = selected.get(PlanningSteps.GROUPS);
    PCollectionView<Iterable<PackedRecord<Plan>>> plan =
        PlanningSteps.makePlan(run, start, groups, tables);
    List<PCollection<KV<Integer, Assignment>>> waves =
        PlanningSteps.assignPieces(run, groups, plan);
    List<PCollection<KV<Integer, PackedRecord<TableNews>>>> news =
        new ArrayList<>(List.of(listed.get(PlanningSteps.NEWS), selected.get(PlanningSteps.NEWS)));
    news.addAll(
        run.settings().dryRun()
            ? WritingSteps.previewPieces(run, waves, tables)
            : WritingSteps.rewriteAndCommit(run, waves, tables));
    return WritingSteps.buildReport(run, start, plan, new UpkeepSteps(run, tables).run(news));
  }

  /** Leaves the tables that match these patterns out of those that the run's patterns match. */
  public Compact withExclude(List<String> patterns) {
    return new Compact(run.toBuilder().exclusions(List.copyOf(patterns)).build());
  }

  /** Defaults to the table's {@code screed.mode}, and then to {@link Mode#FULL}. */
  public Compact withMode(Mode mode) {
    return with(settings -> settings.mode(mode));
  }

  /** Defaults to the tables' property, and then to {@link Distribution#COST_AWARE}. */
  public Compact withDistribution(Distribution distribution) {
    return with(settings -> settings.distribution(distribution));
  }

  /** Rewrites healthy files too. */
  public Compact withRewriteAll(boolean rewriteAll) {
    return with(settings -> settings.rewriteAll(rewriteAll));
  }

  /** Converts every Avro data file, whatever its size. Defaults to the table's property. */
  public Compact withRewriteAllAvro(boolean rewriteAllAvro) {
    return with(settings -> settings.rewriteAllAvro(rewriteAllAvro));
  }

  /**
   * In major mode, rewrites a file to which this many position delete files apply. Defaults to 12.
   */
  public Compact withDeleteFileThreshold(int deleteFiles) {
    requirePositive(deleteFiles, "The delete file threshold");
    return with(settings -> settings.deleteFileThreshold(deleteFiles));
  }

  /** Parquet or ORC. Defaults to the table's own format. */
  public Compact withOutputFormat(DataFormat format) {
    if (format == DataFormat.AVRO) {
      throw new IllegalArgumentException("The output format must be Parquet or ORC.");
    }
    return with(settings -> settings.outputFormat(format));
  }

  /** A codec such as {@code zstd}. Defaults to the table's own. */
  public Compact withCompression(String codec) {
    return with(settings -> settings.compression(codec));
  }

  /** Defaults to the table's own target size. */
  public Compact withTargetFileSize(long bytes) {
    requirePositive(bytes, "The target file size");
    return with(settings -> settings.targetFileSize(bytes));
  }

  /** With false, every file goes through the table library's own reader and writer. */
  public Compact withFastPaths(boolean fastPaths) {
    return with(settings -> settings.fastPaths(fastPaths));
  }

  /** Commits in waves, so that a run that is killed keeps those that it has finished. */
  public Compact withPartialProgress(boolean partialProgress) {
    return new Compact(run.toBuilder().partialProgress(partialProgress).build());
  }

  /** The most waves under {@link #withPartialProgress}, up to 100. Defaults to 10. */
  public Compact withMaxCommits(int commits) {
    if (commits < 1 || commits > MOST_COMMITS) {
      throw new Refusal(
          "withMaxCommits() is %d, and must be from 1 to %d, since each wave adds steps to the job."
              .formatted(commits, MOST_COMMITS));
    }
    return new Compact(run.toBuilder().maxCommits(commits).build());
  }

  /** Reads the outputs back, and commits only those that hold the same rows as their inputs. */
  public Compact withVerify(boolean verify) {
    return with(settings -> settings.verify(verify));
  }

  /** Promises that nothing else writes, on a store where two commits could erase each other. */
  public Compact withNoOtherWriters(boolean noOtherWriters) {
    return with(settings -> settings.noOtherWriters(noOtherWriters));
  }

  /** Plans and reports, and writes nothing to the tables. */
  public Compact withDryRun(boolean dryRun) {
    return with(settings -> settings.dryRun(dryRun));
  }

  /** A dry run that reads only metadata, and also counts what an expiry would free. */
  public Compact withHealth(boolean health) {
    return with(settings -> settings.health(health));
  }

  /**
   * Starts only what it expects to finish within this time of being applied, commits that, and
   * leaves the rest to the next run.
   */
  public Compact withMaxDuration(Duration duration) {
    requireNotNegative(duration, "The time limit");
    return with(settings -> settings.maxDuration(duration));
  }

  /**
   * Makes this one round of a run that the caller repeats. It skips the tables that have not
   * changed since these rows of earlier reports and have nothing due, and it honours Amoro's
   * intervals. Give the first round no rows, and a later one the last row of each table.
   */
  public Compact withEarlierRounds(Collection<Report.TableRow> rows) {
    Map<String, byte[]> encoded = new HashMap<>();
    rows.forEach(
        row -> encoded.put(row.table(), RecordCodec.toArray(TableVisit.worthKeeping(row))));
    return new Compact(run.toBuilder().earlierRows(encoded).build());
  }

  /** Compacts this branch and leaves the main one alone. */
  public Compact withBranch(String branch) {
    return with(settings -> settings.branch(branch));
  }

  /** Overrides table properties for this run only. Keys that would change results are refused. */
  public Compact withTableOptions(Map<String, String> options) {
    return with(settings -> settings.tableOptions(Map.copyOf(options)));
  }

  /**
   * Compacts only these partitions, each given by its leading fields: {@code dt=2026-01-01/hh=03},
   * {@code dt=2026-01-01}, or a range such as {@code dt=2026-01-01..2026-03-31}.
   */
  public Compact withPartitions(List<String> partitions) {
    List<PartitionPattern> patterns = partitions.stream().map(PartitionPattern::parse).toList();
    GroupFilter filter = new GroupFilter(patterns, run.settings().filter().buckets(), null);
    return with(settings -> settings.filter(filter));
  }

  /** Compacts only these buckets, each a number or a range such as {@code 0-7}. */
  public Compact withBuckets(List<String> buckets) {
    List<GroupFilter.BucketRange> ranges =
        buckets.stream().map(GroupFilter.BucketRange::parse).toList();
    GroupFilter filter = new GroupFilter(run.settings().filter().partitions(), ranges, null);
    return with(settings -> settings.filter(filter));
  }

  /** Leaves alone the partitions that were written within this time. */
  public Compact withPartitionIdleTime(Duration idle) {
    return new Compact(run.toBuilder().partitionIdleTime(idle).build());
  }

  /** Reads at most this many bytes. The groups that gain most go first; the rest wait. */
  public Compact withMaxRewriteBytes(long bytes) {
    requirePositive(bytes, "The budget");
    return with(settings -> settings.maxRewriteBytes(bytes));
  }

  /**
   * Sorts the rewritten files by these columns, each such as {@code a}, {@code b desc} or {@code c
   * nulls last}. Defaults to the table's own order, which the single entry {@code none} turns off.
   */
  public Compact withSortBy(List<String> columns) {
    return withOrdering(RequestedOrder.sortBy(columns));
  }

  /** Clusters the rewritten files so that a filter on any of these columns skips most of them. */
  public Compact withZOrderBy(List<String> columns) {
    return withOrdering(RequestedOrder.zOrderBy(columns));
  }

  /**
   * After the commit, expires snapshots by the table's own retention settings, also when there was
   * nothing to compact. Tags, branches and what consumers and streaming writers need are kept.
   */
  public Compact withExpireSnapshots(boolean expireSnapshots) {
    return with(settings -> settings.expireSnapshots(expireSnapshots));
  }

  /**
   * Does all the upkeep that each table has, in a safe order and by the table's own settings. On
   * Paimon that includes the expiry of partitions, which removes live rows.
   */
  public Compact withMaintain(boolean maintain) {
    return with(settings -> settings.maintain(maintain));
  }

  /** Deletes the files under the table that nothing refers to, once they are old enough. */
  public Compact withRemoveOrphans(boolean removeOrphans) {
    return with(settings -> settings.removeOrphans(removeOrphans));
  }

  /** Defaults to three days. Less than a day needs {@link #withNoOtherWriters}. */
  public Compact withOrphanAge(Duration age) {
    requireNotNegative(age, "The age of orphans");
    return with(settings -> settings.orphanAge(age));
  }

  /** Merges small manifests and orders them by partition, unless they are healthy. */
  public Compact withRewriteManifests(boolean rewriteManifests) {
    return with(settings -> settings.rewriteManifests(rewriteManifests));
  }

  /**
   * A streaming writer that has not committed for this long no longer holds back the expiry of
   * snapshots or the removal of orphans. By default it does so for ever.
   */
  public Compact withWriterIdleTime(Duration idle) {
    requireNotNegative(idle, "A writer's idle time");
    return with(settings -> settings.writerIdleTime(idle));
  }

  /** For a plain directory: writes a compacted copy there, and leaves the input untouched. */
  public Compact withOutput(String location) {
    return with(settings -> settings.output(location));
  }

  /** For a plain directory: replaces its files where they are. */
  public Compact withInPlace(boolean inPlace) {
    return with(settings -> settings.inPlace(inPlace));
  }

  /** A local folder on each worker. Defaults to the temporary folder. */
  public Compact withSpillDir(String folder) {
    return with(settings -> settings.spillDir(folder));
  }

  /** The number of writers. Defaults to the launcher's cores. */
  public Compact withShards(int shards) {
    requirePositive(shards, "The number of shards");
    return new Compact(run.toBuilder().shards(shards).build());
  }

  /** Steers shards to the runner's slots. {@code screed-runners-config} has one for each runner. */
  public Compact withPlacement(ShardPlacement placement) {
    return placed(run.toBuilder(), placement);
  }

  /** Also writes the report as JSON: with status {@code running} at the start, and at the end. */
  public Compact withReport(String location) {
    return new Compact(run.toBuilder().report(location).build());
  }

  /** Fails the job, after the report, if anything failed or was refused. For unattended jobs. */
  public Compact withJobFailure(boolean jobFailure) {
    return new Compact(run.toBuilder().jobFailure(jobFailure).build());
  }

  /** Lets the caller watch and stop the run, where its workers share the caller's JVM. */
  public Compact withControl(RunControl control) {
    return new Compact(run.toBuilder().signals(control.signals()).build());
  }

  /**
   * Rewords every error, warning and declined reason of the report. They name a setting by its
   * method here, such as {@code withVerify(true)}, for which a front end may have its own words.
   */
  public Compact withWording(SerializableFunction<String, String> wording) {
    return new Compact(run.toBuilder().wording(wording::apply).build());
  }

  RunContext run() {
    return run;
  }

  private static Compact placed(RunContext.Builder run, ShardPlacement placement) {
    return new Compact(run.shardKeys(placement::keyOf).slotName(placement::currentSlot).build());
  }

  private Compact withOrdering(RequestedOrder ordering) {
    RequestedOrder earlier = run.settings().ordering();
    if (!earlier.equals(RequestedOrder.DECLARED) && !earlier.setting().equals(ordering.setting())) {
      throw new Refusal("withSortBy() and withZOrderBy() exclude each other. Give one of them.");
    }
    return with(settings -> settings.ordering(ordering));
  }

  private Compact with(UnaryOperator<Settings.Builder> change) {
    return new Compact(
        run.toBuilder().settings(change.apply(run.settings().toBuilder()).build()).build());
  }

  private static void requirePositive(long value, String what) {
    if (value < 1) {
      throw new IllegalArgumentException(what + " must be at least 1, and is " + value + ".");
    }
  }

  private static void requireNotNegative(Duration time, String what) {
    if (time.isNegative()) {
      throw new IllegalArgumentException(what + " must not be negative, and is " + time + ".");
    }
  }
}
