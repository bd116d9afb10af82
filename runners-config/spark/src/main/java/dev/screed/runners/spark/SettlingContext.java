package dev.screed.runners.spark;

import dev.screed.error.Failure;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CancellationException;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.spark.SparkConf;
import org.apache.spark.SparkContext;
import org.apache.spark.TaskContext;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.rdd.RDD;
import org.apache.spark.storage.StorageLevel;
import scala.Function2;
import scala.collection.Iterator;
import scala.collection.Seq;
import scala.reflect.ClassTag;
import scala.runtime.BoxedUnit;

/**
 * A Spark context in which a finished step stays finished.
 *
 * <p>Spark would compute a lost partition again from its ancestors, while the side inputs that were
 * made of the first result stay as they are. A listing that breaks off the second time would then
 * pass for whole. So whatever Beam caches, which is each shuffle's result and each result with two
 * readers, is computed in a job of its own, copied to other executors, and cut off from its
 * ancestors. If all copies are lost, the run fails.
 */
final class SettlingContext extends SparkContext {
  private final Set<Integer> settled = new HashSet<>();
  private volatile boolean cancelled;

  SettlingContext(SparkConf conf) {
    super(conf);
  }

  /** Frees what an earlier run has left. */
  void beginRun() {
    cached().values().forEach(rdd -> rdd.unpersist(false));
    settled.clear();
    cancelled = false;
  }

  void cancelRun() {
    cancelled = true;
    cancelAllJobs();
  }

  /** Every action of an RDD ends up here. */
  @Override
  public <T, U> void runJob(
      RDD<T> rdd,
      Function2<TaskContext, Iterator<T>, U> task,
      Seq<Object> partitions,
      Function2<Object, U, BoxedUnit> results,
      ClassTag<U> type) {
    if (!settled.contains(rdd.id())) {
      cached().values().forEach(this::settle);
    }
    try {
      requireRunning();
      super.runJob(rdd, task, partitions, results, type);
    } catch (Exception e) { // Scala declares none of its exceptions.
      requireRunning();
      if (ExceptionUtils.getMessage(e).contains("Checkpoint block")) {
        throw new Failure(
            "Spark lost every executor that had a copy of an earlier step's result. Run again, with"
                + " executors on two hosts or more.",
            e);
      }
      throw e;
    }
  }

  private void settle(JavaRDD<?> rdd) {
    if (settled.add(rdd.id())) {
      // On disk, because the writers count on the heap. A level can be set only where none is.
      rdd.unpersist(true)
          .persist(isLocal() ? StorageLevel.DISK_ONLY() : StorageLevel.DISK_ONLY_3());
      rdd.rdd().localCheckpoint().count();
    }
  }

  /** Ancestors first. */
  private Map<Integer, JavaRDD<?>> cached() {
    return new TreeMap<>(JavaSparkContext.fromSparkContext(this).getPersistentRDDs());
  }

  private void requireRunning() {
    if (cancelled) {
      throw new CancellationException();
    }
  }
}
