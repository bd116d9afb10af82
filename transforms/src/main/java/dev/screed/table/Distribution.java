package dev.screed.table;

/** How groups of files reach shards. */
public enum Distribution implements Labelled {
  /** By the hash of the partition plus the bucket, whatever the sizes. */
  LINEAR,
  /** Whole groups by bytes, heaviest first, each to the lightest shard. For batch full runs. */
  SIZE_AWARE_BATCH,
  /** By estimated time, dividing heavy groups where the table kind allows. */
  COST_AWARE
}
