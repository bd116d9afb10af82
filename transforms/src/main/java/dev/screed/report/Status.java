package dev.screed.report;

import dev.screed.table.Labelled;

/** How a run, or one table of it, ended. */
public enum Status implements Labelled {
  RUNNING(1),
  COMPACTED(0),
  NOTHING_TO_DO(0),
  PLANNED(0),
  /** There was work, and a time limit or a stop left all of it for the next run. */
  DEFERRED(0),
  /** Something failed, or one of several tables was refused. Someone should look. */
  FAILED(1),
  /** Nothing was written. */
  REFUSED(2),
  /** Some or all groups lost to another writer, and nothing failed. Their errors say more. */
  CONFLICTED(3);

  private final int exitCode;

  Status(int exitCode) {
    this.exitCode = exitCode;
  }

  public int exitCode() {
    return exitCode;
  }
}
