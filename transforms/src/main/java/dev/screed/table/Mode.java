package dev.screed.table;

/** How eagerly files are rewritten. */
public enum Mode implements Labelled {
  /** Merges a group's fragments once there are enough of them. */
  MINOR,
  /** Also merges undersized files, and rewrites files that carry many deletes. */
  MAJOR,
  /** Rewrites all that can be improved. */
  FULL,
  /** Rewrites no data, so that the upkeep can run alone. */
  NONE
}
