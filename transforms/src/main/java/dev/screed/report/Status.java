package dev.screed.report;

import dev.screed.table.Labelled;
import java.util.Collection;
import java.util.stream.Stream;

/** How a run, or one table of it, ended. */
public enum Status implements Labelled {
  RUNNING(1),
  COMPACTED(0),
  NOTHING_TO_DO(0),
  PLANNED(0),
  /** Something failed, or one of several tables was refused. Someone should look. */
  FAILED(1),
  /** Nothing was written. */
  REFUSED(2),
  /** Some or all groups lost to another writer, and nothing failed. A rerun is enough. */
  CONFLICTED(3);

  private final int exitCode;

  Status(int exitCode) {
    this.exitCode = exitCode;
  }

  public int exitCode() {
    return exitCode;
  }

  /** The status of a whole whose parts ended so. */
  public static Status overall(Collection<Status> tables) {
    if (!tables.isEmpty() && tables.stream().allMatch(REFUSED::equals)) {
      return REFUSED;
    }
    if (tables.contains(REFUSED)) {
      return FAILED;
    }
    return Stream.of(FAILED, CONFLICTED, COMPACTED, PLANNED)
        .filter(tables::contains)
        .findFirst()
        .orElse(NOTHING_TO_DO);
  }
}
