package dev.screed.spi;

import dev.screed.model.GroupVerdict;
import java.util.List;
import java.util.stream.Stream;

/**
 * The result of a commit.
 *
 * @param verdicts one for each group that was handed in
 * @param exclusive the snapshots that are known to hold no other groups than those, each by a
 *     number that no other snapshot can ever get
 */
public record CommitResult(
    List<GroupVerdict> verdicts,
    List<String> snapshotIds,
    List<String> warnings,
    List<Long> exclusive) {
  public static final CommitResult NOTHING = new CommitResult(List.of(), List.of(), List.of());

  public CommitResult(
      List<GroupVerdict> verdicts, List<String> snapshotIds, List<String> warnings) {
    this(verdicts, snapshotIds, warnings, List.of());
  }

  public CommitResult plus(CommitResult more) {
    return new CommitResult(
        Stream.concat(verdicts.stream(), more.verdicts.stream()).toList(),
        Stream.concat(snapshotIds.stream(), more.snapshotIds.stream()).distinct().toList(),
        Stream.concat(warnings.stream(), more.warnings.stream()).toList(),
        Stream.concat(exclusive.stream(), more.exclusive.stream()).toList());
  }
}
