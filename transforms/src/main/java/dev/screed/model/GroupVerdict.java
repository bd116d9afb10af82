package dev.screed.model;

import dev.screed.table.Outcome;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What became of one group, and why if it did not commit.
 *
 * @param loss the part of a committed group that was left out
 */
public record GroupVerdict(
    Group group, Outcome outcome, @Nullable String error, @Nullable Loss loss) {

  /** The locations of some inputs, and what became of their rewrite. */
  public record Loss(Set<String> inputs, Outcome outcome, @Nullable String error) {}

  public GroupVerdict(Group group, Outcome outcome, @Nullable String error) {
    this(group, outcome, error, null);
  }
}
