package dev.screed.table;

/** What became of a group. */
public enum Outcome implements Labelled {
  PLANNED,
  COMMITTED,
  /** Another writer changed the group's files first. The error says whether a rerun can win. */
  CONFLICTED,
  FAILED,
  /** The commit may or may not have landed, so nothing was deleted. */
  UNKNOWN,
  /** A time limit or a stop left it for the next run. */
  DEFERRED
}
