package dev.screed.runners.spark;

import dev.screed.table.Refusal;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.spark.SparkConf;
import org.slf4j.LoggerFactory;

/** What Screed sets in Spark's configuration. */
final class SparkSettings {
  private static final Pattern LOCAL = Pattern.compile("local(?:\\[(\\*|[1-9]\\d*)(?:, *\\d+)?])?");
  private static final String PARALLELISM = "spark.default.parallelism";

  private static final Map<String, String> EMBEDDED =
      Map.of(
          "spark.driver.host", "127.0.0.1",
          "spark.driver.bindAddress", "127.0.0.1",
          "spark.ui.enabled", "false");

  private static final Map<String, String> SUBMITTED =
      Map.of(
          // The first steps' results need other executors for their copies.
          "spark.scheduler.minRegisteredResourcesRatio", "1.0",
          "spark.storage.replication.policy",
              "org.apache.spark.storage.BasicBlockReplicationPolicy",
          "spark.storage.replication.topologyMapper", HostAsRack.class.getName(),
          // A shard's input is a few file names, which are not worth waiting for.
          "spark.locality.wait", "0");

  private SparkSettings() {}

  static boolean isLocal(String master) {
    return LOCAL.matcher(master).matches();
  }

  static SparkConf embedded(SparkConf conf, String master) {
    EMBEDDED.forEach(conf::setIfMissing);
    return everywhere(conf.setMaster(master));
  }

  static SparkConf submitted(SparkConf conf) {
    SUBMITTED.forEach(conf::setIfMissing);
    return everywhere(conf.set("spark.executor.userClassPathFirst", "true"));
  }

  private static SparkConf everywhere(SparkConf conf) {
    // Each of two attempts would cache its own result, and the later steps would read a mix.
    if (conf.getBoolean("spark.speculation", false)) {
      LoggerFactory.getLogger(SparkSettings.class).warn("Screed turns spark.speculation off");
    }
    return conf.set("spark.speculation", "false")
        // Elements travel as bytes, in wrappers that Kryo would have to be told about.
        .set("spark.serializer", "org.apache.spark.serializer.JavaSerializer")
        // Beam gives each shuffle this many tasks. Unset, it changes as executors come and go.
        .set(PARALLELISM, Integer.toString(slots(conf)));
  }

  private static int slots(SparkConf conf) {
    if (conf.contains(PARALLELISM)) {
      return Math.max(1, conf.getInt(PARALLELISM, 1));
    }
    return Math.max(1, cores(conf) / conf.getInt("spark.task.cpus", 1));
  }

  private static int cores(SparkConf conf) {
    String master = conf.get("spark.master");
    Matcher local = LOCAL.matcher(master);
    if (local.matches()) {
      String threads = local.group(1) == null ? "1" : local.group(1);
      return threads.equals("*")
          ? Runtime.getRuntime().availableProcessors()
          : Integer.parseInt(threads);
    }
    // A standalone master hands out cores. YARN and Kubernetes hand out executors.
    boolean standalone = master.startsWith("spark://");
    String executors =
        conf.getBoolean("spark.dynamicAllocation.enabled", false)
            ? "spark.dynamicAllocation.maxExecutors"
            : "spark.executor.instances";
    int cores =
        standalone
            ? conf.getInt("spark.cores.max", 0)
            : conf.getInt(executors, 0) * conf.getInt("spark.executor.cores", 1);
    if (cores < 1) {
      throw new Refusal(
          "Spark's settings do not say how many cores the job gets, and Screed plans one writer for each. Set %s, or %s."
              .formatted(standalone ? "--total-executor-cores" : executors, PARALLELISM));
    }
    return cores;
  }
}
