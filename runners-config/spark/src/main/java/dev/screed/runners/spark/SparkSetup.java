package dev.screed.runners.spark;

import dev.screed.runners.RunnerSetup;
import dev.screed.runners.RunnerSupport;
import dev.screed.table.Refusal;
import java.util.Optional;
import org.apache.beam.runners.spark.SparkContextOptions;
import org.apache.beam.runners.spark.SparkRunner;
import org.apache.beam.sdk.options.PipelineOptions;
import org.apache.spark.SparkConf;
import org.apache.spark.api.java.JavaSparkContext;
import org.jspecify.annotations.Nullable;

/** Starts Spark, embedded or under {@code spark-submit}, and hands it to Beam's runner. */
public final class SparkSetup implements RunnerSupport {
  private static final ClassLoader OWN = SparkSetup.class.getClassLoader();
  private static final boolean SUBMITTED = SparkMain.LOADER.equals(OWN.getName());

  /** A JVM can have only one. Runs take turns on it, and Spark stops it when the JVM ends. */
  private static @Nullable SettlingContext shared;

  @Override
  public Optional<RunnerSetup> prepare(PipelineOptions given) {
    if (!given.getRunner().getName().startsWith(SparkRunner.class.getPackageName())) {
      return Optional.empty();
    }
    if (given.getRunner() != SparkRunner.class) {
      throw new Refusal(
          "Screed does not run on Beam's %s. Give --runner=spark."
              .formatted(given.getRunner().getSimpleName()));
    }
    SparkContextOptions options = given.as(SparkContextOptions.class);
    SettlingContext context = contextFor(options);
    context.beginRun();
    options.setUsesProvidedSparkContext(true);
    options.setProvidedSparkContext(JavaSparkContext.fromSparkContext(context));
    // With any other master, Beam scans and packs the class path.
    options.setSparkMaster("local");
    options.setEnableSparkMetricSinks(false);
    // The context settles what Beam caches, which is encoded at any level but MEMORY_ONLY.
    options.setStreaming(false);
    options.setCacheDisabled(false);
    options.setStorageLevel("DISK_ONLY");
    // Either of these would change the task that a key goes to.
    options.setBundleSize(0L);
    options.setPreferGroupByKeyToHandleHugeValues(false);

    int slots = context.defaultParallelism();
    // Even a local executor of spark-submit has classes of its own, and so does not see a stop.
    Runnable cancel = SUBMITTED ? context::cancelRun : () -> {};
    return Optional.of(
        new RunnerSetup(
            slots, new SparkPlacement(slots, SUBMITTED), context.isLocal(), true, cancel));
  }

  private static synchronized SettlingContext contextFor(SparkContextOptions options) {
    String master = options.getSparkMaster();
    boolean named = !master.equals(SparkContextOptions.DEFAULT_MASTER_URL);
    if (named && (SUBMITTED || !SparkSettings.isLocal(master))) {
      throw new Refusal(
          "--sparkMaster is %s, but it can only size a Spark in this process, as local[8] does. For a cluster, give screed-spark.jar to spark-submit, with --master."
              .formatted(master));
    }
    if (!SUBMITTED && new SparkConf().contains("spark.master")) {
      throw new Refusal(
          "spark.master is set, but screed-spark.jar did not start this process, so Spark's"
              + " versions of Parquet, Avro and ORC may be in use. Submit that jar, with no"
              + " --class.");
    }
    if (shared == null || shared.isStopped()) {
      SparkConf conf = new SparkConf().setIfMissing("spark.app.name", options.getAppName());
      shared =
          SUBMITTED
              ? startBesideOwnLibraries(SparkSettings.submitted(conf))
              : new SettlingContext(SparkSettings.embedded(conf, named ? master : "local[*]"));
    }
    return shared;
  }

  /** Spark's Hadoop, which writes the event log and talks to YARN, must not find Screed's. */
  private static SettlingContext startBesideOwnLibraries(SparkConf conf) {
    Thread.currentThread().setContextClassLoader(OWN.getParent());
    try {
      SettlingContext context = new SettlingContext(conf);
      // Beam's counters come back from the tasks through this one.
      context.env().closureSerializer().setDefaultClassLoader(OWN);
      return context;
    } finally {
      Thread.currentThread().setContextClassLoader(OWN);
    }
  }
}
