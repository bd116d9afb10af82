package dev.screed.transforms;

import java.io.Serializable;

/** Gives each shard the shuffle key that takes it to a slot of its own on some runner. */
public interface ShardPlacement extends Serializable {
  /** Different shards must get different keys. */
  int keyOf(int shard);

  /** Names the slot that the calling thread runs in, for the report. */
  default String currentSlot() {
    return "thread-" + Thread.currentThread().getId();
  }
}
