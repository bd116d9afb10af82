package dev.screed.table;

import java.util.List;
import java.util.stream.Stream;

/**
 * The result of a commit.
 *
 * @param verdicts one for each group that was handed in
 */
public record Committed(List<Verdict> verdicts, List<String> snapshotIds, List<String> warnings) {
  public static final Committed NOTHING = new Committed(List.of(), List.of(), List.of());

  public static Committed warning(String warning) {
    return new Committed(List.of(), List.of(), List.of(warning));
  }

  public Committed plus(Committed more) {
    return new Committed(
        Stream.concat(verdicts.stream(), more.verdicts.stream()).toList(),
        Stream.concat(snapshotIds.stream(), more.snapshotIds.stream()).distinct().toList(),
        Stream.concat(warnings.stream(), more.warnings.stream()).toList());
  }
}
