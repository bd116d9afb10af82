package dev.screed.runners.spark;

import dev.screed.transforms.ShardPlacement;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.beam.runners.spark.util.ByteArray;
import org.apache.beam.sdk.coders.CoderException;
import org.apache.beam.sdk.coders.VarIntCoder;
import org.apache.beam.sdk.util.CoderUtils;
import org.apache.spark.HashPartitioner;
import org.apache.spark.SparkEnv;
import org.apache.spark.TaskContext;

/**
 * Puts shard {@code s} in task {@code s % slots}. Spark hashes a key's bytes, so above 128 slots
 * the plain numbers would share tasks.
 */
final class SparkPlacement implements ShardPlacement {
  private static final long serialVersionUID = 1L;

  private final int slots;
  private final boolean submitted;
  private final Map<Integer, List<Integer>> keysByTask = new HashMap<>();
  private int nextCandidate;

  SparkPlacement(int slots, boolean submitted) {
    this.slots = slots;
    this.submitted = submitted;
  }

  @Override
  public synchronized int keyOf(int shard) {
    HashPartitioner partitioner = new HashPartitioner(slots);
    List<Integer> keys = keysOf(shard % slots);
    while (keys.size() <= shard / slots) {
      keysOf(partitioner.getPartition(encode(nextCandidate))).add(nextCandidate);
      nextCandidate++;
    }
    return keys.get(shard / slots);
  }

  @Override
  public String currentSlot() {
    return "task-" + TaskContext.getPartitionId();
  }

  /** Every step carries the placement, so an executor comes here before it runs one. */
  private Object readResolve() {
    if (submitted) {
      SubmittedJvm.prepare(SparkEnv.get().conf());
    }
    return this;
  }

  private List<Integer> keysOf(int task) {
    return keysByTask.computeIfAbsent(task, key -> new ArrayList<>());
  }

  private static ByteArray encode(int key) {
    try {
      return new ByteArray(CoderUtils.encodeToByteArray(VarIntCoder.of(), key));
    } catch (CoderException e) {
      throw new UncheckedIOException(e);
    }
  }
}
