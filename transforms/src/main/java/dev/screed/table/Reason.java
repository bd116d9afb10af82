package dev.screed.table;

/** Why a group is rewritten, or left alone. */
public enum Reason implements Labelled {
  REWRITE_ALL,
  AVRO,
  DELETES,
  OVERSIZED,
  SMALL_FILES,
  SORTED_RUNS,
  /** The partition has rows that no bucket holds yet, and that readers do not see. */
  POSTPONED_ROWS,
  /** The table is clustered incrementally, and these files are due. */
  CLUSTERING,

  DAMAGED,
  /** The files stay, and their equality deletes become position deletes. */
  EQUALITY_DELETES,
  /** Nothing in the group can be improved. */
  HEALTHY,
  /** A full run would rewrite it; this mode's triggers are not reached. */
  BELOW_TRIGGER,
  /** The run's budget went to groups that gain more. */
  OVER_BUDGET
}
